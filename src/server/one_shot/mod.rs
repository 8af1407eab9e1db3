//! The one tournament of a server started with `--tournament` (`hosted` has the host's): players
//! become entrants, pairings become bookings for tables, and finished games become results.
//! Uses `tournament`, and `table`'s plain types.

mod attendance;
mod config;
mod effect;
mod opening;
mod play;
mod report;
mod sign_up;

use std::{collections::VecDeque, time::Duration};

pub(super) use self::play::verdict_code;
pub use self::{
    config::{Config, OnFault},
    effect::{Effect, Outcome, SignUpNews},
    opening::{ShuffledBook, random_opening},
    report::{PlayedGame, ReportedMove, Summary},
};
use self::{
    play::{Absence, Play},
    sign_up::{Entrant, Gathering},
};
use super::{
    ids::PlayerId,
    table::{Foul, GameRecord, Terms},
};
use crate::{
    game::{Mark, Move},
    protocol::{GameId, Name, StandingRow, Verdict},
    score::Score,
    time::{Time, earliest, secs},
    tournament::{Fault, Pairing, SignUpStatus},
};

/// How long a finished tournament waits for its entrants to hear their verdicts and leave.
const LINGER: Duration = secs(5);

/// Where a player stands in the tournament.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Participation {
    NotEntered,
    StillIn,
    Finished(Verdict),
}

enum Stage {
    NoTournament,
    SigningUp(Gathering),
    Cancelled(Vec<Entrant>),
    Begun(Box<Play>),
}

pub struct OneShot {
    config: Config,
    terms: Terms,
    stage: Stage,
    /// Set once the tournament is over: when the server stops, if anyone is still here.
    closes_at: Option<Time>,
    effects: VecDeque<Effect>,
}

impl OneShot {
    /// With no `config` there is no tournament, and every call does nothing.
    pub fn new(now: Time, config: Option<Config>, terms: Terms) -> Self {
        let stage = match &config {
            Some(config) => Stage::SigningUp(Gathering::new(now, config.sign_up_rules())),
            None => Stage::NoTournament,
        };
        let config = config.unwrap_or_default();
        Self { config, terms, stage, closes_at: None, effects: VecDeque::new() }
    }

    /// Entering twice changes nothing.
    pub fn enter(&mut self, now: Time, player: PlayerId, name: &Name) {
        if let Stage::SigningUp(gathering) = &mut self.stage {
            gathering.enter(player, name);
            self.advance(now);
        } else if self.participation(player) == Participation::NotEntered {
            self.effects.push_back(Effect::TooLate(player));
        } else {
            self.handle_return(now, player);
        }
    }

    /// Call this before they are welcomed. An entrant is back only once they have been told where they
    /// stand, by [`Self::enter`] or [`Self::handle_return`].
    pub fn handle_signed_in(&mut self, player: PlayerId, name: &Name) {
        if let Stage::Begun(play) = &mut self.stage {
            play.handle_signed_in(player, name);
        }
    }

    /// They are heard again, or have signed in to a seat.
    pub fn handle_return(&mut self, now: Time, player: PlayerId) {
        self.update_play(now, |play| play.handle_return(player));
    }

    pub fn handle_silent(&mut self, now: Time, player: PlayerId) {
        self.handle_absence(now, player, Absence::Silent);
    }

    /// Their connection has closed, though they did not quit.
    pub fn handle_disconnected(&mut self, now: Time, player: PlayerId) {
        self.handle_absence(now, player, Absence::Disconnected);
    }

    pub fn handle_quit(&mut self, now: Time, player: PlayerId) {
        self.handle_absence(now, player, Absence::Quit);
    }

    pub fn handle_lost_seat(&mut self, now: Time, player: PlayerId) {
        self.update_play(now, |play| play.handle_absence(now, player, Absence::LostSeat));
    }

    pub fn handle_foul(&mut self, now: Time, player: PlayerId, mark: Mark, foul: Foul) {
        let (fault, refused) = match foul {
            Foul::OutOfTime => (Fault::LateMove, None),
            Foul::BadMove(cell) => (Fault::IllegalMove, Some(Move { mark, cell })),
        };
        self.update_play(now, |play| play.handle_foul(now, player, fault, refused));
    }

    /// Whether messages are queuing up for this player.
    pub fn handle_backlog(&mut self, now: Time, player: PlayerId, is_behind: bool) {
        self.update_play(now, |play| play.handle_backlog(player, is_behind));
    }

    pub fn handle_score(&mut self, now: Time, player: PlayerId, score: Score) {
        self.update_play(now, |play| play.handle_score(player, score));
    }

    /// The server is stopping, so a tournament that is not over ends as it stands.
    pub fn interrupt(&mut self, now: Time) {
        self.stage = match std::mem::replace(&mut self.stage, Stage::NoTournament) {
            Stage::SigningUp(gathering) => self.begin(now, gathering),
            stage => stage,
        };
        self.update_play(now, Play::interrupt);
    }

