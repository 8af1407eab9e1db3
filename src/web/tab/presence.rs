//! Whether a tab's page is there, judged by its pongs.

use std::time::Duration;

use crate::{
    net::SILENCE,
    time::{Time, ms, secs},
};

/// How often a tab looks at the time. It divides a second, so that a countdown steps evenly.
pub(super) const TICK: Duration = ms(250);
/// After this the player's place on the server is given up, as a UDP client's would be.
const SIGNED_IN_FOR: Duration = secs(60);
/// After this the tab is closed, with its menus and any game against a bot.
pub(super) const KEPT_FOR: Duration = secs(300);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum PageStatus {
    Heard,
    Silent,
    SignedOut,
    Gone,
}

#[derive(Default)]
pub(super) struct Presence {
    /// It is counted in ticks, so that a stall of this process is not blamed on the page.
    unheard_for: Duration,
    /// The number of a receipt that the server wants, and when the page was shown what it is for.
    receipt: Option<(u64, Time)>,
}

impl Presence {
    pub(super) fn status(&self) -> PageStatus {
        match self.unheard_for {
            span if span < SILENCE => PageStatus::Heard,
            span if span < SIGNED_IN_FOR => PageStatus::Silent,
            span if span < KEPT_FOR => PageStatus::SignedOut,
            _ => PageStatus::Gone,
        }
    }

    pub(super) fn handle_tick(&mut self) {
        self.unheard_for += TICK;
    }

    pub(super) fn handle_heard(&mut self) {
        self.unheard_for = Duration::ZERO;
    }

    /// A socket that has closed need not be waited for.
    pub(super) fn handle_closed(&mut self) {
        self.unheard_for = self.unheard_for.max(SILENCE);
    }

    pub(super) fn await_receipt(&mut self, now: Time, number: u64) {
        self.receipt = Some((number, now));
    }

    /// A receipt means nothing on another connection.
    pub(super) fn forget_receipt(&mut self) {
        self.receipt = None;
    }

    /// Returns the number of the receipt that this pong makes due.
    pub(super) fn handle_pong(&mut self, ping_sent_at: Time) -> Option<u64> {
        self.handle_heard();
        self.receipt.take_if(|(_, shown_at)| ping_sent_at > *shown_at).map(|(number, _)| number)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_page_is_silent_after_two_seconds_signed_out_after_a_minute_and_gone_after_five() {
        let mut presence = Presence::default();
        let mut changes = Vec::new();
        for tick in 1..2000 {
            let before = presence.status();
            presence.handle_tick();
            changes.extend((presence.status() != before).then_some(TICK * tick));
        }
        assert_eq!(changes, [2, 60, 300].map(secs));
        presence.handle_pong(Time::ZERO);
        assert_eq!(presence.status(), PageStatus::Heard);
        presence.handle_closed();
        assert_eq!(presence.status(), PageStatus::Silent);
    }

    #[test]
    fn a_result_counts_as_told_only_by_the_answer_to_a_later_ping() {
        let mut presence = Presence::default();
        presence.await_receipt(Time::ZERO + secs(5), 7);
        let receipts = [4, 6, 7].map(|sent| presence.handle_pong(Time::ZERO + secs(sent)));
        assert_eq!(receipts, [None, Some(7), None]);
    }
}
