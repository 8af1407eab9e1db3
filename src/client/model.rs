//! What a client knows. Plain data, which a front end gets a copy of.

use std::{collections::VecDeque, time::Duration};

use super::Config;
use crate::{
    game::{Cell, Game, Mark, Variant},
    net::Quality,
    protocol::{Departure, Ending, GameId, Name, Verdict},
    time::{Time, secs},
};

const NOTE_TIME: Duration = secs(6);

#[derive(Clone, Debug)]
pub struct Model {
    pub name: Name,
    pub room: Option<Name>,
    /// What is being waited for.
    pub variant: Variant,
    /// Points and rank.
    pub rating: Option<(u32, u32)>,
    pub table: Option<Table>,
    pub top: Vec<Leader>,
    /// The rows of a top ten that is still arriving.
    pub(super) next_top: Vec<Leader>,
    /// A sentence, and when to stop showing it.
    pub note: Option<(String, Time)>,
    /// When the client gives up on a server that it cannot hear.
    pub unavailable_until: Option<Time>,
    pub quality: Option<Quality>,
    /// In a tournament, its current round; 0 before the first.
    pub round: Option<u32>,
    pub verdict: Option<Verdict>,
    /// The server has turned this client away, for the reason in `note`.
    pub refused: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Leader {
    pub rank: u32,
    pub points: u32,
    pub name: String,
}

#[derive(Clone, Debug)]
pub struct Table {
    pub id: GameId,
    pub you: Mark,
    /// One for each mark of the variant.
    pub seats: Vec<Seat>,
    /// As the server has confirmed it.
    pub game: Game,
    /// `None` while the game is paused or over.
    pub mover: Option<Mark>,
    pub clock: Option<Countdown>,
    /// A move of ours that the server has not yet answered, and its turn.
    pub pending: Option<(Cell, u16)>,
    pub chat: VecDeque<(Mark, String)>,
    pub result: Option<(Option<Mark>, Ending)>,
    /// The points gained or lost, once they are stored.
    pub change: Option<i32>,
    pub auto_move: bool,
    pub rejoin_time: Duration,
}

#[derive(Clone, Debug, Default)]
pub struct Seat {
    pub name: String,
    pub rank: u32,
    pub absent_until: Option<Time>,
    pub departure: Option<Departure>,
    pub wants_rematch: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Countdown {
    Until(Time),
    Stopped(Duration),
}

impl Countdown {
    pub fn left(self, now: Time) -> Duration {
        match self {
            Self::Until(deadline) => deadline - now,
            Self::Stopped(left) => left,
        }
    }
}

impl Model {
    pub fn new(config: &Config) -> Self {
        Self {
            name: config.name.clone(),
            room: config.room.clone(),
            variant: config.wish.over(Variant::CLASSIC).unwrap_or(Variant::CLASSIC),
            rating: None,
            table: None,
            top: Vec::new(),
            next_top: Vec::new(),
            note: None,
            unavailable_until: None,
            quality: None,
            round: None,
            verdict: None,
            refused: false,
        }
    }

    pub(super) fn show_note(&mut self, now: Time, text: &str) {
        self.note = Some((text.into(), now + NOTE_TIME));
    }
}

impl Table {
    /// The number of moves made.
    pub fn turn(&self) -> u16 {
        self.game.moves().len() as u16
    }

    pub fn is_my_turn(&self) -> bool {
        self.mover == Some(self.you)
    }

    /// Whether the game goes on, with this player in it.
    pub fn is_playing(&self) -> bool {
        self.result.is_none() && self.seat(self.you).departure.is_none()
    }

    pub fn seat(&self, mark: Mark) -> &Seat {
        &self.seats[mark.index()]
    }

    /// Whether anyone has left the table, which rules out a rematch.
    pub fn is_broken_up(&self) -> bool {
        self.seats.iter().any(|seat| seat.departure == Some(Departure::Gone))
    }

    pub(super) fn stop_clock(&mut self, now: Time) {
        self.clock = self.clock.map(|clock| Countdown::Stopped(clock.left(now)));
    }

    pub(super) fn restart_clock(&mut self, now: Time) {
        self.clock = self.clock.map(|clock| Countdown::Until(now + clock.left(now)));
    }
}
