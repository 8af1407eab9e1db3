//! When to send: early repeats and resends, and when to hold back.
//!
//! A game is a thin stream, so a few small repeats sent before any ack could be back are the cheapest
//! cure for loss. They are only right for a lossy link, never for a full one: a standing queue or a
//! recent outage turns them off, and a budget caps them at all times.

use std::time::Duration;

use super::{
    arrivals::Arrivals,
    frame::Report,
    pinger::{Outlook, PING_INTERVAL},
    round_trip::RoundTrip,
    shared_link::Repeats,
};
use crate::time::{RateLimit, Time, earliest, ms, secs};

/// When a new message is repeated, in milliseconds after it first left, by the loss that the peer
/// reports.
///
/// The first few bridge a lost packet, and the one at 105 ms a short outage. The last matters only on a
/// long path, where a resend would come much later.
fn repeat_delays_ms(reported_loss: u8, is_young: bool) -> &'static [u64] {
    match reported_loss {
        ..LIGHT_LOSS => &[],
        LIGHT_LOSS..MODERATE_LOSS => &[15],
        MODERATE_LOSS..HEAVY_LOSS => &[10, 25, 105, 200],
        // An early estimate may be far too low, so a young connection sends one to spare.
        HEAVY_LOSS..SEVERE_LOSS if !is_young => &[10, 25, 40, 120, 200],
        HEAVY_LOSS.. => &[10, 25, 40, 60, 105, 200],
    }
}

/// 1.2 %. Below it, fewer than one message in a hundred is late even with no repeats.
const LIGHT_LOSS: u8 = 6;
const MODERATE_LOSS: u8 = Report::loss_of_percent(4);
/// More than a short queue loses when nobody repeats.
const BEYOND_A_QUEUE: u8 = Report::loss_of_percent(6);
const HEAVY_LOSS: u8 = Report::loss_of_percent(15);
const SEVERE_LOSS: u8 = Report::loss_of_percent(35);
const MAX_RESEND_INTERVAL: Duration = secs(1);
/// The nth resend in a row waits at least n times this. Otherwise a dead peer on a local network,
/// with a round trip near zero, would be sent a hundred a second.
const RESEND_FLOOR_STEP: Duration = ms(10);
/// How long repeats stay off. If one good sample turned them on, they would fill the link again.
const RESTRAINT: Duration = secs(10);
/// Loss this high is taken for congestion: a full link with a short queue shows no extra delay, only
/// loss that repeats make worse.
const CONGESTION_LOSS: u8 = Report::loss_of_percent(46);
/// Early repeats leave this many tokens in the budget, enough for one full series of ping retries.
const PING_RESERVE: u32 = 14;

pub(super) struct Schedule {
    /// The peer's latest [`Report::loss`]. Until there is one, the worst is assumed.
    reported_loss: u8,
    /// That figure rests on few packets.
    is_young: bool,
    /// Pays for every redundant packet: early repeats, ping retries and second answers.
    redundancy: RateLimit<5, 40>,
    /// When the newest message first left, while it may still have early repeats.
    repeats_from: Option<Time>,
    /// How many of that message's early repeats have fallen due.
    repeats: u8,
    resend_at: Option<Time>,
    /// Resends since the peer last acked a message.
    resends: u8,
    /// Until then the path is taken to be full.
    congested_until: Time,
    /// Until then the path has only just come back from a silence.
    recovering_until: Time,
    /// What the server allows everyone who shares this link.
    allowed: Repeats,
    /// Whether the loss that a new connection assumes is reason enough for repeats.
    trusts_guess: bool,
}

impl Schedule {
    pub(super) fn new() -> Self {
        Self {
            reported_loss: u8::MAX,
            is_young: true,
            redundancy: RateLimit::default(),
            repeats_from: None,
            repeats: 0,
            resend_at: None,
            resends: 0,
            congested_until: Time::ZERO,
            recovering_until: Time::ZERO,
            allowed: Repeats::Freely,
            trusts_guess: true,
        }
    }

    /// Whether early repeats and second answers are off.
    pub(super) fn is_restrained(&self, now: Time) -> bool {
        now < self.congested_until.max(self.recovering_until)
    }

    pub(super) fn allow_repeats(&mut self, allowed: Repeats) {
        self.allowed = allowed;
    }

    /// Whether this much loss, in either direction, may bring repeats.
    fn deserves_repeats(&self, loss: u8) -> bool {
        match self.allowed {
            Repeats::Freely => loss >= LIGHT_LOSS,
            Repeats::Sparingly => loss >= BEYOND_A_QUEUE,
            Repeats::Never => false,
        }
    }

    pub(super) fn wait_for_real_loss(&mut self) {
        (self.trusts_guess, self.reported_loss) = (false, 0);
    }

