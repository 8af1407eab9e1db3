//! Copies a data folder into an empty database, in one transaction. Its games in progress, rooms and
//! tournaments go in as those of a server that has resigned, so the first to start adopts them.

use serde_json::Value;

use super::{
    columns::number,
    connection::{Result, Session},
    document,
    error::DatabaseError,
    exchange::COMMIT,
    schema,
};
use crate::{
    net::SecretKey,
    protocol::ArchiveRange,
    server::{
        ids::Epoch,
        ladder::Changes,
        store::{
            batch::{Batch, RoomChange, Saved},
            rulings::{HostChanges, Rulings},
            shared::Commit,
            tournaments::TournamentChanges,
            traits::Archive,
        },
    },
};

/// Of names, games or chunks, in one statement.
const PAGE: usize = 2000;

/// How much was copied.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Imported {
    pub names: usize,
    pub games: usize,
    pub past_seasons: u32,
}

struct Importer<'a> {
    session: &'a mut Session,
    epoch: Epoch,
    commits: u64,
    next_game_serial: u64,
}

pub(super) async fn run(
    session: &mut Session,
    saved: Saved,
    archive: &dyn Archive,
    key: &SecretKey,
) -> Result<Imported> {
    schema::begin_alone(session).await?;
    check_is_empty(session).await?;
    session.query("UPDATE noughts.cluster SET server_key = $1", &[&&key.0[..]]).await?;
    let insert = "INSERT INTO noughts.servers (address, standing, lease_ends_at, feed_cursor)
                  VALUES ('0.0.0.0:0', 'resigned', now(), 0) RETURNING epoch";
    let epoch = Epoch(number(&session.query_one(insert, &[]).await?, "epoch")?);
    let next_game_serial = saved.next_game_serial.unwrap_or(0);
    let mut importer = Importer { session, epoch, commits: 0, next_game_serial };
    let (names, past_seasons) = (saved.rows.len(), saved.rulings.season.saturating_sub(1));
    importer.copy_saved(saved).await?;
    let games = importer.copy_games(archive).await?;
    for season in 1..=past_seasons {
        importer.copy_season(archive, season).await?;
    }
    session.client.batch_execute("COMMIT").await?;
    Ok(Imported { names, games, past_seasons })
}

async fn check_is_empty(session: &mut Session) -> Result<()> {
    let select = "
        SELECT EXISTS (SELECT FROM noughts.servers WHERE lease_ends_at > clock_timestamp() AND heir IS NULL),
               EXISTS (SELECT FROM noughts.players) OR EXISTS (SELECT FROM noughts.tournaments) OR revision > 0
        FROM noughts.cluster";
    let row = session.query_one(select, &[]).await?;
    match (row.try_get(0)?, row.try_get(1)?) {
        (_, true) => Err(DatabaseError::HasLadder),
        (true, false) => Err(DatabaseError::HasServer),
        (false, false) => Ok(()),
    }
}

impl Importer<'_> {
    async fn write(&mut self, batch: Batch) -> Result<()> {
        self.commits += 1;
        let batch =
            Batch { number: self.commits, next_game_serial: self.next_game_serial, ..batch };
        let commit = Commit { revision: i64::MAX as u64, ..Commit::new(self.epoch, batch) };
        match self.session.query_one(COMMIT, &[&document::of(&commit, None)]).await?.try_get(0)? {
            "stored" => Ok(()),
            other => Err(DatabaseError::Other(format!("it took the import to be {other}"))),
        }
    }

    async fn copy_saved(
        &mut self,
        Saved { rows, rulings, chunks, rooms, tournaments, .. }: Saved,
    ) -> Result<()> {
        for rows in rows.chunks(PAGE) {
            let ladder = Changes { removed: Vec::new(), rows: rows.to_vec() };
            self.write(Batch { ladder, ..Batch::default() }).await?;
        }
        for chunks in chunks.chunks(PAGE) {
            self.write(Batch { chunks: chunks.to_vec(), ..Batch::default() }).await?;
        }
        let mut changes = TournamentChanges::default();
        tournaments.into_iter().for_each(|row| changes.put(row));
        let rooms =
            rooms.into_iter().map(|(code, variant)| RoomChange { code, variant: Some(variant) });
        // Rulings are stored only under a later revision than the database's own, which is 0.
        let rulings = Rulings { revision: rulings.revision.max(1), ..rulings };
        let host = Some(HostChanges { edits: Vec::new(), rulings });
        self.write(Batch { host, rooms: rooms.collect(), tournaments: changes, ..Batch::default() })
            .await
    }

    async fn copy_games(&mut self, archive: &dyn Archive) -> Result<usize> {
        let Some(ArchiveRange { first, last }) = archive.extent()? else { return Ok(0) };
        let mut count = 0;
        for first in (first..=last).step_by(PAGE) {
            let games = archive.games_in(ArchiveRange { first, last: first + PAGE as u64 - 1 })?;
            count += games.len();
            self.write(Batch { games, ..Batch::default() }).await?;
        }
        Ok(count)
    }

    async fn copy_season(&mut self, archive: &dyn Archive, season: u32) -> Result<()> {
        let insert = "
            INSERT INTO noughts.seasons
            SELECT $1, $2::bigint + row_number() OVER () - 1, r.* FROM jsonb_to_recordset($3::text::jsonb)
                AS r (folded text, name text, points integer, wins bigint, draws bigint, losses bigint)";
        for from in (0usize..).step_by(PAGE) {
            let rows = archive.season(season, from as u64, PAGE)?;
            if rows.is_empty() {
                break;
            }
            let page = rows.iter().map(document::row).collect::<Value>().to_string();
            self.session.query(insert, &[&i64::from(season), &(from as i64), &page]).await?;
        }
        Ok(())
    }
}
