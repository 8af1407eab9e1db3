//! A tournament: sign-up, rounds and removals. It asks for ordinary tables and is told their
//! results. `spec/tournament.md` has the rules.

mod pairing;
mod report;

use std::{
    collections::{HashMap, VecDeque},
    sync::Arc,
    time::Duration,
};

use serde::Serialize;
use tracing::info;

use self::pairing::Fixture;
pub use self::report::Report;
use super::{GameRecord, Score};
use crate::{
    game::{Game, Rule, Variant},
    protocol::{Name, ToClient, Verdict},
    time::{Time, secs},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Format {
    Knockout,
    RoundRobin,
}

#[derive(Clone, Debug)]
pub struct Config {
    pub format: Format,
    /// Its number of players is the most at one table.
    pub variant: Variant,
    pub signup_time: Duration,
    pub min_entrants: usize,
    pub max_entrants: usize,
    pub games_per_pair: u32,
    pub opening: u16,
    pub seed: u64,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            format: Format::Knockout,
            variant: Variant::new(5, 2, Rule::AtLeast(4)).expect("four in a row fit 5×5"),
            signup_time: secs(30),
            min_entrants: 5,
            max_entrants: 10,
            games_per_pair: 2,
            opening: 0,
            seed: 0,
        }
    }
}

/// What an entrant is removed for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Fault {
    Illegal,
    Late,
    Quit,
    Silent,
}

impl Fault {
    fn word(self) -> &'static str {
        match self {
            Self::Illegal => "illegal-move",
            Self::Late => "late-move",
            Self::Quit => "quit",
            Self::Silent => "silent",
        }
    }
}

pub(super) enum Event {
    Tell(Name, ToClient),
    /// Asks for a table with `names` in turn order.
    Seat {
        fixture: usize,
        names: Vec<Name>,
        game: Game,
    },
    Over(Option<Report>),
}

struct Entrant {
    name: Name,
    verdict: Option<Verdict>,
    fault: Option<Fault>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    SigningUp { until: Time, extended: bool },
    Playing,
    Over,
}

pub(super) struct Tournament {
    config: Config,
    stage: Stage,
    /// In sign-up order. Everything else refers to an entrant by its place here.
    entrants: Vec<Entrant>,
    places: HashMap<Arc<str>, usize>,
    fixtures: Vec<Fixture>,
    round: u32,
    unfinished: usize,
    /// In a knockout, how many began the current round, and who sat it out.
    field: usize,
    bye: Option<usize>,
    events: VecDeque<Event>,
}

impl Tournament {
    pub(super) fn new(now: Time, config: Config) -> Self {
        Self {
            stage: Stage::SigningUp { until: now + config.signup_time, extended: false },
            config,
            entrants: Vec::new(),
            places: HashMap::new(),
            fixtures: Vec::new(),
            round: 0,
            unfinished: 0,
            field: 0,
            bye: None,
            events: VecDeque::new(),
        }
    }

    pub(super) fn is_open(&self) -> bool {
        matches!(self.stage, Stage::SigningUp { .. })
    }

    /// `None` for a stranger; otherwise the entrant's verdict, if it has one yet.
    pub(super) fn standing(&self, name: &Name) -> Option<Option<Verdict>> {
        self.places.get(name.folded()).map(|&place| self.entrants[place].verdict)
    }

    /// Returns whether `name` is an entrant, which a latecomer is not.
    pub(super) fn enter(&mut self, name: &Name) -> bool {
        if self.is_open() && self.standing(name).is_none() {
            self.places.insert(name.folded().clone(), self.entrants.len());
            self.entrants.push(Entrant { name: name.clone(), verdict: None, fault: None });
            info!("{name} signed up ({} of {})", self.entrants.len(), self.config.max_entrants);
            if self.entrants.len() == self.config.max_entrants {
                self.next_round();
            }
        }
        self.standing(name).is_some()
    }

    /// Before the start this only frees the place. Afterwards it counts, once, if they were still in.
    pub(super) fn remove(&mut self, name: &Name, fault: Fault) {
        let Some(&place) = self.places.get(name.folded()) else { return };
        if self.is_open() {
            info!("{name} withdrew");
            self.entrants.remove(place);
            self.places.remove(name.folded());
            self.places.values_mut().filter(|later| **later > place).for_each(|later| *later -= 1);
        } else if self.entrants[place].verdict.is_none() {
            info!("{name} was removed: {}", fault.word());
            self.entrants[place].fault = Some(fault);
            self.pronounce(place, Verdict::Removed);
        }
    }

