//! What the host's bans and renames mean when a player signs in, or a name is shown.

use super::Hub;
use crate::{
    net::PublicKey,
    protocol::Name,
    server::{
        moderation::Moderation,
        players::Applicant,
        store::{Answer, Rulings},
    },
};

/// What players are shown in standings and past games. It is one word, as the line protocol needs.
const IN_PLACE_OF_A_BANNED_NAME: &str = "(banned)";

impl Hub {
    pub(super) fn restore_rulings(&mut self, rulings: Rulings) {
        self.moderation = Moderation::new(rulings);
        self.moderation.banned().for_each(|name| self.ladder.set_hidden(name, true));
    }

    /// Gives an applicant the name that the host has given them, and returns whether there is one.
    pub(super) fn apply_new_name(&self, applicant: &mut Applicant) -> bool {
        let new = self.name_given_by_host(&applicant.name, applicant.key());
        new.map(|name| applicant.name = name).is_some()
    }

    pub(super) fn name_given_by_host(&self, old: &Name, key: PublicKey) -> Option<Name> {
        // With open names, or before its first game, the new name can have passed to another key.
        let is_theirs = |name: &&Name| self.key_of(name).is_none_or(|holder| holder == key);
        self.moderation.new_name_of(old, key).filter(is_theirs).cloned()
    }

    /// For an answer from the archive that is to be shown to anyone but the host.
    pub fn hide_banned_names(&self, mut answer: Answer) -> Answer {
        let games = match &mut answer {
            Answer::History(games) => games,
            Answer::Game(game) => game.as_mut_slice(),
            Answer::Host(_) => &mut [],
        };
        for game in games {
            for (seat, player) in game.seats.iter().zip(&mut game.record.players) {
                if self.moderation.is_banned(&seat.folded) {
                    player.name = IN_PLACE_OF_A_BANNED_NAME.into();
                }
            }
        }
        answer
    }

    /// For where a banned name cannot be left out, as in standings, which would no longer add up.
    pub(super) fn as_listed(&self, name: &Name) -> Name {
        match self.moderation.is_banned(name.folded()) {
            true => Name::from_stored(IN_PLACE_OF_A_BANNED_NAME.into(), name.folded().clone()),
            false => name.clone(),
        }
    }

    /// Of whoever is signed in under the name, or else of its owner.
    pub(super) fn key_of(&self, name: &Name) -> Option<PublicKey> {
        let player = self.players.by_name(name.folded());
        player
            .map(|player| self.players.key(player))
            .or(self.ladder.row(name.folded()).and_then(|row| row.owner))
    }
}
