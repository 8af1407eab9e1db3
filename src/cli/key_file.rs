//! A private key on disk: 64 hex digits, with any lines that begin with `#` ignored.

use std::{
    fs::{self, File},
    io::{self, Read, Write},
    path::Path,
};

use super::Failure;
use crate::{
    file_fault,
    net::{SecretKey, io::entropy},
};

const MAX_BYTES: u64 = 4096;

/// Reads the key at `path`, making it first if there is none.
pub fn load_or_create(path: &Path) -> Result<SecretKey, Failure> {
    const ADVICE: &str = "and was left untouched; restore it, or move it away to get a new key";
    match read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            interpret(path, create(path).and_then(|()| read(path)), ADVICE)
        }
        result => interpret(path, result, ADVICE),
    }
}

/// `None` if there is no such file.
pub fn load(path: &Path) -> Result<Option<SecretKey>, Failure> {
    match read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        result => interpret(path, result, "so check its path").map(Some),
    }
}

/// The text of a file that holds `key`.
pub fn contents(key: &SecretKey) -> String {
    let key = hex::encode(key.0);
    format!("# Noughts private key. Keep it secret; copy this file to keep your identity.\n{key}\n")
}

fn interpret(path: &Path, bytes: io::Result<Vec<u8>>, advice: &str) -> Result<SecretKey, Failure> {
    let shown = path.display();
    let bytes = bytes.map_err(|error| {
        Failure::other(format!("no key file: {}", file_fault::explain(path, &error)))
    })?;
    parse(&bytes).ok_or_else(|| {
        Failure::other(format!("{shown} is not a key file (64 hex digits), {advice}"))
    })
}

fn read(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(MAX_BYTES).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// The file appears whole or not at all, readable only by its owner. Of two programs that start
/// together one wins, and both then read its key.
fn create(path: &Path) -> io::Result<()> {
    let folder =
        path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    let mut draft = tempfile::NamedTempFile::new_in(folder)?;
    draft.write_all(contents(&SecretKey::generate(&mut entropy())).as_bytes())?;
    draft.as_file().sync_all()?;
    match draft.persist_noclobber(path) {
        Err(failed) if failed.error.kind() != io::ErrorKind::AlreadyExists => Err(failed.error),
        _ => Ok(()),
    }
}

/// Takes the file as any editor may have saved it. The key is ASCII, so dropping zeros and all
/// bytes above 127 undoes byte order marks and UTF-16 alike.
fn parse(bytes: &[u8]) -> Option<SecretKey> {
    let ascii = bytes.iter().filter(|byte| byte.is_ascii() && **byte != 0);
    let text: String = ascii.copied().map(char::from).collect();
    let lines = text.split(['\r', '\n']).filter(|line| !line.trim_start().starts_with('#'));
    lines.flat_map(str::split_whitespace).collect::<String>().parse().ok()
}
