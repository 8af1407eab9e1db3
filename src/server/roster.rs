//! The players that the server knows now, found by name or by connection.

use std::{
    collections::HashMap,
    net::IpAddr,
    ops::{Index, IndexMut},
    sync::Arc,
};

use slab::Slab;

use super::{lobby::PoolId, seating::TableId};
use crate::{
    game::Mark,
    net::{Peer, PublicKey, Tally},
    protocol::Name,
    time::Budget,
};

pub(super) type PlayerId = u32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Presence {
    Heard,
    Silent,
    /// The connection has closed, and only a seat in a game keeps the player here.
    Gone,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Place {
    /// Signed in, but not asking for a game.
    Idle,
    /// In a pool, or in a tournament between games.
    Waiting,
    Seated(TableId, Mark),
}

/// The run of a client that speaks for a player.
#[derive(Clone, Copy)]
pub(super) struct Session {
    pub peer: Peer,
    pub key: PublicKey,
    pub origin: IpAddr,
    pub process: u64,
    pub attempt: u32,
}

pub(super) struct Player {
    pub name: Name,
    pub session: Session,
    pub presence: Presence,
    pub place: Place,
    pub pool: PoolId,
    /// For requests that advance no game.
    pub requests: Budget<20, 100>,
    pub chat: Budget<2, 20>,
}

impl Player {
    pub(super) fn peer(&self) -> Option<Peer> {
        (self.presence != Presence::Gone).then_some(self.session.peer)
    }
}

#[derive(Default)]
pub(super) struct Roster {
    players: Slab<Player>,
    names: HashMap<Arc<str>, PlayerId>,
    /// By [`Peer::index`]. An entry holds only while that player still has the connection.
    peers: Vec<PlayerId>,
    pub origins: Tally,
}

impl Roster {
    pub(super) fn add(&mut self, name: Name, session: Session, pool: PoolId) -> PlayerId {
        let folded = name.folded().clone();
        let id = self.players.insert(Player {
            name,
            session,
            presence: Presence::Heard,
            place: Place::Idle,
            pool,
            requests: Budget::default(),
            chat: Budget::default(),
        }) as PlayerId;
        self.names.insert(folded, id);
        self.link(session.peer, id);
        self.origins.add(session.origin);
        id
    }

    /// Hands a player to a new client. Whatever the old connection does from now on is ignored.
    pub(super) fn replace_session(&mut self, id: PlayerId, session: Session) {
        // Still counted where they were admitted, or moving names about would lift the limit.
        self[id].session = Session { origin: self[id].session.origin, ..session };
        self.link(session.peer, id);
    }

    fn link(&mut self, peer: Peer, id: PlayerId) {
        self.peers.resize(self.peers.len().max(peer.index() + 1), 0);
        self.peers[peer.index()] = id;
    }

    pub(super) fn disconnect(&mut self, id: PlayerId) {
        self[id].presence = Presence::Gone;
    }

    pub(super) fn remove(&mut self, id: PlayerId) -> Player {
        let player = self.players.remove(id as usize);
        self.names.remove(player.name.folded());

        self.origins.remove(player.session.origin);
        player
    }

    pub(super) fn by_name(&self, folded: &str) -> Option<PlayerId> {
        self.names.get(folded).copied()
    }

    pub(super) fn by_peer(&self, peer: Peer) -> Option<PlayerId> {
        let id = *self.peers.get(peer.index())?;
        (self.players.get(id as usize)?.peer() == Some(peer)).then_some(id)
    }

    pub(super) fn len(&self) -> usize {
        self.players.len()
    }
}

impl Index<PlayerId> for Roster {
    type Output = Player;

    fn index(&self, id: PlayerId) -> &Player {
        &self.players[id as usize]
    }
}

impl IndexMut<PlayerId> for Roster {
    fn index_mut(&mut self, id: PlayerId) -> &mut Player {
        &mut self.players[id as usize]
    }
}
