//! A server that is ready to run, wherever it keeps its data.

use noughts::{net::SecretKey, server::Server};

pub struct Opened<S> {
    pub server: Server,
    pub storage: S,
    pub identity: SecretKey,
    /// What it keeps and where, for the log.
    pub keeping: String,
}
