//! The names on the ladder, found by account, by name or by appearance.

use std::{
    collections::HashMap,
    ops::{Index, IndexMut},
    sync::Arc,
};

use slab::Slab;

use super::row::{Account, Row};
use crate::{
    net::PublicKey,
    protocol::Name,
    server::look_alikes::{Appearance, LookAlikes, Survey},
};

pub(super) struct Entry {
    /// With every result so far, stored or not.
    pub row: Row,
    /// `None` until this name's first result is stored.
    pub stored_points: Option<u32>,
}

#[derive(Default)]
pub(super) struct Register {
    entries: Slab<Entry>,
    accounts: HashMap<Arc<str>, Account>,
    /// The names that an earlier Unicode folded differently, by how they fold now. Each keeps the
    /// folding that it was stored with, so two that now fold alike stay two accounts.
    refolded: HashMap<String, Vec<Account>>,
    /// Of slots.
    look_alikes: LookAlikes<u32>,
    next_seniority: u32,
}

impl Register {
    pub(super) fn new(rows: Vec<Row>) -> Self {
        let numbered = || (0..).map(Account::of_row).zip(&rows);
        let mut refolded = HashMap::<_, Vec<_>>::new();
        let mut survey = Survey::default();
        for (account, row) in numbered() {
            let folded = survey.add(account.slot, &row.shown);
            if *folded != *row.folded {
                refolded.entry(folded.into()).or_default().push(account);
            }
        }
        let entry = |row: Row| Entry { stored_points: Some(row.points), row };
        Self {
            look_alikes: survey.finish(),
            accounts: numbered().map(|(account, row)| (row.folded.clone(), account)).collect(),
            refolded,
            next_seniority: rows.len() as u32,
            entries: rows.into_iter().map(entry).enumerate().collect(),
        }
    }

    pub(super) fn len(&self) -> usize {
        self.entries.len()
    }

    pub(super) fn account(&self, folded: &str) -> Option<Account> {
        self.accounts.get(folded).copied()
    }

    /// The row that `key` means by a name that it typed. Of several that fold alike, that is its
    /// own, or else the one that is spelled so, or else one that is free.
    pub(super) fn meant_by(&self, name: &Name, key: Option<PublicKey>) -> Option<&Row> {
        let refolded = self.refolded.get(&**name.folded()).into_iter().flatten().copied();
        let rows = self.account(name.folded()).into_iter().chain(refolded).map(|at| &self[at].row);
        rows.max_by_key(|row| {
            (key.is_some() && row.owner == key, row.shown == *name.shown(), row.owner.is_none())
        })
    }

    /// A different name that looks like `name`, and belongs to another key than `key`.
    pub(super) fn look_alike(&self, name: &Name, key: PublicKey) -> Option<&Row> {
        let appearance = Appearance::of(name.shown());
        let slots = self.look_alikes.candidates(&appearance);
        slots.map(|slot| &self.entries[slot as usize].row).find(|row| {
            row.owner.is_some_and(|owner| owner != key)
                && row.folded != *name.folded()
                && appearance.resembles(&Appearance::of(&row.shown))
        })
    }

    /// Adds `name` with no owner if it is new, and otherwise takes over its spelling.
    pub(super) fn enter(&mut self, name: &Name) -> Account {
        let (folded, shown) = (name.folded().clone(), name.shown().clone());
        if let Some(account) = self.account(&folded) {
            let old = std::mem::replace(&mut self[account].row.shown, shown);
            if old != *name.shown() {
                self.look_alikes.remove(account.slot, &old);
                self.look_alikes.insert(account.slot, name.shown());
            }
            return account;
        }
        let slot = self.entries.insert(Entry { row: Row::new(name), stored_points: None }) as u32;
        let account = Account { seniority: self.next_seniority, slot };
        self.next_seniority = self.next_seniority.saturating_add(1);
        self.accounts.insert(folded, account);
        self.look_alikes.insert(slot, name.shown());
        account
    }

    pub(super) fn rename(&mut self, account: Account, name: &Name) {
        let row = &mut self.entries[account.slot as usize].row;
        self.accounts.remove(&row.folded);
        self.look_alikes.remove(account.slot, &row.shown);
        self.refolded.values_mut().for_each(|accounts| accounts.retain(|&other| other != account));
        (row.folded, row.shown) = (name.folded().clone(), name.shown().clone());
        self.accounts.insert(name.folded().clone(), account);
        self.look_alikes.insert(account.slot, name.shown());
    }

    /// The entries in `limit` slots from `from` on, and the next slot unless there are no more.
    pub(super) fn slice(
        &self,
        from: u64,
        limit: usize,
    ) -> (impl Iterator<Item = &Entry>, Option<u64>) {
        let slots = self.entries.iter().next_back().map_or(0, |(last, _)| last + 1);
        let from = usize::try_from(from).unwrap_or(slots).min(slots);
        let end = slots.min(from + limit);
        ((from..end).filter_map(|slot| self.entries.get(slot)), (end < slots).then_some(end as u64))
    }

    pub(super) fn entries_mut(&mut self) -> impl Iterator<Item = &mut Entry> {
        self.entries.iter_mut().map(|(_, entry)| entry)
    }

    pub(super) fn remove(&mut self, account: Account) -> Entry {
        let entry = self.entries.remove(account.slot as usize);
        self.accounts.remove(&entry.row.folded);
        self.look_alikes.remove(account.slot, &entry.row.shown);
        self.refolded.values_mut().for_each(|accounts| accounts.retain(|&other| other != account));
        entry
    }
}

impl Index<Account> for Register {
    type Output = Entry;

    fn index(&self, account: Account) -> &Entry {
        &self.entries[account.slot as usize]
    }
}

impl IndexMut<Account> for Register {
    fn index_mut(&mut self, account: Account) -> &mut Entry {
        &mut self.entries[account.slot as usize]
    }
}
