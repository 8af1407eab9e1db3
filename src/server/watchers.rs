//! Who watches which table, and who follows which player from game to game. A watcher has no seat, so
//! nothing that they do reaches a table.

use std::{
    collections::{BTreeSet, HashMap},
    hash::Hash,
    sync::Arc,
};

use super::{
    ids::{PlayerId, TableId},
    privacy::Viewer,
    table::Table,
};
use crate::protocol::Refusal;

/// For one table, and for one player. Each move is sent to all of them, so this bounds what one costs.
const MAX_WATCHERS: usize = 2000;

struct Watcher {
    viewer: Viewer,
    /// It may have closed since.
    table: Option<TableId>,
    /// A folded name, which outlasts that player's connection.
    follows: Option<Arc<str>>,
}

/// The watchers of each of something. What has none takes no memory.
struct Groups<K>(HashMap<K, BTreeSet<PlayerId>>);

impl<K> Default for Groups<K> {
    fn default() -> Self {
        Self(HashMap::new())
    }
}

impl<K: Hash + Eq> Groups<K> {
    fn members(&self, key: &K) -> impl Iterator<Item = PlayerId> + Clone + use<'_, K> {
        self.0.get(key).into_iter().flatten().copied()
    }

    fn has_room_for(&self, key: &K, player: PlayerId) -> bool {
        self.0.get(key).is_none_or(|group| group.len() < MAX_WATCHERS || group.contains(&player))
    }

    fn add(&mut self, key: K, player: PlayerId) {
        self.0.entry(key).or_default().insert(player);
    }

    fn remove(&mut self, key: &K, player: PlayerId) {
        if self.0.get_mut(key).is_some_and(|group| group.remove(&player) && group.is_empty()) {
            self.0.remove(key);
        }
    }
}

#[derive(Default)]
pub struct Watchers {
    watchers: HashMap<PlayerId, Watcher>,
    by_table: Groups<TableId>,
    followers: Groups<Arc<str>>,
}

impl Watchers {
    pub fn check_table(
        &self,
        player: PlayerId,
        viewer: &Viewer,
        id: TableId,
        table: &Table,
    ) -> Result<(), Refusal> {
        if !table.is_visible_to(viewer) {
            return Err(Refusal::NoGame);
        }
        self.by_table.has_room_for(&id, player).then_some(()).ok_or(Refusal::Unavailable)
    }

    pub fn check_following(&self, player: PlayerId, folded: &Arc<str>) -> Result<(), Refusal> {
        self.followers.has_room_for(folded, player).then_some(()).ok_or(Refusal::Unavailable)
    }

    /// Makes a player a watcher, at no table yet, and perhaps the follower of a folded name.
    pub fn start(&mut self, player: PlayerId, viewer: Viewer, follows: Option<Arc<str>>) {
        self.stop(player);
        follows.iter().for_each(|name| self.followers.add(name.clone(), player));
        self.watchers.insert(player, Watcher { viewer, table: None, follows });
    }

    /// Takes a watcher to a table, and returns whether they may see it.
    pub fn move_to(&mut self, player: PlayerId, id: TableId, table: &Table) -> bool {
        let admits = |watcher: &&mut Watcher| table.is_visible_to(&watcher.viewer);
        let Some(watcher) = self.watchers.get_mut(&player).filter(admits) else { return false };
        if let Some(old) = watcher.table.replace(id) {
            self.by_table.remove(&old, player);
        }
        self.by_table.add(id, player);
        true
    }

    pub fn stop(&mut self, player: PlayerId) {
        let Some(Watcher { table, follows, .. }) = self.watchers.remove(&player) else { return };
        table.inspect(|table| self.by_table.remove(table, player));
        follows.inspect(|name| self.followers.remove(name, player));
    }

    /// For folded names. Returns those who follow that player.
    pub fn rename(&mut self, old: &Arc<str>, new: &Arc<str>) -> Vec<PlayerId> {
        for Watcher { viewer, follows, .. } in self.watchers.values_mut() {
            let names = follows.iter_mut().chain([&mut viewer.name]);
            names.filter(|name| *name == old).for_each(|name| *name = new.clone());
        }
        let followers = self.followers.0.remove(old).unwrap_or_default();
        followers.iter().for_each(|&player| self.followers.add(new.clone(), player));
        followers.into_iter().collect()
    }

    pub fn at(&self, table: TableId) -> impl Iterator<Item = PlayerId> + Clone {
        self.by_table.members(&table)
    }

    pub fn followers_of(&self, folded: &Arc<str>) -> impl Iterator<Item = PlayerId> + use<'_> {
        self.followers.members(folded)
    }

    /// The folded names that have followers, in no order.
    pub fn followed(&self) -> impl Iterator<Item = &Arc<str>> {
        self.followers.0.keys()
    }

    /// The folded name that this watcher follows, if any.
    pub fn followed_by(&self, player: PlayerId) -> Option<&Arc<str>> {
        self.watchers.get(&player)?.follows.as_ref()
    }

    pub fn viewer(&self, player: PlayerId) -> Option<&Viewer> {
        self.watchers.get(&player).map(|watcher| &watcher.viewer)
    }

    pub fn is_watching(&self, player: PlayerId) -> bool {
        self.watchers.contains_key(&player)
    }

    pub fn table_of(&self, player: PlayerId) -> Option<TableId> {
        self.watchers.get(&player)?.table
    }

    pub fn count(&self) -> usize {
        self.watchers.len()
    }
}
