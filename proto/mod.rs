//! The messages, client and server trait of `sudoku.v1`. The schema's comments are the reference.

mod codec;
mod convert;
mod puzzle;
mod runtime;

pub use convert::{BATCH_BYTES_LIMIT, TEXT_LIMIT};
pub(crate) use convert::{bad_request, batch_shape, duration, field_fault, shape, sized, symmetry};
pub use generated::*;
pub(crate) use puzzle::Puzzle;

/// The schema and its imports, as an encoded `FileDescriptorSet`.
pub const DESCRIPTORS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/descriptors.bin"));

/// Calls with the same value in this header share one caller's part of the processor. Without it,
/// the calls on one connection do.
pub const CALLER_HEADER: &str = "sudoku-caller";

/// One RPC of the service.
pub(crate) struct Method {
    pub name: &'static str,
    pub takes_stream: bool,
}

pub(crate) const METHODS: &[Method] = include!(concat!(env!("OUT_DIR"), "/methods.rs"));

#[allow(missing_docs, clippy::large_enum_variant, clippy::doc_overindented_list_items)]
mod generated {
    tonic::include_proto!("sudoku.v1");
}
