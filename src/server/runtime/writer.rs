//! Runs the store on threads of its own, so that a slow or failing disk never stops the server's.
//!
//! One thread commits each batch, which is quick and is what moves wait for. Another flushes those
//! commits to the disk, which is slow and is what ratings wait for. A third reads the archive.

use std::{
    sync::{
        Arc,
        mpsc::{self, Receiver, RecvTimeoutError, Sender},
    },
    thread::{self, Thread},
    time::Duration,
};

use tokio::sync::watch;
use tracing::{error, info};

use super::{reader, server::Server, storage::Storage};
use crate::{
    server::store::{Answer, Batch, Flush, MemoryStore, Query, ReadError, Store, WriteError},
    time::{Time, ms},
};

/// The rest after a flush, in which a busy server's commits gather for the next.
const FLUSH_INTERVAL: Duration = ms(50);
/// The rest after a commit that no move waits for. A commit costs far more than the rows in it.
const GATHER_INTERVAL: Duration = ms(50);
const RETRY: Duration = ms(500);
/// A fault that lasts is logged again about once a minute.
const RETRIES_PER_LOG: u32 = 120;

const GAMES_KEPT_WITH_NO_STORE: u32 = 1000;

/// The numbers of the latest batches to have got that far.
#[derive(Clone, Copy, Default)]
struct Progress {
    stored: u64,
    flushed: u64,
    failures: u64,
}

/// One job for the thread that writes.
struct Commit {
    batch: Arc<Batch>,
    /// Whether moves are shown only once they are stored, so that the next commit must follow at once.
    is_urgent: bool,
}

/// The [`Storage`] of a lone server.
pub struct Writer {
    /// With no store, batches count as stored and flushed at once.
    threads: Option<Threads>,
    /// Then only the latest games and past seasons are kept, here, to be looked back at.
    recent_games: MemoryStore,
}

struct Threads {
    batches: Sender<Commit>,
    queries: Sender<Query>,
    answers: Receiver<Result<Answer, ReadError>>,
    progress: watch::Receiver<Progress>,
    /// The batch that is being written. It is kept here so that the thread which allocated it frees it:
    /// otherwise the two threads contend for the allocator, and the server's never reuses warm memory.
    writing: Option<Arc<Batch>>,
}

impl Writer {
    /// Each commit unparks the thread that calls this.
    pub fn start(store: Option<Box<dyn Store>>) -> Self {
        let threads = store.map(|mut store| {
            let ((batches, batch_inbox), (queries, query_inbox)) =
                (mpsc::channel(), mpsc::channel());
            let (answer_outbox, answers) = mpsc::channel();
            let (report, progress) = watch::channel(Progress::default());
            let server_thread = thread::current();
            thread::spawn(move || {
                let reader =
                    store.take_reader().unwrap_or_else(|| Box::new(MemoryStore::default()));
                thread::scope(|scope| {
                    let report = &report;
                    let announce = || report.send_modify(|_| {});
                    scope.spawn(move || {
                        reader::run(&*reader, &query_inbox, &answer_outbox, announce)
                    });
                    run_store(&mut *store, &batch_inbox, report, &server_thread);
                });
                // Closing its last connection folds its log into its file, and only then is all done.
                drop(store);
                drop(report);
            });
            Threads { batches, queries, answers, progress, writing: None }
        });
        let mut recent_games = MemoryStore::default();
        recent_games.limit_archive(GAMES_KEPT_WITH_NO_STORE).expect("memory is never full");
        Self { threads, recent_games }
    }
}

impl Storage for Writer {
    fn exchange(&mut self, now: Time, server: &mut Server) {
        let Some(threads) = &mut self.threads else {
            while let Some(batch) = server.poll_write(now) {
                server.handle_stored(now);
                server.handle_flushed(now, batch.number);
                let games = Batch { games: batch.games, host: batch.host, ..Batch::default() };
                self.recent_games.write(&games).expect("memory is never full");
            }
            while let Some(query) = server.poll_query() {
                server.handle_answer(now, query.run(&self.recent_games));
            }
            return;
        };
        let progress = *threads.progress.borrow_and_update();
        if threads.writing.take_if(|batch| batch.number == progress.stored).is_some() {
            server.handle_stored(now);
        }
        server.handle_flushed(now, progress.flushed);
        threads.answers.try_iter().for_each(|answer| server.handle_answer(now, answer));
        while let Some(query) = server.poll_query() {
            threads.queries.send(query).expect("the reader lives as long as its channel");
        }
        if let Some(batch) = server.poll_write(now) {
            let batch = threads.writing.insert(Arc::new(batch)).clone();
            let commit = Commit { batch, is_urgent: server.keeps_journal() };
            threads.batches.send(commit).expect("the writer lives as long as its channel");
        }
    }

