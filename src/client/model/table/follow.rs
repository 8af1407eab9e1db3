//! How a table follows the server's messages.

use std::{collections::VecDeque, time::Duration};

use super::{ChatLine, Forfeit, GameResult, Pause, PendingMove, Seat, Table};
use crate::{
    client::{
        event::Event,
        model::{Contradiction, countdown::Countdown},
    },
    game::{Cell, Mark, Move},
    protocol::{CHAT_LINES, Cells, Departure, GameId, Refusal, ToClient, printable},
    time::{Time, ms},
};

impl Table {
    /// Whether `message` is one that [`Self::apply`] follows.
    pub(in crate::client::model) fn is_concerned_by(message: &ToClient) -> bool {
        use ToClient::*;
        matches!(
            message,
            Seat { .. }
                | History { .. }
                | Banks { .. }
                | State { .. }
                | Chat { .. }
                | Paused { .. }
                | Resumed { .. }
                | Over { .. }
                | Offer { .. }
                | Proposed { .. }
                | Left { .. }
                | Away { .. }
        )
    }

    /// Follows a message that concerns this table alone.
    pub(in crate::client::model) fn apply(
        &mut self,
        now: Time,
        message: &ToClient,
        events: &mut VecDeque<Event>,
    ) -> Result<(), Contradiction> {
        match *message {
            ToClient::Seat { mark, rank, ref name } => {
                let name = printable(name);
                let seat = self.seat_mut(mark)?;
                seat.rank = rank;
                // Outside a snapshot, a seat comes again when the host renames its player.
                let is_snapshot = std::mem::replace(&mut seat.name, name.clone()).is_empty();
                events.push_back(Event::Seat { mark, rank, name });
                let is_last_seat = mark.index() + 1 == self.seats.len();
                if is_snapshot && is_last_seat {
                    events.push_back(if self.is_watched {
                        Event::Watching
                    } else {
                        Event::You(self.you)
                    });
                }
            }
            ToClient::History { ref moves } => self.replay(moves, events)?,
            ToClient::State { moved, turn, mover, clock_ms, ref cells } => {
                self.replay(moved.as_slice(), events)?;
                self.confirm_board(turn, cells)?;
                events.push_back(Event::State(self.game.board().clone()));
                self.start_turn(now, mover, clock_ms)?;
                self.is_halted = moved.is_none() && mover.is_none();
                if let Some(mark) = mover {
                    events.extend(self.bank_events(now));
                    events.push_back(Event::Turn { mark, clock_ms });
                }
            }
            ToClient::Banks { ms: ref amounts } => self.set_banks(now, amounts)?,
            ToClient::Chat { mark, ref text } => {
                self.check_seat(mark)?;
                let text = printable(text);
                if self.chat.len() == CHAT_LINES {
                    self.chat.pop_front();
                }
                self.chat.push_back(ChatLine { mark, text: text.clone() });
                events.push_back(Event::Chat { mark, text });
            }
            ToClient::Paused { mark, wait_ms } => {
                self.wait_for(now, mark, ms(wait_ms.into()))?;
                events.push_back(Event::Paused { mark, wait_ms });
            }
            ToClient::Resumed { mark, rejoin_ms } => {
                self.seat_mut(mark)?.absent_until = None;
                if mark == self.you {
                    self.rejoin_time = ms(rejoin_ms.into());
                }
                events.push_back(Event::Resumed(mark));
            }
            ToClient::Over { winner, ending } => {
                self.stop_banks(now);
                self.end_game(GameResult { winner, ending })?;
                events.push_back(Event::Over { winner, ending });
            }
            ToClient::Offer { mark } => {
                self.seat_mut(mark)?.wants_rematch = true;
                events.push_back(Event::Offer(mark));
            }
            ToClient::Proposed { mark } => {
                self.seat_mut(mark)?.offers_draw = true;
                events.push_back(Event::Proposed(mark));
            }
            ToClient::Left { mark, how } => {
                self.withdraw(mark, how)?;
                events.push_back(Event::Left(mark));
            }
            ToClient::Away { mark, is_away } => {
                self.seat_mut(mark)?.is_away = is_away;
                events.push_back(if is_away { Event::Away(mark) } else { Event::Back(mark) });
            }
            _ => return Err(Contradiction),
        }
        Ok(())
    }

