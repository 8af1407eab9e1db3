//! Who plays whom, with which marks and from which opening. All of it follows from the seed.

use rand::{SeedableRng, seq::SliceRandom};

use super::Config;
use crate::{
    game::{Game, Variant},
    net::Rng,
    server::GameRecord,
};

pub(super) struct Fixture {
    pub round: u32,
    /// The entrants, in turn order.
    pub places: Vec<usize>,
    /// `None` until it has been played, and for good if a removal made that pointless.
    pub record: Option<GameRecord>,
    opening_seed: [u8; 32],
}

impl Fixture {
    /// The game after its opening moves, none of which ends it.
    pub(super) fn opening(&self, config: &Config) -> Game {
        let variant =
            Variant::new(config.variant.size(), self.places.len() as u8, config.variant.rule());
        let mut game = Game::new(variant.expect("fewer players have more moves each"));
        let mut cells: Vec<_> = game.board().cells().collect();
        cells.shuffle(&mut Rng::from_seed(self.opening_seed));
        for cell in cells {
            let due = game.moves().len() < config.opening.into();
            let Some(mark) = game.mover().filter(|_| due) else { break };
            let mut next = game.clone();
            if next.play(mark, cell).is_ok() && next.outcome().is_none() {
                game = next;
            }
        }
        game
    }
}

/// A seed for one purpose, so that no draw depends on the order in which games end.
fn seed(config: &Config, purpose: [u64; 3]) -> [u8; 32] {
    let words = [config.seed, purpose[0], purpose[1], purpose[2]].map(u64::to_le_bytes);
    words.as_flattened().try_into().expect("four words make a seed")
}

/// Fills tables in sign-up order. `bye` is who sat out the last round, and then who sits out this.
pub(super) fn knockout(
    config: &Config,
    round: u32,
    field: &[usize],
    bye: &mut Option<usize>,
) -> Vec<Fixture> {
    let per_table = usize::from(config.variant.players());
    let odd_one_out = per_table == 2 && field.len() % 2 == 1;
    *bye = field.iter().rev().copied().find(|&place| odd_one_out && Some(place) != *bye);
    let field: Vec<usize> = field.iter().copied().filter(|&place| Some(place) != *bye).collect();
    let (mut rest, mut fixtures) = (&field[..], Vec::new());
    while !rest.is_empty() {
        // The last table but one gives up a player if the last would have only one.
        let count =
            if rest.len() == per_table + 1 { per_table - 1 } else { per_table.min(rest.len()) };
        let (table, others) = rest.split_at(count);
        let stream = |what| seed(config, [what, round.into(), fixtures.len() as u64]);
        let mut places = table.to_vec();
        places.shuffle(&mut Rng::from_seed(stream(0)));
        fixtures.push(Fixture { round, places, record: None, opening_seed: stream(1) });
        rest = others;
    }
    fixtures
}

/// The circle method, with each pair's games in consecutive rounds. `None` after the last round.
pub(super) fn round_robin(config: &Config, round: u32, entrants: usize) -> Option<Vec<Fixture>> {
    let (turn, game) =
        (((round - 1) / config.games_per_pair) as usize, (round - 1) % config.games_per_pair);
    // One more entrant stays at the circle's centre. With an odd field that one is nobody.
    let circle = entrants.next_multiple_of(2) - 1;
    if turn >= circle {
        return None;
    }
    let pair = |step: usize| match step {
        0 => [turn, circle],
        _ => [(turn + step) % circle, (turn + circle - step) % circle],
    };
    let fixture = |pair: [usize; 2]| {
        let id = (pair[0] * entrants + pair[1]) as u64;
        let mut places = pair.to_vec();
        places.shuffle(&mut Rng::from_seed(seed(config, [0, id, 0])));
        places.rotate_left(game as usize % 2);
        Fixture {
            round,
            places,
            record: None,
            opening_seed: seed(config, [1, id, (game / 2).into()]),
        }
    };
    Some((0..=circle / 2).map(pair).filter(|pair| pair[1] < entrants).map(fixture).collect())
}