    /// The answer to an [`Effect::Book`].
    pub fn handle_table_opened(&mut self, pairing: Pairing, game: GameId) {
        if let Stage::Begun(play) = &mut self.stage {
            play.handle_table_opened(pairing, game);
        }
    }

    pub fn handle_game_over(&mut self, now: Time, record: &GameRecord) {
        self.update_play(now, |play| play.handle_game_over(record));
    }

    pub fn handle_timeout(&mut self, now: Time) {
        match &mut self.stage {
            Stage::SigningUp(gathering) => gathering.handle_timeout(now),
            Stage::Begun(play) => play.handle_timeout(now),
            Stage::NoTournament | Stage::Cancelled(_) => {}
        }
        self.advance(now);
    }

    pub fn poll_timeout(&self) -> Option<Time> {
        match &self.stage {
            Stage::SigningUp(gathering) => gathering.poll_timeout(),
            Stage::Begun(play) => earliest([play.poll_timeout(), self.closes_at]),
            Stage::NoTournament | Stage::Cancelled(_) => self.closes_at,
        }
    }

    pub fn poll_effect(&mut self) -> Option<Effect> {
        self.effects.pop_front()
    }

    pub fn has_tournament(&self) -> bool {
        !matches!(self.stage, Stage::NoTournament)
    }

    /// Whether this name may sign in, if it is not signed in already.
    pub fn admits(&self, name: &Name) -> bool {
        match &self.stage {
            Stage::NoTournament | Stage::SigningUp(_) => true,
            Stage::Begun(play) => play.absent_entrant(name).is_some(),
            Stage::Cancelled(_) => false,
        }
    }

    /// Whether the tournament is over, and has waited long enough for the players who are left.
    pub fn is_finished(&self, now: Time, players_left: usize) -> bool {
        self.closes_at.is_some_and(|at| now >= at || players_left == 0)
    }

    pub fn participation(&self, player: PlayerId) -> Participation {
        let is_among = |entrants: &[Entrant]| entrants.iter().any(|other| other.player == player);
        match &self.stage {
            Stage::SigningUp(gathering) if gathering.has_entrant(player) => Participation::StillIn,
            Stage::Cancelled(entrants) if is_among(entrants) => {
                Participation::Finished(Verdict::Cancelled)
            }
            Stage::Begun(play) if play.has_entrant(player) => {
                play.verdict(player).map_or(Participation::StillIn, Participation::Finished)
            }
            _ => Participation::NotEntered,
        }
    }

    /// Best first, or before the start in order of entry. `None` if there is no tournament.
    pub fn standings(&self) -> Option<Vec<StandingRow>> {
        let blank = |entrants: &[Entrant]| entrants.iter().map(Entrant::blank_standing).collect();
        match &self.stage {
            Stage::NoTournament => None,
            Stage::SigningUp(gathering) => Some(blank(gathering.entrants())),
            Stage::Cancelled(entrants) => Some(blank(entrants)),
            Stage::Begun(play) => Some(play.standings()),
        }
    }

    /// Before the start an absence only frees the player's place.
    fn handle_absence(&mut self, now: Time, player: PlayerId, absence: Absence) {
        match &mut self.stage {
            Stage::SigningUp(gathering) => gathering.withdraw(player),
            Stage::Begun(play) => play.handle_absence(now, player, absence),
            Stage::NoTournament | Stage::Cancelled(_) => {}
        }
        self.advance(now);
    }

    fn update_play(&mut self, now: Time, update: impl FnOnce(&mut Play)) {
        if let Stage::Begun(play) = &mut self.stage {
            update(play);
            self.advance(now);
        }
    }

    /// Moves on from a sign-up that has ended, and gathers what follows from the latest change.
    fn advance(&mut self, now: Time) {
        self.stage = match std::mem::replace(&mut self.stage, Stage::NoTournament) {
            Stage::SigningUp(mut gathering) => match gathering.status() {
                SignUpStatus::Open => {
                    self.effects.extend(gathering.poll_news(now));
                    Stage::SigningUp(gathering)
                }
                SignUpStatus::Complete => self.begin(now, gathering),
                SignUpStatus::TooFew => self.cancel(now, gathering.into_entrants()),
            },
            stage => stage,
        };
        let Stage::Begun(play) = &mut self.stage else { return };
        play.advance(now);
        while let Some(effect) = play.poll_effect() {
            if let Effect::Over(_) = effect {
                self.closes_at = Some(now + LINGER);
            }
            self.effects.push_back(effect);
        }
    }

    fn begin(&self, now: Time, gathering: Gathering) -> Stage {
        let entrants = gathering.into_entrants();
        Stage::Begun(Box::new(Play::new(now, self.config.clone(), self.terms, entrants)))
    }

    fn cancel(&mut self, now: Time, entrants: Vec<Entrant>) -> Stage {
        let cancelled = |entrant: &Entrant| Effect::Verdict(entrant.player, Verdict::Cancelled);
        self.effects.extend(entrants.iter().map(cancelled));
        self.effects.push_back(Effect::Over(Outcome::TooFewEntrants));
        self.closes_at = Some(now + LINGER);
        Stage::Cancelled(entrants)
    }
}
