"""A service that relays Solve's progress to its own caller. Usage: relay.py UPSTREAM LISTEN."""

import asyncio
import sys
from collections.abc import AsyncIterator

import grpc

from sudoku.v1 import sudoku_pb2 as pb
from sudoku.v1 import sudoku_pb2_grpc as rpc


class Relay(rpc.SudokuServiceServicer):
    def __init__(self, upstream: grpc.aio.Channel) -> None:
        self.stub = rpc.SudokuServiceStub(upstream)

    async def Solve(
        self,
        request: pb.SolveRequest,
        context: grpc.aio.ServicerContext[pb.SolveRequest, pb.SolveResponse],
    ) -> AsyncIterator[pb.SolveResponse]:
        events = self.stub.Solve(request, timeout=context.time_remaining())
        try:
            async for event in events:
                yield event
        except grpc.aio.AioRpcError as error:
            await context.abort(
                error.code(), error.details() or "", tuple(error.trailing_metadata())
            )
        finally:
            # However our own call ends, the search upstream ends with it.
            events.cancel()


async def serve(upstream: str, listen: str) -> None:
    async with grpc.aio.insecure_channel(upstream) as channel:
        server = grpc.aio.server()
        rpc.add_SudokuServiceServicer_to_server(Relay(channel), server)
        server.add_insecure_port(listen)
        await server.start()
        await server.wait_for_termination()


if __name__ == "__main__":
    asyncio.run(serve(*sys.argv[1:]))
