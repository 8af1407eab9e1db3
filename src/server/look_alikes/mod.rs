//! Names that differ but look the same, such as `alice` with a Latin and with a Cyrillic `a`, by the
//! skeletons of Unicode's UTS #39.

mod appearance;
mod fingerprint;
mod survey;

use std::collections::BTreeSet;

use self::fingerprint::{Base, Fingerprint};
pub(super) use self::{appearance::Appearance, survey::Survey};

/// Finds names by their appearance. It keeps a short key for each skeleton and not the text, so
/// what it finds must be confirmed with [`Appearance::resembles`]. The default `Id` is the least.
#[derive(Default)]
pub(super) struct LookAlikes<Id> {
    base: Base,
    ids: BTreeSet<(u32, Id)>,
}

impl<Id: Copy + Ord + Default> LookAlikes<Id> {
    pub(super) fn insert(&mut self, id: Id, shown: &str) {
        self.ids.extend(keys(self.base, &Appearance::of(shown)).map(|key| (key, id)));
    }

    pub(super) fn remove(&mut self, id: Id, shown: &str) {
        for key in keys(self.base, &Appearance::of(shown)) {
            self.ids.remove(&(key, id));
        }
    }

    /// Every name that resembles `name`, perhaps twice, and rarely one that does not.
    pub(super) fn candidates(&self, name: &Appearance) -> impl Iterator<Item = Id> {
        let among_ascii: &[bool] = if name.is_ascii { &[false] } else { &[false, true] };
        let keys = name.skeletons().flat_map(move |skeleton| {
            let fingerprint = Fingerprint::of(self.base, skeleton);
            among_ascii.iter().map(move |&is_ascii| fingerprint.key(is_ascii))
        });
        keys.flat_map(|key| {
            let from_there = self.ids.range((key, Id::default())..);
            from_there.take_while(move |&&(found, _)| found == key).map(|&(_, id)| id)
        })
    }
}

fn keys(base: Base, name: &Appearance) -> impl Iterator<Item = u32> {
    name.skeletons().map(move |skeleton| Fingerprint::of(base, skeleton).key(name.is_ascii))
}
