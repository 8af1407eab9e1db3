use std::collections::VecDeque;

use super::{Command, LineError};
use crate::{
    client::{Event, Intent},
    protocol::{Farewell, GameId},
};

/// More unanswered calls than this come from a program that answers none.
const MAX_CALLS: usize = 16;

/// Turns one source of commands into intents, each at its time.
#[derive(Default)]
pub struct Script {
    /// Every `GO` gets one `MOVE`, since nobody moves for this seat. A move that crosses the start of
    /// the next game can so be kept out of it.
    strict: bool,
    signed_in: bool,
    unavailable: bool,
    waiting: bool,
    /// A `GO` has come that no `MOVE` or `WAIT` has used.
    called: bool,
    unanswered: VecDeque<(GameId, u16)>,
    held: Option<Result<Command, LineError>>,
}

impl Script {
    /// For a program that answers each `GO` with one `MOVE`.
    pub fn strict() -> Self {
        Self { strict: true, ..Self::default() }
    }

    pub fn handle_event(&mut self, event: &Event) {
        match event {
            Event::SignedIn { tournament, .. } => {
                self.signed_in = true;
                self.strict |= tournament;
            }
            Event::SignedOut => self.signed_in = false,
            Event::Unavailable => self.unavailable = true,
            Event::Available => self.unavailable = false,
            Event::Go(go) => {
                self.called = !std::mem::take(&mut self.waiting);
                if self.strict && self.unanswered.len() < MAX_CALLS {
                    self.unanswered.push_back((go.id, go.turn()));
                }
            }
            Event::Moved(_) | Event::Paused { .. } => self.called = false,
            Event::Over { .. } | Event::Aborted(_) => (self.waiting, self.called) = (false, false),
            _ => {}
        }
    }

    pub fn is_signed_in(&self) -> bool {
        self.signed_in
    }

    pub fn wants_command(&self) -> bool {
        self.held.is_none() && !self.waiting
    }

    /// Call this only when [`Self::wants_command`].
    pub fn handle_command(&mut self, command: Result<Command, LineError>) {
        self.held = Some(command);
    }

    pub fn poll_intent(&mut self) -> Option<Intent> {
        let connected = self.signed_in && !self.unavailable;
        let may_go = |held: &mut _| connected || (self.unavailable && *held == Ok(Command::Quit));
        Some(match self.held.take_if(may_go)? {
            Ok(Command::Wait) => {
                self.waiting = !std::mem::take(&mut self.called);
                return None;
            }
            Ok(Command::Move { cell, turn }) => {
                self.called = false;
                let (game, called_turn) = self.unanswered.pop_front().unzip();
                Intent::Move { cell, game, turn: turn.or(called_turn) }
            }
            Ok(Command::Chat(text)) => Intent::Chat(text),
            Ok(Command::Resign) => Intent::Resign,
            Ok(Command::Rematch) => Intent::Rematch,
            Ok(Command::Find) => Intent::Find,
            Ok(Command::Top) => Intent::Top,
            Ok(Command::Quit) => Intent::Finish(Farewell::Quit),
            Err(error) => Intent::Complain { code: error.word(), text: error.to_string() },
        })
    }
}
