//! A tournament that has begun: translates between its entrants and pairings, and this server's
//! players and games, and decides when each round starts.

mod faults;

use std::{
    collections::{BTreeMap, HashMap, HashSet, VecDeque},
    sync::Arc,
    time::Duration,
};

use tracing::info;

pub(super) use self::faults::Absence;
use super::{
    attendance::Attendance,
    config::Config,
    effect::{Effect, Outcome},
    report::{PlayedGame, Summary},
    sign_up::Entrant,
};
use crate::{
    game::{Move, Variant},
    net::SILENCE,
    protocol::{self, Ending, GameId, StandingRow},
    score::Score,
    server::{
        ids::PlayerId,
        standing_row::standing_row,
        table::{Booking, GameRecord, Terms},
    },
    time::{Time, earliest, ms, secs},
    tournament::{
        EntrantId, Event, Fault, NextRound, Pairing, Rank, Standings, Tournament, Verdict,
    },
};

/// The longest that a round waits for entrants to catch up on their messages.
const MAX_CATCH_UP: Duration = secs(2);
/// When removals end a tournament, those who are left may have failed too and not been found out yet.
/// By this time after the last removal they would have been.
const SURVIVAL_TIME: Duration = SILENCE.saturating_add(ms(500));
/// How long a tournament with too few present for any game waits, before it removes the absent.
const WAIT_FOR_OPPONENT: Duration = secs(30);
/// How long a round of walkovers lasts. A round robin can have thousands in a row, and the server has
/// to send and receive in between.
const WALKOVER_ROUND: Duration = ms(10);
/// How many rows of the final standings everyone is shown.
const LEADERS: usize = 10;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    InRound,
    Break {
        until: Time,
    },
    /// Games between quick players can end faster than a slower entrant's link carries the news. So
    /// the next round waits until nobody is behind, but no longer than this.
    CatchingUp {
        until: Time,
    },
    TooFewPresent {
        until: Time,
    },
    ConfirmingSurvivors {
        until: Time,
    },
    Over,
}

struct GameInProgress {
    pairing: Pairing,
    /// The first fault that cost somebody this game.
    fault: Option<Fault>,
    refused_moves: Vec<Move>,
}

pub(super) struct Play {
    config: Config,
    terms: Terms,
    phase: Phase,
    tournament: Tournament,
    /// By [`EntrantId`].
    entrants: Vec<Entrant>,
    by_player: HashMap<PlayerId, EntrantId>,
    /// By folded name.
    by_name: HashMap<Arc<str>, EntrantId>,
    attendance: Attendance,
    /// Further games of this round, which wait while one of their players may still come back.
    not_begun: Vec<Pairing>,
    in_progress: HashMap<GameId, GameInProgress>,
    /// The game that each entrant is playing now.
    playing: HashMap<EntrantId, GameId>,
    /// This round's finished games, by their table's place in the round.
    played: BTreeMap<usize, Vec<PlayedGame>>,
    behind: HashSet<EntrantId>,
    /// When the latest removal was, unless a game has been played out since.
    last_removal: Option<Time>,
    effects: VecDeque<Effect>,
}

impl Play {
    pub(super) fn new(now: Time, config: Config, terms: Terms, entrants: Vec<Entrant>) -> Self {
        Self {
            phase: Phase::CatchingUp { until: now },
            tournament: Tournament::new(config.rules(), entrants.len()),
            by_player: entrants.iter().map(|entrant| entrant.player).zip(0..).collect(),
            by_name: entrants
                .iter()
                .map(|entrant| entrant.name.folded().clone())
                .zip(0..)
                .collect(),
            attendance: Attendance::new(entrants.len()),
            not_begun: Vec::new(),
            config,
            terms,
            entrants,
            in_progress: HashMap::new(),
            playing: HashMap::new(),
            played: BTreeMap::new(),
            behind: HashSet::new(),
            last_removal: None,
            effects: VecDeque::new(),
        }
    }

    pub(super) fn has_entrant(&self, player: PlayerId) -> bool {
        self.by_player.contains_key(&player)
    }

    pub(super) fn verdict(&self, player: PlayerId) -> Option<protocol::Verdict> {
        self.tournament.verdict(*self.by_player.get(&player)?).map(verdict_code)
    }

    pub(super) fn handle_backlog(&mut self, player: PlayerId, is_behind: bool) {
        let Some(&entrant) = self.by_player.get(&player) else { return };
        if is_behind && self.can_play(entrant) {
            self.behind.insert(entrant);
        } else {
            self.behind.remove(&entrant);
        }
    }

    pub(super) fn handle_table_opened(&mut self, pairing: Pairing, game: GameId) {
        self.playing.extend(pairing.entrants.iter().map(|&entrant| (entrant, game)));
        let started = GameInProgress { pairing, fault: None, refused_moves: Vec::new() };
        self.in_progress.insert(game, started);
    }

