//! Runs a [`Server`] on one thread, with a socket, a clock and a store.

use std::{iter, pin::pin, time::Duration};

use super::{
    load::{BACKLOG, Load},
    local::Requests,
    metrics,
    report_file::ReportFile,
    server::Server,
    storage::Storage,
};
use crate::{
    net::io::{Clock, RunningClock, ServerSocket},
    server::{Event, Stats, one_shot},
    time::{Time, ms, secs},
};

/// The most batches read before timers get their turn, so that a flood cannot stop the clocks.
const MAX_BATCHES: usize = 512;
/// The same for requests from within this process.
const MAX_REQUESTS: usize = 1024;
/// How long a shutdown waits for a failing disk.
const FLUSH_TIME: Duration = secs(5);
/// Under heavy traffic the thread rests this long and then reads a batch, which costs far less than
/// being woken for each datagram.
const NAP: Duration = ms(2);
/// Before a nap, acks wait for the commit that ends it, so that whoever has moved gets the ack and the
/// move in one datagram. After this many datagrams in a row, the first have waited long enough.
const MAX_UNANSWERED: u32 = 512;

pub struct Outcome {
    /// Set if a tournament ended.
    pub tournament: Option<one_shot::Outcome>,
    /// Whether every result reached the store.
    pub stored: bool,
}

/// Serves until `stop` or the end of the tournament. The server's time must have begun at zero.
pub async fn run(
    mut server: Server,
    mut socket: ServerSocket,
    mut requests: Option<Requests>,
    mut storage: impl Storage,
    report: Option<&ReportFile>,
    stop: impl Future<Output = ()>,
) -> Outcome {
    let (mut clock, real) = (RunningClock::start(), Clock::start());
    let (mut stop, mut stopping) = (pin!(stop), false);
    let (mut load, mut tournament, mut out) = (Load::default(), None, Vec::new());
    let mut nap_end = None;
    loop {
        // Time past the end of a nap was spent waiting for a processor, so it counts as load.
        let woke = nap_end.unwrap_or_else(|| real.now());
        let mut received = 0;
        let napping = load.wants_batching();
        let acks_can_wait = |server: &Server, received| {
            napping && received < MAX_UNANSWERED && server.is_holding_messages()
        };
        // What was stored during a sleep has waited long enough.
        storage.exchange(clock.now(), &mut server);
        transmit(&mut server, &mut socket, clock.now(), &mut out);
        // Datagrams come before timers, or a player whose heartbeat is in the socket would be found silent.
        for _ in 0..MAX_BATCHES {
            let now = clock.now();
            let more = socket.receive(|batch| {
                received += batch.len() as u32;
                server.handle_datagrams(now, batch);
            });
            if !more {
                break;
            }
            if received >= BACKLOG {
                load.record_backlog(real.now());
                server.set_strain(load.strain());
            }
            if !acks_can_wait(&server, received) {
                transmit(&mut server, &mut socket, now, &mut out);
            }
        }
        let now = clock.now();
        for request in iter::from_fn(|| requests.as_mut()?.try_recv().ok()).take(MAX_REQUESTS) {
            server.handle_request(now, request);
        }
        server.handle_timeout(now);
        storage.exchange(now, &mut server);
        if !acks_can_wait(&server, received) {
            transmit(&mut server, &mut socket, now, &mut out);
        }
        while let Some(event) = server.poll_event() {
            match (event, report) {
                (Event::TournamentGames(games), Some(report)) => report.add(games),
                (Event::TournamentOver(outcome), _) => tournament = Some(outcome),
                _ => {}
            }
        }
        if server.is_shut_down() {
            break;
        }
        if load.record(woke, real.now(), received) {
            server.set_strain(load.strain());
            metrics::publish(
                &Stats { store_failures: storage.failures(), ..server.stats(now) },
                load.share(),
            );
        }
        let due = server.poll_timeout().map_or(Duration::MAX, |deadline| deadline - clock.now());
        nap_end = napping.then(|| real.now() + NAP);
        // Parked, since tokio's sleep would wake for every datagram. A commit ends that early, and the
        // messages that waited for it leave at once.
        while let Some(end) = nap_end.filter(|&end| real.now() < end) {
            std::thread::park_timeout(end - real.now());
            let roused = real.now().min(end);
            storage.exchange(clock.now(), &mut server);
            transmit(&mut server, &mut socket, clock.now(), &mut out);
            load.add_work(real.now().min(end) - roused);
        }
        tokio::select! {
            biased;
            () = &mut stop, if !stopping => {
                stopping = true;
                server.shut_down(clock.now());
            }
            () = tokio::task::yield_now(), if napping => {}
            () = socket.readable(), if !napping => {}
            Some(request) = async { requests.as_mut()?.recv().await }, if !napping => {
                server.handle_request(clock.now(), request);
            }
            () = storage.news(), if !napping => {}
            () = tokio::time::sleep(due.min(RunningClock::MAX_SLEEP)), if !napping => {}
        }
    }
    let flushed = tokio::time::timeout(FLUSH_TIME, storage.finish(clock.now(), &mut server)).await;
    Outcome { tournament, stored: flushed == Ok(true) }
}

fn transmit(server: &mut Server, socket: &mut ServerSocket, now: Time, out: &mut Vec<u8>) {
    while let Some(path) = server.poll_transmit(now, out) {
        socket.send(path, out);
    }
    socket.flush();
}
