//! Many production clients that play random moves at a steady pace. Does no I/O.

use std::{
    collections::HashMap,
    net::{IpAddr, Ipv4Addr, SocketAddr},
    time::Duration,
};

use noughts::{
    client::{AfterGame, Client, Config, Event, Intent, Purpose, model::Table},
    game::{Variant, bot},
    net::{Rng, SecretKey, packet::Packet},
    protocol::{GameId, Subject},
    time::{Time, earliest},
};
use rand::{RngExt, SeedableRng};
use slab::Slab;

use crate::{load::Population, wheel::Wheel};

/// Stands for the server, whose real address only a driver needs.
pub const SERVER: SocketAddr = SocketAddr::new(IpAddr::V4(Ipv4Addr::LOCALHOST), 5555);

/// What the players have seen.
#[derive(Default)]
pub struct Tally {
    /// Of those who had got in.
    pub exits: u32,
    pub pauses: u32,
    pub unavailable: u32,
    pub aborted: u32,
    pub moves_watched: u32,
    /// From a move's leaving one player to its reaching the other.
    pub latencies: Vec<Duration>,
}

/// How far a game has come since its players lost their server.
#[derive(Clone, Copy, PartialEq)]
pub enum Outage {
    Begun,
    /// A player has been called to make this move, and makes it at once.
    Called {
        turn: u16,
    },
    /// The opponent has seen that move, or the game is over.
    Ended(Time),
}

struct Player {
    client: Client,
    /// Of its latest connection, and of the one before, which it keeps while it dials another.
    ids: [u64; 2],
    /// The game of their latest move.
    moved_in: Option<GameId>,
    plan: Option<(Time, Intent)>,
}

pub struct Crowd {
    pub tally: Tally,
    /// Newcomers take turns to dial these.
    pub servers: Vec<SocketAddr>,
    /// If set, it gathers the games whose players lose their server.
    pub outages: Option<HashMap<GameId, Outage>>,
    variant: Variant,
    /// The time between moves at one table.
    pace: Duration,
    players: Slab<Player>,
    by_id: HashMap<u64, usize>,
    timers: Wheel,
    moved_at: HashMap<GameId, Time>,
    rng: Rng,
    out: Vec<u8>,
}

/// Takes a datagram from the player with this number, and where it goes.
pub type Transmit<'a> = &'a mut dyn FnMut(usize, SocketAddr, &mut [u8]);
/// A datagram, and the server that it is from.
pub type Arrival = (SocketAddr, Vec<u8>);

impl Crowd {
    pub fn new(variant: Variant, pace: Duration) -> Self {
        Self {
            tally: Tally::default(),
            servers: vec![SERVER],
            outages: None,
            variant,
            pace,
            players: Slab::new(),
            by_id: HashMap::new(),
            timers: Wheel::default(),
            moved_at: HashMap::new(),
            rng: Rng::seed_from_u64(1),
            out: Vec::new(),
        }
    }

    /// They follow the player with the number `star`.
    pub fn add_watcher(&mut self, now: Time, number: u32, star: u32) {
        let name = format!("Watcher{number}").parse().expect("that is a name");
        let purpose = Purpose::Watch(Subject::Player(format!("Player{star}")));
        self.start(now, Config { purpose, ..Config::new(name, SecretKey([1; 32]), vec![SERVER]) });
    }

    fn start(&mut self, now: Time, config: Config) {
        let client = Client::new(now, config, Rng::from_rng(&mut self.rng));
        let index = self.players.insert(Player { client, ids: [0; 2], moved_in: None, plan: None });
        self.timers.set(index, Some(now));
    }

    /// As a crash does.
    pub fn remove(&mut self, index: usize) {
        if let Some(player) = self.players.try_remove(index) {
            self.timers.set(index, None);
            player.ids.iter().for_each(|id| _ = self.by_id.remove(id));
            if let Some(game) = player.moved_in {
                self.moved_at.remove(&game);
            }
        }
    }

    fn wake(&mut self, now: Time, index: usize, transmit: Transmit) {
        let player = &mut self.players[index];
        player.client.handle_timeout(now);
        if let Some((_, intent @ Intent::Move { game: Some(game), .. })) =
            player.plan.take_if(|plan| plan.0 <= now)
        {
            // A move to an opponent who has crashed never arrives.
            if let Some(earlier) = player.moved_in.replace(game) {
                self.moved_at.remove(&earlier);
            }
            self.moved_at.insert(game, now);
            player.client.handle_intent(now, intent);
        }
        self.follow_up(now, index, transmit);
    }

