//! The tournaments that a host has created, which run beside casual play. `spec/hosted.md` has the
//! rules. Uses `tournament`, and `table`'s plain types.
//!
//! Entrants are kept by name, since they outlast any connection and any run of the server. Whoever
//! calls for a decision says who is there at that moment, in a [`RollCall`].

mod attendance;
mod conductor;
mod contest;
mod effect;
mod error;
mod log;
mod step;
mod views;

use std::{
    collections::{BTreeMap, HashMap, VecDeque},
    sync::Arc,
    time::Duration,
};

use rand::RngExt;
use tracing::{error, info};

pub use self::{
    attendance::{Attendee, RollCall},
    effect::{Effect, News},
    error::HostedError,
};
use self::{conductor::Conductor, contest::Contest, step::Head};
use super::{
    ids::{Epoch, PlayerId, TournamentId},
    store::{TournamentChanges, TournamentRow},
    table::{GameRecord, Terms},
};
use crate::{
    game::Variant,
    net::Rng,
    protocol::{
        EntrantGame, Farewell, GameId, Name, StandingRow, TournamentSettings, TournamentStatus,
    },
    time::{Time, Timers},
};

/// With those that have ended, of which the oldest is dropped to make room.
const MAX_TOURNAMENTS: usize = 1000;

/// What every tournament takes from the server's own settings.
#[derive(Clone, Copy, Debug)]
pub struct Defaults {
    /// Those of a casual game.
    pub terms: Terms,
    pub rejoin_time: Duration,
    pub restore_time: Duration,
}

pub struct Hosted {
    defaults: Defaults,
    rng: Rng,
    /// Oldest first.
    tournaments: BTreeMap<TournamentId, Conductor>,
    next_id: TournamentId,
    /// By folded code.
    by_code: HashMap<Arc<str>, TournamentId>,
    /// The games in progress.
    by_game: HashMap<GameId, TournamentId>,
    timers: Timers<TournamentId>,
    unstored: TournamentChanges,
    effects: VecDeque<Effect>,
}

impl Hosted {
    pub fn new(defaults: Defaults, rng: Rng) -> Self {
        Self {
            defaults,
            rng,
            tournaments: BTreeMap::new(),
            next_id: TournamentId(0),
            by_code: HashMap::new(),
            by_game: HashMap::new(),
            timers: Timers::default(),
            unstored: TournamentChanges::default(),
            effects: VecDeque::new(),
        }
    }

    /// Takes in what an earlier run stored. Restore its games next, and then call [`Self::resume`].
    pub fn restore(&mut self, now: Time, rows: &[TournamentRow]) {
        self.next_id = TournamentId(rows.last().map_or(0, |row| row.tournament.saturating_add(1)));
        self.adopt(now, rows);
    }

    /// Gives new tournaments ids that no other server of a cluster uses.
    pub fn number_for(&mut self, Epoch(epoch): Epoch) {
        self.next_id = TournamentId(epoch << u32::BITS);
    }

    /// As [`Self::restore`], for the tournaments of a server that has died.
    pub fn adopt(&mut self, now: Time, rows: &[TournamentRow]) {
        for rows in rows.chunk_by(|a, b| a.tournament == b.tournament) {
            let id = TournamentId(rows[0].tournament);
            match log::replay(rows) {
                Ok(contest) => {
                    self.by_game.extend(contest.games_in_progress().map(|game| (game, id)));
                    self.insert(id, Conductor::after_restart(now, id, contest, self.defaults));
                }
                // Its rows stay in the store, where somebody may yet mend them.
                Err(why) => error!("tournament {} in the store is lost, since {why}", id.0),
            }
        }
    }

    /// Each game that has not outlived the restart is to be played again.
    pub fn resume(&mut self, now: Time, is_in_progress: impl Fn(GameId) -> bool) {
        let mut lost: Vec<_> = self.by_game.keys().copied().collect();
        lost.retain(|&game| !is_in_progress(game));
        lost.sort();
        for game in lost {
            self.update_by_game(game, |conductor| conductor.handle_game_lost(now, game));
        }
    }

    /// A tournament that has ended gives up its code, and is known as `CODE.1`, `CODE.2` and so on.
    pub fn create(
        &mut self,
        now: Time,
        code: Name,
        settings: TournamentSettings,
    ) -> Result<(), HostedError> {
        settings.check()?;
        let namesake = self.by_code.get(code.folded()).copied();
        if namesake.is_some_and(|id| !self.tournaments[&id].contest().has_ended()) {
            return Err(HostedError::CodeInUse(code));
        }
        self.make_room()?;
        if let Some(id) = self.by_code.remove(code.folded()) {
            self.file_away(id);
        }
        info!("tournament {code} is open: {}, {}", settings.format.word(), settings.variant);
        let head = Head { code, settings, seed: self.rng.random(), entrants: Vec::new() };
        let id = self.next_id;
        self.next_id = TournamentId(id.0.saturating_add(1));
        self.insert(id, Conductor::new(now, id, Contest::new(head), self.defaults));
        self.update(id, Conductor::mark_head_changed);
        Ok(())
    }

