//! A real server under load, on loopback.

pub mod bound;
pub mod capacity;
pub mod cluster;
mod generator;
pub mod relay;
mod rig;
pub mod web;

use std::{net::UdpSocket, thread, time::Duration};

use anyhow::Result;
use noughts::{
    game::{Rule, Variant},
    net::Rng,
    time::{ms, secs},
};
use rand::{RngExt, SeedableRng, seq::IndexedRandom};

pub use self::generator::Population;
use self::{
    generator::Generator,
    rig::{Measurement, Rig},
};
use crate::probe::percentile;

const PACE: Duration = secs(5);

/// A server that this many players have tried to join, and its memory before they came.
fn filled(variant: Variant, pace: Duration, players: u32, alone: bool) -> Result<(Rig, f64)> {
    fill(Rig::new(variant, pace)?, players, alone)
}

fn fill(mut rig: Rig, players: u32, alone: bool) -> Result<(Rig, f64)> {
    let empty = rig.memory()?;
    rig.generator.fill(players, alone);
    Ok((rig, empty))
}

fn steady(rig: &mut Rig, span: Duration) -> Result<Measurement> {
    rig.measure(|rig| {
        rig.generator.run_for(span);
        Ok(())
    })
}

/// What keeping games costs a full server, and how soon that server is back after a crash.
pub fn journal(players: u32) -> Result<()> {
    println!("| Server | Players | µs a move | p99 |\n| --- | --- | --- | --- |");
    let measure = |name: &str, flags: &[&str]| -> Result<Rig> {
        let (mut rig, _) = fill(Rig::with_flags(Variant::CLASSIC, PACE, flags)?, players, false)?;
        // Games that began together must drift apart, so that results come at their steady rate.
        rig.generator.run_for(secs(15));
        let Measurement { mut tally, server, moves_per_second, .. } = steady(&mut rig, secs(40))?;
        let (cost, p99) = (1e6 * server / moves_per_second, percentile(&mut tally.latencies, 0.99));
        println!("| {name} | {} | {cost:.1} | {p99:.1} ms |", rig.generator.crowd.len());
        Ok(rig)
    };
    let (took, log) = measure("As it comes", &[])?.kill_and_restart()?;
    measure("--restore-time 0", &["--restore-time", "0"])?;
    let restored = log.lines().find_map(|line| line.split_once("waiting for their players: "));
    println!(
        "After kill -9 it listens in {took:.2?}, with {} games.",
        restored.map_or("0", |found| found.1)
    );
    Ok(())
}

/// One game of gomoku with ten moves a second, alone and then watched.
pub fn watchers() -> Result<()> {
    const SPAN: Duration = secs(30);
    let gomoku = Variant::new(15, 2, Rule::AtLeast(5))?;
    let (mut rig, _) = filled(gomoku, ms(100), 2, false)?;
    let mut alone = steady(&mut rig, SPAN)?;
    let address = rig.generator.address;
    // On a thread and a socket of their own, so that the players' latency is not the generator's.
    let audience = thread::spawn(move || -> Result<_> {
        let mut generator = Generator::new(address, gomoku, PACE)?;
        generator.join_as_watchers(1000);
        generator.run_for(SPAN + secs(5));
        Ok((generator.crowd.len(), generator.crowd.tally.moves_watched))
    });
    rig.generator.run_for(secs(5));
    let mut watched = steady(&mut rig, SPAN)?;
    let (watchers, moves_watched) = audience.join().expect("the audience does not panic")?;
    println!("| Watchers | Core | p99 |\n| --- | --- | --- |");
    for (count, Measurement { tally, server, .. }) in [(0, &mut alone), (watchers, &mut watched)] {
        println!(
            "| {count} | {:.0} % | {:.1} ms |",
            100.0 * *server,
            percentile(&mut tally.latencies, 0.99)
        );
    }
    println!("Each watcher saw {} moves.", moves_watched / watchers.max(1) as u32);
    Ok(())
}

pub fn cost() -> Result<()> {
    println!("| Server | Moves a second | µs a move |\n| --- | --- | --- |");
    let row = |name: &str, share: f64, rate: f64| {
        println!("| {name} | {rate:.0} | {:.1} |", 1e6 * share / rate)
    };
    for (name, variant) in [
        ("Noughts, 3×3", Variant::CLASSIC),
        ("Noughts, gomoku", Variant::new(15, 2, Rule::AtLeast(5))?),
    ] {
        let (mut rig, _) = filled(variant, relay::PACE, relay::CONNECTIONS, false)?;
        let measured = steady(&mut rig, relay::SPAN)?;
        row(name, measured.server, measured.moves_per_second);
    }
    for (name, kind) in [
        ("Bare quinn relay", relay::Kind::Quinn),
        ("Bare TLS WebSocket relay", relay::Kind::WebSocket),
    ] {
        let (share, rate) = relay::measure(kind)?;
        row(name, share, rate);
    }
    Ok(())
}

