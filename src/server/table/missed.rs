//! Games that ended without a player hearing of it, kept until that player signs in again.

use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
};

use super::{fact::Fact, state::Table};
use crate::{
    game::Mark,
    protocol::{GameId, Name},
};

/// A table's memory follows its board, so the limit is on cells: about 30,000 small games or 2,000 of
/// the largest, and 30 MB either way. Beyond it the oldest are dropped.
const MAX_CELLS: usize = 2_000_000;
/// What a small board counts as, for the memory that every table takes.
const LEAST_CELLS: usize = 64;

#[derive(Clone, Debug)]
pub struct MissedGame {
    /// As it ended. If the others are still playing, as it was when this player lost their seat.
    pub table: Arc<Table>,
    pub mark: Mark,
    /// Their own absence ran out.
    pub lost_seat: bool,
}

/// A seat whose player has yet to hear how the game went.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MissedSeat {
    pub mark: Mark,
    pub lost_seat: bool,
}

#[derive(Default)]
pub(super) struct MissedGames {
    /// By folded name, each with its key in `by_age`.
    games: HashMap<Arc<str>, (u64, MissedGame)>,
    by_age: BTreeMap<u64, Arc<str>>,
    cells: usize,
    /// The seats of games that are no longer kept here.
    released: Vec<(GameId, Mark)>,
}

impl MissedGames {
    /// Only a player's latest game is kept.
    pub(super) fn insert(&mut self, table: &Table, mark: Mark, lost_seat: bool) {
        let name = &table.seat(mark).contestant.name;
        self.remove(name.folded());
        // A later copy of the same game only replaces the earlier.
        self.released.retain(|&seat| seat != (table.id(), mark));
        let age = self.by_age.last_key_value().map_or(0, |(newest, _)| newest + 1);
        let game = MissedGame { table: Arc::new(table.without_chat()), mark, lost_seat };
        self.cells += cells(table);
        self.by_age.insert(age, name.folded().clone());
        self.games.insert(name.folded().clone(), (age, game));
        while self.cells > MAX_CELLS
            && let Some((_, oldest)) = self.by_age.pop_first()
        {
            self.remove(&oldest);
        }
    }

    /// Gives the result to those whose absence ran out, at the end or before it, unless they have been
    /// back since.
    pub(super) fn complete(&mut self, table: &Table) {
        for (mark, seat) in table.seats() {
            if self.game_of(&seat.contestant.name) == Some(table.id()) {
                self.insert(table, mark, true);
            }
        }
    }

    pub(super) fn rename(&mut self, old: &Name, new: &Name) {
        for (_, MissedGame { table, .. }) in self.games.values_mut() {
            if let Some(mark) = table.mark_of(old) {
                Arc::make_mut(table).apply(&Fact::Renamed { mark, name: new.clone() });
            }
        }
        if let Some((age, game)) = self.games.remove(old.folded()) {
            self.remove(new.folded());
            self.by_age.insert(age, new.folded().clone());
            self.games.insert(new.folded().clone(), (age, game));
        }
    }

    pub(super) fn get(&self, name: &Name) -> Option<&MissedGame> {
        self.games.get(name.folded()).map(|(_, game)| game)
    }

    pub(super) fn contains(&self, folded: &str) -> bool {
        self.games.contains_key(folded)
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &Arc<str>> {
        self.by_age.values()
    }

    pub(super) fn pop_released(&mut self) -> Option<(GameId, Mark)> {
        self.released.pop()
    }

    pub(super) fn game_of(&self, name: &Name) -> Option<GameId> {
        self.get(name).map(|game| game.table.id())
    }

    pub(super) fn remove(&mut self, folded: &str) -> Option<MissedGame> {
        let (age, game) = self.games.remove(folded)?;
        self.by_age.remove(&age);
        self.cells -= cells(&game.table);
        self.released.push((game.table.id(), game.mark));
        Some(game)
    }
}

fn cells(table: &Table) -> usize {
    usize::from(table.game().board().size()).pow(2).max(LEAST_CELLS)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        game::{Rule, Variant},
        server::table::{Contestant, Setup, Terms},
    };

    #[test]
    fn beyond_the_limit_the_oldest_go() {
        let name = |number: usize| number.to_string().parse::<Name>().unwrap();
        let (mut missed, fit) = (MissedGames::default(), MAX_CELLS / 1024);
        for number in 0..=fit {
            let setup = Setup {
                id: GameId(1),
                variant: Variant::new(32, 2, Rule::Line).unwrap(),
                opening: Vec::new(),
                contestants: vec![Contestant { name: name(number), rank: 1, instance: 1 }; 2],
                terms: Terms::strict(None),
                room: None,
            };
            missed.insert(&Table::new(&setup), Mark::X, false);
        }
        assert_eq!(
            [0, 1, fit].map(|number| missed.get(&name(number)).is_some()),
            [false, true, true]
        );
    }
}
