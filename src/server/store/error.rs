//! Why a ladder cannot be opened or written, with what the host can do about it.

use std::{
    io,
    path::{Path, PathBuf},
};

use crate::file_fault;

#[derive(Debug, thiserror::Error)]
pub enum OpenError {
    #[error("another server is using {0}; stop it, or give this one its own --data-dir")]
    InUse(PathBuf),
    #[error("{}, or use another --data-dir or --ephemeral", file_fault::explain(.0, .1))]
    Unusable(PathBuf, io::Error),
    #[error(
        "{0} is damaged or is not a Noughts ladder ({1}), and was left untouched; move it away \
         together with any ladder.sqlite-wal and ladder.sqlite-shm, then restore a backup or start \
         afresh"
    )]
    Damaged(PathBuf, String),
    #[error(
        "{ladder} is missing, but it left {leftovers} behind, which may hold its latest games; put \
         the ladder back, or move what it left to where it is now"
    )]
    Leftovers { ladder: PathBuf, leftovers: String },
    #[error(
        "{path} is from a newer Noughts (format {found}, where this one reads {known}), and was \
         left untouched; upgrade the server"
    )]
    Newer { path: PathBuf, found: i32, known: i32 },
}

impl OpenError {
    /// For a fault that was found in a copy of the ladder at `original`.
    pub(super) fn said_of(self, original: &Path) -> Self {
        match self {
            Self::Damaged(_, why) => Self::Damaged(original.into(), why),
            Self::Newer { found, known, .. } => Self::Newer { path: original.into(), found, known },
            other => other,
        }
    }

    /// For `map_err`.
    pub(super) fn at(path: &Path) -> impl Fn(io::Error) -> Self {
        move |error| Self::Unusable(path.into(), error)
    }
}

/// Why a write does not count, in words for the log.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct WriteError(pub String);

/// Why the archive cannot be read, in words for the log.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct ReadError(pub(super) String);
