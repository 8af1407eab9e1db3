//! When rounds and games begin, and what becomes of a game whose players are not all there.

use std::time::Duration;

use tracing::info;

use super::{Conductor, news::NEWS_INTERVAL};
use crate::{
    game::Variant,
    protocol::{BankSettings, GameId, TournamentFormat},
    score::Score,
    server::{
        hosted::{
            attendance::{HeadCount, Patience, RollCall},
            effect::Effect,
            step::Step,
        },
        ids::PlayerId,
        one_shot::random_opening,
        table::{Abandon, AfterGame, Booking, Terms, TimeControl},
    },
    time::{Time, earliest, ms, secs},
    tournament::{EntrantId, NextRound, Pairing, Round},
};

/// Between a pair's games in one round, so that they see how the last one ended.
const PAUSE_BETWEEN_GAMES: Duration = secs(3);
/// The least that a walkover takes. With no breaks, a round robin can have hundreds in a row, and the
/// server has to send and receive in between.
const WALKOVER_TIME: Duration = ms(10);

/// A fixture that waits for its players to sit down.
#[derive(Clone, Copy)]
pub(super) struct Call {
    starts_at: Time,
    /// After this, whoever is still missing loses.
    closes_at: Time,
}

impl Conductor {
    /// Does all that is due. `roll` says who is there now.
    pub(in crate::server::hosted) fn advance(&mut self, now: Time, roll: &RollCall) {
        self.wakes_at = None;
        if self.contest.is_running() {
            self.take_attendance(now, roll);
            if self.contest.fixtures().is_empty() {
                self.move_on_from_break(now, roll);
            }
            self.answer_calls(now, roll);
        }
        if self.contest.is_running() {
            self.wakes_at = earliest([self.wakes_at, self.next_deadline(now)]);
        }
        self.send_verdicts(now, roll);
        self.send_news_if_due(now, roll);
    }

    pub(in crate::server::hosted) fn handle_table_opened(
        &mut self,
        now: Time,
        fixture: usize,
        game: GameId,
    ) {
        self.take_step(Step::Seated { fixture, game });
        self.schedule_news(now);
    }

    /// A game that a cancelled tournament had begun changes nothing.
    pub(in crate::server::hosted) fn handle_game_over(
        &mut self,
        now: Time,
        game: GameId,
        scores: Vec<Score>,
    ) {
        if let Some(fixture) = self.contest.fixture_of_game(game) {
            self.record_result(now, fixture, Some(game), scores);
        }
    }

    /// The journal did not bring it through a restart.
    pub(in crate::server::hosted) fn handle_game_lost(&mut self, now: Time, game: GameId) {
        if let Some(fixture) = self.contest.fixture_of_game(game) {
            self.contest.unseat(fixture);
            self.call_unseated(now, now);
        }
    }

    /// It has waited out the restore time, so whoever is missing gets no longer.
    pub(in crate::server::hosted) fn handle_game_aborted(&mut self, now: Time, game: GameId) {
        if let Some(fixture) = self.contest.fixture_of_game(game) {
            self.contest.unseat(fixture);
            self.calls.insert(fixture, Call { starts_at: now, closes_at: now });
            self.wakes_at = Some(now);
            self.schedule_news(now);
        }
    }

    /// Calls the players of each fixture that has neither a game nor a call.
    pub(super) fn call_unseated(&mut self, now: Time, starts_at: Time) {
        let closes_at = starts_at + self.defaults.rejoin_time;
        for (&index, fixture) in self.contest.fixtures() {
            if fixture.game.is_none() {
                self.calls.entry(index).or_insert(Call { starts_at, closes_at });
            }
        }
        self.wakes_at = Some(now);
    }

    fn take_attendance(&mut self, now: Time, roll: &RollCall) {
        let mut count = HeadCount { still_in: 0, present: 0, missing: 0 };
        for (id, entrant) in self.entrants.iter_mut().enumerate() {
            entrant.is_expected |= roll.is_present(id);
            if self.contest.is_still_in(id) {
                count.still_in += 1;
                count.present += usize::from(roll.is_present(id));
                count.missing += usize::from(entrant.is_expected && !roll.is_present(id));
            }
        }
        self.outage.update(now, count, self.patience());
    }

    fn patience(&self) -> Patience {
        let for_the_rest = self.defaults.rejoin_time;
        Patience { for_most: self.defaults.restore_time.max(for_the_rest), for_the_rest }
    }

    /// A Swiss pairs those who are present. The other formats keep to their schedule, and each
    /// fixture waits for its own players.
    fn move_on_from_break(&mut self, now: Time, roll: &RollCall) {
        let Some(tournament) = self.contest.tournament() else { return };
        let is_swiss = self.contest.settings().format == TournamentFormat::Swiss;
        if matches!(tournament.next_round(|_| false), NextRound::Over) {
            return self.finish(now);
        } else if now < self.break_ends_at || self.outage.holds() {
            self.gives_up_at = None;
            return;
        }
        match tournament.next_round(|entrant| !is_swiss || roll.is_present(entrant)) {
            NextRound::Ready(round) => self.begin_round(now, round, roll),
            NextRound::TooFewPresent => self.wait_for_a_second_player(now),
            NextRound::Over => self.finish(now),
        }
    }

    /// One entrant cannot play a Swiss alone, and must not wait for ever.
    fn wait_for_a_second_player(&mut self, now: Time) {
        let still_in = (0..self.entrants.len()).filter(|&id| self.contest.is_still_in(id));
        let expected = still_in.filter(|&id| self.entrants[id].is_expected).count();
        let Patience { for_most, for_the_rest } = self.patience();
        let wait = if expected > 1 { for_most } else { for_the_rest };
        if now >= *self.gives_up_at.get_or_insert(now + wait) {
            self.finish(now);
        }
    }

