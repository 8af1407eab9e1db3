//! What every store does.

use std::sync::Arc;

use super::{
    batch::{ArchivedGame, Batch},
    error::{ReadError, WriteError},
};
use crate::{
    protocol::{ArchiveRange, GameId},
    server::ladder::Row,
};

pub trait Store: Archive {
    /// Stores all of `batch` or none, so that it survives a crash of this process. Storing it again is
    /// harmless.
    fn write(&mut self, batch: &Batch) -> Result<(), WriteError>;

    /// From now on the archive keeps only this many games, the newest.
    fn limit_archive(&mut self, games: u32) -> Result<(), WriteError>;

    /// What makes writes survive a power cut too. `None` if there is nothing more to do for that.
    fn take_flusher(&mut self) -> Option<Box<dyn Flush>>;

    /// A second way into the archive, so that a read never holds up a write. `None` if there is none.
    fn take_reader(&mut self) -> Option<Box<dyn Archive>>;
}

pub trait Archive: Send {
    fn game(&self, id: GameId) -> Result<Option<ArchivedGame>, ReadError>;

    /// The archived games of a name on the ladder, newest first.
    fn history(&self, folded: &str, limit: usize) -> Result<Vec<ArchivedGame>, ReadError>;

    /// Games are numbered as they end. These are the oldest and the newest, unless there are none.
    fn extent(&self) -> Result<Option<ArchiveRange>, ReadError>;

    /// Oldest first.
    fn games_in(&self, range: ArchiveRange) -> Result<Vec<ArchivedGame>, ReadError>;

    /// The ladder of a past season, leaving out its first `from` rows.
    fn season(&self, number: u32, from: u64, limit: usize) -> Result<Vec<Row>, ReadError>;

    /// Whether some server of a cluster has a tournament with this folded code. A lone server's hub
    /// knows all of its own.
    fn is_tournament(&self, _code: &Arc<str>) -> Result<bool, ReadError> {
        Ok(false)
    }

    /// `None` if there are no files to copy.
    fn backups(&self) -> Option<&dyn Backups>;
}

/// One copy of a store at a time, for a host to fetch.
pub trait Backups {
    /// The file that holds it.
    fn server_key(&self) -> Result<Vec<u8>, ReadError>;

    /// Copies the store as it is at this moment, and returns the copy's size.
    fn begin(&self) -> Result<u64, ReadError>;

    fn read(&self, offset: u64, limit: usize) -> Result<Vec<u8>, ReadError>;

    /// Frees the space that the copy takes.
    fn end(&self);
}

/// It runs on a thread of its own, since a disk can take longer over this than a move can wait.
pub trait Flush: Send {
    /// Covers every write that had returned when it was called.
    fn flush(&mut self) -> Result<(), WriteError>;
}
