//! All of a server's tables: who sits at each, and when each next needs a timeout.

mod delivery;

use std::{collections::VecDeque, sync::Arc, time::Duration};

use rand::RngExt;
use slotmap::{SecondaryMap, SlotMap};
use smallvec::SmallVec;
use tracing::{debug, info};

use super::{
    directory::Directory,
    fact::{Contestant, Fact, Foul, Setup},
    game_ids::GameIds,
    missed::MissedGames,
    record::GameRecord,
    referee::{Action, Command, Decision, decide},
    seat::Attendance,
    state::Table,
    terms::{AfterGame, Terms},
};
use crate::{
    game::{Mark, Move, Variant},
    net::Rng,
    protocol::{Abort, Departure, GameId, Name, Refusal},
    score::Score,
    server::{
        ids::{Epoch, PlayerId, SeatId, TableId},
        privacy::Viewer,
    },
    time::{Time, Timers},
};

/// A request for a table.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Booking {
    /// In turn order.
    pub players: Vec<PlayerId>,
    pub variant: Variant,
    pub opening: Vec<Move>,
    pub terms: Terms,
    /// The folded code of their private room.
    pub room: Option<Arc<str>>,
}

#[derive(Debug)]
pub enum Effect {
    Fouled(PlayerId, Mark, Foul),
    /// The game is over for them, whether or not the others play on.
    Scored(PlayerId, Score),
    /// Their absence has run out, or their game has been given up. `Vacated` follows.
    LostSeat(PlayerId, Abort),
    /// They have left their table.
    Vacated(PlayerId),
    /// The game ended while they could not be heard. They still have the seat.
    MissedEnd(PlayerId),
    /// The player in this seat knows how the game went for them, or has left without asking.
    Informed(GameId, Mark),
    GameOver(GameRecord),
    /// A game has ended with no result. These had begun it.
    GameAborted(GameId, Vec<Name>),
    Rematch(Booking),
}

/// Totals since the server started.
#[derive(Clone, Copy, Debug, Default)]
pub struct Counters {
    /// With those that were restored.
    pub games_started: u64,
    pub games_finished: u64,
    pub games_aborted: u64,
    pub moves: u64,
    pub pauses: u64,
}

/// A table and who is at it. It lasts until they have all gone.
struct Occupied {
    table: Table,
    /// By mark; `None` once that player has gone.
    players: SmallVec<[Option<PlayerId>; 2]>,
    /// By mark: whether that player's client has confirmed that it has the result.
    has_result: [bool; 8],
    /// The moment that the table's spans are measured from.
    updated_at: Time,
    timer: Option<Time>,
}

pub struct Tables {
    rng: Rng,
    ids: GameIds,
    tables: SlotMap<TableId, Occupied>,
    seats: SecondaryMap<PlayerId, SeatId>,
    timers: Timers<TableId>,
    directory: Directory,
    missed: MissedGames,
    counters: Counters,
    effects: VecDeque<Effect>,
}

impl Tables {
    /// `next_serial` is what [`Self::next_game_serial`] last gave, if that was stored.
    pub fn new(next_serial: Option<u64>, mut rng: Rng) -> Self {
        Self {
            ids: GameIds::new(next_serial, &mut rng),
            rng,
            tables: SlotMap::with_key(),
            seats: SecondaryMap::new(),
            timers: Timers::default(),
            directory: Directory::default(),
            missed: MissedGames::default(),
            counters: Counters::default(),
            effects: VecDeque::new(),
        }
    }

    /// Starts a game. Players who come from another table, as in a rematch, leave it without a word.
    pub fn open(
        &mut self,
        now: Time,
        booking: Booking,
        contestants: Vec<Contestant>,
    ) -> (TableId, Setup) {
        let Booking { players, variant, opening, terms, room } = booking;
        let game = self.ids.next(&mut self.rng);
        let setup = Setup { id: game, variant, opening, contestants, terms, room };
        info!("game {game} started: {} ({variant})", line_up(&setup.contestants));
        self.counters.games_started += 1;
        let id = self.tables.insert(Occupied {
            table: Table::new(&setup),
            players: players.iter().copied().map(Some).collect(),
            has_result: [false; 8],
            updated_at: now,
            timer: None,
        });
        self.directory.insert(id, &self.tables[id].table);
        for (player, mark) in players.into_iter().zip(Mark::all()) {
            if let Some(old) = self.seat_of(player) {
                self.vacate(old);
                self.rearm_or_close(old.table);
            }
            self.seats.insert(player, SeatId { table: id, mark });
        }
        self.rearm_or_close(id);
        (id, setup)
    }

