//! What the server says, and how the model follows it. Nothing in a message is trusted: text is made
//! printable, and whatever contradicts the model ends the client with an error.

use std::{collections::VecDeque, sync::Arc};

use tracing::trace;

use super::{
    AfterGame, Cause, Client, Event, Go, Life,
    model::{Countdown, Leader, Seat, Table},
    sentences,
};
use crate::{
    game::{Game, Mark, Move},
    protocol::{
        Abort, CHAT_LINES, Cells, DecodeError, Farewell, GameId, Message, Refusal, ToClient,
        ToServer, printable,
    },
    time::{Time, ms},
};

impl Client {
    pub(super) fn handle_message(&mut self, now: Time, bytes: &[u8]) {
        let understood = match ToClient::decode(bytes) {
            Ok(message) => {
                trace!(?message, "received");
                self.apply(now, message)
            }
            Err(DecodeError::UnknownTag(_)) => Some(()),
            Err(DecodeError::Malformed) => None,
        };
        if understood.is_none() {
            self.leave(now, Farewell::Absent, Cause::Failed(sentences::NONSENSE.into()));
        }
    }

    fn apply(&mut self, now: Time, message: ToClient) -> Option<()> {
        match message {
            ToClient::Welcome { instance, tournament, seated, variant, .. } => {
                self.model.variant = variant;
                self.model.round = tournament.then(|| self.model.round.unwrap_or(0));
                self.handle_welcome(now, instance, seated);
            }
            ToClient::Rating { points, rank, after } => {
                self.model.rating = Some((points, rank));
                if let (Some(table), Some((game, change))) = (&mut self.model.table, after) {
                    table.change = table.change.or((table.id == game).then_some(change));
                }
                self.events.push_back(Event::Rating { points, rank });
            }
            ToClient::Waiting => {
                self.model.table = None;
                self.events.push_back(Event::Waiting);
                self.become_signed_in(now);
            }
            ToClient::Game { id, variant, you, auto_move, rejoin_ms } => {
                let old = self.model.table.take().filter(|old| old.id == id);
                let table = self.model.table.insert(Table {
                    id,
                    you,
                    seats: vec![Seat::default(); variant.players().into()],
                    game: Game::new(variant),
                    mover: None,
                    clock: None,
                    pending: old.as_ref().and_then(|old| old.pending),
                    chat: VecDeque::new(),
                    result: None,
                    change: old.and_then(|old| old.change),
                    auto_move,
                    rejoin_time: ms(rejoin_ms.into()),
                });
                if you.index() >= table.seats.len() {
                    self.model.table = None;
                    return None;
                }
                self.events.push_back(Event::Game { id, variant });
            }
            ToClient::State { moved, turn, mover, clock_ms, cells } => {
                self.handle_board(moved, turn, &cells)?;
                self.handle_turn(now, mover, clock_ms)?;
            }
            ToClient::Aborted { why } => self.handle_aborted(now, why),
            ToClient::MoveRefused { game, turn, why } => {
                self.handle_move_refused(now, game, turn, why)
            }
            ToClient::Refused { why } => self.refuse(now, why),
            ToClient::TopRow { rank, points, name } => {
                let leader = Leader { rank, points, name: printable(&name) };
                if self.model.next_top.len() < 10 {
                    self.model.next_top.push(leader.clone());
                }
                self.events.push_back(Event::TopRow(leader));
            }
            ToClient::TopEnd => {
                self.model.top = std::mem::take(&mut self.model.next_top);
                self.events.push_back(Event::TopEnd);
            }
            ToClient::Synced => {
                if let Life::Settling { synced_at, .. } = &mut self.life {
                    synced_at.get_or_insert(now);
                }
            }
            ToClient::Round { number } => {
                self.model.round = Some(number);
                self.events.push_back(Event::Round(number));
            }
            ToClient::Tournament { verdict } => {
                self.model.verdict = Some(verdict);
                self.events.push_back(Event::Tournament(verdict));
                self.become_signed_in(now);
                self.finish(now, Farewell::Quit);
            }
            ToClient::Note { text } => self.note(now, printable(&text)),
            message => self.apply_to_table(now, message)?,
        }
        Some(())
    }

    fn apply_to_table(&mut self, now: Time, message: ToClient) -> Option<()> {
        let table = self.model.table.as_mut()?;
        let mut emit = |event| self.events.push_back(event);
        match message {
            ToClient::Seat { mark, rank, name } => {
                let seat = table.seats.get_mut(mark.index())?;
                (seat.rank, seat.name) = (rank, printable(&name));
                emit(Event::Seat { mark, rank, name: seat.name.clone() });
                if mark.index() + 1 == table.seats.len() {
                    emit(Event::You(table.you));
                }
            }
            ToClient::History { moves } => {
                table.mover = None;
                for played in moves {
                    table.game.replay(played).ok()?;
                    emit(Event::Moved(played));
                }
            }
            ToClient::Chat { mark, text } => {
                table.seats.get(mark.index())?;
                if table.chat.len() == CHAT_LINES {
                    table.chat.pop_front();
                }
                table.chat.push_back((mark, printable(&text)));
                emit(Event::Chat { mark, text: printable(&text) });
            }
            ToClient::Paused { mark, wait_ms } => {
                table.seats.get_mut(mark.index())?.absent_until = Some(now + ms(wait_ms.into()));
                (table.mover, table.clock) = (None, None);
                emit(Event::Paused { mark, wait_ms });
            }
            ToClient::Resumed { mark, rejoin_ms } => {
                table.seats.get_mut(mark.index())?.absent_until = None;
                if mark == table.you {
                    table.rejoin_time = ms(rejoin_ms.into());
                }
                emit(Event::Resumed(mark));
            }
            ToClient::Over { winner, ending } => {
                table.seats.get(winner.map_or(0, Mark::index))?;
                table.result = Some((winner, ending));
                (table.mover, table.clock, table.pending) = (None, None, None);
                table.seats.iter_mut().for_each(|seat| seat.absent_until = None);
                emit(Event::Over { winner, ending });
                let is_new = std::mem::replace(&mut self.last_finished, table.id) != table.id;
                self.games_finished += u32::from(is_new);
                self.after_game(now, true);
            }
            ToClient::Offer { mark } => {
                table.seats.get_mut(mark.index())?.wants_rematch = true;
                emit(Event::Offer(mark));
                self.after_game(now, false);
            }
            ToClient::Left { mark, how } => {
                let seat = table.seats.get_mut(mark.index())?;
                (seat.departure, seat.absent_until, seat.wants_rematch) = (Some(how), None, false);
                table.game.withdraw(mark);
                table.mover = table.mover.filter(|&mover| table.game.mover() == Some(mover));
                emit(Event::Left(mark));
                self.after_game(now, false);
            }
            _ => return None,
        }
        Some(())
    }

