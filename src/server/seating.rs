//! Puts players at tables, for the lobby or a tournament, and acts on what the tables say.

use rand::{RngExt, seq::SliceRandom};
use tracing::{debug, info};

use super::{
    Event, GameRecord, Life, Server, TOURNAMENT_LINGER,
    roster::{Place, PlayerId, Presence},
    table::{Contestant, Output, Table, Terms},
    tournament::{self, Fault},
};
use crate::{
    game::{Game, Mark},
    protocol::{Abort, Farewell, GameId, Message, ToClient},
    time::Time,
};

pub(super) type TableId = u32;

/// A table and who is at it. It lasts until they have all gone.
pub(super) struct Hosted {
    pub table: Table,
    occupants: Box<[Option<PlayerId>]>,
    /// Which of the tournament's games this is.
    fixture: Option<usize>,
    armed: Option<Time>,
}

impl Server {
    pub(super) fn is_playing(&self, player: PlayerId) -> bool {
        match self.roster[player].place {
            Place::Seated(table, mark) => self.tables[table as usize].table.is_playing(mark),
            Place::Idle | Place::Waiting => false,
        }
    }

    pub(super) fn start_waiting(&mut self, now: Time, player: PlayerId) {
        self.roster[player].place = Place::Waiting;
        self.tell(now, player, &ToClient::Waiting);
        if self.roster[player].presence == Presence::Heard {
            self.offer_for_matching(now, player);
        }
    }

    pub(super) fn offer_for_matching(&mut self, now: Time, player: PlayerId) {
        let pool = self.roster[player].pool;
        if let Some(tournament) = &mut self.tournament {
            if !tournament.enter(&self.roster[player].name) {
                self.turn_away(now, self.roster[player].session.peer, Farewell::SignupClosed);
                self.forget(player);
            }
        } else if let Some(mut players) = self.lobby.wait(pool, player) {
            players.shuffle(&mut self.rng);
            self.open_table(now, &players, Game::new(self.lobby.variant(pool)), None);
        }
    }

    pub(super) fn start_rematch_if_agreed(&mut self, now: Time, id: TableId) {
        let Hosted { table, occupants, .. } = &self.tables[id as usize];
        let heard = |seat: &Option<PlayerId>| {
            seat.filter(|&player| self.roster[player].presence == Presence::Heard)
        };
        if table.is_rematch_agreed()
            && let Some(mut players) = occupants.iter().map(heard).collect::<Option<Vec<_>>>()
        {
            players.rotate_left(1);
            self.open_table(now, &players, Game::new(table.game().variant()), None);
        }
    }

    fn open_table(&mut self, now: Time, players: &[PlayerId], game: Game, fixture: Option<usize>) {
        let contestant = |&player: &PlayerId| {
            let (name, key) = (&self.roster[player].name, self.roster[player].session.key);
            let (_, rank) = self.ladder.rating(name.folded());
            Contestant { name: name.clone(), rank, account: self.ladder.claim(name, key) }
        };
        let contestants = players.iter().map(contestant).collect();
        let game_id = GameId(self.rng.random_range(1..1 << 53));
        let table = Table::new(now, game_id, game, contestants, Terms::from(&self.config));
        info!("game {game_id} started: {} ({})", table.line_up(), table.game().variant());
        self.stats.games_started += 1;
        let occupants = players.iter().copied().map(Some).collect();
        let id = self.tables.insert(Hosted { table, occupants, fixture, armed: None }) as TableId;
        for (&player, mark) in players.iter().zip(Mark::all()) {
            if let Some((old, _)) = self.vacate(player) {
                self.tidy_table(old);
            }
            self.roster[player].place = Place::Seated(id, mark);
            self.send_snapshot(now, player, id, mark);
        }
        self.tidy_table(id);
    }

    /// The others hear of the return first, so that the snapshot shows the game as resumed.
    pub(super) fn return_to_seat(&mut self, now: Time, player: PlayerId, id: TableId, mark: Mark) {
        self.roster[player].presence = Presence::Gone;
        self.at_table(now, id, |table, out| table.handle_return(now, mark, out));
        self.roster[player].presence = Presence::Heard;
        self.send_snapshot(now, player, id, mark);
        self.start_rematch_if_agreed(now, id);
    }

    fn send_snapshot(&mut self, now: Time, player: PlayerId, id: TableId, mark: Mark) {
        for message in self.tables[id as usize].table.snapshot(now, mark) {
            self.tell(now, player, &message);
        }
    }

    /// Takes a player from their table, if they have one. In mid-game that is a forfeit.
    pub(super) fn stand_up(&mut self, now: Time, player: PlayerId) {
        if let Some((id, mark)) = self.vacate(player) {
            self.at_table(now, id, |table, out| table.leave(now, mark, out));
        }
    }

    fn vacate(&mut self, player: PlayerId) -> Option<(TableId, Mark)> {
        let Place::Seated(id, mark) = self.roster[player].place else { return None };
        self.roster[player].place = Place::Idle;
        self.tables[id as usize].occupants[mark.index()] = None;
        Some((id, mark))
    }

