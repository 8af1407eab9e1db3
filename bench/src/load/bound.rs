//! A lower bound for the server's processor time: its transport and socket, with no game or store.
//!
//! The relay pairs connections as they come, and answers each move with a board for both. Every
//! eighth move brings what the end of a game of 3×3 does: a rating, a request for another game, and its
//! start. It reads and writes in the same batches as a busy server.

use std::{
    collections::{HashMap, VecDeque},
    env,
    io::{BufRead, BufReader},
    net::{IpAddr, Ipv4Addr, SocketAddr},
    process::{Command, Stdio},
    thread,
    time::Duration,
};

use anyhow::{Context, Result, anyhow};
use bytes::Bytes;
use noughts::{
    net::{
        Dialer, DialerEvent, Event, Listener, ListenerEvent, Peer, Rng, SecretKey,
        io::{Clock, ServerSocket},
        packet::Packet,
    },
    time::{Time, earliest, ms},
};
use rand::{RngExt, SeedableRng};

use super::{
    generator::{Generator, Population},
    rig::Process,
};
use crate::{
    crowd::{Arrival, SERVER, Transmit},
    wheel::Wheel,
};

/// About as long as a `Move`, and as a `State` of 3×3. What a message is filled with says what it means.
const MOVE: [u8; 12] = [0; 12];
const FIND: [u8; 12] = [1; 12];
const WAIT: [u8; 24] = [0; 24];
const GO: [u8; 24] = [1; 24];
const OVER: [u8; 24] = [2; 24];
const MOVES_PER_GAME: u8 = 8;
/// A rating follows its result after a flush of the store.
const RATING_DELAY: Duration = ms(30);
/// As the server's.
const NAP: Duration = ms(2);

pub fn serve(ip: Option<IpAddr>) -> Result<()> {
    let runtime = noughts::cli::runtime().map_err(|failure| anyhow!(failure.message))?;
    let mut socket = runtime.block_on(async { ServerSocket::bind(ip, 0) })?;
    println!("{}", socket.address()?.port());
    let mut listener = Listener::new(SecretKey([1; 32]), usize::MAX, Rng::seed_from_u64(1));
    let mut pairs = Pairs::default();
    let (clock, mut out) = (Clock::start(), Vec::new());
    loop {
        let now = clock.now();
        let has_more = socket.receive(|batch| {
            listener.prefetch(batch.iter().map(|(_, datagram)| &**datagram));
            for (path, datagram) in batch {
                listener.handle_datagram(now, *path, datagram);
            }
        });
        if !has_more {
            listener.handle_timeout(now);
            pairs.send_ratings(now, &mut listener);
        }
        while let Some((peer, event)) = listener.poll_event() {
            pairs.handle_event(now, &mut listener, peer, event);
        }
        while let Some(path) = listener.poll_transmit(now, &mut out) {
            socket.send(path, &out);
        }
        socket.flush();
        if !has_more {
            thread::sleep(NAP);
        }
    }
}

#[derive(Default)]
struct Pairs {
    /// Nobody leaves, so a connection's index is its place here, and its opponent is next to it.
    peers: Vec<Peer>,
    pairs: Vec<Pair>,
    ratings_due: VecDeque<(Time, Peer)>,
}

#[derive(Clone, Default)]
struct Pair {
    moves: u8,
    is_one_ready: bool,
}

impl Pairs {
    fn handle_event(
        &mut self,
        now: Time,
        listener: &mut Listener,
        peer: Peer,
        event: ListenerEvent,
    ) {
        let is_move = match event {
            ListenerEvent::Connected { .. } => {
                self.peers.push(peer);
                self.pairs.resize(self.peers.len().div_ceil(2), Pair::default());
                false
            }
            ListenerEvent::Connection(Event::Message(message)) => message == MOVE[..],
            _ => return,
        };
        let mut send = |to, message: &'static [u8]| listener.send(now, to, message.into());
        let pair = &mut self.pairs[peer.index() / 2];
        pair.is_one_ready ^= !is_move;
        if pair.is_one_ready {
            return send(peer, &WAIT);
        }
        let opponent = self.peers[peer.index() ^ 1];
        pair.moves = if is_move { pair.moves + 1 } else { 0 };
        if pair.moves < MOVES_PER_GAME {
            send(peer, &WAIT);
            return send(opponent, &GO);
        }
        for player in [peer, opponent] {
            send(player, &OVER);
            self.ratings_due.push_back((now + RATING_DELAY, player));
        }
    }

