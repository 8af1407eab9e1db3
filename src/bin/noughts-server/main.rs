//! The referee.

mod args;
#[cfg(feature = "cluster")]
mod cluster;
mod data;
mod listen;
mod opened;
#[cfg(feature = "web")]
mod web;

use std::{net::SocketAddr, path::Path, process::ExitCode};

use args::Args;
use noughts::{
    cli::{self, Address, Failure, key_file},
    server::{
        Config,
        one_shot::Outcome,
        runtime::{ReportFile, Storage, driver},
        store::ADMIN_KEY,
    },
};
use opened::Opened;
use tracing::{Level, info};

fn main() -> ExitCode {
    Failure::report(cli::parse_arguments().and_then(|args| run(&args)))
}

fn run(args: &Args) -> Result<(), Failure> {
    cli::init_logging(Level::INFO);
    let (address, config) = (Address::parse(&args.address)?, args.config()?);
    let folder = args.data_folder(&address)?;
    if let Some(name) = &args.release_name {
        return data::release(name, folder.as_deref());
    }
    if args.downgrade_data {
        return data::downgrade(folder.as_deref());
    }
    let admin_key = args.admin_key.clone().or(folder.as_ref().map(|folder| folder.join(ADMIN_KEY)));
    let admin_key = admin_key.as_deref();
    let with_host = || {
        let key = admin_key.map(key_file::load_or_create).transpose()?;
        Ok(Config { admin_key: key.map(|key| key.public()), ..config.clone() })
    };
    match (&args.cluster.database, &args.cluster.import) {
        (None, _) => serve(args, &address, &config, admin_key, |_| {
            data::open(folder.as_deref(), args.keep_games, with_host)
        }),
        #[cfg(feature = "cluster")]
        (Some(url), Some(folder)) => cluster::import(url, folder),
        #[cfg(feature = "cluster")]
        (Some(url), None) => serve(args, &address, &config, admin_key, |bound| {
            cluster::join(args, url, bound, with_host()?)
        }),
        #[cfg(not(feature = "cluster"))]
        (Some(_), _) => Err(Failure::usage(
            "this server was built without PostgreSQL; build it with --features cluster, or leave out --database and NOUGHTS_DATABASE",
        )),
    }
}

/// The ports are opened before the data is, so that a second server on one port changes nothing.
fn serve<S: Storage>(
    args: &Args,
    address: &Address,
    config: &Config,
    admin_key: Option<&Path>,
    open: impl FnOnce(SocketAddr) -> Result<Opened<S>, Failure>,
) -> Result<(), Failure> {
    let metrics_at = args.metrics.map(listen::for_metrics).transpose()?;
    let runtime = cli::runtime()?;
    let _context = runtime.enter();
    let (socket, bound) = listen::for_players(address)?;
    #[cfg(feature = "web")]
    let gateway = args.web.listen(bound, config)?;
    let report_path = args.contest.report.as_deref();
    let open_report =
        |path| ReportFile::new(path).map_err(|error| Failure::unwritable(path, &error));
    let report = report_path.map(open_report).transpose()?;
    let stop = cli::stop_signal();
    let Opened { server, storage, identity, keeping } = open(bound)?;
    listen::announce(bound, metrics_at, &identity, &keeping);
    if let Some(path) = admin_key {
        info!("noughts-admin needs the host's key, which is {}", path.display());
    }
    #[cfg(feature = "web")]
    let requests = gateway.map(web::start).transpose()?;
    #[cfg(not(feature = "web"))]
    let requests = None;
    if let Some(tournament) = &config.tournament {
        info!("taking sign-ups for {}, with seed {}", tournament.variant, tournament.seed);
    }
    if let restored @ 1.. = server.tables().count() {
        info!("games restored, and waiting for their players: {restored}");
    }
    let outcome =
        runtime.block_on(driver::run(server, socket, requests, storage, report.as_ref(), stop));
    match outcome.tournament {
        Some(Outcome::Played(summary)) => {
            cli::publish_results(report, &summary, &summary.standings, summary.finished)?;
        }
        Some(Outcome::TooFewEntrants) => {
            return Err(Failure::other(
                "too few entrants signed up; lower --min-entrants or raise --signup-time",
            ));
        }
        None => info!("stopped"),
    }
    if !outcome.stored {
        return Err(Failure::other("the latest results could not be stored; check the disk"));
    }
    Ok(())
}
