//! What one server asks of all the others, and what each answers.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{
    protocol::{
        GameDetails, GameId, LiveGame, Name, Page, PlayerDetails, PlayerRow, ServerStatus,
        StandingRow, TournamentStatus,
    },
    server::{
        glimpse::{Glimpse, Overview},
        ids::Epoch,
        privacy::Viewer,
    },
};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Inquiry {
    Players,
    Games(Viewer),
    Tournaments {
        limit: usize,
    },
    /// The code is as it was typed.
    Standings {
        code: String,
    },
    /// Which of these folded names are signed in.
    Whereabouts(Vec<Arc<str>>),
    /// A glimpse of it, if it is in progress and is for this viewer.
    Game(GameId, Viewer),
    Overview {
        code: Option<Name>,
        most_games: usize,
        most_names: usize,
    },
    /// This and the rest are the host's.
    Status,
    PlayerPage {
        from: u64,
    },
    GamePage {
        from: u64,
    },
    /// The only one that changes anything: everybody is sent the note.
    Tell {
        note: String,
    },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Finding {
    Players {
        rows: Vec<PlayerRow>,
        count: usize,
    },
    Games {
        games: Vec<LiveGame>,
        count: usize,
    },
    Tournaments(Vec<TournamentStatus>),
    Standings(TournamentStatus, Vec<StandingRow>),
    SignedIn(Vec<Arc<str>>),
    Glimpse(Box<Glimpse>),
    Overview(Box<Overview>),
    Status(ServerStatus),
    PlayerPage(Page<PlayerDetails>),
    GamePage(Vec<GameDetails>),
    /// How many players were.
    Told(usize),
}

/// From each server that found anything.
pub type Findings = Vec<(Epoch, Finding)>;
