//! A pool, and one player's place in it.

use std::sync::Arc;

use smallvec::SmallVec;

use crate::{
    game::Variant,
    server::ids::{PlayerId, PoolId, TournamentId},
};

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Venue {
    Open(Variant),
    /// By its folded code.
    Room(Arc<str>),
    /// The one that a server started with `--tournament` exists for.
    Tournament,
    Hosted(TournamentId),
}

impl Venue {
    pub(super) fn room(&self) -> Option<&Arc<str>> {
        match self {
            Self::Room(code) => Some(code),
            Self::Open(_) | Self::Tournament | Self::Hosted(_) => None,
        }
    }
}

pub(super) struct Pool {
    pub venue: Venue,
    pub variant: Variant,
    /// Those who belong here, whether they wait or play. A pool lives as long as it has any.
    pub members: u32,
    /// Those of them who hold a place, which only a room has a limit on.
    pub places_taken: u32,
    /// Those who seek a game and are heard, in order of arrival. Always fewer than a table.
    pub queue: SmallVec<[PlayerId; 2]>,
}

pub(super) struct Member {
    pub pool: PoolId,
    /// The pool's, when they joined it.
    pub variant: Variant,
    pub activity: Activity,
    pub is_heard: bool,
    /// They have said that they want no game of this pool's for now. They may still play a challenge.
    pub has_given_up_place: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Activity {
    Idle,
    Seeking,
    Playing,
}

impl Member {
    /// Someone who has crashed must not keep others out of a room, unless a game there waits for them.
    pub(super) fn holds_a_place(&self) -> bool {
        !self.has_given_up_place && (self.is_heard || self.activity == Activity::Playing)
    }
}
