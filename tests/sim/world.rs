//! A server, its disk and its clients, each client behind a link of its own.

use std::{
    net::{IpAddr, Ipv4Addr, SocketAddr},
    time::Duration,
};

use noughts::{
    client::{self, Client, Event, Exit, Go, Intent, model::Table},
    game::{Cell, Variant, bot},
    net::{
        MAX_DATAGRAM, Rng, SecretKey,
        io::RunningClock,
        link::{Link, Profile},
    },
    server::{
        self, Server,
        one_shot::{Outcome, PlayedGame},
        store::{Batch, MemoryStore, Store},
    },
    time::{Time, earliest, ms, secs},
};
use rand::{RngExt, SeedableRng};

use crate::{
    durability::Durability,
    host::{Console, HOST_KEY},
    line_program::LineProgram,
    watchdog::Watchdog,
};

pub const SERVER: SocketAddr = SocketAddr::new(IpAddr::V4(Ipv4Addr::new(192, 0, 2, 1)), 5555);

/// Who answers a node's calls for a move.
#[derive(Clone, Copy, PartialEq)]
pub enum Brain {
    /// The test does, or nobody.
    None,
    /// After thinking for up to this long.
    Random(Duration),
    Standard,
    /// Plays a taken cell as soon as there is one.
    Cheat,
    /// Resigns as soon as it is called to move.
    Resign,
}

pub struct Node {
    pub config: client::Config,
    /// `None` after a crash or an exit.
    pub client: Option<Client>,
    pub exit: Option<(Time, Exit)>,
    pub address: SocketAddr,
    pub up: Link<SocketAddr>,
    pub down: Link<SocketAddr>,
    /// What `--ui lines` would have printed, and when.
    pub lines: Vec<(Time, String)>,
    pub brain: Brain,
    pub asleep_until: Time,
    /// How far its clock is behind the world's.
    pub lag: Duration,
    plan: Option<(Time, Intent)>,
    /// If set, the brain's answers go through this.
    program: Option<LineProgram>,
}

pub struct Host {
    pub server: Server,
    clock: RunningClock,
    started: Time,
    pub now: Time,
    writing: Option<Writing>,
}

/// A batch on its way to the disk. A crash can also come after its commit and before the news of that.
struct Writing {
    batch: Batch,
    is_committed: bool,
    next_step: Time,
}

pub struct World {
    pub now: Time,
    pub rng: Rng,
    pub config: server::Config,
    /// The link that new nodes get.
    pub profile: Profile,
    pub host: Option<Host>,
    pub stalled_until: Time,
    pub disk: MemoryStore,
    /// The longest that a write takes.
    pub write_time: Duration,
    pub nodes: Vec<Node>,
    /// The host's commands, oldest first.
    pub consoles: Vec<Console>,
    pub tournament: Option<Outcome>,
    pub tournament_games: Vec<PlayedGame>,
    pub watchdog: Watchdog,
    /// Every datagram sent, if set.
    pub tap: Option<Vec<Vec<u8>>>,
}

impl World {
    pub fn new(seed: u64, config: server::Config, profile: Profile) -> Self {
        let mut world = Self {
            now: Time::ZERO,
            rng: Rng::seed_from_u64(seed),
            watchdog: Watchdog::new(&config),
            config: server::Config { admin_key: Some(HOST_KEY.public()), ..config },
            profile,
            host: None,
            stalled_until: Time::ZERO,
            disk: MemoryStore::default(),
            write_time: ms(2),
            nodes: Vec::new(),
            consoles: Vec::new(),
            tournament: None,
            tournament_games: Vec::new(),
            tap: None,
        };
        world.start_server();
        world
    }

    /// The default server, on a 50 ms path that loses nothing.
    pub fn clean() -> Self {
        Self::new(1, server::Config::default(), Profile::lossy(0.0))
    }

    pub fn with_game(profile: Profile) -> (Self, [usize; 2]) {
        let mut world = Self::new(1, server::Config::default(), profile);
        let seats = world.seat(Variant::CLASSIC);
        (world, seats)
    }

    /// Starts a game, and returns its players in turn order.
    pub fn seat<const N: usize>(&mut self, variant: Variant) -> [usize; N] {
        let mut nodes = [0; N].map(|_| {
            self.join_with(&format!("p{}", self.nodes.len()), |c| c.wish = variant.into())
        });
        self.run_until(|w| nodes.iter().all(|&node| w.said(node, "TURN X")));
        nodes.sort_by_key(|&node| self.table(node).you);
        nodes
    }

