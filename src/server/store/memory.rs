//! A store in memory, which a simulation can keep across a server's crashes.

use std::{
    collections::{BTreeMap, HashMap, VecDeque},
    sync::Arc,
};

use super::{
    batch::{ArchivedGame, Batch, Chunk, RoomChange, Saved},
    error::{ReadError, WriteError},
    rulings::{Edit, HostChanges, Rulings},
    tournaments::TournamentRow,
    traits::{Archive, Backups, Flush, Store},
};
use crate::{
    game::Variant,
    protocol::{ArchiveRange, GameId},
    server::ladder::{Changes, Row, Tally},
};

#[derive(Clone, Debug, Default)]
pub struct MemoryStore {
    /// While this is set every write fails, as on a full disk.
    pub is_full: bool,
    rows: Vec<Row>,
    by_name: HashMap<Arc<str>, usize>,
    /// Oldest first.
    games: VecDeque<ArchivedGame>,
    /// How many older ones have been deleted.
    games_trimmed: u64,
    archive_limit: Option<u32>,
    rulings: Rulings,
    seasons: BTreeMap<u32, Vec<Row>>,
    chunks: BTreeMap<u64, Chunk>,
    rooms: BTreeMap<Arc<str>, Variant>,
    tournaments: BTreeMap<(u64, u32), TournamentRow>,
    next_game_serial: Option<u64>,
}

impl MemoryStore {
    /// What a server that started now would be given.
    pub fn saved(&self) -> Saved {
        Saved {
            rows: self.rows.clone(),
            rulings: self.rulings.clone(),
            chunks: self.chunks.values().cloned().collect(),
            rooms: self.rooms.clone().into_iter().collect(),
            tournaments: self.tournaments.values().cloned().collect(),
            next_game_serial: self.next_game_serial,
        }
    }

    /// Oldest name first.
    pub fn rows(&self) -> &[Row] {
        &self.rows
    }

    pub fn row(&self, folded: &str) -> Option<&Row> {
        self.by_name.get(folded).map(|&index| &self.rows[index])
    }

    /// Oldest first.
    pub fn games(&self) -> impl Iterator<Item = &ArchivedGame> {
        self.games.iter()
    }

    /// That of the host's rulings.
    pub fn revision(&self) -> u64 {
        self.rulings.revision
    }

    /// The ladders of past seasons, oldest first.
    pub fn seasons(&self) -> impl Iterator<Item = &[Row]> {
        self.seasons.values().map(Vec::as_slice)
    }

    fn write_host_changes(&mut self, HostChanges { edits, rulings }: &HostChanges) {
        self.rulings = rulings.clone();
        for edit in edits {
            match edit {
                Edit::Rename { old, new } => {
                    self.rows.retain(|row| row.folded != *new.folded() || row.folded == *old);
                    let rows = self.rows.iter_mut().chain(self.seasons.values_mut().flatten());
                    for row in rows.filter(|row| row.folded == *old) {
                        (row.folded, row.shown) = (new.folded().clone(), new.shown().clone());
                    }
                    self.index_names();
                    self.games.iter_mut().for_each(|game| game.rename(old, new));
                }
                Edit::EndSeason { number, ladder } => {
                    let without_owner = |row: &Row| Row { owner: None, ..row.clone() };
                    self.seasons.insert(*number, ladder.iter().map(without_owner).collect());
                    for row in &mut self.rows {
                        (row.points, row.tally) = (0, Tally::default());
                    }
                }
            }
        }
    }

    fn index_names(&mut self) {
        self.by_name = self.rows.iter().map(|row| row.folded.clone()).zip(0..).collect();
    }

    fn write_ladder(&mut self, changes: &Changes) {
        if !changes.removed.is_empty() {
            self.rows.retain(|row| !changes.removed.contains(&row.folded));
            self.index_names();
        }
        for row in &changes.rows {
            let index = *self.by_name.entry(row.folded.clone()).or_insert(self.rows.len());
            match self.rows.get_mut(index) {
                Some(stored) => *stored = row.clone(),
                None => self.rows.push(row.clone()),
            }
        }
    }

