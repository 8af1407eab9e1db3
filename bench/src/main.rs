//! Noughts' production code beside its peers. `docs/performance.md` has the method and the figures.
//! The parts with real sockets need Linux, and send only to loopback.
#![expect(clippy::disallowed_methods, reason = "benchmarks measure real time")]

mod bots;
mod certificate;
mod churn;
mod congestion;
mod crowd;
mod delivery;
mod fish;
mod load;
mod matches;
mod micro;
mod probe;
mod swiss;
mod wheel;

use std::{env, net::IpAddr, path::PathBuf, process::Command};

use anyhow::{Result, ensure};
use clap::{Parser, Subcommand};
use noughts::time::secs;

/// With no part named, runs them all but cluster
#[derive(Parser)]
struct Args {
    #[command(subcommand)]
    part: Option<Part>,
}

#[derive(Subcommand)]
enum Part {
    /// Latency under loss beside the peers, in virtual time
    Delivery {
        /// Leave out the peers
        #[arg(long)]
        alone: bool,
        /// Draw the first table here, as SVG
        #[arg(long)]
        chart: Option<PathBuf>,
    },
    /// 200 connections behind one bottleneck that is cut for 3 s, or on bad radio, in virtual time
    Congestion {
        #[arg(long, default_value = "5", value_parser = clap::value_parser!(u64).range(1..))]
        seeds: u64,
    },
    /// Four hours of players coming and going, in virtual time
    Churn,
    /// Opening a ladder of a million names, and a rank
    Ladder,
    /// The standard bot's slowest move
    Bot,
    /// Each level of bot against the one below at gomoku, and its slowest move
    Levels,
    /// A Fish tournament of ten over TCP, and its standard player's slowest move
    Fish,
    /// Pairing a round of a Swiss of 1,000, and of 10,000
    Swiss,
    /// What a match between bots adds to its players' time, and how it scales
    Match,
    /// Processor, memory and latency of a real server, beside a bare relay
    Capacity {
        #[arg(default_values = ["5000", "50000"])]
        players: Vec<u32>,
        /// How long to measure each for
        #[arg(long, default_value = "60")]
        seconds: u64,
    },
    /// A full server with and without its journal, and its restart
    Journal {
        #[arg(default_value = "50000")]
        players: u32,
    },
    /// Three servers on PostgreSQL beside one on SQLite, and a failover. Run it under scripts/with-postgres.sh
    Cluster {
        #[arg(default_values = ["1000", "10000"])]
        players: Vec<u32>,
        /// How long to measure each for
        #[arg(long, default_value = "30")]
        seconds: u64,
    },
    /// A name's history, with a million games kept
    Archive,
    /// The players' latency with and without a thousand watchers
    Watchers,
    /// Processor, memory and latency of browsers' tabs
    Web {
        #[arg(default_value = "1000")]
        tabs: u32,
        /// How long to measure for
        #[arg(long, default_value = "60")]
        seconds: u64,
    },
    /// Processor time a move, beside bare quinn and WebSocket relays
    Cost,
    /// A real server stopped for 3 s under 20,000 players
    Stall,
    /// Adds players until a real server or the generator is full
    Ceiling,
    /// Keeps adding players to a real server that has half a core
    Overload,
    /// A million junk and replayed datagrams beside a game
    Junk,
    #[command(hide = true)]
    Relay { kind: load::relay::Kind, certificate: PathBuf },
    #[command(hide = true)]
    Bound { ip: Option<IpAddr> },
}

fn main() -> Result<()> {
    if let Some(played) = matches::run_as_engine() {
        return played;
    }
    rlimit::increase_nofile_limit(12_000)?;
    match Args::parse().part {
        Some(Part::Delivery { alone, chart }) => delivery::run(alone, chart.as_deref()),
        Some(Part::Congestion { seeds }) => congestion::run(seeds),
        Some(Part::Churn) => churn::run(),
        Some(Part::Ladder) => micro::ladder(),
        Some(Part::Bot) => bots::standard(),
        Some(Part::Levels) => bots::levels(),
        Some(Part::Fish) => fish::run(),
        Some(Part::Swiss) => swiss::run(),
        Some(Part::Match) => matches::run(),
        Some(Part::Capacity { players, seconds }) => load::capacity::run(&players, secs(seconds)),
        Some(Part::Journal { players }) => load::journal(players),
        Some(Part::Cluster { players, seconds }) => load::cluster::run(&players, secs(seconds)),
        Some(Part::Archive) => micro::archive(),
        Some(Part::Watchers) => load::watchers(),
        Some(Part::Web { tabs, seconds }) => load::web::run(tabs, seconds),
        Some(Part::Cost) => load::cost(),
        Some(Part::Stall) => load::stall(),
        Some(Part::Ceiling) => load::ceiling(),
        Some(Part::Overload) => load::overload(),
        Some(Part::Junk) => load::junk(),
        Some(Part::Relay { kind, certificate }) => load::relay::serve(kind, &certificate),
        Some(Part::Bound { ip }) => load::bound::serve(ip),
        None => run_all(),
    }
}

/// Each in a process of its own, so that none inherits another's heap.
fn run_all() -> Result<()> {
    let parts = "delivery congestion churn ladder archive bot levels fish match capacity journal \
                 swiss watchers web cost stall ceiling overload junk";
    for part in parts.split(' ') {
        println!("\n## {part}\n");
        ensure!(Command::new(env::current_exe()?).arg(part).status()?.success(), "{part} failed");
    }
    Ok(())
}