    pub fn start_server(&mut self) {
        let rng = Rng::from_rng(&mut self.rng);
        let server = Server::restore(
            Time::ZERO,
            self.config.clone(),
            SecretKey([1; 32]),
            self.disk.saved(),
            rng,
        );
        self.watchdog.server_started(self.now, &self.disk, &server);
        let (clock, started) = (RunningClock::start(), self.now);
        self.host = Some(Host { server, clock, started, now: Time::ZERO, writing: None });
    }

    pub fn stats(&self) -> server::Stats {
        let host = self.host.as_ref().unwrap();
        host.server.stats(host.now)
    }

    pub fn join(&mut self, name: &str) -> usize {
        self.join_with(name, |_| {})
    }

    /// Everyone has the same key unless `change` says otherwise.
    pub fn join_with(&mut self, name: &str, change: impl FnOnce(&mut client::Config)) -> usize {
        let mut config =
            client::Config::new(name.parse().unwrap(), SecretKey([2; 32]), vec![SERVER]);
        change(&mut config);
        let address = self.new_address();
        self.watchdog.launched(self.now, &config.name, config.room.as_ref());
        self.nodes.push(Node {
            client: Some(Client::new(self.now, config.clone(), Rng::from_rng(&mut self.rng))),
            config,
            exit: None,
            address,
            up: Link::new(self.profile, self.rng.random()),
            down: Link::new(self.profile, self.rng.random()),
            lines: Vec::new(),
            brain: Brain::None,
            asleep_until: Time::ZERO,
            lag: Duration::ZERO,
            plan: None,
            program: None,
        });
        self.nodes.len() - 1
    }

    pub fn new_address(&mut self) -> SocketAddr {
        let v4 = Ipv4Addr::from_bits(self.rng.random());
        let ip =
            if self.rng.random() { IpAddr::V4(v4) } else { self.rng.random::<[u8; 16]>().into() };
        SocketAddr::new(ip, self.rng.random())
    }

    /// Runs the same command again.
    pub fn relaunch(&mut self, node: usize) -> usize {
        let config = self.nodes[node].config.clone();
        self.join_with("same", |new| *new = config)
    }

    pub fn crash(&mut self, node: usize) {
        self.nodes[node].client = None;
    }

    pub fn cut(&mut self, node: usize, cut: bool) {
        (self.nodes[node].up.cut, self.nodes[node].down.cut) = (cut, cut);
    }

    pub fn sleep(&mut self, node: usize, span: Duration, clock_stops: bool) {
        if self.nodes[node].asleep_until <= self.now {
            self.nodes[node].asleep_until = self.now + span;
            self.nodes[node].lag += if clock_stops { span } else { Duration::ZERO };
        }
    }

    pub fn intend(&mut self, node: usize, intent: Intent) {
        let node = &mut self.nodes[node];
        let local = node.local(self.now);
        if let Some(client) = node.client.as_mut().filter(|_| node.asleep_until <= self.now) {
            self.watchdog.intended(client.model(), &intent);
            client.handle_intent(local, intent);
        }
    }

    pub fn send_move(&mut self, node: usize, (row, col): (u8, u8)) {
        self.intend(node, Intent::Move { cell: Cell::new(row, col), game: None, turn: None });
    }

    /// Plays these moves, each by whichever of `nodes` is to move, and waits until all have seen each.
    pub fn play(&mut self, nodes: &[usize], moves: &[(u8, u8)]) {
        for &cell in moves {
            let mover = |w: &Self| nodes.iter().copied().find(|&node| w.table(node).is_my_turn());
            self.run_until(|w| mover(w).is_some());
            let node = mover(self).unwrap();
            let turn = self.table(node).turn();
            self.send_move(node, cell);
            self.run_until(|w| nodes.iter().all(|&node| w.table(node).turn() > turn));
        }
    }

    pub fn table(&self, node: usize) -> &Table {
        self.nodes[node].client.as_ref().unwrap().model().table().unwrap()
    }

    pub fn board(&self, node: usize) -> String {
        self.table(node).game.board().to_string()
    }

    pub fn count(&self, node: usize, prefix: &str) -> usize {
        self.nodes[node].lines.iter().filter(|(_, line)| line.starts_with(prefix)).count()
    }

    pub fn said(&self, node: usize, prefix: &str) -> bool {
        self.count(node, prefix) > 0
    }

    /// Runs until the node has printed such a line, and forgets its lines up to that one.
    #[track_caller]
    pub fn expect(&mut self, node: usize, prefix: &str) -> (Time, String) {
        let limit = self.now + secs(200);
        self.run_until(|w| w.said(node, prefix) || w.now > limit);
        let lines = &mut self.nodes[node].lines;
        let at = lines.iter().position(|(_, line)| line.starts_with(prefix));
        let Some(at) = at else { panic!("no {prefix:?} in {lines:#?}") };
        lines.drain(..=at).next_back().unwrap()
    }