    fn failures(&self) -> u64 {
        self.threads.as_ref().map_or(0, |threads| threads.progress.borrow().failures)
    }

    async fn news(&mut self) {
        if let Some(threads) = &mut self.threads
            && threads.progress.changed().await.is_ok()
        {
            return;
        }
        std::future::pending().await
    }

    /// Stores everything, and closes the database so that it is one whole file.
    async fn finish(mut self, now: Time, server: &mut Server) -> bool {
        self.exchange(now, server);
        while self.threads.as_ref().is_some_and(|threads| threads.writing.is_some()) {
            self.news().await;
            self.exchange(now, server);
        }
        let Some(Threads { batches, queries, mut progress, .. }) = self.threads else {
            return true;
        };
        drop((batches, queries));
        // Awaited and not joined, so that the caller can give up on a disk that hangs.
        while progress.changed().await.is_ok() {}
        let Progress { stored, flushed, .. } = *progress.borrow();
        flushed == stored
    }
}

fn run_store(
    store: &mut dyn Store,
    batches: &Receiver<Commit>,
    progress: &watch::Sender<Progress>,
    server_thread: &Thread,
) {
    let flusher = store.take_flusher();
    // One place is enough, since a flush covers every commit before it.
    let (request_flush, requests) = mpsc::sync_channel(1);
    thread::scope(|scope| {
        scope.spawn(move || run_flusher(flusher, &requests, progress));
        for Commit { batch, is_urgent } in batches {
            // No other batch comes before this one is stored, so receiving only waits.
            let wait =
                || !matches!(batches.recv_timeout(RETRY), Err(RecvTimeoutError::Disconnected));
            if !retry("store results", || store.write(&batch), wait, progress) {
                break;
            }
            let number = batch.number;
            drop(batch);
            progress.send_modify(|progress| progress.stored = number);
            server_thread.unpark();
            let _ = request_flush.try_send(());
            if !is_urgent {
                rest(GATHER_INTERVAL);
            }
        }
        drop(request_flush);
    });
}

fn run_flusher(
    mut flusher: Option<Box<dyn Flush>>,
    requests: &Receiver<()>,
    progress: &watch::Sender<Progress>,
) {
    for () in requests {
        let mut covered = 0;
        let flush = || {
            covered = progress.borrow().stored;
            flusher.as_mut().map_or(Ok(()), |flusher| flusher.flush())
        };
        let wait = || {
            rest(RETRY);
            requests.try_recv() != Err(mpsc::TryRecvError::Disconnected)
        };
        if retry("flush results to the disk", flush, wait, progress) {
            progress.send_modify(|progress| progress.flushed = covered);
            rest(FLUSH_INTERVAL);
        }
    }
}

/// Tries until it works, and returns true; or until `wait` says that the server has stopped.
fn retry(
    what: &str,
    mut attempt: impl FnMut() -> Result<(), WriteError>,
    wait: impl Fn() -> bool,
    progress: &watch::Sender<Progress>,
) -> bool {
    let mut failures = 0u32;
    while let Err(error) = attempt() {
        if failures.is_multiple_of(RETRIES_PER_LOG) {
            error!("cannot {what} ({error}); play goes on, and they are kept until it works");
        }
        failures += 1;
        progress.send_modify(|progress| progress.failures += 1);
        if !wait() {
            return false;
        }
    }
    if failures > 0 {
        info!("results are being stored again");
    }
    true
}

#[expect(clippy::disallowed_methods, reason = "these threads are the disk's driver")]
fn rest(span: Duration) {
    thread::sleep(span);
}
