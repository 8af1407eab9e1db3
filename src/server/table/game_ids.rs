//! Game ids: a serial number, so that none is ever used twice, and then 20 random bits, so that they
//! differ even after a backup has been restored. In a cluster two servers may use the same serial, so
//! there those bits are the server's epoch.

use rand::RngExt;

use crate::{net::Rng, protocol::GameId, server::ids::Epoch};

const RANDOM_BITS: u32 = 20;
/// Ids stay below 2⁵³.
const SERIALS: u64 = 1 << (53 - RANDOM_BITS);
/// Serials are reserved in the store this many at a time. A restart skips the rest of its block.
const BLOCK: u64 = 1024;

pub(super) struct GameIds {
    next_serial: u64,
    epoch: Option<Epoch>,
}

impl GameIds {
    /// A new store starts at random, within the first quarter, so that two servers' ids seldom meet.
    pub(super) fn new(stored: Option<u64>, rng: &mut Rng) -> Self {
        let stored = stored.filter(|serial| (1..SERIALS).contains(serial));
        let next_serial = stored.unwrap_or_else(|| rng.random_range(1..SERIALS / 4));
        Self { next_serial, epoch: None }
    }

    /// Keeps up with the other servers' serials, so that ids still rise with time.
    pub(super) fn follow_cluster(&mut self, epoch: Epoch, next_serial: u64) {
        self.epoch = Some(epoch);
        if next_serial < SERIALS {
            self.next_serial = self.next_serial.max(next_serial);
        }
    }

    pub(super) fn next(&mut self, rng: &mut Rng) -> GameId {
        let serial = self.next_serial;
        self.next_serial += 1;
        let low_bits = match self.epoch {
            Some(Epoch(epoch)) => epoch % (1 << RANDOM_BITS),
            None => rng.random_range(0..1 << RANDOM_BITS),
        };
        GameId(serial << RANDOM_BITS | low_bits)
    }

    /// Where the next run is to start.
    pub(super) fn reserved_until(&self) -> u64 {
        self.next_serial.next_multiple_of(if self.epoch.is_some() { 1 } else { BLOCK })
    }
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::*;

    #[test]
    fn ids_rise_across_restarts_even_with_the_same_random_numbers() {
        let (mut stored, mut all) = (None, Vec::new());
        for games in [0, 1, 1023, 1024, 1025] {
            let rng = &mut Rng::seed_from_u64(1);
            let mut ids = GameIds::new(stored, rng);
            all.extend((0..games).map(|_| ids.next(rng)));
            stored = Some(ids.reserved_until());
        }
        assert!(all.is_sorted_by(|earlier, later| earlier < later));
    }
}
