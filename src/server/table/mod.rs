//! One game and its seats: the referee, the clock, absence, chat and rematch offers.
//!
//! A table is plain data. It knows nothing of connections, or of who seated it.

mod record;
mod snapshot;

use std::{collections::VecDeque, time::Duration};

pub use record::{Contestant, GameRecord, Score};

use super::{Abandon, Config};
use crate::{
    game::{Cell, Game, Mark, Move, Outcome, Rule, bot},
    protocol::{CHAT_LINES, ChatText, Departure, Ending, GameId, Refusal, ToClient},
    time::{Time, ms, secs},
};

/// Longer than the silence limit, so that a crash late in a turn pauses the game instead of costing
/// a move.
const BACKSTOP: Duration = secs(3);
/// The least time that a mover has after a pause.
const RESUME_TIME: Duration = secs(5);
/// One player's absences may total this many rejoin times.
const ABSENCES: u32 = 3;
/// What the briefest absence counts as, which bounds their number.
const LEAST_ABSENCE: Duration = ms(250);

#[derive(Clone, Copy, Debug)]
pub(super) struct Terms {
    turn_time: Option<Duration>,
    rejoin_time: Duration,
    abandon: Abandon,
    /// Late is a failure, and nobody moves for a player.
    strict: bool,
}

impl From<&Config> for Terms {
    fn from(config: &Config) -> Self {
        Self {
            turn_time: Some(config.turn_time).filter(|time| !time.is_zero()),
            rejoin_time: config.rejoin_time,
            abandon: config.abandon,
            strict: config.tournament.is_some(),
        }
    }
}

impl Terms {
    fn resume_time(self) -> Duration {
        self.turn_time.unwrap_or_default().min(RESUME_TIME)
    }

    /// How long this seat's next absence may last.
    fn allowance(self, seat: &Seat) -> Duration {
        let total = if self.strict { Duration::ZERO } else { self.rejoin_time * ABSENCES };
        self.rejoin_time.min(total.saturating_sub(seat.absent_for))
    }
}

pub(super) enum Output {
    /// For everyone at the table.
    Tell(ToClient),
    Paused,
    /// The game has ended for this player while they were absent.
    Missed(Mark),
    /// This player's absence ran out, so they are no longer at the table.
    Expelled(Mark),
    Late(Mark),
    Finished(GameRecord),
}

#[derive(Clone, Copy, Debug)]
enum Phase {
    Playing { deadline: Option<Time> },
    Paused { clock_left: Option<Duration> },
    Over { winner: Option<Mark>, ending: Ending },
}

#[derive(Debug)]
struct Seat {
    who: Contestant,
    /// Settled when they go out of the game, or when it ends.
    score: Option<Score>,
    departure: Option<Departure>,
    /// When their absence began, and when it runs out.
    absence: Option<(Time, Time)>,
    absent_for: Duration,
    wants_rematch: bool,
}

#[derive(Debug)]
pub struct Table {
    id: GameId,
    terms: Terms,
    game: Game,
    phase: Phase,
    seats: Box<[Seat]>,
    chat: VecDeque<(Mark, ChatText)>,
}

impl Table {
    pub(super) fn new(
        now: Time,
        id: GameId,
        game: Game,
        who: Vec<Contestant>,
        terms: Terms,
    ) -> Self {
        let seat = |who| Seat {
            who,
            score: None,
            departure: None,
            absence: None,
            absent_for: Duration::ZERO,
            wants_rematch: false,
        };
        let phase = Phase::Playing { deadline: terms.turn_time.map(|time| now + time) };
        let seats = who.into_iter().map(seat).collect();
        Self { id, terms, game, phase, seats, chat: VecDeque::new() }
    }

    pub fn id(&self) -> GameId {
        self.id
    }

    pub fn game(&self) -> &Game {
        &self.game
    }

    pub fn is_paused(&self) -> bool {
        matches!(self.phase, Phase::Paused { .. })
    }

    /// Those who have not left the table.
    pub fn seated(&self) -> impl Iterator<Item = &Contestant> {
        let here = |seat: &&Seat| seat.departure != Some(Departure::Gone);
        self.seats.iter().filter(here).map(|seat| &seat.who)
    }

    pub(super) fn is_playing(&self, mark: Mark) -> bool {
        self.seats[mark.index()].score.is_none()
    }

