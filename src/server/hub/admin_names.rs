//! The host's commands about one player.

use super::{
    Hub,
    admin::{AdminResult, Outcome, STORE_IS_BEHIND},
};
use crate::{
    net::PublicKey,
    protocol::{Farewell, Name, printable},
    server::{
        event::Event, ids::PlayerId, ladder::Registration, moderation::MAX_NAMES, table::Fact,
        wire::Notice,
    },
    time::Time,
};

/// How many other holders of a banned key the host is told the names of.
const NAMESAKES_SHOWN: usize = 5;

impl Hub {
    pub(super) fn kick(&mut self, now: Time, typed: &str) -> AdminResult {
        let name = self.known_name(typed)?;
        let player = self.players.by_name(name.folded());
        let player = player.ok_or_else(|| format!("{name} is not signed in"))?;
        let forfeit = self.expel(now, player, Farewell::Kicked);
        Ok(Outcome::Changed(format!("Kicked {name}{forfeit}.")))
    }

    pub(super) fn ban(&mut self, now: Time, typed: &str) -> AdminResult {
        let name = self.known_name(typed)?;
        if self.moderation.is_banned(name.folded()) {
            return Ok(Outcome::Unchanged(format!("{name} was banned already.")));
        }
        self.check_room_to_restrict(&name)?;
        let key = self.key_of(&name);
        self.moderation.ban(&name, key);
        let forfeit = self.enforce_ban(now, &name);
        let warning = key.map(|key| self.warn_of_shared_key(key)).unwrap_or_default();
        Ok(Outcome::Changed(format!("Banned {name}{forfeit}.{warning}")))
    }

