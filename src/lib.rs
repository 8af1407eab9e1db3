//! Networked tic-tac-toe on boards up to 32×32, for two to eight players.
//!
//! The library's stable interface is [`game`]: the rules and the built-in bots. To talk to a
//! server, use the line protocol or the wire protocol, both described in `spec/`.
//!
//! Every other module is hidden and internal. It is public only so that the programs, tests,
//! fuzzers and benchmarks can reach it, and may change in any release.

pub mod game;
mod id_index;
mod report_spool;

#[doc(hidden)]
pub mod admin;
#[doc(hidden)]
pub mod arena;
#[doc(hidden)]
pub mod cli;
#[doc(hidden)]
pub mod client;
#[doc(hidden)]
pub mod file_fault;
#[doc(hidden)]
pub mod fish;
#[doc(hidden)]
pub mod net;
#[doc(hidden)]
pub mod protocol;
#[doc(hidden)]
pub mod record;
#[doc(hidden)]
pub mod score;
#[doc(hidden)]
pub mod server;
#[doc(hidden)]
pub mod time;
#[doc(hidden)]
pub mod tournament;
#[cfg(feature = "web")]
#[doc(hidden)]
pub mod web;
