//! What a host can do to the ladder, and read of it.

use super::{
    Ladder,
    register::Entry,
    row::{Row, Tally},
    update::Update,
};
use crate::protocol::{Name, Page};

impl Ladder {
    pub fn row(&self, folded: &str) -> Option<&Row> {
        self.names.account(folded).map(|account| &self.names[account].row)
    }

    /// How many names have a rank.
    pub fn ranked(&self) -> usize {
        self.ranking.len()
    }

    /// Up to `limit` names from the place `from` on, in an order that no result changes.
    pub fn page(&self, from: u64, limit: usize) -> Page<&Row> {
        let (entries, next) = self.names.slice(from, limit);
        let rows = entries.filter(|entry| has_played(entry)).map(|entry| &entry.row);
        Page { rows: rows.collect(), next }
    }

    /// A hidden name keeps its points and its owner, but has no rank and takes none from others.
    pub fn set_hidden(&mut self, name: &Name, is_hidden: bool) {
        let has_changed = match is_hidden {
            true => self.hidden.insert(name.folded().clone()),
            false => self.hidden.remove(name.folded()),
        };
        if let Some(account) = self.names.account(name.folded()).filter(|_| has_changed)
            && let Some(points) = self.names[account].stored_points
        {
            match is_hidden {
                true => self.ranking.remove(account, points),
                false => self.ranking.update(account, None, points),
            }
        }
    }

    /// The next key to play under the name gets it, with its points.
    pub fn release(&mut self, name: &Name) {
        if let Some(proposed) = &mut self.proposed {
            proposed.push(Update::Release { name: name.clone() });
        } else if let Some(account) = self.names.account(name.folded()) {
            self.names[account].row.owner = None;
            self.keep(name);
        }
    }

    /// `new` must be free, or another spelling of `old`. The store is to rename its row at the start
    /// of the next batch.
    pub fn rename(&mut self, old: &Name, new: &Name) {
        if self.hidden.remove(old.folded()) {
            self.hidden.insert(new.folded().clone());
        }
        if let Some(account) = self.names.account(old.folded()) {
            self.names.rename(account, new);
        }
        self.proposed.iter_mut().flatten().for_each(|update| update.rename(old.folded(), new));
        if let Some(batch) = &mut self.waiting {
            batch.removed.retain(|folded| folded != new.folded());
        }
    }

    /// Starts everyone at 0, and returns the ladder as it was. The store is to do the same at the
    /// start of the next batch, and players are shown it once that is stored.
    pub fn end_season(&mut self) -> Vec<Row> {
        let mut ladder = Vec::new();
        for entry in self.names.entries_mut() {
            ladder.extend(has_played(entry).then(|| entry.row.clone()));
            (entry.row.points, entry.row.tally) = (0, Tally::default());
        }
        let batch = self.waiting.get_or_insert_default();
        batch.begins_a_season = true;
        batch.updates.values_mut().for_each(|update| update.new_total = 0);
        ladder
    }
}

/// A name is entered when its first game begins, but is on the ladder only from that game's end.
fn has_played(entry: &Entry) -> bool {
    entry.stored_points.is_some() || entry.row.tally != Tally::default()
}
