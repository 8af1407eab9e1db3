//! Points, ranks and who owns each name. Players are shown only what has been stored. Knows nothing
//! of who is signed in, or of how rows reach a disk.

mod edits;
mod ranking;
mod register;
mod row;
mod shared;
mod update;
mod usage;

use std::{
    collections::{BTreeMap, HashSet},
    sync::Arc,
};

use serde::{Deserialize, Serialize};

use self::{ranking::Ranking, register::Register, row::Account, usage::Usage};
pub use self::{
    row::{Changes, MAX_POINTS, Row, Tally, points_for},
    update::Update,
};
use crate::{
    net::PublicKey,
    protocol::{GameId, Name},
    score::Score,
    time::Time,
};

/// Beyond this a new name needs an unused one to make room, which bounds the ladder at about a gigabyte.
const MAX_NAMES: usize = 5_000_000;
/// The most games that one player is told about at once, after the disk has been failing.
const MAX_UNTOLD_GAMES: usize = 16;
const LEADERS: usize = 10;

/// What the ladder knows of a name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Registration {
    Owned(PublicKey),
    /// It has points, and goes to the next key that plays under it.
    Released,
    New,
    /// It is new, and looks like this name, which another key owns.
    LookAlike(Arc<str>),
    /// It is new, and there is no room for it.
    LadderFull,
}

