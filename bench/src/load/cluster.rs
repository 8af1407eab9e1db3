//! Three real servers on a real PostgreSQL: what that costs beside SQLite, and how long a failover takes.

use std::{
    collections::HashMap,
    env, fs,
    path::Path,
    process::Command,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use noughts::{game::Variant, time::secs};
use tempfile::TempDir;

use super::{
    PACE, filled,
    generator::{Generator, Population},
    rig::{LOOPBACK, Measurement, Process, server_program, start_server},
    steady,
};
use crate::{
    crowd::{Outage, Tally},
    probe::{self, percentile},
};

const SERVERS: usize = 3;
const FAILOVER_GAMES: u32 = 1000;
/// Games that began together must drift apart, so that results come at their steady rate.
const WARM_UP: Duration = secs(20);

struct Cluster {
    generator: Generator,
    servers: Vec<(Process, TempDir)>,
    url: String,
}

impl Cluster {
    fn start() -> Result<Self> {
        let url =
            env::var("NOUGHTS_TEST_DATABASE").context("run this under scripts/with-postgres.sh")?;
        ask(&url, "DROP SCHEMA IF EXISTS noughts CASCADE")?;
        let (mut servers, mut addresses) = (Vec::new(), Vec::new());
        for _ in 0..SERVERS {
            let folder = tempfile::tempdir()?;
            let (process, address) =
                start_server(&server_program()?, folder.path(), LOOPBACK, &["--database", &url])?;
            servers.push((process, folder));
            addresses.push(address);
        }
        let mut generator = Generator::new(addresses[0], Variant::CLASSIC, PACE)?;
        generator.crowd.servers = addresses;
        Ok(Self { generator, servers, url })
    }

    /// Those that wrote, which are the ones that are given an id, and all.
    fn transactions(&self) -> Result<[f64; 2]> {
        let written = ask(&self.url, "SELECT pg_snapshot_xmax(pg_current_snapshot())")?;
        let all = ask(&self.url, "SELECT sum(xact_commit) FROM pg_stat_database")?;
        Ok([written.parse()?, all.parse()?])
    }

    fn servers_time(&self) -> Result<Duration> {
        self.servers.iter().map(|(process, _)| probe::processor_time(process.0.id())).sum()
    }
}

fn ask(url: &str, sql: &str) -> Result<String> {
    let output = Command::new("psql").args([url, "-Atc", sql]).output().context("no psql")?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8(output.stdout)?.trim().into())
}

/// Of every process of PostgreSQL's, those that have exited included.
fn database_time() -> Result<Duration> {
    let folder = env::var("NOUGHTS_TEST_PGDATA")?;
    let pid_file = fs::read_to_string(Path::new(&folder).join("postmaster.pid"))?;
    probe::processor_time_with_children(pid_file.lines().next().context("no pid")?.parse()?)
}

pub fn run(counts: &[u32], span: Duration) -> Result<()> {
    println!(
        "| Players | Store | Moves a second | p50 | p99 | Servers' core | Database's core | Commits a second \
         | With reads |\n|{}",
        " --- |".repeat(9)
    );
    for &players in counts {
        on_sqlite(players, span)?;
        on_postgres(players, span)?;
    }
    failover()
}

fn on_sqlite(players: u32, span: Duration) -> Result<()> {
    let (mut rig, _) = filled(Variant::CLASSIC, PACE, players, false)?;
    rig.generator.run_for(WARM_UP);
    let Measurement { mut tally, server, .. } = steady(&mut rig, span)?;
    let players = rig.generator.crowd.len();
    println!(
        "| {players} | SQLite | {} | {:.1} % | | | |",
        describe(&mut tally, span),
        100.0 * server
    );
    Ok(())
}

fn on_postgres(players: u32, span: Duration) -> Result<()> {
    let mut cluster = Cluster::start()?;
    cluster.generator.fill(players, false);
    cluster.generator.run_for(WARM_UP);
    let (start, transactions) = (Instant::now(), cluster.transactions()?);
    // The generator stood still while psql ran, which is no server's doing.
    cluster.generator.run_for(secs(1));
    let (servers_time, database) = (cluster.servers_time()?, database_time()?);
    cluster.generator.crowd.tally = Tally::default();
    cluster.generator.run_for(span);
    let share = |time: Duration| 100.0 * time.div_duration_f64(span);
    let (servers, database) =
        (share(cluster.servers_time()? - servers_time), share(database_time()? - database));
    let (after, elapsed) = (cluster.transactions()?, start.elapsed().as_secs_f64());
    let [commits, all] = [0, 1].map(|at| (after[at] - transactions[at]) / elapsed);
    let crowd = &mut cluster.generator.crowd;
    let (players, latencies) = (crowd.len(), describe(&mut crowd.tally, span));
    println!(
        "| {players} | PostgreSQL | {latencies} | {servers:.1} % | {database:.1} % | {commits:.0} | {all:.0} |"
    );
    Ok(())
}

fn describe(tally: &mut Tally, span: Duration) -> String {
    let moves = tally.latencies.len() as f64 / span.as_secs_f64();
    let [p50, p99] = [0.5, 0.99].map(|share| percentile(&mut tally.latencies, share));
    format!("{moves:.0} | {p50:.1} ms | {p99:.1} ms")
}

/// Every game is on the server that is killed.
fn failover() -> Result<()> {
    let mut cluster = Cluster::start()?;
    let generator = &mut cluster.generator;
    generator.crowd.servers.truncate(1);
    generator.fill(2 * FAILOVER_GAMES, false);
    generator.run_for(WARM_UP);
    (generator.crowd.outages, generator.crowd.tally) = (Some(HashMap::new()), Tally::default());
    let killed_at = generator.now();
    cluster.servers.remove(0);
    generator.run_for(secs(15));
    let outages = generator.crowd.outages.take().unwrap_or_default();
    let wait =
        |outage: &Outage| if let Outage::Ended(at) = *outage { Some(at - killed_at) } else { None };
    let mut waits: Vec<_> = outages.values().filter_map(wait).collect();
    let [median, most] = [0.5, 1.0].map(|share| percentile(&mut waits, share) / 1e3);
    let Tally { exits, aborted, .. } = generator.crowd.tally;
    println!(
        "\nAfter kill -9, {} of {} games went on. To the next move: {median:.2} s at the median, and {most:.2} s \
         at most. Clients that gave up: {exits}. Games aborted: {aborted}.",
        waits.len(),
        outages.len()
    );
    Ok(())
}
