//! Finds links that many connections share and fill, and turns all their early repeats off together.
//!
//! One connection cannot tell a full link with a short queue from bad radio: it sees only loss. Repeats
//! cure the one and feed the other. A server can tell, since it sees everyone behind an address.
//! `trial` tells by loss, and `common_delay` by round trips.

mod common_delay;
mod trial;

use std::{collections::HashMap, hint::black_box, net::IpAddr, time::Duration};

use slab::Slab;

pub(super) use self::trial::Heartbeat;
use self::{common_delay::CommonDelay, trial::Trials};
use crate::time::{Time, TokenBucket, ms, secs};

/// Fewer connections than this give too few heartbeats to judge by, and too few repeats to fill a link.
const MIN_CROWD: u32 = 8;
/// A new connection assumes a bad link, and so sends three times the usual bytes. This many on one link
/// may do so at once, and then one a second, plus one for each [`CONNECTIONS_PER_GUESS`] that it has.
const GUESSES_AT_ONCE: u32 = 8;
const CONNECTIONS_PER_GUESS: u32 = 64;

/// At one a second, a single client cannot fail enough heartbeats to bring a trial.
const HEARTBEAT_PERIOD: Duration = secs(1);
const DELAY_PERIOD: Duration = ms(250);

/// What one packet shows of the link that it crossed.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Evidence {
    pub heartbeat: Option<Heartbeat>,
    /// By how many microseconds a round trip exceeded its connection's mean.
    pub delay_micros: Option<i32>,
}

/// When the connections on a link may send early repeats.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Repeats {
    Never,
    /// The link has lately had a queue, so light loss is probably that queue's.
    Sparingly,
    Freely,
}

#[derive(Default)]
struct SharedLink {
    trials: Trials,
    delay: CommonDelay,
    guesses: TokenBucket,
}

/// A connection's place in [`SharedLinks`], which spares a look-up by address for each packet.
#[derive(Clone, Copy)]
pub(super) struct Membership {
    index: u32,
    arrivals: Voice,
    failures: Voice,
    delays: Voice,
}

/// Lets a connection give one piece of evidence in each period of the clock, so that one client that
/// floods the server cannot speak for its crowd. It holds the low bits of the last period's number.
#[derive(Clone, Copy)]
struct Voice(u8);

impl Voice {
    const UNUSED: Self = Self(u8::MAX);

    fn take(&mut self, now: Time, period: Duration) -> bool {
        let number = (u128::from(now.micros()) / period.as_micros()) as u8;
        std::mem::replace(&mut self.0, number) != number
    }
}

struct Origin {
    connections: u32,
    /// Only a crowd has one.
    link: Option<Box<SharedLink>>,
}

/// Each crowd at one origin is taken to share a link. So are all the other connections together,
/// since they share at least the server's own.
#[derive(Default)]
pub(super) struct SharedLinks {
    by_origin: HashMap<IpAddr, u32>,
    origins: Slab<Origin>,
    of_the_scattered: SharedLink,
    /// How many connections are in no crowd.
    scattered: u32,
}

impl SharedLinks {
    pub(super) fn join(&mut self, origin: IpAddr) -> Membership {
        let new = || self.origins.insert(Origin { connections: 0, link: None }) as u32;
        let index = *self.by_origin.entry(origin).or_insert_with(new);
        let origin = &mut self.origins[index as usize];
        origin.connections += 1;
        if origin.link.is_none() {
            self.scattered += 1;
            if origin.connections == MIN_CROWD {
                origin.link = Some(Box::default());
                self.scattered -= MIN_CROWD;
            }
        }
        Membership {
            index,
            arrivals: Voice::UNUSED,
            failures: Voice::UNUSED,
            delays: Voice::UNUSED,
        }
    }

    /// `origin` is the one that it joined with.
    pub(super) fn leave(&mut self, Membership { index, .. }: Membership, origin: IpAddr) {
        let entry = &mut self.origins[index as usize];
        if entry.connections == MIN_CROWD {
            entry.link = None;
            self.scattered += MIN_CROWD;
        }
        entry.connections -= 1;
        self.scattered -= u32::from(entry.link.is_none());
        if entry.connections == 0 {
            self.origins.remove(index as usize);
            self.by_origin.remove(&origin);
        }
    }

    /// Whether a new connection may repeat before it has lost anything. A class that signs in together
    /// would otherwise fill its link with repeats before anything could be learnt.
    pub(super) fn allows_guess(&mut self, now: Time, member: Membership) -> bool {
        let Some((link, connections)) = self.link_of(member) else { return true };
        let interval = secs(1) / (1 + connections / CONNECTIONS_PER_GUESS);
        link.guesses.take(now, interval, GUESSES_AT_ONCE)
    }

