//! The referee: decides which facts follow from a command. It changes nothing itself.

use std::{borrow::Cow, time::Duration};

use smallvec::{SmallVec, smallvec};

use super::{
    fact::{Fact, Foul, GameResult},
    seat::Attendance,
    state::Table,
    terms::{Abandon, AfterGame, OnAbsence, OnBadMove, OnTimeout},
};
use crate::{
    game::{Cell, Mark, Move, Outcome, Rule, bot},
    net::SILENCE,
    protocol::{ChatText, Departure, Ending, Refusal},
    score::Score,
    time::ms,
};

/// What the briefest absence counts as, which bounds their number.
const LEAST_ABSENCE: Duration = ms(250);

const AGREED_DRAW: Fact = Fact::Ended(GameResult { winner: None, ending: Ending::Agreed });

#[derive(Clone, Debug)]
pub enum Command {
    Player(Mark, Action),
    /// A deadline may have passed. `random` picks the cell if the server has to move.
    Timeout {
        random: u64,
    },
}

/// What one player does, or what happens to them.
#[derive(Clone, Debug)]
pub enum Action {
    /// `turn` is the number of moves that the player takes to have been made.
    Move {
        turn: u16,
        cell: Cell,
    },
    Chat(ChatText),
    Resign,
    OfferRematch,
    OfferDraw,
    /// Leaves the table for good. In mid-game that is a loss.
    Leave,
    /// Their connection is open, but they cannot be heard.
    FallSilent,
    /// Their connection has closed, though they did not quit.
    Disconnect,
    /// They are heard again, or have signed in again.
    Return,
    /// Their client has just acknowledged something, so it is still there.
    ShowLife,
}

/// A move has two, or three if it ends the game, and so needs no allocation.
pub type Facts = SmallVec<[Fact; 3]>;

/// A refused command usually has no facts, but under strict terms a bad move also loses the game.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Decision {
    pub refusal: Option<Refusal>,
    pub facts: Facts,
}

/// `elapsed` is the time since the table's latest [`Fact::TimePassed`].
pub fn decide(table: &Table, elapsed: Duration, command: Command) -> Decision {
    let mut referee = Referee {
        table: Cow::Borrowed(table),
        facts: smallvec![Fact::TimePassed(elapsed)],
        applied: 0,
        elapsed,
    };
    let refusal = match command {
        Command::Player(mark, action) => referee.act(mark, action).err(),
        Command::Timeout { random } => {
            referee.enforce_deadline(random);
            None
        }
    };
    // Time is recorded only beside a fact that depends on it, so that refused requests and chat
    // cannot lengthen a game's history of clocks and moves.
    if matches!(referee.facts[1..], [] | [Fact::Said { .. }]) {
        referee.facts.remove(0);
    }
    Decision { refusal, facts: referee.facts }
}

struct Referee<'a> {
    /// Copied as soon as a ruling depends on the facts before it. The most common commands, a
    /// move and leaving after the game, never need that.
    table: Cow<'a, Table>,
    facts: Facts,
    /// How many of the facts `table` reflects.
    applied: usize,
    /// The time in the first of the facts.
    elapsed: Duration,
}