    pub fn start(&mut self, now: Time, code: &str) -> Result<(), HostedError> {
        let id = self.named(code)?;
        self.update(id, |conductor| conductor.start(now)).expect("it has just been found")
    }

    /// Games in progress are played out, and do not count.
    pub fn cancel(&mut self, now: Time, code: &str) -> Result<(), HostedError> {
        let id = self.named(code)?;
        self.update(id, |conductor| conductor.cancel(now)).expect("it has just been found")
    }

    /// Whether this name may enter or come back.
    pub fn check_entry(&self, id: TournamentId, name: &Name) -> Result<(), Farewell> {
        let admits = self.contest(id).is_some_and(|contest| contest.admits(name));
        admits.then_some(()).ok_or(Farewell::SignupClosed)
    }

    /// Entering twice changes nothing. Follow it with [`Self::greet`].
    pub fn enter(&mut self, now: Time, id: TournamentId, name: &Name) -> Result<(), Farewell> {
        self.check_entry(id, name)?;
        self.update(id, |conductor| conductor.enter(now, name));
        Ok(())
    }

    /// Tells an entrant who has just come, or come back, how things stand.
    pub fn greet(&mut self, now: Time, id: TournamentId, player: PlayerId, roll: &RollCall) {
        self.update(id, |conductor| conductor.greet(now, player, roll));
    }

    /// They have chosen to go, so nothing waits for them.
    pub fn leave(&mut self, now: Time, id: TournamentId, name: &Name) {
        self.update(id, |conductor| conductor.leave(now, name));
    }

    /// One of its entrants may have dropped out or returned.
    pub fn handle_attendance_changed(&mut self, now: Time, id: TournamentId) {
        self.update(id, |conductor| conductor.schedule_news(now));
    }

    /// The answer to an [`Effect::Book`].
    pub fn handle_table_opened(
        &mut self,
        now: Time,
        id: TournamentId,
        fixture: usize,
        game: GameId,
    ) {
        self.by_game.insert(game, id);
        self.update(id, |conductor| conductor.handle_table_opened(now, fixture, game));
    }

    pub fn handle_game_over(&mut self, now: Time, record: &GameRecord) {
        let scores = || record.seats.iter().map(|&(_, score)| score).collect();
        self.update_by_game(record.id, |conductor| {
            conductor.handle_game_over(now, record.id, scores())
        });
    }

    pub fn handle_game_aborted(&mut self, now: Time, game: GameId) {
        self.update_by_game(game, |conductor| conductor.handle_game_aborted(now, game));
    }

    pub fn rename(&mut self, old: &Name, new: &Name) {
        for id in self.entered_by(old) {
            self.update(id, |conductor| conductor.rename(old, new));
        }
    }

    /// Takes them out of every tournament that has not ended. The games that they played stand.
    pub fn ban(&mut self, now: Time, name: &Name) {
        for id in self.entered_by(name) {
            self.update(id, |conductor| conductor.ban(now, name));
        }
    }

    /// A tournament whose timer has gone off. Give it to [`Self::advance`].
    pub fn poll_due(&mut self, now: Time) -> Option<TournamentId> {
        let id = self.timers.pop_due(now)?;
        self.tournaments.get_mut(&id)?.timer = None;
        Some(id)
    }

    pub fn advance(&mut self, now: Time, id: TournamentId, roll: &RollCall) {
        self.update(id, |conductor| conductor.advance(now, roll));
    }

    pub fn poll_timeout(&self) -> Option<Time> {
        self.timers.next()
    }

    pub fn poll_effect(&mut self) -> Option<Effect> {
        self.effects.pop_front()
    }

    pub fn has_unstored_changes(&self) -> bool {
        !self.unstored.is_empty()
    }

    pub fn take_unstored_changes(&mut self) -> TournamentChanges {
        std::mem::take(&mut self.unstored)
    }

    /// `code` is as it was typed.
    pub fn named(&self, code: &str) -> Result<TournamentId, HostedError> {
        let id = self.by_code.get(Name::fold(code).as_str()).copied();
        id.ok_or_else(|| HostedError::no_tournament(code))
    }

    pub fn has_code(&self, folded: &str) -> bool {
        self.by_code.contains_key(folded)
    }

    /// Oldest first.
    pub fn codes(&self) -> impl Iterator<Item = &Name> {
        self.tournaments.values().map(|conductor| conductor.contest().code())
    }

    pub fn has_ended(&self, id: TournamentId) -> bool {
        self.contest(id).is_none_or(Contest::has_ended)
    }

    pub fn tournament_of_game(&self, game: GameId) -> Option<TournamentId> {
        self.by_game.get(&game).copied()
    }

    pub fn code(&self, id: TournamentId) -> Option<&Name> {
        self.contest(id).map(Contest::code)
    }

    pub fn variant(&self, id: TournamentId) -> Option<Variant> {
        Some(self.contest(id)?.settings().variant)
    }

    /// In order of entry, which is the order of a [`RollCall`].
    pub fn entrants(&self, id: TournamentId) -> &[Name] {
        self.contest(id).map_or(&[], Contest::entrants)
    }

