//! Learns by experiment whether a crowd's own repeats cause its loss: it turns them off for a few
//! seconds, and keeps them off only if the loss falls.
//!
//! Loss is measured in heartbeats, and not in packets. Each connection has about one a second whether
//! or not it repeats, so turning repeats off does not shift the weight from lossy players to clean ones.

use std::time::Duration;

use crate::time::{Time, ms, secs};

/// A measurement lasts until this many heartbeats have failed. Chance alone then halves the count
/// about once in 2,000 trials.
const FAILURES: u32 = 64;
/// A player has about one heartbeat in this time, so a measurement is not of a few alone.
const MIN_SPAN: Duration = secs(1);
/// A crowd that needs longer than this to lose [`FAILURES`] heartbeats has no loss worth a trial.
const MAX_SPAN: Duration = secs(60);
/// Nor has one that loses a smaller share than this, however large it is.
const MIN_SHARE: f32 = 0.03;
/// A client learns that repeats are off from the answer to its next heartbeat.
const SETTLING: Duration = ms(1250);
/// How long repeats stay off once they are found guilty. It is long because the price is small, a round
/// trip for each lost move, while each return fills the link again for some seconds.
const HOLD: Duration = secs(300);
/// A hold ends early if the loss is back for this long, which outlasts the rush after an outage.
const RELAPSE_SPAN: Duration = secs(15);
/// Loss that a trial has put down to radio is left alone for this many times as long as the trial took,
/// so that trials delay at most one move in a thousand.
const ACQUITTAL: u32 = 400;
/// Unless it grows by this factor.
const WORSE: f32 = 1.5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::net) enum Heartbeat {
    /// A first ping has arrived.
    Arrived,
    /// The client is retrying, so its ping or our answer was lost.
    Failed,
}

#[derive(Clone, Copy, Debug, Default)]
struct Tally {
    since: Time,
    heartbeats: u32,
    failures: u32,
}

impl Tally {
    fn starting(since: Time) -> Self {
        Self { since, ..Self::default() }
    }

    fn share(self) -> f32 {
        self.failures as f32 / self.heartbeats as f32
    }
}

#[derive(Clone, Copy, Debug, Default)]
enum Stage {
    #[default]
    Watching,
    /// A trial has shown that this share of heartbeats fails with repeats or without.
    Acquitted { share: f32, until: Time },
    /// Repeats are off until as many heartbeats have been counted as `before` has.
    Trial { before: Tally },
    /// Repeats are off, since this share of heartbeats failed with them.
    Held { share: f32, until: Time },
}

#[derive(Default)]
pub(super) struct Trials {
    stage: Stage,
    tally: Tally,
}

impl Trials {
    /// A stage ends with a heartbeat, so this also allows for a crowd that has stopped sending any.
    pub(super) fn allows_repeats(&self, now: Time) -> bool {
        match self.stage {
            Stage::Watching | Stage::Acquitted { .. } => true,
            Stage::Trial { .. } => now >= self.tally.since + MAX_SPAN,
            Stage::Held { until, .. } => now >= until,
        }
    }

    pub(super) fn record(&mut self, now: Time, heartbeat: Heartbeat) {
        if now < self.tally.since {
            return;
        }
        self.tally.heartbeats += 1;
        self.tally.failures += u32::from(heartbeat == Heartbeat::Failed);
        if let Some(stage) = self.conclude(now) {
            let begins_trial = matches!(stage, Stage::Trial { .. });
            self.tally = Tally::starting(if begins_trial { now + SETTLING } else { now });
            self.stage = stage;
        }
    }

