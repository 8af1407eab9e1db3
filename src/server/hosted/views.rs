//! A tournament as its entrants and its host are shown it.

use std::time::Duration;

use super::{
    attendance::RollCall,
    contest::{Contest, End, Fixture, rules},
    effect::News,
};
use crate::{
    protocol::{
        Assignment, EntrantGame, Part, Stage, StandingRow, TournamentFormat, TournamentStatus,
        Verdict,
    },
    server::standing_row::standing_row,
    tournament::{EntrantId, Tournament},
};

/// How many rows of the standings come with the news. A class fits, and a thousand entrants are not
/// each sent a thousand rows.
const LEADERS: usize = 50;

pub(super) fn status(contest: &Contest, break_left: Duration) -> TournamentStatus {
    let stage = match contest.end() {
        Some(End::Finished) => Stage::Finished,
        Some(End::Cancelled) => Stage::Cancelled,
        None if contest.is_in_sign_up() => Stage::SignUp,
        None if contest.fixtures().is_empty() => Stage::Break,
        None => Stage::Round,
    };
    let settings = contest.settings();
    let rounds = match contest.tournament() {
        _ if stage == Stage::Finished => contest.round(),
        Some(tournament) => tournament.planned_rounds(),
        None => rules(contest.head()).rounds.unwrap_or(0),
    };
    TournamentStatus {
        code: contest.code().to_string(),
        format: settings.format,
        variant: settings.variant,
        stage,
        round: contest.round(),
        rounds,
        entrants: contest.entrants().len() as u32,
        games_left: contest.fixtures().len() as u32,
        break_ms: if stage == Stage::Break { break_left.as_millis() as u32 } else { 0 },
    }
}

/// Best first, or in order of entry before the start.
pub(super) fn standings(contest: &Contest, roll: &RollCall) -> Vec<(EntrantId, StandingRow)> {
    let fixtures = fixtures_by_entrant(contest);
    let row = |entrant: EntrantId, rank| {
        let game = fixtures[entrant].and_then(|fixture| fixture.game);
        (entrant, standing_row(rank, &contest.entrants()[entrant], roll.is_present(entrant), game))
    };
    match contest.tournament().map(Tournament::ranking) {
        Some(ranking) => ranking.into_iter().map(|rank| row(rank.entrant, Some(rank))).collect(),
        None => (0..contest.entrants().len()).map(|entrant| row(entrant, None)).collect(),
    }
}

pub(super) fn results(contest: &Contest, shown_name: &str) -> Vec<EntrantGame> {
    let entrant = contest.entrants().iter().position(|name| &**name.shown() == shown_name);
    entrant.map_or_else(Vec::new, |entrant| results_of(contest, entrant))
}

/// In the order of the standings, and so empty for each entrant before the start.
pub(super) fn crosstable(contest: &Contest) -> Vec<Vec<EntrantGame>> {
    let Some(tournament) = contest.tournament() else {
        return vec![Vec::new(); contest.entrants().len()];
    };
    tournament.ranking().into_iter().map(|rank| results_of(contest, rank.entrant)).collect()
}

fn results_of(contest: &Contest, entrant: EntrantId) -> Vec<EntrantGame> {
    let played = contest.results(entrant);
    // Everyone sits out as often as the others in a round robin, so that is no result.
    let counts_byes = contest.settings().format != TournamentFormat::RoundRobin;
    let counted = played.iter().filter(|played| counts_byes || !played.opponents.is_empty());
    let games = counted.map(|played| EntrantGame {
        round: played.round,
        game: played.game,
        opponents: names(contest, played.opponents.iter().copied()),
        score: played.score,
    });
    games.collect()
}

/// How things stand at one moment, worked out once for all the entrants.
pub(super) struct NewsSnapshot<'a> {
    contest: &'a Contest,
    pub status: TournamentStatus,
    fixtures: Vec<Option<&'a Fixture>>,
    rows: Vec<StandingRow>,
    /// By entrant: an index into `rows`.
    positions: Vec<usize>,
}

impl<'a> NewsSnapshot<'a> {
    pub(super) fn new(contest: &'a Contest, status: TournamentStatus, roll: &RollCall) -> Self {
        let (order, rows): (Vec<_>, Vec<_>) = standings(contest, roll).into_iter().unzip();
        let mut positions = vec![0; order.len()];
        for (position, entrant) in order.into_iter().enumerate() {
            positions[entrant] = position;
        }
        Self { contest, status, fixtures: fixtures_by_entrant(contest), rows, positions }
    }

    pub(super) fn news_for(&self, entrant: EntrantId) -> News {
        let position = self.positions[entrant];
        let own = &self.rows[position];
        let rows = self.rows.iter().take(LEADERS).chain((position >= LEADERS).then_some(own));
        News {
            status: self.status.clone(),
            assignment: self.assignment(entrant),
            rows: rows.cloned().collect(),
            place: own.place,
        }
    }

    pub(super) fn assignment(&self, entrant: EntrantId) -> Assignment {
        let contest = self.contest;
        let is_out = match contest.verdict(entrant) {
            Some(Verdict::Lost) => !contest.has_ended(),
            verdict => verdict == Some(Verdict::Removed),
        };
        let latest = contest.results(entrant).last();
        let (part, opponents) = match (self.fixtures[entrant], latest) {
            (Some(fixture), _) => (Part::Playing, &fixture.pairing.entrants[..]),
            _ if is_out => (Part::Out, &[][..]),
            (None, Some(played)) if played.round == contest.round() => {
                let part = if played.opponents.is_empty() { Part::Bye } else { Part::Played };
                (part, &played.opponents[..])
            }
            (None, _) => (Part::Waiting, &[][..]),
        };
        let others = opponents.iter().copied().filter(|&other| other != entrant);
        Assignment { part, opponents: names(contest, others) }
    }
}

fn fixtures_by_entrant(contest: &Contest) -> Vec<Option<&Fixture>> {
    let mut by_entrant = vec![None; contest.entrants().len()];
    for fixture in contest.fixtures().values() {
        fixture.pairing.entrants.iter().for_each(|&entrant| by_entrant[entrant] = Some(fixture));
    }
    by_entrant
}

fn names(contest: &Contest, entrants: impl Iterator<Item = EntrantId>) -> Vec<String> {
    entrants.map(|entrant| contest.entrants()[entrant].to_string()).collect()
}
