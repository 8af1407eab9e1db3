//! A tournament's report on disk. Games go to a temporary file as they end, so that a long tournament
//! takes no more memory than a short one. The report is put together from that at the end.

use std::{
    fs::{self, File},
    io::{self, BufWriter, Seek, Write},
    path::{Path, PathBuf},
    sync::mpsc::{self, Receiver, SyncSender},
    thread::{self, JoinHandle},
};

use serde::Serialize;
use tracing::error;

use crate::server::one_shot::PlayedGame;

/// How many rounds may wait for a slow disk before play has to.
const MAX_ROUNDS_QUEUED: usize = 256;

pub struct ReportFile<Game = PlayedGame> {
    path: PathBuf,
    rounds: SyncSender<Vec<Game>>,
    spooler: JoinHandle<io::Result<File>>,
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
        let mut games = self.spooler.join().expect("the spooler does not panic")?;
        games.rewind()?;
        let summary = serde_json::to_string(summary)?;
        let unclosed = summary.strip_suffix('}').expect("a summary is a JSON object");
        let mut report = File::create(&self.path)?;
        write!(report, "{unclosed},\"games\":[")?;
        io::copy(&mut games, &mut report)?;
        writeln!(report, "]}}")
    }
}

/// Writes the games as the inside of a JSON array.
fn spool_games(spool: File, rounds: Receiver<Vec<impl Serialize>>) -> io::Result<File> {
    let mut out = BufWriter::new(spool);
    for (index, game) in rounds.into_iter().flatten().enumerate() {
        if index > 0 {
            out.write_all(b",")?;
        }
        serde_json::to_writer(&mut out, &game)?;
    }
    Ok(out.into_inner()?)
}
