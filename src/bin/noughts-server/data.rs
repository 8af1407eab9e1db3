//! The data folder: opening it for a run, and the jobs that are done with the server stopped.

use std::path::Path;

use noughts::{
    cli::{Failure, key_file},
    net::{SecretKey, io::entropy},
    protocol::Name,
    server::{
        Config, Server,
        ladder::Ladder,
        runtime::Writer,
        store::{SERVER_KEY, SqliteStore, Store},
    },
    time::Time,
};
use tracing::{error, info};

use crate::opened::Opened;

/// With no `folder`, nothing is kept.
pub fn open(
    folder: Option<&Path>,
    keep_games: u32,
    config: impl FnOnce() -> Result<Config, Failure>,
) -> Result<Opened<Writer>, Failure> {
    let Some(folder) = folder else {
        let identity = SecretKey::generate(&mut entropy());
        let server =
            Server::new(Time::ZERO, config()?, identity.clone(), Ladder::default(), entropy());
        return Ok(Opened {
            server,
            identity,
            keeping: "nothing on disk".into(),
            storage: Writer::start(None),
        });
    };
    let (mut store, saved) = SqliteStore::open(folder).map_err(Failure::other)?;
    if let Err(why) = store.limit_archive(keep_games) {
        error!("cannot delete the games beyond --keep-games ({why})");
    }
    // Only now, so that no key is made in a folder that is in use or is not ours.
    let (config, identity) = (config()?, key_file::load_or_create(&folder.join(SERVER_KEY))?);
    let server = Server::restore(Time::ZERO, config, identity.clone(), saved, entropy());
    let keeping = format!("the ladder in {}", folder.display());
    Ok(Opened { server, identity, keeping, storage: Writer::start(Some(Box::new(store))) })
}

pub fn release(name: &Name, folder: Option<&Path>) -> Result<(), Failure> {
    let folder = existing(folder)?;
    let (mut store, saved) = SqliteStore::open(folder).map_err(Failure::other)?;
    let released = store.release(&Ladder::new(saved.rows).identify(name, None));
    if !released.map_err(|error| Failure::unwritable(folder, &error))? {
        return Err(Failure::other(format!("{name} is not on the ladder; check the spelling")));
    }
    info!("released {name}; the next key to play under it keeps its points");
    Ok(())
}

pub fn downgrade(folder: Option<&Path>) -> Result<(), Failure> {
    let folder = existing(folder)?;
    let (store, _) = SqliteStore::open(folder).map_err(Failure::other)?;
    store
        .downgrade()
        .map_err(|why| Failure::other(format!("cannot downgrade {}: {why}", folder.display())))?;
    info!("{} is in format 1, for Noughts 1.0; any games in progress are gone", folder.display());
    Ok(())
}

fn existing(folder: Option<&Path>) -> Result<&Path, Failure> {
    folder.filter(|folder| folder.join(SqliteStore::FILE).exists()).ok_or_else(|| {
        Failure::other("there is no ladder there; give the server's usual port or --data-dir")
    })
}
