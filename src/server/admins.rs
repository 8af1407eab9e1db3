//! The host's connections: who may be one, and the one request that each has under way. A reply
//! waits for the store, and then leaves a burst at a time, so that none can fill a connection's queue.

use std::{
    collections::{BTreeMap, VecDeque},
    time::Duration,
};

use bytes::Bytes;

use super::{ids::ConnectionId, store::HostQuery};
use crate::{
    net::PublicKey,
    protocol::{AdminReply, Farewell, Message, ReplyPart},
    time::{Time, earliest, secs},
};

const MAX_CONNECTIONS: usize = 64;
/// As many as the transport sends without waiting for an ack.
const PARTS_PER_BURST: usize = 15;
/// How long a request waits for a store that is failing.
const STORE_TIME: Duration = secs(10);

#[derive(Debug, PartialEq, Eq)]
pub enum Effect {
    Send(ConnectionId, Bytes),
    /// Call [`Admins::handle_delivered`] once it has everything sent so far.
    RequestReceipt(ConnectionId),
    /// Call [`Admins::reply`] once the store has answered.
    Read(ConnectionId, HostQuery),
}

/// What is left to do for a request once all that came before it is stored.
#[derive(Debug)]
pub enum NextStep {
    /// Say in this sentence what has changed.
    Confirm(String),
    Read(HostQuery),
}

enum State {
    Idle,
    Storing { batch: u64, until: Time, then: NextStep },
    Reading,
    Sending { rest: Bytes },
}

pub struct Admins {
    key: Option<PublicKey>,
    connections: BTreeMap<ConnectionId, State>,
    flushed: u64,
    /// The store keeps one copy for a backup, and this is who it is for.
    backup_owner: Option<ConnectionId>,
    effects: VecDeque<Effect>,
}

impl Admins {
    /// With no `key`, nobody is the host.
    pub fn new(key: Option<PublicKey>) -> Self {
        let (connections, effects) = (BTreeMap::new(), VecDeque::new());
        Self { key, connections, flushed: 0, backup_owner: None, effects }
    }

    /// `key` is the one that the connection's handshake proved. Nothing else makes a host.
    pub fn admit(&mut self, connection: ConnectionId, key: PublicKey) -> Result<(), Farewell> {
        if self.key != Some(key) {
            return Err(Farewell::NotHost);
        }
        self.admit_vouched(connection)
    }

    /// For a host whose key another server of the cluster has checked.
    pub fn admit_vouched(&mut self, connection: ConnectionId) -> Result<(), Farewell> {
        if self.connections.len() >= MAX_CONNECTIONS {
            return Err(Farewell::ServerFull);
        }
        self.connections.insert(connection, State::Idle);
        Ok(())
    }

    pub fn remove(&mut self, connection: ConnectionId) {
        self.connections.remove(&connection);
        if self.backup_owner.take_if(|owner| *owner == connection).is_some() {
            self.effects.push_back(Effect::Read(connection, HostQuery::EndBackup));
        }
    }

    pub fn contains(&self, connection: ConnectionId) -> bool {
        self.connections.contains_key(&connection)
    }

    pub fn is_idle(&self, connection: ConnectionId) -> bool {
        matches!(self.connections.get(&connection), Some(State::Idle))
    }

    pub fn owns_backup(&self, connection: ConnectionId) -> bool {
        self.backup_owner == Some(connection)
    }

    /// Takes that step once the batches up to `batch` would survive a power cut.
    pub fn after_storing(&mut self, now: Time, to: ConnectionId, batch: u64, then: NextStep) {
        self.connections.insert(to, State::Storing { batch, until: now + STORE_TIME, then });
        self.advance(now);
    }

    pub fn read(&mut self, connection: ConnectionId, query: HostQuery) {
        if query == HostQuery::BeginBackup {
            self.backup_owner = Some(connection);
        }
        self.connections.insert(connection, State::Reading);
        self.effects.push_back(Effect::Read(connection, query));
    }

    pub fn reply(&mut self, connection: ConnectionId, reply: &AdminReply) {
        self.send_burst(connection, reply.encode());
    }

    pub fn handle_delivered(&mut self, connection: ConnectionId) {
        if let Some(State::Sending { rest }) = self.connections.get(&connection) {
            self.send_burst(connection, rest.clone());
        }
    }

    pub fn handle_flushed(&mut self, now: Time, batch: u64) {
        self.flushed = batch;
        self.advance(now);
    }

    pub fn handle_timeout(&mut self, now: Time) {
        self.advance(now);
    }

    pub fn poll_timeout(&self) -> Option<Time> {
        earliest(self.connections.values().map(|state| match state {
            State::Storing { until, .. } => Some(*until),
            _ => None,
        }))
    }

    pub fn poll_effect(&mut self) -> Option<Effect> {
        self.effects.pop_front()
    }

    fn advance(&mut self, now: Time) {
        let flushed = self.flushed;
        let is_due = |_: &ConnectionId, state: &mut State| match *state {
            State::Storing { batch, until, .. } => batch <= flushed || until <= now,
            _ => false,
        };
        for (connection, state) in self.connections.extract_if(.., is_due).collect::<Vec<_>>() {
            let State::Storing { batch, then, .. } = state else { continue };
            match then {
                // What a failing store does have is still worth exporting, or saving.
                NextStep::Read(query) => self.read(connection, query),
                NextStep::Confirm(text) if batch <= flushed => {
                    self.reply(connection, &AdminReply::Done { text })
                }
                NextStep::Confirm(_) => {
                    let text = "that is done, but the server cannot store it, so a restart would \
                                undo it; check the server's disk and log";
                    self.reply(connection, &AdminReply::Failed { text: text.into() })
                }
            }
        }
    }

    fn send_burst(&mut self, connection: ConnectionId, mut rest: Bytes) {
        for _ in 0..PARTS_PER_BURST {
            self.effects.push_back(Effect::Send(connection, ReplyPart::cut_from(&mut rest)));
            if rest.is_empty() {
                self.connections.insert(connection, State::Idle);
                return;
            }
        }
        self.effects.push_back(Effect::RequestReceipt(connection));
        self.connections.insert(connection, State::Sending { rest });
    }
}
