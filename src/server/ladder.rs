//! Points, ranks and who owns each name. Players are shown only what has been stored.

use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
};

use super::{Score, ranking::Ranking};
use crate::{
    net::PublicKey,
    protocol::{GameId, Name},
    time::Time,
};

/// New names are refused beyond this, which bounds the ladder at about a gigabyte.
const MAX_NAMES: usize = 5_000_000;
/// Bounds the ranking's memory.
pub const MAX_POINTS: u32 = 10_000_000;
/// The games that one player is told about after the disk has been failing.
const MAX_NOTICES: usize = 16;

/// A name's place in the ladder's list.
pub type Account = u32;

/// One name as it is stored.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Row {
    pub folded: Arc<str>,
    pub shown: Arc<str>,
    /// `None` once released.
    pub owner: Option<PublicKey>,
    pub points: u32,
}

/// A game whose result a player may now be told.
pub struct Notice {
    pub folded: Arc<str>,
    pub game: GameId,
    pub change: i32,
}

struct Entry {
    row: Row,
    stored_points: Option<u32>,
    /// This player's last game ended without them, and they have not been told.
    missed: bool,
}

/// Results that go to the store together.
struct Batch {
    since: Time,
    changes: BTreeMap<Account, Change>,
}

#[derive(Default)]
struct Change {
    points: u32,
    games: Vec<(GameId, i32)>,
}

#[derive(Default)]
pub struct Ladder {
    entries: Vec<Entry>,
    accounts: HashMap<Arc<str>, Account>,
    ranking: Ranking,
    waiting: Option<Batch>,
    writing: Option<Batch>,
}

impl Ladder {
    pub fn new(rows: Vec<Row>) -> Self {
        let entry = |row: Row| Entry { stored_points: Some(row.points), row, missed: false };
        Self {
            accounts: rows.iter().map(|row| row.folded.clone()).zip(0..).collect(),
            ranking: Ranking::new((0..).zip(rows.iter().map(|row| row.points))),
            entries: rows.into_iter().map(entry).collect(),
            ..Self::default()
        }
    }

    pub fn owner(&self, name: &Name) -> Option<PublicKey> {
        self.entry(name.folded())?.row.owner
    }

    pub fn knows(&self, name: &Name) -> bool {
        self.accounts.contains_key(name.folded())
    }

    pub fn is_full(&self) -> bool {
        self.entries.len() >= MAX_NAMES
    }

    /// Points and rank.
    pub fn rating(&self, folded: &str) -> (u32, u32) {
        let points = self.entry(folded).and_then(|entry| entry.stored_points).unwrap_or(0);
        (points, self.ranking.rank(points))
    }

    /// The first ten, as rank, points and name.
    pub fn top(&self) -> Vec<(u32, u32, Arc<str>)> {
        let shown = |account: Account| self.entries[account as usize].row.shown.clone();
        let row = |(account, points)| (self.ranking.rank(points), points, shown(account));
        self.ranking.leaders().take(10).map(row).collect()
    }

    /// Gives `name` to `key` as it sits down: every game that starts has a result, even for a player
    /// who leaves before the end.
    pub fn claim(&mut self, name: &Name, key: PublicKey) -> Account {
        let account = *self.accounts.entry(name.folded().clone()).or_insert_with(|| {
            let (folded, shown) = (name.folded().clone(), name.shown().clone());
            let row = Row { folded, shown, owner: None, points: 0 };
            self.entries.push(Entry { row, stored_points: None, missed: false });
            self.entries.len() as Account - 1
        });
        let row = &mut self.entries[account as usize].row;
        (row.owner, row.shown) = (Some(key), name.shown().clone());
        account
    }

    /// Sets whether the player has missed the end of a game, and returns whether they had.
    pub fn set_missed(&mut self, name: &Name, missed: bool) -> bool {
        let entry = self.accounts.get(name.folded()).map(|&at| &mut self.entries[at as usize]);
        entry.is_some_and(|entry| std::mem::replace(&mut entry.missed, missed))
    }

    pub fn record(
        &mut self,
        now: Time,
        game: GameId,
        scores: impl Iterator<Item = (Account, Score)>,
    ) {
        let batch = self.waiting.get_or_insert(Batch { since: now, changes: BTreeMap::new() });
        for (account, score) in scores {
            let points = &mut self.entries[account as usize].row.points;
            let before = *points;
            *points = before.saturating_add_signed(score.points()).min(MAX_POINTS);
            let change = batch.changes.entry(account).or_default();
            change.points = *points;
            if change.games.len() == MAX_NOTICES {
                change.games.remove(0);
            }
            change.games.push((game, *points as i32 - before as i32));
        }
    }

    /// Whole games as absolute totals, so that storing them twice is harmless. While one batch is
    /// being stored, later results merge into the next, which so never outgrows the ladder.
    pub fn poll_write(&mut self) -> Option<Vec<Row>> {
        if self.writing.is_some() {
            return None;
        }
        let batch = self.writing.insert(self.waiting.take()?);
        Some(batch.changes.keys().map(|&at| self.entries[at as usize].row.clone()).collect())
    }

    pub fn handle_stored(&mut self) -> Vec<Notice> {
        let mut notices = Vec::new();
        for (account, change) in self.writing.take().into_iter().flat_map(|batch| batch.changes) {
            let entry = &mut self.entries[account as usize];
            self.ranking.update(account, entry.stored_points.replace(change.points), change.points);
            let notice = |(game, change)| Notice { folded: entry.row.folded.clone(), game, change };
            notices.extend(change.games.into_iter().map(notice));
        }
        notices
    }

    pub fn unstored_since(&self) -> Option<Time> {
        self.writing.as_ref().or(self.waiting.as_ref()).map(|batch| batch.since)
    }

    fn entry(&self, folded: &str) -> Option<&Entry> {
        self.accounts.get(folded).map(|&account| &self.entries[account as usize])
    }
}
