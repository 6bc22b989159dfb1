# From the project's root: docker build -f deploy/Dockerfile -t sudoku-server .
FROM rust:1.100-bookworm AS build
WORKDIR /src
COPY . .
RUN cargo build --release --locked --bin sudoku-server

FROM debian:bookworm-slim
COPY --from=build /src/target/release/sudoku-server /usr/local/bin/
USER 65532
ENV SUDOKU_LISTEN=0.0.0.0:50051 SUDOKU_LOG_FORMAT=json
EXPOSE 50051
ENTRYPOINT ["sudoku-server"]
