//! The servers, their database, their clients and the host, in virtual time.

use std::{net::SocketAddr, time::Duration};

use noughts::{
    admin::{Admin, Fault},
    client::{self, Cause, Client, Event, Exit, Intent, LobbyIntent, model::Table},
    game::Cell,
    net::{
        Dialer, Rng, SecretKey,
        link::{Link, Profile},
        packet::{Body, Packet},
    },
    protocol::{AdminReply, AdminRequest},
    server::{self, Server, store::MemoryDatabase},
    time::{Time, earliest, ms, secs},
};
use rand::{RngExt, SeedableRng};

use super::{
    ledger::Ledger,
    machine::{Database, Machine},
};
use crate::{host::HOST_KEY, world::Brain};

/// A program's way to the servers. Each datagram has the address of the server at its other end.
pub struct Wire {
    address: SocketAddr,
    pub up: Link<SocketAddr>,
    pub down: Link<SocketAddr>,
}

pub struct Player {
    pub config: client::Config,
    pub client: Option<Client>,
    pub exit: Option<Exit>,
    pub wire: Wire,
    pub brain: Brain,
    /// What `--ui lines` would have printed.
    pub lines: Vec<String>,
    /// The server that it last sent a sealed packet to.
    pub connected_to: Option<SocketAddr>,
    plan: Option<(Time, Intent)>,
}

pub struct Console {
    admin: Admin,
    wire: Wire,
    pub reply: Option<Result<AdminReply, Fault>>,
}

pub struct Rig {
    pub now: Time,
    pub rng: Rng,
    pub config: server::Config,
    /// The link that new players get.
    pub profile: Profile,
    /// Each player reaches only the servers that it was given, as if the others advertised wrongly.
    pub is_split: bool,
    /// If set, every new player has this address.
    pub shared_ip: Option<[u8; 4]>,
    pub database: Database,
    pub machines: Vec<Machine>,
    pub players: Vec<Player>,
    pub console: Option<Console>,
    pub ledger: Ledger,
    steps_at_this_time: u32,
}

impl Rig {
    pub fn new(seed: u64, servers: u8, config: server::Config) -> Self {
        let memory = MemoryDatabase::default();
        let mut rig = Self {
            now: Time::ZERO,
            rng: Rng::seed_from_u64(seed),
            config: server::Config { admin_key: Some(HOST_KEY.public()), ..config },
            profile: Profile::lossy(0.0),
            is_split: false,
            shared_ip: None,
            database: Database {
                memory,
                is_down: false,
                delay: ms(1),
                lost_answers: 0.0,
                ignores_epochs: false,
                commits: 0,
            },
            machines: (1..=servers)
                .map(|host| Machine::new(([192, 0, 2, host], 5555).into()))
                .collect(),
            players: Vec::new(),
            console: None,
            ledger: Ledger::default(),
            steps_at_this_time: 0,
        };
        (0..servers.into()).for_each(|machine| rig.start(machine));
        rig.run_for(secs(3));
        rig
    }

    pub fn of(servers: u8) -> Self {
        Self::new(1, servers, server::Config::default())
    }

    pub fn start(&mut self, machine: usize) {
        self.machines[machine].start(self.now, &self.config, &mut self.database, &mut self.rng);
    }

    pub fn kill(&mut self, machine: usize) {
        self.machines[machine].process = None;
    }

    pub fn server(&self, machine: usize) -> Option<&Server> {
        self.machines[machine].process.as_ref().map(|process| &process.server)
    }

    /// The machine whose hub has this player's game.
    pub fn machine_of(&self, player: usize) -> usize {
        let has_it =
            |server: &Server| server.tables().any(|table| table.id() == self.table(player).id);
        (0..self.machines.len()).find(|&machine| self.server(machine).is_some_and(has_it)).unwrap()
    }

    pub fn join(&mut self, name: &str, machine: usize) -> usize {
        self.join_with(name, machine, |_| {})
    }

    /// Each name has a key of its own, unless `change` says otherwise.
    pub fn join_with(
        &mut self,
        name: &str,
        machine: usize,
        change: impl FnOnce(&mut client::Config),
    ) -> usize {
        let key = SecretKey(std::array::from_fn(|at| name.as_bytes()[at % name.len()]));
        let mut config =
            client::Config::new(name.parse().unwrap(), key, vec![self.machines[machine].address]);
        change(&mut config);
        let client = Some(Client::new(self.now, config.clone(), Rng::from_rng(&mut self.rng)));
        let (wire, lines) = (self.new_wire(), Vec::new());
        self.players.push(Player {
            config,
            client,
            exit: None,
            wire,
            brain: Brain::None,
            lines,
            connected_to: None,
            plan: None,
        });
        self.players.len() - 1
    }

    /// One who is signed in and asks for no game.
    pub fn join_idle(&mut self, name: &str, machine: usize) -> usize {
        let player = self.join_with(name, machine, |config| config.purpose = client::Purpose::Idle);
        self.expect(player, "RATING");
        self.run_for(ms(200));
        player
    }

