//! When each command of a script takes effect: not before sign-in, and not before its `WAIT` is over.

use super::{Command, LineError, calls::Calls};
use crate::{
    client::{Event, Intent},
    protocol::{Farewell, Refusal},
    time::Time,
};

/// Which of `GO` and `WAIT` has come without the other.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Cue {
    #[default]
    Neither,
    /// A `WAIT` holds back all commands until the next `GO`.
    Waiting,
    /// A `GO` has come that no `MOVE` or `WAIT` has used, so a `WAIT` would end at once.
    Called,
}

/// Who gives the commands, as far as can be told.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Source {
    #[default]
    Unknown,
    /// It answers each `GO` once.
    Program,
    /// Taken for a program, unless the tournament turns out to be hosted.
    Entrant,
    /// A person answers only the latest `GO`, however often a pause has repeated it.
    HostedEntrant,
}

/// Turns one source of commands into intents, each at its time. It does no I/O.
///
/// Give it every event, and a command whenever it wants one. After either, and at `poll_timeout`,
/// drain `poll_intent`.
#[derive(Default)]
pub struct Script {
    source: Source,
    signed_in: bool,
    unavailable: bool,
    cue: Cue,
    /// For a program, each `MOVE` or `RESIGN` is matched to the `GO` that it answers. So one that arrives
    /// after its game has ended is not taken for the next game's. For anyone else this is empty.
    calls: Calls,
    /// The next command, until there is a server to send it to.
    held: Option<Result<Command, LineError>>,
}

impl Script {
    /// For a program that answers each `GO` with one `MOVE` or `RESIGN`.
    pub fn strict() -> Self {
        Self { source: Source::Program, ..Self::default() }
    }

    pub fn handle_event(&mut self, now: Time, event: &Event) {
        if matches!(self.source, Source::Program | Source::Entrant) {
            self.calls.handle_event(now, event);
        }
        match event {
            Event::SignedIn { tournament, .. } => {
                self.signed_in = true;
                if *tournament && self.source == Source::Unknown {
                    self.source = Source::Entrant;
                }
            }
            Event::Entered(_) if self.source != Source::Program => {
                (self.source, self.calls) = (Source::HostedEntrant, Calls::default());
            }
            Event::SignedOut => self.signed_in = false,
            Event::Unavailable => self.unavailable = true,
            Event::Available => self.unavailable = false,
            Event::Go(_) => {
                self.cue = if self.cue == Cue::Waiting { Cue::Neither } else { Cue::Called };
            }
            Event::Moved(_) | Event::Paused { .. } if self.cue == Cue::Called => {
                self.cue = Cue::Neither;
            }
            Event::Over { .. } | Event::Aborted(_) => self.cue = Cue::Neither,
            _ => {}
        }
    }

    pub fn is_signed_in(&self) -> bool {
        self.signed_in
    }

    pub fn wants_command(&self) -> bool {
        self.held.is_none() && self.cue != Cue::Waiting
    }

    /// Call this only when [`Self::wants_command`].
    pub fn handle_command(&mut self, command: Result<Command, LineError>) {
        self.held = Some(command);
    }

    /// When a program that goes on ignoring its `GO` is taken to have hung. While a command is held
    /// there is no such time, since the answer may be waiting behind it.
    pub fn hung_at(&self) -> Option<Time> {
        self.calls.hung_at().filter(|_| self.held.is_none())
    }

    /// Whether any `GO` has had no answer.
    pub fn owes_answer(&self) -> bool {
        !self.calls.is_empty()
    }

    pub fn poll_timeout(&self) -> Option<Time> {
        self.calls.poll_timeout()
    }

    pub fn poll_intent(&mut self, now: Time) -> Option<Intent> {
        self.carry_out_command().or_else(|| self.calls.poll_fallback(now))
    }

