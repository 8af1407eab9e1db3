//! A crowd that reaches a real server through one shared socket.

use std::{
    net::{Ipv4Addr, SocketAddr},
    thread,
    time::Duration,
};

use anyhow::Result;
use noughts::{
    game::Variant,
    net::{
        Path,
        io::{Clock, ServerSocket},
    },
    time::{Time, secs},
};
use tokio::runtime::Runtime;

use crate::crowd::{Arrival, Crowd, SERVER, Transmit};

/// Many clients that do no I/O.
pub trait Population {
    fn len(&self) -> usize;
    /// One who is `alone` gets no opponent.
    fn add(&mut self, now: Time, number: u32, alone: bool);
    fn handle_datagrams(&mut self, now: Time, datagrams: &mut [Arrival], transmit: Transmit);
    fn handle_timeout(&mut self, now: Time, transmit: Transmit);
}

pub struct Generator<P = Crowd> {
    pub crowd: P,
    /// Sent and received so far.
    pub datagrams: u64,
    pub address: SocketAddr,
    /// Keeps what the crowd sends, if set.
    pub tap: Option<Vec<Vec<u8>>>,
    socket: ServerSocket,
    clock: Clock,
    joined: u32,
    _runtime: Runtime,
}

impl Generator {
    pub fn new(address: SocketAddr, variant: Variant, pace: Duration) -> Result<Self> {
        Self::around(address, Crowd::new(variant, pace))
    }

    /// Brings in this many who follow the first player of another generator, a thousand a second.
    pub fn join_as_watchers(&mut self, count: u32) {
        for number in 0..count {
            self.run_for(secs(1) / 1000);
            self.crowd.add_watcher(self.clock.now(), number, 1);
        }
    }
}

impl<P: Population> Generator<P> {
    pub fn around(address: SocketAddr, crowd: P) -> Result<Self> {
        let runtime =
            noughts::cli::runtime().map_err(|failure| anyhow::anyhow!(failure.message))?;
        let socket = runtime
            .block_on(async { ServerSocket::bind(Some(Ipv4Addr::UNSPECIFIED.into()), 0) })?;
        let clock = Clock::start();
        Ok(Self {
            crowd,
            datagrams: 0,
            address,
            tap: None,
            socket,
            clock,
            joined: 0,
            _runtime: runtime,
        })
    }

    /// Brings in this many players as fast as a server can take them, and lets it settle.
    pub fn fill(&mut self, players: u32, alone: bool) {
        // A handshake costs as much as thirty idle players, so arrivals slow down as the server fills.
        for present in (0..players).step_by(500) {
            let rate = 1500u32.saturating_sub(present / 32).max(200);
            self.join(500.min(players - present), rate, alone);
        }
        self.run_for(secs(8));
        // Those who were told that it was busy come back more slowly.
        for _ in 0..3 {
            let missing = players - self.crowd.len() as u32;
            if missing > 0 {
                self.join(missing, 100, alone);
                self.run_for(secs(8));
            }
        }
    }

    /// Brings in this many more players, `rate` a second.
    pub fn join(&mut self, count: u32, rate: u32, alone: bool) {
        let start = self.clock.now();
        for number in 0..count {
            self.run_until(start + secs(number.into()) / rate);
            self.joined += 1;
            self.crowd.add(self.clock.now(), self.joined, alone);
        }
    }

    pub fn now(&self) -> Time {
        self.clock.now()
    }

    pub fn run_for(&mut self, span: Duration) {
        self.run_until(self.clock.now() + span);
    }

    fn run_until(&mut self, end: Time) {
        let mut arrivals = Vec::new();
        while self.clock.now() < end {
            while self.socket.receive(|batch| {
                arrivals.extend(batch.iter().map(|(path, bytes)| (path.remote, bytes.to_vec())))
            }) {}
            let now = self.clock.now();
            self.datagrams += arrivals.len() as u64;
            // The players share a thousand loopback addresses.
            let mut transmit = |index: usize, to, datagram: &mut [u8]| {
                let remote = if to == SERVER { self.address } else { to };
                let source = Ipv4Addr::from_bits(0x7F01_0000 + index as u32 % 1000);
                self.socket.send(Path { remote, local: Some(source.into()) }, datagram);
                self.datagrams += 1;
                self.tap.iter_mut().for_each(|tap| tap.push(datagram.to_vec()));
            };
            self.crowd.handle_datagrams(now, &mut arrivals, &mut transmit);
            arrivals.clear();
            self.crowd.handle_timeout(now, &mut transmit);
            self.socket.flush();
            thread::sleep(Duration::from_micros(500).saturating_sub(self.clock.now() - now));
        }
    }
}
