//! What must hold at every step of every simulation, checked against a record kept apart from the
//! server's.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
    time::Duration,
};

use noughts::{
    client::{Cause, Event, Exit, Intent, LobbyIntent, Model, model::PendingMove},
    game::{Cell, Mark, Move},
    protocol::{AdminRequest, GameId, Name, Verdict},
    score::Score,
    server::{
        Config, Server,
        ladder::Row,
        store::MemoryStore,
        table::{AfterGame, Fact, GameRecord, Setup, Table},
    },
    time::{Time, ms, secs},
};

use crate::durability::Durability;

#[derive(Default)]
struct Game {
    moves: Vec<Move>,
    /// How long the current turn has run, leaving out pauses.
    turn_ran: Duration,
    /// What an earlier server said of this turn's clock may still be on its way to a client.
    ran_before_restart: Duration,
    result: Option<Option<Mark>>,
}

struct Launch {
    name: Name,
    at: Time,
    welcomed_at: Option<Time>,
    /// The host has kicked or banned its name while it ran.
    may_be_expelled: bool,
    /// By its events, which may be several steps behind its model.
    is_watching: bool,
}

#[derive(Default)]
pub struct Watchdog {
    turn_time: Duration,
    server_may_move: bool,
    keeps_games: bool,
    pub durability: Durability,
    games: HashMap<GameId, Game>,
    /// Each game as its facts alone make it.
    replayed: HashMap<GameId, Table>,
    /// Every move that a client has sent, and whether it has landed.
    sent: HashMap<(GameId, usize, Mark, Cell), bool>,
    points: HashMap<Arc<str>, u32>,
    /// Names whose results have not gone to the disk yet.
    unwritten: HashSet<Arc<str>>,
    ever_stored: HashSet<(Arc<str>, u32)>,
    /// The first name of each that the host has given. Clients may be behind on who is called what.
    first_names: HashMap<Arc<str>, Arc<str>>,
    launches: Vec<Launch>,
    /// The names that have ever named a room.
    gave_a_code: HashSet<Arc<str>>,
    server_started: Time,
    /// The name that the host's latest command kicks or bans. It may reach the server late.
    expelling: Option<Name>,
    steps_at: (Option<Time>, u32),
    /// How many moves the server makes before play.
    pub opening: usize,
    pub results: u32,
    /// The nodes that play properly on a fair link, and so must never be removed from a tournament.
    pub healthy: HashSet<usize>,
}

impl Watchdog {
    pub fn new(config: &Config) -> Self {
        let server_may_move = !config.turn_time.is_zero() && config.tournament.is_none();
        Self {
            turn_time: config.turn_time,
            server_may_move,
            keeps_games: !config.restore_time.is_zero(),
            ..Self::default()
        }
    }

    /// Checks the disk, and then forgets whatever the last server had not stored.
    pub fn server_started(&mut self, now: Time, disk: &MemoryStore, server: &Server) {
        self.durability.check_restart(disk, server, self.games.keys().copied());
        self.server_started = now;
        self.points = disk.rows().iter().map(|row| (row.folded.clone(), row.points)).collect();
        self.unwritten.clear();
        for table in server.tables() {
            let moves = table.game().moves().to_vec();
            let is_stored = |&(game, turn, ..): &(GameId, usize, Mark, Cell)| {
                game != table.id() || turn < moves.len()
            };
            self.sent.iter_mut().for_each(|(sent, landed)| *landed &= is_stored(sent));
            let game = self.games.entry(table.id()).or_default();
            let earlier = game.turn_ran + game.ran_before_restart;
            let ran_before_restart = if game.moves == moves { earlier } else { self.turn_time };
            *game = Game { moves, ran_before_restart, ..Game::default() };
        }
    }

    /// Play waits for the store unless that is 100 ms behind, or games are not being kept.
    pub fn note_store(&mut self, lag: Duration, is_writing: bool) {
        let is_excused = &mut self.durability.is_excused;
        *is_excused = !self.keeps_games || lag >= ms(100) || (*is_excused && is_writing);
    }

    pub fn launched(&mut self, at: Time, name: &Name, room: Option<&Name>) {
        self.gave_a_code.extend(room.map(|_| name.folded().clone()));
        self.launches.push(Launch {
            name: name.clone(),
            at,
            welcomed_at: None,
            may_be_expelled: false,
            is_watching: false,
        });
        self.mark_expelled();
    }

    pub fn command_given(&mut self, request: &AdminRequest) {
        self.expelling = match request {
            AdminRequest::Kick { name } | AdminRequest::Ban { name } => name.parse().ok(),
            _ => None,
        };
        self.mark_expelled();
    }

