//! All of one hosted tournament that outlives a restart. After the start it changes only by
//! [`Step`]s, so the same steps give the same tournament. It knows nothing of time, or of who is there.

use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
};

use super::step::{Head, Step};
use crate::{
    protocol::{GameId, Name, TournamentFormat, TournamentSettings, Verdict},
    score::Score,
    server::one_shot::verdict_code,
    tournament::{
        EntrantId, Event, Fault, Format, OnDraw, Pairing, Round, Rules, Seating, Tournament,
        Walkover,
    },
};

const MAX_ENTRANTS: usize = 1000;
/// Everyone meets everyone, so the games grow with the square of this.
const MAX_ROUND_ROBIN_ENTRANTS: usize = 100;

/// A game of the current round that has no result yet.
#[derive(Clone, Debug)]
pub(super) struct Fixture {
    pub pairing: Pairing,
    /// `None` until its players have sat down.
    pub game: Option<GameId>,
}

/// One of an entrant's results.
#[derive(Clone, Debug)]
pub(super) struct Played {
    pub round: u32,
    pub game: Option<GameId>,
    /// Empty for a bye.
    pub opponents: Vec<EntrantId>,
    pub score: Score,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum End {
    Finished,
    Cancelled,
}

/// A step that cannot follow from the steps before it.
#[derive(Debug)]
pub(super) struct OutOfSequence;

pub(super) struct Contest {
    head: Head,
    by_name: HashMap<Arc<str>, EntrantId>,
    /// `None` before the start.
    tournament: Option<Tournament>,
    end: Option<End>,
    steps: u32,
    /// The latest to have begun, or 0.
    round: u32,
    /// By their place in the round.
    fixtures: BTreeMap<usize, Fixture>,
    /// By entrant, for each who has joined the `tournament`: their results, oldest first.
    results: Vec<Vec<Played>>,
}

impl Contest {
    pub(super) fn new(head: Head) -> Self {
        Self {
            by_name: index_by_name(&head.entrants),
            head,
            tournament: None,
            end: None,
            steps: 0,
            round: 0,
            fixtures: BTreeMap::new(),
            results: Vec::new(),
        }
    }

    /// After the start, [`Step::Joined`] must follow.
    pub(super) fn add_entrant(&mut self, name: &Name) {
        self.by_name.insert(name.folded().clone(), self.head.entrants.len());
        self.head.entrants.push(name.clone());
    }

    /// Only before the start, since those after them move up.
    pub(super) fn remove_entrant(&mut self, entrant: EntrantId) {
        self.head.entrants.remove(entrant);
        self.by_name = index_by_name(&self.head.entrants);
    }

    pub(super) fn rename_entrant(&mut self, entrant: EntrantId, name: &Name) {
        self.head.entrants[entrant] = name.clone();
        self.by_name = index_by_name(&self.head.entrants);
    }

    pub(super) fn change_code(&mut self, code: Name) {
        self.head.code = code;
    }

    /// For a game that will have no result. Its fixture is to be played again.
    pub(super) fn unseat(&mut self, fixture: usize) {
        self.fixtures.entry(fixture).and_modify(|fixture| fixture.game = None);
    }

    /// It checks each step, since one may come from a file. One that fails changes nothing.
    pub(super) fn apply(&mut self, step: &Step) -> Result<(), OutOfSequence> {
        let listed = self.head.entrants.len();
        match (step, &mut self.tournament) {
            _ if self.end.is_some() => return Err(OutOfSequence),
            (&Step::Began { entrants }, None) if (2..=listed).contains(&entrants) => {
                self.tournament = Some(Tournament::new(rules(&self.head), entrants));
                self.results = vec![Vec::new(); entrants];
            }
            (Step::Joined, Some(tournament))
                if self.results.len() < listed
                    && self.head.settings.format == TournamentFormat::Swiss =>
            {
                tournament.add_entrant();
                self.results.push(Vec::new());
            }
            (Step::Round(round), Some(tournament))
                if self.fixtures.is_empty() && tournament.can_begin(round) =>
            {
                tournament.begin_round(round);
                self.note_round(round);
            }
            (&Step::Seated { fixture, game }, _) => {
                self.fixtures.get_mut(&fixture).ok_or(OutOfSequence)?.game = Some(game);
            }
            (Step::Result { fixture, game, scores }, Some(tournament)) => {
                let pairing = self.fixtures.get(fixture).map(|fixture| fixture.pairing.clone());
                let pairing = pairing.filter(|pairing| pairing.entrants.len() == scores.len());
                let pairing = pairing.ok_or(OutOfSequence)?;
                self.fixtures.remove(fixture);
                tournament.handle_result(&pairing, scores);
                self.note_result(&pairing.entrants, *game, scores);
            }
            (&Step::Banned(entrant), Some(tournament)) if entrant < self.results.len() => {
                tournament.handle_fault(entrant, Fault::Banned);
            }
            (Step::Finished, Some(tournament)) if self.fixtures.is_empty() => {
                tournament.finish();
                self.end = Some(End::Finished);
            }
            (Step::Cancelled, _) => {
                self.fixtures.clear();
                self.end = Some(End::Cancelled);
            }
            _ => return Err(OutOfSequence),
        }
        self.steps += 1;
        self.take_new_fixtures();
        Ok(())
    }

