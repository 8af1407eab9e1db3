//! When a client pings, and when it tries again.
//!
//! Both ends report silence 2 s after the last packet that reached them, so every plan here works back
//! from that deadline.

use std::time::Duration;

use super::{Pace, SILENCE, round_trip::RoundTrip};
use crate::time::{Time, ms, secs};

/// A ping leaves this long after the last packet that is known to have arrived, which leaves as long
/// again for retries.
pub(super) const PING_INTERVAL: Duration = secs(1);
/// The same at [`Pace::Relaxed`]. The half second that is left holds five tries.
const RELAXED_INTERVAL: Duration = ms(1500);
/// Five tries are enough only on a link that has carried this many heartbeats in a row.
const RELAXED_AFTER: u8 = 30;
/// A server that holds repeats back reports no loss, so a link counts as calm only if it has also
/// carried this many in a row.
const CALM_AFTER: u8 = 12;
/// The least time from an ack to the next ping, however slow the ack was.
const MIN_PING_WAIT: Duration = ms(300);
/// The wait before a first retry is the resend timeout, held between these.
const MIN_FIRST_RETRY: Duration = ms(250);
const MAX_FIRST_RETRY: Duration = ms(700);
/// Behind a queue of over a second, no retry could be answered in time. Pings then leave this far apart
/// whatever comes back, so that one can be lost without a silence.
const QUEUED_INTERVAL: Duration = ms(900);
/// How often a client pings a server that is silent.
const PROBE_INTERVAL: Duration = ms(500);
/// The least time between retries just after an outage.
const RECOVERY_RETRY: Duration = ms(300);
/// With a round trip this long there is no time to space retries out on a lossy link.
const LONG_ROUND_TRIP: Duration = ms(250);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Ping {
    First,
    /// The ping before it has had no answer.
    Retry,
}

/// What the client believes of its path, which decides how hard it tries.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Outlook {
    /// Little is lost, so an unanswered ping probably met a full queue or an outage. Quick retries
    /// would help with neither.
    Calm,
    Lossy,
    /// The server has only just been heard again, as probably by everyone else on this link.
    Recovering,
    Silent,
}

/// The `spread` that some methods take is uniform in 0 to 1, and keeps clients out of step.
pub(super) struct Pinger {
    pace: Pace,
    due_at: Time,
    last_ping: Time,
    /// A ping that leaves after this comes too late to prevent a report of silence.
    deadline: Time,
    unanswered: u8,
    /// Heartbeats since one last needed a retry.
    streak: u8,
    /// A challenge that is yet to be echoed.
    response_due: Option<[u8; 8]>,
}

impl Pinger {
    pub(super) fn new(now: Time) -> Self {
        Self {
            pace: Pace::Steady,
            due_at: now + MIN_PING_WAIT,
            last_ping: now,
            deadline: now + SILENCE,
            unanswered: 0,
            streak: 0,
            response_due: None,
        }
    }

    /// It applies from the next ack.
    pub(super) fn set_pace(&mut self, pace: Pace) {
        self.pace = pace;
    }

    /// The server has seen a packet that left `age` ago, which served as a heartbeat.
    pub(super) fn handle_packet_acked(
        &mut self,
        now: Time,
        age: Duration,
        round_trip: &RoundTrip,
        spread: f32,
    ) {
        self.streak = if self.unanswered <= 1 { self.streak.saturating_add(1) } else { 0 };
        self.unanswered = 0;
        let is_relaxed = self.pace == Pace::Relaxed
            && self.streak >= RELAXED_AFTER
            && round_trip.timeout() <= MIN_FIRST_RETRY;
        let interval = if is_relaxed { RELAXED_INTERVAL } else { PING_INTERVAL };
        let wait = interval.mul_f32(0.98 + 0.04 * spread).saturating_sub(age);
        self.due_at = now + wait.max(MIN_PING_WAIT);
        self.deadline = now + SILENCE.saturating_sub(age);
        // Behind a long queue several pings are on their way at once, and the latest will do.
        if age > PING_INTERVAL {
            self.due_at = now.max(self.last_ping + QUEUED_INTERVAL.mul_f32(0.9 + 0.1 * spread));
        }
    }

    /// A ping goes with the response, and its retries draw a new challenge if the response is lost.
    pub(super) fn handle_challenge(&mut self, now: Time, token: [u8; 8]) {
        (self.response_due, self.due_at) = (Some(token), now);
    }

    pub(super) fn take_response(&mut self) -> Option<[u8; 8]> {
        self.response_due.take()
    }

    pub(super) fn poll_timeout(&self) -> Time {
        self.due_at
    }

