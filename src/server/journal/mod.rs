//! What has yet to reach the store, and what must wait for it. Gathers facts, rooms and finished games
//! into batches, holds back messages until the batch behind them is written, and turns a stored journal
//! back into tables. It does no I/O, and knows nothing of players or connections.

mod entry;
mod gate;
mod logs;
mod pending;
mod replay;

use std::{collections::VecDeque, sync::Arc, time::Duration};

use tracing::{error, warn};

pub use self::replay::SavedGame;
use self::{
    gate::Gate,
    logs::{Log, Logs},
    pending::{PendingGames, PendingRooms},
};
use super::{
    ladder::{Changes, StoredResult},
    store::{ArchivedGame, Batch, Chunk},
    table::{Fact, Setup, Table},
    wire::Output,
};
use crate::{
    game::{Mark, Variant},
    net::PublicKey,
    protocol::{GameId, Name},
    time::{Time, TokenBucket, earliest, ms, secs},
};

/// Play stops waiting for a store that is this far behind.
const MAX_WAIT: Duration = ms(100);
/// The most results that wait for a flush. Beyond it, the oldest are never announced.
const MAX_UNFLUSHED_RESULTS: usize = 65_536;

/// What the store's journal is used for in this run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Recording,
    /// The same for a server of a cluster. Another may take its games over at any moment, so play
    /// waits for the store however long that takes.
    Shared,
    /// Games end with the server, and whatever an earlier run left is deleted.
    Clearing,
    /// There is no store, or its games belong to a server of another kind and are left as they are.
    Unused,
}

pub struct Journal {
    mode: Mode,
    logs: Logs,
    games: PendingGames,
    rooms: PendingRooms,
    gate: Gate<Output>,
    /// When the oldest change was made that is not in a batch yet.
    unbatched_since: Option<Time>,
    /// The same for the batch that is being written, if there is one.
    writing_since: Option<Time>,
    batches: u64,
    /// Each with the number of the batch that holds it.
    unflushed: VecDeque<(u64, StoredResult)>,
    is_behind: bool,
    times_behind: u64,
    warnings: TokenBucket,
}

impl Journal {
    pub fn new(mode: Mode) -> Self {
        Self {
            mode,
            logs: Logs::default(),
            games: PendingGames::default(),
            rooms: PendingRooms::default(),
            gate: Gate::new(),
            unbatched_since: None,
            writing_since: None,
            batches: 0,
            unflushed: VecDeque::new(),
            is_behind: false,
            times_behind: 0,
            warnings: TokenBucket::default(),
        }
    }

    /// Takes in what an earlier run stored, and returns the games that go on, oldest first.
    pub fn restore(&mut self, now: Time, chunks: Vec<Chunk>) -> Vec<SavedGame> {
        self.logs = Logs::starting_at(chunks.last().map_or(0, |last| last.number + 1));
        if self.mode == Mode::Clearing {
            self.touch(now);
        }
        if self.mode != Mode::Recording {
            return Vec::new();
        }
        self.take_in(now, chunks, Logs::reopen)
    }

    /// The same for the journal of a server that has died. The next batch has all that goes on.
    pub fn adopt(&mut self, now: Time, chunks: Vec<Chunk>) -> Vec<SavedGame> {
        self.touch(now);
        self.take_in(now, chunks, Logs::adopt)
    }

    fn take_in(
        &mut self,
        now: Time,
        chunks: Vec<Chunk>,
        keep: fn(&mut Logs, GameId, Log),
    ) -> Vec<SavedGame> {
        let mut games = Vec::new();
        for (game, replayed) in replay::replay(chunks) {
            match replayed {
                Ok((saved, log)) => {
                    keep(&mut self.logs, game, log);
                    games.push(saved);
                }
                Err(why) => self.discard(now, game, why),
            }
        }
        games
    }

    /// Gives up a stored game that cannot be restored.
    pub fn discard(&mut self, now: Time, game: GameId, why: &str) {
        error!("game {game} is lost, since it cannot be restored from the journal: {why}");
        self.logs.discard(game);
        self.touch(now);
    }

    pub fn is_recording(&self) -> bool {
        matches!(self.mode, Mode::Recording | Mode::Shared)
    }

    pub fn record_opening(&mut self, now: Time, setup: &Setup, keys: &[PublicKey]) {
        if self.is_recording() {
            self.logs.open(setup.clone(), keys.iter().map(|key| key.0).collect());
            self.touch(now);
        }
    }

    /// `table` has just had the fact applied.
    pub fn record_fact(&mut self, now: Time, table: &Table, fact: &Fact) {
        if matters_after_a_restart(table, fact) && self.logs.append(table.id(), fact) {
            self.touch(now);
        }
    }

    pub fn record_informed(&mut self, now: Time, game: GameId, mark: Mark) {
        if self.logs.mark_informed(game, mark) {
            self.touch(now);
        }
    }

    /// It goes in the same batch as its last fact and its points.
    pub fn record_finished(&mut self, now: Time, game: ArchivedGame) {
        self.games.push(game);
        self.touch(now);
    }

