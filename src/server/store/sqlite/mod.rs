//! The store on disk: one SQLite file in a folder that one server at a time may use.

mod archive;
mod backup;
mod columns;
mod flusher;
mod journal;
mod players;
mod reader;
mod rulings;
mod schema;
mod tournaments;

use std::{io, path::Path};

use rusqlite::{Connection, ErrorCode, OptionalExtension};
use tracing::info;

use self::{
    flusher::Flusher,
    players::Refusal,
    reader::{Connected, Reader},
    schema::{APPLICATION_ID, FORMAT_1, VERSION},
};
use super::{
    batch::{Batch, Saved},
    error::{OpenError, WriteError},
    folder::{self, Folder, OpenFiles},
    rulings::{Edit, HostChanges, Rulings},
    traits::{Archive, Flush, Store},
};
use crate::protocol::Name;

/// A commit waits for the disk only when SQLite's log starts over, which is every 128 MB on a busy server;
/// otherwise the [`Flusher`] follows it. On macOS a plain `fsync` leaves the data in the drive's cache.
/// The size limit is twice that, so that the log's file is reused as it is: cutting it back takes tens of
/// milliseconds, for which every move would wait.
const SETTINGS: &str = "
    PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA fullfsync = ON;
    PRAGMA wal_autocheckpoint = 32000; PRAGMA journal_size_limit = 268435456";

pub struct SqliteStore {
    flusher: Option<Flusher>,
    reader: Option<Reader>,
    database: Connection,
    files: OpenFiles,
    archive_limit: Option<u32>,
    /// As it is in the file, so that most commits need not touch that page.
    next_game_serial: Option<u64>,
    rulings_revision: u64,
    /// Last, so that it is unlocked only once the database is closed.
    _folder: Folder,
}

impl SqliteStore {
    pub const FILE: &str = folder::LADDER;

    /// Opens or creates the file in `folder`, brings it to the current format, and reads what a server
    /// needs from it.
    pub fn open(folder: &Path) -> Result<(Self, Saved), OpenError> {
        let folder = Folder::lock(folder)?;
        let path = folder.ladder();
        let is_new = !path.try_exists().map_err(OpenError::at(&path))?;
        if is_new {
            folder.check_no_leftovers()?;
            create(&path).map_err(|error| folder.diagnose(error))?;
            info!("there was no {}, so this is a new, empty ladder", path.display());
        }
        folder.check_writable()?;
        let explain = |error: rusqlite::Error| match is_environmental(&error) {
            true => folder.diagnose(error),
            false => OpenError::Damaged(path.clone(), error.to_string()),
        };
        let rows = players::check_and_read(&path).map_err(|refusal| match refusal {
            Refusal::Newer(found) => OpenError::Newer { path: path.clone(), found, known: VERSION },
            Refusal::Damaged(why) => OpenError::Damaged(path.clone(), why),
            Refusal::Sqlite(error) => explain(error),
        })?;
        let mut database = connect(&path).map_err(explain)?;
        if bring_up_to_date(&mut database).map_err(explain)? && !is_new {
            info!("upgraded {} to format {VERSION}", path.display());
        }
        let saved = Saved {
            rows,
            rulings: read_rulings(&mut database).map_err(explain)?,
            chunks: read_or_replace(&mut database, "journal", journal::read_chunks)
                .map_err(explain)?,
            rooms: read_or_replace(&mut database, "rooms", journal::read_rooms).map_err(explain)?,
            tournaments: read_or_replace(&mut database, "tournaments", tournaments::read)
                .map_err(explain)?,
            next_game_serial: read_or_replace(&mut database, "counters", read_next_game_serial)
                .map_err(explain)?,
        };
        let store = Self {
            flusher: Some(Flusher::new(&path, connect(&path).map_err(explain)?)),
            reader: Some(Reader::new(&path, connect(&path).map_err(explain)?)),
            database,
            files: folder.note_open_files()?,
            archive_limit: None,
            next_game_serial: saved.next_game_serial,
            rulings_revision: saved.rulings.revision,
            _folder: folder,
        };
        Ok((store, saved))
    }

    /// Opens a copy of what is in `folder`, made in `scratch`. So the original stays in its own format.
    pub fn open_copy(folder: &Path, scratch: &Path) -> Result<(Self, Saved), OpenError> {
        Folder::lock(folder)?.copy_ladder_to(scratch)?;
        Self::open(scratch).map_err(|error| error.said_of(&folder.join(Self::FILE)))
    }

