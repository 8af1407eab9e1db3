//! A ladder that several servers share. Each has a copy, and changes it only as the database's feed
//! says, even for its own games. So every copy takes the same updates in the same order.

use super::{
    Ladder, PointsChange, StoredResult,
    row::{Row, Tally},
    update::Update,
};
use crate::{net::PublicKey, protocol::Name};

impl Ladder {
    /// `rows` are as stored, oldest name first.
    pub fn shared(rows: Vec<Row>) -> Self {
        Self { proposed: Some(Vec::new()), ..Self::new(rows) }
    }

    pub fn has_proposals(&self) -> bool {
        self.proposed.as_ref().is_some_and(|proposed| !proposed.is_empty())
    }

    /// What to send to the database. Each comes back to [`Self::apply`].
    pub fn take_proposals(&mut self) -> Vec<Update> {
        self.proposed.as_mut().map(std::mem::take).unwrap_or_default()
    }

    /// Takes in the feed's next update. Returns it as news for its player, if it is a result.
    pub fn apply(&mut self, update: &Update) -> Option<StoredResult> {
        let name = update.name();
        let account = match (update, self.names.account(name.folded())) {
            (Update::Claim { .. }, _) | (_, None) => self.names.enter(name),
            (_, Some(account)) => account,
        };
        let change = update.apply_to(&mut self.names[account].row);
        self.rank_at(account, self.names[account].row.points);
        let Update::Result { game, .. } = *update else { return None };
        let points = PointsChange { game, change };
        Some(StoredResult { folded_name: name.folded().clone(), points })
    }

    /// The feed says that a season has ended.
    pub fn apply_new_season(&mut self) {
        for entry in self.names.entries_mut() {
            (entry.row.points, entry.row.tally) = (0, Tally::default());
        }
        self.clear_ranking();
    }

    pub fn is_shared(&self) -> bool {
        self.proposed.is_some()
    }

    pub(super) fn propose_claim(&mut self, name: &Name, key: PublicKey) {
        let is_so = |row: &Row| row.owner == Some(key) && row.shown == *name.shown();
        if !self.row(name.folded()).is_some_and(is_so) {
            self.proposed.get_or_insert_default().push(Update::Claim { name: name.clone(), key });
        }
    }
}