    /// The peer chooses its repeats by this figure, so it leaves out any loss that should bring none.
    pub(super) fn loss_to_report(&self, arrivals: &Arrivals) -> u8 {
        let share =
            if self.trusts_guess { arrivals.expected_loss() } else { arrivals.proven_loss() };
        let loss = Report::loss_of_share(share);
        if self.deserves_repeats(loss) { loss } else { 0 }
    }

    /// The loss in a report, less the peer's guess if that is not trusted.
    pub(super) fn believed_loss(&self, report: Report) -> u8 {
        if self.trusts_guess || report.loss == 0 {
            return report.loss;
        }
        // Packets lost in an outage do not make the guess fade, so allow for a quarter fewer.
        let guess = Arrivals::guess_after(report.largest - report.largest / 4);
        report.loss.saturating_sub(Report::loss_of_share(guess))
    }

    /// How many copies of one message to answer. A second answer saves a resend if the first is lost.
    pub(super) fn answers_per_message(&self) -> u8 {
        if self.allowed != Repeats::Never && self.reported_loss >= HEAVY_LOSS { 2 } else { 1 }
    }

    pub(super) fn handle_standing_queue(&mut self, now: Time) {
        self.congested_until = now + RESTRAINT;
    }

    pub(super) fn handle_reported_loss(&mut self, now: Time, loss: u8, is_young: bool) {
        (self.reported_loss, self.is_young) = (loss, is_young);
        if loss >= CONGESTION_LOSS {
            self.congested_until = now + RESTRAINT;
        }
    }

    /// Our own socket is backlogged, so repeats would add to the backlog. Each packet that arrives
    /// meanwhile turns them off until the next is due, a second later.
    pub(super) fn handle_socket_backlog(&mut self, now: Time) {
        self.congested_until = self.congested_until.max(now + PING_INTERVAL);
    }

    /// Nothing is repeated or resent to a peer that has gone silent.
    pub(super) fn handle_silent(&mut self) {
        self.repeats_from = None;
        self.resend_at = None;
        self.resends = 0;
    }

    /// The peer is heard again after a silence.
    pub(super) fn handle_heard(&mut self, now: Time) {
        self.recovering_until = now + RESTRAINT;
    }

    /// Messages have left, some for the first time if `any_new`.
    pub(super) fn handle_messages_sent(
        &mut self,
        now: Time,
        any_new: bool,
        round_trip: &RoundTrip,
    ) {
        if any_new {
            self.repeats_from = Some(now);
            self.repeats = 0;
        }
        if self.resend_at.is_none() {
            self.resend_at = Some(now + self.resend_interval(now, round_trip));
        }
    }

    /// The peer has acked more messages; `any_in_flight` if that is not yet all that were sent.
    pub(super) fn handle_messages_acked(
        &mut self,
        now: Time,
        any_in_flight: bool,
        round_trip: &RoundTrip,
    ) {
        self.resends = 0;
        if any_in_flight {
            self.resend_at = Some(now + self.resend_interval(now, round_trip));
        } else {
            self.resend_at = None;
            self.repeats_from = None;
        }
    }

    /// How hard a client should retry its pings, given the share of packets that it has lost itself.
    pub(super) fn outlook(&self, now: Time, own_loss: f32) -> Outlook {
        if now < self.recovering_until {
            Outlook::Recovering
        } else if self.reported_loss < LIGHT_LOSS
            && Report::loss_of_share(own_loss) < BEYOND_A_QUEUE
        {
            Outlook::Calm
        } else {
            Outlook::Lossy
        }
    }

    /// Whether a ping may be retried. If so, the retry is paid for.
    pub(super) fn take_ping_retry(&mut self, now: Time) -> bool {
        self.redundancy.take(now)
    }

    /// Whether a retried ping may be answered twice. If so, the second answer is paid for.
    pub(super) fn take_second_answer(&mut self, now: Time) -> bool {
        !self.is_restrained(now) && self.redundancy.take(now)
    }

    pub(super) fn poll_timeout(&self) -> Option<Time> {
        earliest([self.repeat_at(), self.resend_at])
    }

    /// Whether to send an early repeat now. Several that are overdue become one.
    pub(super) fn poll_repeat(&mut self, now: Time) -> bool {
        let mut due = false;
        while self.repeat_at().is_some_and(|at| at <= now) {
            self.repeats += 1;
            due = true;
        }
        let is_wanted =
            due && self.deserves_repeats(self.reported_loss) && !self.is_restrained(now);
        is_wanted && self.redundancy.take_leaving(now, PING_RESERVE)
    }

    /// Whether an ack is overdue. Sending the messages again starts the next wait.
    pub(super) fn poll_resend(&mut self, now: Time) -> bool {
        let due = self.resend_at.take_if(|at| *at <= now).is_some();
        if due {
            self.resends = self.resends.saturating_add(1);
        }
        due
    }

