//! Runs a cluster's database connections on threads of their own: one commits, one reads the archive,
//! and one listens for notifications.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicU64, Ordering::Relaxed},
        mpsc::{self, Receiver, Sender},
    },
    thread::{self, Thread},
    time::Duration,
};

use tokio::sync::Notify;
use tracing::{error, info};

use super::{reader, server::Server, storage::Storage};
use crate::{
    server::{
        cluster::{Request, Response},
        store::{
            Answer, Query, ReadError, SharedStore,
            postgres::{DatabaseError, Listener, PostgresStore},
        },
    },
    time::{Time, ms},
};

const LISTEN_RETRY: Duration = ms(250);
/// A fault that lasts is logged again about once a minute.
const FAILURES_PER_LOG: u64 = 240;

/// What the threads and the server's own have in common.
struct Signals {
    server_thread: Thread,
    news: Notify,
    /// The server's present one, by which the listener knows its letters.
    epoch: AtomicU64,
    has_mail: AtomicBool,
    failures: AtomicU64,
    has_stopped: AtomicBool,
}

impl Signals {
    fn announce(&self) {
        self.news.notify_one();
        self.server_thread.unpark();
    }
}

/// The [`Storage`] of a server of a cluster.
pub struct Database {
    requests: Sender<Request>,
    responses: Receiver<Response>,
    queries: Sender<Query>,
    answers: Receiver<Result<Answer, ReadError>>,
    signals: Arc<Signals>,
}

impl Database {
    pub fn start(store: PostgresStore) -> Result<Self, DatabaseError> {
        let (archive, listener) = (store.reader()?, store.listener()?);
        let signals = Arc::new(Signals {
            server_thread: thread::current(),
            news: Notify::new(),
            epoch: AtomicU64::new(0),
            has_mail: AtomicBool::new(false),
            failures: AtomicU64::new(0),
            has_stopped: AtomicBool::new(false),
        });
        let ((requests, request_inbox), (response_outbox, responses)) =
            (mpsc::channel(), mpsc::channel());
        let ((queries, query_inbox), (answer_outbox, answers)) = (mpsc::channel(), mpsc::channel());
        let [for_commits, for_reads, for_listening] = [(); 3].map(|()| signals.clone());
        thread::spawn(move || run_commits(store, &request_inbox, &response_outbox, &for_commits));
        thread::spawn(move || {
            reader::run(&archive, &query_inbox, &answer_outbox, || for_reads.announce())
        });
        thread::spawn(move || run_listener(&listener, &for_listening));
        Ok(Self { requests, responses, queries, answers, signals })
    }
}

impl Storage for Database {
    fn exchange(&mut self, now: Time, server: &mut Server) {
        self.responses.try_iter().for_each(|response| server.handle_database(now, response));
        self.answers.try_iter().for_each(|answer| server.handle_answer(now, answer));
        if self.signals.has_mail.swap(false, Relaxed) {
            server.handle_database_news();
        }
        while let Some(query) = server.poll_query() {
            self.queries.send(query).expect("the reader lives as long as its channel");
        }
        if let Some(request) = server.poll_database(now) {
            self.requests.send(request).expect("the thread lives as long as its channel");
        }
    }

    fn failures(&self) -> u64 {
        self.signals.failures.load(Relaxed)
    }

    async fn news(&mut self) {
        self.signals.news.notified().await;
    }

    /// Nothing is ever shown before it is stored, and the shutdown has waited for the last commit.
    async fn finish(self, _: Time, _: &mut Server) -> bool {
        self.signals.has_stopped.store(true, Relaxed);
        true
    }
}

fn run_commits(
    mut store: PostgresStore,
    requests: &Receiver<Request>,
    responses: &Sender<Response>,
    signals: &Signals,
) {
    let mut failures_in_a_row = 0u64;
    for request in requests {
        let result = match &request {
            Request::Join(address) => {
                store.join(*address).map(|joined| Response::Joined(joined.into()))
            }
            Request::Exchange(commit) => {
                signals.epoch.store(commit.epoch.0, Relaxed);
                store.exchange(commit).map(Response::Reply)
            }
        };
        match &result {
            Err(why) if failures_in_a_row.is_multiple_of(FAILURES_PER_LOG) => error!("{why}"),
            Ok(_) if failures_in_a_row > 0 => info!("the database answers again"),
            _ => {}
        }
        failures_in_a_row = if result.is_ok() { 0 } else { failures_in_a_row + 1 };
        signals.failures.fetch_add(result.is_err().into(), Relaxed);
        // This fails only once the server has stopped.
        let _ = responses.send(result.unwrap_or(Response::Failed));
        signals.announce();
    }
}

#[expect(clippy::disallowed_methods, reason = "this thread is the database's driver")]
fn run_listener(listener: &Listener, signals: &Signals) {
    while !signals.has_stopped.load(Relaxed) {
        // The thread that commits meets the same faults, and logs them.
        let _ = listener.run(|recipient| {
            if recipient.is_none_or(|epoch| epoch.0 == signals.epoch.load(Relaxed)) {
                signals.has_mail.store(true, Relaxed);
                signals.announce();
            }
            !signals.has_stopped.load(Relaxed)
        });
        thread::sleep(LISTEN_RETRY);
    }
}
