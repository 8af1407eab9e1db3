//! Connections that have not signed in yet.

use std::{collections::HashMap, net::IpAddr, time::Duration};

use crate::{
    net::{OriginCounts, PublicKey},
    server::ids::ConnectionId,
    time::{Time, Timers, secs},
};

const SIGN_IN_TIME: Duration = secs(10);
const MAX_PER_ORIGIN: usize = 1024;

pub(super) struct Guest {
    pub key: PublicKey,
    pub origin: IpAddr,
    timer: Option<Time>,
}

#[derive(Default)]
pub(super) struct Guests {
    guests: HashMap<ConnectionId, Guest>,
    per_origin: OriginCounts,
    timers: Timers<ConnectionId>,
}

impl Guests {
    /// Returns false, and adds nobody, if that address has too many guests already.
    pub(super) fn add(
        &mut self,
        now: Time,
        connection: ConnectionId,
        key: PublicKey,
        origin: IpAddr,
    ) -> bool {
        if !self.per_origin.has_room(origin, MAX_PER_ORIGIN) {
            return false;
        }
        let mut timer = None;
        self.timers.arm(connection, &mut timer, Some(now + SIGN_IN_TIME));
        self.per_origin.add(origin);
        self.guests.insert(connection, Guest { key, origin, timer });
        true
    }

    pub(super) fn get(&self, connection: ConnectionId) -> Option<&Guest> {
        self.guests.get(&connection)
    }

    pub(super) fn remove(&mut self, connection: ConnectionId) -> Option<Guest> {
        let guest = self.guests.remove(&connection)?;
        self.timers.cancel(connection, guest.timer);
        self.per_origin.remove(guest.origin);
        Some(guest)
    }

    /// Removes a guest who has not signed in in time.
    pub(super) fn pop_overdue(&mut self, now: Time) -> Option<ConnectionId> {
        let connection = self.timers.pop_due(now)?;
        self.remove(connection);
        Some(connection)
    }

    pub(super) fn poll_timeout(&self) -> Option<Time> {
        self.timers.next()
    }
}
