//! What a player wants, and how the client acts on it.

use rand::RngExt;

use super::{Cause, Client, Life, model::Countdown, sentences};
use crate::{
    game::{Cell, bot},
    protocol::{ChatText, Farewell, GameId, Refusal, ToServer},
    time::Time,
};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Intent {
    /// A person's choice of cell. It is judged here first, since a slip would end their tournament.
    Place(Cell),
    /// A program's move, sent unjudged. The game and turn default to the current ones.
    Move {
        cell: Cell,
        game: Option<GameId>,
        turn: Option<u16>,
    },
    Chat(String),
    Resign,
    Rematch,
    Find,
    Top,
    /// Leaves at once: `Quit` forfeits, and `Absent` pauses the game.
    Leave(Farewell),
    /// Leaves once the server has answered everything so far.
    Finish(Farewell),
    /// Reports input that could not be understood, in order with the other events.
    Complain {
        code: &'static str,
        text: String,
    },
    /// Leaves as an absence, because whatever plays this seat has broken.
    Fail(String),
}

impl Client {
    pub fn handle_intent(&mut self, now: Time, intent: Intent) {
        let table = self.model.table.as_ref();
        let (current, current_turn) =
            table.map(|table| (table.id, table.turn())).unwrap_or_default();
        match intent {
            Intent::Leave(farewell) => self.leave(now, farewell, Cause::Done),
            _ if !matches!(self.life, Life::Running) => {}
            Intent::Fail(why) => self.leave(now, Farewell::Absent, Cause::Failed(why)),
            Intent::Finish(farewell) => self.finish(now, farewell),
            Intent::Complain { code, text } => self.complain(now, code, text),
            Intent::Place(cell) => self.place(now, cell),
            Intent::Move { cell, game, turn } => {
                self.send_move(now, game.unwrap_or(current), turn.unwrap_or(current_turn), cell);
            }
            Intent::Chat(text) => match text.parse::<ChatText>() {
                Ok(text) => self.request(now, &ToServer::Chat { game: current, text: text.into() }),
                Err(why) => self.refuse(now, why),
            },
            Intent::Resign => self.request(now, &ToServer::Resign { game: current }),
            Intent::Rematch => self.request(now, &ToServer::Rematch { game: current }),
            Intent::Top => self.request(now, &ToServer::Top),
            Intent::Find => {
                // The first from a seat that was not ready says only that it now is.
                let is_free = self.signed_in && self.model.table.is_none();
                if std::mem::replace(&mut self.config.ready, true) || is_free {
                    self.request(now, &ToServer::Find);
                }
            }
        }
        self.settle(now);
    }

    pub(super) fn finish(&mut self, now: Time, farewell: Farewell) {
        if farewell == Farewell::Quit && self.model.unavailable_until.is_some() {
            self.leave(now, farewell, Cause::Done);
        } else if matches!(self.life, Life::Running) {
            self.life = Life::Settling { farewell, synced_at: None, since: now };
            if self.signed_in {
                self.send(now, &ToServer::Sync);
            }
        }
    }

    pub(super) fn refuse(&mut self, now: Time, why: Refusal) {
        self.complain(now, why.word(), sentences::refusal(why).into());
    }

    fn request(&mut self, now: Time, message: &ToServer) {
        if self.signed_in {
            self.send(now, message);
        } else {
            self.complain(now, "unavailable", sentences::NOT_CONNECTED.into());
        }
    }

    fn place(&mut self, now: Time, cell: Cell) {
        let Some(table) = self.model.table.as_ref().filter(|table| table.is_playing()) else {
            return self.refuse(now, Refusal::NoGame);
        };
        match table.game.check(table.you, cell) {
            _ if table.pending.is_some() => {}
            _ if table.mover.is_none() => self.refuse(now, Refusal::Paused),
            Err(illegal) => self.refuse(now, illegal.into()),
            Ok(()) => {
                self.model.note = None;
                self.send_move(now, table.id, table.turn(), cell);
            }
        }
    }

    /// With no connection a legal move stays pending, and is sent after the next snapshot.
    pub(super) fn send_move(&mut self, now: Time, game: GameId, turn: u16, cell: Cell) {
        if let Some(table) = &mut self.model.table
            && (game, turn) == (table.id, table.turn())
            && table.is_my_turn()
            && table.game.check(table.you, cell).is_ok()
        {
            table.pending.get_or_insert((cell, turn));
            if !self.signed_in {
                return;
            }
        }
        self.request(now, &ToServer::Move { game, turn, cell });
    }

    pub(super) fn auto_move_at(&self) -> Option<Time> {
        let table = self.model.table.as_ref()?;
        let due = table.auto_move && table.is_my_turn() && table.pending.is_none();
        let due = due && !matches!(self.life, Life::Leaving(_));
        match table.clock? {
            Countdown::Until(deadline) if due => Some(deadline),
            _ => None,
        }
    }

    pub(super) fn move_at_random(&mut self, now: Time) {
        let Some(table) = &self.model.table else { return };
        let cell = bot::random(&table.game, self.rng.random()).expect("a mover has a move");
        self.send_move(now, table.id, table.turn(), cell);
        self.note(now, "Time ran out, so a random cell was played for you.".into());
    }
}