    fn follow_up(&mut self, now: Time, index: usize, transmit: Transmit) {
        let (player, tally) = (&mut self.players[index], &mut self.tally);
        while let Some(event) = player.client.poll_event() {
            let table = player.client.model().table();
            let is_first_call = self
                .outages
                .as_mut()
                .zip(table)
                .is_some_and(|(outages, table)| follow_outage(now, outages, table, &event));
            match event {
                Event::Paused { .. } => tally.pauses += 1,
                Event::Unavailable => tally.unavailable += u32::from(table.is_some()),
                Event::Aborted(_) => tally.aborted += 1,
                Event::Moved(_) if player.client.model().watched_table().is_some() => {
                    tally.moves_watched += 1
                }
                Event::Moved(played) => {
                    let theirs = table.filter(|table| table.you != played.mark);
                    if let Some(game) = theirs.map(|table| table.id)
                        && let Some(sent_at) = self.moved_at.remove(&game)
                    {
                        tally.latencies.push(now - sent_at);
                    }
                }
                Event::Go(go) => {
                    let cell =
                        bot::random(&go.game, self.rng.random()).expect("a mover has a move");
                    // Varied, so that tables do not fall into step.
                    let thought = self.pace.mul_f64(self.rng.random_range(0.5..1.5));
                    let at = if is_first_call { now } else { now + thought };
                    player.plan =
                        Some((at, Intent::Move { cell, game: Some(go.id), turn: Some(go.turn()) }));
                }
                _ => {}
            }
        }
        while let Some(to) = player.client.poll_transmit(now, &mut self.out) {
            let id = id_of(&self.out);
            if !player.ids.contains(&id) {
                self.by_id.remove(&player.ids[1]);
                self.by_id.insert(id, index);
            }
            if id != player.ids[0] {
                player.ids = [id, player.ids[0]];
            }
            transmit(index, to, &mut self.out);
        }
        let deadline =
            earliest([player.client.poll_timeout(), player.plan.as_ref().map(|plan| plan.0)]);
        self.timers.set(index, deadline);
        if player.client.exit().is_some() {
            tally.exits += u32::from(player.client.model().rating.is_some());
            self.remove(index);
        }
    }
}

impl Population for Crowd {
    fn len(&self) -> usize {
        self.players.len()
    }

    /// One who is `alone` waits in a room of their own.
    fn add(&mut self, now: Time, number: u32, alone: bool) {
        let name = format!("Player{number}").parse().expect("that is a name");
        let server = self.servers[number as usize % self.servers.len()];
        let mut config = Config::new(name, SecretKey([1; 32]), vec![server]);
        (config.wish, config.after_game) = (self.variant.into(), AfterGame::Find { games: None });
        config.room = alone.then(|| config.name.clone());
        self.start(now, config);
    }

    fn handle_datagrams(&mut self, now: Time, datagrams: &mut [Arrival], transmit: Transmit) {
        // Looked up together, so that the cache misses overlap.
        let owners: Vec<_> = datagrams
            .iter()
            .map(|(_, datagram)| self.by_id.get(&id_of(datagram)).copied())
            .collect();
        for ((from, datagram), owner) in datagrams.iter_mut().zip(owners) {
            if let Some(index) = owner.filter(|&index| self.players.contains(index)) {
                self.players[index].client.handle_datagram(now, *from, datagram);
                self.follow_up(now, index, transmit);
            }
        }
    }

    fn handle_timeout(&mut self, now: Time, transmit: Transmit) {
        while let Some(due) = self.timers.pop_due(now) {
            due.into_iter().for_each(|index| self.wake(now, index, transmit));
        }
    }
}

/// Returns whether the event calls for the first move after an outage.
fn follow_outage(
    now: Time,
    outages: &mut HashMap<GameId, Outage>,
    table: &Table,
    event: &Event,
) -> bool {
    let next = match (outages.get(&table.id), event) {
        (None, Event::Unavailable) if table.is_playing() => Outage::Begun,
        (Some(&Outage::Called { turn }), Event::Go(go)) if go.turn() > turn => Outage::Ended(now),
        (Some(Outage::Begun | Outage::Called { .. }), Event::Go(go)) => {
            Outage::Called { turn: go.turn() }
        }
        (Some(Outage::Begun | Outage::Called { .. }), Event::Over { .. }) => Outage::Ended(now),
        _ => return false,
    };
    outages.insert(table.id, next);
    matches!(next, Outage::Called { .. })
}

fn id_of(datagram: &[u8]) -> u64 {
    Packet::peek_id(datagram).unwrap_or(0)
}