impl Referee<'_> {
    fn declare(&mut self, fact: Fact) {
        self.facts.push(fact);
        self.catch_up();
    }

    fn catch_up(&mut self) {
        for fact in &self.facts[self.applied..] {
            self.table.to_mut().apply(fact);
        }
        self.applied = self.facts.len();
    }

    fn act(&mut self, mark: Mark, action: Action) -> Result<(), Refusal> {
        let is_playing = self.table.is_playing(mark);
        let pauses = is_playing && self.table.terms().on_absence != OnAbsence::Forfeit;
        match action {
            Action::Move { .. } | Action::Resign | Action::OfferDraw if !is_playing => {
                return Err(Refusal::NoGame);
            }
            Action::Move { turn, cell } => return self.judge_move(mark, turn, cell),
            Action::OfferRematch => return self.offer_rematch(mark),
            Action::OfferDraw
                if self.table.is_out_of_time() && self.table.mover() == Some(mark) =>
            {
                return Err(Refusal::OutOfTime);
            }
            Action::OfferDraw if self.table.seat(mark).offers_draw => {}
            Action::OfferDraw => {
                self.declare(Fact::OfferedDraw { mark });
                if self.is_draw_agreed() {
                    self.declare(AGREED_DRAW);
                }
            }
            Action::Chat(text) => self.declare(Fact::Said { mark, text }),
            Action::Resign => self.forfeit(mark, Departure::Resigned),
            Action::FallSilent if pauses => {
                self.refund_silence(mark);
                self.begin_absence(mark);
            }
            Action::Disconnect if pauses => self.begin_absence(mark),
            // They keep the seat, so that they hear the result if they are heard again.
            Action::FallSilent if is_playing => self.forfeit(mark, Departure::Silent),
            Action::FallSilent => self.declare(Fact::WentAway { mark }),
            Action::Leave | Action::Disconnect if is_playing => self.forfeit(mark, Departure::Gone),
            Action::Leave | Action::Disconnect => {
                self.facts.push(Fact::Departed { mark, how: Departure::Gone });
            }
            Action::Return => self.end_absence(mark),
            Action::ShowLife if self.table.is_out_of_time() && self.table.mover() == Some(mark) => {
                self.lose_on_time(mark);
            }
            Action::ShowLife => {}
        }
        Ok(())
    }

    fn judge_move(&mut self, mark: Mark, turn: u16, cell: Cell) -> Result<(), Refusal> {
        if self.table.is_paused() {
            return Err(Refusal::Paused);
        }
        // A move for another turn was only delayed or sent twice, so it is never a foul.
        if usize::from(turn) != self.table.game().moves().len() {
            return Err(Refusal::WrongTurn);
        }
        let bank = self.table.bank_left(mark).filter(|_| self.table.mover() == Some(mark));
        if bank.is_some_and(|left| left <= self.elapsed) {
            self.lose_on_time(mark);
            return Err(Refusal::OutOfTime);
        }
        let clock = self.table.clock().filter(|_| self.table.mover() == Some(mark));
        if self.table.terms().waits_to_rule_on_late_moves()
            && clock.is_some_and(|clock| clock.left() <= self.elapsed)
        {
            self.punish(mark, Foul::OutOfTime);
            return Err(Refusal::OutOfTime);
        }
        if let Err(illegal) = self.table.game().check(mark, cell) {
            if self.table.terms().on_bad_move == OnBadMove::Forfeit {
                self.punish(mark, Foul::BadMove(cell));
            }
            return Err(illegal.into());
        }
        self.play(Move { mark, cell });
        Ok(())
    }

    fn play(&mut self, played: Move) {
        let outcome = self.table.game().outcome_after(played);
        self.facts.push(Fact::Moved(played));
        self.facts.extend(outcome.map(|outcome| Fact::Ended(self.result_of(outcome))));
    }

    fn offer_rematch(&mut self, mark: Mark) -> Result<(), Refusal> {
        if self.table.terms().after_game != AfterGame::PlayersChoose {
            return Err(Refusal::NoRematch);
        }
        if self.table.result().is_none() {
            return Err(Refusal::InGame);
        }
        if self.table.seated().count() < self.table.seats().count() {
            return Err(Refusal::NoRematch);
        }
        if !self.table.seat(mark).wants_rematch {
            self.declare(Fact::OfferedRematch { mark });
        }
        Ok(())
    }

    /// A mover's bank must not pay for the time that it takes to notice their silence.
    fn refund_silence(&mut self, mark: Mark) {
        let has_bank = self.table.terms().bank.is_some() && !self.table.is_suspended();
        if has_bank && self.table.game().mover() == Some(mark) {
            self.catch_up();
            // If they share a link with an opponent who was missed first, the bank stopped then.
            let paused_for = self.table.absences().map(|(_, absence)| absence.lasted).max();
            self.declare(Fact::BankRefunded(
                SILENCE.saturating_sub(paused_for.unwrap_or_default()),
            ));
        }
    }

    fn begin_absence(&mut self, mark: Mark) {
        if self.table.seat(mark).attendance != Attendance::Present {
            return;
        }
        self.catch_up();
        if let Some(allowed) = self.table.suspension_left() {
            return self.declare(Fact::WentAbsent { mark, allowed });
        }
        match self.table.absence_allowed(mark) {
            Duration::ZERO => self.give_up_on(mark),
            allowed => self.declare(Fact::WentAbsent { mark, allowed }),
        }
    }

    fn end_absence(&mut self, mark: Mark) {
        self.catch_up();
        match self.table.seat(mark).attendance {
            Attendance::Present => {}
            Attendance::Away => self.declare(Fact::CameBack { mark }),
            Attendance::Absent(_) if self.table.is_suspended() => {
                self.declare(Fact::Returned { mark, charged: Duration::ZERO });
                self.resume_if_all_present();
            }
            Attendance::Absent(absence) => {
                // Time that the pause gives back to the clock counts too. Otherwise a mover could
                // stall for ever by dropping out for a moment whenever the clock was low.
                let clock = self.table.clock().zip(self.table.terms().turn_time);
                let gain = clock.map(|(clock, turn_time)| clock.gain_from_pause(turn_time));
                let charged = absence.lasted.max(gain.unwrap_or_default()).max(LEAST_ABSENCE);
                self.declare(Fact::Returned { mark, charged });
                self.resume_if_all_present();
            }
        }
    }

    fn resume_if_all_present(&mut self) {
        if self.table.is_paused() && self.table.absences().next().is_none() {
            let clock = self.table.clock().zip(self.table.terms().turn_time);
            let time = clock.map(|(clock, turn_time)| clock.left_after_pause(turn_time));
            self.declare(Fact::TurnBegan { time });
        }
    }

    fn enforce_deadline(&mut self, random: u64) {
        self.catch_up();
        if self.table.time_to_deadline() != Some(Duration::ZERO) {
            return;
        }
        if self.table.is_suspended() {
            return self.declare(Fact::Aborted);
        }
        if let Some(mark) = self.table.mover()
            && self.table.bank_left(mark) == Some(Duration::ZERO)
        {
            let may_have_crashed = self.table.terms().on_absence != OnAbsence::Forfeit;
            return match may_have_crashed && !self.table.is_out_of_time() {
                true => self.declare(Fact::BankEmptied),
                false => self.lose_on_time(mark),
            };
        }
        let overdue = self.table.absences().find(|(_, absence)| absence.left().is_zero());
        match (overdue, self.table.mover(), self.table.terms().on_timeout) {
            (Some((mark, _)), ..) => self.give_up_on(mark),
            (None, Some(mark), OnTimeout::Forfeit) => self.punish(mark, Foul::OutOfTime),
            (None, Some(mark), OnTimeout::RandomMove) => {
                let cell = bot::random(self.table.game(), random).expect("a mover has a move");
                self.play(Move { mark, cell });
            }
            (None, None, _) => {}
        }
    }

    /// This player has no time left to be absent.
    fn give_up_on(&mut self, mark: Mark) {
        let counts_as_draw =
            matches!(self.table.terms().on_absence, OnAbsence::Pause { then: Abandon::Draw, .. });
        let is_missing = |&other: &Mark| {
            other == mark || self.table.seat(other).attendance != Attendance::Present
        };
        let missing: Vec<Mark> = self.table.game().players().filter(is_missing).collect();
        let playing = self.table.game().players().count();
        if missing.len() == playing || (playing == 2 && counts_as_draw) {
            missing.iter().for_each(|&mark| self.declare(Fact::AbsenceRanOut { mark }));
            self.declare(Fact::Ended(GameResult { winner: None, ending: Ending::Absent }));
            for mark in missing {
                self.declare(Fact::Departed { mark, how: Departure::Gone });
            }
        } else {
            self.declare(Fact::AbsenceRanOut { mark });
            self.declare(Fact::Departed { mark, how: Departure::Gone });
            self.withdraw(mark, if counts_as_draw { Score::Draw } else { Score::Loss });
        }
    }

    fn lose_on_time(&mut self, mark: Mark) {
        self.punish(mark, Foul::OutOfTime);
        // The game has ended if only one is left, and then it is the time that they have won on.
        if let Some(Fact::Ended(result @ GameResult { winner: Some(_), .. })) =
            self.facts.last_mut()
        {
            result.ending = Ending::Time;
        }
    }

    fn punish(&mut self, mark: Mark, foul: Foul) {
        self.declare(Fact::Fouled { mark, foul });
        self.forfeit(
            mark,
            match foul {
                Foul::OutOfTime => Departure::OutOfTime,
                Foul::BadMove(_) => Departure::BadMove,
            },
        );
    }

    fn forfeit(&mut self, mark: Mark, how: Departure) {
        self.declare(Fact::Departed { mark, how });
        self.withdraw(mark, Score::Loss);
    }

    fn withdraw(&mut self, mark: Mark, score: Score) {
        let was_called_to_move = self.table.mover() == Some(mark);
        self.declare(Fact::Withdrew { mark, score });
        if let Some(outcome) = self.table.game().outcome() {
            self.declare(Fact::Ended(self.result_of(outcome)));
        } else if self.is_draw_agreed() {
            self.declare(AGREED_DRAW);
        } else if was_called_to_move {
            self.declare(Fact::TurnBegan { time: self.table.terms().turn_time });
        } else {
            self.resume_if_all_present();
        }
    }

    fn is_draw_agreed(&self) -> bool {
        self.table.game().players().all(|mark| self.table.seat(mark).offers_draw)
    }

    fn result_of(&self, outcome: Outcome) -> GameResult {
        let (winner, ending) = match (outcome, self.table.game().variant().rule()) {
            (Outcome::Won(mark), Rule::Corners) => (Some(mark), Ending::Corners),
            (Outcome::Won(mark), _) => (Some(mark), Ending::Line),
            (Outcome::LastLeft(mark), _) => (Some(mark), Ending::Forfeit),
            (Outcome::Drawn, _) => (None, Ending::Full),
        };
        GameResult { winner, ending }
    }
}
