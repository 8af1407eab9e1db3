//! Finished games in SQLite.
//!
//! A player's games are a linked list: `players.last_game` names the newest, and each of their seats
//! names the one before. An index by name would cost a page write for each seat, and another when the
//! game is deleted. The list costs none, since the player's row is being written anyway.

use std::sync::Arc;

use rusqlite::{Connection, OptionalExtension, Result, Row, params, types::FromSqlError};

use super::columns::{read_variant, unsigned};
use crate::{
    game::Mark,
    protocol::{ArchiveRange, GameId, Name},
    record::{Conclusion, Player, Reason, Record},
    score::Score,
    server::store::{
        batch::{ArchivedGame, ArchivedSeat},
        moves,
    },
};

/// The players' rows must have been written. A game that is there already is left as it is.
pub(super) fn insert(database: &Connection, game: &ArchivedGame) -> Result<()> {
    let ArchivedGame { id, record, room, seats } = game;
    let (id, variant) = (id.0 as i64, record.variant);
    let inserted = database
        .prepare_cached(
            "INSERT OR IGNORE INTO games (id, ended_at, size, players, win, room, winner, reason, moves)
             VALUES (?1, unixepoch(), ?2, ?3, ?4, ?5, ?6, ?7, ?8)",
        )?
        .execute(params![
            id,
            variant.size(),
            variant.players(),
            variant.rule().to_string(),
            room,
            record.conclusion.and_then(|conclusion| conclusion.winner).map(u8::from),
            record.conclusion.map(|conclusion| conclusion.reason.word()),
            moves::encode(&record.moves),
        ])?;
    if inserted == 0 {
        return Ok(());
    }
    let number = database.last_insert_rowid();
    // It replaces, since a host who has deleted games by hand may have left their seats behind.
    let mut insert_seat = database.prepare_cached(
        "INSERT OR REPLACE INTO seats (game, mark, folded, name, score, change, previous_game)
         VALUES (?1, ?2, ?3, ?4, ?5, ?6, (SELECT last_game FROM players WHERE folded = ?3))",
    )?;
    let mut link =
        database.prepare_cached("UPDATE players SET last_game = ?1 WHERE folded = ?2")?;
    for (mark, (seat, player)) in Mark::all().zip(seats.iter().zip(&record.players)) {
        let score = player.score.map(Score::word);
        insert_seat.execute(params![
            number,
            u8::from(mark),
            seat.folded,
            player.name,
            score,
            seat.change
        ])?;
        link.execute(params![id, seat.folded])?;
    }
    Ok(())
}

/// Deletes all but the newest `limit` games.
pub(super) fn trim(database: &Connection, limit: u32) -> Result<()> {
    let newest: Option<i64> = database
        .prepare_cached("SELECT max(number) FROM games")?
        .query_one([], |row| row.get(0))?;
    let last_to_go = newest.unwrap_or(0) - i64::from(limit);
    database.prepare_cached("DELETE FROM seats WHERE game <= ?1")?.execute([last_to_go])?;
    database.prepare_cached("DELETE FROM games WHERE number <= ?1")?.execute([last_to_go])?;
    Ok(())
}

pub(super) fn game(database: &Connection, id: GameId) -> Result<Option<ArchivedGame>> {
    Ok(read(database, id)?.map(|(game, _)| game))
}

/// Newest first.
pub(super) fn history(
    database: &Connection,
    folded: &str,
    limit: usize,
) -> Result<Vec<ArchivedGame>> {
    let mut last_game =
        database.prepare_cached("SELECT last_game FROM players WHERE folded = ?1")?;
    let mut next = last_game.query_one([folded], |row| game_id(row, 0)).optional()?.flatten();
    let mut games = Vec::new();
    while games.len() < limit
        && let Some(id) = next
        && let Some((game, previous_games)) = read(database, id)?
    {
        let own_seat = game.seats.iter().position(|seat| &*seat.folded == folded);
        next = own_seat.and_then(|seat| previous_games[seat]);
        games.push(game);
    }
    Ok(games)
}

pub(super) fn extent(database: &Connection) -> Result<Option<ArchiveRange>> {
    let select = "SELECT (SELECT min(number) FROM games), (SELECT max(number) FROM games)";
    let (first, last): (Option<i64>, Option<i64>) =
        database.query_one(select, [], |row| row.try_into())?;
    Ok(first.zip(last).map(|(first, last)| ArchiveRange { first: first as u64, last: last as u64 }))
}

pub(super) fn games_in(database: &Connection, range: ArchiveRange) -> Result<Vec<ArchivedGame>> {
    let mut select = database
        .prepare_cached("SELECT id FROM games WHERE number BETWEEN ?1 AND ?2 ORDER BY number")?;
    let ends = [range.first, range.last].map(|end| i64::try_from(end).unwrap_or(i64::MAX));
    let ids = select.query_map(ends, |row| row.get(0).map(|id: i64| GameId(id as u64)))?;
    ids.filter_map(|id| id.and_then(|id| game(database, id)).transpose()).collect()
}

/// A game, and for each of its seats that player's game before it.
fn read(database: &Connection, id: GameId) -> Result<Option<(ArchivedGame, Vec<Option<GameId>>)>> {
    let mut select_game = database.prepare_cached(
        "SELECT size, players, win, number, ended_at, room, winner, reason, moves
         FROM games WHERE id = ?1",
    )?;
    let mut rows = select_game.query([id.0 as i64])?;
    let Some(row) = rows.next()? else { return Ok(None) };
    let (number, room): (i64, Option<Arc<str>>) = (row.get(3)?, row.get(5)?);
    let mut game = ArchivedGame { id, record: read_record(id, row)?, room, seats: Vec::new() };
    let mut select_seats = database.prepare_cached(
        "SELECT folded, name, score, change, previous_game FROM seats WHERE game = ?1 ORDER BY mark LIMIT ?2",
    )?;
    let (mut seats, mut previous_games) =
        (select_seats.query(params![number, game.record.variant.players()])?, Vec::new());
    while let Some(seat) = seats.next()? {
        let score = seat.get_ref(2)?.as_str_or_null()?.and_then(Score::from_word);
        game.record.players.push(Player { name: seat.get(1)?, score });
        game.seats.push(ArchivedSeat { folded: seat.get(0)?, change: seat.get(3)? });
        previous_games.push(game_id(seat, 4)?);
    }
    let has_every_seat = game.seats.len() == usize::from(game.record.variant.players());
    // What is read goes into messages, which have a limit.
    let names_fit = game.record.players.iter().all(|player| player.name.len() <= Name::MAX_BYTES);
    (has_every_seat && names_fit)
        .then_some(Some((game, previous_games)))
        .ok_or(FromSqlError::InvalidType.into())
}

/// All but the players.
fn read_record(id: GameId, row: &Row) -> Result<Record> {
    let moves = moves::decode(row.get_ref(8)?.as_blob()?).ok_or(FromSqlError::InvalidType)?;
    let winner = row.get::<_, Option<u8>>(6)?.and_then(|number| number.try_into().ok());
    let reason = row.get_ref(7)?.as_str_or_null()?.map(Reason::from_word);
    Ok(Record {
        id: Some(id.0),
        variant: read_variant(row)?,
        players: Vec::new(),
        moves,
        conclusion: reason.map(|reason| Conclusion { winner, reason }),
        ended_at: Some(unsigned(row, 4)?),
    })
}

fn game_id(row: &Row, column: usize) -> Result<Option<GameId>> {
    Ok(row.get::<_, Option<i64>>(column)?.map(|id| GameId(id as u64)))
}