    fn mark_expelled(&mut self) {
        let Some(name) = self.expelling.clone() else { return };
        for node in 0..self.launches.len() {
            let is_named = self.first_name(self.launches[node].name.folded())
                == self.first_name(name.folded());
            self.launches[node].may_be_expelled |= is_named;
        }
    }

    pub fn intended(&mut self, model: &Model, intent: &Intent) {
        if let Intent::Lobby(LobbyIntent::Seek { room: Some(_), .. }) = intent {
            self.gave_a_code.insert(self.first_name(model.name.folded()));
        }
        let Some(table) = model.table() else { return };
        let (cell, game, turn) = match *intent {
            Intent::Move { cell, game, turn } => (cell, game, turn),
            Intent::Place(cell) => (cell, None, None),
            _ => return,
        };
        let turn = turn.unwrap_or(table.turn()).into();
        self.sent.entry((game.unwrap_or(table.id), turn, table.you, cell)).or_default();
    }

    pub fn check_progress(&mut self, now: Time) {
        self.steps_at =
            (Some(now), if self.steps_at.0 == Some(now) { self.steps_at.1 + 1 } else { 0 });
        assert!(self.steps_at.1 < 1000, "a deadline in the past is never cleared");
    }

    pub fn time_passed(&mut self, server: &Server, span: Duration) {
        for table in server.tables().filter(|table| !table.is_paused()) {
            self.games.entry(table.id()).or_default().turn_ran += span;
        }
    }

    pub fn game_started(&mut self, setup: &Setup) {
        self.replayed.insert(setup.id, Table::new(setup));
    }

    pub fn game_restored(&mut self, table: Table) {
        self.replayed.insert(table.id(), table);
    }

    pub fn fact(&mut self, game: GameId, fact: &Fact) {
        if *fact == Fact::Aborted {
            self.durability.aborted(game);
        }
        self.replayed.get_mut(&game).unwrap().apply(fact);
    }

    pub fn check_server(&mut self, server: &Server) {
        let mut seated = Vec::new();
        for table in server.tables() {
            assert_eq!(*table, self.replayed[&table.id()], "a table is not the sum of its facts");
            self.check_moves(table.id(), table.game().moves());
            for who in table.seated() {
                assert!(!seated.contains(&&who.name), "{} has two seats", who.name);
                seated.push(&who.name);
            }
        }
    }

    /// A move lands once, on the turn that it was sent for, or else is the server's own after the
    /// clock and its backstop have both run out.
    fn check_moves(&mut self, id: GameId, moves: &[Move]) {
        let game = self.games.entry(id).or_default();
        assert!(moves.starts_with(&game.moves), "a game's past has changed");
        for (turn, &played) in moves.iter().enumerate().skip(game.moves.len()) {
            assert!(game.result.is_none(), "a move after the result");
            match self.sent.get_mut(&(id, turn, played.mark, played.cell)) {
                Some(landed) => assert!(!std::mem::replace(landed, true), "a move landed twice"),
                None if turn < self.opening => {}
                None => {
                    let is_overdue = game.turn_ran >= self.turn_time + secs(3);
                    assert!(self.server_may_move && is_overdue, "a move that nobody sent");
                }
            }
            game.moves.push(played);
            (game.turn_ran, game.ran_before_restart) = (Duration::ZERO, Duration::ZERO);
        }
    }

    pub fn game_over(&mut self, record: &GameRecord) {
        assert_eq!(self.replayed[&record.id].record().as_ref(), Some(record));
        self.check_moves(record.id, &record.moves);
        let game = self.games.get_mut(&record.id).unwrap();
        assert!(game.result.replace(record.winner).is_none(), "a game has two results");
        self.results += 1;
        for ((who, score), mark) in record.seats.iter().zip(Mark::all()) {
            assert_eq!(*score == Score::Win, record.winner == Some(mark));
            let points = self.points.entry(who.name.folded().clone()).or_default();
            *points = match score {
                _ if !record.rated => *points,
                Score::Win => *points + 5,
                Score::Draw => *points + 2,
                Score::Loss => points.saturating_sub(5),
            };
            self.unwritten.insert(who.name.folded().clone());
        }
    }

    pub fn renamed(&mut self, old: &Name, new: &Name) {
        self.first_names.insert(new.folded().clone(), self.first_name(old.folded()));
        if let Some(points) = self.points.remove(old.folded()) {
            self.points.insert(new.folded().clone(), points);
        }
        if self.unwritten.remove(old.folded()) {
            self.unwritten.insert(new.folded().clone());
        }
    }