    /// Starts a game between players who have dialled these two. Returns them in turn order.
    pub fn seat(
        &mut self,
        machines: [usize; 2],
        change: impl Fn(&mut client::Config),
    ) -> [usize; 2] {
        let mut pair = machines
            .map(|machine| self.join_with(&format!("p{}", self.players.len()), machine, &change));
        self.expect_of_each(&pair, "TURN X");
        pair.sort_by_key(|&player| self.table(player).you);
        pair
    }

    pub fn intend(&mut self, player: usize, intent: Intent) {
        self.players[player]
            .client
            .iter_mut()
            .for_each(|client| client.handle_intent(self.now, intent.clone()));
        self.drain_player(player);
    }

    pub fn ask(&mut self, player: usize, intent: LobbyIntent) {
        self.intend(player, Intent::Lobby(intent));
    }

    /// Plays these moves, each by whichever is to move, and waits until both have seen each.
    #[track_caller]
    pub fn play(&mut self, pair: [usize; 2], moves: &[(u8, u8)]) {
        for &(row, col) in moves {
            let mover =
                |rig: &Self| pair.into_iter().find(|&player| rig.table(player).is_my_turn());
            self.run_until(|rig| mover(rig).is_some());
            let player = mover(self).unwrap();
            let turn = self.table(player).turn();
            self.intend(player, Intent::Place(Cell::new(row, col)));
            self.run_until(|rig| pair.iter().all(|&player| rig.table(player).turn() > turn));
        }
    }

    #[track_caller]
    pub fn table(&self, player: usize) -> &Table {
        let Player { client, lines, exit, .. } = &self.players[player];
        let table = client.as_ref().and_then(|client| client.model().table());
        table.unwrap_or_else(|| panic!("no table after {lines:#?} and {exit:?}"))
    }

    pub fn said(&self, player: usize, prefix: &str) -> bool {
        self.players[player].lines.iter().any(|line| line.starts_with(prefix))
    }

    /// Runs until the player has printed such a line, and forgets its lines up to that one.
    #[track_caller]
    pub fn expect(&mut self, player: usize, prefix: &str) -> String {
        let limit = self.now + secs(120);
        self.run_until(|rig| rig.said(player, prefix) || rig.now > limit);
        let lines = &mut self.players[player].lines;
        let Some(at) = lines.iter().position(|line| line.starts_with(prefix)) else {
            panic!("no {prefix:?} in {lines:#?}")
        };
        lines.drain(..=at).next_back().unwrap()
    }

    #[track_caller]
    pub fn expect_of_each(&mut self, players: &[usize], prefix: &str) {
        for &player in players {
            self.expect(player, prefix);
        }
    }

    /// Does not wait. It replaces any command that is under way.
    pub fn begin_command(&mut self, machine: usize, request: AdminRequest) {
        let addresses = vec![self.machines[machine].address];
        let dialer = Dialer::new(self.now, HOST_KEY, addresses, None, Rng::from_rng(&mut self.rng));
        let mut admin = Admin::new(dialer, secs(5));
        admin.handle_request(self.now, request);
        self.console = Some(Console { admin, wire: self.new_wire(), reply: None });
    }

    #[track_caller]
    pub fn command(&mut self, machine: usize, request: AdminRequest) -> AdminReply {
        self.begin_command(machine, request);
        self.run_until(|rig| rig.console.as_ref().unwrap().reply.is_some());
        self.console.as_ref().unwrap().reply.clone().unwrap().unwrap()
    }

    /// The same for a change that must succeed. Returns its sentence.
    #[track_caller]
    pub fn order(&mut self, machine: usize, request: AdminRequest) -> String {
        match self.command(machine, request) {
            AdminReply::Done { text } => text,
            other => panic!("{other:?}"),
        }
    }

    pub fn run_for(&mut self, span: Duration) {
        let end = self.now + span;
        while self.now < end {
            self.step(end);
        }
    }

    #[track_caller]
    pub fn run_until(&mut self, done: impl Fn(&Self) -> bool) {
        let end = self.now + secs(1200);
        while !done(self) {
            assert!(self.now < end, "it did not happen within twenty minutes");
            self.step(end);
        }
    }

    fn new_wire(&mut self) -> Wire {
        let [up, down] = [(); 2].map(|()| Link::new(self.profile, self.rng.random()));
        let [a, b, c] = self.rng.random();
        Wire {
            address: (self.shared_ip.unwrap_or([10, a, b, c]), self.rng.random()).into(),
            up,
            down,
        }
    }