    pub(super) fn play(
        &mut self,
        now: Time,
        mark: Mark,
        turn: u16,
        cell: Cell,
        out: &mut Vec<Output>,
    ) -> Result<(), Refusal> {
        if !self.is_playing(mark) {
            return Err(Refusal::NoGame);
        }
        if self.is_paused() {
            return Err(Refusal::Paused);
        }
        if usize::from(turn) != self.game.moves().len() {
            return Err(Refusal::WrongTurn);
        }
        self.game.play(mark, cell)?;
        self.phase = Phase::Playing { deadline: self.terms.turn_time.map(|time| now + time) };
        out.push(Output::Tell(self.state(now, Some(Move { mark, cell }))));
        self.finish_if_decided(out);
        Ok(())
    }

    pub(super) fn chat(&mut self, mark: Mark, text: ChatText, out: &mut Vec<Output>) {
        if self.chat.len() == CHAT_LINES {
            self.chat.pop_front();
        }
        self.chat.push_back((mark, text.clone()));
        out.push(Output::Tell(ToClient::Chat { mark, text: text.into() }));
    }

    pub(super) fn resign(
        &mut self,
        now: Time,
        mark: Mark,
        out: &mut Vec<Output>,
    ) -> Result<(), Refusal> {
        if !self.is_playing(mark) {
            return Err(Refusal::NoGame);
        }
        self.depart(mark, Departure::Resigned, out);
        self.withdraw(now, mark, Score::Loss, out);
        Ok(())
    }

    pub(super) fn leave(&mut self, now: Time, mark: Mark, out: &mut Vec<Output>) {
        self.depart(mark, Departure::Gone, out);
        if self.is_playing(mark) {
            self.withdraw(now, mark, Score::Loss, out);
        }
    }

    pub(super) fn offer_rematch(
        &mut self,
        mark: Mark,
        out: &mut Vec<Output>,
    ) -> Result<(), Refusal> {
        if !matches!(self.phase, Phase::Over { .. }) {
            return Err(Refusal::InGame);
        }
        if self.seated().count() < self.seats.len() {
            return Err(Refusal::NoRematch);
        }
        if !std::mem::replace(&mut self.seats[mark.index()].wants_rematch, true) {
            out.push(Output::Tell(ToClient::Offer { mark }));
        }
        Ok(())
    }

    pub(super) fn is_rematch_agreed(&self) -> bool {
        self.seats.iter().all(|seat| seat.wants_rematch)
    }

    pub(super) fn handle_absent(&mut self, now: Time, mark: Mark, out: &mut Vec<Output>) {
        let seat = &mut self.seats[mark.index()];
        if seat.score.is_some() || seat.absence.is_some() {
            return;
        }
        let wait = self.terms.allowance(seat);
        seat.absence = Some((now, now + wait));
        if wait.is_zero() {
            return self.expire(now, mark, out);
        }
        if let Phase::Playing { deadline } = self.phase {
            self.phase = Phase::Paused { clock_left: deadline.map(|deadline| deadline - now) };
        }
        out.push(Output::Paused);
        out.push(Output::Tell(ToClient::Paused { mark, wait_ms: snapshot::millis(wait) }));
    }

    pub(super) fn handle_return(&mut self, now: Time, mark: Mark, out: &mut Vec<Output>) {
        let seat = &mut self.seats[mark.index()];
        let Some((since, _)) = seat.absence.take() else { return };
        // Time that a pause gives back to the clock counts too, or brief absences could stall a game.
        let gained = match self.phase {
            Phase::Paused { clock_left: Some(Duration::ZERO) } => {
                self.terms.resume_time() + BACKSTOP
            }
            Phase::Paused { clock_left: Some(left) } => {
                self.terms.resume_time().saturating_sub(left)
            }
            _ => Duration::ZERO,
        };
        seat.absent_for += (now - since).max(gained).max(LEAST_ABSENCE);
        out.push(Output::Tell(ToClient::Resumed {
            mark,
            rejoin_ms: snapshot::millis(self.terms.allowance(seat)),
        }));
        // The one who is back may hold old news of how long the others have left.
        out.extend(self.pauses(now).map(Output::Tell));
        self.resume_if_all_present(now, out);
    }

    pub(super) fn poll_timeout(&self) -> Option<Time> {
        match self.phase {
            Phase::Playing { deadline } if self.terms.strict => deadline,
            Phase::Playing { deadline } => deadline.map(|deadline| deadline + BACKSTOP),
            Phase::Paused { .. } => self.absent().map(|(_, until)| until).min(),
            Phase::Over { .. } => None,
        }
    }

