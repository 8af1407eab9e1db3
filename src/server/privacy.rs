//! Who may see a game that is played in a private room.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::protocol::Name;

/// Someone who asks to see games. Names and codes are folded.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Viewer {
    pub name: Arc<str>,
    /// The code of the room that they are in, and the one that they gave with the request.
    pub rooms: Vec<Arc<str>>,
}

impl Viewer {
    /// Someone who has not signed in. No name folds to nothing, so no game is theirs.
    pub fn onlooker(code: Option<&Name>) -> Self {
        Self {
            name: "".into(),
            rooms: code.map(|code| code.folded().clone()).into_iter().collect(),
        }
    }

    pub fn may_see<'a>(
        &self,
        room: Option<&Arc<str>>,
        mut players: impl Iterator<Item = &'a Arc<str>>,
    ) -> bool {
        room.is_none_or(|room| self.rooms.contains(room) || players.any(|name| *name == self.name))
    }
}