    fn write_journal(&mut self, batch: &Batch) {
        self.chunks.extend(batch.chunks.iter().map(|chunk| (chunk.number, chunk.clone())));
        if let Some(first_live) = batch.first_live_chunk {
            self.chunks = self.chunks.split_off(&first_live);
        }
        if batch.clears_rooms {
            self.rooms.clear();
        }
        for RoomChange { code, variant } in &batch.rooms {
            match variant {
                Some(variant) => self.rooms.insert(code.clone(), *variant),
                None => self.rooms.remove(code),
            };
        }
    }

    fn write_tournaments(&mut self, batch: &Batch) {
        for removed in batch.tournaments.removed() {
            self.tournaments.retain(|&(tournament, _), _| tournament != removed);
        }
        let rows = batch.tournaments.rows();
        self.tournaments.extend(rows.map(|row| ((row.tournament, row.number), row.clone())));
    }

    fn trim_archive(&mut self) {
        let limit = self.archive_limit.map_or(usize::MAX, |limit| limit as usize);
        let excess = self.games.len().saturating_sub(limit);
        self.games.drain(..excess);
        self.games_trimmed += excess as u64;
    }
}

impl Store for MemoryStore {
    fn write(&mut self, batch: &Batch) -> Result<(), WriteError> {
        if self.is_full {
            return Err(WriteError("the disk is full".into()));
        }
        let stored = self.rulings.revision;
        if let Some(changes) = batch.host.as_ref().filter(|new| new.rulings.revision > stored) {
            self.write_host_changes(changes);
        }
        self.write_ladder(&batch.ladder);
        self.write_journal(batch);
        self.write_tournaments(batch);
        for game in &batch.games {
            if self.games.iter().all(|kept| kept.id != game.id) {
                self.games.push_back(game.clone());
            }
        }
        self.trim_archive();
        self.next_game_serial = Some(batch.next_game_serial);
        Ok(())
    }

    fn limit_archive(&mut self, games: u32) -> Result<(), WriteError> {
        self.archive_limit = Some(games);
        self.trim_archive();
        Ok(())
    }

    fn take_flusher(&mut self) -> Option<Box<dyn Flush>> {
        None
    }

    fn take_reader(&mut self) -> Option<Box<dyn Archive>> {
        None
    }
}

impl Archive for MemoryStore {
    fn game(&self, id: GameId) -> Result<Option<ArchivedGame>, ReadError> {
        Ok(self.games.iter().find(|game| game.id == id).cloned())
    }

    fn history(&self, folded: &str, limit: usize) -> Result<Vec<ArchivedGame>, ReadError> {
        let has_played =
            |game: &&ArchivedGame| game.seats.iter().any(|seat| &*seat.folded == folded);
        Ok(self.games.iter().rev().filter(has_played).take(limit).cloned().collect())
    }

    fn extent(&self) -> Result<Option<ArchiveRange>, ReadError> {
        let (first, last) = (self.games_trimmed + 1, self.games_trimmed + self.games.len() as u64);
        Ok((first <= last).then_some(ArchiveRange { first, last }))
    }

    fn games_in(&self, range: ArchiveRange) -> Result<Vec<ArchivedGame>, ReadError> {
        let numbered = (self.games_trimmed + 1..).zip(&self.games);
        let wanted = numbered.filter(|(number, _)| (range.first..=range.last).contains(number));
        Ok(wanted.map(|(_, game)| game.clone()).collect())
    }

    fn season(&self, number: u32, from: u64, limit: usize) -> Result<Vec<Row>, ReadError> {
        let rows = self.seasons.get(&number).map_or(&[][..], Vec::as_slice).iter();
        Ok(rows.skip(from.try_into().unwrap_or(usize::MAX)).take(limit).cloned().collect())
    }

    fn backups(&self) -> Option<&dyn Backups> {
        None
    }
}
