//! The other servers, as the database last listed them, and when to adopt one that has fallen silent.

use std::{collections::BTreeMap, net::SocketAddr, time::Duration};

use crate::{
    server::{
        ids::Epoch,
        store::{LEASE, ServerRow, Standing},
    },
    time::{Time, ms, secs},
};

/// A server renews its lease each second. One that has not for this long is sent nobody.
const DOUBTFUL_AGE: Duration = ms(1800);
/// The server with the fewest players adopts at once. The others wait this long, in case it does not.
const DEFERENCE: Duration = secs(1);

pub struct Peers {
    me: Epoch,
    joined_at: Time,
    listed_at: Time,
    /// This server is among them.
    rows: BTreeMap<Epoch, ServerRow>,
}

impl Peers {
    pub fn new(now: Time, me: Epoch) -> Self {
        Self { me, joined_at: now, listed_at: now, rows: BTreeMap::new() }
    }

    /// Returns those that have been adopted since the last list.
    pub fn update(&mut self, now: Time, rows: &[ServerRow]) -> Vec<Epoch> {
        let before =
            std::mem::replace(&mut self.rows, rows.iter().map(|&row| (row.epoch, row)).collect());
        self.listed_at = now;
        before.into_keys().filter(|epoch| !self.rows.contains_key(epoch)).collect()
    }

    pub fn contains(&self, epoch: Epoch) -> bool {
        self.rows.contains_key(&epoch)
    }

    /// The others that may have games, even if they have died.
    pub fn with_games(&self) -> impl Iterator<Item = Epoch> {
        self.others().filter(|row| row.standing != Standing::Joining).map(|row| row.epoch)
    }

    /// `None` unless it can be sent players.
    pub fn address_of(&self, epoch: Epoch) -> Option<SocketAddr> {
        self.rows.get(&epoch).filter(|row| is_sound(row)).map(|row| row.address)
    }

    /// The others that can be sent players.
    pub fn sound_others(&self) -> Vec<Epoch> {
        self.others().filter(|row| is_sound(row)).map(|row| row.epoch).collect()
    }

    /// When one of those would be doubtful, unless it has renewed its lease since the last list.
    pub fn next_doubt_at(&self) -> Option<Time> {
        let sound = self.others().filter(|row| is_sound(row));
        sound.map(|row| self.listed_at + (DOUBTFUL_AGE - row.age)).min()
    }

    pub fn count_sound_others(&self) -> usize {
        self.others().filter(|row| is_sound(row)).count()
    }

    /// Of those that serve, this one among them. A client is told only so many, and these are in an
    /// order that differs from server to server, so that no few get all of a dead one's clients.
    pub fn addresses(&self) -> Vec<SocketAddr> {
        let rows = self.rows.range(self.me..).chain(self.rows.range(..self.me));
        rows.filter(|(_, row)| row.standing == Standing::Serving)
            .map(|(_, row)| row.address)
            .collect()
    }

    /// The database has the last word, by its own clock.
    pub fn due_for_adoption(&self, now: Time) -> Vec<Epoch> {
        self.others().filter(|row| self.adopt_at(row) <= now).map(|row| row.epoch).collect()
    }

    pub fn poll_timeout(&self) -> Option<Time> {
        self.others().map(|row| self.adopt_at(row)).min()
    }

    fn others(&self) -> impl Iterator<Item = &ServerRow> {
        self.rows.values().filter(|row| row.epoch != self.me)
    }

    fn adopt_at(&self, dead: &ServerRow) -> Time {
        let candidates = self.rows.values().filter(|row| row.epoch != dead.epoch && is_sound(row));
        let least_busy = candidates.min_by_key(|row| row.players).map(|row| row.epoch);
        let wait = if least_busy == Some(self.me) { LEASE } else { LEASE + DEFERENCE };
        let expiry = self.listed_at + wait.saturating_sub(dead.age);
        // When a database comes back every lease has run out. The first server to return leaves the
        // others time to take their own games again, or it would end up with all of them.
        match dead.standing {
            Standing::Resigned => expiry,
            Standing::Joining | Standing::Serving => expiry.max(self.joined_at + LEASE),
        }
    }
}

fn is_sound(row: &ServerRow) -> bool {
    row.standing == Standing::Serving && row.age < DOUBTFUL_AGE
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Server 3 was last heard of 2 s ago.
    fn adopts_after(me: u64, joined_at: Time, now: Time) -> Duration {
        let row = |epoch, players, age| ServerRow {
            epoch: Epoch(epoch),
            address: ([192, 0, 2, 1], 1).into(),
            standing: Standing::Serving,
            age,
            players,
        };
        let mut peers = Peers::new(joined_at, Epoch(me));
        peers.update(now, &[row(1, 9, ms(0)), row(2, 5, ms(0)), row(3, 0, secs(2))]);
        peers.adopt_at(&peers.rows[&Epoch(3)]) - now
    }

    #[test]
    fn the_least_busy_server_adopts_as_the_lease_ends_and_any_other_a_second_later() {
        let now = Time::ZERO + secs(100);
        assert_eq!([2, 1].map(|me| adopts_after(me, Time::ZERO, now)), [secs(1), secs(2)]);
    }

    #[test]
    fn a_server_that_has_just_joined_leaves_the_others_time_to_come_back() {
        assert_eq!(adopts_after(2, Time::ZERO, Time::ZERO), LEASE);
    }
}