    fn carry_out_command(&mut self) -> Option<Intent> {
        let connected = self.signed_in && !self.unavailable;
        let may_take_effect =
            |held: &mut _| connected || (self.unavailable && *held == Ok(Command::Quit));
        Some(match self.held.take_if(may_take_effect)? {
            Ok(Command::Wait) => {
                self.cue = if self.cue == Cue::Called { Cue::Neither } else { Cue::Waiting };
                return None;
            }
            Ok(Command::Move { cell, turn }) => {
                self.cue = Cue::Neither;
                self.calls.answer_with_move(cell, turn)
            }
            Ok(Command::Chat(text)) => Intent::Chat(text),
            Ok(Command::Resign) => self.calls.answer_with_resignation().unwrap_or_else(|| {
                let text = "That resignation was for an earlier game.".into();
                Intent::Complain { code: Refusal::NoGame.word(), text }
            }),
            Ok(Command::Rematch) => Intent::Rematch,
            Ok(Command::Find) => Intent::Find,
            Ok(Command::Top) => Intent::Top,
            Ok(Command::Lobby(intent)) => Intent::Lobby(intent),
            Ok(Command::Quit) => Intent::Finish(Farewell::Quit),
            Err(error) => Intent::Complain { code: error.word(), text: error.to_string() },
        })
    }
}

#[cfg(test)]
mod tests {
    use std::{sync::Arc, time::Duration};

    use super::*;
    use crate::{
        client::Go,
        game::{Cell, Game, Variant},
        protocol::{GameId, Stage, TournamentFormat, TournamentStatus},
    };

    const SIGNED_IN: Event = Event::SignedIn { variant: Variant::CLASSIC, tournament: false };

    fn go(game: u64) -> Event {
        let (id, game) = (GameId(game), Arc::new(Game::new(Variant::CLASSIC)));
        Event::Go(Go { id, game, time_left: None, bank: None, round_trip: Duration::ZERO })
    }

    fn say(script: &mut Script, line: &str) -> Option<Intent> {
        script.handle_command(line.parse());
        script.poll_intent(Time::ZERO)
    }

    #[test]
    fn a_command_is_held_until_sign_in_but_quit_does_not_wait_for_a_lost_server() {
        let mut script = Script::default();
        assert_eq!(say(&mut script, "TOP"), None);
        script.handle_event(Time::ZERO, &SIGNED_IN);
        assert_eq!(script.poll_intent(Time::ZERO), Some(Intent::Top));
        script.handle_event(Time::ZERO, &Event::Unavailable);
        assert_eq!(say(&mut script, "QUIT"), Some(Intent::Finish(Farewell::Quit)));
    }

    #[test]
    fn each_go_ends_one_wait_whichever_comes_first() {
        let mut script = Script::default();
        script.handle_event(Time::ZERO, &SIGNED_IN);
        script.handle_event(Time::ZERO, &go(1));
        say(&mut script, "WAIT");
        assert!(script.wants_command());
        say(&mut script, "WAIT");
        assert!(!script.wants_command());
        script.handle_event(Time::ZERO, &go(1));
        assert!(script.wants_command());
    }

    #[test]
    fn in_a_hosted_tournament_a_person_need_not_answer_a_repeated_go_twice() {
        let entered = Event::Entered(TournamentStatus {
            code: "cup".into(),
            format: TournamentFormat::Swiss,
            variant: Variant::CLASSIC,
            stage: Stage::Round,
            round: 1,
            rounds: 3,
            entrants: 2,
            games_left: 1,
            break_ms: 0,
        });
        let signed_in = Event::SignedIn { variant: Variant::CLASSIC, tournament: true };
        let events = [signed_in.clone(), go(1), entered, signed_in, go(1)];
        for (mut script, owes_answer) in [(Script::default(), false), (Script::strict(), true)] {
            events.iter().for_each(|event| script.handle_event(Time::ZERO, event));
            say(&mut script, "MOVE 0 0");
            assert_eq!(script.owes_answer(), owes_answer);
        }
    }

    #[test]
    fn a_strict_script_s_late_move_names_the_game_that_called_for_it() {
        let mut script = Script::strict();
        [SIGNED_IN, go(1), go(2)].iter().for_each(|event| script.handle_event(Time::ZERO, event));
        let late = Intent::Move { cell: Cell::new(0, 0), game: Some(GameId(1)), turn: Some(0) };
        assert_eq!(say(&mut script, "MOVE 0 0"), Some(late));
    }
}
