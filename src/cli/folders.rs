//! Where the programs keep their files unless they are told otherwise.

use std::path::PathBuf;

/// The platform's folders for this program.
pub fn folders() -> Option<directories::ProjectDirs> {
    directories::ProjectDirs::from("", "", "noughts")
}

/// Where a server on this port keeps its data, unless it is told otherwise.
pub fn default_data_folder(port: u16) -> Option<PathBuf> {
    Some(folders()?.data_dir().join(port.to_string()))
}
