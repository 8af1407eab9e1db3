//! One game and its seats, as the sum of its facts. Nothing but [`Table::apply`] changes a table.

use std::{collections::VecDeque, sync::Arc, time::Duration};

use smallvec::SmallVec;

use super::{
    clock::{BACKSTOP, Clock},
    fact::{Contestant, Fact, GameResult, Setup},
    record::GameRecord,
    seat::{Absence, Attendance, Seat},
    terms::{OnAbsence, OnTimeout, Terms},
};
use crate::{
    game::{Game, Mark, Move},
    protocol::{CHAT_LINES, ChatText, GameId, Name},
    score::Score,
    server::privacy::Viewer,
};

/// One player's absences in a game may total this many rejoin times.
const REJOIN_TIMES_PER_GAME: u32 = 3;

/// Every span in it is as of the latest [`Fact::TimePassed`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Table {
    id: GameId,
    terms: Terms,
    room: Option<Arc<str>>,
    game: Game,
    /// In milliseconds, for each move after the opening.
    move_times: Vec<u32>,
    phase: Phase,
    /// The limit for this move, if the terms have one. It stands still unless the phase is `Playing`.
    clock: Option<Clock>,
    /// What this move has taken so far, leaving out pauses. It comes out of the mover's bank.
    turn_spent: Duration,
    /// Two are kept in place, which spares each move a cache miss on a full server.
    seats: SmallVec<[Seat; 2]>,
    chat: VecDeque<(Mark, ChatText)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Phase {
    Playing,
    /// The mover's bank is empty, and it is not yet known whether they are there.
    OutOfTime,
    Paused,
    /// After a restart, with this long left for the players to come back.
    Suspended {
        left: Duration,
    },
    Over(GameResult),
    Aborted,
}

impl Table {
    /// A table at which nothing has happened yet. The first mover's clock is running.
    pub fn new(setup: &Setup) -> Self {
        let mut game = Game::new(setup.variant);
        for &Move { mark, cell } in &setup.opening {
            game.play(mark, cell).expect("an opening is legal");
        }
        let seat = |contestant: &Contestant| Seat {
            contestant: contestant.clone(),
            score: None,
            departure: None,
            attendance: Attendance::Present,
            absent_for: Duration::ZERO,
            wants_rematch: false,
            offers_draw: false,
            bank: setup.terms.bank.map_or(Duration::ZERO, |bank| bank.initial),
        };
        Self {
            id: setup.id,
            terms: setup.terms,
            room: setup.room.clone(),
            game,
            move_times: Vec::new(),
            turn_spent: Duration::ZERO,
            phase: Phase::Playing,
            clock: setup.terms.turn_time.map(Clock::new),
            seats: setup.contestants.iter().map(seat).collect(),
            chat: VecDeque::new(),
        }
    }

    /// `fact` must be the next that was decided for this table.
    pub fn apply(&mut self, fact: &Fact) {
        match *fact {
            Fact::TimePassed(span) => self.pass_time(span),
            Fact::Moved(Move { mark, cell }) => {
                self.game.play(mark, cell).expect("a move is checked before it becomes a fact");
                self.charge_for_move(mark);
                if !self.seat(mark).offers_draw {
                    self.seats.iter_mut().for_each(|seat| seat.offers_draw = false);
                }
                self.reset_turn();
            }
            Fact::Said { mark, ref text } => {
                if self.chat.len() == CHAT_LINES {
                    self.chat.pop_front();
                }
                self.chat.push_back((mark, text.clone()));
            }
            Fact::WentAbsent { mark, allowed } => {
                let absence = Absence { lasted: Duration::ZERO, allowed };
                self.seat_mut(mark).attendance = Attendance::Absent(absence);
                if !self.is_suspended() {
                    self.phase = Phase::Paused;
                }
            }
            Fact::Returned { mark, charged } => {
                self.seat_mut(mark).attendance = Attendance::Present;
                self.seat_mut(mark).absent_for += charged;
            }
            Fact::AbsenceRanOut { mark } | Fact::WentAway { mark } => {
                self.seat_mut(mark).attendance = Attendance::Away;
            }
            Fact::CameBack { mark } => self.seat_mut(mark).attendance = Attendance::Present,
            Fact::TurnBegan { time } => {
                self.clock = time.map(Clock::new);
                self.phase = Phase::Playing;
                // The journal leaves out comings and goings in a suspension, so this stands for them.
                for mark in self.game.players() {
                    self.seat_mut(mark).attendance = Attendance::Present;
                }
            }
            Fact::Fouled { .. } => {}
            Fact::Departed { mark, how } => {
                self.seat_mut(mark).departure = Some(how);
                self.seat_mut(mark).wants_rematch = false;
            }
            Fact::Withdrew { mark, score } => {
                if self.game.mover() == Some(mark) {
                    self.seat_mut(mark).bank = self.bank_left(mark).unwrap_or_default();
                    self.reset_turn();
                }
                self.game.withdraw(mark);
                self.seat_mut(mark).finish_with(score);
            }
            Fact::Ended(result) => self.end(result),
            Fact::OfferedRematch { mark } => self.seat_mut(mark).wants_rematch = true,
            Fact::BankEmptied => self.phase = Phase::OutOfTime,
            Fact::BankRefunded(span) => {
                self.turn_spent = self.turn_spent.saturating_sub(span);
                if let Some(mover) = self.game.mover() {
                    self.seat_mut(mover).absent_for += span;
                }
            }
            Fact::Suspended { wait } => self.suspend(wait),
            Fact::OfferedDraw { mark } => self.seat_mut(mark).offers_draw = true,
            Fact::Aborted => self.phase = Phase::Aborted,
            Fact::Renamed { mark, ref name } => self.seat_mut(mark).contestant.name = name.clone(),
        }
    }

