//! The players who are signed in, found by id, by name, by appearance or by connection.

use std::{
    collections::HashMap,
    net::{IpAddr, Ipv4Addr},
    ops::{Index, IndexMut},
};

use slotmap::{Key, KeyData, SlotMap};

use super::limits::RateLimits;
use crate::{
    id_index::IdIndex,
    net::{OriginCounts, PublicKey},
    protocol::{Capabilities, Name, Page},
    server::{
        ids::{ConnectionId, PlayerId, Recipient},
        look_alikes::{Appearance, LookAlikes},
    },
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Presence {
    Heard,
    Silent,
    /// The connection has closed, and only a seat in a game keeps the player here.
    Disconnected,
}

/// The connection, and the run of a client, that speaks for a player.
#[derive(Clone, Copy, Debug)]
pub(super) struct Session {
    pub connection: ConnectionId,
    pub capabilities: Capabilities,
    pub key: PublicKey,
    pub origin: IpAddr,
    /// Random for each run of a client.
    pub process: u64,
    /// Counts that run's sign-ins.
    pub attempt: u32,
    /// The serial of the connection on which that run first signed in; 0 if that is too long ago to know.
    pub launched: u64,
    /// What that client was last welcomed with.
    pub instance: u64,
}

pub(super) struct Player {
    pub name: Name,
    pub session: Session,
    pub presence: Presence,
    pub limits: RateLimits,
}

impl Player {
    /// `None` while they have no connection.
    pub(super) fn recipient(&self) -> Option<Recipient> {
        let Session { connection, capabilities, .. } = self.session;
        (self.presence != Presence::Disconnected).then_some(Recipient { connection, capabilities })
    }
}

/// A player's id in a form that has a least value, and needs no padding beside a 32-bit key.
type IdBytes = [u8; 8];

fn id_bytes(id: PlayerId) -> IdBytes {
    id.data().as_ffi().to_ne_bytes()
}

#[derive(Default)]
pub(super) struct Roster {
    players: SlotMap<PlayerId, Player>,
    by_name: IdIndex<PlayerId>,
    look_alikes: LookAlikes<IdBytes>,
    /// By the connection's index, which spares every message a hash. Entries are never cleared, so a
    /// lookup checks that the player still has that connection.
    by_connection: Vec<PlayerId>,
    /// Those from within this process have no index.
    by_local_connection: HashMap<ConnectionId, PlayerId>,
    per_origin: OriginCounts,
}

impl Roster {
    pub(super) fn add(&mut self, name: Name, session: Session) -> PlayerId {
        let id = self.insert(name, session, Presence::Heard);
        self.index_connection(session.connection, id);
        id
    }

    /// For a player who has yet to connect to this run of the server. Only the key is known.
    pub(super) fn add_disconnected(&mut self, name: Name, key: PublicKey) -> PlayerId {
        // No real connection has the serial 0.
        let (connection, capabilities) = (ConnectionId::new(0, 0), Capabilities::default());
        let origin = Ipv4Addr::UNSPECIFIED.into();
        let session = Session {
            connection,
            capabilities,
            key,
            origin,
            process: 0,
            attempt: 0,
            launched: 0,
            instance: 0,
        };
        self.insert(name, session, Presence::Disconnected)
    }

    fn insert(&mut self, name: Name, session: Session, presence: Presence) -> PlayerId {
        let limits = RateLimits::default();
        let id = self.players.insert(Player { name, session, presence, limits });
        self.index_name(id);
        self.look_alikes.insert(id_bytes(id), self.players[id].name.shown());
        self.per_origin.add(session.origin);
        id
    }

    /// Hands a player to a new client, which may spell the name differently. Whatever the old
    /// connection does from here on is ignored.
    pub(super) fn replace_session(&mut self, id: PlayerId, name: Name, session: Session) {
        let player = &mut self.players[id];
        self.by_local_connection.remove(&player.session.connection);
        self.look_alikes.remove(id_bytes(id), player.name.shown());
        self.look_alikes.insert(id_bytes(id), name.shown());
        if player.session.origin.is_unspecified() {
            self.per_origin.remove(std::mem::replace(&mut player.session.origin, session.origin));
            self.per_origin.add(session.origin);
        }
        // They stay counted at the address that admitted them. Otherwise one address could pass its
        // limit by signing names in elsewhere and then taking them over.
        let is_same_run = player.session.process == session.process;
        let launched = if is_same_run { player.session.launched } else { session.launched };
        player.session = Session { origin: player.session.origin, launched, ..session };
        player.name = name;
        player.presence = Presence::Heard;
        self.index_connection(session.connection, id);
    }

    pub(super) fn rename(&mut self, id: PlayerId, name: Name) {
        let old = std::mem::replace(&mut self.players[id].name, name.clone());
        self.by_name.remove(id, &**old.folded());
        self.index_name(id);
        self.look_alikes.remove(id_bytes(id), old.shown());
        self.look_alikes.insert(id_bytes(id), name.shown());
    }

    pub(super) fn remove(&mut self, id: PlayerId) {
        if let Some(player) = self.players.remove(id) {
            self.by_name.remove(id, &**player.name.folded());
            self.by_local_connection.remove(&player.session.connection);
            self.look_alikes.remove(id_bytes(id), player.name.shown());
            self.per_origin.remove(player.session.origin);
        }
    }

    pub(super) fn get(&self, id: PlayerId) -> Option<&Player> {
        self.players.get(id)
    }

    pub(super) fn by_name(&self, folded: &str) -> Option<PlayerId> {
        self.by_name.find(folded, |id| self.players[id].name.folded())
    }

    /// The first player who passes `test`, and whose name is not `name` but looks like it.
    pub(super) fn look_alike(
        &self,
        name: &Name,
        test: impl Fn(&Player) -> bool,
    ) -> Option<&Player> {
        let appearance = Appearance::of(name.shown());
        let ids = self.look_alikes.candidates(&appearance);
        ids.map(|id| &self.players[KeyData::from_ffi(u64::from_ne_bytes(id)).into()]).find(
            |player| {
                test(player)
                    && player.name != *name
                    && appearance.resembles(&Appearance::of(player.name.shown()))
            },
        )
    }

    pub(super) fn by_connection(&self, connection: ConnectionId) -> Option<PlayerId> {
        let id = *match connection.is_local() {
            true => self.by_local_connection.get(&connection)?,
            false => self.by_connection.get(connection.index())?,
        };
        (self.get(id)?.recipient()?.connection == connection).then_some(id)
    }

    pub(super) fn ids(&self) -> impl Iterator<Item = PlayerId> {
        self.players.keys()
    }

    pub(super) fn page(&self, from: u64, limit: usize) -> Page<PlayerId> {
        // The low half of an id is its slot, and ids come in the order of their slots.
        let place = |id: &PlayerId| u64::from(id.data().as_ffi() as u32);
        let mut ids = self.ids().skip_while(|id| place(id) < from);
        Page { rows: ids.by_ref().take(limit).collect(), next: ids.next().as_ref().map(place) }
    }

    pub(super) fn len(&self) -> usize {
        self.players.len()
    }

    pub(super) fn has_room_for(&self, origin: IpAddr, per_origin: usize) -> bool {
        // A mobile carrier may have many strangers in one IPv6 site, so a host's low limit for one
        // address does not lower the limit for a site.
        const LEAST_FOR_A_SITE: usize = 1000;
        self.per_origin.get(origin) < per_origin
            && self.per_origin.site_has_room(origin, per_origin.max(LEAST_FOR_A_SITE))
    }

    fn index_name(&mut self, id: PlayerId) {
        self.by_name.insert(id, |id| &**self.players[id].name.folded());
    }

    fn index_connection(&mut self, connection: ConnectionId, id: PlayerId) {
        if connection.is_local() {
            self.by_local_connection.insert(connection, id);
            return;
        }
        let length = self.by_connection.len().max(connection.index() + 1);
        self.by_connection.resize(length, PlayerId::default());
        self.by_connection[connection.index()] = id;
    }
}

impl Index<PlayerId> for Roster {
    type Output = Player;

    fn index(&self, id: PlayerId) -> &Player {
        &self.players[id]
    }
}

impl IndexMut<PlayerId> for Roster {
    fn index_mut(&mut self, id: PlayerId) -> &mut Player {
        &mut self.players[id]
    }
}