    /// Records what a packet shows, and returns what its connection may do.
    pub(super) fn record(
        &mut self,
        now: Time,
        member: &mut Membership,
        evidence: Evidence,
    ) -> Repeats {
        let Some((link, _)) = self.link_of(*member) else { return Repeats::Freely };
        if let Some(heartbeat) = evidence.heartbeat {
            let voice = match heartbeat {
                Heartbeat::Arrived => &mut member.arrivals,
                Heartbeat::Failed => &mut member.failures,
            };
            if voice.take(now, HEARTBEAT_PERIOD) {
                link.trials.record(now, heartbeat);
            }
        }
        if let Some(micros) = evidence.delay_micros
            && member.delays.take(now, DELAY_PERIOD)
        {
            link.delay.record(now, micros);
        }
        if link.trials.allows_repeats(now) { link.delay.repeats(now) } else { Repeats::Never }
    }

    /// Loads what [`Self::record`] will need into the processor's cache.
    pub(super) fn prefetch(&self, Membership { index, .. }: Membership) {
        if let Some(link) = &self.origins[index as usize].link {
            black_box((link.trials.allows_repeats(Time::ZERO), link.delay.repeats(Time::ZERO)));
        }
    }

    /// The link that a connection is taken to share, and how many are on it.
    fn link_of(&mut self, Membership { index, .. }: Membership) -> Option<(&mut SharedLink, u32)> {
        let Origin { connections, link } = &mut self.origins[index as usize];
        match link {
            Some(link) => Some((link, *connections)),
            None => (self.scattered >= MIN_CROWD)
                .then_some((&mut self.of_the_scattered, self.scattered)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn address(last: u8) -> IpAddr {
        [192, 0, 2, last].into()
    }

    /// What the last of them is told, once each has failed a heartbeat a second for 9 s.
    fn under_heavy_loss(links: &mut SharedLinks, members: &mut [Membership]) -> Repeats {
        let evidence = Evidence { heartbeat: Some(Heartbeat::Failed), delay_micros: None };
        let mut told = Repeats::Freely;
        for second in 0..=9 {
            for member in &mut *members {
                told = links.record(Time::ZERO + secs(second), member, evidence);
            }
        }
        told
    }

    #[test]
    fn a_class_s_trial_leaves_other_players_their_repeats() {
        let mut links = SharedLinks::default();
        let mut class = [address(0); 8].map(|origin| links.join(origin));
        let mut others = [1, 2, 3, 4, 5, 6, 7, 8].map(|last| links.join(address(last)));
        assert_eq!(under_heavy_loss(&mut links, &mut class), Repeats::Never);
        let told = links.record(Time::ZERO + secs(9), &mut others[0], Evidence::default());
        assert_eq!(told, Repeats::Freely);
    }

    #[test]
    fn scattered_players_are_a_crowd_only_if_there_are_enough_of_them() {
        for (count, expected) in [(7, Repeats::Freely), (8, Repeats::Never)] {
            let mut links = SharedLinks::default();
            let mut members: Vec<_> = (0..count).map(|last| links.join(address(last))).collect();
            assert_eq!(under_heavy_loss(&mut links, &mut members), expected);
        }
    }

    #[test]
    fn one_client_that_floods_the_server_cannot_take_its_crowd_s_repeats_away() {
        let mut links = SharedLinks::default();
        let [mut liar, mut honest @ ..] = [address(0); 8].map(|origin| links.join(origin));
        let lie = Evidence { heartbeat: Some(Heartbeat::Failed), delay_micros: Some(500_000) };
        let truth = Evidence { heartbeat: Some(Heartbeat::Arrived), delay_micros: Some(0) };
        for step in 0..30_000 {
            let now = Time::ZERO + ms(10) * step;
            assert_eq!(links.record(now, &mut liar, lie), Repeats::Freely);
            if let Some(member) =
                honest.get_mut(step as usize % 100 / 14).filter(|_| step % 100 % 14 == 0)
            {
                links.record(now, member, truth);
            }
        }
    }

    #[test]
    fn of_a_class_that_arrives_together_only_the_first_may_guess() {
        let mut links = SharedLinks::default();
        let mut arrive = |now| {
            let member = links.join(address(0));
            links.allows_guess(now, member)
        };
        assert_eq!((0..30).filter(|_| arrive(Time::ZERO)).count(), 15);
        assert!(arrive(Time::ZERO + secs(1)));
    }

    #[test]
    fn a_crowd_that_leaves_leaves_nothing_behind() {
        let mut links = SharedLinks::default();
        let class = [address(0); 10].map(|origin| links.join(origin));
        for (left, member) in (0..10).rev().zip(class) {
            links.leave(member, address(0));
            assert_eq!(links.scattered, if left < MIN_CROWD { left } else { 0 });
        }
        assert!(links.origins.is_empty() && links.by_origin.is_empty());
    }
}
