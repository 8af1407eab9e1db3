//! Many connections on one link: a full one that is cut for 3 s, and one with bad radio.

mod client;
mod network;
mod tcp;

use std::time::Duration;

use anyhow::Result;
use noughts::{net::link::Profile, time::ms};

use self::{
    client::Version,
    network::{Network, Players},
};
use crate::probe::percentile;

const CLASS: Players = Players { count: 200, version: Version::Current, own_addresses: false };
const RELEASED: Players = Players { version: Version::Released, ..CLASS };
const SCATTERED: Players = Players { own_addresses: true, ..CLASS };
const QUEUES_MS: [u64; 4] = [10, 50, 250, 2500];
/// Seconds from the first connection to the cut. The link is narrowed halfway there.
const WARM: u64 = 300;
const YOUNG: u64 = 10;
const WATCHED_SECONDS: u64 = 90;
/// Traffic above this many times that of a clean link has not settled.
const SETTLED: f64 = 1.25;
/// The link's bandwidth, in times what the players need. A download needs room for a few segments
/// in each round trip, or it is held back by timeouts even on a link of its own.
const NARROW: f64 = 1.5;
const SHARED: f64 = 4.0;

#[derive(Clone, Copy)]
struct Scenario {
    players: Players,
    age: u64,
    queue: Duration,
    has_download: bool,
}

/// The bytes a second that the players need each way when nothing is lost, with this seed.
#[derive(Clone, Copy)]
struct Reference {
    seed: u64,
    clean: [f64; 2],
}

struct Outcome {
    /// For each second since the link returned, the traffic in times that of a clean link.
    ratios: Vec<f64>,
    exits: usize,
    /// Bytes.
    downloaded: f64,
}

pub fn run(seeds: u64) -> Result<()> {
    let references: Vec<Reference> = (0..seeds).map(Reference::measure).collect();
    println!("The worst of {seeds} seeds. Traffic is the bytes offered in each second, both ways.");
    cuts(&references);
    an_hour(references[0]);
    radio();
    Ok(())
}

fn cuts(references: &[Reference]) {
    println!("\n| Connections | Queue | Last above 1.25 × clean | Peak | Clients that exit |");
    println!("|{}", " --- |".repeat(5));
    let rows = [
        ("warm", CLASS, WARM, false),
        ("10 s old", CLASS, YOUNG, false),
        ("warm, release 1.0", RELEASED, WARM, false),
        ("10 s old, release 1.0", RELEASED, YOUNG, false),
        ("warm, own addresses", SCATTERED, WARM, false),
        ("10 s old, own addresses", SCATTERED, YOUNG, false),
        ("warm, beside a download", CLASS, WARM, true),
    ];
    let mut downloads = Vec::new();
    for (name, players, age, has_download) in rows {
        for queue in QUEUES_MS {
            let scenario = Scenario { players, age, queue: ms(queue), has_download };
            let outcomes: Vec<Outcome> =
                references.iter().map(|&it| scenario.run(it, WATCHED_SECONDS)).collect();
            let settled = outcomes.iter().map(Outcome::seconds_to_settle).max().unwrap_or(0);
            let peak = outcomes.iter().flat_map(|it| &it.ratios).copied().fold(0.0, f64::max);
            let exits = outcomes.iter().map(|it| it.exits).max().unwrap_or(0);
            println!("| {name} | {queue} ms | {settled} s | {peak:.2} × | {exits} |");
            if has_download {
                let share = |(outcome, &reference): (&Outcome, &Reference)| {
                    outcome.downloaded / scenario.download_alone(reference)
                };
                let share = outcomes.iter().zip(references).map(share).fold(f64::MAX, f64::min);
                let mean = outcomes.iter().map(Outcome::mean_ratio).fold(0.0, f64::max);
                downloads.push(format!("| {queue} ms | {mean:.2} × | {:.0} % |", 100.0 * share));
            }
        }
    }
    println!("\n| Queue | Players' mean traffic | Download's speed, of that alone |");
    println!("|{}\n{}", " --- |".repeat(3), downloads.join("\n"));
}

/// Repeats come back now and then, to learn whether the link is still full. This shows the price.
fn an_hour(reference: Reference) {
    let scenario = Scenario { players: CLASS, age: WARM, queue: ms(10), has_download: false };
    let outcome = scenario.run(reference, 3600);
    let above = outcome.ratios.iter().filter(|&&ratio| ratio > SETTLED).count();
    let (mean, exits) = (outcome.mean_ratio(), outcome.exits);
    println!(
        "\nOver an hour behind the 10 ms queue: {mean:.2} × clean, {above} s above 1.25 ×, \
         and {exits} exits."
    );
}

/// Loss that the players do not cause must not cost them their repeats.
fn radio() {
    println!("\n| Players at one address, 30 % loss | p99 | Datagrams a message |");
    println!("|{}", " --- |".repeat(3));
    for (count, seconds) in [(1, 40_000), (25, 7200), (200, 3600)] {
        let mut network = Network::new(0, Players { count, ..CLASS }, Profile::lossy(0.3));
        network.run_for(WARM);
        let mut traffic = network.run_for(seconds);
        let each = traffic.datagrams as f64 / traffic.latencies.len() as f64;
        println!("| {count} | {:.0} ms | {each:.1} |", percentile(&mut traffic.latencies, 0.99));
    }
}

impl Reference {
    fn measure(seed: u64) -> Self {
        let mut network = Network::new(seed, CLASS, Profile::lossy(0.0));
        network.run_for(240);
        Self { seed, clean: network.run_for(60).bytes.map(|bytes| bytes / 60.0) }
    }
}

impl Scenario {
    /// The bytes that the download gets with no players, on just the bandwidth that they do not need.
    fn download_alone(self, Reference { seed, clean }: Reference) -> f64 {
        let left_over = Reference { seed, clean: clean.map(|rate| rate * (SHARED - 1.0) / SHARED) };
        let alone = Self { players: Players { count: 0, ..self.players }, ..self };
        alone.run(left_over, WATCHED_SECONDS).downloaded
    }

    fn run(self, Reference { seed, clean }: Reference, seconds: u64) -> Outcome {
        let mut network = Network::new(seed, self.players, Profile::lossy(0.0));
        network.run_for(self.age / 2);
        let width = if self.has_download { SHARED } else { NARROW };
        for (link, rate) in network.links.iter_mut().zip(clean) {
            (link.profile.rate, link.profile.queue) = (Some(width * rate), self.queue);
        }
        if self.has_download {
            network.start_download();
        }
        network.run_for(self.age / 2);
        network.links.iter_mut().for_each(|link| link.cut = true);
        network.run_for(3);
        network.links.iter_mut().for_each(|link| link.cut = false);
        let each_second: Vec<_> = (0..seconds).map(|_| network.run_for(1)).collect();
        let ratio = |bytes: [f64; 2]| bytes.iter().sum::<f64>() / clean.iter().sum::<f64>();
        let downloaded = each_second.iter().map(|traffic| traffic.downloaded).sum();
        Outcome {
            ratios: each_second.iter().map(|traffic| ratio(traffic.bytes)).collect(),
            exits: network.exits(),
            downloaded,
        }
    }
}

impl Outcome {
    fn mean_ratio(&self) -> f64 {
        self.ratios.iter().sum::<f64>() / self.ratios.len() as f64
    }

    fn seconds_to_settle(&self) -> usize {
        self.ratios.iter().rposition(|&ratio| ratio > SETTLED).map_or(0, |second| second + 1)
    }
}