    fn begin_round(&mut self, now: Time, round: Round, roll: &RollCall) {
        let (code, games) = (self.contest.code(), round.games.len());
        info!("tournament {code}: round {} has {games} games", round.number);
        if self.contest.settings().format == TournamentFormat::Swiss {
            for (id, entrant) in self.entrants.iter_mut().enumerate() {
                entrant.is_expected = roll.is_present(id);
            }
        }
        self.gives_up_at = None;
        self.take_step(Step::Round(round));
        self.announce_round(now, roll);
        self.call_unseated(now, now);
    }

    fn finish(&mut self, now: Time) {
        info!("tournament {} is over", self.contest.code());
        self.take_step(Step::Finished);
        self.schedule_news(now);
    }

    fn answer_calls(&mut self, now: Time, roll: &RollCall) {
        let due = self.calls.iter().filter(|(_, call)| now >= call.starts_at);
        for (fixture, call) in due.map(|(&index, &call)| (index, call)).collect::<Vec<_>>() {
            let pairing = self.contest.fixtures()[&fixture].pairing.clone();
            let player = |id| roll.present(id).filter(|_| self.contest.is_still_in(id));
            let is_awaited = |&id: &EntrantId| {
                player(id).is_none()
                    && self.contest.is_still_in(id)
                    && self.entrants[id].is_expected
            };
            let waits = now < call.closes_at && pairing.entrants.iter().any(is_awaited);
            let players: Vec<_> = pairing.entrants.iter().map(|&id| player(id)).collect();
            if let Some(players) = players.iter().copied().collect() {
                self.calls.remove(&fixture);
                let booking = self.booking(&pairing, players);
                self.effects.push(Effect::Book { tournament: self.id, fixture, booking });
            } else if !waits && !self.outage.holds() {
                self.calls.remove(&fixture);
                self.award_walkover(now, &pairing, &players);
            }
        }
    }

    /// `players` has `None` for each who is absent, and loses. At a larger table the others draw, so
    /// that they play again among themselves.
    fn award_walkover(&mut self, now: Time, pairing: &Pairing, players: &[Option<PlayerId>]) {
        let shared = if players.iter().flatten().count() == 1 { Score::Win } else { Score::Draw };
        for (&id, _) in pairing.entrants.iter().zip(players).filter(|(_, at)| at.is_none()) {
            let (code, name) = (self.contest.code(), &self.contest.entrants()[id]);
            info!("tournament {code}: {name} is absent, and loses in round {}", pairing.round);
            self.entrants[id].is_expected = false;
        }
        let scores = players.iter().map(|player| player.map_or(Score::Loss, |_| shared)).collect();
        self.record_result(now, pairing.index, None, scores);
    }

    fn record_result(
        &mut self,
        now: Time,
        fixture: usize,
        game: Option<GameId>,
        scores: Vec<Score>,
    ) {
        self.take_step(Step::Result { fixture, game, scores });
        let shortest = if game.is_some() { Duration::ZERO } else { WALKOVER_TIME };
        let length_of_break = ms(self.contest.settings().break_ms.into()).max(shortest);
        self.break_ends_at = now + length_of_break;
        if self.contest.fixtures().contains_key(&fixture) {
            let starts_at = now + PAUSE_BETWEEN_GAMES.min(length_of_break);
            let closes_at = starts_at + self.defaults.rejoin_time;
            self.calls.insert(fixture, Call { starts_at, closes_at });
        }
        if self.contest.fixtures().is_empty() && length_of_break >= NEWS_INTERVAL {
            // The countdown is shown from its start.
            self.news_due_at = Some(now);
        }
        self.wakes_at = Some(now);
        self.schedule_news(now);
    }

    /// Anything else that it waits for is somebody's return, which brings news.
    fn next_deadline(&self, now: Time) -> Option<Time> {
        let of_calls = self.calls.values().flat_map(|call| [call.starts_at, call.closes_at]);
        let of_break = self.contest.fixtures().is_empty().then_some(self.break_ends_at);
        let others = [of_break, self.outage.deadline(), self.gives_up_at];
        of_calls.chain(others.into_iter().flatten()).filter(|&at| at > now).min()
    }

    fn booking(&self, pairing: &Pairing, players: Vec<PlayerId>) -> Booking {
        let settings = self.contest.settings();
        let (size, rule) = (settings.variant.size(), settings.variant.rule());
        let variant = Variant::new(size, players.len() as u8, rule)
            .expect("a variant stays winnable with fewer players");
        let opening = random_opening(variant, settings.opening, pairing.opening_seed);
        Booking { players, variant, opening, terms: self.terms(), room: None }
    }

    /// A host who gives either kind of clock replaces both of the server's.
    fn terms(&self) -> Terms {
        let settings = self.contest.settings();
        let time_control = |BankSettings { initial_ms, increment_ms }| TimeControl {
            initial: ms(initial_ms.into()),
            increment: ms(increment_ms.into()),
        };
        let (turn_time, bank) = match (settings.turn_time_ms, settings.bank) {
            (None, None) => (self.defaults.terms.turn_time, self.defaults.terms.bank),
            (turn_time_ms, bank) => (
                turn_time_ms.filter(|&limit| limit > 0).map(|limit| ms(limit.into())),
                bank.map(time_control),
            ),
        };
        Terms {
            bank,
            after_game: AfterGame::WaitForNextRound,
            rated: settings.rated,
            ..Terms::lenient(turn_time, self.defaults.rejoin_time, Abandon::Forfeit)
        }
    }
}