    /// The stage for the next measurement, if this one is over.
    fn conclude(&self, now: Time) -> Option<Stage> {
        let (tally, span) = (self.tally, now - self.tally.since);
        let has_enough = tally.failures >= FAILURES && span >= MIN_SPAN;
        let is_too_slow = span >= MAX_SPAN;
        match self.stage {
            Stage::Acquitted { until, .. } | Stage::Held { until, .. } if now >= until => {
                Some(Stage::Watching)
            }
            Stage::Watching if has_enough && tally.share() >= MIN_SHARE => {
                Some(Stage::Trial { before: tally })
            }
            Stage::Acquitted { share, .. } if has_enough && tally.share() >= WORSE * share => {
                Some(Stage::Trial { before: tally })
            }
            Stage::Watching | Stage::Acquitted { .. } => {
                (has_enough || is_too_slow).then_some(self.stage)
            }
            Stage::Trial { .. } if is_too_slow => Some(Stage::Watching),
            Stage::Trial { before } if tally.heartbeats >= before.heartbeats => {
                Some(match tally.share() <= before.share() / 2.0 {
                    true => Stage::Held { share: before.share(), until: now + HOLD },
                    false => Stage::Acquitted {
                        share: before.share(),
                        until: now + ACQUITTAL * (SETTLING + span),
                    },
                })
            }
            Stage::Trial { .. } => None,
            Stage::Held { share, .. } if span >= RELAPSE_SPAN => {
                let is_back = has_enough && tally.share() >= share;
                Some(if is_back { Stage::Watching } else { self.stage })
            }
            Stage::Held { .. } => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A crowd with 200 heartbeats a second.
    #[derive(Default)]
    struct Crowd {
        trials: Trials,
        now: Time,
        /// Failures that are owed, which spreads them evenly.
        owed: f32,
    }

    impl Crowd {
        /// These shares of heartbeats fail with repeats and without. Returns the seconds without.
        fn run(&mut self, seconds: u32, with_repeats: f32, without: f32) -> u32 {
            let mut held = 0;
            for _ in 0..seconds * 200 {
                self.now += ms(5);
                let allowed = self.trials.allows_repeats(self.now);
                held += u32::from(!allowed);
                self.owed += if allowed { with_repeats } else { without };
                let fails = self.owed >= 1.0;
                self.owed -= f32::from(u8::from(fails));
                self.trials
                    .record(self.now, if fails { Heartbeat::Failed } else { Heartbeat::Arrived });
            }
            held / 200
        }
    }

    #[test]
    fn slight_loss_brings_no_trial() {
        assert_eq!(Crowd::default().run(600, 0.02, 0.02), 0);
    }

    #[test]
    fn loss_that_falls_without_repeats_keeps_them_off_for_five_minutes() {
        let mut crowd = Crowd::default();
        assert_eq!(crowd.run(300, 0.4, 0.05), 299);
        assert_eq!(crowd.run(100, 0.0, 0.0), 3);
    }

    #[test]
    fn loss_that_stays_costs_one_short_trial_in_a_quarter_of_an_hour() {
        let mut crowd = Crowd::default();
        assert_eq!(crowd.run(900, 0.4, 0.4), 2);
        assert_eq!(crowd.run(900, 0.4, 0.4), 2);
    }

    #[test]
    fn a_link_that_fills_after_an_acquittal_is_tried_again_at_once() {
        let mut crowd = Crowd::default();
        crowd.run(60, 0.1, 0.1);
        assert!(crowd.run(60, 0.5, 0.1) >= 55);
    }

    #[test]
    fn a_trial_whose_crowd_has_gone_lapses_with_no_verdict() {
        let mut crowd = Crowd::default();
        crowd.run(2, 0.4, 0.4);
        assert!(!crowd.trials.allows_repeats(crowd.now));
        crowd.now += secs(3600);
        assert_eq!(crowd.run(10, 0.0, 0.0), 0);
    }

    #[test]
    fn a_hold_ends_when_the_loss_returns_without_repeats() {
        let mut crowd = Crowd::default();
        crowd.run(20, 0.3, 0.0);
        crowd.run(40, 0.4, 0.4);
        assert!(crowd.trials.allows_repeats(crowd.now));
    }
}
