//! One server, and its connection to the database.

use std::{net::SocketAddr, sync::Arc, time::Duration};

use noughts::{
    net::{Rng, SecretKey, io::RunningClock},
    server::{
        Config, Epoch, Server,
        cluster::{Request, Response},
        store::{Commit, LEASE, MemoryDatabase, Reply, Report, SharedStore},
    },
    time::{Time, earliest, ms},
};
use rand::{RngExt, SeedableRng};

use super::ledger::Ledger;

/// What a stopped process's socket holds.
const MAX_QUEUED: usize = 200;

pub struct Database {
    pub memory: MemoryDatabase,
    pub is_down: bool,
    /// The longest that a request takes to get there, and again its answer.
    pub delay: Duration,
    /// The share of commits that are stored, but whose answers never arrive.
    pub lost_answers: f64,
    /// The fault that the checks have to catch: a server that has been replaced can still write.
    pub ignores_epochs: bool,
    pub commits: u64,
}

pub struct Machine {
    pub address: SocketAddr,
    pub process: Option<Process>,
    pub stopped_until: Time,
    /// From the database alone.
    pub is_cut: bool,
    /// Commits that were given up on during a cut, and that arrive when it ends.
    strays: Vec<Arc<Commit>>,
}

pub struct Process {
    pub server: Server,
    pub epoch: Epoch,
    pub now: Time,
    clock: RunningClock,
    started: Time,
    stepped_at: Time,
    pub inbox: Vec<(SocketAddr, Vec<u8>)>,
    pending: Option<(Time, Pending)>,
    notifications: u64,
    last_report: Option<Report>,
}

enum Pending {
    Request(Request),
    Response(Response),
}

impl Machine {
    pub fn new(address: SocketAddr) -> Self {
        Self {
            address,
            process: None,
            stopped_until: Time::ZERO,
            is_cut: false,
            strays: Vec::new(),
        }
    }

    /// A server that cannot reach its database exits at once.
    pub fn start(&mut self, now: Time, config: &Config, database: &mut Database, rng: &mut Rng) {
        if self.is_cut || database.is_down {
            return;
        }
        database.memory.now = now;
        let joined = database.memory.join(self.address).unwrap();
        let (epoch, key) = (joined.epoch, SecretKey([1; 32]));
        self.stopped_until = now;
        self.process = Some(Process {
            server: Server::join(
                Time::ZERO,
                config.clone(),
                key,
                self.address,
                joined,
                Rng::from_rng(rng),
            ),
            epoch,
            now: Time::ZERO,
            clock: RunningClock::start(),
            started: now,
            stepped_at: now,
            inbox: Vec::new(),
            pending: None,
            notifications: 0,
            last_report: None,
        });
    }

    pub fn receive(&mut self, from: SocketAddr, datagram: Vec<u8>) {
        if let Some(process) = self.process.as_mut().filter(|it| it.inbox.len() < MAX_QUEUED) {
            process.inbox.push((from, datagram));
        }
    }

    pub fn wake_at(&self, database: &Database) -> Option<Time> {
        let process = self.process.as_ref()?;
        let is_notified =
            self.reaches(database) && process.notifications != database.memory.notifications();
        let due = match process.server.poll_timeout() {
            _ if is_notified || !process.inbox.is_empty() => Duration::ZERO,
            deadline => deadline.map_or(Duration::MAX, |at| at - process.now),
        };
        let own = (process.stepped_at + due.min(RunningClock::MAX_SLEEP)).max(self.stopped_until);
        // A request that has been sent goes on its way though its sender is stopped.
        let pending = process.pending.as_ref().map(|(at, pending)| match pending {
            Pending::Request(_) => *at,
            Pending::Response(_) => self.stopped_until.max(*at),
        });
        earliest([Some(own), pending])
    }

