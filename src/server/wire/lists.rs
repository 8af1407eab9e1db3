//! The lobby's lists, in messages.

use serde::Serialize;

use super::table::millis;
use crate::{
    net::MAX_MESSAGE,
    protocol::{
        Ending, FinishedGame, LiveGame, PastGame, PastMove, PlayerRow, StandingRow, ToClient,
        TournamentStatus,
    },
    record::Record,
    score::Score,
    server::{store::ArchivedGame, table::Table},
};

/// A list stops here, so that it fits a connection's queue even if every name is as long as can be.
const MAX_LIST_BYTES: usize = 24 * 1024;
/// What a message's tag and its count of rows leave.
const MAX_PAGE_BYTES: usize = MAX_MESSAGE - 3;

pub enum List<'a> {
    /// Some of the players, and how many there are.
    Players(Vec<PlayerRow>, usize),
    Live(Vec<LiveGame>, usize),
    Past(&'a [ArchivedGame]),
    Archived(&'a ArchivedGame),
    Tournaments(Vec<TournamentStatus>),
    /// A one-shot tournament has no status.
    Standings(Vec<StandingRow>, Option<TournamentStatus>),
}

impl List<'_> {
    pub(super) fn messages(self) -> Vec<ToClient> {
        match self {
            Self::Players(mut rows, count) => {
                rows.sort_by(|a, b| (a.rank, &a.name).cmp(&(b.rank, &b.name)));
                let pages = paginate(rows).map(|rows| ToClient::Players { rows });
                pages.chain([ToClient::PlayersEnd { count: count as u32 }]).collect()
            }
            Self::Live(games, count) => {
                let pages = paginate(games).map(|games| ToClient::Live { games });
                pages.chain([ToClient::LiveEnd { count: count as u32 }]).collect()
            }
            Self::Past(games) => {
                let pages =
                    paginate(games.iter().map(past_game)).map(|games| ToClient::Past { games });
                pages.chain([ToClient::PastEnd]).collect()
            }
            Self::Archived(game) => {
                let FinishedGame { game, scores, moves, .. } = finished_game(game);
                let head = ToClient::Archived { game, scores };
                let pages = paginate(moves).map(|moves| ToClient::ArchivedMoves { moves });
                [head].into_iter().chain(pages).chain([ToClient::ArchivedEnd]).collect()
            }
            Self::Tournaments(rows) => {
                let pages = paginate(rows).map(|rows| ToClient::Tournaments { rows });
                pages.chain([ToClient::TournamentsEnd]).collect()
            }
            Self::Standings(rows, status) => standings_messages(rows, true, status).collect(),
        }
    }
}

pub(super) fn standings_messages(
    rows: Vec<StandingRow>,
    was_asked: bool,
    status: Option<TournamentStatus>,
) -> impl Iterator<Item = ToClient> {
    let pages = paginate(rows).map(|rows| ToClient::Standings { rows });
    pages.chain([ToClient::StandingsEnd { was_asked, status }])
}

pub fn finished_game(game: &ArchivedGame) -> FinishedGame {
    let Record { players, moves, .. } = &game.record;
    FinishedGame {
        game: past_game(game),
        scores: players.iter().map(|player| player.score.unwrap_or(Score::Draw)).collect(),
        moves: moves
            .iter()
            .map(|m| PastMove { played: m.played, ms: m.time.map(millis) })
            .collect(),
        room: game.room.as_ref().map(ToString::to_string),
    }
}

pub fn live_game(table: &Table) -> LiveGame {
    let names = table.seats().map(|(_, seat)| seat.contestant.name.to_string()).collect();
    LiveGame { id: table.id(), variant: table.game().variant(), names }
}

fn past_game(ArchivedGame { id, record, .. }: &ArchivedGame) -> PastGame {
    let reason = record.conclusion.map(|conclusion| conclusion.reason.word());
    let ending = (0..=u8::MAX).map(Ending::from).find(|ending| Some(ending.word()) == reason);
    PastGame {
        id: *id,
        variant: record.variant,
        winner: record.conclusion.and_then(|conclusion| conclusion.winner),
        ending: ending.unwrap_or(Ending::Other(u8::MAX)),
        ended_at: record.ended_at.unwrap_or(0),
        names: record.players.iter().map(|player| player.name.clone()).collect(),
    }
}

/// Splits rows into as few messages' worth as will hold them.
fn paginate<T: Serialize>(rows: impl IntoIterator<Item = T>) -> impl Iterator<Item = Vec<T>> {
    let (mut pages, mut page_bytes, mut list_bytes) = (Vec::<Vec<T>>::new(), 0, 0);
    for row in rows {
        let bytes = postcard::experimental::serialized_size(&row).expect("a row is plain data");
        list_bytes += bytes;
        page_bytes += bytes;
        match pages.last_mut() {
            _ if list_bytes > MAX_LIST_BYTES => break,
            Some(page) if page_bytes <= MAX_PAGE_BYTES => page.push(row),
            _ => {
                pages.push(vec![row]);
                page_bytes = bytes;
            }
        }
    }
    pages.into_iter()
}
