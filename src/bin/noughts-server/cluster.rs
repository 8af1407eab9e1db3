//! A server that keeps everything in PostgreSQL, and the import of a data folder there.

use std::{net::SocketAddr, path::Path};

use noughts::{
    cli::{Address, Failure, key_file},
    net::{
        SecretKey,
        io::{entropy, outward_addresses},
    },
    server::{
        Config, Server,
        runtime::Database,
        store::{
            SERVER_KEY, SharedStore, SqliteStore,
            postgres::{DatabaseUrl, Imported, PostgresStore},
        },
    },
    time::Time,
};
use tracing::info;

use crate::{args::Args, opened::Opened};

pub fn join(
    args: &Args,
    url: &str,
    bound: SocketAddr,
    config: Config,
) -> Result<Opened<Database>, Failure> {
    if config.restore_time.is_zero() {
        return Err(Failure::usage(
            "a game needs time to move to another server; raise --restore-time",
        ));
    }
    let url: DatabaseUrl = url.parse().map_err(Failure::usage)?;
    let address = advertised(args.cluster.advertise.as_deref(), bound)?;
    let keeping = format!("everything in the database at {}", url.place());
    let (mut store, identity) =
        PostgresStore::open(url, &SecretKey::generate(&mut entropy())).map_err(Failure::other)?;
    store.limit_archive(args.keep_games).map_err(Failure::other)?;
    let joined = store.join(address).map_err(Failure::other)?;
    let server = Server::join(Time::ZERO, config, identity.clone(), address, joined, entropy());
    info!("players are sent here as {address}");
    Ok(Opened {
        server,
        identity,
        keeping,
        storage: Database::start(store).map_err(Failure::other)?,
    })
}

pub fn import(url: &str, folder: &Path) -> Result<(), Failure> {
    let url: DatabaseUrl = url.parse().map_err(Failure::usage)?;
    if !folder.join(SqliteStore::FILE).exists() {
        return Err(Failure::other(format!(
            "there is no {} in {}; give the folder that the server names when it starts",
            SqliteStore::FILE,
            folder.display()
        )));
    }
    let scratch =
        tempfile::tempdir().map_err(|error| Failure::unwritable(&std::env::temp_dir(), &error))?;
    let (source, saved) = SqliteStore::open_copy(folder, scratch.path()).map_err(Failure::other)?;
    let key = key_file::load(&folder.join(SERVER_KEY))?
        .unwrap_or_else(|| SecretKey::generate(&mut entropy()));
    let (mut store, _) = PostgresStore::open(url, &key).map_err(Failure::other)?;
    let Imported { names, games, past_seasons } =
        store.import(saved, &source, &key).map_err(Failure::other)?;
    info!(
        "imported {} with the server key {}; names: {names}, games: {games}, past seasons: {past_seasons}",
        folder.display(),
        key.public()
    );
    Ok(())
}

fn advertised(typed: Option<&str>, bound: SocketAddr) -> Result<SocketAddr, Failure> {
    let Some(typed) = typed else {
        let loopback = if bound.ip().is_unspecified() { [127, 0, 0, 1].into() } else { bound.ip() };
        let ip = outward_addresses(bound.ip()).first().copied().unwrap_or(loopback);
        return Ok((ip, bound.port()).into());
    };
    let address = Address::parse_with_default_port(&[typed.into()], bound.port())?;
    let resolved = address.host.as_ref().map(|_| address.resolve_server()).transpose()?;
    // Nearly every player has IPv4, and a server names only one address.
    let chosen = resolved.into_iter().flatten().min_by_key(SocketAddr::is_ipv6);
    chosen.filter(|at| !at.ip().is_unspecified()).ok_or_else(|| {
        Failure::usage("--advertise needs the host that players dial, as in games.example.org:5555")
    })
}
