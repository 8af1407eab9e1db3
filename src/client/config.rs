//! Who the player is, where the server is, and what game is wanted.

use std::{net::SocketAddr, time::Duration};

use crate::{
    net::{PublicKey, SecretKey},
    protocol::{Name, Subject, Wish},
    time::secs,
};

#[derive(Clone, Debug)]
pub struct Config {
    pub name: Name,
    pub identity: SecretKey,
    /// All the addresses of one server.
    pub addresses: Vec<SocketAddr>,
    /// If given, a server with any other key is refused.
    pub server_key: Option<PublicKey>,
    pub wish: Wish,
    pub room: Option<Name>,
    /// How long a server may stay unavailable before the client exits.
    pub patience: Duration,
    /// If false, the player is not matched until the first `Intent::Find`.
    pub ready: bool,
    pub purpose: Purpose,
    pub after_game: AfterGame,
    /// The seat is played through the line protocol, and no screen shows it.
    pub is_scripted: bool,
    /// Its transport can dial another server of a cluster, which a browser's cannot.
    pub can_change_server: bool,
}

impl Config {
    /// A person who wants the classic game.
    pub fn new(name: Name, identity: SecretKey, addresses: Vec<SocketAddr>) -> Self {
        Self {
            name,
            identity,
            addresses,
            server_key: None,
            wish: Wish::default(),
            room: None,
            patience: secs(5),
            ready: true,
            purpose: Purpose::Play,
            after_game: AfterGame::Ask,
            is_scripted: false,
            can_change_server: true,
        }
    }

    pub(super) fn has_person_at_screen(&self) -> bool {
        self.after_game == AfterGame::Ask && !self.is_scripted
    }
}

/// What the player signs in for, unless they turn out to have a game in progress.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Purpose {
    Play,
    Idle,
    Watch(Subject),
}

/// What the client does by itself when a casual game ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AfterGame {
    /// Nothing: the player chooses.
    Ask,
    /// Finds a new match, until this many games are finished.
    Find { games: Option<u32> },
    /// Takes a rematch if one is offered, and finds a new match once somebody has left.
    Follow,
}

#[cfg(test)]
impl Config {
    pub(super) fn alice() -> Self {
        Self::new("alice".parse().unwrap(), SecretKey([0; 32]), Vec::new())
    }
}
