//! The real server, in its own process, and the load that is put on it.

use std::{
    env,
    fs::{self, File},
    net::{IpAddr, Ipv4Addr, SocketAddr},
    path::PathBuf,
    process::{Child, Command},
    thread,
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use noughts::{game::Variant, net::io::Clock, time::ms};
use tempfile::TempDir;

use super::generator::Generator;
use crate::{crowd::Tally, probe};

pub(super) const LOOPBACK: Option<IpAddr> = Some(IpAddr::V4(Ipv4Addr::LOCALHOST));

/// Killed when dropped.
pub struct Process(pub Child);

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

pub struct Rig {
    pub generator: Generator,
    server: Process,
    clock: Clock,
    folder: TempDir,
}

/// What happened over a span of time.
pub struct Measurement {
    pub tally: Tally,
    /// Shares of one core.
    pub server: f64,
    pub generator: f64,
    pub moves_per_second: f64,
}

impl Rig {
    /// The server has its default settings, its log in a file, and its data on disk.
    pub fn new(variant: Variant, pace: Duration) -> Result<Self> {
        Self::with_flags(variant, pace, &[])
    }

    pub fn with_flags(variant: Variant, pace: Duration, flags: &[&str]) -> Result<Self> {
        Self::listening_on(LOOPBACK, variant, pace, flags)
    }

    /// With no `ip`, on every address, as a server does by default.
    pub fn listening_on(
        ip: Option<IpAddr>,
        variant: Variant,
        pace: Duration,
        flags: &[&str],
    ) -> Result<Self> {
        let folder = tempfile::tempdir()?;
        let (server, address) = start_server(&server_program()?, folder.path(), ip, flags)?;
        Ok(Self {
            generator: Generator::new(address, variant, pace)?,
            server,
            clock: Clock::start(),
            folder,
        })
    }

    /// Kills the server, and starts another on its data. Returns how long that took to listen, and its log.
    pub fn kill_and_restart(mut self) -> Result<(Duration, String)> {
        let program = server_program()?;
        self.server.0.kill()?;
        self.server.0.wait()?;
        let start = self.clock.now();
        let _server = start_server(&program, self.folder.path(), LOOPBACK, &[])?;
        let took = self.clock.now() - start;
        thread::sleep(ms(200));
        Ok((took, fs::read_to_string(self.folder.path().join("log"))?))
    }

    pub fn memory(&self) -> Result<f64> {
        probe::memory(self.server.0.id())
    }

    pub fn signal(&self, name: &str) -> Result<()> {
        let script = format!("kill -{name} {}", self.server.0.id());
        ensure!(Command::new("sh").args(["-c", &script]).status()?.success(), "no signal");
        Ok(())
    }

    /// Leaves the server half of the first core, until the result is dropped. The generator keeps the second.
    pub fn share_core(&self) -> Result<Process> {
        let spin = "ulimit -t 900; while :; do :; done";
        let rival = Process(Command::new("sh").args(["-c", spin]).spawn()?);
        for (process, core) in
            [(self.server.0.id(), "0"), (rival.0.id(), "0"), (std::process::id(), "1")]
        {
            let pinned =
                Command::new("taskset").args(["-apc", core, &process.to_string()]).output();
            ensure!(pinned.context("no taskset")?.status.success(), "this needs two cores");
        }
        Ok(rival)
    }

    pub fn measure(&mut self, action: impl FnOnce(&mut Self) -> Result<()>) -> Result<Measurement> {
        let processes = [self.server.0.id(), std::process::id()];
        let (start, before) = (
            self.clock.now(),
            [probe::processor_time(processes[0])?, probe::processor_time(processes[1])?],
        );
        self.generator.crowd.tally = Tally::default();
        action(self)?;
        let (elapsed, tally) =
            (self.clock.now() - start, std::mem::take(&mut self.generator.crowd.tally));
        let share = |at: usize| {
            probe::processor_time(processes[at])
                .map(|after| (after - before[at]).div_duration_f64(elapsed))
        };
        let moves_per_second = tally.latencies.len() as f64 / elapsed.as_secs_f64();
        Ok(Measurement { tally, server: share(0)?, generator: share(1)?, moves_per_second })
    }
}

/// This checkout's, unless `NOUGHTS_SERVER` names another to compare it with.
pub(super) fn server_program() -> Result<PathBuf> {
    if let Some(program) = env::var_os("NOUGHTS_SERVER") {
        return Ok(program.into());
    }
    let root = concat!(env!("CARGO_MANIFEST_DIR"), "/..");
    let build =
        "build --quiet --release --features cluster --bin noughts-server --target-dir target"
            .split(' ');
    ensure!(
        Command::new(env!("CARGO")).args(build).current_dir(root).status()?.success(),
        "no server"
    );
    Ok(format!("{root}/target/release/noughts-server").into())
}

/// Returns once it is listening, with its address on loopback.
pub(super) fn start_server(
    program: &std::path::Path,
    folder: &std::path::Path,
    ip: Option<IpAddr>,
    flags: &[&str],
) -> Result<(Process, SocketAddr)> {
    let log = folder.join("log");
    let mut command = Command::new(program);
    command.args(ip.map(|ip| ip.to_string())).args(["0", "--max-players", "500000"]).args(flags);
    match flags.contains(&"--database") {
        true => command.arg("--admin-key").arg(folder.join("admin.key")),
        false => command.arg("--data-dir").arg(folder),
    };
    let server = Process(command.stderr(File::create(&log)?).spawn()?);
    let listening = |_| {
        thread::sleep(ms(5));
        let log = fs::read_to_string(&log).ok()?;
        let address: SocketAddr =
            log.split_once("listening on ")?.1.split_once('\n')?.0.parse().ok()?;
        Some(SocketAddr::new(Ipv4Addr::LOCALHOST.into(), address.port()))
    };
    Ok((server, (0..4000).find_map(listening).context("the server did not start")?))
}
