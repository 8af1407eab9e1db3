//! A tournament that has not begun: who has entered, and keeping them told.

use std::time::Duration;

use tracing::info;

use super::effect::{Effect, SignUpNews};
use crate::{
    protocol::{Name, StandingRow},
    server::{ids::PlayerId, standing_row::standing_row},
    time::{Time, earliest, secs},
    tournament::{SignUp, SignUpRules, SignUpStatus},
};

/// Telling every entrant of every other would be 50 million messages for the largest field.
const NEWS_INTERVAL: Duration = secs(1);

pub(super) struct Entrant {
    pub player: PlayerId,
    pub name: Name,
}

impl Entrant {
    /// Their row in the standings of a tournament that has not begun, where all are equal.
    pub(super) fn blank_standing(&self) -> StandingRow {
        standing_row(None, &self.name, true, None)
    }
}

pub(super) struct Gathering {
    rules: SignUpRules,
    sign_up: SignUp<Entrant>,
    has_news: bool,
    /// The earliest that the entrants may be told again.
    next_news: Time,
}

impl Gathering {
    pub(super) fn new(now: Time, rules: SignUpRules) -> Self {
        Self { rules, sign_up: SignUp::new(now, rules), has_news: false, next_news: now }
    }

    /// Entering twice takes one place, but brings the news again, for a client that has reconnected.
    pub(super) fn enter(&mut self, player: PlayerId, name: &Name) {
        self.has_news = true;
        let entrant = Entrant { player, name: name.clone() };
        if !self.has_entrant(player) && self.sign_up.enter(entrant).is_ok() {
            let count = self.sign_up.entrants().len();
            info!("{name} signed up ({count} of {})", self.rules.max_entrants);
        }
    }

    pub(super) fn withdraw(&mut self, player: PlayerId) {
        if let Some(entrant) = self.sign_up.withdraw(|entrant| entrant.player == player) {
            info!("{} withdrew", entrant.name);
            self.has_news = true;
        }
    }

    pub(super) fn handle_timeout(&mut self, now: Time) {
        let period_ends = self.sign_up.poll_timeout();
        self.sign_up.handle_timeout(now);
        self.has_news |= self.sign_up.poll_timeout() != period_ends;
    }

    pub(super) fn poll_timeout(&self) -> Option<Time> {
        earliest([self.sign_up.poll_timeout(), self.has_news.then_some(self.next_news)])
    }

    pub(super) fn poll_news(&mut self, now: Time) -> Option<Effect> {
        let period_ends = self.sign_up.poll_timeout()?;
        if !self.has_news || now < self.next_news {
            return None;
        }
        self.has_news = false;
        self.next_news = now + NEWS_INTERVAL;
        let players: Vec<_> =
            self.sign_up.entrants().iter().map(|entrant| entrant.player).collect();
        let news =
            SignUpNews { entrants: players.len(), rules: self.rules, ends_in: period_ends - now };
        Some(Effect::SignUp(players, news))
    }

    pub(super) fn status(&self) -> SignUpStatus {
        self.sign_up.status()
    }

    pub(super) fn has_entrant(&self, player: PlayerId) -> bool {
        self.sign_up.entrants().iter().any(|entrant| entrant.player == player)
    }

    pub(super) fn entrants(&self) -> &[Entrant] {
        self.sign_up.entrants()
    }

    pub(super) fn into_entrants(self) -> Vec<Entrant> {
        self.sign_up.into_entrants()
    }
}