    /// Takes in a game that an earlier run left unfinished. `players` are by mark, and `None` for those
    /// who had left. Apply [`Fact::Suspended`] next.
    pub fn restore(
        &mut self,
        now: Time,
        table: Table,
        players: Box<[Option<PlayerId>]>,
    ) -> TableId {
        self.counters.games_started += 1;
        let id = self.tables.insert(Occupied {
            table,
            players: players.into_vec().into(),
            has_result: [false; 8],
            updated_at: now,
            timer: None,
        });
        self.directory.insert(id, &self.tables[id].table);
        for (mark, player) in self.players_at(id).collect::<Vec<_>>() {
            self.seats.insert(player, SeatId { table: id, mark });
        }
        id
    }

    /// No game has had a serial this high.
    pub fn next_game_serial(&self) -> u64 {
        self.ids.reserved_until()
    }

    /// `next_serial` is the highest that any server of the cluster has stored.
    pub fn follow_cluster(&mut self, epoch: Epoch, next_serial: u64) {
        self.ids.follow_cluster(epoch, next_serial);
    }

    /// Give each of the facts to [`Self::apply`], and then call [`Self::rearm_or_close`].
    pub fn decide(&self, now: Time, id: TableId, command: Command) -> Decision {
        decide(self.table(id), self.elapsed(now, id), command)
    }

    pub fn decide_for(&self, now: Time, seat: SeatId, action: Action) -> Decision {
        self.decide(now, seat.table, Command::Player(seat.mark, action))
    }

    pub fn apply(&mut self, id: TableId, fact: &Fact) {
        let seat = |mark| SeatId { table: id, mark };
        if let Fact::Ended(_) = fact {
            let Occupied { table, players, .. } = &self.tables[id];
            let missing = table.seats().filter(|(_, seat)| seat.attendance != Attendance::Present);
            let missing = missing.filter_map(|(mark, _)| players[mark.index()]);
            self.effects.extend(missing.map(Effect::MissedEnd));
        }
        self.tables[id].table.apply(fact);
        match *fact {
            Fact::TimePassed(span) => self.tables[id].updated_at += span,
            Fact::Moved(Move { mark, cell }) => {
                debug!("game {}: {mark} played {} {}", self.table(id).id(), cell.row, cell.col);
                self.counters.moves += 1;
            }
            Fact::WentAbsent { .. } => self.counters.pauses += 1,
            Fact::AbsenceRanOut { mark } => {
                self.missed.insert(&self.tables[id].table, mark, true);
                let player = self.vacate(seat(mark));
                self.effects.extend(player.map(|player| Effect::LostSeat(player, Abort::Expired)));
                self.effects.extend(player.map(Effect::Vacated));
            }
            Fact::Departed { mark, how: Departure::Gone } => {
                let player = self.vacate(seat(mark));
                self.effects.extend(player.map(Effect::Vacated));
            }
            Fact::Fouled { mark, foul } => {
                let player = self.tables[id].players[mark.index()];
                self.effects.extend(player.map(|player| Effect::Fouled(player, mark, foul)));
            }
            Fact::Withdrew { mark, score } => {
                let player = self.tables[id].players[mark.index()];
                self.effects.extend(player.map(|player| Effect::Scored(player, score)));
            }
            Fact::Ended(_) => self.report_result(id),
            Fact::Aborted => self.abort(id),
            Fact::OfferedRematch { .. } | Fact::CameBack { .. } => self.book_rematch_if_agreed(id),
            _ => {}
        }
    }

