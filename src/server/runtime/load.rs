//! How hard the server's thread is working.

use std::time::Duration;

use tracing::{info, warn};

use crate::{
    net::Strain,
    time::{Time, ms, secs},
};

const PERIOD: Duration = ms(100);
/// Newcomers are turned away above this share of the time, which leaves room for bursts.
const OVERLOADED: f64 = 0.85;
const RELIEVED: f64 = 0.75;
const STRAINED: f64 = 0.6;
/// This many datagrams without the socket once being empty mean that the server has fallen behind.
pub(super) const BACKLOG: u32 = 4096;
/// How long it then counts as swamped: every client's heartbeat comes round in this time.
const SWAMPED_FOR: Duration = secs(1);
/// Datagrams a second above which batching them pays.
const BATCHING_RATE: f64 = 4000.0;
/// A crowd that arrives together fills a moment with handshakes, which is not worth a warning.
const WARN_AFTER_PERIODS: u32 = 20;

#[derive(Default)]
pub(super) struct Load {
    period_began: Time,
    /// In this period.
    working: Duration,
    received: u32,
    /// The share of the time that the thread works, 0 to 1, smoothed over about four periods.
    share: f64,
    batching: bool,
    overloaded_periods: u32,
    swamped_until: Time,
}

impl Load {
    /// Records a spell of work. Returns whether a period has ended, with new figures.
    pub(super) fn record(&mut self, start: Time, end: Time, received: u32) -> bool {
        self.working += end - start;
        self.received += received;
        let elapsed = end - self.period_began;
        if elapsed < PERIOD {
            return false;
        }
        self.share += (self.working.div_duration_f64(elapsed) - self.share) / 4.0;
        self.batching = f64::from(self.received) / elapsed.as_secs_f64() > BATCHING_RATE;
        (self.period_began, self.working, self.received) = (end, Duration::ZERO, 0);
        if self.share > if self.is_overloaded() { RELIEVED } else { OVERLOADED } {
            self.overloaded_periods = self.overloaded_periods.saturating_add(1);
            if self.overloaded_periods == WARN_AFTER_PERIODS {
                warn!("overloaded: turning newcomers away");
            }
        } else if std::mem::take(&mut self.overloaded_periods) >= WARN_AFTER_PERIODS {
            info!("no longer overloaded");
        }
        true
    }

    /// For work that is done between two spells.
    pub(super) fn add_work(&mut self, span: Duration) {
        self.working += span;
    }

    pub(super) fn record_backlog(&mut self, now: Time) {
        self.swamped_until = now + SWAMPED_FOR;
    }

    pub(super) fn share(&self) -> f64 {
        self.share
    }

    pub(super) fn strain(&self) -> Strain {
        match self.share {
            _ if self.period_began < self.swamped_until => Strain::Swamped,
            _ if self.is_overloaded() => Strain::Overloaded,
            STRAINED.. => Strain::Heavy,
            _ => Strain::Light,
        }
    }

    fn is_overloaded(&self) -> bool {
        self.overloaded_periods > 0
    }

    pub(super) fn wants_batching(&self) -> bool {
        self.batching
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Works for `percent` of each period, for two seconds.
    fn work(load: &mut Load, percent: u32) -> Strain {
        for _ in 0..20 {
            let end = load.period_began + PERIOD;
            assert!(load.record(load.period_began + PERIOD * (100 - percent) / 100, end, 0));
        }
        load.strain()
    }

    #[test]
    fn overload_begins_above_85_percent_and_ends_only_below_75() {
        let mut load = Load::default();
        let strains = [50, 80, 90, 80, 70].map(|percent| work(&mut load, percent));
        use Strain::{Heavy, Light, Overloaded};
        assert_eq!(strains, [Light, Heavy, Overloaded, Overloaded, Heavy]);
    }

    #[test]
    fn a_backlog_swamps_even_an_idle_server_for_a_while() {
        let mut load = Load::default();
        load.record_backlog(Time::ZERO);
        assert_eq!([load.strain(), work(&mut load, 0)], [Strain::Swamped, Strain::Light]);
    }
}
