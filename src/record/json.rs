//! Our own format, which holds any game whole. Saved files must stay readable, so a key here may be
//! added, but never renamed or given a new meaning.

use serde::{Deserialize, Serialize, Serializer};

use super::{
    error::{Place, ReadError},
    transcript::{LoadedGame, MAX_GAMES, Transcript, too_many_games, whole_ms},
    value::{Conclusion, Reason, Record, TimedMove},
};
use crate::{
    game::{Mark, Variant},
    score::Score,
};

/// Raised only by a change that this reader would misread.
const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
#[serde(expecting = "a game")]
struct JsonGame {
    version: u32,
    id: Option<u64>,
    size: u64,
    win: String,
    players: Vec<JsonPlayer>,
    moves: Vec<JsonMove>,
    result: Option<JsonResult>,
    ended_at: Option<u64>,
}

#[derive(Serialize, Deserialize)]
#[serde(expecting = "a player")]
struct JsonPlayer {
    name: String,
    score: Option<Score>,
}

#[derive(Serialize, Deserialize)]
#[serde(expecting = "a move")]
struct JsonMove {
    mark: char,
    row: i64,
    col: i64,
    time_ms: Option<u64>,
}

#[derive(Serialize, Deserialize)]
#[serde(expecting = "a result")]
struct JsonResult {
    winner: Option<char>,
    reason: String,
}

impl Record {
    /// One object on one line, with no line end.
    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("a record holds only strings, numbers and lists")
    }
}

/// The same form as [`Record::to_json`], for a record within a list or a larger document.
impl Serialize for Record {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let json_move = |&TimedMove { played, time }: &TimedMove| JsonMove {
            mark: played.mark.letter(),
            row: played.cell.row.into(),
            col: played.cell.col.into(),
            time_ms: time.map(whole_ms),
        };
        let players = self.players.iter();
        let game = JsonGame {
            version: VERSION,
            id: self.id,
            size: self.variant.size().into(),
            win: self.variant.rule().to_string(),
            players: players.map(|p| JsonPlayer { name: p.name.clone(), score: p.score }).collect(),
            moves: self.moves.iter().map(json_move).collect(),
            result: self.conclusion.map(|Conclusion { winner, reason }| JsonResult {
                winner: winner.map(Mark::letter),
                reason: reason.word().into(),
            }),
            ended_at: self.ended_at,
        };
        game.serialize(serializer)
    }
}

/// Reads a list of games, or one or more games in a row.
pub(super) fn read(text: &str) -> Result<Vec<Result<LoadedGame, ReadError>>, ReadError> {
    let games: Result<Vec<JsonGame>, _> = if text.trim_start().starts_with('[') {
        serde_json::from_str(text)
    } else {
        serde_json::Deserializer::from_str(text).into_iter().collect()
    };
    let games = games.map_err(|error| syntax_error(&error))?;
    if games.is_empty() {
        return Err(Place::Line(1).error("the list holds no game"));
    }
    if games.len() > MAX_GAMES {
        return Err(Place::Game(MAX_GAMES + 1).error(too_many_games()));
    }
    let load = |(number, game)| load(game).map_err(|problem| Place::Game(number).error(problem));
    Ok((1..).zip(games).map(load).collect())
}

fn syntax_error(error: &serde_json::Error) -> ReadError {
    let (line, column) = (error.line(), error.column());
    let place = Place::Column { line, column: column.max(1) };
    if error.is_eof() {
        return place.error("the file is cut short");
    }
    // serde_json ends its message with the place, and ours begin with it.
    let message = error.to_string();
    let problem = message.trim_end_matches(&format!(" at line {line} column {column}"));
    place.error(format_args!("this is not a game in Noughts's JSON: {problem}"))
}

fn load(game: JsonGame) -> Result<LoadedGame, String> {
    if game.version != VERSION {
        let version = game.version;
        return Err(format!("it has version {version}, and this release reads version {VERSION}"));
    }
    let players = u8::try_from(game.players.len()).unwrap_or(u8::MAX);
    let size = u8::try_from(game.size).unwrap_or(u8::MAX);
    let variant = game.win.parse().and_then(|rule| Variant::new(size, players, rule));
    let variant = variant.map_err(|error| error.to_string())?;
    let mark = |letter: char| {
        let found = variant.marks().find(|mark| mark.letter() == letter);
        found.ok_or_else(|| format!("no player has the mark {letter:?}"))
    };

    let mut transcript = Transcript { id: game.id, ended_at: game.ended_at, ..Default::default() };
    (transcript.names, transcript.scores) =
        game.players.into_iter().map(|player| (player.name, player.score)).unzip();
    for (number, played) in (1..).zip(game.moves) {
        let mark = mark(played.mark).map_err(|problem| format!("move {number}: {problem}"))?;
        transcript.push_move(mark, played.row, played.col, played.time_ms);
    }
    if let Some(JsonResult { winner, reason }) = game.result {
        let winner =
            winner.map(mark).transpose().map_err(|problem| format!("result: {problem}"))?;
        transcript.conclusion = Some(Conclusion { winner, reason: Reason::from_word(&reason) });
    }
    Ok(transcript.replay(variant))
}
