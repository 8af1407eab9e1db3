//! What an onlooker is shown: games in progress, with the ladder or a tournament's standings.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::ladder::Leader;
use crate::{
    game::{Game, Mark},
    protocol::{GameId, Name, StandingRow, TournamentStatus},
};

/// A game in progress at one moment, without what its players say or arrange among themselves.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Glimpse {
    pub id: GameId,
    #[serde(with = "as_moves")]
    pub game: Game,
    /// In turn order.
    pub seats: Vec<GlimpsedSeat>,
    /// `None` while the game is paused.
    pub mover: Option<Mark>,
    pub time_to_move: Option<Duration>,
    /// It is paused because the server has restarted.
    pub is_suspended: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct GlimpsedSeat {
    pub name: Name,
    pub rank: u32,
    pub bank: Option<Duration>,
    /// How much longer the game waits, if it is waiting for this player.
    pub awaited_for: Option<Duration>,
    pub is_playing: bool,
}

/// The whole server, or one room or tournament.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Overview {
    /// Oldest first.
    pub games: Vec<Glimpse>,
    /// With those that there was no room for.
    pub game_count: usize,
    pub ranking: Ranking,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Ranking {
    Ladder(Vec<Leader>),
    Standings(TournamentStatus, Vec<StandingRow>),
}

impl Overview {
    /// Takes in another server's. Only one of them can have the tournament that was asked for.
    pub(super) fn merge(&mut self, other: &Self, most_games: usize) {
        match (&self.ranking, &other.ranking) {
            (Ranking::Standings(..), _) => {}
            (_, Ranking::Standings(..)) => *self = other.clone(),
            (Ranking::Ladder(_), Ranking::Ladder(_)) => {
                self.games.extend_from_slice(&other.games);
                self.games.sort_by_key(|glimpse| glimpse.id);
                self.games.truncate(most_games);
                self.game_count += other.game_count;
            }
        }
    }
}

/// A game, as its variant, its moves and those who are still in it.
mod as_moves {
    use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

    use crate::game::{Game, Mark, Move, Variant};

    pub fn serialize<S: Serializer>(game: &Game, serializer: S) -> Result<S::Ok, S::Error> {
        (game.variant(), game.moves(), game.players().collect::<Vec<_>>()).serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Game, D::Error> {
        let (variant, moves, players) =
            <(Variant, Vec<Move>, Vec<Mark>)>::deserialize(deserializer)?;
        let mut game = Game::new(variant);
        moves.into_iter().try_for_each(|played| game.replay(played)).map_err(Error::custom)?;
        variant.marks().filter(|mark| !players.contains(mark)).for_each(|mark| game.withdraw(mark));
        Ok(game)
    }
}
