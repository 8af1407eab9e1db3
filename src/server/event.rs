//! What goes into the hub from the transport, and what comes out for whoever runs it.

use std::net::IpAddr;

use bytes::Bytes;
use serde::{Deserialize, Serialize};

use super::{
    one_shot::{Outcome, PlayedGame},
    table::{Fact, GameRecord, Setup, Table},
};
use crate::{
    net::{Backlog, Close, PublicKey},
    protocol::{GameId, Name},
};

/// What happens on one connection. `Opened` is first.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum ConnectionEvent {
    /// The client has proved that it holds `key`. Limits by address count it under `origin`.
    Opened {
        key: PublicKey,
        origin: IpAddr,
    },
    Message(Bytes),
    Silent,
    Heard,
    /// It rises as messages queue up. It falls only all the way, to `Small`, and does so after `Closed` too.
    Backlog(Backlog),
    /// The answer to `Output::RequestReceipt`.
    Delivered,
    Closed(Close),
}

#[derive(Debug)]
pub enum Event {
    GameStarted(Box<Setup>),
    /// As the journal had it. Its next fact is `Suspended`.
    GameRestored(Box<Table>),
    Fact(GameId, Fact),
    GameOver(GameRecord),
    /// By the host. The facts that say so at each table follow.
    Renamed {
        old: Name,
        new: Name,
    },
    /// The host has started everyone at 0.
    SeasonEnded,
    /// The next games of the tournament's report.
    TournamentGames(Vec<PlayedGame>),
    /// The server then shuts down by itself.
    TournamentOver(Outcome),
}
