//! Who waits for what: a pool for each variant, and one for each private room.

use std::{collections::HashMap, sync::Arc};

use slab::Slab;
use smallvec::SmallVec;

use super::roster::PlayerId;
use crate::{
    game::Variant,
    protocol::{Farewell, Name, Wish},
};

pub(super) type PoolId = u32;

#[derive(Clone, PartialEq, Eq, Hash)]
enum Venue {
    Open(Variant),
    Room(Arc<str>),
}

struct Pool {
    venue: Venue,
    variant: Variant,
    /// Those who belong here, whether they wait or play. A pool lives as long as it has any.
    members: u32,
    /// In order of arrival, and always fewer than a table.
    waiting: SmallVec<[PlayerId; 4]>,
}

#[derive(Default)]
pub(super) struct Lobby {
    pools: Slab<Pool>,
    by_venue: HashMap<Venue, PoolId>,
}

impl Lobby {
    /// Makes a player a member of a pool. One who is already in `current` takes no second place there.
    pub(super) fn join(
        &mut self,
        wish: Wish,
        room: Option<&Name>,
        current: Option<PoolId>,
    ) -> Result<PoolId, Farewell> {
        let wished = || wish.over(Variant::CLASSIC).map_err(|_| Farewell::BadVariant);
        let venue = match room {
            Some(code) => Venue::Room(code.folded().clone()),
            None => Venue::Open(wished()?),
        };
        let Some(&id) = self.by_venue.get(&venue) else {
            let pool = Pool {
                venue: venue.clone(),
                variant: wished()?,
                members: 1,
                waiting: SmallVec::new(),
            };
            let id = self.pools.insert(pool) as PoolId;
            self.by_venue.insert(venue, id);
            return Ok(id);
        };
        let pool = &mut self.pools[id as usize];
        if room.is_some() {
            let others = pool.members - u32::from(current == Some(id));
            if others == 0 && wish.over(pool.variant) != Ok(pool.variant) {
                pool.variant = wished()?;
            } else if others >= pool.variant.players().into() {
                return Err(Farewell::RoomFull);
            } else if wish.over(pool.variant) != Ok(pool.variant) {
                return Err(Farewell::RoomVariant(pool.variant));
            }
        }
        pool.members += 1;
        Ok(id)
    }

    pub(super) fn leave(&mut self, id: PoolId, player: PlayerId) {
        self.stop_waiting(id, player);
        self.pools[id as usize].members -= 1;
        if self.pools[id as usize].members == 0 {
            self.by_venue.remove(&self.pools.remove(id as usize).venue);
        }
    }

    /// Returns a table's worth of players, if this one completes it.
    pub(super) fn wait(&mut self, id: PoolId, player: PlayerId) -> Option<Vec<PlayerId>> {
        let pool = &mut self.pools[id as usize];
        if !pool.waiting.contains(&player) {
            pool.waiting.push(player);
        }
        (pool.waiting.len() == pool.variant.players().into())
            .then(|| std::mem::take(&mut pool.waiting).into_vec())
    }

    pub(super) fn stop_waiting(&mut self, id: PoolId, player: PlayerId) {
        self.pools[id as usize].waiting.retain(|&mut other| other != player);
    }

    pub(super) fn variant(&self, id: PoolId) -> Variant {
        self.pools[id as usize].variant
    }

    pub(super) fn is_room(&self, id: PoolId) -> bool {
        matches!(self.pools[id as usize].venue, Venue::Room(_))
    }

    pub(super) fn len(&self) -> usize {
        self.pools.len()
    }
}
