//! A lower bound for the server's processor time: its transport and socket, with no game or store.
//!
//! The relay pairs connections as they come, and answers each move with a board for both. It reads and
//! writes in the same batches as a busy server.

use std::{
    collections::HashMap,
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
    crowd::{SERVER, Transmit},
    wheel::Wheel,
};

/// About as long as a `Move`, and as a `State` of 3×3. A board begins with whether to move next.
const MOVE: [u8; 12] = [0; 12];
const WAIT: [u8; 24] = [0; 24];
const GO: [u8; 24] = [1; 24];
/// As the server's.
const NAP: Duration = ms(2);

pub fn serve(ip: Option<IpAddr>) -> Result<()> {
    let runtime = noughts::cli::runtime().map_err(|failure| anyhow!(failure.message))?;
    let mut socket = runtime.block_on(async { ServerSocket::bind(ip, 0) })?;
    println!("{}", socket.address()?.port());
    let mut listener = Listener::new(SecretKey([1; 32]), usize::MAX, Rng::seed_from_u64(1));
    // Nobody leaves, so a connection's index is its place here, and its opponent is next to it.
    let mut peers: Vec<Peer> = Vec::new();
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
        }
        while let Some((peer, event)) = listener.poll_event() {
            match event {
                ListenerEvent::Connected { .. } => peers.push(peer),
                ListenerEvent::Connection(Event::Message(_)) => {}
                _ => continue,
            }
            if let Some(&opponent) = peers.get(peer.index() ^ 1) {
                listener.send(now, peer, Bytes::from_static(&WAIT));
                listener.send(now, opponent, Bytes::from_static(&GO));
            }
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
            if matches!(event, DialerEvent::Connection(Event::Message(board)) if board == GO[..]) {
                *move_at = Some(now + self.pace.mul_f64(self.rng.random_range(0.5..1.5)));
            }
        }
        while dialer.poll_transmit(now, &mut self.out).is_some() {
            // Only a handshake brings a new id.
            if dialer.last_heard().is_none() {
                self.by_id.extend(Packet::peek_id(&self.out).map(|id| (id, index)));
            }
            transmit(index, &mut self.out);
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

    fn handle_datagrams(&mut self, now: Time, datagrams: &mut [Vec<u8>], transmit: Transmit) {
        for datagram in datagrams {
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
