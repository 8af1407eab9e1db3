//! What a real server costs at a steady load, beside the least that it could.

use std::{
    net::IpAddr,
    time::{Duration, Instant},
};

use anyhow::Result;
use noughts::game::Variant;

use super::{
    PACE, bound, fill,
    generator::Population,
    rig::{LOOPBACK, Measurement, Rig},
    steady,
};
use crate::probe::{self, percentile};

/// Where a server listens. The players reach it over loopback either way.
const PLACES: [(&str, Option<IpAddr>); 2] = [("127.0.0.1", LOOPBACK), ("every address", None)];

struct Cost {
    core: f64,
    datagrams_per_second: f64,
}

pub fn run(counts: &[u32], span: Duration) -> Result<()> {
    println!(
        "| Players | Moves a second | Core | p99 | False pauses | Bytes playing | Bytes waiting |\n|{}",
        " --- |".repeat(7)
    );
    let mut comparisons = Vec::new();
    for &players in counts {
        let waiting = bytes_each(&filled(LOOPBACK, players, true)?)?;
        for (place, ip) in PLACES {
            let server = server(place, ip, players, span, waiting)?;
            let relay = relay(place, ip, players, span)?;
            comparisons.push(format!(
                "{players} on {place}: {:.2} times the relay's processor time, for {:.0} datagrams \
                 a second against {:.0}.",
                server.core / relay.core,
                server.datagrams_per_second,
                relay.datagrams_per_second,
            ));
        }
    }
    println!("\n{}", comparisons.join("\n"));
    Ok(())
}

fn filled(ip: Option<IpAddr>, players: u32, alone: bool) -> Result<(Rig, f64)> {
    fill(Rig::listening_on(ip, Variant::CLASSIC, PACE, &[])?, players, alone)
}

fn bytes_each((rig, empty): &(Rig, f64)) -> Result<f64> {
    Ok((rig.memory()? - empty) / rig.generator.crowd.len() as f64)
}

fn server(
    place: &str,
    ip: Option<IpAddr>,
    players: u32,
    span: Duration,
    waiting: f64,
) -> Result<Cost> {
    let mut playing = filled(ip, players, false)?;
    let before = playing.0.generator.datagrams;
    let Measurement { mut tally, server, moves_per_second, .. } = steady(&mut playing.0, span)?;
    let (p99, bytes) = (percentile(&mut tally.latencies, 0.99), bytes_each(&playing)?);
    let generator = &playing.0.generator;
    let (players, pauses) = (generator.crowd.len(), tally.pauses + tally.unavailable);
    println!(
        "| {players} on {place} | {moves_per_second:.0} | {:.1} % | {p99:.1} ms | {pauses} \
         | {bytes:.0} | {waiting:.0} |",
        100.0 * server
    );
    let datagrams_per_second = (generator.datagrams - before) as f64 / span.as_secs_f64();
    Ok(Cost { core: server, datagrams_per_second })
}

fn relay(place: &str, ip: Option<IpAddr>, players: u32, span: Duration) -> Result<Cost> {
    let (relay, mut generator) = bound::start(ip, PACE)?;
    generator.fill(players, false);
    let (start, worked) = (Instant::now(), probe::processor_time(relay.0.id())?);
    let datagrams = generator.datagrams;
    generator.crowd.moves = 0;
    generator.run_for(span);
    let core = (probe::processor_time(relay.0.id())? - worked).div_duration_f64(start.elapsed());
    let per_second = |count: u64| count as f64 / span.as_secs_f64();
    println!(
        "| {players} on {place}, bare relay | {:.0} | {:.1} % | | | | |",
        per_second(generator.crowd.moves.into()),
        100.0 * core
    );
    Ok(Cost { core, datagrams_per_second: per_second(generator.datagrams - datagrams) })
}
