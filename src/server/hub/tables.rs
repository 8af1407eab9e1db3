//! Seats players at tables, and shows each fact to all who have a share in it.

use super::Hub;
use crate::{
    protocol::GameId,
    server::{
        event::Event,
        ids::{PlayerId, SeatId, TableId},
        table::{Action, Booking, Contestant, Fact},
        wire::TableNow,
    },
    time::Time,
};

impl Hub {
    /// For comings and goings, which are never refused. Does nothing if the player has no seat.
    pub(super) fn inform_table(&mut self, now: Time, player: PlayerId, action: Action) {
        if let Some(seat) = self.tables.seat_of(player) {
            let decision = self.tables.decide_for(now, seat, action);
            self.route_facts(now, seat.table, decision.facts);
        }
    }

    /// Takes a player away from the table that they sit at or watch.
    pub(super) fn stand_up(&mut self, now: Time, player: PlayerId) {
        self.watchers.stop(player);
        self.inform_table(now, player, Action::Leave);
    }

    pub(super) fn route_facts(
        &mut self,
        now: Time,
        id: TableId,
        facts: impl IntoIterator<Item = Fact>,
    ) {
        for fact in facts {
            self.tables.apply(id, &fact);
            let (table, elapsed) = (self.tables.table(id), self.tables.elapsed(now, id));
            let players = self.tables.players_at(id);
            let audience = players.filter_map(|(_, player)| self.players.recipient(player));
            self.wire.show(audience, TableNow { table, elapsed }, &fact);
            let watchers = self.watchers.at(id).filter_map(|player| self.players.recipient(player));
            self.wire.show_watchers(watchers, TableNow { table, elapsed }, &fact);
            self.journal.record_fact(now, table, &fact);
            self.events.push_back(Event::Fact(table.id(), fact));
        }
        self.tables.rearm_or_close(id);
    }

    pub(super) fn open_table(&mut self, now: Time, booking: Booking) -> GameId {
        let players = booking.players.clone();
        let mut contestants = Vec::new();
        for &player in &players {
            let name = self.players.name(player);
            self.ladder.handle_seated(name, self.players.key(player));
            let rank = self.ladder.rating(name.folded()).rank;
            contestants.push(Contestant {
                name: name.clone(),
                rank,
                instance: self.players.instance(player),
            });
            self.lobby.handle_seated(player);
            self.note_attendance(now, player);
            self.challenges.withdraw_own(player);
            self.watchers.stop(player);
        }
        let (table, setup) = self.tables.open(now, booking, contestants);
        let keys: Vec<_> = players.iter().map(|&player| self.players.key(player)).collect();
        self.journal.record_opening(now, &setup, &keys);
        for (player, mark) in players.into_iter().zip(setup.variant.marks()) {
            self.send_snapshot(now, player, SeatId { table, mark });
        }
        for contestant in &setup.contestants {
            for follower in self.watchers.followers_of(contestant.name.folded()).collect::<Vec<_>>()
            {
                if self.watchers.move_to(follower, table, self.tables.table(table)) {
                    self.send_watcher_snapshot(now, follower, table);
                }
            }
        }
        let game = setup.id;
        self.events.push_back(Event::GameStarted(Box::new(setup)));
        game
    }

    pub(super) fn send_snapshot(
        &mut self,
        now: Time,
        player: PlayerId,
        SeatId { table: id, mark }: SeatId,
    ) {
        if let Some(recipient) = self.players.recipient(player) {
            let (table, elapsed) = (self.tables.table(id), self.tables.elapsed(now, id));
            self.wire.snapshot(recipient, TableNow { table, elapsed }, Some(mark));
        }
    }
}