    /// Returns the datagrams that it sends.
    pub fn step(
        &mut self,
        now: Time,
        database: &mut Database,
        ledger: &mut Ledger,
        rng: &mut Rng,
    ) -> Vec<(SocketAddr, Vec<u8>)> {
        self.step_database(now, database, rng);
        let reaches = self.reaches(database);
        let Some(process) = self.process.as_mut().filter(|_| now >= self.stopped_until) else {
            return Vec::new();
        };
        let local = process.clock.advance_to(Time::ZERO + (now - process.started));
        (process.now, process.stepped_at) = (local, now);
        let server = &mut process.server;
        let is_answered = |(at, pending): &mut (Time, Pending)| {
            *at <= now && matches!(pending, Pending::Response(_))
        };
        if let Some((_, Pending::Response(response))) = process.pending.take_if(is_answered) {
            server.handle_database(local, response);
        }
        let latest = database.memory.notifications();
        if reaches && std::mem::replace(&mut process.notifications, latest) != latest {
            server.handle_database_news();
        }
        for (from, mut datagram) in process.inbox.drain(..) {
            server.handle_datagram(local, from.into(), &mut datagram);
        }
        server.handle_timeout(local);
        while let Some(query) = server.poll_query() {
            server.handle_answer(local, database.memory.read(&query));
        }
        if let Some(request) = server.poll_database(local) {
            if let Request::Exchange(commit) = &request {
                process.epoch = commit.epoch;
            }
            let arrival = now + database.delay.mul_f64(rng.random());
            assert!(
                process.pending.replace((arrival, Pending::Request(request))).is_none(),
                "two requests at once"
            );
        }
        std::iter::from_fn(|| server.poll_event())
            .for_each(|event| ledger.handle_server_event(&event));
        let (mut sent, mut out) = (Vec::new(), Vec::new());
        while let Some(path) = server.poll_transmit(local, &mut out) {
            sent.push((path.remote, out.clone()));
        }
        self.process.take_if(|process| process.server.is_shut_down());
        sent
    }

    fn reaches(&self, database: &Database) -> bool {
        !self.is_cut && !database.is_down
    }

    fn step_database(&mut self, now: Time, database: &mut Database, rng: &mut Rng) {
        database.memory.now = now;
        if self.reaches(database) {
            self.strays.drain(..).for_each(|commit| drop(database.memory.exchange(&commit)));
        }
        let Some(process) = &mut self.process else { return };
        let has_arrived = |(at, pending): &mut (Time, Pending)| {
            *at <= now && matches!(pending, Pending::Request(_))
        };
        let Some((_, Pending::Request(request))) = process.pending.take_if(has_arrived) else {
            return;
        };
        let delay = database.delay.mul_f64(rng.random());
        let (wait, response) = match request {
            _ if database.is_down => (ms(1), Response::Failed),
            Request::Exchange(commit) if self.is_cut => {
                self.strays.extend(rng.random_bool(0.5).then_some(commit));
                (LEASE, Response::Failed)
            }
            Request::Join(_) if self.is_cut => (LEASE, Response::Failed),
            Request::Join(address) => {
                (delay, Response::Joined(database.memory.join(address).unwrap().into()))
            }
            Request::Exchange(commit) => {
                let reply = process.exchange(database, &commit);
                let is_lost = rng.random_bool(database.lost_answers);
                (delay, if is_lost { Response::Failed } else { Response::Reply(reply) })
            }
        };
        process.pending = Some((now + wait, Pending::Response(response)));
    }
}

impl Process {
    fn exchange(&mut self, database: &mut Database, commit: &Commit) -> Reply {
        database.commits += 1;
        match (database.memory.exchange(commit).unwrap(), self.last_report.take()) {
            (Reply::Replaced, Some(last)) if database.ignores_epochs => {
                database.memory.write_shared(commit).unwrap();
                let (owners, feed, estates) = Default::default();
                Reply::Report(Report { is_stored: true, owners, feed, estates, ..last })
            }
            (Reply::Report(report), _) if database.ignores_epochs => {
                Reply::Report(self.last_report.insert(report).clone())
            }
            (reply, _) => reply,
        }
    }
}
