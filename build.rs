//! Generates the gRPC code from the schema, with protox in place of `protoc`.

#[cfg(not(feature = "service"))]
fn main() {}

#[cfg(feature = "service")]
fn main() -> Result<(), Box<dyn std::error::Error>> {
    use std::{env, fs, path::PathBuf};

    const SCHEMA: &str = "proto/sudoku/v1/sudoku.proto";
    println!("cargo:rerun-if-changed={SCHEMA}");
    let descriptors = protox::compile([SCHEMA], ["proto"])?;
    let out_dir = PathBuf::from(env::var("OUT_DIR")?);
    fs::write(out_dir.join("descriptors.bin"), prost::Message::encode_to_vec(&descriptors))?;

    // A table, so that a server need not parse the descriptors before its first call.
    let services = descriptors.file.iter().flat_map(|file| &file.service);
    let rows = services.flat_map(|service| &service.method).map(|method| {
        let (name, takes_stream) = (method.name(), method.client_streaming());
        format!("Method {{ name: {name:?}, takes_stream: {takes_stream} }},")
    });
    fs::write(out_dir.join("methods.rs"), format!("&[{}]", rows.collect::<String>()))?;

    let mut messages = tonic_prost_build::Config::new();
    messages.prost_path("crate::proto::runtime");
    tonic_prost_build::configure()
        .generate_default_stubs(true)
        .bytes(".")
        .codec_path("crate::proto::codec::SmallBuffers")
        .compile_fds_with_config(descriptors, messages)?;
    Ok(())
}
