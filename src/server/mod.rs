//! The server: admits, matches, referees and ranks. `docs/architecture.md` follows a move through it.
//!
//! Each part owns its state, and gives out effects instead of calling another: `players`, `lobby`,
//! `challenges`, [`table`], `watchers`, [`one_shot`], `hosted`, [`ladder`], `journal`, `reads`, `admins`,
//! `moderation` and `leavers`.
//! The [`Hub`] routes between them, and `wire` words
//! what they decide as messages. None of these does I/O. [`runtime`] joins the hub to the transport, a
//! socket, a clock and a [`store`]. Where several servers share a database, [`cluster`] stands between
//! the transport and the hub.

mod admins;
mod challenges;
pub mod cluster;
mod config;
mod event;
mod glimpse;
mod hosted;
mod hub;
mod ids;
mod journal;
pub mod ladder;
mod leavers;
mod lobby;
mod look_alikes;
mod moderation;
pub mod one_shot;
mod players;
mod privacy;
mod reads;
pub mod runtime;
mod standing_row;
mod stats;
pub mod store;
pub mod table;
mod watchers;
mod wire;

pub use self::{
    config::Config,
    event::{ConnectionEvent, Event},
    glimpse::{Glimpse, GlimpsedSeat, Overview, Ranking},
    hosted::HostedError,
    hub::Hub,
    ids::{ConnectionId, Epoch},
    privacy::Viewer,
    runtime::Server,
    stats::Stats,
    table::Abandon,
    wire::{Output, seat_view},
};
