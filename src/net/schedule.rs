//! When to send: early repeats, resends and pings, and when to hold back.
//!
//! A game is a thin stream, so a few small repeats sent before any ack could be back are the cheapest
//! cure for loss. They are only right for a lossy link, never for a full one: a standing queue or a
//! recent outage turns them off, and a budget caps them at all times.

use std::time::Duration;

use super::round_trip::RoundTrip;
use crate::time::{Budget, Time, earliest, ms, secs};

/// The delays of a message's early repeats in milliseconds, by the loss reported in steps of 0.2 %.
fn repeat_delays(loss: u8) -> &'static [u64] {
    match loss {
        0 => &[],
        1..20 => &[20],
        20..75 => &[10, 25, 105],
        75.. => &[10, 25, 40, 60, 105],
    }
}

const MAX_RESEND_INTERVAL: Duration = secs(1);
/// Each resend in a row waits at least this much longer, which caps those to a dead peer nearby.
const RESEND_FLOOR_STEP: Duration = ms(10);
/// A ping leaves this long after the last packet that is known to have arrived, which leaves as long
/// again for retries before the peer reports silence.
const PING_INTERVAL: Duration = secs(1);
const MIN_PING_WAIT: Duration = ms(300);
const PROBE_INTERVAL: Duration = ms(500);
const RECOVERY_PING_RETRY: Duration = ms(300);
/// How long repeats stay off. Clearing on one good sample would lock a full link into congestion.
const RESTRAINT: Duration = secs(10);
/// 46 % loss. A full link with hardly any queue shows no delay, only loss that repeats make worse.
const COLLAPSE: u8 = 230;
/// Enough for one full series of ping retries, which early repeats must leave.
const PING_RESERVE: u32 = 14;

pub(super) struct Schedule {
    /// The loss that the peer reports, in steps of 0.2 %.
    reported_loss: u8,
    extras: Budget<5, 40>,
    /// When the newest message first left, while it may still have early repeats.
    repeats_from: Option<Time>,
    repeats: u8,
    resend_at: Option<Time>,
    resends: u8,
    /// Only a client pings.
    ping_at: Option<Time>,
    pings: u8,
    guarded_until: Time,
    recovering_until: Time,
}

impl Schedule {
    pub(super) fn new(now: Time, pings: bool) -> Self {
        Self {
            reported_loss: u8::MAX,
            extras: Budget::default(),
            repeats_from: None,
            repeats: 0,
            resend_at: None,
            resends: 0,
            ping_at: pings.then_some(now + MIN_PING_WAIT),
            pings: 0,
            guarded_until: Time::ZERO,
            recovering_until: Time::ZERO,
        }
    }

    pub(super) fn next(&self) -> Option<Time> {
        earliest([self.repeat_at(), self.resend_at, self.ping_at])
    }

    pub(super) fn is_restrained(&self, now: Time) -> bool {
        now < self.guarded_until.max(self.recovering_until)
    }

    pub(super) fn on_standing_queue(&mut self, now: Time) {
        self.guarded_until = now + RESTRAINT;
    }

    pub(super) fn on_reported_loss(&mut self, now: Time, loss: u8) {
        self.reported_loss = loss;
        if loss >= COLLAPSE {
            self.guarded_until = now + RESTRAINT;
        }
    }

    /// The queue is at our own socket, and every packet renews this while it stands.
    pub(super) fn hold_back(&mut self, now: Time) {
        self.guarded_until = self.guarded_until.max(now + PING_INTERVAL);
    }

    pub(super) fn on_silent(&mut self) {
        (self.repeats_from, self.resend_at, self.resends) = (None, None, 0);
    }

    pub(super) fn on_heard(&mut self, now: Time) {
        self.recovering_until = now + RESTRAINT;
    }

    /// Messages have left, some for the first time if `any_new`.
    pub(super) fn on_sent(&mut self, now: Time, any_new: bool, path: &RoundTrip) {
        if any_new {
            (self.repeats_from, self.repeats) = (Some(now), 0);
        }
        if self.resend_at.is_none() {
            self.resend_at = Some(now + self.resend_interval(now, path));
        }
    }

    /// The peer has delivered more; `in_flight` if that is not yet everything sent.
    pub(super) fn on_acked(&mut self, now: Time, in_flight: bool, path: &RoundTrip) {
        self.resends = 0;
        self.resend_at = in_flight.then(|| now + self.resend_interval(now, path));
        self.repeats_from = self.repeats_from.filter(|_| in_flight);
    }

    /// The peer has seen a packet that left `age` ago. `chance` is uniform in 0 to 1.
    pub(super) fn on_answer(&mut self, now: Time, age: Duration, chance: f32) {
        if let Some(ping_at) = &mut self.ping_at {
            let interval = PING_INTERVAL.mul_f32(0.98 + 0.04 * chance);
            *ping_at = now + interval.saturating_sub(age).max(MIN_PING_WAIT);
            self.pings = 0;
        }
    }

    pub(super) fn ping_now(&mut self, now: Time) {
        self.ping_at = self.ping_at.map(|_| now);
    }

    pub(super) fn allows_second_answer(&mut self, now: Time) -> bool {
        !self.is_restrained(now) && self.extras.take(now)
    }

    pub(super) fn poll_repeat(&mut self, now: Time) -> bool {
        let mut due = false;
        while self.repeat_at().is_some_and(|at| at <= now) {
            self.repeats += 1;
            due = true;
        }
        due && !self.is_restrained(now) && self.extras.take_leaving(now, PING_RESERVE)
    }

    pub(super) fn poll_resend(&mut self, now: Time) -> bool {
        let due = self.resend_at.take_if(|at| *at <= now).is_some();
        self.resends = self.resends.saturating_add(due.into());
        due
    }

    /// If a ping is due, whether it is a retry.
    pub(super) fn poll_ping(
        &mut self,
        now: Time,
        silent: bool,
        path: &RoundTrip,
        chance: f32,
    ) -> Option<bool> {
        self.ping_at.filter(|&at| at <= now)?;
        if silent {
            self.ping_at = Some(now + PROBE_INTERVAL.mul_f32(0.75 + 0.5 * chance));
            return Some(false);
        }
        let retry = self.pings > 0;
        self.pings = self.pings.saturating_add(1);
        self.ping_at = Some(now + self.ping_retry_interval(now, path));
        (!retry || self.extras.take(now)).then_some(retry)
    }

    fn repeat_at(&self) -> Option<Time> {
        let delay = repeat_delays(self.reported_loss).get(usize::from(self.repeats))?;
        Some(self.repeats_from? + ms(*delay))
    }

    /// No backoff: it makes honest bots miss a 1 s limit, and silence is the circuit breaker.
    fn resend_interval(&self, now: Time, path: &RoundTrip) -> Duration {
        if now < self.recovering_until {
            return MAX_RESEND_INTERVAL;
        }
        path.timeout().max(RESEND_FLOOR_STEP * self.resends.into()).min(MAX_RESEND_INTERVAL)
    }

    fn ping_retry_interval(&self, now: Time, path: &RoundTrip) -> Duration {
        let long_path = path.smoothed().is_some_and(|mean| mean >= ms(250));
        let interval = match self.pings {
            1 => path.timeout().clamp(ms(250), ms(700)),
            2 if !long_path => ms(150),
            3 if !long_path => ms(100),
            _ => ms(50),
        };
        let floor = if now < self.recovering_until { RECOVERY_PING_RETRY } else { Duration::ZERO };
        interval.max(floor).max(path.queue_delay().min(PROBE_INTERVAL))
    }
}
