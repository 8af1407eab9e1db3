//! Which names have gone unused for longest. The store keeps no dates, so a name that has not been
//! used since the server started counts as long unused, the oldest row first.

use std::{
    collections::{BTreeSet, HashMap},
    ops::Range,
    time::Duration,
};

use super::row::Account;
use crate::time::{Time, secs};

const LONG_UNUSED: Duration = secs(24 * 60 * 60);

#[derive(Default)]
pub(super) struct Usage {
    /// The rows read at the start that [`Self::pop_long_unused`] has not come to yet.
    rows: Range<u32>,
    last_used: HashMap<Account, Time>,
    by_time: BTreeSet<(Time, Account)>,
    /// How many unfinished games each name is in. One who resigns among three can start another.
    games: HashMap<Account, u32>,
}

impl Usage {
    pub(super) fn new(rows: u32) -> Self {
        Self { rows: 0..rows, ..Self::default() }
    }

    pub(super) fn touch(&mut self, now: Time, account: Account) {
        match self.last_used.insert(account, now) {
            // A game's result and its end come at the same moment.
            Some(before) if before == now => return,
            Some(before) => drop(self.by_time.remove(&(before, account))),
            None => {}
        }
        self.by_time.insert((now, account));
    }

    pub(super) fn start_game(&mut self, account: Account) {
        *self.games.entry(account).or_default() += 1;
    }

    pub(super) fn end_game(&mut self, now: Time, account: Account) {
        if let Some(games @ 2..) = self.games.remove(&account) {
            self.games.insert(account, games - 1);
        }
        self.touch(now, account);
    }

    pub(super) fn is_in_a_game(&self, account: Account) -> bool {
        self.games.contains_key(&account)
    }

    /// An account is given again only after it has been touched.
    pub(super) fn pop_long_unused(&mut self, now: Time) -> Option<Account> {
        let mut rows = self.rows.by_ref().map(Account::of_row);
        if let Some(account) = rows.find(|account| !self.last_used.contains_key(account)) {
            return Some(account);
        }
        let &(_, account) = self.by_time.first().filter(|&&(at, _)| now - at >= LONG_UNUSED)?;
        self.by_time.pop_first();
        self.last_used.remove(&account);
        Some(account)
    }
}
