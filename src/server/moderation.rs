//! What the host has ruled: bans, mutes, new names, whether there is chat, and which season it is.
//! Knows nothing of who is signed in or of the ladder.

use std::{
    collections::{BTreeMap, HashSet},
    sync::Arc,
};

use super::{
    ladder::Row,
    store::{Edit, FormerName, HostChanges, Restricted, Rulings},
};
use crate::{
    net::PublicKey,
    protocol::{Farewell, Name, Refusal},
};

/// Of names that are banned or muted, and again of former names. All are stored at each change.
pub const MAX_NAMES: usize = 10_000;
/// Bounds what waits for a store that is failing.
const MAX_UNSTORED_RENAMES: usize = 1000;

pub struct Moderation {
    revision: u64,
    season: u32,
    is_chat_on: bool,
    /// By folded name.
    restricted: BTreeMap<Arc<str>, Restricted>,
    banned_keys: HashSet<PublicKey>,
    /// What a key that signs in under a folded name is now called.
    former_names: BTreeMap<(Arc<str>, [u8; 32]), Name>,
    /// `None` if nothing has changed since the last batch.
    unstored: Option<Vec<Edit>>,
}

impl Moderation {
    pub fn new(
        Rulings { revision, season, is_chat_on, restricted, former_names }: Rulings,
    ) -> Self {
        let by_name = |entry: Restricted| (entry.name.folded().clone(), entry);
        let by_former = |FormerName { folded, key, name }| ((folded, key.0), name);
        Self {
            revision,
            season,
            is_chat_on,
            banned_keys: restricted.iter().filter_map(|entry| entry.banned_key).collect(),
            restricted: restricted.into_iter().map(by_name).collect(),
            former_names: former_names.into_iter().map(by_former).collect(),
            unstored: None,
        }
    }

    pub fn season(&self) -> u32 {
        self.season
    }

    pub fn is_chat_on(&self) -> bool {
        self.is_chat_on
    }

    pub fn restricted(&self) -> impl Iterator<Item = &Restricted> {
        self.restricted.values()
    }

    pub fn restriction(&self, folded: &str) -> Option<&Restricted> {
        self.restricted.get(folded)
    }

    pub fn is_banned(&self, folded: &str) -> bool {
        self.restriction(folded).is_some_and(|entry| entry.is_banned)
    }

    pub fn is_muted(&self, folded: &str) -> bool {
        self.restriction(folded).is_some_and(|entry| entry.is_muted)
    }

    pub fn check_sign_in(&self, name: &Name, key: PublicKey) -> Result<(), Farewell> {
        let is_barred = self.is_banned(name.folded()) || self.banned_keys.contains(&key);
        if is_barred { Err(Farewell::Banned) } else { Ok(()) }
    }

    pub fn check_chat(&self, name: &Name) -> Result<(), Refusal> {
        if self.is_chat_on && !self.is_muted(name.folded()) { Ok(()) } else { Err(Refusal::Muted) }
    }

    /// The name that the host has given to whoever signs in so. A running client goes on using the
    /// name that it was started with, and a pupil may well try to.
    pub fn new_name_of(&self, typed: &Name, key: PublicKey) -> Option<&Name> {
        self.former_names.get(&(typed.folded().clone(), key.0))
    }

    /// Each with the key that had it, and what that key is now called.
    pub fn former_names(&self) -> impl Iterator<Item = (&Arc<str>, PublicKey, &Name)> {
        self.former_names.iter().map(|((folded, key), name)| (folded, PublicKey(*key), name))
    }

    pub fn banned(&self) -> impl Iterator<Item = &Name> {
        self.restricted().filter(|entry| entry.is_banned).map(|entry| &entry.name)
    }

    pub fn has_room_to_restrict(&self, name: &Name) -> bool {
        self.restricted.len() < MAX_NAMES || self.restricted.contains_key(name.folded())
    }

    /// Whether so much waits for the store that no rename or new season can be added to it.
    pub fn is_backlogged(&self) -> bool {
        let edits = self.unstored.as_deref().unwrap_or_default();
        edits.len() >= MAX_UNSTORED_RENAMES
            || edits.iter().any(|edit| matches!(edit, Edit::EndSeason { .. }))
    }

    pub fn has_room_to_rename(&self) -> bool {
        self.former_names.len() < MAX_NAMES
    }

    pub fn set_chat(&mut self, is_on: bool) {
        self.is_chat_on = is_on;
        self.edits();
    }

    pub fn ban(&mut self, name: &Name, key: Option<PublicKey>) {
        self.restrict(name, |entry| (entry.is_banned, entry.banned_key) = (true, key));
    }

    pub fn unban(&mut self, name: &Name) {
        self.restrict(name, |entry| (entry.is_banned, entry.banned_key) = (false, None));
    }

    pub fn set_muted(&mut self, name: &Name, is_muted: bool) {
        self.restrict(name, |entry| entry.is_muted = is_muted);
    }

    /// A ban or a mute stays with the player. `key` is theirs, unless the name has been released.
    pub fn rename(&mut self, old: &Name, new: &Name, key: Option<PublicKey>) {
        if let Some(entry) = self.restricted.remove(old.folded()) {
            self.restricted.insert(new.folded().clone(), Restricted { name: new.clone(), ..entry });
        }
        let earlier = self.former_names.values_mut().filter(|name| *name == old);
        earlier.for_each(|name| *name = new.clone());
        if let Some(key) = key {
            self.former_names.remove(&(new.folded().clone(), key.0));
            self.former_names.insert((old.folded().clone(), key.0), new.clone());
        }
        self.edits().push(Edit::Rename { old: old.folded().clone(), new: new.clone() });
    }

    /// Its next owner is somebody else, so no former name leads to it any longer.
    pub fn handle_released(&mut self, name: &Name) {
        self.former_names.retain(|_, current| current != name);
        self.edits();
    }

    /// `ladder` is the season's, as it ends.
    pub fn end_season(&mut self, ladder: Vec<Row>) {
        let number = self.season;
        self.edits().push(Edit::EndSeason { number, ladder });
        self.season = number.saturating_add(1);
    }

    pub fn poll_write(&mut self) -> Option<HostChanges> {
        let edits = self.unstored.take()?;
        self.revision += 1;
        let former = |(folded, key, name): (&Arc<str>, _, &Name)| FormerName {
            folded: folded.clone(),
            key,
            name: name.clone(),
        };
        let rulings = Rulings {
            revision: self.revision,
            season: self.season,
            is_chat_on: self.is_chat_on,
            restricted: self.restricted.values().cloned().collect(),
            former_names: self.former_names().map(former).collect(),
        };
        Some(HostChanges { edits, rulings })
    }

    fn restrict(&mut self, name: &Name, change: impl FnOnce(&mut Restricted)) {
        let free =
            Restricted { name: name.clone(), is_banned: false, banned_key: None, is_muted: false };
        let mut entry = self.restricted.remove(name.folded()).unwrap_or(free);
        change(&mut entry);
        if entry.is_banned || entry.is_muted {
            self.restricted.insert(name.folded().clone(), entry);
        }
        // Two banned names may share a key, which stays barred until both bans are lifted.
        self.banned_keys = self.restricted.values().filter_map(|entry| entry.banned_key).collect();
        self.edits();
    }

    /// Those for the next batch. Calling it also has that batch store the rulings.
    fn edits(&mut self) -> &mut Vec<Edit> {
        self.unstored.get_or_insert_default()
    }
}