    /// Whether the steps account for every entrant in the head.
    pub(super) fn is_whole(&self) -> bool {
        self.tournament.is_none() || self.results.len() == self.head.entrants.len()
    }

    pub(super) fn head(&self) -> &Head {
        &self.head
    }

    pub(super) fn code(&self) -> &Name {
        &self.head.code
    }

    pub(super) fn settings(&self) -> &TournamentSettings {
        &self.head.settings
    }

    pub(super) fn entrants(&self) -> &[Name] {
        &self.head.entrants
    }

    pub(super) fn entrant(&self, name: &Name) -> Option<EntrantId> {
        self.by_name.get(name.folded()).copied()
    }

    pub(super) fn tournament(&self) -> Option<&Tournament> {
        self.tournament.as_ref()
    }

    pub(super) fn steps(&self) -> u32 {
        self.steps
    }

    pub(super) fn round(&self) -> u32 {
        self.round
    }

    pub(super) fn end(&self) -> Option<End> {
        self.end
    }

    pub(super) fn has_ended(&self) -> bool {
        self.end.is_some()
    }

    pub(super) fn is_in_sign_up(&self) -> bool {
        self.tournament.is_none() && self.end.is_none()
    }

    pub(super) fn is_running(&self) -> bool {
        self.tournament.is_some() && self.end.is_none()
    }

    pub(super) fn fixtures(&self) -> &BTreeMap<usize, Fixture> {
        &self.fixtures
    }

    pub(super) fn fixture_of_game(&self, game: GameId) -> Option<usize> {
        let found = self.fixtures.iter().find(|(_, fixture)| fixture.game == Some(game));
        found.map(|(&index, _)| index)
    }

    pub(super) fn games_in_progress(&self) -> impl Iterator<Item = GameId> {
        self.fixtures.values().filter_map(|fixture| fixture.game)
    }

    pub(super) fn results(&self, entrant: EntrantId) -> &[Played] {
        self.results.get(entrant).map_or(&[], Vec::as_slice)
    }

    /// `None` until it is over for them.
    pub(super) fn verdict(&self, entrant: EntrantId) -> Option<Verdict> {
        let earned = self.tournament.as_ref().and_then(|tournament| tournament.verdict(entrant));
        let cancelled = (self.end == Some(End::Cancelled)).then_some(Verdict::Cancelled);
        earned.map(verdict_code).or(cancelled)
    }

    /// Whether it has begun, and is not over for this entrant.
    pub(super) fn is_still_in(&self, entrant: EntrantId) -> bool {
        self.is_running() && self.verdict(entrant).is_none()
    }

    /// An entrant may always come back.
    pub(super) fn admits(&self, name: &Name) -> bool {
        let format = self.head.settings.format;
        let limit = match format {
            TournamentFormat::RoundRobin => MAX_ROUND_ROBIN_ENTRANTS,
            _ => MAX_ENTRANTS,
        };
        let has_a_round_to_come = self.tournament.as_ref().is_none_or(|tournament| {
            format == TournamentFormat::Swiss && self.round < tournament.planned_rounds()
        });
        let has_room = self.head.entrants.len() < limit;
        self.entrant(name).is_some() || (self.end.is_none() && has_a_round_to_come && has_room)
    }

    fn note_round(&mut self, round: &Round) {
        self.round = round.number;
        for &entrant in &round.byes {
            self.note_result(&[entrant], None, &[Score::Win]);
        }
        for Walkover { entrants, scores } in &round.walkovers {
            self.note_result(entrants, None, scores);
        }
    }

    fn note_result(&mut self, entrants: &[EntrantId], game: Option<GameId>, scores: &[Score]) {
        for (&entrant, &score) in entrants.iter().zip(scores) {
            let opponents = entrants.iter().copied().filter(|&other| other != entrant).collect();
            self.results[entrant].push(Played { round: self.round, game, opponents, score });
        }
    }

    fn take_new_fixtures(&mut self) {
        while let Some(event) = self.tournament.as_mut().and_then(Tournament::poll_event) {
            let pairings = match event {
                Event::Round { games, .. } => games,
                Event::Game(pairing) => vec![pairing],
                Event::Verdict(..) => continue,
            };
            let unseated = |pairing: Pairing| (pairing.index, Fixture { pairing, game: None });
            self.fixtures.extend(pairings.into_iter().map(unseated));
        }
    }
}

/// What [`Tournament`] needs to know of a host's settings.
pub(super) fn rules(Head { settings, seed, .. }: &Head) -> Rules {
    let (format, usual_games_per_pair) = match settings.format {
        TournamentFormat::RoundRobin => (Format::RoundRobin, 2),
        TournamentFormat::Knockout => (Format::Knockout, 1),
        TournamentFormat::Swiss | TournamentFormat::Other(_) => (Format::Swiss, 1),
    };
    Rules {
        format,
        per_game: settings.variant.players().into(),
        seating: Seating::Shuffled,
        games_per_pair: settings.games_per_pair.unwrap_or(usual_games_per_pair),
        rounds: settings.rounds,
        on_draw: OnDraw::Replay,
        seed: *seed,
    }
}

fn index_by_name(entrants: &[Name]) -> HashMap<Arc<str>, EntrantId> {
    entrants.iter().map(|name| name.folded().clone()).zip(0..).collect()
}