    /// Frees a name, as `Ladder::identify` gives it, and keeps its points. Returns whether the
    /// ladder has it.
    pub fn release(&mut self, name: &Name) -> rusqlite::Result<bool> {
        let update = "UPDATE players SET owner = NULL WHERE folded = ?1";
        self.database.execute(update, [name.folded()]).map(|changed| changed > 0)
    }

    /// Leaves the file in format 1, for release 1.0. It loses only the games in progress.
    pub fn downgrade(mut self) -> Result<(), WriteError> {
        let check =
            self.database.query_row("PRAGMA quick_check", [], |row| row.get::<_, String>(0));
        if check.ok().is_none_or(|verdict| verdict != "ok") {
            return Err(WriteError(
                "it has a damaged page, for which Noughts 1.0 would refuse it".into(),
            ));
        }
        schema::downgrade_to_1(&mut self.database).map_err(write_error)
    }

    fn commit(&mut self, batch: &Batch) -> rusqlite::Result<()> {
        let transaction = self.database.transaction()?;
        let host = batch.host.as_ref().filter(|new| new.rulings.revision > self.rulings_revision);
        if let Some(Err((tables, error))) = host.map(|new| write_host_changes(&transaction, new)) {
            drop(transaction);
            if is_corruption(&error) {
                schema::replace_damaged(&mut self.database, tables)?;
            }
            return Err(error);
        }
        players::write(&transaction, &batch.ladder)?;
        journal::write(&transaction, batch)?;
        tournaments::write(&transaction, &batch.tournaments)?;
        let games = if self.archive_limit == Some(0) { &[] } else { &batch.games[..] };
        let limit = self.archive_limit.filter(|_| !games.is_empty());
        let archived = (games.iter().try_for_each(|game| archive::insert(&transaction, game)))
            .and_then(|()| limit.map_or(Ok(()), |limit| archive::trim(&transaction, limit)));
        if archived.as_ref().is_err_and(is_corruption) {
            // Otherwise this batch would fail for ever, and no move or point after it be stored.
            drop(transaction);
            schema::replace_damaged(&mut self.database, &["games", "seats"])?;
            return archived;
        }
        archived?;
        if self.next_game_serial != Some(batch.next_game_serial) {
            let set = "INSERT OR REPLACE INTO counters VALUES ('next_game_serial', ?1)";
            transaction.execute(set, [batch.next_game_serial as i64])?;
        }
        transaction.commit()?;
        self.next_game_serial = Some(batch.next_game_serial);
        self.rulings_revision = host.map_or(self.rulings_revision, |new| new.rulings.revision);
        Ok(())
    }
}

impl Store for SqliteStore {
    fn write(&mut self, batch: &Batch) -> Result<(), WriteError> {
        // Before, so that a ladder that was moved aside stays as it is. After, since the files may
        // have gone during the commit.
        self.files.check_in_place()?;
        self.commit(batch).map_err(write_error)?;
        self.files.check_in_place()
    }

    fn limit_archive(&mut self, games: u32) -> Result<(), WriteError> {
        self.archive_limit = Some(games);
        let transaction = self.database.transaction().map_err(write_error)?;
        archive::trim(&transaction, games).and_then(|()| transaction.commit()).map_err(write_error)
    }

    fn take_flusher(&mut self) -> Option<Box<dyn Flush>> {
        Some(Box::new(self.flusher.take()?))
    }

    fn take_reader(&mut self) -> Option<Box<dyn Archive>> {
        Some(Box::new(self.reader.take()?))
    }
}

impl Connected for SqliteStore {
    fn database(&self) -> &Connection {
        &self.database
    }
}

/// An error comes with the tables to give up, if it is one of a damaged page.
fn write_host_changes(
    database: &Connection,
    changes: &HostChanges,
) -> Result<(), (&'static [&'static str], rusqlite::Error)> {
    type Step = fn(&Connection, &Edit) -> rusqlite::Result<()>;
    let steps: [(&[&str], Step); 3] = [
        (&[], rulings::edit_players),
        (&["games", "seats"], rulings::edit_archive),
        (&["seasons"], rulings::edit_seasons),
    ];
    for (tables, step) in steps {
        let edited = changes.edits.iter().try_for_each(|edit| step(database, edit));
        edited.map_err(|error| (tables, error))?;
    }
    rulings::write(database, &changes.rulings).map_err(|error| (&["rulings"][..], error))
}