    #[track_caller]
    pub fn wait_for_exit(&mut self, node: usize) -> (Time, Exit) {
        self.run_until(|w| w.nodes[node].exit.is_some());
        self.nodes[node].exit.clone().unwrap()
    }

    pub fn run_for(&mut self, span: Duration) {
        let end = self.now + span;
        while self.now < end {
            self.step(end);
        }
    }

    #[track_caller]
    pub fn run_until(&mut self, done: impl Fn(&Self) -> bool) {
        let end = self.now + secs(3600);
        while !done(self) {
            assert!(self.now < end, "it did not happen within an hour");
            self.step(end);
        }
    }

    fn step(&mut self, limit: Time) {
        (0..self.nodes.len()).for_each(|node| self.drain_node(node));
        self.consoles.iter_mut().for_each(|console| console.step(self.now));
        let server_awake = self.stalled_until.max(self.now);
        let server = self.host.as_ref().map(|host| {
            let due =
                host.server.poll_timeout().map_or(Duration::MAX, |deadline| deadline - host.now);
            let own = server_awake + due.min(RunningClock::MAX_SLEEP);
            own.min(
                host.writing
                    .as_ref()
                    .filter(|_| !self.disk.is_full)
                    .map_or(own, |writing| server_awake.max(writing.next_step)),
            )
        });
        let nodes = self.nodes.iter().flat_map(|node| {
            let own = node.client.as_ref().and_then(|client| {
                earliest([
                    client.poll_timeout().map(|at| at + node.lag),
                    node.plan.as_ref().map(|plan| plan.0),
                    node.program.as_ref().and_then(LineProgram::poll_timeout),
                ])
            });
            let arrival = node.up.poll_timeout().map(|at| at.max(server_awake));
            [own.map(|at| at.max(node.asleep_until)), arrival, node.down.poll_timeout()]
        });
        let consoles = self.consoles.iter().map(|console| console.poll_timeout(server_awake));
        self.now =
            earliest(nodes.chain(consoles).chain([server])).unwrap_or(limit).clamp(self.now, limit);
        self.watchdog.check_progress(self.now);
        if self.now >= self.stalled_until {
            self.step_server();
        }
        (0..self.nodes.len()).for_each(|node| self.step_node(node));
    }

    fn step_server(&mut self) {
        let now = self.now;
        let links = self.nodes.iter_mut().map(|node| &mut node.up);
        let links = links.chain(self.consoles.iter_mut().map(|console| &mut console.up));
        let arrivals = links.flat_map(|link| std::iter::from_fn(|| link.poll_arrival(now)));
        let arrivals: Vec<_> = arrivals.collect();
        let Some(Host { server, clock, started, now: local, writing }) = &mut self.host else {
            return;
        };
        let before = std::mem::replace(local, clock.advance_to(Time::ZERO + (now - *started)));
        self.watchdog.time_passed(server, *local - before);
        for (from, mut bytes) in arrivals {
            server.handle_datagram(*local, from.into(), &mut bytes);
        }
        server.handle_timeout(*local);
        let mut step_time = || self.write_time.mul_f64(self.rng.random_range(0.05..0.5));
        match writing.take_if(|writing| writing.next_step <= now && !self.disk.is_full) {
            Some(Writing { batch, is_committed: false, .. }) => {
                self.disk.write(&batch).unwrap();
                self.watchdog.stored(&batch.ladder.rows);
                *writing =
                    Some(Writing { batch, is_committed: true, next_step: now + step_time() });
            }
            Some(Writing { batch, .. }) => {
                server.handle_stored(*local);
                server.handle_flushed(*local, batch.number);
            }
            None => {}
        }
        while let Some(query) = server.poll_query() {
            server.handle_answer(*local, query.run(&self.disk));
        }
        while let Some(event) = server.poll_event() {
            match event {
                server::Event::GameStarted(setup) => self.watchdog.game_started(&setup),
                server::Event::GameRestored(table) => self.watchdog.game_restored(*table),
                server::Event::Fact(game, fact) => self.watchdog.fact(game, &fact),
                server::Event::GameOver(record) => self.watchdog.game_over(&record),
                server::Event::Renamed { old, new } => self.watchdog.renamed(&old, &new),
                server::Event::SeasonEnded => self.watchdog.season_ended(),
                server::Event::TournamentGames(games) => self.tournament_games.extend(games),
                server::Event::TournamentOver(outcome) => self.tournament = Some(outcome),
            }
        }
        self.watchdog.check_server(server);
        if let Some(batch) = server.poll_write(*local) {
            Durability::check_batch(&self.disk, &batch);
            self.watchdog.check_write(&batch.ladder.rows);
            *writing = Some(Writing { batch, is_committed: false, next_step: now + step_time() });
        }
        self.watchdog.note_store(server.stats(*local).store_lag, writing.is_some());
        let mut out = Vec::new();
        while let Some(path) = server.poll_transmit(*local, &mut out) {
            assert!(out.len() <= MAX_DATAGRAM);
            self.tap.iter_mut().for_each(|tap| tap.push(out.clone()));
            for node in self.nodes.iter_mut().filter(|node| node.address == path.remote) {
                node.down.send(now, path.remote, &out);
            }
            for console in self.consoles.iter_mut().filter(|console| console.address == path.remote)
            {
                console.down.send(now, path.remote, &out);
            }
        }
        if server.is_shut_down() {
            // As the driver does, it stores what is left before it exits.
            let mut last =
                writing.take().map(|writing| writing.batch).or_else(|| server.poll_write(*local));
            while let Some(batch) = last.filter(|batch| self.disk.write(batch).is_ok()) {
                self.watchdog.stored(&batch.ladder.rows);
                server.handle_stored(*local);
                last = server.poll_write(*local);
            }
            self.host = None;
        }
    }

