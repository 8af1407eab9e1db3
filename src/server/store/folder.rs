//! The data folder, and the faults in it that SQLite would pass over or report vaguely.

use std::{
    fs::{self, File, TryLockError},
    io::{self, Write},
    path::{Path, PathBuf},
};

use super::error::{OpenError, WriteError};

pub(super) const LADDER: &str = "ladder.sqlite";
pub const SERVER_KEY: &str = "server.key";
pub const ADMIN_KEY: &str = "admin.key";
/// SQLite's write-ahead log, which after a crash is the only copy of the latest games.
const LOG: &str = "ladder.sqlite-wal";
/// The files that SQLite keeps beside the ladder, and takes to belong to whatever has its name.
const COMPANIONS: [&str; 3] = [LOG, "ladder.sqlite-shm", "ladder.sqlite-journal"];
/// More than a new ladder and its companions take together.
const PROBE_BYTES: usize = 128 * 1024;

/// A folder that no other server is using.
pub(super) struct Folder {
    path: PathBuf,
    /// The operating system releases it however the process ends.
    _lock: File,
}

impl Folder {
    /// Makes the folder if there is none.
    pub(super) fn lock(path: &Path) -> Result<Self, OpenError> {
        fs::create_dir_all(path).map_err(OpenError::at(path))?;
        let lock_path = path.join("lock");
        let lock = File::create(&lock_path).map_err(OpenError::at(&lock_path))?;
        lock.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => OpenError::InUse(path.into()),
            TryLockError::Error(error) => OpenError::Unusable(lock_path, error),
        })?;
        Ok(Self { path: path.into(), _lock: lock })
    }

    pub(super) fn ladder(&self) -> PathBuf {
        self.path.join(LADDER)
    }

    /// With its log, if a crash has left one.
    pub(super) fn copy_ladder_to(&self, folder: &Path) -> Result<(), OpenError> {
        for name in [LADDER, LOG].into_iter().filter(|name| self.path.join(name).exists()) {
            let (from, to) = (self.path.join(name), folder.join(name));
            let mut original = File::open(&from).map_err(OpenError::at(&from))?;
            let copied = File::create(&to).and_then(|mut copy| io::copy(&mut original, &mut copy));
            copied.map_err(OpenError::at(&to))?;
        }
        Ok(())
    }

    /// For a folder with no ladder. SQLite would replay an old ladder's log into a new one.
    pub(super) fn check_no_leftovers(&self) -> Result<(), OpenError> {
        let found: Vec<_> =
            COMPANIONS.into_iter().filter(|name| self.path.join(name).exists()).collect();
        if found.is_empty() {
            return Ok(());
        }
        Err(OpenError::Leftovers { ladder: self.ladder(), leftovers: found.join(" and ") })
    }

    /// SQLite silently opens for reading what it may not write. Call this before SQLite has the
    /// files, since closing any handle to a file drops all of a process's POSIX locks on it.
    pub(super) fn check_writable(&self) -> Result<(), OpenError> {
        for path in [LADDER].iter().chain(&COMPANIONS).map(|name| self.path.join(name)) {
            match File::options().read(true).write(true).open(&path) {
                Err(error) if error.kind() != io::ErrorKind::NotFound => {
                    return Err(OpenError::Unusable(path, error));
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// SQLite says "disk I/O error" or "unable to open" for a full disk, a spent quota and a folder
    /// that is not ours alike. A write of our own gets the operating system's reason.
    pub(super) fn diagnose(&self, vague: impl ToString) -> OpenError {
        let probe = tempfile::tempfile_in(&self.path).and_then(|mut file| {
            file.write_all(&vec![1; PROBE_BYTES])?;
            file.sync_all()
        });
        match probe {
            Err(error) => OpenError::Unusable(self.path.clone(), error),
            Ok(()) => OpenError::Unusable(self.ladder(), io::Error::other(vague.to_string())),
        }
    }

    /// Call this once SQLite has written to the ladder, so that its log exists.
    pub(super) fn note_open_files(&self) -> Result<OpenFiles, OpenError> {
        let note = |name| {
            let path = self.path.join(name);
            let id = FileId::of(&path).map_err(OpenError::at(&path))?;
            Ok((path, id))
        };
        Ok(OpenFiles([note(LADDER)?, note(LOG)?]))
    }
}

/// The files that SQLite writes to. Writing still succeeds once they have been deleted or replaced,
/// but the next server would not find what was written.
pub(super) struct OpenFiles([(PathBuf, FileId); 2]);

impl OpenFiles {
    pub(super) fn check_in_place(&self) -> Result<(), WriteError> {
        for (path, id) in &self.0 {
            let fate = match FileId::of(path) {
                Ok(found) if found == *id => continue,
                Ok(_) => {
                    "was replaced while in use; put the original back, or stop the server and \
                          restore the backup again with no -wal or -shm file beside it"
                        .into()
                }
                Err(error) if error.kind() == io::ErrorKind::NotFound => {
                    "was deleted or moved while in use; put it back, or restart the server".into()
                }
                Err(error) => format!("is out of reach: {error}"),
            };
            return Err(WriteError(format!("{} {fate}", path.display())));
        }
        Ok(())
    }
}

/// Empty on Windows, where a file that SQLite has open cannot be replaced.
#[derive(PartialEq, Eq)]
struct FileId {
    #[cfg(unix)]
    device: u64,
    #[cfg(unix)]
    inode: u64,
}

impl FileId {
    #[cfg(unix)]
    fn of(path: &Path) -> io::Result<Self> {
        use std::os::unix::fs::MetadataExt;
        path.metadata().map(|file| Self { device: file.dev(), inode: file.ino() })
    }

    #[cfg(not(unix))]
    fn of(path: &Path) -> io::Result<Self> {
        path.metadata().map(|_| Self {})
    }
}