    pub(super) fn run_table_timers(&mut self, now: Time) {
        while let Some(id) = self.table_timers.pop_due(now) {
            self.tables[id as usize].armed = None;
            let roll = self.rng.random();
            self.at_table(now, id, |table, out| table.handle_timeout(now, roll, out));
            self.settle(now);
        }
    }

    /// Does something to a table, and all that follows from it. The table may be gone afterwards.
    pub(super) fn at_table<T>(
        &mut self,
        now: Time,
        id: TableId,
        action: impl FnOnce(&mut Table, &mut Vec<Output>) -> T,
    ) -> T {
        let mut outputs = Vec::new();
        let result = action(&mut self.tables[id as usize].table, &mut outputs);
        let (mut expelled, mut missed) = (Vec::new(), Vec::new());
        for output in outputs {
            let occupant = |mark: Mark| self.tables[id as usize].occupants[mark.index()];
            match output {
                Output::Tell(message) => self.broadcast(now, id, &message),
                Output::Paused => self.stats.pauses += 1,
                Output::Missed(mark) => missed.extend(occupant(mark)),
                Output::Expelled(mark) => {
                    let Some(player) = occupant(mark) else { continue };
                    self.vacate(player);
                    expelled.push(player);
                }
                Output::Late(mark) => {
                    if let (Some(player), Some(tournament)) = (occupant(mark), &mut self.tournament)
                    {
                        tournament.remove(&self.roster[player].name, Fault::Late);
                    }
                }
                Output::Finished(record) => self.record(now, id, record),
            }
        }
        self.tidy_table(id);
        for player in missed {
            self.handle_missed(now, player, expelled.contains(&player));
        }
        result
    }

    fn broadcast(&mut self, now: Time, id: TableId, message: &ToClient) {
        let Hosted { table, occupants, .. } = &self.tables[id as usize];
        if let ToClient::State { moved: Some(played), .. } = message {
            debug!(
                "game {}: {} played {} {}",
                table.id(),
                played.mark,
                played.cell.row,
                played.cell.col
            );
            self.stats.moves += 1;
        }
        let bytes = message.encode();
        for peer in occupants.iter().flatten().filter_map(|&player| self.roster[player].peer()) {
            self.listener.send(now, peer, bytes.clone());
        }
    }

    fn handle_missed(&mut self, now: Time, player: PlayerId, expelled: bool) {
        self.ladder.set_missed(&self.roster[player].name, true);
        if self.roster[player].presence == Presence::Gone {
            self.stand_up(now, player);
            self.forget(player);
        } else if expelled {
            self.tell(now, player, &ToClient::Aborted { why: Abort::Expired });
            self.start_waiting(now, player);
        }
    }

    fn record(&mut self, now: Time, id: TableId, record: GameRecord) {
        info!("game {} over: {record}", record.id);
        self.stats.games_finished += 1;
        self.ladder.record(
            now,
            record.id,
            record.seats.iter().map(|(who, score)| (who.account, *score)),
        );
        let fixture = self.tables[id as usize].fixture;
        if let (Some(tournament), Some(fixture)) = (&mut self.tournament, fixture) {
            tournament.handle_result(fixture, &record);
        }
        self.events.push_back(Event::GameOver(record));
    }

    fn tidy_table(&mut self, id: TableId) {
        let hosted = &mut self.tables[id as usize];
        if hosted.occupants.iter().any(Option::is_some) {
            self.table_timers.arm(id, &mut hosted.armed, hosted.table.poll_timeout());
        } else {
            self.table_timers.cancel(id, self.tables.remove(id as usize).armed);
        }
    }

    /// In a tournament, removes a player for `fault`; otherwise does nothing.
    pub(super) fn disqualify(&mut self, now: Time, player: PlayerId, fault: Fault) {
        let Some(tournament) = &mut self.tournament else { return };
        tournament.remove(&self.roster[player].name, fault);
        if self.roster[player].presence == Presence::Gone {
            self.stand_up(now, player);
        } else if let Place::Seated(id, mark) = self.roster[player].place {
            // They stay to hear the result. If they were out of the game already, nothing changes.
            let _ = self.at_table(now, id, |table, out| table.resign(now, mark, out));
        }
    }

    pub(super) fn handle_tournament_event(&mut self, now: Time, event: tournament::Event) {
        match event {
            tournament::Event::Tell(name, message) => {
                if let Some(player) = self.roster.by_name(name.folded()) {
                    self.tell(now, player, &message);
                }
            }
            tournament::Event::Seat { fixture, names, game } => {
                let players = names.iter().map(|name| self.roster.by_name(name.folded()));
                let players: Option<Vec<_>> = players.collect();
                let players = players.expect("an entrant is removed before it is forgotten");
                players.iter().for_each(|&player| self.stand_up(now, player));
                self.open_table(now, &players, game, Some(fixture));
            }
            tournament::Event::Over(report) => {
                self.events.push_back(Event::TournamentOver(report));
                self.life = Life::Lingering { until: now + TOURNAMENT_LINGER };
            }
        }
    }
}
