//! What the clients have seen, kept apart from every server, and what must agree with it.

use std::collections::{BTreeMap, HashMap, HashSet};

use noughts::{
    client::{Event, Model},
    game::{Mark, Move},
    protocol::GameId,
    server::{
        self,
        store::MemoryStore,
        table::{Fact, Table},
    },
};

use crate::durability::check_ladder_is_the_sum_of_the_archive;

#[derive(Default)]
struct Seen {
    moves: Vec<Move>,
    result: Option<Option<Mark>>,
}

#[derive(Default)]
pub struct Ledger {
    games: BTreeMap<GameId, Seen>,
    /// By client: the game that its events are about.
    current: HashMap<usize, GameId>,
    /// The most moves that each client has been shown of each game.
    shown: HashMap<(usize, GameId), usize>,
    aborted: HashSet<GameId>,
    pub restored: usize,
}

impl Ledger {
    pub fn handle_server_event(&mut self, event: &server::Event) {
        match event {
            server::Event::Fact(game, Fact::Aborted) => _ = self.aborted.insert(*game),
            server::Event::GameRestored(_) => self.restored += 1,
            _ => {}
        }
    }

    pub fn handle_client_event(&mut self, client: usize, model: &Model, event: &Event) {
        match event {
            Event::Game { id, .. } => _ = self.current.insert(client, *id),
            Event::State(board) => {
                let count = board.to_string().matches(char::is_alphanumeric).count();
                let before = self.shown.insert((client, self.current[&client]), count);
                assert!(before <= Some(count), "a move that was seen has been taken back");
            }
            _ => {}
        }
        let Some(table) = model.table().or(model.watched_table()) else { return };
        let (seen, moves) = (self.games.entry(table.id).or_default(), table.game.moves());
        assert!(seen.moves.iter().zip(moves).all(|(a, b)| a == b), "game {} has forked", table.id);
        if moves.len() > seen.moves.len() {
            seen.moves = moves.to_vec();
        }
        if let Some(result) = table.result {
            assert_eq!(
                *seen.result.get_or_insert(result.winner),
                result.winner,
                "game {} has forked",
                table.id
            );
        }
    }

    /// `tables` are those of all servers that still have their epochs.
    pub fn check_tables<'a>(tables: impl Iterator<Item = &'a Table>) {
        let (mut games, mut names) = (Vec::new(), Vec::new());
        for table in tables.filter(|table| !table.has_ended()) {
            assert!(!games.contains(&table.id()), "game {} is on two servers", table.id());
            games.push(table.id());
            for who in table.seated() {
                assert!(!names.contains(&&who.name), "{} has two seats", who.name);
                names.push(&who.name);
            }
        }
    }

    /// For when every game has ended. Returns how many had no result.
    pub fn check_archive(&self, store: &MemoryStore) -> usize {
        check_ladder_is_the_sum_of_the_archive(store);
        let rows = store.rows().iter().chain(store.seasons().flatten());
        let counted: u32 =
            rows.map(|row| row.tally.wins + row.tally.draws + row.tally.losses).sum();
        let seats: usize = store.games().map(|game| game.seats.len()).sum();
        assert_eq!(counted as usize, seats, "a game does not count exactly once");
        let mut without_result = 0;
        for (id, seen) in &self.games {
            let Some(game) = store.games().find(|game| game.id == *id) else {
                assert!(self.aborted.contains(id) && seen.result.is_none(), "game {id} is lost");
                without_result += 1;
                continue;
            };
            let moves: Vec<_> = game.record.moves.iter().map(|timed| timed.played).collect();
            assert!(moves.starts_with(&seen.moves), "game {id} has forked from its record");
            let winner = game.record.conclusion.unwrap().winner;
            assert!(
                seen.result.is_none_or(|seen| seen == winner),
                "game {id} has forked from its record"
            );
        }
        without_result
    }
}