    /// Sets the table's timer, or removes the table if everyone has gone.
    pub fn rearm_or_close(&mut self, id: TableId) {
        let Occupied { table, players, updated_at, timer, .. } = &mut self.tables[id];
        if players.iter().any(Option::is_some) {
            self.timers.arm(
                id,
                timer,
                table.time_to_deadline().map(|span| *updated_at + whole_micros(span)),
            );
        } else {
            self.timers.cancel(id, *timer);
            self.tables.remove(id);
        }
    }

    /// The last `span` is not to count on any table's clock. Their timers then go off early, find
    /// nothing due, and are set again.
    pub fn give_back_time(&mut self, now: Time, span: Duration) {
        self.tables.values_mut().for_each(|it| it.updated_at = now.min(it.updated_at + span));
    }

    /// A table whose timer has gone off, and the command to give it.
    pub fn poll_due(&mut self, now: Time) -> Option<(TableId, Command)> {
        let id = self.timers.pop_due(now)?;
        self.tables[id].timer = None;
        Some((id, Command::Timeout { random: self.rng.random() }))
    }

    pub fn poll_timeout(&self) -> Option<Time> {
        self.timers.next()
    }

    pub fn poll_effect(&mut self) -> Option<Effect> {
        let released =
            || self.missed.pop_released().map(|(game, mark)| Effect::Informed(game, mark));
        let effect = self.effects.pop_front().or_else(released);
        // Here, so that the log has a foul's consequences ahead of the result that it caused.
        if let Some(Effect::GameOver(record)) = &effect {
            info!("game {} over: {record}", record.id);
        }
        effect
    }

    pub fn table(&self, id: TableId) -> &Table {
        &self.tables[id].table
    }

    /// `None` once it has closed.
    pub fn get(&self, id: TableId) -> Option<&Table> {
        self.tables.get(id).map(|occupied| &occupied.table)
    }

    pub fn find_in_progress(&self, game: GameId) -> Option<TableId> {
        self.directory.find(game)
    }

    /// The first `limit` games that `viewer` may see, and how many there are.
    pub fn in_progress(&self, viewer: &Viewer, limit: usize) -> (Vec<&Table>, usize) {
        let (ids, count) = self.directory.list(&viewer.rooms, limit);
        (ids.into_iter().map(|id| self.table(id)).collect(), count)
    }

    /// The first `limit` games from this id on, private or not.
    pub fn all_in_progress(&self, from: GameId, limit: usize) -> Vec<&Table> {
        self.directory.list_all(from, limit).into_iter().map(|id| self.table(id)).collect()
    }

    /// Changes the name in missed games. Returns the seats that have it, each of which needs a
    /// [`Fact::Renamed`].
    pub fn rename(&mut self, old: &Name, new: &Name) -> Vec<SeatId> {
        self.missed.rename(old, new);
        let seat =
            |(table, at): (_, &Occupied)| Some(SeatId { table, mark: at.table.mark_of(old)? });
        self.tables.iter().filter_map(seat).collect()
    }

    pub fn is_playing(&self, player: PlayerId) -> bool {
        self.seat_of(player).is_some_and(|seat| self.table(seat.table).is_playing(seat.mark))
    }

    /// How far the table's clock and absences are behind `now`.
    pub fn elapsed(&self, now: Time, id: TableId) -> Duration {
        now - self.tables[id].updated_at
    }

    /// Those who are at the table, in turn order.
    pub fn players_at(&self, id: TableId) -> impl Iterator<Item = (Mark, PlayerId)> + Clone {
        let players = Mark::all().zip(self.tables[id].players.iter());
        players.filter_map(|(mark, player)| Some((mark, (*player)?)))
    }

    pub fn seat_of(&self, player: PlayerId) -> Option<SeatId> {
        self.seats.get(player).copied()
    }

    /// The player's seat, if `game` is the one at their table. A request that names another game was
    /// delayed, and must not touch this one.
    pub fn seat_in(&self, player: PlayerId, game: GameId) -> Result<SeatId, Refusal> {
        let seat = self.seat_of(player).filter(|seat| self.table(seat.table).id() == game);
        seat.ok_or(Refusal::NoGame)
    }