    fn step(&mut self, limit: Time) {
        let machines = self.machines.iter().map(|machine| machine.wake_at(&self.database));
        let players = self.players.iter().map(Player::wake_at);
        let next =
            earliest(machines.chain(players).chain(self.console.as_ref().map(Console::wake_at)));
        let before = std::mem::replace(&mut self.now, next.unwrap_or(limit).min(limit));
        self.now = self.now.max(before);
        self.steps_at_this_time = if self.now == before { self.steps_at_this_time + 1 } else { 0 };
        assert!(self.steps_at_this_time < 1000, "a deadline in the past is never cleared");
        let now = self.now;
        for player in 0..self.players.len() {
            if self.players[player].wake_at().is_some_and(|at| at <= now) {
                self.step_player(player);
            }
        }
        if let Some(console) = &mut self.console {
            console.wire.deliver(now, &mut self.machines);
            console.step(now);
        }
        for machine in 0..self.machines.len() {
            if self.machines[machine].wake_at(&self.database).is_some_and(|at| at <= now) {
                self.step_machine(machine);
            }
        }
    }

    fn step_machine(&mut self, index: usize) {
        let (machine, commits) = (&mut self.machines[index], self.database.commits);
        for (to, datagram) in
            machine.step(self.now, &mut self.database, &mut self.ledger, &mut self.rng)
        {
            let wires = self.players.iter_mut().map(|player| &mut player.wire);
            let mut wires = wires.chain(self.console.as_mut().map(|console| &mut console.wire));
            if let Some(wire) = wires.find(|wire| wire.address == to) {
                wire.down.send(self.now, machine.address, &datagram);
            }
        }
        if self.database.commits != commits {
            let processes = self.machines.iter().filter_map(|machine| machine.process.as_ref());
            let living = processes.filter(|process| self.database.memory.has_server(process.epoch));
            Ledger::check_tables(living.flat_map(|process| process.server.tables()));
        }
    }

    fn step_player(&mut self, index: usize) {
        let (now, player) = (self.now, &mut self.players[index]);
        player.wire.deliver(now, &mut self.machines);
        while let Some((from, mut datagram)) = player.wire.down.poll_arrival(now) {
            player
                .client
                .iter_mut()
                .for_each(|client| client.handle_datagram(now, from, &mut datagram));
        }
        let plan = player.plan.take_if(|(at, _)| *at <= now);
        if let Some(client) = &mut player.client {
            client.handle_timeout(now);
            plan.into_iter().for_each(|(_, intent)| client.handle_intent(now, intent));
        }
        self.drain_player(index);
    }

    fn drain_player(&mut self, index: usize) {
        let (now, player) = (self.now, &mut self.players[index]);
        let Some(client) = &mut player.client else { return };
        while let Some(event) = client.poll_event() {
            self.ledger.handle_client_event(index, client.model(), &event);
            player.lines.extend(event.line().map(|line| line.trim_end().into()));
            if let Event::Go(go) = event {
                player.plan = player
                    .brain
                    .plan(&go, &mut self.rng)
                    .map(|(wait, intent)| (now + wait, intent));
            }
        }
        let mut out = Vec::new();
        while let Some(to) = client.poll_transmit(now, &mut out) {
            if matches!(Packet::decode(&out), Some(Packet { body: Body::Sealed { .. }, .. })) {
                player.connected_to = Some(to);
            }
            if !self.is_split || player.config.addresses.contains(&to) {
                player.wire.up.send(now, to, &out);
            }
        }
        if let Some(exit) = client.exit().cloned() {
            assert!(!matches!(exit.cause, Cause::Failed(_)), "client {index} failed: {exit:?}");
            (player.exit, player.client) = (Some(exit), None);
        }
    }
}

impl Wire {
    fn wake_at(&self) -> Option<Time> {
        earliest([self.up.poll_timeout(), self.down.poll_timeout()])
    }

    fn deliver(&mut self, now: Time, machines: &mut [Machine]) {
        while let Some((to, datagram)) = self.up.poll_arrival(now) {
            if let Some(machine) = machines.iter_mut().find(|machine| machine.address == to) {
                machine.receive(self.address, datagram);
            }
        }
    }
}

impl Player {
    fn wake_at(&self) -> Option<Time> {
        let own = self.client.as_ref().and_then(Client::poll_timeout);
        earliest([own, self.plan.as_ref().map(|(at, _)| *at), self.wire.wake_at()])
    }
}

impl Console {
    fn wake_at(&self) -> Option<Time> {
        earliest([self.admin.poll_timeout().filter(|_| !self.admin.is_done()), self.wire.wake_at()])
    }

    fn step(&mut self, now: Time) {
        while let Some((from, mut datagram)) = self.wire.down.poll_arrival(now) {
            self.admin.handle_datagram(now, from, &mut datagram);
        }
        self.admin.handle_timeout(now);
        if let Some(reply) = self.admin.poll_reply() {
            self.reply = Some(reply);
            self.admin.close(now);
        }
        let mut out = Vec::new();
        while let Some(to) = self.admin.poll_transmit(now, &mut out) {
            self.wire.up.send(now, to, &out);
        }
    }
}
