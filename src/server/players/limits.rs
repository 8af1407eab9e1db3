//! How fast one player may ask for things. Nothing that advances a game is ever limited.

use crate::{
    protocol::Refusal,
    time::{RateLimit, Time, TokenBucket, secs},
};

/// The part of the burst that `Top` may not use. Each is answered by eleven messages, and twenty such
/// answers fit the connection's queue.
const KEPT_FROM_TOP: u32 = 80;

const LIST_BYTES_PER_SECOND: u32 = 16 * 1024;

#[derive(Default)]
pub(super) struct RateLimits {
    requests: RateLimit<20, 100>,
    chat: RateLimit<2, 20>,
    challenges: TokenBucket,
    /// When the lists that have been sent will have been paid for.
    lists_paid_at: Time,
}

impl RateLimits {
    pub(super) fn allow_chat(&mut self, now: Time) -> bool {
        self.chat.take(now)
    }

    pub(super) fn allow_top(&mut self, now: Time) -> bool {
        self.requests.take_leaving(now, KEPT_FROM_TOP)
    }

    pub(super) fn allow_request(&mut self, now: Time) -> bool {
        self.requests.take(now)
    }

    pub(super) fn would_allow_request(&self, now: Time) -> bool {
        self.requests.has_token(now)
    }

    pub(super) fn allow_challenge(&mut self, now: Time) -> bool {
        self.challenges.take(now, secs(5), 5)
    }

    /// A list's size is known only afterwards, so it is sent on up to a second's credit.
    pub(super) fn allow_list(&self, now: Time) -> bool {
        self.lists_paid_at < now + secs(1)
    }

    pub(super) fn charge_for_list(&mut self, now: Time, bytes: usize) {
        self.lists_paid_at =
            self.lists_paid_at.max(now) + secs(bytes as u64) / LIST_BYTES_PER_SECOND;
    }

    /// The reason to give for a refused request: the true one, unless there have been too many.
    pub(super) fn reason_to_give(&mut self, now: Time, why: Refusal) -> Refusal {
        // The mover must always learn what was wrong with a cell, or their clock runs out.
        let is_bad_cell = matches!(why, Refusal::Occupied | Refusal::OutOfRange);
        if is_bad_cell || self.requests.take(now) { why } else { Refusal::TooFast }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn after_a_hundred_refusals_only_a_bad_cell_is_still_explained() {
        let mut limits = RateLimits::default();
        let mut reason = |why| limits.reason_to_give(Time::ZERO, why);
        assert!((0..100).all(|_| reason(Refusal::NoGame) == Refusal::NoGame));
        assert_eq!(reason(Refusal::NoGame), Refusal::TooFast);
        assert_eq!(reason(Refusal::Occupied), Refusal::Occupied);
    }

    #[test]
    fn a_burst_of_top_stops_at_twenty() {
        let mut limits = RateLimits::default();
        assert_eq!((0..100).filter(|_| limits.allow_top(Time::ZERO)).count(), 20);
    }
}
