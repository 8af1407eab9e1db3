//! The projector's page: the games, with those that have just ended, beside the ladder or the standings.

use std::{collections::BTreeMap, time::Duration};

use serde_json::{Value, json};

use super::view::Board;
use crate::{
    client::screen::{counted, minutes_and_seconds, round_name, tournament_kind},
    game::{Game, Mark},
    protocol::{GameId, Name, Stage, StandingRow, TournamentStatus},
    record::{Conclusion, Record},
    server::{Glimpse, Overview, Ranking, ladder::Leader},
    time::{Time, secs},
};

/// The page shows 12 games and 24 names at a time, and turns to the next by itself.
pub(super) const MAX_GAMES: usize = 48;
pub(super) const MAX_NAMES: usize = 96;
/// How long a casual game stays up after its end. A tournament's stays until the next round.
const RESULT_TIME: Duration = secs(8);
/// A game that is not in the archive after this long has no result.
const ARCHIVE_TIME: Duration = secs(2);

struct Card {
    /// As it was last seen in progress, but with the final position once it has a result.
    glimpse: Glimpse,
    state: State,
}

#[derive(Clone, Copy)]
enum State {
    Live,
    /// It is no longer in progress, and its result has yet to be read.
    Ended {
        at: Time,
    },
    Decided {
        at: Time,
        winner: Option<Mark>,
    },
}

pub(super) struct Projector {
    code: Option<Name>,
    /// Ids rise, so a game keeps its place on the screen.
    cards: BTreeMap<GameId, Card>,
    game_count: usize,
    ranking: Ranking,
}

impl Projector {
    pub(super) fn new(code: Option<Name>) -> Self {
        Self { code, cards: BTreeMap::new(), game_count: 0, ranking: Ranking::Ladder(Vec::new()) }
    }

    pub(super) fn handle_overview(&mut self, now: Time, overview: Overview) {
        let Overview { games, game_count, ranking } = overview;
        let earlier_round = self.round();
        (self.game_count, self.ranking) = (game_count, ranking);
        let round = self.round();
        let is_playing =
            |name: &Name| games.iter().flat_map(|game| &game.seats).any(|seat| seat.name == *name);
        // A name that the host has changed or banned must not stay up until the next round.
        let is_withdrawn = |name: &Name| match &self.ranking {
            Ranking::Standings(_, rows) if rows.len() < MAX_NAMES => {
                rows.iter().all(|row| !name.matches(&row.name))
            }
            _ => false,
        };
        let mut room = MAX_GAMES.saturating_sub(games.len());
        self.cards.retain(|_, card| {
            if let State::Live = card.state {
                card.state = State::Ended { at: now };
            }
            let is_recent = match card.state {
                State::Ended { at } => now - at < ARCHIVE_TIME,
                State::Decided { at, .. } => round.is_some() || now - at < RESULT_TIME,
                State::Live => true,
            };
            // That includes every game that is still in progress, which is put back below.
            let is_superseded = card
                .glimpse
                .seats
                .iter()
                .any(|seat| is_playing(&seat.name) || is_withdrawn(&seat.name));
            let is_kept = is_recent && !is_superseded && round == earlier_round && room > 0;
            room -= usize::from(is_kept);
            is_kept
        });
        let card = |glimpse: Glimpse| (glimpse.id, Card { glimpse, state: State::Live });
        self.cards.extend(games.into_iter().map(card));
    }

    /// The games to look up in the archive.
    pub(super) fn awaited_results(&self) -> Vec<GameId> {
        let ended = self.cards.iter().filter(|(_, card)| matches!(card.state, State::Ended { .. }));
        ended.map(|(&id, _)| id).collect()
    }

    pub(super) fn handle_result(&mut self, id: GameId, record: &Record) {
        if let Some(card) = self.cards.get_mut(&id)
            && let State::Ended { at } = card.state
            && let Some(Conclusion { winner, .. }) = record.conclusion
        {
            card.glimpse.game = record.game_after(record.moves.len());
            card.state = State::Decided { at, winner };
        }
    }

    pub(super) fn page(&self) -> Value {
        let games: Value = self.cards.values().map(Card::to_json).collect();
        match &self.ranking {
            Ranking::Ladder(leaders) => json!({
                "title": self.code.as_ref().map_or_else(|| "Noughts".into(), |code| format!("Room {code}")),
                "status": match self.game_count {
                    0 => "Waiting for players".into(),
                    count => format!("{} in progress", counted(count as u32, "game")),
                },
                "games": games,
                "listTitle": "Ladder",
                "ifEmpty": "Nobody has finished a game yet.",
                "rows": leaders.iter().map(ladder_row).collect::<Value>(),
                "isFinal": false,
            }),
            Ranking::Standings(status, rows) => json!({
                "title": format!("Tournament {}", status.code),
                "status": progress(status),
                "games": games,
                "listTitle": match status.stage {
                    Stage::SignUp => counted(status.entrants, "entrant"),
                    _ => "Standings".into(),
                },
                "ifEmpty": "Nobody has entered yet.",
                "rows": rows.iter().map(|row| standings_row(row, status.stage)).collect::<Value>(),
                "isFinal": status.stage == Stage::Finished,
            }),
        }
    }