impl Registration {
    pub fn owner(&self) -> Option<PublicKey> {
        match *self {
            Self::Owned(key) => Some(key),
            Self::Released | Self::New | Self::LookAlike(_) | Self::LadderFull => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rating {
    pub points: u32,
    pub rank: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Leader {
    pub name: Arc<str>,
    pub rating: Rating,
}

/// What one game did to a player's points.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PointsChange {
    pub game: GameId,
    pub change: i32,
}

/// A result that is stored, so that its player may be told.
pub struct StoredResult {
    pub folded_name: Arc<str>,
    pub points: PointsChange,
}

/// Results that go to the store together.
#[derive(Default)]
struct PendingResults {
    updates: BTreeMap<Account, NewTotal>,
    removed: Vec<Arc<str>>,
    /// Every name starts at 0, and the updates come after that.
    begins_a_season: bool,
}

#[derive(Default)]
struct NewTotal {
    new_total: u32,
    games: Vec<PointsChange>,
}

pub struct Ladder {
    names: Register,
    max_names: usize,
    usage: Usage,
    ranking: Ranking,
    /// The folded names that are kept out of the ranking.
    hidden: HashSet<Arc<str>>,
    waiting: Option<PendingResults>,
    writing: Option<PendingResults>,
    /// Set for a ladder that several servers share: what this one has yet to send to the database.
    proposed: Option<Vec<Update>>,
}

impl Default for Ladder {
    fn default() -> Self {
        Self::new(Vec::new())
    }
}

impl Ladder {
    /// `rows` are as stored, oldest name first.
    pub fn new(rows: Vec<Row>) -> Self {
        Self::with_limit(rows, MAX_NAMES)
    }

    /// A ladder that is full at `max_names`.
    pub fn with_limit(rows: Vec<Row>, max_names: usize) -> Self {
        let totals = (0..).map(Account::of_row).zip(rows.iter().map(|row| row.points));
        Self {
            ranking: Ranking::new(totals),
            usage: Usage::new(rows.len() as u32),
            names: Register::new(rows),
            max_names,
            hidden: HashSet::new(),
            waiting: None,
            writing: None,
            proposed: None,
        }
    }

    /// The name that `key` means by what it `typed`, which is the one to give to every other method.
    /// It has the folding that it was stored with, whichever Unicode that was. It also keeps its
    /// stored spelling if the new one would pass for somebody else's name.
    pub fn identify(&self, typed: &Name, key: Option<PublicKey>) -> Name {
        let Some(row) = self.names.meant_by(typed, key) else { return typed.clone() };
        let spelled = |shown: &Arc<str>| Name::from_stored(shown.clone(), row.folded.clone());
        let name = spelled(typed.shown());
        let is_disguise = row.shown != *typed.shown()
            && key.is_some_and(|key| self.names.look_alike(&name, key).is_some());
        if is_disguise { spelled(&row.shown) } else { name }
    }

    /// What `name` is to `key`. A name that is on the ladder is never refused for its looks.
    pub fn registration(&self, name: &Name, key: PublicKey) -> Registration {
        if let Some(account) = self.names.account(name.folded()) {
            let owner = self.names[account].row.owner;
            return owner.map_or(Registration::Released, Registration::Owned);
        }
        if self.names.len() >= self.max_names {
            return Registration::LadderFull;
        }
        let look_alike = self.names.look_alike(name, key);
        look_alike.map_or(Registration::New, |row| Registration::LookAlike(row.shown.clone()))
    }

    /// If `name` is new and the ladder is full, removes names that have no points and are long
    /// unused until it fits. Returns them.
    pub fn make_room_for(
        &mut self,
        now: Time,
        name: &Name,
        is_signed_in: impl Fn(&str) -> bool,
    ) -> Vec<Name> {
        let mut removed = Vec::new();
        while self.names.len() >= self.max_names
            && !self.is_shared()
            && self.names.account(name.folded()).is_none()
            && let Some(account) = self.usage.pop_long_unused(now)
        {
            let row = &self.names[account].row;
            // It can lose them only in a game, which is a use and puts it back in line.
            if row.points > 0 {
                continue;
            }
            if is_signed_in(&row.folded) || self.awaits_a_result(account) {
                self.usage.touch(now, account);
            } else {
                removed.push(self.remove(account));
            }
        }
        removed
    }

    pub fn rating(&self, folded: &str) -> Rating {
        let account = self.names.account(folded);
        self.rating_for(account.and_then(|account| self.names[account].stored_points).unwrap_or(0))
    }

    pub fn top(&self) -> Vec<Leader> {
        self.leaders(0, LEADERS)
    }

    pub fn leaders(&self, offset: usize, limit: usize) -> Vec<Leader> {
        let leader = |(account, points): (Account, u32)| Leader {
            name: self.names[account].row.shown.clone(),
            rating: self.rating_for(points),
        };
        self.ranking.leaders().skip(offset).take(limit).map(leader).collect()
    }

    /// Makes `key` the owner of `name`. A new name is stored with its first result, or by [`Self::keep`].
    pub fn claim(&mut self, name: &Name, key: PublicKey) {
        if self.is_shared() {
            return self.propose_claim(name, key);
        }
        let was_released = self.is_released(name);
        let account = self.names.enter(name);
        self.names[account].row.owner = Some(key);
        // Stored at once, so that a name with no owner at a restart is one that the host has released.
        if was_released {
            self.keep(name);
        }
    }

    fn is_released(&self, name: &Name) -> bool {
        let account = self.names.account(name.folded());
        account.is_some_and(|account| self.names[account].row.owner.is_none())
    }

    /// Has a claimed name stored as it stands, though it has no rated result. Its owner then outlives a
    /// restart, and the archive has a row to list its games from.
    pub fn keep(&mut self, name: &Name) {
        if let Some(account) = self.names.account(name.folded()).filter(|_| !self.is_shared()) {
            let update = self.waiting.get_or_insert_default().updates.entry(account).or_default();
            update.new_total = self.names[account].row.points;
        }
    }

    pub fn handle_signed_in(&mut self, now: Time, name: &Name) {
        if let Some(account) = self.names.account(name.folded()) {
            self.usage.touch(now, account);
        }
    }

    /// Claims `name`, and keeps it on the ladder until [`Self::handle_game_over`].
    pub fn handle_seated(&mut self, name: &Name, key: PublicKey) {
        self.claim(name, key);
        if !self.is_shared() {
            self.usage.start_game(self.names.enter(name));
        }
    }

    /// The same for a game from before a restart. If the store has the name, its owner there is the
    /// later news, even if that is nobody.
    pub fn restore_seated(&mut self, name: &Name, key: PublicKey) {
        // It was claimed in the commit that opened the game, and may have been renamed since.
        if self.is_shared() {
            return;
        }
        match self.names.account(name.folded()) {
            Some(account) => self.usage.start_game(account),
            None => self.handle_seated(name, key),
        }
    }

    /// For every game, rated or not, with everybody who began it.
    pub fn handle_game_over<'a>(&mut self, now: Time, names: impl IntoIterator<Item = &'a Name>) {
        for account in names.into_iter().filter_map(|name| self.names.account(name.folded())) {
            self.usage.end_game(now, account);
        }
    }

    /// Returns what it did to each one's points. A name that was never claimed gets them, and no owner.
    /// On a shared ladder only the database can tell, so each change is given as 0.
    pub fn record<'a>(
        &mut self,
        now: Time,
        game: GameId,
        scores: impl IntoIterator<Item = (&'a Name, Score)>,
    ) -> Vec<i32> {
        if let Some(proposed) = &mut self.proposed {
            let before = proposed.len();
            let result =
                |(name, score): (&Name, _)| Update::Result { game, name: name.clone(), score };
            proposed.extend(scores.into_iter().map(result));
            return vec![0; proposed.len() - before];
        }
        let mut changes = Vec::new();
        let batch = self.waiting.get_or_insert_default();
        for (name, score) in scores {
            let account =
                self.names.account(name.folded()).unwrap_or_else(|| self.names.enter(name));
            self.usage.touch(now, account);
            let change = self.names[account].row.count(score);
            let update = batch.updates.entry(account).or_default();
            update.new_total = self.names[account].row.points;
            if update.games.len() == MAX_UNTOLD_GAMES {
                update.games.remove(0);
            }
            update.games.push(PointsChange { game, change });
            changes.push(change);
        }
        changes
    }

    /// Whole games as absolute totals, so that storing them twice is harmless. While one batch is
    /// being stored, later results merge into the next, so a batch never outgrows the ladder.
    pub fn poll_write(&mut self) -> Option<Changes> {
        if self.writing.is_some() {
            return None;
        }
        let batch = self.writing.insert(self.waiting.take()?);
        let row = |&account: &Account| self.names[account].row.clone();
        Some(Changes {
            removed: batch.removed.clone(),
            rows: batch.updates.keys().map(row).collect(),
        })
    }

    /// Whether the batch that is being stored starts everyone at 0.
    pub fn is_beginning_a_season(&self) -> bool {
        self.writing.as_ref().is_some_and(|batch| batch.begins_a_season)
    }

    /// The rows from the last [`Self::poll_write`] are safe, so they now count for ranks.
    pub fn handle_stored(&mut self) -> Vec<StoredResult> {
        if self.is_beginning_a_season() {
            self.clear_ranking();
        }
        let mut results = Vec::new();
        for (account, update) in self.writing.take().into_iter().flat_map(|batch| batch.updates) {
            self.rank_at(account, update.new_total);
            let folded = &self.names[account].row.folded;
            let result = |points| StoredResult { folded_name: folded.clone(), points };
            results.extend(update.games.into_iter().map(result));
        }
        results
    }

    fn rank_at(&mut self, account: Account, points: u32) {
        let entry = &mut self.names[account];
        let old_total = entry.stored_points.replace(points);
        if !self.hidden.contains(&entry.row.folded) {
            self.ranking.update(account, old_total, points);
        }
    }

    fn clear_ranking(&mut self) {
        let totals = self.names.entries_mut().filter_map(|entry| entry.stored_points.as_mut());
        totals.for_each(|points| *points = 0);
        self.ranking = self.ranking.cleared();
    }

    fn rating_for(&self, points: u32) -> Rating {
        Rating { points, rank: self.ranking.rank(points) }
    }

    /// Whether it is in a game, or has a result that is not stored yet.
    fn awaits_a_result(&self, account: Account) -> bool {
        let mut batches = self.waiting.iter().chain(&self.writing);
        self.usage.is_in_a_game(account)
            || batches.any(|batch| batch.updates.contains_key(&account))
    }

    fn remove(&mut self, account: Account) -> Name {
        let entry = self.names.remove(account);
        if let Some(points) = entry.stored_points {
            if !self.hidden.contains(&entry.row.folded) {
                self.ranking.remove(account, points);
            }
            self.waiting.get_or_insert_default().removed.push(entry.row.folded.clone());
        }
        Name::from_stored(entry.row.shown, entry.row.folded)
    }
}