    pub(super) fn handle_result(&mut self, fixture: usize, record: &GameRecord) {
        self.fixtures[fixture].record = Some(record.clone());
        if self.config.format == Format::Knockout {
            for (place, (_, score)) in
                self.fixtures[fixture].places.clone().into_iter().zip(&record.seats)
            {
                if *score == Score::Loss {
                    self.pronounce(place, Verdict::Lost);
                }
            }
        }
        self.unfinished -= 1;
        if self.unfinished == 0 {
            self.next_round();
        }
    }

    pub(super) fn handle_timeout(&mut self, now: Time) {
        let Stage::SigningUp { until, extended } = self.stage else { return };
        let (count, least) = (self.entrants.len(), self.config.min_entrants);
        if now < until {
        } else if count >= least {
            self.next_round();
        } else if extended {
            self.stage = Stage::Over;
            (0..count).for_each(|place| self.pronounce(place, Verdict::Cancelled));
            self.events.push_back(Event::Over(None));
        } else {
            info!("only {count} of {least} entrants; waiting one more period");
            self.stage =
                Stage::SigningUp { until: until + self.config.signup_time, extended: true };
        }
    }

    pub(super) fn poll_timeout(&self) -> Option<Time> {
        match self.stage {
            Stage::SigningUp { until, .. } => Some(until),
            Stage::Playing | Stage::Over => None,
        }
    }

    pub(super) fn poll_event(&mut self) -> Option<Event> {
        self.events.pop_front()
    }

    fn still_in(&self) -> Vec<usize> {
        (0..self.entrants.len()).filter(|&place| self.entrants[place].verdict.is_none()).collect()
    }

    fn next_round(&mut self) {
        self.stage = Stage::Playing;
        // A round robin can have rounds in which removals have left no game to play.
        while self.unfinished == 0 {
            let still_in = self.still_in();
            let Some(fixtures) = self.pair(&still_in) else { return self.finish() };
            self.round += 1;
            for &place in &still_in {
                let round = ToClient::Round { number: self.round };
                self.events.push_back(Event::Tell(self.entrants[place].name.clone(), round));
            }
            fixtures.into_iter().for_each(|fixture| self.schedule(fixture));
            info!("round {}: {} entrants, {} games", self.round, still_in.len(), self.unfinished);
        }
    }

    /// The next round's games; `None` if the tournament is over.
    fn pair(&mut self, still_in: &[usize]) -> Option<Vec<Fixture>> {
        if self.config.format == Format::RoundRobin {
            return pairing::round_robin(&self.config, self.round + 1, self.entrants.len());
        }
        let field = std::mem::replace(&mut self.field, still_in.len());
        let was_final = self.round >= 1 && field <= self.config.variant.players().into();
        // The field only shrinks, so the same number are the same players.
        let stuck = self.round >= 2 && field == still_in.len();
        if still_in.len() < 2 || was_final || stuck {
            return None;
        }
        Some(pairing::knockout(&self.config, self.round + 1, still_in, &mut self.bye))
    }

    fn schedule(&mut self, fixture: Fixture) {
        let entrants = fixture.places.iter().map(|&place| &self.entrants[place]);
        if entrants.clone().all(|entrant| entrant.fault.is_none()) {
            let names = entrants.map(|entrant| entrant.name.clone()).collect();
            let game = fixture.opening(&self.config);
            self.events.push_back(Event::Seat { fixture: self.fixtures.len(), names, game });
            self.unfinished += 1;
        }
        self.fixtures.push(fixture);
    }

    fn finish(&mut self) {
        self.stage = Stage::Over;
        let (tallies, still_in) = (self.tallies(), self.still_in());
        let best = still_in.iter().map(|&place| tallies[place].points()).max();
        for place in still_in {
            let won =
                self.config.format == Format::Knockout || Some(tallies[place].points()) == best;
            self.pronounce(place, if won { Verdict::Won } else { Verdict::Lost });
        }
        self.events.push_back(Event::Over(Some(self.report())));
    }

    fn pronounce(&mut self, place: usize, verdict: Verdict) {
        let entrant = &mut self.entrants[place];
        if entrant.verdict.is_none() {
            entrant.verdict = Some(verdict);
            self.events
                .push_back(Event::Tell(entrant.name.clone(), ToClient::Tournament { verdict }));
        }
    }
}
