//! Whatever plays a seat when no person does: a built-in bot, a program, or a Gomocup engine.

mod child;
mod engine;
mod exec;
mod reaper;

use std::{path::PathBuf, time::Duration};

use rand::RngExt;
use tracing::error;

use super::{
    Event, Go, Intent,
    driver::{Events, Intents},
};
use crate::{
    game::{Cell, bot},
    net::io::entropy,
    time::{ms, secs},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Bot {
    Standard,
    Random,
}

#[derive(Clone, Debug)]
pub enum Pilot {
    /// With the least time that it takes over a move.
    Bot(Bot, Duration),
    /// A program and its arguments. It speaks the line protocol.
    Exec(Vec<String>),
    Engine(PathBuf),
}

impl Pilot {
    /// Whether the seat may be matched before this pilot has asked for that.
    pub fn is_ready_at_once(&self) -> bool {
        !matches!(self, Self::Engine(_))
    }

    /// Plays until the client ends. A child's stderr is dropped if `quiet`.
    pub async fn fly(self, mut events: Events, intents: Intents, quiet: bool) {
        let result = match self {
            Self::Bot(kind, think) => return play_bot(kind, think, events, intents).await,
            Self::Exec(words) => exec::play(&words, &mut events, &intents, quiet).await,
            Self::Engine(path) => engine::play(&path, &mut events, &intents, quiet).await,
        };
        match result {
            Ok(()) => {}
            // The tournament has removed the seat, and the client exits as any entrant does.
            Err(Failure::TooLate(why)) => error!("{why}"),
            Err(Failure::Broken(why)) => drop(intents.send(Intent::Fail(why)).await),
        }
    }
}

enum Failure {
    Broken(String),
    TooLate(String),
}

impl From<String> for Failure {
    fn from(why: String) -> Self {
        Self::Broken(why)
    }
}

impl Go {
    fn answer(&self, cell: Cell) -> Intent {
        Intent::Move { cell, game: Some(self.id), turn: Some(self.turn()) }
    }

    /// When a child that has not answered is taken to have hung: a little after the clock, so that a
    /// tournament's verdict comes first.
    fn patience(&self) -> Duration {
        self.time_left.map_or(secs(60), |left| left + self.round_trip + ms(500))
    }
}

async fn play_bot(kind: Bot, think: Duration, mut events: Events, intents: Intents) {
    let mut rng = entropy();
    while let Some(event) = events.recv().await {
        let Event::Go(go) = event else { continue };
        let (game, roll) = (go.game.clone(), rng.random());
        let choice = tokio::task::spawn_blocking(move || match kind {
            Bot::Standard => bot::standard(&game),
            Bot::Random => bot::random(&game, roll),
        });
        if !think.is_zero() && tokio::time::timeout(think, intents.closed()).await.is_ok() {
            return;
        }
        if let Ok(Some(cell)) = choice.await {
            // If the client has ended, so have its events.
            let _ = intents.send(go.answer(cell)).await;
        }
    }
}