fn read_rulings(database: &mut Connection) -> rusqlite::Result<Rulings> {
    let counters = read_or_replace(database, "counters", rulings::read_counters)?;
    let (restricted, former_names) = read_or_replace(database, "rulings", rulings::read_names)?;
    // If the counters were lost, the next season must still not be filed over an earlier one.
    let filed = read_or_replace(database, "seasons", rulings::last_filed_season)?;
    let season = counters.season.max(filed.saturating_add(1));
    Ok(Rulings { season, restricted, former_names, ..counters })
}

/// Built aside and renamed, so that a file at `path` is never one that we left half made.
fn create(path: &Path) -> io::Result<()> {
    let draft = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?.into_temp_path();
    let script =
        format!("PRAGMA fullfsync = ON; PRAGMA application_id = {APPLICATION_ID}; {FORMAT_1}");
    Connection::open(&draft)
        .and_then(|database| database.execute_batch(&script))
        .map_err(io::Error::other)?;
    Ok(draft.persist(path)?)
}

fn connect(path: &Path) -> rusqlite::Result<Connection> {
    let database = Connection::open(path)?;
    database.execute_batch(SETTINGS)?;
    Ok(database)
}

/// Returns whether the file was in an older format.
fn bring_up_to_date(database: &mut Connection) -> rusqlite::Result<bool> {
    let version: i32 = database.pragma_query_value(None, "user_version", |row| row.get(0))?;
    // On a file that is up to date this changes nothing. It is still a write, so that a store that
    // cannot work fails before anybody plays.
    schema::migrate_1_to_2(database)?;
    Ok(version < VERSION)
}

/// With a damaged page there is no telling what is missing, so all of that table is given up.
fn read_or_replace<T: Default>(
    database: &mut Connection,
    table: &str,
    read: fn(&Connection) -> rusqlite::Result<T>,
) -> rusqlite::Result<T> {
    match read(database) {
        Err(why) if is_corruption(&why) => {
            schema::replace_damaged(database, &[table]).map(|()| T::default())
        }
        result => result,
    }
}

fn read_next_game_serial(database: &Connection) -> rusqlite::Result<Option<u64>> {
    let select = "SELECT value FROM counters WHERE name = 'next_game_serial'";
    let serial = database.query_one(select, [], |row| Ok(columns::unsigned(row, 0).ok()));
    Ok(serial.optional()?.flatten())
}

fn is_corruption(error: &rusqlite::Error) -> bool {
    error.sqlite_error_code() == Some(ErrorCode::DatabaseCorrupt)
}

fn is_environmental(error: &rusqlite::Error) -> bool {
    use ErrorCode::{CannotOpen, DatabaseBusy, DiskFull, ReadOnly, SystemIoFailure};
    let code = error.sqlite_error_code();
    matches!(code, Some(CannotOpen | DatabaseBusy | DiskFull | ReadOnly | SystemIoFailure))
}

fn write_error(error: rusqlite::Error) -> WriteError {
    WriteError(match error.sqlite_error_code() {
        Some(ErrorCode::DiskFull) => "the disk is full".into(),
        _ => error.to_string(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn checkpoints_are_flushed_through_the_drive_s_cache_and_commits_have_a_flusher() {
        const NORMAL: i32 = 1;
        let folder = tempfile::tempdir().unwrap();
        let (mut store, _) = SqliteStore::open(folder.path()).unwrap();
        let setting = |name| store.database.pragma_query_value(None, name, |row| row.get(0));
        assert_eq!([setting("synchronous"), setting("fullfsync")], [Ok(NORMAL), Ok(1)]);
        store.take_flusher().unwrap().flush().unwrap();
    }

    #[test]
    fn a_log_of_the_usual_length_is_not_cut_back_when_it_starts_over() {
        let folder = tempfile::tempdir().unwrap();
        let (store, _) = SqliteStore::open(folder.path()).unwrap();
        let setting = |name| -> i64 {
            store.database.pragma_query_value(None, name, |row| row.get(0)).unwrap()
        };
        let usual_length = setting("wal_autocheckpoint") * setting("page_size");
        assert!(setting("journal_size_limit") >= 2 * usual_length);
    }
}
