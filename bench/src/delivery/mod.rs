//! How soon a message arrives. The two sides take turns to send 32 bytes after thinking for 1 to 3 s.

mod chart;
mod others;
mod ours;
mod quic;

use std::{fs, path::Path, time::Duration};

use anyhow::Result;
use noughts::{
    net::{
        Rng,
        link::{Link, Profile},
    },
    time::{Time, earliest, ms, secs},
};
use rand::{RngExt, SeedableRng};

use crate::probe::percentile;

pub const MESSAGE: [u8; 32] = [7; 32];
const SAMPLES: usize = 20_000;
/// A connection that takes longer over a handshake or a message counts as dropped.
const GIVE_UP: Duration = secs(120);

/// One end of a connection.
trait End {
    fn is_connected(&self) -> bool;
    fn send(&mut self, now: Time);
    fn receive(&mut self, now: Time, datagram: &mut [u8]);
    /// Runs timers, transmits, and returns whether a message has arrived.
    fn poll(&mut self, now: Time, transmit: &mut dyn FnMut(&[u8])) -> bool;
    fn deadline(&mut self) -> Option<Time>;
}

type Connect = fn(seed: u64) -> [Box<dyn End>; 2];

const PEERS: [(&str, Connect); 6] = [
    ("Noughts", ours::connect),
    ("kcp", others::kcp),
    ("rusty_enet", others::enet),
    ("quinn-proto", quic::connect),
    ("renet", |_| others::renet(ms(300))),
    ("renet, 32 ms resend", |_| others::renet(ms(32))),
];
const LINKS: [(&str, f64, f64); 5] = [
    ("clean", 0.0, 0.0),
    ("2 %", 0.02, 0.0),
    ("10 %", 0.1, 0.0),
    ("30 %", 0.3, 0.0),
    ("burst", 0.0, 0.1),
];

/// A title, the delay and jitter in milliseconds, and whether the connection is warmed up first.
const SCENARIOS: [(&str, u64, u64, bool); 5] = [
    ("Warm, 50 ± 5 ms", 50, 5, true),
    ("First ten messages, 50 ± 5 ms", 50, 5, false),
    ("Warm, 50 ± 25 ms", 50, 25, true),
    ("Warm, 5 ± 1 ms", 5, 1, true),
    ("Warm, 300 ± 5 ms", 300, 5, true),
];

pub fn run(alone: bool, chart: Option<&Path>) -> Result<()> {
    println!("p99 one way in ms (datagrams a message); † marks dropped connections");
    for (number, (title, delay, jitter, warm)) in SCENARIOS.into_iter().enumerate() {
        println!(
            "\n| {title} | {} |\n|{}",
            LINKS.map(|link| link.0).join(" | "),
            " --- |".repeat(6)
        );
        let mut rows = Vec::new();
        for (name, connect) in PEERS.into_iter().take(if alone { 1 } else { PEERS.len() }) {
            let cells = LINKS.map(|(_, loss, burst)| {
                let (delay, jitter) = (ms(delay), ms(jitter));
                measure(
                    connect,
                    Profile { loss, burst, outage: ms(40), delay, jitter, ..Profile::default() },
                    warm,
                )
            });
            let text = |&(p99, datagrams, dropped): &(f64, f64, bool)| {
                format!("{p99:.0} ({datagrams:.1}){}", if dropped { " †" } else { "" })
            };
            println!("| {name} | {} |", cells.each_ref().map(text).join(" | "));
            rows.push((name, cells.map(|cell| cell.0)));
        }
        if let Some(path) = chart.filter(|_| number == 0) {
            fs::write(path, chart::draw(&LINKS.map(|link| link.0), &rows))?;
        }
    }
    Ok(())
}

/// The 99th percentile, the datagrams a message, and whether any connection was dropped.
fn measure(connect: Connect, profile: Profile, warm: bool) -> (f64, f64, bool) {
    let (mut latencies, mut datagrams, mut dropped) = (Vec::new(), 0, false);
    for seed in 0..if warm { 100 } else { 3000 } {
        if latencies.len() >= SAMPLES {
            break;
        }
        let mut run = Run::new(connect, profile, seed);
        let mut script = || {
            run.advance(Time::ZERO + GIVE_UP, |ends, _| ends.iter().all(|end| end.is_connected()))?;
            while warm && run.now < Time::ZERO + secs(300) {
                run.turn()?;
            }
            for _ in 0..if warm { 2000 } else { 10 } {
                let before = run.datagrams;
                latencies.push(run.turn()?);
                datagrams += run.datagrams - before;
            }
            Some(())
        };
        dropped |= script().is_none();
    }
    (percentile(&mut latencies, 0.99), datagrams as f64 / latencies.len() as f64, dropped)
}

struct Run {
    now: Time,
    ends: [Box<dyn End>; 2],
    /// From each end.
    links: [Link<()>; 2],
    rng: Rng,
    sender: usize,
    datagrams: u64,
}

impl Run {
    fn new(connect: Connect, profile: Profile, seed: u64) -> Self {
        let mut rng = Rng::seed_from_u64(seed);
        let links = [(); 2].map(|()| Link::new(profile, rng.random()));
        Self { now: Time::ZERO, ends: connect(seed), links, rng, sender: 0, datagrams: 0 }
    }

    fn turn(&mut self) -> Option<Duration> {
        let send_at = self.now + Duration::from_micros(self.rng.random_range(1_000_000..3_000_000));
        self.advance(send_at, |_, _| false);
        self.ends[self.sender].send(self.now);
        self.sender = 1 - self.sender;
        self.advance(send_at + GIVE_UP, |_, arrived| arrived)?;
        Some(self.now - send_at)
    }

    /// `None` if `limit` comes before `done`.
    fn advance(&mut self, limit: Time, done: impl Fn(&[Box<dyn End>], bool) -> bool) -> Option<()> {
        loop {
            let mut arrived = false;
            for (side, end) in self.ends.iter_mut().enumerate() {
                while let Some(((), mut datagram)) = self.links[1 - side].poll_arrival(self.now) {
                    end.receive(self.now, &mut datagram);
                }
                arrived |= end.poll(self.now, &mut |datagram| {
                    self.datagrams += 1;
                    self.links[side].send(self.now, (), datagram);
                });
            }
            if done(&self.ends, arrived) {
                return Some(());
            } else if self.now >= limit {
                return None;
            }
            let deadlines = self.ends.iter_mut().map(|end| end.deadline());
            let next = earliest(deadlines.chain(self.links.iter().map(Link::poll_timeout)));
            self.now = next.unwrap_or(limit).clamp(self.now + Duration::from_micros(1), limit);
        }
    }
}
