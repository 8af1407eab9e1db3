//! The conversation with one process of an engine. It holds no pipe or clock.
//!
//! An engine may print anything at any time. Its only faults are a refusal to start, a wrong move
//! and a missing one. A late move is reported, and whoever asked decides what it costs.

mod fault;
mod hearing;
#[cfg(test)]
mod tests;

use std::{collections::VecDeque, mem, sync::Arc, time::Duration};

pub(super) use self::fault::Fault;
use self::hearing::Hearing;
use super::piskvork::{self, Allowance, Reply};
use crate::{
    client::Bank,
    game::{Cell, Game, Move},
    time::{Time, earliest, secs},
};

/// Some engines load large weights when they start.
const START_TIME: Duration = secs(30);
/// An `ERROR` is the refusal of `START` unless `OK` follows within this time, as it does when the
/// error was only about a setting.
const REFUSAL_TIME: Duration = secs(3);
/// An engine without `RESTART` may say so, or say nothing.
const RESTART_TRIAL_TIME: Duration = secs(1);
/// The thinking time when there is no clock, and how long such a move is waited for.
const UNTIMED_THINKING: Duration = secs(5);
const UNTIMED_LIMIT: Duration = secs(60);
/// A late move is waited for as long again as its clock, and at least this long.
const MIN_OVERRUN_LIMIT: Duration = secs(10);
/// The share of the usable time that an engine is told of, since most overrun in proportion.
const THINKING_SHARE: f64 = 0.9;

/// A call for a move.
#[derive(Clone, Debug)]
pub(super) struct Request {
    pub game: Arc<Game>,
    /// When the clock runs out, if there is one.
    pub due: Option<Time>,
    /// In a game with time banks, ours as it stood when the move was called for.
    pub bank: Option<Bank>,
    /// How long before `due` the engine should have answered.
    pub kept_back: Duration,
}

/// What is known of the engine's support for `RESTART`, which is optional.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Restart {
    Untried,
    Works,
    Lacking,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Outcome {
    /// It has loaded.
    Ready,
    /// The legal answer to the current request.
    Move(Cell),
    /// An answer came this long after it was due.
    Overran(Duration),
    /// Its board is empty, as [`Dialogue::handle_new_game`] asked.
    Cleared,
    /// It printed this move when none had been asked for.
    Unasked(Vec<u8>),
    /// Its board cannot be cleared. This ends the dialogue.
    NeedsNewProcess,
    /// This ends it too.
    Fault(Fault),
}

enum Phase {
    /// `START` awaits its `OK`.
    Starting {
        give_up_at: Time,
    },
    /// `RESTART` does.
    Restarting {
        give_up_at: Time,
    },
    Idle,
    Thinking(Search),
    Ended,
}

/// A request that the engine has been sent. It cannot be called off.
struct Search {
    request: Request,
    give_up_at: Time,
    /// A move that awaits our `PLAY`.
    suggested: Option<Cell>,
}

/// After any `handle_*` call, drain `poll_transmit` and `poll_outcome`, then sleep until
/// `poll_timeout`.
pub(super) struct Dialogue {
    phase: Phase,
    restart: Restart,
    /// The move that is wanted now, which may not be the one that the engine is working on.
    request: Option<Request>,
    /// The moves on the engine's board; `None` after it has made one that cannot be.
    board: Option<Vec<Move>>,
    /// Its board is to be emptied now, and not when the next request needs that.
    wants_empty_board: bool,
    has_moved: bool,
    hearing: Hearing,
    /// When to see again whether the engine listens.
    check_hearing_at: Option<Time>,
    /// The line since our last command that best explains a failure to answer it.
    clue: Option<Vec<u8>>,
    out: String,
    outcomes: VecDeque<Outcome>,
}

impl Dialogue {
    pub(super) fn new(now: Time, size: u8, restart: Restart) -> Self {
        Self {
            phase: Phase::Starting { give_up_at: now + START_TIME },
            restart,
            request: None,
            board: Some(Vec::new()),
            wants_empty_board: false,
            has_moved: false,
            hearing: Hearing::default(),
            check_hearing_at: None,
            clue: None,
            out: format!("START {size}\r\n"),
            outcomes: VecDeque::new(),
        }
    }

    /// Replaces any earlier request.
    pub(super) fn handle_request(&mut self, now: Time, request: Request) {
        self.take_request();
        if let Some(due) = request.due {
            self.hearing.wait_no_later_than(now + (due - now) / 2);
        }
        self.request = Some(request);
        self.advance(now);
    }

    /// Empties the board ahead of the next request, so that this takes none of its time.
    pub(super) fn handle_new_game(&mut self, now: Time) {
        self.take_request();
        self.wants_empty_board = true;
        self.advance(now);
    }