    fn send_ratings(&mut self, now: Time, listener: &mut Listener) {
        while let Some((_, player)) = self.ratings_due.pop_front_if(|(due, _)| *due <= now) {
            listener.send(now, player, Bytes::from_static(&WAIT));
        }
    }
}

/// A relay in a process of its own, on `ip` or on every address, and a generator aimed at it.
pub fn start(ip: Option<IpAddr>, pace: Duration) -> Result<(Process, Generator<Movers>)> {
    let mut command = Command::new(env::current_exe()?);
    command.arg("bound").args(ip.map(|ip| ip.to_string()));
    let mut relay = Process(command.stdout(Stdio::piped()).spawn()?);
    let mut port = String::new();
    BufReader::new(relay.0.stdout.take().context("no pipe")?).read_line(&mut port)?;
    let address = SocketAddr::new(Ipv4Addr::LOCALHOST.into(), port.trim().parse()?);
    Ok((relay, Generator::around(address, Movers::new(pace))?))
}

struct Mover {
    dialer: Dialer,
    move_at: Option<Time>,
}

/// Bare transport clients, which move when they are told to, at the pace of a `Crowd`.
pub struct Movers {
    pub moves: u32,
    pace: Duration,
    movers: Vec<Mover>,
    by_id: HashMap<u64, usize>,
    timers: Wheel,
    rng: Rng,
    out: Vec<u8>,
}

impl Movers {
    fn new(pace: Duration) -> Self {
        Self {
            moves: 0,
            pace,
            movers: Vec::new(),
            by_id: HashMap::new(),
            timers: Wheel::default(),
            rng: Rng::seed_from_u64(1),
            out: Vec::new(),
        }
    }

    fn follow_up(&mut self, now: Time, index: usize, transmit: Transmit) {
        let Mover { dialer, move_at } = &mut self.movers[index];
        while let Some(event) = dialer.poll_event() {
            let DialerEvent::Connection(Event::Message(message)) = event else { continue };
            if message == GO[..] {
                *move_at = Some(now + self.pace.mul_f64(self.rng.random_range(0.5..1.5)));
            } else if message == OVER[..] {
                dialer.send(now, Bytes::from_static(&FIND));
            }
        }
        while dialer.poll_transmit(now, &mut self.out).is_some() {
            // Only a handshake brings a new id.
            if dialer.last_heard().is_none() {
                self.by_id.extend(Packet::peek_id(&self.out).map(|id| (id, index)));
            }
            transmit(index, SERVER, &mut self.out);
        }
        self.timers.set(index, earliest([dialer.poll_timeout(), *move_at]));
    }
}

impl Population for Movers {
    fn len(&self) -> usize {
        self.movers.len()
    }

    fn add(&mut self, now: Time, _number: u32, _alone: bool) {
        let rng = Rng::from_rng(&mut self.rng);
        self.timers.set(self.movers.len(), Some(now));
        let dialer = Dialer::new(now, SecretKey([1; 32]), vec![SERVER], None, rng);
        self.movers.push(Mover { dialer, move_at: None });
    }

    fn handle_datagrams(&mut self, now: Time, datagrams: &mut [Arrival], transmit: Transmit) {
        for (_, datagram) in datagrams {
            if let Some(&index) = Packet::peek_id(datagram).and_then(|id| self.by_id.get(&id)) {
                self.movers[index].dialer.handle_datagram(now, SERVER, datagram);
                self.follow_up(now, index, transmit);
            }
        }
    }

    fn handle_timeout(&mut self, now: Time, transmit: Transmit) {
        while let Some(due) = self.timers.pop_due(now) {
            for index in due {
                let Mover { dialer, move_at } = &mut self.movers[index];
                dialer.handle_timeout(now);
                if move_at.take_if(|at| *at <= now).is_some() {
                    dialer.send(now, Bytes::from_static(&MOVE));
                    self.moves += 1;
                }
                self.follow_up(now, index, transmit);
            }
        }
    }
}
