//! Whether each player has been told how their game ended, and the games that are kept until they have.

use std::sync::Arc;

use super::{Effect, Occupied, Tables};
use crate::{
    protocol::Name,
    server::{
        ids::{PlayerId, SeatId},
        table::{
            missed::{MissedGame, MissedSeat},
            state::Table,
        },
    },
};

impl Tables {
    /// For a game that an earlier run had not told this player the end of.
    pub fn restore_missed(&mut self, table: &Table, MissedSeat { mark, lost_seat }: MissedSeat) {
        self.missed.insert(table, mark, lost_seat);
    }

    /// Whether their game has a result that their client has not confirmed.
    pub fn has_undelivered_result(&self, player: PlayerId) -> bool {
        self.seat_of(player).is_some_and(|SeatId { table, mark }| {
            let Occupied { table, has_result, .. } = &self.tables[table];
            table.result().is_some() && !has_result[mark.index()]
        })
    }

    /// Their client has all that it was sent, which includes any result and any news of a missed game.
    pub fn handle_delivered(&mut self, player: PlayerId, name: &Name) {
        self.missed.remove(name.folded());
        let Some(SeatId { table, mark }) = self.seat_of(player) else { return };
        let Occupied { table, has_result, .. } = &mut self.tables[table];
        if table.result().is_some() {
            has_result[mark.index()] = true;
            self.effects.push_back(Effect::Informed(table.id(), mark));
        }
    }

    /// For a player who is about to lose their connection without having chosen to leave. If it never
    /// brought them their game's result, they are told when they next sign in.
    pub fn keep_undelivered_result(&mut self, player: PlayerId) {
        if let Some(seat) = self.seat_of(player).filter(|_| self.has_undelivered_result(player)) {
            self.missed.insert(&self.tables[seat.table].table, seat.mark, false);
        }
    }

    /// The game that this player was away for the end of, unless they have been told.
    pub fn missed_game(&self, name: &Name) -> Option<&MissedGame> {
        self.missed.get(name)
    }

    pub fn has_missed_game(&self, folded: &str) -> bool {
        self.missed.contains(folded)
    }

    /// The folded names of those who have one, in order of age.
    pub fn names_with_missed_games(&self) -> impl Iterator<Item = &Arc<str>> {
        self.missed.names()
    }

    pub fn take_missed_game(&mut self, folded: &str) -> Option<MissedGame> {
        self.missed.remove(folded)
    }
}
