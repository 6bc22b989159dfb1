//! The gRPC service, to embed in a program or to serve on a port.
//!
//! ```
//! use sudoku_service::proto::{CheckUniqueRequest, Grid, Verdict};
//! use sudoku_service::proto::sudoku_service_client::SudokuServiceClient;
//! use sudoku_service::server::{Limits, Service};
//!
//! # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let mut client = SudokuServiceClient::new(Service::new(Limits::default()).embed());
//! let puzzle = Some(Grid::of_text(".321..3..4..21.."));
//! let response = client.check_unique(CheckUniqueRequest { puzzle, time_limit: None }).await?;
//! assert_eq!(response.into_inner().outcome.unwrap().verdict(), Verdict::Unique);
//! # Ok(()) }
//! ```

mod call;
mod ledger;
mod limits;
mod metrics;
mod net;
mod page;
mod rpc;
mod service;
mod shared;
#[cfg(test)]
mod tests;
mod work;

pub use limits::Limits;
pub use net::{Listening, Tls};
pub use service::Service;