    /// The ping to send now, if any.
    pub(super) fn poll_ping(
        &mut self,
        now: Time,
        outlook: Outlook,
        round_trip: &RoundTrip,
        spread: f32,
    ) -> Option<Ping> {
        if now < self.due_at {
            return None;
        }
        self.last_ping = now;
        if outlook == Outlook::Silent {
            self.due_at = now + PROBE_INTERVAL.mul_f32(0.75 + 0.5 * spread);
            return Some(Ping::First);
        }
        self.unanswered = self.unanswered.saturating_add(1);
        self.due_at = now + self.retry_interval(now, outlook, round_trip);
        Some(if self.unanswered == 1 { Ping::First } else { Ping::Retry })
    }

    /// Retries come closer together as the deadline nears, but no faster than a queue drains.
    fn retry_interval(&self, now: Time, outlook: Outlook, round_trip: &RoundTrip) -> Duration {
        let is_long = round_trip.smoothed().is_some_and(|mean| mean >= LONG_ROUND_TRIP);
        let interval = match self.unanswered {
            1 => round_trip.timeout().clamp(MIN_FIRST_RETRY, MAX_FIRST_RETRY),
            2 if !is_long => ms(150),
            3 if !is_long => ms(100),
            _ => ms(50),
        };
        let half_of_what_is_left = (self.deadline - now) / 2;
        let interval = match outlook {
            Outlook::Calm if self.unanswered > 1 && self.streak >= CALM_AFTER => {
                half_of_what_is_left.max(ms(50))
            }
            Outlook::Recovering => interval.max(RECOVERY_RETRY),
            _ => interval,
        };
        match round_trip.queue_delay() {
            delay if delay > PING_INTERVAL => QUEUED_INTERVAL,
            delay => interval.max(delay.min(PROBE_INTERVAL)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The `spread` that changes no interval.
    const MIDDLE: f32 = 0.5;

    fn at(millis: u64) -> Time {
        Time::ZERO + ms(millis)
    }

    /// Its timeout is 250 ms.
    fn unmeasured() -> RoundTrip {
        RoundTrip::new(Time::ZERO)
    }

    /// Has had this many acks, of packets that left at time zero.
    fn acked(pace: Pace, acks: u8) -> Pinger {
        let mut pinger = Pinger::new(at(0));
        pinger.set_pace(pace);
        (0..acks).for_each(|_| pinger.handle_packet_acked(at(100), ms(100), &unmeasured(), MIDDLE));
        pinger
    }

    /// The milliseconds before `end` at which a ping leaves.
    fn pings(pinger: &mut Pinger, outlook: Outlook, end: u64) -> Vec<u64> {
        let mut poll = |now| pinger.poll_ping(at(now), outlook, &unmeasured(), MIDDLE);
        (0..end).filter(|&now| poll(now).is_some()).collect()
    }

    #[test]
    fn a_ping_follows_a_second_after_the_last_packet_that_arrived_and_its_retries_quicken() {
        let lossy = pings(&mut acked(Pace::Steady, 1), Outlook::Lossy, 1620);
        assert_eq!(lossy, [1000, 1250, 1400, 1500, 1550, 1600]);
    }

    #[test]
    fn on_a_calm_link_each_retry_waits_half_of_the_time_that_is_left() {
        let calm = pings(&mut acked(Pace::Steady, CALM_AFTER), Outlook::Calm, 2000);
        assert_eq!(calm, [1000, 1250, 1625, 1813, 1907, 1957]);
        let unproven = pings(&mut acked(Pace::Steady, CALM_AFTER - 1), Outlook::Calm, 1550);
        assert_eq!(unproven, [1000, 1250, 1400, 1500]);
    }

    #[test]
    fn a_relaxed_pace_needs_a_run_of_heartbeats_and_ends_with_one_retry() {
        let first = |mut pinger: Pinger| pings(&mut pinger, Outlook::Calm, 2000)[0];
        assert_eq!(first(acked(Pace::Steady, RELAXED_AFTER)), 1000);
        assert_eq!(first(acked(Pace::Relaxed, RELAXED_AFTER - 1)), 1000);
        let mut relaxed = acked(Pace::Relaxed, RELAXED_AFTER);
        assert_eq!(pings(&mut relaxed, Outlook::Calm, 2000), [1500, 1750, 1875, 1938, 1988]);
        relaxed.handle_packet_acked(at(100), ms(100), &unmeasured(), MIDDLE);
        assert_eq!(first(relaxed), 1000);
    }

    #[test]
    fn a_silent_server_is_probed_twice_a_second() {
        assert_eq!(pings(&mut Pinger::new(at(0)), Outlook::Silent, 1500), [300, 800, 1300]);
    }
}