    /// The seat that a player who signs in again goes back to. A finished game is worth returning to
    /// only for a client that was showing it, which is one that `is_reconnecting`.
    pub fn seat_to_resume(&self, player: PlayerId, is_reconnecting: bool) -> Option<SeatId> {
        let is_playing = |seat: &SeatId| self.table(seat.table).is_playing(seat.mark);
        self.seat_of(player).filter(|seat| is_reconnecting || is_playing(seat))
    }

    /// Whether a player who asks for a new game may go and look for one. False means that a
    /// tournament decides what they play next.
    pub fn may_seek(&self, player: PlayerId) -> Result<bool, Refusal> {
        let Some(SeatId { table, mark }) = self.seat_of(player) else { return Ok(true) };
        let table = self.table(table);
        if table.is_playing(mark) {
            return Err(Refusal::InGame);
        }
        Ok(table.terms().after_game == AfterGame::PlayersChoose)
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &Table> {
        self.tables.values().map(|occupied| &occupied.table)
    }

    pub fn counters(&self) -> Counters {
        self.counters
    }

    fn vacate(&mut self, seat: SeatId) -> Option<PlayerId> {
        let player = self.tables[seat.table].players[seat.mark.index()].take()?;
        self.seats.remove(player);
        let table = &self.tables[seat.table].table;
        if self.missed.game_of(&table.seat(seat.mark).contestant.name) != Some(table.id()) {
            self.effects.push_back(Effect::Informed(table.id(), seat.mark));
        }
        Some(player)
    }

    fn abort(&mut self, id: TableId) {
        let table = &self.tables[id].table;
        info!(
            "game {} has no result: not all of its players came back after the restart",
            table.id()
        );
        self.directory.remove(table);
        self.counters.games_aborted += 1;
        let names = table.seats().map(|(_, seat)| seat.contestant.name.clone());
        self.effects.push_back(Effect::GameAborted(table.id(), names.collect()));
        for (mark, player) in self.players_at(id).collect::<Vec<_>>() {
            let table = &self.tables[id].table;
            if table.seat(mark).attendance != Attendance::Present {
                self.missed.insert(table, mark, true);
            }
            self.vacate(SeatId { table: id, mark });
            self.effects
                .extend([Effect::LostSeat(player, Abort::Restart), Effect::Vacated(player)]);
        }
    }

    fn report_result(&mut self, id: TableId) {
        let record = self.table(id).record().expect("the game has just ended");
        self.counters.games_finished += 1;
        let Occupied { table, players, .. } = &self.tables[id];
        self.directory.remove(table);
        self.missed.complete(table);
        for (player, &(_, score)) in players.iter().zip(&record.seats) {
            self.effects.extend(player.map(|player| Effect::Scored(player, score)));
        }
        self.effects.push_back(Effect::GameOver(record));
    }

    fn book_rematch_if_agreed(&mut self, id: TableId) {
        let table = self.table(id);
        if table.is_rematch_agreed() {
            let mut players: Vec<_> = self.players_at(id).map(|(_, player)| player).collect();
            // Whoever moved first now moves last.
            players.rotate_left(1);
            let (variant, terms) = (table.game().variant(), *table.terms());
            let booking = Booking {
                players,
                variant,
                opening: Vec::new(),
                terms,
                room: table.room().cloned(),
            };
            self.effects.push_back(Effect::Rematch(booking));
        }
    }
}

/// Rounded up. A timer that went off a fraction early would find nothing due, and be set for the same
/// moment again, for ever.
fn whole_micros(span: Duration) -> Duration {
    Duration::from_micros(span.as_nanos().div_ceil(1000).try_into().unwrap_or(u64::MAX))
}

/// For the log: `X alice, O bob`.
fn line_up(contestants: &[Contestant]) -> String {
    let seat = |(mark, contestant): (Mark, &Contestant)| format!("{mark} {}", contestant.name);
    Mark::all().zip(contestants).map(seat).collect::<Vec<_>>().join(", ")
}
