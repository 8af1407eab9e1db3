//! A hash index that holds only ids. The keys stay with the things that the ids name.
//!
//! A `HashMap` from key to id would hold every key a second time, which on a full server is a tenth of
//! what a waiting player costs.

use std::hash::{BuildHasher, Hash, RandomState};

use hashbrown::HashTable;

pub(crate) struct IdIndex<Id> {
    ids: HashTable<Id>,
    /// Keyed at random, since the keys come from the network.
    hasher: RandomState,
}

impl<Id> Default for IdIndex<Id> {
    fn default() -> Self {
        Self { ids: HashTable::new(), hasher: RandomState::new() }
    }
}

/// Each `key_of` must give the key of any id that is in the index.
impl<Id: Copy + Eq> IdIndex<Id> {
    /// No other id may have the same key.
    pub(crate) fn insert<K: Hash>(&mut self, id: Id, key_of: impl Fn(Id) -> K) {
        let hash_of = |&id: &Id| self.hasher.hash_one(key_of(id));
        self.ids.insert_unique(hash_of(&id), id, hash_of);
    }

    pub(crate) fn find<K: Hash + Eq>(&self, key: K, key_of: impl Fn(Id) -> K) -> Option<Id> {
        self.ids.find(self.hasher.hash_one(&key), |&id| key_of(id) == key).copied()
    }

    /// `key` is the one that `id` had when it was inserted.
    pub(crate) fn remove<K: Hash>(&mut self, id: Id, key: K) {
        if let Ok(entry) = self.ids.find_entry(self.hasher.hash_one(key), |&found| found == id) {
            entry.remove();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ids_are_found_by_key_through_growth_until_they_are_removed() {
        let names: Vec<String> = (0..1000).map(|number| format!("name{number}")).collect();
        let (mut index, key_of) = (IdIndex::default(), |id: usize| names[id].as_str());
        (0..1000).for_each(|id| index.insert(id, key_of));
        index.remove(7, "name7");
        let found = ["name0", "name7", "name999", "other"].map(|name| index.find(name, key_of));
        assert_eq!(found, [Some(0), None, Some(999), None]);
    }
}
