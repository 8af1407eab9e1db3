//! Reads of the archive that players are waiting for. The store answers them in order.

use std::collections::VecDeque;

use super::{ids::ConnectionId, store::Query};
use crate::protocol::Refusal;

const MAX_PER_CONNECTION: usize = 4;
const MAX_IN_ALL: usize = 256;

#[derive(Debug, PartialEq, Eq)]
pub struct Read {
    pub connection: ConnectionId,
    /// How many `Sync`s came after it, whose answers must not overtake its own.
    pub syncs: u32,
}

#[derive(Default)]
pub struct Reads {
    unasked: VecDeque<Query>,
    unanswered: VecDeque<Read>,
}

impl Reads {
    pub fn begin(&mut self, connection: ConnectionId, query: Query) -> Result<(), Refusal> {
        let own = self.unanswered.iter().filter(|read| read.connection == connection).count();
        if own >= MAX_PER_CONNECTION || self.unanswered.len() >= MAX_IN_ALL {
            return Err(Refusal::TooFast);
        }
        self.begin_for_host(connection, query);
        Ok(())
    }

    /// Players cannot crowd these out. The host's connections are few, and each asks one at a time.
    pub fn begin_for_host(&mut self, connection: ConnectionId, query: Query) {
        self.unasked.push_back(query);
        self.unanswered.push_back(Read { connection, syncs: 0 });
    }

    pub fn has_any_for(&self, connection: ConnectionId) -> bool {
        self.unanswered.iter().any(|read| read.connection == connection)
    }

    /// Returns whether a `Sync` has to wait for a read.
    pub fn hold_sync(&mut self, connection: ConnectionId) -> bool {
        let latest = self.unanswered.iter_mut().rfind(|read| read.connection == connection);
        latest.map(|read| read.syncs = read.syncs.saturating_add(1)).is_some()
    }

    pub fn poll_query(&mut self) -> Option<Query> {
        self.unasked.pop_front()
    }

    /// The read that the store's next answer is for.
    pub fn finish(&mut self) -> Option<Read> {
        self.unanswered.pop_front()
    }
}
