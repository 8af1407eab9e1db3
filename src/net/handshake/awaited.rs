//! Who is let in even while the server is overloaded: players whom a game is waiting for, and the host.
//!
//! A client's key is known only after the key exchange, which is the work that an overloaded server
//! must spare itself. So the exchange is risked for the address that such a player was last at, and a
//! few times a second for any other, and the key then decides.

use std::{
    collections::HashMap,
    net::{IpAddr, Ipv4Addr, Ipv6Addr},
    time::Duration,
};

use crate::{
    net::{OriginCounts, OriginRateLimits, PublicKey},
    time::{RateLimit, Time, Timers, ms, secs},
};

/// One more evicts the one whose time runs out first.
const MAX_AWAITED: usize = 65_536;
/// So that one address cannot use up the chances of all the others that have an absent player.
const KNOWN_RATE: (Duration, u32) = (ms(50), 20);
/// Any other origin gets one chance in this time. In between it is told that the server is busy.
const STRANGER_RATE: (Duration, u32) = (secs(5), 1);
/// The origins of 127.0.0.1 and ::1, where a host usually is.
const THIS_MACHINE: [IpAddr; 2] =
    [IpAddr::V4(Ipv4Addr::LOCALHOST), IpAddr::V6(Ipv6Addr::UNSPECIFIED)];

struct Absence {
    origin: IpAddr,
    armed: Option<Time>,
}

#[derive(Default)]
pub(in crate::net) struct Awaited {
    host: Option<PublicKey>,
    absences: HashMap<[u8; 32], Absence>,
    origins: OriginCounts,
    expiries: Timers<[u8; 32]>,
    /// Together these cost a few hundredths of a core.
    at_known_origins: RateLimit<100, 100>,
    elsewhere: RateLimit<20, 20>,
    on_this_machine: RateLimit<20, 20>,
    known: OriginRateLimits,
    strangers: OriginRateLimits,
}

impl Awaited {
    pub(in crate::net) fn set_host(&mut self, key: Option<PublicKey>) {
        self.host = key;
    }

    pub(in crate::net) fn add(&mut self, key: PublicKey, origin: IpAddr, until: Time) {
        self.remove(key);
        if self.absences.len() == MAX_AWAITED {
            self.expire_one(self.expiries.next().unwrap_or(until));
        }
        let mut armed = None;
        self.expiries.arm(key.0, &mut armed, Some(until));
        self.absences.insert(key.0, Absence { origin, armed });
        self.origins.add(origin);
    }

    fn remove(&mut self, key: PublicKey) {
        if let Some(Absence { origin, armed }) = self.absences.remove(&key.0) {
            self.expiries.cancel(key.0, armed);
            self.origins.remove(origin);
        }
    }

    /// Nothing depends on its being called on time, so it asks for no wake-up.
    pub(super) fn handle_timeout(&mut self, now: Time) {
        while self.expire_one(now) {}
    }

    /// Whether a key exchange with this origin is worth the risk. If so, it is counted.
    pub(super) fn take_chance(&mut self, now: Time, origin: IpAddr) -> bool {
        if self.host.is_some() && THIS_MACHINE.contains(&origin) {
            return self.on_this_machine.take(now);
        }
        if self.origins.get(origin) > 0 {
            return self.known.take(now, origin, KNOWN_RATE) && self.at_known_origins.take(now);
        }
        // Tried on a copy first, so that an origin does not spend its chance when there is none to have.
        let mut elsewhere = self.elsewhere;
        let granted = (self.host.is_some() || !self.absences.is_empty())
            && elsewhere.take(now)
            && self.strangers.take(now, origin, STRANGER_RATE);
        if granted {
            self.elsewhere = elsewhere;
        }
        granted
    }

    pub(super) fn contains(&self, key: PublicKey) -> bool {
        self.host == Some(key) || self.absences.contains_key(&key.0)
    }

    fn expire_one(&mut self, now: Time) -> bool {
        self.expiries.pop_due(now).map(|key| self.remove(PublicKey(key))).is_some()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const ALICE: PublicKey = PublicKey([1; 32]);
    const HOME: IpAddr = IpAddr::V4(Ipv4Addr::new(192, 0, 2, 1));
    const ELSEWHERE: IpAddr = IpAddr::V4(Ipv4Addr::new(198, 51, 100, 1));

    fn chances(awaited: &mut Awaited, now: Time, origin: IpAddr) -> usize {
        (0..1000).filter(|_| awaited.take_chance(now, origin)).count()
    }

    #[test]
    fn a_flood_from_elsewhere_leaves_an_absent_player_s_address_its_chances() {
        let mut awaited = Awaited::default();
        assert_eq!(chances(&mut awaited, Time::ZERO, HOME), 0);
        awaited.add(ALICE, HOME, Time::ZERO + secs(30));
        let flood =
            (0..=255).map(|last| chances(&mut awaited, Time::ZERO, [203, 0, 113, last].into()));
        assert_eq!(flood.collect::<Vec<_>>(), [vec![1; 20], vec![0; 236]].concat());
        assert_eq!(chances(&mut awaited, Time::ZERO, HOME), 20);
    }

    #[test]
    fn a_flood_from_an_absent_player_s_address_leaves_others_and_the_host_theirs() {
        let mut awaited = Awaited::default();
        awaited.set_host(Some(PublicKey([3; 32])));
        awaited.add(ALICE, HOME, Time::ZERO + secs(30));
        awaited.add(PublicKey([2; 32]), ELSEWHERE, Time::ZERO + secs(30));
        let origins = [HOME, ELSEWHERE, THIS_MACHINE[0]];
        assert_eq!(origins.map(|origin| chances(&mut awaited, Time::ZERO, origin)), [20; 3]);
    }

    #[test]
    fn only_the_latest_absence_counts_and_only_until_it_ends() {
        let mut awaited = Awaited::default();
        awaited.add(ALICE, ELSEWHERE, Time::ZERO + secs(10));
        awaited.add(ALICE, HOME, Time::ZERO + secs(30));
        awaited.handle_timeout(Time::ZERO + secs(29));
        assert!(awaited.contains(ALICE) && awaited.origins.get(ELSEWHERE) == 0);
        awaited.handle_timeout(Time::ZERO + secs(30));
        assert!(!awaited.contains(ALICE));
        assert_eq!(chances(&mut awaited, Time::ZERO + secs(30), HOME), 0);
    }
}