    pub fn has_entrant(&self, id: TournamentId, name: &Name) -> bool {
        self.contest(id).is_some_and(|contest| contest.entrant(name).is_some())
    }

    /// In any tournament.
    pub fn is_entered(&self, name: &Name) -> bool {
        !self.entered_by(name).is_empty()
    }

    /// Whether any tournament's standings have the name as it is spelled.
    pub fn shows(&self, name: &Name) -> bool {
        let mut entrants = self.entered_by(name).into_iter().flat_map(|id| self.entrants(id));
        entrants.any(|entrant| entrant.shown() == name.shown())
    }

    pub fn is_in_sign_up(&self, id: TournamentId) -> bool {
        self.contest(id).is_some_and(Contest::is_in_sign_up)
    }

    /// Whether it has begun, and may call this player to a game at any moment.
    pub fn may_call_on(&self, id: TournamentId, name: &Name) -> bool {
        self.contest(id).is_some_and(|contest| {
            contest.entrant(name).is_some_and(|entrant| contest.is_still_in(entrant))
        })
    }

    /// Those that have not ended, oldest first, and then the others, newest first.
    pub fn statuses(&self, now: Time) -> impl Iterator<Item = TournamentStatus> {
        let all = || self.tournaments.values();
        let open = all().filter(|conductor| !conductor.contest().has_ended());
        let ended = all().rev().filter(|conductor| conductor.contest().has_ended());
        open.chain(ended).map(move |conductor| conductor.status(now))
    }

    pub fn standings(
        &self,
        now: Time,
        id: TournamentId,
        roll: &RollCall,
    ) -> Option<(TournamentStatus, Vec<StandingRow>)> {
        let conductor = self.tournaments.get(&id)?;
        let rows = views::standings(conductor.contest(), roll).into_iter().map(|(_, row)| row);
        Some((conductor.status(now), rows.collect()))
    }

    /// One entrant's row of the crosstable. `name` is as the standings show it.
    pub fn results(&self, id: TournamentId, name: &str) -> Vec<EntrantGame> {
        self.contest(id).map_or_else(Vec::new, |contest| views::results(contest, name))
    }

    /// Every entrant's results, in the order of the standings.
    pub fn crosstable(&self, id: TournamentId) -> Vec<Vec<EntrantGame>> {
        self.contest(id).map_or_else(Vec::new, views::crosstable)
    }

    fn contest(&self, id: TournamentId) -> Option<&Contest> {
        self.tournaments.get(&id).map(Conductor::contest)
    }

    fn entered_by(&self, name: &Name) -> Vec<TournamentId> {
        self.tournaments.keys().copied().filter(|&id| self.has_entrant(id, name)).collect()
    }

    fn insert(&mut self, id: TournamentId, conductor: Conductor) {
        self.by_code.insert(conductor.contest().code().folded().clone(), id);
        self.tournaments.insert(id, conductor);
        self.update(id, |_| ());
    }

    fn make_room(&mut self) -> Result<(), HostedError> {
        if self.tournaments.len() < MAX_TOURNAMENTS {
            return Ok(());
        }
        let oldest = self.tournaments.iter().find(|(_, other)| other.contest().has_ended());
        let id = *oldest.ok_or(HostedError::TooMany(MAX_TOURNAMENTS))?.0;
        let conductor = self.tournaments.remove(&id).expect("it has just been found");
        self.by_code.remove(conductor.contest().code().folded());
        self.timers.cancel(id, conductor.timer);
        self.unstored.remove(id.0);
        Ok(())
    }

    fn file_away(&mut self, id: TournamentId) {
        let old = self.tournaments[&id].contest().code();
        // A long code loses its end, so that the new one can still be typed.
        let numbered = |number: u32| {
            let ends = (0..=old.shown().len()).rev();
            let mut stems = ends.filter_map(|end| old.shown().get(..end));
            stems.find_map(|stem| format!("{stem}.{number}").parse::<Name>().ok())
        };
        let is_free = |code: &Name| !self.by_code.contains_key(code.folded());
        let code =
            (1..).filter_map(numbered).find(is_free).expect("there are only so many tournaments");
        info!("the earlier tournament {old} is now {code}");
        self.by_code.insert(code.folded().clone(), id);
        self.update(id, |conductor| conductor.change_code(code));
    }

    /// For a game that is no longer in progress. It does nothing if that was not a tournament's.
    fn update_by_game(&mut self, game: GameId, change: impl FnOnce(&mut Conductor)) {
        if let Some(id) = self.by_game.remove(&game) {
            self.update(id, change);
        }
    }

    /// Changes one tournament, and gathers what follows. `None` if it has been dropped.
    fn update<T>(
        &mut self,
        id: TournamentId,
        change: impl FnOnce(&mut Conductor) -> T,
    ) -> Option<T> {
        let conductor = self.tournaments.get_mut(&id)?;
        let result = change(conductor);
        self.effects.extend(conductor.drain_effects());
        conductor.drain_rows().for_each(|row| self.unstored.put(row));
        let deadline = conductor.poll_timeout();
        self.timers.arm(id, &mut conductor.timer, deadline);
        Some(result)
    }
}
