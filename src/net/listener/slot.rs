//! One connection as the listener keeps it: where it is, and how it follows a client that moves.

use std::num::NonZeroU32;

use rand::RngExt;

use crate::{
    net::{
        Path, Rng,
        connection::{Accepted, Connection},
        frame::Frame,
        shared_link::Membership,
    },
    time::Time,
};

/// A connection, and what the listener keeps about it.
pub(super) struct Slot {
    /// Tells it from earlier and later connections in the same slot.
    pub serial: u64,
    pub connection: Connection,
    pub path: Path,
    /// For the origin of `path`.
    pub membership: Membership,
    migration: Option<Box<Migration>>,
    /// The time of its entry in `Listener::timers`.
    pub armed: Option<Time>,
    pub is_in_ready_queue: bool,
    pub is_in_unhurried_queue: bool,
    /// How many messages the peer must have acked for a receipt to be due.
    pub receipt_at: Option<NonZeroU32>,
}

/// An address that a client has been heard from but has not yet proved.
struct Migration {
    path: Path,
    token: [u8; 8],
    challenge_due: bool,
}

impl Slot {
    pub(super) fn new(
        serial: u64,
        connection: Connection,
        path: Path,
        membership: Membership,
    ) -> Self {
        Self {
            serial,
            connection,
            path,
            membership,
            migration: None,
            armed: None,
            is_in_ready_queue: false,
            is_in_unhurried_queue: false,
            receipt_at: None,
        }
    }

    /// An authentic packet has come from another address, as when a client changes network. Returns
    /// whether the client has now proved that address.
    ///
    /// Messages keep to the old address until the new one has echoed a challenge, so that nobody can
    /// aim them at a third party, and one copied packet raced from elsewhere diverts nothing.
    pub(super) fn handle_other_path(
        &mut self,
        path: Path,
        accepted: &Accepted,
        rng: &mut Rng,
    ) -> bool {
        match self.migration.as_mut().filter(|migration| migration.path == path) {
            Some(migration) if accepted.response == Some(migration.token) => {
                self.migration = None;
                return true;
            }
            // A delayed packet may be from an address that the client has since left.
            _ if !accepted.is_newest => {}
            Some(migration) => migration.challenge_due = true,
            None => {
                self.migration =
                    Some(Box::new(Migration { path, token: rng.random(), challenge_due: true }));
            }
        }
        false
    }

    pub(super) fn poll_transmit(&mut self, now: Time, out: &mut Vec<u8>) -> Option<Path> {
        if let Some(migration) = &mut self.migration
            && std::mem::take(&mut migration.challenge_due)
            && self.connection.is_open()
        {
            self.connection.write_single_frame(now, Frame::Challenge(migration.token), out)?;
            return Some(migration.path);
        }
        self.connection.poll_transmit(now, out).map(|()| self.path)
    }
}