    /// `None` outside a tournament.
    fn round(&self) -> Option<u32> {
        match &self.ranking {
            Ranking::Ladder(_) => None,
            Ranking::Standings(status, _) => Some(status.round),
        }
    }
}

impl Card {
    fn to_json(&self) -> Value {
        let Glimpse { id, seats, mover, time_to_move, game, .. } = &self.glimpse;
        let seats = Mark::all().zip(seats).map(|(mark, seat)| {
            let (state, remark) = match self.state {
                State::Decided { winner: None, .. } if seat.is_playing => ("", "draw".into()),
                State::Decided { winner, .. } if winner == Some(mark) => ("won", "won".into()),
                State::Decided { .. } => ("out", String::new()),
                State::Ended { .. } => ("", String::new()),
                State::Live if !seat.is_playing => ("out", String::new()),
                State::Live if seat.awaited_for.is_some() => ("away", "away".into()),
                State::Live if *mover == Some(mark) => ("moving", clock(*time_to_move)),
                State::Live => ("", clock(seat.bank)),
            };
            json!({ "mark": mark.letter(), "name": seat.name.shown(), "state": state, "remark": remark })
        });
        json!({ "id": id, "board": board(game), "seats": seats.collect::<Value>() })
    }
}

fn board(game: &Game) -> Board {
    Board::new(game.board(), game.moves().last().map(|last| last.cell), &game.winning_cells())
}

fn clock(left: Option<Duration>) -> String {
    left.map(minutes_and_seconds).unwrap_or_default()
}

fn ladder_row(Leader { name, rating }: &Leader) -> Value {
    json!({ "place": rating.rank, "name": name, "points": rating.points, "isAway": false })
}

fn standings_row(row: &StandingRow, stage: Stage) -> Value {
    let has_begun = stage != Stage::SignUp;
    json!({
        "place": has_begun.then_some(row.place),
        "name": row.name,
        "points": has_begun.then_some(row.points),
        "isAway": !row.is_present && !stage.has_ended(),
    })
}

fn progress(status: &TournamentStatus) -> String {
    let round = |number| round_name(number, status);
    match (status.stage, status.break_ms.div_ceil(1000)) {
        (Stage::SignUp, _) => tournament_kind(status),
        (Stage::Round, _) => {
            format!("{} · {} left", round(status.round), counted(status.games_left, "game"))
        }
        (Stage::Break, 0) => format!("{} is waiting for entrants", round(status.round + 1)),
        (Stage::Break, seconds) => format!("{} begins in {seconds} s", round(status.round + 1)),
        (Stage::Finished, _) => "Finished".into(),
        (Stage::Cancelled, _) => "Cancelled".into(),
        (Stage::Other(_), _) => String::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{game::Variant, record::Reason, server::GlimpsedSeat};

    fn overview(games: &[(u64, [&str; 2])]) -> Overview {
        let seat = |name: &str| GlimpsedSeat {
            name: name.parse().unwrap(),
            rank: 1,
            bank: None,
            awaited_for: None,
            is_playing: true,
        };
        let glimpse = |&(id, names): &(u64, [&str; 2])| Glimpse {
            id: GameId(id),
            game: Game::new(Variant::CLASSIC),
            seats: names.map(seat).into(),
            mover: Some(Mark::X),
            time_to_move: None,
            is_suspended: false,
        };
        let ranking = Ranking::Ladder(Vec::new());
        Overview { games: games.iter().map(glimpse).collect(), game_count: games.len(), ranking }
    }

    #[test]
    fn a_result_stays_up_for_a_while_unless_its_players_have_begun_again() {
        let mut projector = Projector::new(None);
        let mut shown_at = |seconds, games: &[_]| {
            projector.handle_overview(Time::ZERO + secs(seconds), overview(games));
            let record = Record {
                id: Some(1),
                variant: Variant::CLASSIC,
                players: Vec::new(),
                moves: Vec::new(),
                conclusion: Some(Conclusion { winner: Some(Mark::O), reason: Reason::Forfeit }),
                ended_at: None,
            };
            projector.handle_result(GameId(1), &record);
            let page = projector.page();
            let card = |game: &Value| format!("{}{}", game["id"], game["seats"][1]["state"]);
            page["games"].as_array().unwrap().iter().map(card).collect::<String>().replace('"', " ")
        };
        shown_at(0, &[(1, ["a", "b"]), (2, ["c", "d"]), (3, ["e", "f"])]);
        assert_eq!(shown_at(1, &[(4, ["d", "c"])]), "1 won 3  4  ");
        assert_eq!(
            shown_at(5, &[(4, ["d", "c"])]),
            "1 won 4  ",
            "game 3 never reached the archive"
        );
        assert_eq!(shown_at(9, &[(4, ["d", "c"])]), "4  ");
    }
}