    fn repeat_at(&self) -> Option<Time> {
        let delay =
            repeat_delays_ms(self.reported_loss, self.is_young).get(usize::from(self.repeats))?;
        Some(self.repeats_from? + ms(*delay))
    }

    /// There is no exponential backoff, which would make honest bots miss a 1 s turn limit. What
    /// stops resends to a dead peer is that it is reported silent.
    fn resend_interval(&self, now: Time, round_trip: &RoundTrip) -> Duration {
        if now < self.recovering_until {
            return MAX_RESEND_INTERVAL;
        }
        let floor = RESEND_FLOOR_STEP * self.resends.into();
        // A copy sent before a long queue could have drained only lengthens it.
        let limit = match round_trip.has_standing_queue() {
            true => MAX_RESEND_INTERVAL.max(round_trip.queue_delay() * 3 / 2),
            false => MAX_RESEND_INTERVAL,
        };
        round_trip.timeout().max(floor).min(limit)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(millis: u64) -> Time {
        Time::ZERO + ms(millis)
    }

    /// Its timeout is 250 ms.
    fn unmeasured() -> RoundTrip {
        RoundTrip::new(Time::ZERO)
    }

    fn server_told_of(loss_percent: u8) -> Schedule {
        let mut schedule = Schedule::new();
        schedule.handle_reported_loss(Time::ZERO, Report::loss_of_percent(loss_percent), false);
        schedule
    }

    /// Sends a message at `start`, and returns how many milliseconds later each repeat leaves.
    fn repeats(schedule: &mut Schedule, start: u64) -> Vec<u64> {
        schedule.handle_messages_sent(at(start), true, &unmeasured());
        (0..=200).filter(|delay| schedule.poll_repeat(at(start + delay))).collect()
    }

    #[test]
    fn more_loss_brings_more_repeats_until_it_looks_like_congestion() {
        assert!(repeats(&mut server_told_of(1), 0).is_empty());
        assert_eq!(repeats(&mut server_told_of(3), 0), [15]);
        assert_eq!(repeats(&mut server_told_of(4), 0), [10, 25, 105, 200]);
        assert_eq!(repeats(&mut server_told_of(15), 0), [10, 25, 40, 120, 200]);
        assert_eq!(repeats(&mut server_told_of(35), 0), [10, 25, 40, 60, 105, 200]);
        assert!(repeats(&mut server_told_of(46), 0).is_empty());
    }

    #[test]
    fn a_queue_an_outage_or_a_backlog_turns_repeats_off_for_a_while() {
        let causes = [
            (Schedule::handle_standing_queue as fn(&mut Schedule, Time), 10_000),
            (Schedule::handle_heard, 10_000),
            (Schedule::handle_socket_backlog, 1000),
        ];
        for (cause, until) in causes {
            let mut schedule = server_told_of(3);
            cause(&mut schedule, at(0));
            assert!(repeats(&mut schedule, until - 200).is_empty());
            assert!(!schedule.take_second_answer(at(until - 1)));
            assert_eq!(repeats(&mut schedule, until), [15]);
        }
    }

    #[test]
    fn repeats_leave_a_reserve_in_the_budget() {
        let mut schedule = server_told_of(3);
        let repeated = (0..100).filter(|_| !repeats(&mut schedule, 0).is_empty()).count();
        let answered = (0..100).filter(|_| schedule.take_second_answer(at(20))).count();
        assert_eq!((repeated, answered), (26, 14));
    }

    #[test]
    fn a_full_ack_or_a_silence_ends_repeats_and_resends() {
        let mut schedule = server_told_of(3);
        schedule.handle_messages_sent(at(0), true, &unmeasured());
        schedule.handle_messages_acked(at(5), true, &unmeasured());
        assert_eq!(schedule.poll_timeout(), Some(at(15)));
        schedule.handle_messages_acked(at(6), false, &unmeasured());
        assert_eq!(schedule.poll_timeout(), None);
        schedule.handle_messages_sent(at(7), true, &unmeasured());
        schedule.handle_silent();
        assert_eq!(schedule.poll_timeout(), None);
    }

    #[test]
    fn resends_do_not_back_off() {
        let mut schedule = server_told_of(0);
        schedule.handle_messages_sent(at(0), true, &unmeasured());
        for due in [250, 500, 750, 1000] {
            assert!(!schedule.poll_resend(at(due - 1)));
            assert!(schedule.poll_resend(at(due)));
            schedule.handle_messages_sent(at(due), false, &unmeasured());
        }
    }

    #[test]
    fn a_link_is_calm_only_if_neither_direction_loses_much() {
        assert_eq!(server_told_of(0).outlook(at(0), 0.05), Outlook::Calm);
        assert_eq!(server_told_of(0).outlook(at(0), 0.07), Outlook::Lossy);
        assert_eq!(server_told_of(2).outlook(at(0), 0.0), Outlook::Lossy);
    }
}
