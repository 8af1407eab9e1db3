//! What a store keeps of the host's commands.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{net::PublicKey, protocol::Name, server::ladder::Row};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rulings {
    /// Rises with each batch that changes them. By it a store knows a batch that it has had before,
    /// whose edits must not be made twice.
    pub revision: u64,
    /// The present one, from 1.
    pub season: u32,
    pub is_chat_on: bool,
    /// In the order of their folded names, as are the next.
    pub restricted: Vec<Restricted>,
    pub former_names: Vec<FormerName>,
}

impl Default for Rulings {
    fn default() -> Self {
        let (restricted, former_names) = (Vec::new(), Vec::new());
        Self { revision: 0, season: 1, is_chat_on: true, restricted, former_names }
    }
}

/// A name that is banned, muted or both.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Restricted {
    pub name: Name,
    pub is_banned: bool,
    pub banned_key: Option<PublicKey>,
    pub is_muted: bool,
}

/// A rename by the host, kept for when the player's client signs in under the old name.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FormerName {
    /// The old name, in the form in which names are compared.
    pub folded: Arc<str>,
    pub key: PublicKey,
    /// The name that the host gave them.
    pub name: Name,
}

/// The host's share of a batch. It is stored first, and the rest of the batch is as it stands after it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct HostChanges {
    pub edits: Vec<Edit>,
    /// All of them, in the place of those that the store has.
    pub rulings: Rulings,
}

/// A change to what is stored already.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Edit {
    /// On the ladder, in the archive and in past seasons. `old` is folded.
    Rename { old: Arc<str>, new: Name },
    /// Files this ladder away, and sets every name's points and tally to 0. A shared database files
    /// its own ladder, which is later than any server's, and is given none.
    EndSeason { number: u32, ladder: Vec<Row> },
}