    /// Makes a move pending, unless one already is. Returns whether it is legal here and now.
    pub(in crate::client::model) fn hold_move(
        &mut self,
        game: GameId,
        turn: u16,
        cell: Cell,
    ) -> bool {
        let is_legal = self.is_at(game, turn) && self.is_my_turn() && self.check_move(cell).is_ok();
        if is_legal {
            self.pending.get_or_insert(PendingMove { cell, turn });
        }
        is_legal
    }

    pub(in crate::client::model) fn handle_move_refused(
        &mut self,
        game: GameId,
        turn: u16,
        why: Refusal,
    ) {
        // The pending move was legal when it left, so a bad cell is some earlier move's fault.
        let is_bad_cell = matches!(why, Refusal::Occupied | Refusal::OutOfRange);
        if self.is_at(game, turn) && !is_bad_cell {
            self.pending = None;
        }
    }

    pub(in crate::client::model) fn check_seat(&self, mark: Mark) -> Result<(), Contradiction> {
        if mark.index() < self.seats.len() { Ok(()) } else { Err(Contradiction) }
    }

    fn seat_mut(&mut self, mark: Mark) -> Result<&mut Seat, Contradiction> {
        self.seats.get_mut(mark.index()).ok_or(Contradiction)
    }

    /// Nobody is to move afterwards, until the server says who is.
    fn replay(
        &mut self,
        moves: &[Move],
        events: &mut VecDeque<Event>,
    ) -> Result<(), Contradiction> {
        self.mover = None;
        for &played in moves {
            self.game.replay(played).map_err(|_| Contradiction)?;
            // A move by someone who has offered no draw turns down those who have.
            if !self.seat(played.mark).offers_draw {
                self.seats.iter_mut().for_each(|seat| seat.offers_draw = false);
            }
            events.push_back(Event::Moved(played));
        }
        Ok(())
    }

    /// Checks our board against the server's, and forgets a pending move whose turn has passed.
    fn confirm_board(&mut self, turn: u16, cells: &Cells) -> Result<(), Contradiction> {
        if turn != self.turn() || *cells != Cells::pack(self.game.board()) {
            return Err(Contradiction);
        }
        self.pending = self.pending.filter(|pending| pending.turn == turn);
        Ok(())
    }

    fn start_turn(
        &mut self,
        now: Time,
        mover: Option<Mark>,
        clock_ms: u32,
    ) -> Result<(), Contradiction> {
        if mover.is_some() && mover != self.game.mover() {
            return Err(Contradiction);
        }
        if mover.is_none() {
            self.stop_banks(now);
        }
        self.mover = mover;
        self.pause.take_if(|_| mover.is_some());
        self.clock = (clock_ms > 0).then(|| Countdown::Stopped(ms(clock_ms.into())));
        self.running_clocks().for_each(|clock| *clock = clock.restarted(now));
        Ok(())
    }

    /// They stand until the `State` that follows says whose runs.
    fn set_banks(&mut self, now: Time, amounts_ms: &[u32]) -> Result<(), Contradiction> {
        if amounts_ms.len() != self.seats.len() {
            return Err(Contradiction);
        }
        for (seat, &amount_ms) in self.seats.iter_mut().zip(amounts_ms) {
            let amount = ms(amount_ms.into());
            if let Some(running @ Countdown::Until(_)) = seat.bank {
                self.increment = amount.saturating_sub(running.left(now));
            }
            seat.bank = Some(Countdown::Stopped(amount));
        }
        Ok(())
    }

    fn stop_banks(&mut self, now: Time) {
        for bank in self.seats.iter_mut().filter_map(|seat| seat.bank.as_mut()) {
            *bank = bank.stopped(now);
        }
    }

    fn bank_events(&self, now: Time) -> impl Iterator<Item = Event> {
        let event = move |(mark, seat): (Mark, &Seat)| {
            Some(Event::Bank { mark, left: seat.bank?.left(now) })
        };
        Mark::all().zip(&self.seats).filter_map(event)
    }

    fn wait_for(&mut self, now: Time, mark: Mark, wait: Duration) -> Result<(), Contradiction> {
        self.seat_mut(mark)?.absent_until = Some(now + wait);
        self.pause.get_or_insert(match self.mover {
            Some(_) => Pause::Absence,
            // A watcher is not told how long an absence may last.
            None if wait > self.rejoin_time && !self.is_watched => Pause::Restart,
            None => Pause::Unknown,
        });
        self.mover = None;
        self.clock = None;
        self.stop_banks(now);
        Ok(())
    }

