//! What a driver needs of whatever keeps the server's data.

use super::server::Server;
use crate::time::Time;

/// It does its slow work on threads of its own, and unparks the thread that started it when there is news.
pub trait Storage {
    /// Tells the server what has been stored or read, and takes what is to be.
    fn exchange(&mut self, now: Time, server: &mut Server);

    /// How many writes have failed.
    fn failures(&self) -> u64;

    /// Waits until there is news for [`Self::exchange`].
    fn news(&mut self) -> impl Future<Output = ()>;

    /// For a server that has shut down. Returns whether all that players were shown is stored.
    fn finish(self, now: Time, server: &mut Server) -> impl Future<Output = bool>;
}
