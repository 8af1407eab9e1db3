//! Reads of finished games and past seasons, on a connection of their own.

use std::{sync::Arc, time::Duration};

use tokio_postgres::{Row, types::ToSql};

use super::{
    columns::{self, number},
    connection::{Connection, Result},
    error::DatabaseError,
};
use crate::{
    protocol::{ArchiveRange, GameId},
    record::{Conclusion, Player, Reason, Record},
    score::Score,
    server::{
        ladder,
        store::{
            batch::{ArchivedGame, ArchivedSeat},
            claim::Claim,
            error::ReadError,
            moves,
            traits::{Archive, Backups},
        },
    },
    time::secs,
};

const READ_TIME: Duration = secs(5);

/// A row for each seat of the games that `$condition` picks.
macro_rules! select_games {
    ($condition:literal) => {
        concat!(
            "SELECT games.*, folded, name, score, change FROM noughts.games JOIN noughts.seats ON game = number WHERE ",
            $condition,
            ", mark"
        )
    };
}

pub struct PostgresArchive(pub(super) Connection);

impl PostgresArchive {
    fn query(&self, sql: &'static str, values: &[&(dyn ToSql + Sync)]) -> Result<Vec<Row>> {
        let read = || self.0.run(READ_TIME, async |session| session.query(sql, values).await);
        // A connection that has lain idle is found to be broken only by using it.
        read()
            .or_else(|error| if let DatabaseError::Other(_) = error { read() } else { Err(error) })
    }

    fn games(
        &self,
        sql: &'static str,
        values: &[&(dyn ToSql + Sync)],
    ) -> Result<Vec<ArchivedGame>> {
        let is_same_game =
            |a: &Row, b: &Row| number::<u64>(a, "number").ok() == number(b, "number").ok();
        self.query(sql, values)?.chunk_by(is_same_game).map(read_game).collect()
    }
}

impl Archive for PostgresArchive {
    fn game(&self, id: GameId) -> Result<Option<ArchivedGame>, ReadError> {
        Ok(self.games(select_games!("id = $1 ORDER BY number"), &[&(id.0 as i64)])?.pop())
    }

    fn history(&self, folded: &str, limit: usize) -> Result<Vec<ArchivedGame>, ReadError> {
        let select = select_games!(
            "number IN (SELECT game FROM noughts.seats WHERE folded = $1 ORDER BY game DESC LIMIT $2)
             ORDER BY number DESC"
        );
        Ok(self.games(select, &[&folded, &signed(limit as u64)])?)
    }

    fn extent(&self) -> Result<Option<ArchiveRange>, ReadError> {
        let select = "SELECT min(number) AS first, max(number) AS last FROM noughts.games HAVING min(number) > 0";
        let range = |row: &Row| {
            Ok(ArchiveRange { first: number(row, "first")?, last: number(row, "last")? })
        };
        self.query(select, &[])?.first().map(range).transpose()
    }

    fn games_in(&self, range: ArchiveRange) -> Result<Vec<ArchivedGame>, ReadError> {
        let select =
            select_games!("number BETWEEN $1 AND $2 AND game BETWEEN $1 AND $2 ORDER BY number");
        Ok(self.games(select, &[&signed(range.first), &signed(range.last)])?)
    }

    fn season(&self, number: u32, from: u64, limit: usize) -> Result<Vec<ladder::Row>, ReadError> {
        let select = "SELECT folded, name, NULL::bytea AS owner, points::bigint, wins, draws, losses
                      FROM noughts.seasons WHERE season = $1 AND position >= $2 ORDER BY position LIMIT $3";
        let rows =
            self.query(select, &[&i64::from(number), &signed(from), &signed(limit as u64)])?;
        Ok(rows.iter().map(columns::ladder_row).collect::<Result<_>>()?)
    }

    fn is_tournament(&self, code: &Arc<str>) -> Result<bool, ReadError> {
        let claim = Claim::Tournament(code.clone()).to_string();
        Ok(!self.query("SELECT FROM noughts.claims WHERE claim = $1", &[&claim])?.is_empty())
    }

    fn backups(&self) -> Option<&dyn Backups> {
        None
    }
}

fn signed(number: u64) -> i64 {
    number.try_into().unwrap_or(i64::MAX)
}

/// From the rows of its seats, of which there is at least one.
fn read_game(rows: &[Row]) -> Result<ArchivedGame> {
    let (game, mut players, mut seats) = (&rows[0], Vec::new(), Vec::new());
    for row in rows {
        let score = row.try_get::<_, Option<&str>>("score")?.and_then(Score::from_word);
        players.push(Player { name: row.try_get("name")?, score });
        seats.push(ArchivedSeat {
            folded: columns::text(row, "folded")?,
            change: row.try_get("change")?,
        });
    }
    let (id, variant) = (number(game, "id")?, columns::variant(game)?);
    let moves = moves::decode(game.try_get("moves")?)
        .filter(|_| rows.len() == usize::from(variant.players()));
    let winner = game.try_get::<_, Option<i32>>("winner")?;
    let winner = winner.and_then(|mark| u8::try_from(mark).ok()?.try_into().ok());
    let reason = game.try_get::<_, Option<&str>>("reason")?.map(Reason::from_word);
    let record = Record {
        id: Some(id),
        variant,
        players,
        moves: moves.ok_or(DatabaseError::Damaged("record of a game"))?,
        conclusion: reason.map(|reason| Conclusion { winner, reason }),
        ended_at: Some(number(game, "ended_at")?),
    };
    let room = game.try_get::<_, Option<&str>>("room")?.map(Arc::from);
    Ok(ArchivedGame { id: GameId(id), record, room, seats })
}