    /// Returns the words for what it costs them.
    pub(super) fn enforce_ban(&mut self, now: Time, name: &Name) -> &'static str {
        self.ladder.set_hidden(name, true);
        self.hosted.ban(now, name);
        self.hosted.rename(name, &self.as_listed(name));
        let player = self.players.by_name(name.folded());
        player.map_or("", |player| self.expel(now, player, Farewell::Banned))
    }

    pub(super) fn lift_ban(&mut self, name: &Name) {
        self.ladder.set_hidden(name, false);
        self.hosted.rename(name, name);
    }

    pub(super) fn unban(&mut self, typed: &str) -> AdminResult {
        let name = self.known_name(typed)?;
        if !self.moderation.is_banned(name.folded()) {
            return Ok(Outcome::Unchanged(format!("{name} was not banned.")));
        }
        self.moderation.unban(&name);
        self.lift_ban(&name);
        Ok(Outcome::Changed(format!("Lifted the ban on {name}.")))
    }

    pub(super) fn set_muted(&mut self, typed: &str, is_muted: bool) -> AdminResult {
        let name = self.known_name(typed)?;
        if self.moderation.is_muted(name.folded()) == is_muted {
            let state = if is_muted { "muted already" } else { "not muted" };
            return Ok(Outcome::Unchanged(format!("{name} was {state}.")));
        }
        self.check_room_to_restrict(&name)?;
        self.moderation.set_muted(&name, is_muted);
        let verb = if is_muted { "Muted" } else { "Unmuted" };
        Ok(Outcome::Changed(format!("{verb} {name}.")))
    }

    pub(super) fn release(&mut self, typed: &str) -> AdminResult {
        let name = self.known_name(typed)?;
        if self.players.by_name(name.folded()).is_some() {
            return Err(format!("{name} is signed in, or has a game waiting; kick it first"));
        }
        if self.key_of(&name).is_none() {
            return Ok(Outcome::Unchanged(format!("{name} belonged to no key.")));
        }
        self.ladder.release(&name);
        self.moderation.handle_released(&name);
        Ok(Outcome::Changed(format!(
            "Released {name}; the next key to play under it keeps its points."
        )))
    }

    pub(super) fn rename(&mut self, now: Time, old: &str, new: &str) -> AdminResult {
        let old = self.known_name(old)?;
        let (new, key) = (parse_name(new)?, self.key_of(&old));
        if new.shown() == old.shown() {
            return Ok(Outcome::Unchanged(format!("{old} had that name already.")));
        }
        self.check_can_rename(&old, &new, key)?;
        self.moderation.rename(&old, &new, key);
        // In a cluster the rest follows when this comes back in the feed.
        if self.sharing.is_none() {
            self.rename_everywhere(now, &old, &new);
        }
        Ok(Outcome::Changed(format!("Renamed {old} to {new}.")))
    }

    pub(super) fn rename_everywhere(&mut self, now: Time, old: &Name, new: &Name) {
        self.ladder.rename(old, new);
        self.events.push_back(Event::Renamed { old: old.clone(), new: new.clone() });
        self.rename_in_play(now, old, new);
    }

    /// Everywhere but on the ladder.
    pub(super) fn rename_in_play(&mut self, now: Time, old: &Name, new: &Name) {
        self.journal.record_rename(now, old, new);
        self.hosted.rename(old, &self.as_listed(new));
        if let Some(player) = self.players.by_name(old.folded()) {
            self.challenges.withdraw_all(player);
            self.players.rename(player, new.clone());
            self.tell(player, Notice::Renamed(new.clone()));
        }
        for seat in self.tables.rename(old, new) {
            let fact = Fact::Renamed { mark: seat.mark, name: new.clone() };
            self.route_facts(now, seat.table, vec![fact]);
        }
        for follower in self.watchers.rename(old.folded(), new.folded()) {
            // This starts a client's watch afresh, so it needs the board again.
            self.tell(follower, Notice::Following(new.clone()));
            if let Some(table) = self.watchers.table_of(follower) {
                self.send_watcher_snapshot(now, follower, table);
            }
        }
    }

    fn check_can_rename(
        &self,
        old: &Name,
        new: &Name,
        key: Option<PublicKey>,
    ) -> Result<(), String> {
        if self.one_shot.has_tournament() {
            return Err("names cannot change on a server that runs one --tournament".into());
        }
        if let Some(other) = self.find_name(new).filter(|other| other != old) {
            return Err(name_is_in_use(&other));
        }
        if let Registration::LookAlike(other) =
            self.ladder.registration(new, key.unwrap_or(PublicKey([0; 32])))
        {
            return Err(format!("{new} looks like the name {other}; choose another"));
        }
        if !self.moderation.has_room_to_rename() {
            return Err(format!("a server keeps {MAX_NAMES} former names; release some players"));
        }
        if self.moderation.is_backlogged() {
            return Err(STORE_IS_BEHIND.into());
        }
        Ok(())
    }

    fn check_room_to_restrict(&self, name: &Name) -> Result<(), String> {
        match self.moderation.has_room_to_restrict(name) {
            true => Ok(()),
            false => Err(format!("{MAX_NAMES} names are banned or muted already; lift some")),
        }
    }

    /// They lose any game, so that nobody has to wait for them. Returns the words for that.
    fn expel(&mut self, now: Time, player: PlayerId, why: Farewell) -> &'static str {
        let was_playing = self.tables.is_playing(player);
        self.players.expel(player, why);
        self.route_effects(now);
        if was_playing { ", who loses the game in progress" } else { "" }
    }

    /// Everyone at one computer has the same key, which a host may not expect.
    fn warn_of_shared_key(&self, key: PublicKey) -> String {
        let mut holders = self.players.iter().filter(|&player| self.players.key(player) == key);
        let shown = holders.by_ref().take(NAMESAKES_SHOWN);
        let names: Vec<_> = shown.map(|player| self.players.name(player).to_string()).collect();
        let (names, more) =
            (names.join(", "), if holders.next().is_some() { " and others" } else { "" });
        match names.is_empty() {
            true => String::new(),
            false => {
                format!(" The same key is signed in as {names}{more}, who cannot sign in again.")
            }
        }
    }

    fn known_name(&self, typed: &str) -> Result<Name, String> {
        let name = parse_name(typed)?;
        self.find_name(&name)
            .ok_or_else(|| format!("no player is called {name}; check the spelling"))
    }

    /// As the server spells it, if any part of it knows the name.
    fn find_name(&self, typed: &Name) -> Option<Name> {
        let name = self.ladder.identify(typed, None);
        let folded = name.folded();
        (self.players.by_name(folded).map(|player| self.players.name(player).clone()))
            .or_else(|| {
                Some(Name::from_stored(self.ladder.row(folded)?.shown.clone(), folded.clone()))
            })
            .or_else(|| self.moderation.restriction(folded).map(|entry| entry.name.clone()))
    }
}

pub(super) fn name_is_in_use(name: &Name) -> String {
    format!("there is a player called {name} already; choose another name")
}

fn parse_name(typed: &str) -> Result<Name, String> {
    typed.parse().map_err(|why| format!("\"{}\" is not a name: {why}", printable(typed)))
}
