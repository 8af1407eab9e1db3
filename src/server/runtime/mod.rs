//! All that a hub needs to serve real players. [`Server`] joins it to the transport, and still does no
//! I/O. [`driver`] runs that with a socket, a clock and a store.

#[cfg(feature = "cluster")]
mod database;
pub mod driver;
mod load;
pub mod local;
pub mod metrics;
mod reader;
mod report_file;
mod server;
mod storage;
mod writer;

#[cfg(feature = "cluster")]
pub use database::Database;
pub use report_file::ReportFile;
pub use server::Server;
pub use storage::Storage;
pub use writer::Writer;