    fn charge_for_move(&mut self, mark: Mark) {
        self.move_times.push(self.turn_spent.as_millis().try_into().unwrap_or(u32::MAX));
        if let Some(control) = self.terms.bank {
            let seat = &mut self.seats[mark.index()];
            seat.bank = seat.bank.saturating_sub(self.turn_spent) + control.increment;
        }
    }

    fn reset_turn(&mut self) {
        self.clock = self.terms.turn_time.map(Clock::new);
        self.turn_spent = Duration::ZERO;
    }

    fn suspend(&mut self, wait: Duration) {
        self.phase = Phase::Suspended { left: wait };
        self.reset_turn();
        for seat in &mut self.seats {
            seat.offers_draw = false;
            seat.attendance = match seat.score {
                None => Attendance::Absent(Absence { lasted: Duration::ZERO, allowed: wait }),
                Some(_) => Attendance::Away,
            };
        }
    }

    fn pass_time(&mut self, span: Duration) {
        match &mut self.phase {
            Phase::Playing | Phase::OutOfTime => {
                self.turn_spent += span;
                self.clock.iter_mut().for_each(|clock| clock.run(span));
            }
            Phase::Suspended { left } => *left = left.saturating_sub(span),
            Phase::Paused | Phase::Over(_) | Phase::Aborted => {}
        }
        for seat in &mut self.seats {
            if let Attendance::Absent(absence) = &mut seat.attendance {
                absence.lasted += span;
            }
        }
    }

    fn end(&mut self, result: GameResult) {
        self.phase = Phase::Over(result);
        for (mark, seat) in Mark::all().zip(&mut self.seats) {
            seat.finish_with(match result.winner {
                None => Score::Draw,
                Some(winner) if winner == mark => Score::Win,
                Some(_) => Score::Loss,
            });
        }
    }

    fn seat_mut(&mut self, mark: Mark) -> &mut Seat {
        &mut self.seats[mark.index()]
    }

    pub fn id(&self) -> GameId {
        self.id
    }

    pub fn terms(&self) -> &Terms {
        &self.terms
    }

    pub fn game(&self) -> &Game {
        &self.game
    }

    pub fn seat(&self, mark: Mark) -> &Seat {
        &self.seats[mark.index()]
    }

    /// The seat that has this name, even if its player has left.
    pub fn mark_of(&self, name: &Name) -> Option<Mark> {
        self.seats().find(|(_, seat)| seat.contestant.name == *name).map(|(mark, _)| mark)
    }

    /// In turn order.
    pub fn seats(&self) -> impl Iterator<Item = (Mark, &Seat)> {
        Mark::all().zip(&self.seats)
    }

    /// The latest lines, oldest first.
    pub fn chat(&self) -> impl Iterator<Item = &(Mark, ChatText)> {
        self.chat.iter()
    }

    pub fn is_paused(&self) -> bool {
        self.phase == Phase::Paused || self.is_suspended()
    }

    pub fn is_suspended(&self) -> bool {
        self.suspension_left().is_some()
    }

    pub(super) fn suspension_left(&self) -> Option<Duration> {
        match self.phase {
            Phase::Suspended { left } => Some(left),
            _ => None,
        }
    }