    /// Their game is over for them, though the others at the table may play on.
    pub(super) fn handle_score(&mut self, player: PlayerId, score: Score) {
        if let Some(&entrant) = self.by_player.get(&player)
            && self.playing.remove(&entrant).is_some()
        {
            self.tournament.handle_score(entrant, score);
        }
    }

    pub(super) fn handle_game_over(&mut self, record: &GameRecord) {
        let Some(game) = self.in_progress.remove(&record.id) else { return };
        let GameInProgress { pairing, fault, refused_moves } = game;
        if fault.is_none() {
            self.last_removal = None;
        }
        let played = PlayedGame::new(pairing.round, record, fault, &refused_moves);
        self.played.entry(pairing.index).or_default().push(played);
        for entrant in &pairing.entrants {
            self.playing.remove(entrant);
        }
        // A table calls it a draw when all of its players have gone, but that must earn no points here.
        let score = |&(_, score)| if record.ending == Ending::Absent { Score::Loss } else { score };
        let scores: Vec<_> = record.seats.iter().map(score).collect();
        self.tournament.handle_result(&pairing, &scores);
    }

    /// Reports the games so far. Those in progress have no result.
    pub(super) fn interrupt(&mut self) {
        if self.phase != Phase::Over {
            self.release_played_games();
            self.end(false, self.final_standings());
        }
    }

    /// Starts the next game or round, or ends the tournament, if it is time.
    pub(super) fn advance(&mut self, now: Time) {
        self.translate_events();
        while let Some(pairing) = self.take_game_that_is_due() {
            self.begin_further_game(pairing);
            self.translate_events();
        }
        while let Some(phase) = self.next_phase(now) {
            self.phase = phase;
            self.translate_events();
        }
    }

    pub(super) fn poll_timeout(&self) -> Option<Time> {
        match self.phase {
            Phase::Over => None,
            Phase::InRound => self.attendance.next_deadline(),
            Phase::Break { until } => earliest([Some(until), self.attendance.next_deadline()]),
            // None of these ends while somebody is awaited.
            Phase::CatchingUp { until }
            | Phase::TooFewPresent { until }
            | Phase::ConfirmingSurvivors { until } => {
                self.attendance.next_deadline().or(Some(until))
            }
        }
    }

    pub(super) fn poll_effect(&mut self) -> Option<Effect> {
        self.effects.pop_front()
    }

    /// As things stand, best first.
    pub(super) fn standings(&self) -> Vec<StandingRow> {
        let row = |rank: Rank| {
            let (entrant, game) = (rank.entrant, self.playing.get(&rank.entrant).copied());
            standing_row(
                Some(rank),
                &self.entrants[entrant].name,
                self.attendance.is_present(entrant),
                game,
            )
        };
        self.tournament.ranking().into_iter().map(row).collect()
    }

    /// If this phase is over, does what comes between it and the next, and returns that.
    fn next_phase(&mut self, now: Time) -> Option<Phase> {
        let catching_up = Phase::CatchingUp { until: now + MAX_CATCH_UP };
        let has_opponents = || self.tournament.still_in().filter(|&id| self.can_play(id)).nth(1);
        match self.phase {
            Phase::InRound if self.tournament.is_between_rounds() => {
                self.release_played_games();
                let has_break = !self.config.break_time.is_zero()
                    && self.tournament.next_round(|_| false) != NextRound::Over;
                let until = now + self.config.break_time;
                Some(if has_break { Phase::Break { until } } else { catching_up })
            }
            Phase::Break { until } if now >= until => Some(catching_up),
            _ if self.attendance.next_deadline().is_some() => None,
            Phase::CatchingUp { until } if self.behind.is_empty() || now >= until => {
                Some(self.try_next_round(now))
            }
            Phase::TooFewPresent { .. } if has_opponents().is_some() => Some(catching_up),
            Phase::TooFewPresent { until } if now >= until => {
                self.remove_the_missing(now);
                Some(catching_up)
            }
            Phase::ConfirmingSurvivors { until }
                if now >= until || self.tournament.still_in().next().is_none() =>
            {
                self.finish();
                Some(Phase::Over)
            }
            _ => None,
        }
    }

    fn try_next_round(&mut self, now: Time) -> Phase {
        match self.tournament.next_round(|entrant| self.attendance.is_present(entrant)) {
            NextRound::Ready(round) => {
                self.tournament.begin_round(&round);
                match round.games.is_empty() {
                    true => Phase::Break { until: now + WALKOVER_ROUND },
                    false => Phase::InRound,
                }
            }
            NextRound::TooFewPresent => Phase::TooFewPresent { until: now + WAIT_FOR_OPPONENT },
            NextRound::Over => {
                let until = self.last_removal.map_or(now, |at| at + SURVIVAL_TIME);
                Phase::ConfirmingSurvivors { until }
            }
        }
    }

