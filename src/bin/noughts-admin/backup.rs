//! `backup`: the server's store and keys, fetched into a folder on this machine.

use std::{
    fs,
    io::{self, Write},
    path::Path,
};

use noughts::{
    cli::{Failure, key_file},
    file_fault,
    protocol::{AdminReply, AdminRequest},
    server::store::{ADMIN_KEY, SERVER_KEY, SqliteStore},
};
use tempfile::NamedTempFile;

use crate::{
    output::print_line,
    remote::{Remote, nonsense},
};

pub fn run(server: &mut Remote, folder: &Path) -> Result<(), Failure> {
    let at_fault = |error: io::Error| Failure::other(file_fault::explain(folder, &error));
    // Files from another store, such as its log, would be taken for part of this one.
    if fs::read_dir(folder).is_ok_and(|mut entries| entries.next().is_some()) {
        let folder = folder.display();
        return Err(Failure::other(format!("{folder} is not empty; give a new folder")));
    }
    if folder.is_file() {
        return Err(Failure::other(format!("{} is a file; give a new folder", folder.display())));
    }
    let AdminReply::Backup { size, server_key } = server.ask(AdminRequest::Backup)? else {
        return Err(nonsense());
    };
    fs::create_dir_all(folder).map_err(at_fault)?;
    let mut ladder = NamedTempFile::new_in(folder).map_err(at_fault)?;
    let mut offset = 0;
    while offset < size {
        match server.ask(AdminRequest::BackupPiece { offset })? {
            AdminReply::BackupPiece { bytes } if !bytes.is_empty() => {
                ladder.write_all(&bytes).map_err(at_fault)?;
                offset += bytes.len() as u64;
            }
            _ => return Err(nonsense()),
        }
    }
    // Not read again from its file, which may have been a pipe.
    let admin_key = key_file::contents(&server.key).into_bytes();
    for (name, bytes) in [(SERVER_KEY, server_key), (ADMIN_KEY, admin_key)] {
        let mut key = NamedTempFile::new_in(folder).map_err(at_fault)?;
        key.write_all(&bytes).and_then(|()| keep(key, &folder.join(name))).map_err(at_fault)?;
    }
    // Last, so that a folder that has it is complete.
    keep(ladder, &folder.join(SqliteStore::FILE)).map_err(at_fault)?;
    let folder = folder.display();
    print_line(&format!("Saved a backup in {folder}; noughts-server --data-dir {folder} opens it."))
}

/// The file appears whole or not at all, readable only by its owner.
fn keep(draft: NamedTempFile, path: &Path) -> io::Result<()> {
    draft.as_file().sync_all()?;
    Ok(draft.persist_noclobber(path).map(drop)?)
}
