//! What the host can ask of a store. Each read is short, so that a player's can come between two.

use super::{batch::ArchivedGame, error::ReadError, traits::Archive};
use crate::{
    protocol::{ArchiveRange, Page},
    server::ladder::Row,
};

const GAMES_PER_PAGE: u64 = 100;
const ROWS_PER_PAGE: usize = 2000;
const BACKUP_PIECE_BYTES: usize = 128 * 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HostQuery {
    /// With no range, all that there are now.
    Games(Option<ArchiveRange>),
    Season {
        number: u32,
        from: u64,
    },
    BeginBackup,
    BackupPiece {
        offset: u64,
    },
    EndBackup,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum HostAnswer {
    Games { games: Vec<ArchivedGame>, rest: Option<ArchiveRange> },
    Season { number: u32, page: Page<Row> },
    BackupBegun { size: u64, server_key: Vec<u8> },
    BackupPiece(Vec<u8>),
    BackupEnded,
}

impl HostQuery {
    pub(super) fn run(self, archive: &dyn Archive) -> Result<HostAnswer, ReadError> {
        let backups = || archive.backups().ok_or(ReadError("it keeps nothing on disk".into()));
        match self {
            Self::Games(None) => match archive.extent()? {
                None => Ok(HostAnswer::Games { games: Vec::new(), rest: None }),
                all => Self::Games(all).run(archive),
            },
            Self::Games(Some(ArchiveRange { first, last })) => {
                let end = last.min(first.saturating_add(GAMES_PER_PAGE - 1));
                Ok(HostAnswer::Games {
                    games: archive.games_in(ArchiveRange { first, last: end })?,
                    rest: (end < last).then(|| ArchiveRange { first: end + 1, last }),
                })
            }
            Self::Season { number, from } => {
                let rows = archive.season(number, from, ROWS_PER_PAGE)?;
                let next = (rows.len() == ROWS_PER_PAGE).then(|| from + ROWS_PER_PAGE as u64);
                Ok(HostAnswer::Season { number, page: Page { rows, next } })
            }
            Self::BeginBackup => {
                let server_key = backups()?.server_key()?;
                Ok(HostAnswer::BackupBegun { size: backups()?.begin()?, server_key })
            }
            Self::BackupPiece { offset } => {
                backups()?.read(offset, BACKUP_PIECE_BYTES).map(HostAnswer::BackupPiece)
            }
            Self::EndBackup => {
                archive.backups().inspect(|backups| backups.end());
                Ok(HostAnswer::BackupEnded)
            }
        }
    }
}
