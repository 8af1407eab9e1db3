//! One change to a ladder that several servers share.

use serde::{Deserialize, Serialize};

use super::row::Row;
use crate::{
    net::PublicKey,
    protocol::{GameId, Name},
    score::Score,
};

/// It says what happened and not what the total is, so two servers can both have news of one name.
/// Each adds the name to the ladder if it is not there.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Update {
    /// The name is this key's, and is spelled so.
    Claim {
        name: Name,
        key: PublicKey,
    },
    Release {
        name: Name,
    },
    Result {
        game: GameId,
        name: Name,
        score: Score,
    },
}

impl Update {
    pub fn name(&self) -> &Name {
        let (Self::Claim { name, .. } | Self::Release { name } | Self::Result { name, .. }) = self;
        name
    }

    /// `old` is folded.
    pub fn rename(&mut self, old: &str, new: &Name) {
        let (Self::Claim { name, .. } | Self::Release { name } | Self::Result { name, .. }) = self;
        if **name.folded() == *old {
            *name = new.clone();
        }
    }

    /// Returns what it did to the points.
    pub fn apply_to(&self, row: &mut Row) -> i32 {
        match self {
            Self::Claim { name, key } => {
                (row.shown, row.owner) = (name.shown().clone(), Some(*key))
            }
            Self::Release { .. } => row.owner = None,
            Self::Result { score, .. } => return row.count(*score),
        }
        0
    }
}
