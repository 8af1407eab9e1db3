//! Five players arrive and five crash each second, among a thousand, with 3,000 names between them.

use std::{net::Ipv4Addr, process};

use anyhow::Result;
use noughts::{
    game::Variant,
    net::{Path, Rng, SecretKey},
    server::{Config, Server, ladder::Ladder},
    time::{Time, ms, secs},
};
use rand::{RngExt, SeedableRng};

use crate::{
    crowd::{Crowd, SERVER},
    load::Population,
    probe,
};

pub fn run() -> Result<()> {
    let mut rng = Rng::seed_from_u64(1);
    let mut server = Server::new(
        Time::ZERO,
        Config::default(),
        SecretKey([1; 32]),
        Ladder::default(),
        Rng::from_rng(&mut rng),
    );
    let (mut crowd, mut out) = (Crowd::new(Variant::CLASSIC, secs(2)), Vec::new());
    println!("| Minute | Games finished | Memory of server and clients |\n| --- | --- | --- |");
    for step in 1..=4 * 720_000 {
        let now = Time::ZERO + ms(5 * step);
        if step % 40 == 0 {
            crowd.remove(rng.random_range(0..1000));
            if crowd.len() < 1000 {
                crowd.add(now, rng.random_range(0..3000), rng.random_bool(0.1));
            }
        }
        let mut arrivals = Vec::new();
        while server.poll_transmit(now, &mut out).is_some() {
            arrivals.push((SERVER, out.clone()));
        }
        let mut transmit = |index: usize, _, datagram: &mut [u8]| {
            let from = (Ipv4Addr::from_bits(index as u32), SERVER.port());
            server.handle_datagram(now, Path { remote: from.into(), local: None }, datagram);
        };
        crowd.handle_datagrams(now, &mut arrivals, &mut transmit);
        crowd.handle_timeout(now, &mut transmit);
        crowd.tally.latencies.clear();
        server.handle_timeout(now);
        if let Some(batch) = server.poll_write(now) {
            server.handle_stored(now);
            server.handle_flushed(now, batch.number);
        }
        while server.poll_event().is_some() {}
        if step % 360_000 == 0 {
            let (games, memory) =
                (server.stats(now).games_finished, probe::memory(process::id())? / 1e6);
            println!("| {} | {games} | {memory:.1} MB |", step / 12_000);
        }
    }
    Ok(())
}
