//! How long each variant's open queue has gone without a match on this server.

use std::{collections::HashMap, time::Duration};

use crate::{
    game::Variant,
    server::ids::PlayerId,
    time::{Time, secs},
};

/// A player is matched on their own server if that can be done within this time.
const LOCAL_WAIT: Duration = secs(1);

#[derive(Default)]
pub struct Seeks {
    /// Who is first in each queue, and since when.
    heads: HashMap<Variant, (PlayerId, Time)>,
}

impl Seeks {
    /// Takes in the queues as they are now. Returns the variants whose players are to be looked for on
    /// other servers, each at most once in [`LOCAL_WAIT`].
    pub fn update(
        &mut self,
        now: Time,
        heads: impl Iterator<Item = (Variant, PlayerId)>,
    ) -> Vec<Variant> {
        let (before, mut overdue) = (std::mem::take(&mut self.heads), Vec::new());
        for (variant, player) in heads {
            let same = before.get(&variant).filter(|(head, _)| *head == player);
            let mut since = same.map_or(now, |&(_, since)| since);
            if now - since >= LOCAL_WAIT {
                overdue.push(variant);
                since = now;
            }
            self.heads.insert(variant, (player, since));
        }
        overdue
    }
}