    fn handle_welcome(&mut self, now: Time, instance: u64, seated: bool) {
        let restarted = self.instance.replace(instance).is_some_and(|old| old != instance);
        self.model.next_top.clear();
        if seated {
            return;
        }
        if self.model.table.take().is_some_and(|table| table.is_playing()) && restarted {
            self.handle_aborted(now, Abort::Restart);
        }
        if !self.signed_in_ready {
            self.become_signed_in(now);
            // It may have become ready while its sign-in was on the way.
            if self.wants_a_game() {
                self.send(now, &ToServer::Find);
            }
        }
    }

    fn become_signed_in(&mut self, now: Time) {
        if !std::mem::replace(&mut self.signed_in, true) {
            let (variant, tournament) = (self.model.variant, self.model.round.is_some());
            self.events.push_back(Event::SignedIn { variant, tournament });
            if matches!(self.life, Life::Settling { .. }) {
                self.send(now, &ToServer::Sync);
            }
        }
    }

    fn handle_aborted(&mut self, now: Time, why: Abort) {
        self.model.table = None;
        self.model.show_note(now, sentences::abort(why));
        self.events.push_back(Event::Aborted(why));
    }

    fn handle_board(&mut self, moved: Option<Move>, turn: u16, cells: &Cells) -> Option<()> {
        let table = self.model.table.as_mut()?;
        table.mover = None;
        if let Some(played) = moved {
            table.game.replay(played).ok()?;
            self.events.push_back(Event::Moved(played));
        }
        if turn != table.turn() || *cells != Cells::pack(table.game.board()) {
            return None;
        }
        table.pending = table.pending.filter(|&(_, pending_turn)| pending_turn == turn);
        self.events.push_back(Event::State(table.game.board().clone()));
        Some(())
    }

    fn handle_turn(&mut self, now: Time, mover: Option<Mark>, clock_ms: u32) -> Option<()> {
        let table = self.model.table.as_mut()?;
        if mover.is_some() && mover != table.game.mover() {
            return None;
        }
        table.mover = mover;
        table.clock = (clock_ms > 0).then(|| Countdown::Until(now + ms(clock_ms.into())));
        self.events.extend(mover.map(|mark| Event::Turn { mark, clock_ms }));
        // A move that an earlier connection may have lost is sent again; its turn makes that safe.
        let (game, unsent) = (table.id, table.pending.filter(|_| !self.signed_in));
        if let Some((cell, turn)) = unsent {
            self.send(now, &ToServer::Move { game, turn, cell });
        }
        self.become_signed_in(now);
        self.call_for_move(now);
        Some(())
    }

    fn handle_move_refused(&mut self, now: Time, game: GameId, turn: u16, why: Refusal) {
        self.refuse(now, why);
        let current = |table: &&mut Table| (table.id, table.turn()) == (game, turn);
        if let Some(table) = self.model.table.as_mut().filter(current) {
            // A pending move was legal when it left, so these two refusals are of an earlier one.
            if !matches!(why, Refusal::Occupied | Refusal::OutOfRange) {
                table.pending = None;
            }
            // In a tournament there is no second try.
            if table.auto_move {
                self.call_for_move(now);
            }
        }
    }

    fn call_for_move(&mut self, now: Time) {
        let due = |table: &&Table| table.is_my_turn() && table.pending.is_none();
        if let Some(table) = self.model.table.as_ref().filter(due) {
            self.events.push_back(Event::Go(Go {
                id: table.id,
                game: Arc::new(table.game.clone()),
                time_left: table.clock.map(|clock| clock.left(now)),
                round_trip: self.dialer.quality().map(|q| q.round_trip).unwrap_or_default(),
            }));
        }
    }

    /// What a seat that nobody is asked about does next. `just_ended` is false for later news.
    fn after_game(&mut self, now: Time, just_ended: bool) {
        let free = self.model.round.is_none() && matches!(self.life, Life::Running);
        let over = |table: &&Table| free && table.result.is_some();
        let Some(table) = self.model.table.as_ref().filter(over) else { return };
        let offered = table.seats.iter().any(|seat| seat.wants_rematch);
        match self.config.after_game {
            AfterGame::Find { games } if just_ended => match games {
                Some(games) if self.games_finished >= games => self.finish(now, Farewell::Quit),
                _ => self.send(now, &ToServer::Find),
            },
            AfterGame::Follow if table.is_broken_up() => self.send(now, &ToServer::Find),
            AfterGame::Follow if offered && !table.seat(table.you).wants_rematch => {
                self.send(now, &ToServer::Rematch { game: table.id });
            }
            _ => {}
        }
    }
}