    /// A room has gone from one variant to another. `None` means that there is no such room.
    pub fn record_room(
        &mut self,
        now: Time,
        code: Arc<str>,
        from: Option<Variant>,
        to: Option<Variant>,
    ) {
        if self.is_recording() {
            self.rooms.set(code, from.is_some(), to);
            self.touch(now);
        }
    }

    /// Makes the next batch due, and holds later messages until it is stored. The hub adds any
    /// changes to tournaments and rulings to it.
    pub fn request_batch(&mut self, now: Time) {
        self.touch(now);
    }

    /// Changes the name in all that has yet to be stored or told. The store changes what it has.
    pub fn record_rename(&mut self, now: Time, old: &Name, new: &Name) {
        self.logs.rename(old, new);
        self.games.rename(old, new);
        let names = self.unflushed.iter_mut().map(|(_, result)| &mut result.folded_name);
        names.filter(|name| *name == old.folded()).for_each(|name| *name = new.folded().clone());
        self.touch(now);
    }

    /// The number of the first batch by which everything so far has gone to the store.
    pub fn batch_with_everything(&self) -> u64 {
        self.batches + u64::from(self.unbatched_since.is_some())
    }

    pub fn has_unbatched_changes(&self) -> bool {
        self.unbatched_since.is_some()
    }

    pub fn is_writing(&self) -> bool {
        self.writing_since.is_some()
    }

    /// Everything since the last batch, if there is anything. Call it only while not writing.
    pub fn take_batch(
        &mut self,
        now: Time,
        ladder: Option<Changes>,
        next_game_serial: u64,
    ) -> Option<Batch> {
        self.writing_since = Some(self.unbatched_since.take().or(ladder.as_ref().map(|_| now))?);
        self.gate.handle_batch_begun();
        self.batches += 1;
        let chunks = self.logs.take_chunks();
        Some(Batch {
            number: self.batches,
            ladder: ladder.unwrap_or_default(),
            games: self.games.take(),
            chunks,
            first_live_chunk: (self.mode != Mode::Unused).then(|| self.logs.first_live_chunk()),
            clears_rooms: self.mode == Mode::Clearing && self.batches == 1,
            rooms: self.rooms.take(),
            next_game_serial,
            ..Batch::default()
        })
    }

    /// The batch would now survive a crash. `results` are in it, and wait for [`Self::take_flushed`].
    pub fn handle_stored(&mut self, results: Vec<StoredResult>) {
        self.writing_since = None;
        self.gate.handle_batch_stored();
        self.unflushed.extend(results.into_iter().map(|result| (self.batches, result)));
        let excess = self.unflushed.len().saturating_sub(MAX_UNFLUSHED_RESULTS);
        self.unflushed.drain(..excess);
    }

    /// The results that would survive a power cut, now that the batches up to this one would.
    pub fn take_flushed(&mut self, batch: u64) -> Vec<StoredResult> {
        let count = self.unflushed.partition_point(|&(number, _)| number <= batch);
        self.unflushed.drain(..count).map(|(_, result)| result).collect()
    }

    /// Takes in the latest outputs, and releases those that need wait no longer.
    pub fn gate(&mut self, now: Time, outputs: impl Iterator<Item = Output>) {
        outputs.for_each(|output| self.gate.hold(output));
        let was_behind = self.is_behind;
        self.is_behind = self.mode == Mode::Recording && self.lag(now) >= MAX_WAIT;
        if self.is_behind && !was_behind {
            self.times_behind += 1;
            if self.warnings.take(now, secs(60), 1) {
                warn!(
                    "the store is over {MAX_WAIT:?} behind; play goes on, but a crash now would take moves back"
                );
            }
        }
        if !self.is_recording() || self.is_behind || self.unstored_since().is_none() {
            self.gate.release_all();
        }
    }

    pub fn poll_output(&mut self) -> Option<Output> {
        self.gate.pop_released()
    }

    pub fn is_holding_outputs(&self) -> bool {
        self.gate.is_holding()
    }

    pub fn poll_timeout(&self) -> Option<Time> {
        let is_waiting = self.mode == Mode::Recording && !self.is_behind;
        self.unstored_since().filter(|_| is_waiting).map(|since| since + MAX_WAIT)
    }

    /// How long the oldest change that is not stored has waited.
    pub fn lag(&self, now: Time) -> Duration {
        self.unstored_since().map_or(Duration::ZERO, |since| now - since)
    }

    /// How often play has stopped waiting for the store.
    pub fn times_behind(&self) -> u64 {
        self.times_behind
    }

    fn unstored_since(&self) -> Option<Time> {
        earliest([self.writing_since, self.unbatched_since])
    }

    fn touch(&mut self, now: Time) {
        self.unbatched_since.get_or_insert(now);
    }
}

/// Chat is never stored. The other facts that are left out are those that a restart overrides
/// anyway, since everyone is then missing and no offer stands. A player can cause them without limit.
fn matters_after_a_restart(table: &Table, fact: &Fact) -> bool {
    match fact {
        Fact::Said { .. } | Fact::WentAway { .. } | Fact::CameBack { .. } => false,
        Fact::OfferedDraw { .. } | Fact::Renamed { .. } => false,
        Fact::TimePassed(_) | Fact::WentAbsent { .. } | Fact::Returned { .. } => {
            !table.is_suspended()
        }
        _ => true,
    }
}

#[cfg(test)]
mod tests;