    fn take_game_that_is_due(&mut self) -> Option<Pairing> {
        let is_awaited = |&entrant: &EntrantId| self.attendance.is_awaited(entrant);
        let due = self.not_begun.iter().position(|game| !game.entrants.iter().any(is_awaited))?;
        (self.phase == Phase::InRound).then(|| self.not_begun.remove(due))
    }

    /// If one of the pair has gone, it is a walkover.
    fn begin_further_game(&mut self, pairing: Pairing) {
        let score = |&entrant| if self.can_play(entrant) { Score::Win } else { Score::Loss };
        let walkover: Vec<_> = pairing.entrants.iter().map(score).collect();
        match walkover.contains(&Score::Loss) {
            true => self.tournament.handle_result(&pairing, &walkover),
            false => self.book(pairing),
        }
    }

    fn can_play(&self, entrant: EntrantId) -> bool {
        self.tournament.verdict(entrant).is_none() && self.attendance.is_present(entrant)
    }

    fn translate_events(&mut self) {
        while let Some(event) = self.tournament.poll_event() {
            match event {
                Event::Round { number, games } => self.begin_round(number, games),
                Event::Game(pairing) => self.not_begun.push(pairing),
                Event::Verdict(entrant, verdict) => {
                    self.behind.remove(&entrant);
                    self.attendance.stop_waiting_for(entrant);
                    let player = self.entrants[entrant].player;
                    self.effects.push_back(Effect::Verdict(player, verdict_code(verdict)));
                }
            }
        }
    }

    fn begin_round(&mut self, number: u32, games: Vec<Pairing>) {
        let paired: HashSet<_> = games.iter().flat_map(|game| &game.entrants).copied().collect();
        let still_in: Vec<_> = self.tournament.still_in().collect();
        info!("round {number}: {} entrants, {} games", still_in.len(), games.len());
        for entrant in still_in {
            let player = self.entrants[entrant].player;
            let has_bye = self.attendance.is_present(entrant) && !paired.contains(&entrant);
            self.effects.push_back(Effect::Round { player, number, has_bye });
        }
        games.into_iter().for_each(|pairing| self.book(pairing));
    }

    fn book(&mut self, pairing: Pairing) {
        let booking = self.booking_for(&pairing);
        self.effects.push_back(Effect::Book(pairing, booking));
    }

    fn booking_for(&self, pairing: &Pairing) -> Booking {
        let (size, rule) = (self.config.variant.size(), self.config.variant.rule());
        let variant = Variant::new(size, pairing.entrants.len() as u8, rule)
            .expect("a variant stays winnable with fewer players");
        let earlier_games = self.played.get(&pairing.index).map_or(0, Vec::len);
        let opening = self.config.opening_for(pairing, variant, earlier_games);
        let players =
            pairing.entrants.iter().map(|&entrant| self.entrants[entrant].player).collect();
        Booking { players, variant, opening, terms: self.terms, room: None }
    }

    fn release_played_games(&mut self) {
        let games = std::mem::take(&mut self.played).into_values().flatten().collect();
        self.effects.push_back(Effect::Played(games));
    }

    /// The standings go ahead of the verdicts, since a client leaves once it has its verdict.
    fn finish(&mut self) {
        let finalists: HashSet<_> = self.tournament.still_in().collect();
        self.tournament.finish();
        let standings = self.final_standings();
        for (index, row) in standings.rows.iter().enumerate() {
            if finalists.contains(&row.entrant) {
                let own = (index >= LEADERS).then_some(row);
                let rows = standings.rows.iter().take(LEADERS).chain(own).cloned().collect();
                self.effects.push_back(Effect::Standings(self.entrants[row.entrant].player, rows));
            }
        }
        self.translate_events();
        self.end(true, standings);
    }

    fn final_standings(&self) -> Standings {
        self.tournament.standings(self.entrants.iter().map(|entrant| entrant.name.to_string()))
    }

    fn end(&mut self, finished: bool, standings: Standings) {
        self.phase = Phase::Over;
        let summary = Summary {
            format: self.config.format,
            seed: self.config.seed,
            size: self.config.variant.size(),
            win: self.config.variant.rule().to_string(),
            finished,
            rounds: self.tournament.rounds(),
            standings,
        };
        self.effects.push_back(Effect::Over(Outcome::Played(Box::new(summary))));
    }
}

pub(in crate::server) fn verdict_code(verdict: Verdict) -> protocol::Verdict {
    match verdict {
        Verdict::Won => protocol::Verdict::Won,
        Verdict::Lost => protocol::Verdict::Lost,
        Verdict::Removed(_) => protocol::Verdict::Removed,
    }
}
