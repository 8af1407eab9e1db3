//! What can be asked of the archive.

use std::sync::Arc;

use super::{
    batch::ArchivedGame,
    error::ReadError,
    host_query::{HostAnswer, HostQuery},
    traits::Archive,
};
use crate::{
    protocol::{GameId, LIST_ROWS},
    server::privacy::Viewer,
};

/// How far back a history looks for games that its viewer may see.
const MAX_GAMES_READ: usize = 1000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Query {
    /// Of this folded name.
    History(Arc<str>, Viewer),
    Game(GameId, Viewer),
    Host(HostQuery),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Answer {
    History(Vec<ArchivedGame>),
    Game(Option<ArchivedGame>),
    Host(HostAnswer),
}

impl Query {
    /// A tournament's code is listed for all to see. So it must not open the games of a private room
    /// that had the same code earlier.
    pub fn without_codes(mut self, mut is_public: impl FnMut(&Arc<str>) -> bool) -> Self {
        if let Self::History(_, viewer) | Self::Game(_, viewer) = &mut self {
            viewer.rooms.retain(|code| !is_public(code));
        }
        self
    }

    pub fn run(&self, archive: &dyn Archive) -> Result<Answer, ReadError> {
        // If it cannot be told whether a code is secret, it opens nothing.
        self.clone()
            .without_codes(|code| archive.is_tournament(code).unwrap_or(true))
            .answer(archive)
    }

    fn answer(&self, archive: &dyn Archive) -> Result<Answer, ReadError> {
        let shown_to = |viewer: &Viewer, game: &ArchivedGame| {
            viewer.may_see(game.room.as_ref(), game.seats.iter().map(|seat| &seat.folded))
        };
        match self {
            Self::Host(query) => query.run(archive).map(Answer::Host),
            Self::Game(id, viewer) => {
                Ok(Answer::Game(archive.game(*id)?.filter(|game| shown_to(viewer, game))))
            }
            Self::History(name, viewer) => {
                let is_visible = |game: &ArchivedGame| shown_to(viewer, game);
                let mut games = archive.history(name, LIST_ROWS)?;
                if games.len() == LIST_ROWS && !games.iter().all(is_visible) {
                    games = archive.history(name, MAX_GAMES_READ)?;
                }
                Ok(Answer::History(games.into_iter().filter(is_visible).take(LIST_ROWS).collect()))
            }
        }
    }
}