    fn step_node(&mut self, index: usize) {
        let node = &mut self.nodes[index];
        let local = node.local(self.now);
        let mut client = node.client.as_mut().filter(|_| node.asleep_until <= self.now);
        while let Some((to, mut bytes)) = node.down.poll_arrival(self.now) {
            if let Some(client) = client.as_mut().filter(|_| to == node.address) {
                client.handle_datagram(local, SERVER, &mut bytes);
            }
        }
        let Some(client) = client else { return };
        client.handle_timeout(local);
        if let Some((_, intent)) = node.plan.take_if(|(at, _)| *at <= self.now) {
            self.intend(index, intent);
        }
        self.drain_node(index);
        let now = self.now;
        while let Some(intent) =
            self.nodes[index].program.as_mut().and_then(|program| program.poll_intent(now))
        {
            self.intend(index, intent);
            self.drain_node(index);
        }
    }

    fn drain_node(&mut self, index: usize) {
        let node = &mut self.nodes[index];
        let (local, mut out) = (node.local(self.now), Vec::new());
        let Some(client) = node.client.as_mut().filter(|_| node.asleep_until <= self.now) else {
            return;
        };
        let events: Vec<Event> = std::iter::from_fn(|| client.poll_event()).collect();
        let last_turn = events.iter().rposition(|event| matches!(event, Event::Turn { .. }));
        for (at, event) in events.into_iter().enumerate() {
            self.watchdog.check_event(
                self.now,
                index,
                client.model(),
                &event,
                last_turn == Some(at),
            );
            node.lines.extend(event.line().map(|line| (self.now, line.trim_end().into())));
            node.program.iter_mut().for_each(|program| program.handle_event(self.now, &event));
            if let Event::Go(go) = event {
                let plan = node.brain.plan(&go, &mut self.rng);
                match (&mut node.program, plan) {
                    (Some(program), Some((wait, intent))) => {
                        program.answer(self.now + wait, &intent)
                    }
                    (_, plan) => node.plan = plan.map(|(wait, intent)| (self.now + wait, intent)),
                }
            }
        }
        while client.poll_transmit(local, &mut out).is_some() {
            self.tap.iter_mut().for_each(|tap| tap.push(out.clone()));
            node.up.send(self.now, node.address, &out);
        }
        if let Some(exit) = client.exit().cloned() {
            self.watchdog.check_exit(&exit);
            (node.exit, node.client) = (Some((self.now, exit)), None);
        }
    }
}

impl Node {
    pub fn use_line_protocol(&mut self) {
        self.program = Some(LineProgram::new());
    }

    fn local(&self, now: Time) -> Time {
        Time::ZERO + (now - (Time::ZERO + self.lag))
    }
}

impl Brain {
    pub fn plan(self, go: &Go, rng: &mut Rng) -> Option<(Duration, Intent)> {
        let (wait, cell) = match self {
            Self::None => return None,
            Self::Resign => return Some((Duration::ZERO, Intent::Resign)),
            Self::Random(most) => {
                (most.mul_f64(rng.random()), bot::random(&go.game, rng.random())?)
            }
            Self::Standard => (ms(5), bot::standard(&go.game)?),
            Self::Cheat => {
                (ms(5), go.game.moves().last().map_or(Cell::new(0, 0), |last| last.cell))
            }
        };
        Some((wait, Intent::Move { cell, game: Some(go.id), turn: Some(go.turn()) }))
    }
}