    fn first_name(&self, folded: &Arc<str>) -> Arc<str> {
        self.first_names.get(folded).unwrap_or(folded).clone()
    }

    pub fn season_ended(&mut self) {
        self.points.clear();
    }

    pub fn was_in_a_tournament(&self, game: GameId) -> bool {
        self.replayed[&game].terms().after_game == AfterGame::WaitForNextRound
    }

    pub fn is_over(&self, game: GameId) -> bool {
        self.games[&game].result.is_some()
    }

    pub fn check_write(&mut self, rows: &[Row]) {
        for row in rows {
            let expected = self.points.get(&row.folded).copied().unwrap_or(0);
            assert_eq!(row.points, expected, "the points of {}", row.shown);
            self.unwritten.remove(&row.folded);
        }
        assert!(self.unwritten.is_empty(), "a game is only half in a transaction");
    }

    pub fn stored(&mut self, rows: &[Row]) {
        for row in rows {
            self.ever_stored.insert((self.first_name(&row.folded), row.points));
        }
    }

    pub fn check_event(
        &mut self,
        now: Time,
        node: usize,
        model: &Model,
        event: &Event,
        is_last_turn: bool,
    ) {
        match *event {
            Event::Rating { points, .. } => {
                self.launches[node].welcomed_at.get_or_insert(now);
                let stored =
                    self.ever_stored.contains(&(self.first_name(model.name.folded()), points));
                assert!(points == 0 || stored, "a rating was shown before it was stored");
            }
            Event::Tournament(Verdict::Removed) | Event::Unavailable => {
                assert!(!self.healthy.contains(&node), "healthy client {node} got {event}");
            }
            Event::You(_) => self.launches[node].is_watching = false,
            Event::Watching => self.launches[node].is_watching = true,
            Event::Chat { .. } | Event::Go(_) => {
                assert!(!self.launches[node].is_watching, "a watcher got {event}");
            }
            Event::Error { code: "replaced", .. } => self.check_replacement(node),
            _ => {}
        }
        if let Some(watched) = model.watched_table() {
            let (table, name) = (&self.replayed[&watched.id], self.first_name(model.name.folded()));
            let is_own = table
                .seats()
                .any(|(_, seat)| self.first_name(seat.contestant.name.folded()) == name);
            let is_allowed = table.room().is_none() || is_own || self.gave_a_code.contains(&name);
            assert!(is_allowed, "{name} watches a private game");
        }
        let Some(table) = model.table().or(model.watched_table()) else { return };
        self.durability.saw(table);
        if let Some(PendingMove { cell, turn }) = table.pending {
            // It may be the client's own move at 0.
            self.sent.entry((table.id, turn.into(), table.you, cell)).or_default();
        }
        if self.durability.is_rewound(table.id) {
            return;
        }
        let game = &self.games[&table.id];
        assert!(game.moves.starts_with(table.game.moves()), "a board that the server never had");
        assert!(
            table.result.is_none_or(|result| game.result == Some(result.winner)),
            "a false result"
        );
        // The last of several events speaks of the turn that the model shows.
        if let (Event::Turn { clock_ms, .. }, true) = (event, is_last_turn)
            && game.moves.len() == table.game.moves().len()
            && table.mover.is_some()
            && self.replayed[&table.id].terms().bank.is_none()
        {
            let accounted = ms(u64::from(*clock_ms) + 1) + game.turn_ran + game.ran_before_restart;
            assert!(accounted >= self.turn_time, "the clock ran during a pause");
        }
    }

    /// A client that was already signed in when this one was launched must never be what replaces it,
    /// unless a restart has made the server forget which came first. One that the host has put out has
    /// lost its name already, and may find that an earlier client has taken it since.
    fn check_replacement(&self, node: usize) {
        let victim = &self.launches[node];
        let others = self.launches.iter().enumerate().filter(|&(other, _)| other != node);
        let mut namesakes = others.map(|(_, launch)| launch).filter(|launch| {
            self.first_name(launch.name.folded()) == self.first_name(victim.name.folded())
        });
        let is_rival = |launch: &Launch| {
            launch.welcomed_at.is_none_or(|at| at >= victim.at) || self.server_started > launch.at
        };
        assert!(victim.may_be_expelled || namesakes.any(is_rival), "a ghost evicted its successor");
    }

    pub fn check_exit(&self, exit: &Exit) {
        assert!(!matches!(exit.cause, Cause::Failed(_)), "a client failed: {exit:?}");
    }
}