    fn end_game(&mut self, result: GameResult) -> Result<(), Contradiction> {
        if let Some(winner) = result.winner {
            // A snapshot tells of a winner's leaving before it tells of the win.
            self.seat_mut(winner)?.forfeit = None;
        }
        self.result = Some(result);
        self.pause = None;
        self.mover = None;
        self.clock = None;
        self.pending = None;
        for seat in &mut self.seats {
            seat.absent_until = None;
            seat.offers_draw = false;
        }
        Ok(())
    }

    fn withdraw(&mut self, mark: Mark, how: Departure) -> Result<(), Contradiction> {
        let forfeit = match how {
            Departure::Gone if self.result.is_some() || self.game.outcome().is_some() => None,
            Departure::Gone => Some(Forfeit::Left),
            Departure::Resigned if !self.has_vague_forfeits => Some(Forfeit::Resigned),
            Departure::OutOfTime => Some(Forfeit::OutOfTime),
            Departure::BadMove => Some(Forfeit::BadMove),
            Departure::Silent => Some(Forfeit::Silent),
            Departure::Resigned | Departure::Other(_) => Some(Forfeit::Unexplained),
        };
        if mark == self.you {
            self.pending = None;
        }
        let seat = self.seat_mut(mark)?;
        seat.departure = Some(how);
        seat.forfeit = seat.forfeit.or(forfeit);
        seat.is_away &= how != Departure::Gone;
        seat.absent_until = None;
        seat.wants_rematch = false;
        seat.offers_draw = false;
        self.game.withdraw(mark);
        if self.mover != self.game.mover() {
            self.mover = None;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game::Variant;

    const GAME: GameId = GameId(1);

    fn my_turn() -> Table {
        Table { mover: Some(Mark::X), ..Table::new(GAME, Variant::CLASSIC, Mark::X) }
    }

    fn apply(table: &mut Table, message: &ToClient) -> Result<(), Contradiction> {
        table.apply(Time::ZERO, message, &mut VecDeque::new())
    }

    #[test]
    fn only_the_first_legal_move_for_this_turn_is_held() {
        let mut table = my_turn();
        assert!(!table.hold_move(GameId(2), 0, Cell::new(0, 0)));
        assert!(!table.hold_move(GAME, 1, Cell::new(0, 0)));
        assert!(!table.hold_move(GAME, 0, Cell::new(3, 0)));
        assert!(table.hold_move(GAME, 0, Cell::new(1, 1)));
        assert!(table.hold_move(GAME, 0, Cell::new(2, 2)));
        assert_eq!(table.pending, Some(PendingMove { cell: Cell::new(1, 1), turn: 0 }));
    }

    #[test]
    fn a_pending_move_outlives_the_refusal_of_a_bad_cell_but_not_of_itself() {
        let mut table = my_turn();
        table.hold_move(GAME, 0, Cell::new(1, 1));
        table.handle_move_refused(GAME, 0, Refusal::OutOfRange);
        assert!(table.pending.is_some());
        table.handle_move_refused(GAME, 0, Refusal::Paused);
        assert!(table.pending.is_none());
    }

    #[test]
    fn a_board_mover_or_seat_that_cannot_be_is_a_contradiction() {
        let state = |mover, first_byte| ToClient::State {
            moved: None,
            turn: 0,
            mover: Some(mover),
            clock_ms: 0,
            cells: Cells(vec![first_byte, 0, 0, 0, 0]),
        };
        let third_seat = ToClient::Offer { mark: Mark::all().nth(2).unwrap() };
        assert_eq!(apply(&mut my_turn(), &state(Mark::X, 0)), Ok(()));
        for message in [state(Mark::O, 0), state(Mark::X, 0x10), third_seat] {
            assert_eq!(apply(&mut my_turn(), &message), Err(Contradiction), "{message:?}");
        }
    }

    #[test]
    fn chat_keeps_the_newest_lines() {
        let mut table = my_turn();
        for number in 0..=CHAT_LINES {
            apply(&mut table, &ToClient::Chat { mark: Mark::O, text: number.to_string() }).unwrap();
        }
        assert_eq!((table.chat.len(), table.chat[0].text.as_str()), (CHAT_LINES, "1"));
    }
}
