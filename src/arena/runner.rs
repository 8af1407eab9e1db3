//! A match: hands games to the workers, saves them as they end, and counts them in order.

use std::{collections::BTreeMap, error::Error, path::Path, pin::pin, sync::Arc, time::Duration};

use tokio::sync::{Mutex, mpsc, watch};

use super::{
    folder::{Folder, FolderError, read_journal},
    outcome::FinishedGame,
    scoreboard::Scoreboard,
    settings::Settings,
    worker::{Played, Worker, explain_failure_to_start},
};
use crate::{
    net::io::Clock,
    time::{Time, ms},
};

/// How far play may run ahead of a slow game, which limits the games that wait to be counted.
const MAX_GAMES_AHEAD: u64 = 4096;
const MAX_UNSAVED_GAMES: usize = 16;
/// The report is written whole, which takes longer as it grows. The next one waits this many times as
/// long, so that reports take the same small share of the time in a match of any length.
const REPORT_PAUSE_FACTOR: u32 = 30;
const MIN_REPORT_PAUSE: Duration = ms(50);

pub struct Match {
    settings: Arc<Settings>,
    scoreboard: Scoreboard,
    /// Games that have ended before an earlier one, by number.
    uncounted: BTreeMap<u64, FinishedGame>,
    folder: Option<Folder>,
}

impl Match {
    /// One that keeps nothing on disk.
    pub fn new(settings: Settings) -> Self {
        let settings = Arc::new(settings);
        let scoreboard = Scoreboard::new(settings.clone());
        Self { settings, scoreboard, uncounted: BTreeMap::new(), folder: None }
    }

    pub fn create(settings: Settings, folder: &Path) -> Result<Self, FolderError> {
        Ok(Self { folder: Some(Folder::create(folder, &settings)?), ..Self::new(settings) })
    }

    pub fn resume(settings: Settings, folder: &Path) -> Result<Self, FolderError> {
        let opened = Folder::resume(folder, &settings)?;
        let mut resumed = Self { folder: Some(opened), ..Self::new(settings) };
        read_journal(folder, &resumed.settings.clone(), |game| resumed.count(game))?;
        Ok(resumed)
    }

    pub fn scoreboard(&self) -> &Scoreboard {
        &self.scoreboard
    }

    /// Plays until the match is finished or `stop` comes, and returns once no player is running.
    /// `on_game` hears of each game as it ends. An error is a sentence.
    pub async fn play(
        &mut self,
        concurrency: usize,
        stop: impl Future<Output = ()>,
        on_game: impl FnMut(&Scoreboard, &FinishedGame),
    ) -> Result<(), Box<dyn Error>> {
        if self.scoreboard.is_finished() {
            return Ok(self.write_report()?);
        }
        let (jobs, job_receiver) = mpsc::unbounded_channel();
        let (result_sender, results) = mpsc::channel(MAX_UNSAVED_GAMES);
        let (stop_workers, stopped) = watch::channel(());
        let worker = Worker {
            settings: self.settings.clone(),
            keeps_logs: self.folder.is_some(),
            jobs: Arc::new(Mutex::new(job_receiver)),
            results: result_sender,
            stop: stopped,
        };
        let games_left = self.settings.total_games() - self.scoreboard.games();
        let workers = std::iter::repeat_n(worker, games_left.min(concurrency as u64) as usize);
        let threads: Vec<_> = workers.map(Worker::spawn).collect();
        let played = match threads.iter().find_map(|thread| thread.as_ref().err()) {
            Some(error) => {
                // The workers that did start would otherwise wait for ever to hand in their results.
                drop(results);
                Err(explain_failure_to_start(error).into())
            }
            None => self.direct(jobs, results, stop, on_game).await,
        };
        drop(stop_workers);
        let reported = self.write_report();
        for thread in threads.into_iter().flatten() {
            thread.join().expect("a worker does not panic");
        }
        played.and(reported.map_err(Into::into))
    }

    async fn direct(
        &mut self,
        jobs: mpsc::UnboundedSender<u64>,
        mut results: mpsc::Receiver<Result<Played, String>>,
        stop: impl Future<Output = ()>,
        mut on_game: impl FnMut(&Scoreboard, &FinishedGame),
    ) -> Result<(), Box<dyn Error>> {
        let (clock, mut stop) = (Clock::start(), pin!(stop));
        let mut next_job = self.scoreboard.games();
        let (mut report_is_stale, mut may_report_at) = (true, Time::ZERO);
        while !self.scoreboard.is_finished() {
            let horizon =
                self.settings.total_games().min(self.scoreboard.games() + MAX_GAMES_AHEAD);
            for number in (next_job..horizon).filter(|number| !self.uncounted.contains_key(number))
            {
                // A worker that has ended has sent the reason.
                let _ = jobs.send(number);
            }
            next_job = horizon;
            let now = clock.now();
            if report_is_stale && now >= may_report_at {
                self.write_report()?;
                let pause = ((clock.now() - now) * REPORT_PAUSE_FACTOR).max(MIN_REPORT_PAUSE);
                (report_is_stale, may_report_at) = (false, clock.now() + pause);
            }
            let Played { game, logs } = tokio::select! {
                biased;
                () = &mut stop => break,
                result = results.recv() => result.expect("a worker does not panic")?,
                () = clock.sleep_until(report_is_stale.then_some(may_report_at)) => continue,
            };
            if let Some(folder) = &mut self.folder {
                folder.save(&self.settings, &game, &logs)?;
                report_is_stale = true;
            }
            self.count(game.clone())?;
            on_game(&self.scoreboard, &game);
        }
        Ok(())
    }

    /// Counts `game` if all those before it have ended, and then any that were waiting for it.
    fn count(&mut self, game: FinishedGame) -> Result<(), FolderError> {
        self.uncounted.insert(game.number, game);
        while !self.scoreboard.is_finished()
            && let Some(game) = self.uncounted.remove(&self.scoreboard.games())
        {
            if let Some(folder) = &mut self.folder {
                folder.publish(&self.settings, &game)?;
            }
            self.scoreboard.count(&game);
        }
        Ok(())
    }

    fn write_report(&mut self) -> Result<(), FolderError> {
        self.folder.as_mut().map_or(Ok(()), |folder| folder.write_report(&self.scoreboard))
    }
}