pub fn stall() -> Result<()> {
    let (mut rig, _) = filled(Variant::CLASSIC, PACE, 20_000, false)?;
    let Measurement { tally, .. } = rig.measure(|rig| {
        for (signal, span) in [("STOP", 3), ("CONT", 40)] {
            rig.signal(signal)?;
            rig.generator.run_for(secs(span));
        }
        Ok(())
    })?;
    println!(
        "{} saw \"Server unavailable\"; {} exited, {} saw a pause, {} lost a game.",
        tally.unavailable, tally.exits, tally.pauses, tally.aborted
    );
    Ok(())
}

/// Ends when the server turns players away, or the generator can carry no more.
pub fn ceiling() -> Result<()> {
    let (rig, _) = filled(Variant::CLASSIC, PACE, 45_000, false)?;
    grow(rig, 2500, 150, 1)
}

/// With half a core, the server reaches its ceiling long before the generator does.
pub fn overload() -> Result<()> {
    let (rig, _) = filled(Variant::CLASSIC, PACE, 20_000, false)?;
    let _rival = rig.share_core()?;
    grow(rig, 5000, 300, 15_000)
}

/// Offers `step` players at `rate` a second and measures the steady state after, over and over,
/// until `enough` have been turned away.
fn grow(mut rig: Rig, step: u32, rate: u32, enough: usize) -> Result<()> {
    println!(
        "| Offered | Playing | Core | Generator | p99 | Pauses | Lost |\n|{}",
        " --- |".repeat(7)
    );
    let mut offered = rig.generator.crowd.len();
    while offered - rig.generator.crowd.len() < enough && offered < 300_000 {
        offered += step as usize;
        let joining = rig
            .measure(|rig| {
                rig.generator.join(step, rate, false);
                // Those who are refused give up within this.
                rig.generator.run_for(secs(8));
                Ok(())
            })?
            .tally;
        let Measurement { mut tally, server, generator, .. } = steady(&mut rig, secs(8))?;
        let (core, generator, p99) =
            (100.0 * server, 100.0 * generator, percentile(&mut tally.latencies, 0.99));
        let (players, pauses) = (rig.generator.crowd.len(), joining.pauses + tally.pauses);
        let lost = joining.exits + joining.aborted + tally.exits + tally.aborted;
        println!(
            "| {offered} | {players} | {core:.0} % | {generator:.0} % | {p99:.0} ms | {pauses} | {lost} |"
        );
        if generator > 90.0 {
            break;
        }
    }
    Ok(())
}

/// A third each of noise, the game's own datagrams again, and those with a byte changed.
pub fn junk() -> Result<()> {
    let mut rig = Rig::new(Variant::new(32, 2, Rule::Line)?, ms(200))?;
    rig.generator.tap = Some(Vec::new());
    rig.generator.join(2, 10, false);
    rig.generator.run_for(secs(2));
    let (socket, mut rng, mut memory) =
        (UdpSocket::bind("127.0.0.1:0")?, Rng::seed_from_u64(1), Vec::new());
    let Measurement { mut tally, .. } = rig.measure(|rig| {
        for count in 0..=1_000_000 {
            let mut datagram = rig
                .generator
                .tap
                .as_ref()
                .and_then(|tap| tap.choose(&mut rng))
                .cloned()
                .unwrap_or_default();
            let at = rng.random_range(0..datagram.len());
            match count % 3 {
                0 => datagram = (0..rng.random_range(0..1400)).map(|_| rng.random()).collect(),
                1 => datagram[at] ^= 1 << rng.random_range(0..8),
                _ => {}
            }
            socket.send_to(&datagram, rig.generator.address)?;
            if count % 50 == 0 {
                rig.generator.run_for(Duration::from_micros(100));
            }
            if count % 250_000 == 0 {
                memory.push(format!("{:.0}", rig.memory()? / 1024.0));
            }
        }
        Ok(())
    })?;
    println!("Server memory every 250,000 datagrams: {} KiB.", memory.join(", "));
    let (moves, slowest) = (tally.latencies.len(), percentile(&mut tally.latencies, 1.0));
    println!(
        "The game made {moves} moves, the slowest in {slowest:.0} ms, with {} pauses and {} exits.",
        tally.pauses, tally.exits
    );
    Ok(())
}
