//! A tournament's report on disk. A thread of its own spools the games, so that play does not wait for
//! the disk. The report is put together at the end.

use std::{
    fs::{self, File},
    io,
    path::{Path, PathBuf},
    sync::mpsc::{self, Receiver, SyncSender},
    thread::{self, JoinHandle},
};

use serde::Serialize;
use tracing::error;

use crate::{report_spool::ReportSpool, server::one_shot::PlayedGame};

/// How many rounds may wait for a slow disk before play has to.
const MAX_ROUNDS_QUEUED: usize = 256;

pub struct ReportFile<Game = PlayedGame> {
    path: PathBuf,
    rounds: SyncSender<Vec<Game>>,
    spooler: JoinHandle<io::Result<ReportSpool>>,
}

impl<Game: Serialize + Send + 'static> ReportFile<Game> {
    /// Fails now, and not after the tournament, if the report could not be written. Until then,
    /// whatever is at `path` stays as it is.
    pub fn new(path: &Path) -> io::Result<Self> {
        let existed = path.symlink_metadata().is_ok();
        let is_plain_file =
            File::options().create(true).append(true).open(path)?.metadata()?.is_file();
        // Beside the report, since the temporary folder may be in memory. A pipe has no such place.
        let spool = match fs::canonicalize(path).ok().as_deref().and_then(Path::parent) {
            Some(folder) if is_plain_file && !existed => tempfile::tempfile_in(folder),
            _ => tempfile::tempfile(),
        };
        if !existed {
            fs::remove_file(path)?;
        }
        let (spool, (rounds, inbox)) = (spool?, mpsc::sync_channel(MAX_ROUNDS_QUEUED));
        let spooler = thread::spawn(move || {
            spool_games(spool, inbox)
                .inspect_err(|why| error!("cannot keep games for the report ({why})"))
        });
        Ok(Self { path: path.into(), rounds, spooler })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn add(&self, games: Vec<Game>) {
        // This fails only if the spooler has, which `write` reports.
        let _ = self.rounds.send(games);
    }

    /// `summary` is a struct, whose fields come before `games`.
    pub fn write(self, summary: &impl Serialize) -> io::Result<()> {
        drop(self.rounds);
        let mut spool = self.spooler.join().expect("the spooler does not panic")?;
        spool.write_report(summary, File::create(&self.path)?)
    }
}

fn spool_games(file: File, rounds: Receiver<Vec<impl Serialize>>) -> io::Result<ReportSpool> {
    let mut spool = ReportSpool::new(file);
    rounds.into_iter().flatten().try_for_each(|game| spool.add(&game))?;
    // Now, so that a full disk is found before an earlier report is written over.
    spool.flush()?;
    Ok(spool)
}