    /// `roll` picks the move if the server has to make one.
    pub(super) fn handle_timeout(&mut self, now: Time, roll: u64, out: &mut Vec<Output>) {
        if self.poll_timeout().is_none_or(|deadline| now < deadline) {
            return;
        }
        let overdue = self.absent().min_by_key(|&(_, until)| until);
        if let Some((mark, _)) = overdue {
            return self.expire(now, mark, out);
        }
        let (Some(mark), Some(cell)) = (self.game.mover(), bot::random(&self.game, roll)) else {
            return;
        };
        let done = if self.terms.strict {
            out.push(Output::Late(mark));
            self.resign(now, mark, out)
        } else {
            self.play(now, mark, self.game.moves().len() as u16, cell, out)
        };
        done.expect("the mover may resign, or play an empty cell");
    }

    /// Who is absent, and until when they may be.
    fn absent(&self) -> impl Iterator<Item = (Mark, Time)> {
        Mark::all().zip(&self.seats).filter_map(|(mark, seat)| Some((mark, seat.absence?.1)))
    }

    fn expire(&mut self, now: Time, mark: Mark, out: &mut Vec<Output>) {
        let playing = self.game.players().count();
        let absent: Vec<Mark> = self.absent().map(|(mark, _)| mark).collect();
        if absent.len() == playing || (playing == 2 && self.terms.abandon == Abandon::Draw) {
            out.extend(
                absent.iter().flat_map(|&mark| [Output::Missed(mark), Output::Expelled(mark)]),
            );
            self.finish(None, Ending::Absent, out);
            return absent.into_iter().for_each(|mark| self.depart(mark, Departure::Gone, out));
        }
        out.extend([Output::Missed(mark), Output::Expelled(mark)]);
        self.depart(mark, Departure::Gone, out);
        let score = if self.terms.abandon == Abandon::Draw { Score::Draw } else { Score::Loss };
        self.withdraw(now, mark, score, out);
    }

    fn depart(&mut self, mark: Mark, how: Departure, out: &mut Vec<Output>) {
        let seat = &mut self.seats[mark.index()];
        (seat.departure, seat.wants_rematch) = (Some(how), false);
        out.push(Output::Tell(ToClient::Left { mark, how }));
    }

    fn withdraw(&mut self, now: Time, mark: Mark, score: Score, out: &mut Vec<Output>) {
        let seat = &mut self.seats[mark.index()];
        (seat.score, seat.absence) = (Some(score), None);
        let was_mover = self.game.mover() == Some(mark);
        self.game.withdraw(mark);
        if self.finish_if_decided(out) {
            return;
        }
        match &mut self.phase {
            Phase::Playing { deadline } if was_mover => {
                *deadline = self.terms.turn_time.map(|time| now + time);
                out.push(Output::Tell(self.state(now, None)));
            }
            Phase::Paused { clock_left } if was_mover => *clock_left = self.terms.turn_time,
            _ => {}
        }
        self.resume_if_all_present(now, out);
    }

    fn resume_if_all_present(&mut self, now: Time, out: &mut Vec<Output>) {
        if let Phase::Paused { clock_left } = self.phase
            && self.absent().count() == 0
        {
            let least = self.terms.resume_time();
            self.phase = Phase::Playing { deadline: clock_left.map(|left| now + left.max(least)) };
            out.push(Output::Tell(self.state(now, None)));
        }
    }

    fn finish_if_decided(&mut self, out: &mut Vec<Output>) -> bool {
        let corners = self.game.variant().rule() == Rule::Corners;
        match self.game.outcome() {
            None => return false,
            Some(Outcome::Won(mark)) if corners => self.finish(Some(mark), Ending::Corners, out),
            Some(Outcome::Won(mark)) => self.finish(Some(mark), Ending::Line, out),
            Some(Outcome::LastLeft(mark)) => self.finish(Some(mark), Ending::Forfeit, out),
            Some(Outcome::Drawn) => self.finish(None, Ending::Full, out),
        }
        true
    }

    fn finish(&mut self, winner: Option<Mark>, ending: Ending, out: &mut Vec<Output>) {
        self.phase = Phase::Over { winner, ending };
        let mut seats = Vec::new();
        for (mark, seat) in Mark::all().zip(&mut self.seats) {
            out.extend(seat.absence.take().map(|_| Output::Missed(mark)));
            let score = *seat.score.get_or_insert(match winner {
                None => Score::Draw,
                Some(winner) if winner == mark => Score::Win,
                Some(_) => Score::Loss,
            });
            seats.push((seat.who.clone(), score));
        }
        out.push(Output::Tell(ToClient::Over { winner, ending }));
        let moves = self.game.moves().to_vec();
        out.push(Output::Finished(GameRecord { id: self.id, seats, moves, winner, ending }));
    }
}
