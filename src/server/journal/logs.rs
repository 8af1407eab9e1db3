//! Each game's log, and which pieces of them the store has yet to get.
//!
//! The store only ever appends chunks and deletes the oldest, which touches a page or two however many
//! games there are. A game's chunks become dead when it closes, and go once all before them are dead.
//! A long game would hold that up, so its whole log is written again further on.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::entry::{self, Entry, VERSION};
use crate::{
    game::Mark,
    protocol::{GameId, Name},
    server::{
        store::Chunk,
        table::{Fact, Setup},
    },
};

/// The store holds about this many chunks, and [`CHUNKS_PER_GAME`] more for each open log.
const SPARE_CHUNKS: u64 = 10_000;
/// More than a game of tic-tac-toe makes, so that most games are never written twice.
const CHUNKS_PER_GAME: u64 = 14;
/// Keeps a batch short when many long games began together.
const MAX_REWRITES_PER_BATCH: usize = 32;

/// Dead chunks are deleted this many at a time, about a page of them. Deleting a few in every batch
/// would add a page to every commit.
const CHUNKS_DELETED_TOGETHER: u64 = 128;

/// One game's log. It is open until the game has ended and every player knows how.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Log {
    pub bytes: Vec<u8>,
    /// How many of the bytes have gone into chunks.
    pub handed_over: usize,
    /// The number of the chunk that the store's copy begins with.
    pub first_chunk: Option<u64>,
    /// By mark: whether that player is still owed the result.
    pub is_owed: [bool; 8],
    pub has_ended: bool,
}

impl Log {
    fn is_done(&self) -> bool {
        self.has_ended && !self.is_owed.contains(&true)
    }
}

#[derive(Default)]
pub(super) struct Logs {
    logs: HashMap<GameId, Log>,
    by_first_chunk: BTreeMap<u64, GameId>,
    /// The games whose logs have grown, or have closed after the store had some of them. However long
    /// the store fails, these are no more than the logs that are open and those that it holds.
    changed: BTreeSet<GameId>,
    next_chunk: u64,
}

impl Logs {
    pub(super) fn starting_at(next_chunk: u64) -> Self {
        Self { next_chunk, ..Self::default() }
    }

    pub(super) fn open(&mut self, setup: Setup, keys: Vec<[u8; 32]>) {
        let (game, is_owed) = (setup.id, std::array::from_fn(|seat| seat < keys.len()));
        let mut bytes = vec![VERSION];
        Entry::Opened { setup, keys }.append_to(&mut bytes);
        self.logs.insert(
            game,
            Log { bytes, handed_over: 0, first_chunk: None, is_owed, has_ended: false },
        );
        self.changed.insert(game);
    }

    /// For a log that the store has already.
    pub(super) fn reopen(&mut self, game: GameId, log: Log) {
        self.by_first_chunk.extend(log.first_chunk.map(|number| (number, game)));
        self.logs.insert(game, log);
    }

    /// For a log that the store has under another server's numbers, and so is to get again.
    pub(super) fn adopt(&mut self, game: GameId, log: Log) {
        self.logs.insert(game, Log { handed_over: 0, first_chunk: None, ..log });
        self.changed.insert(game);
    }

    /// Returns whether anything changed. Nothing that follows a game's end is kept.
    pub(super) fn append(&mut self, game: GameId, fact: &Fact) -> bool {
        let Some(log) = self.logs.get_mut(&game).filter(|log| !log.has_ended) else { return false };
        Entry::Fact(fact.clone()).append_to(&mut log.bytes);
        log.has_ended = matches!(fact, Fact::Ended(_) | Fact::Aborted);
        let is_done = log.is_done();
        self.note_change(game, is_done);
        true
    }

    /// Returns whether anything changed.
    pub(super) fn mark_informed(&mut self, game: GameId, mark: Mark) -> bool {
        let Some(log) = self.logs.get_mut(&game).filter(|log| log.is_owed[mark.index()]) else {
            return false;
        };
        log.is_owed[mark.index()] = false;
        Entry::Informed(mark).append_to(&mut log.bytes);
        let is_done = log.is_done();
        self.note_change(game, is_done);
        true
    }

    /// Each log that has the name is written again from its start.
    pub(super) fn rename(&mut self, old: &Name, new: &Name) {
        for (game, log) in &mut self.logs {
            if let Some(bytes) = entry::with_new_name(&log.bytes, old, new) {
                (log.bytes, log.handed_over) = (bytes, 0);
                self.changed.insert(*game);
            }
        }
    }

    /// Has the store forget a game that it holds.
    pub(super) fn discard(&mut self, game: GameId) {
        if let Some(number) = self.logs.remove(&game).and_then(|log| log.first_chunk) {
            self.by_first_chunk.remove(&number);
        }
        self.changed.insert(game);
    }

    pub(super) fn take_chunks(&mut self) -> Vec<Chunk> {
        self.schedule_rewrites();
        std::mem::take(&mut self.changed).into_iter().map(|game| self.next_chunk_of(game)).collect()
    }

    /// Every chunk before this one is dead.
    pub(super) fn first_live_chunk(&self) -> u64 {
        let Some((&oldest, _)) = self.by_first_chunk.first_key_value() else {
            return self.next_chunk;
        };
        oldest - oldest % CHUNKS_DELETED_TOGETHER
    }

    /// Marks a log as having grown, and closes it if it `is_done`.
    fn note_change(&mut self, game: GameId, is_done: bool) {
        self.changed.insert(game);
        if is_done && let Some(log) = self.logs.remove(&game) {
            match log.first_chunk {
                Some(number) => drop(self.by_first_chunk.remove(&number)),
                None => drop(self.changed.remove(&game)),
            }
        }
    }

    fn schedule_rewrites(&mut self) {
        let kept = SPARE_CHUNKS + CHUNKS_PER_GAME * self.logs.len() as u64;
        let too_old = self.by_first_chunk.range(..self.next_chunk.saturating_sub(kept));
        // At least as many as are added, or a busy server's journal would outgrow the rewriting.
        for (_, game) in too_old.take(MAX_REWRITES_PER_BATCH.max(self.changed.len())) {
            self.logs.get_mut(game).expect("only open logs are indexed").handed_over = 0;
            self.changed.insert(*game);
        }
    }

    fn next_chunk_of(&mut self, game: GameId) -> Chunk {
        let number = self.next_chunk;
        self.next_chunk += 1;
        let Some(log) = self.logs.get_mut(&game) else { return Chunk::closing(number, game) };
        let offset = std::mem::replace(&mut log.handed_over, log.bytes.len());
        if offset == 0 {
            if let Some(old) = log.first_chunk.replace(number) {
                self.by_first_chunk.remove(&old);
            }
            self.by_first_chunk.insert(number, game);
        }
        Chunk::new(number, game, offset as u32, log.bytes[offset..].to_vec())
    }
}
