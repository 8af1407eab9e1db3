//! The real programs, on loopback. Each test waits for events, and none depends on being quick.
#![cfg(unix)]
#![expect(clippy::disallowed_methods, reason = "these tests are about real sockets and processes")]

mod admin;
mod awaited_timeouts;
mod bots;
mod fish;
mod hosting;
mod kills;
mod lobby_client;
mod matches;
mod play;
mod process;
mod sockets;
mod usage;
