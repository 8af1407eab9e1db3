//! Who is ahead of whom, at any stage of any format.

use std::cmp::Reverse;

use super::{
    field::{EntrantId, Field, Tally},
    pairing::{Format, Rules},
    round_robin, swiss,
};

/// One entrant's place and score. Only a Swiss has tie-breaks; elsewhere they are 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Rank {
    pub entrant: EntrantId,
    /// From 1. Equals share one.
    pub place: u32,
    /// 2 for a win and 1 for a draw. A bye in a Swiss is worth points too, but is not among `wins`.
    pub points: u32,
    /// The opponent's points, added up over the entrant's games.
    pub buchholz: u32,
    /// The opponent's points times the entrant's points from that game, added up over their games.
    pub sonneborn_berger: u32,
    pub wins: u32,
    pub draws: u32,
    pub losses: u32,
}

impl Rank {
    /// What a Swiss or a round robin is decided by. More is better.
    pub(super) fn score(&self) -> [u32; 3] {
        [self.points, self.buchholz, self.sonneborn_berger]
    }
}

/// Best first, with the removed last, and equals in sign-up order.
pub(super) fn ranking(rules: &Rules, field: &Field) -> Vec<Rank> {
    let order = |rank: &Rank| {
        let merit = match rules.format {
            Format::Knockout => [field.out_in_round(rank.entrant).unwrap_or(u32::MAX), 0, 0],
            Format::RoundRobin | Format::Swiss => rank.score(),
        };
        (field.is_removed(rank.entrant), Reverse(merit))
    };
    let mut ranks = scores(rules, field);
    ranks.sort_by_key(order);
    let mut place = 1;
    for equals in ranks.chunk_by_mut(|a, b| order(a) == order(b)) {
        equals.iter_mut().for_each(|rank| rank.place = place);
        place += equals.len() as u32;
    }
    ranks
}

/// Everyone's rank but for its place, in sign-up order.
pub(super) fn scores(rules: &Rules, field: &Field) -> Vec<Rank> {
    let tallies = match rules.format {
        Format::RoundRobin => round_robin::tallies(rules, field),
        Format::Knockout | Format::Swiss => {
            (0..field.size()).map(|entrant| field.results(entrant)).collect()
        }
    };
    let score = |(entrant, tally): (EntrantId, Tally)| {
        let Tally { wins, draws, losses } = tally;
        let [points, buchholz, sonneborn_berger] = match rules.format {
            Format::Swiss => swiss_score(rules, field, entrant),
            Format::Knockout | Format::RoundRobin => [tally.points(), 0, 0],
        };
        Rank { entrant, place: 0, points, buchholz, sonneborn_berger, wins, draws, losses }
    };
    tallies.into_iter().enumerate().map(score).collect()
}

/// Points, Buchholz and Sonneborn-Berger.
fn swiss_score(rules: &Rules, field: &Field, entrant: EntrantId) -> [u32; 3] {
    let (mut buchholz, mut sonneborn_berger) = (0, 0);
    for (opponent, results) in field.results_by_opponent(entrant) {
        let strength = u64::from(swiss::points(rules, field, opponent));
        buchholz += strength * u64::from(results.games());
        sonneborn_berger += strength * u64::from(results.points());
    }
    let capped = |sum: u64| u32::try_from(sum).unwrap_or(u32::MAX);
    [swiss::points(rules, field, entrant), capped(buchholz), capped(sonneborn_berger)]
}