    pub(super) fn wants_empty_board(&self) -> bool {
        self.wants_empty_board
    }

    /// Withdraws the request, and any answer to it that has not been polled.
    pub(super) fn take_request(&mut self) -> Option<Request> {
        self.outcomes.retain(|outcome| !matches!(outcome, Outcome::Move(_)));
        self.request.take()
    }

    pub(super) fn handle_line(&mut self, now: Time, line: &[u8]) {
        match (Reply::parse(line), &mut self.phase) {
            (Reply::About, _) => self.hearing.handle_about(),
            (Reply::Ok, Phase::Starting { .. } | Phase::Restarting { .. }) => self.handle_ok(now),
            // Nothing says what the refused command did to it, so it is replaced even if unused.
            (Reply::Error | Reply::Unknown, Phase::Restarting { .. }) => {
                self.end(Outcome::NeedsNewProcess);
            }
            (Reply::Move(cell), Phase::Thinking(_)) => self.handle_move(now, cell, line),
            (Reply::Move(_), Phase::Idle) if self.has_moved => {
                self.outcomes.push_back(Outcome::Unasked(line.to_vec()));
            }
            (Reply::Suggest(cell), Phase::Thinking(search)) => {
                if legal_move(&search.request.game, cell).is_some() {
                    search.suggested = Some(cell);
                    self.hearing.handle_move(now);
                } else {
                    self.handle_move(now, cell, line);
                }
            }
            (Reply::Error, _) => self.handle_error(now, line),
            (Reply::Unknown, Phase::Starting { .. }) | (Reply::Other, _) => {
                // After moves that were understood, such a line is chatter and explains nothing.
                let has_error = self.clue.as_deref().map(Reply::parse) == Some(Reply::Error);
                if !has_error && !self.has_moved {
                    self.clue = Some(line.to_vec());
                }
            }
            _ => {}
        }
        self.advance(now);
    }

    pub(super) fn handle_timeout(&mut self, now: Time) {
        if self.give_up_at().is_some_and(|at| now >= at) {
            let outcome = match self.phase {
                Phase::Starting { .. } => Outcome::Fault(Fault::NoStart(self.clue.take())),
                Phase::Restarting { .. } => Outcome::NeedsNewProcess,
                _ => Outcome::Fault(self.no_move()),
            };
            self.end(outcome);
        }
        self.advance(now);
    }

    /// Whole lines for the engine.
    pub(super) fn poll_transmit(&mut self) -> Option<String> {
        Some(mem::take(&mut self.out)).filter(|text| !text.is_empty())
    }

    pub(super) fn poll_outcome(&mut self) -> Option<Outcome> {
        self.outcomes.pop_front()
    }

    pub(super) fn poll_timeout(&self) -> Option<Time> {
        earliest([self.give_up_at(), self.check_hearing_at])
    }

    pub(super) fn is_restarting(&self) -> bool {
        matches!(self.phase, Phase::Restarting { .. })
    }

    /// The fault, should the move that the engine is working on never come.
    pub(super) fn missing_move(&self) -> Option<Fault> {
        matches!(self.phase, Phase::Thinking(_)).then(|| self.no_move())
    }

    /// How long to wait before `END`, so that an engine that has just moved hears it.
    pub(super) fn pause_before_end(&self, now: Time) -> Duration {
        self.hearing.pause_left(now)
    }

    fn give_up_at(&self) -> Option<Time> {
        match self.phase {
            Phase::Starting { give_up_at }
            | Phase::Restarting { give_up_at }
            | Phase::Thinking(Search { give_up_at, .. }) => Some(give_up_at),
            Phase::Idle | Phase::Ended => None,
        }
    }

    fn no_move(&self) -> Fault {
        Fault::NoMove { clue: self.clue.clone(), has_moved: self.has_moved }
    }

    fn handle_ok(&mut self, now: Time) {
        match (self.is_restarting(), self.restart) {
            // Tried now, so that an engine without it has a spare process before the first game ends.
            (false, Restart::Untried) => return self.send_restart(now + RESTART_TRIAL_TIME),
            (true, Restart::Untried) => {
                self.restart = Restart::Works;
                // Nothing waits for the answer. If one comes, `hearing` can make use of it.
                self.out.push_str("ABOUT\r\n");
                self.outcomes.push_back(Outcome::Ready);
            }
            (false, _) => self.outcomes.push_back(Outcome::Ready),
            (true, _) => {}
        }
        self.board = Some(Vec::new());
        self.phase = Phase::Idle;
    }