    pub(super) fn is_out_of_time(&self) -> bool {
        self.phase == Phase::OutOfTime
    }

    /// With a result or without.
    pub fn has_ended(&self) -> bool {
        matches!(self.phase, Phase::Over(_) | Phase::Aborted)
    }

    pub fn is_visible_to(&self, viewer: &Viewer) -> bool {
        viewer.may_see(self.room(), self.seats.iter().map(|seat| seat.contestant.name.folded()))
    }

    pub fn room(&self) -> Option<&Arc<str>> {
        self.room.as_ref()
    }

    /// `None` if the terms have no banks.
    pub fn bank_left(&self, mark: Mark) -> Option<Duration> {
        let running =
            if self.game.mover() == Some(mark) { self.turn_spent } else { Duration::ZERO };
        self.terms.bank.map(|_| self.seat(mark).bank.saturating_sub(running))
    }

    pub fn result(&self) -> Option<GameResult> {
        match self.phase {
            Phase::Over(result) => Some(result),
            _ => None,
        }
    }

    /// Who may move now: nobody while the game is paused or over.
    pub fn mover(&self) -> Option<Mark> {
        self.game.mover().filter(|_| matches!(self.phase, Phase::Playing | Phase::OutOfTime))
    }

    pub(super) fn clock(&self) -> Option<Clock> {
        self.clock
    }

    /// The lesser of the limit for this move and the mover's bank. `None` if there is neither.
    pub fn time_to_move(&self) -> Option<Duration> {
        let bank = self.game.mover().and_then(|mover| self.bank_left(mover));
        self.clock.map(Clock::left).into_iter().chain(bank).min()
    }

    /// Whether the game goes on, with this player in it.
    pub fn is_playing(&self, mark: Mark) -> bool {
        self.seat(mark).score.is_none()
    }

    /// Those who have not left the table.
    pub fn seated(&self) -> impl Iterator<Item = &Contestant> {
        self.seats.iter().filter(|seat| seat.is_occupied()).map(|seat| &seat.contestant)
    }

    /// Those whom the game is waiting for.
    pub fn absences(&self) -> impl Iterator<Item = (Mark, Absence)> {
        self.seats().filter_map(|(mark, seat)| match seat.attendance {
            Attendance::Absent(absence) => Some((mark, absence)),
            Attendance::Present | Attendance::Away => None,
        })
    }

    /// How long this player's next absence may last.
    pub fn absence_allowed(&self, mark: Mark) -> Duration {
        let OnAbsence::Pause { rejoin_time, .. } = self.terms.on_absence else {
            return Duration::ZERO;
        };
        let total = rejoin_time * REJOIN_TIMES_PER_GAME;
        rejoin_time.min(total.saturating_sub(self.seat(mark).absent_for))
    }

    pub fn is_rematch_agreed(&self) -> bool {
        self.seats.iter().all(|seat| seat.wants_rematch && seat.attendance == Attendance::Present)
    }

    /// How much time must pass before a timeout has something to decide.
    pub fn time_to_deadline(&self) -> Option<Duration> {
        match (self.phase, self.terms.on_timeout) {
            (Phase::Playing, OnTimeout::Forfeit) if !self.terms.waits_to_rule_on_late_moves() => {
                self.time_to_move()
            }
            (Phase::Playing, _) => {
                let bank = self.bank_left(self.game.mover()?);
                self.clock.map(Clock::left_until_backstop).into_iter().chain(bank).min()
            }
            (Phase::OutOfTime, _) => Some(
                (self.seat(self.game.mover()?).bank + BACKSTOP).saturating_sub(self.turn_spent),
            ),
            (Phase::Suspended { left }, _) => Some(left),
            (Phase::Paused, _) => self.absences().map(|(_, absence)| absence.left()).min(),
            (Phase::Over(_) | Phase::Aborted, _) => None,
        }
    }

    pub(super) fn without_chat(&self) -> Self {
        Self { chat: VecDeque::new(), ..self.clone() }
    }

    /// `None` until the game is over.
    pub fn record(&self) -> Option<GameRecord> {
        let GameResult { winner, ending } = self.result()?;
        let seats = self.seats.iter().map(|seat| Some((seat.contestant.clone(), seat.score?)));
        let (seats, moves) = (seats.collect::<Option<_>>()?, self.game.moves().to_vec());
        Some(GameRecord {
            id: self.id,
            variant: self.game.variant(),
            room: self.room.clone(),
            seats,
            moves,
            move_times: self.move_times.clone(),
            winner,
            ending,
            rated: self.terms.rated,
        })
    }
}