    fn handle_error(&mut self, now: Time, line: &[u8]) {
        self.clue = Some(line.to_vec());
        match &mut self.phase {
            Phase::Starting { give_up_at } => *give_up_at = (now + REFUSAL_TIME).min(*give_up_at),
            // This is how an engine refuses a rule, so it gets little more than its clock.
            Phase::Thinking(Search {
                request: Request { due: Some(due), .. }, give_up_at, ..
            }) if !self.has_moved => {
                *give_up_at = (*due + REFUSAL_TIME).min(*give_up_at);
            }
            _ => {}
        }
    }

    fn handle_move(&mut self, now: Time, cell: Cell, line: &[u8]) {
        let Phase::Thinking(search) = mem::replace(&mut self.phase, Phase::Idle) else { return };
        let Request { game, due, .. } = search.request;
        self.has_moved = true;
        self.hearing.handle_move(now);
        self.outcomes.extend(due.filter(|&due| now > due).map(|due| Outcome::Overran(now - due)));
        self.board = legal_move(&game, cell).map(|played| [game.moves(), &[played]].concat());
        let is_wanted = self.request.as_ref().is_some_and(|request| request.game == game);
        if self.board.is_none() && is_wanted {
            self.end(Outcome::Fault(Fault::WrongMove(line.to_vec())));
        }
    }

    /// Says the next thing, if there is one and the engine is listening.
    fn advance(&mut self, now: Time) {
        self.check_hearing_at = None;
        if let Some(cell) = self.ready_answer() {
            self.request = None;
            self.outcomes.push_back(Outcome::Move(cell));
        }
        let is_clear = matches!((&self.phase, self.board.as_deref()), (Phase::Idle, Some([])));
        if is_clear && mem::take(&mut self.wants_empty_board) {
            self.outcomes.push_back(Outcome::Cleared);
        }
        let has_something_to_say = match &self.phase {
            Phase::Idle => self.request.is_some() || self.wants_empty_board,
            Phase::Thinking(search) => search.suggested.is_some(),
            _ => false,
        };
        if !has_something_to_say {
            return;
        }
        self.check_hearing_at = self.hearing.check(now, &mut self.out);
        if self.check_hearing_at.is_some() {
            return;
        }
        if let Phase::Thinking(search) = &mut self.phase {
            self.out.extend(search.suggested.take().map(piskvork::play_request));
        } else if let Some(request) = self.request.clone() {
            self.send_request(now, request);
        } else {
            self.clear_board(now);
        }
    }

    /// The engine's last move, if that was made in the position that is asked about. So a request
    /// that is repeated after a pause needs no second search.
    fn ready_answer(&self) -> Option<Cell> {
        let request = self.request.as_ref().filter(|_| matches!(self.phase, Phase::Idle))?;
        let (last, before) = self.board.as_ref()?.split_last()?;
        (before == request.game.moves()).then_some(last.cell)
    }

    fn send_request(&mut self, now: Time, request: Request) {
        let all_but_the_last = request.game.moves().split_last().map(|(_, before)| before);
        let usable_board = self
            .board
            .as_deref()
            .filter(|&board| board.is_empty() || Some(board) == all_but_the_last);
        let Some(known) = usable_board.map(<[Move]>::len) else {
            return self.clear_board(now);
        };
        let (thinking, limit) = match request.due.map(|due| due - now) {
            Some(left) => (
                left.saturating_sub(request.kept_back).mul_f64(THINKING_SHARE),
                left + left.max(MIN_OVERRUN_LIMIT),
            ),
            None => (UNTIMED_THINKING, UNTIMED_LIMIT),
        };
        let time = match request.bank {
            Some(bank) => Allowance {
                turn: thinking.min(bank.share_for(&request.game).mul_f64(THINKING_SHARE)),
                bank: Some(bank.left.saturating_sub(request.kept_back)),
            },
            None => Allowance { turn: thinking, bank: None },
        };
        self.out.push_str(&piskvork::move_request(&request.game, known, time));
        self.clue = None;
        self.phase = Phase::Thinking(Search { request, give_up_at: now + limit, suggested: None });
    }

    fn clear_board(&mut self, now: Time) {
        match self.restart {
            Restart::Works => self.send_restart(now + START_TIME),
            Restart::Untried | Restart::Lacking => self.end(Outcome::NeedsNewProcess),
        }
    }

    fn send_restart(&mut self, give_up_at: Time) {
        self.out.push_str("RESTART\r\n");
        self.phase = Phase::Restarting { give_up_at };
    }

    fn end(&mut self, outcome: Outcome) {
        self.phase = Phase::Ended;
        self.outcomes.push_back(outcome);
    }
}

fn legal_move(game: &Game, cell: Cell) -> Option<Move> {
    let mark = game.mover()?;
    game.check(mark, cell).is_ok().then_some(Move { mark, cell })
}
