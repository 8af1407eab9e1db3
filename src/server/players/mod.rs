//! Who is connected: guests, signed-in players, whether each is heard, and their rate limits. Knows
//! nothing of pools or tables, and of the ladder only what it says of a name.

mod admission;
mod guests;
mod limits;
mod roster;
mod sign_in;

use std::{
    collections::{BTreeMap, VecDeque},
    net::IpAddr,
};

use tracing::{debug, info};

pub use self::admission::{Applicant, Policy};
use self::{
    admission::Admission,
    guests::Guests,
    roster::{Presence, Roster, Session},
};
use super::ids::{ConnectionId, PlayerId, Recipient};
use crate::{
    net::{Close, PublicKey},
    protocol::{
        Abort, Capabilities, ChatText, Farewell, Message, Name, Page, Refusal, SignIn, Wish,
    },
    time::{RateLimit, Time},
};

#[derive(Debug, PartialEq, Eq)]
pub enum Effect {
    /// With no farewell, a client that is still running dials again.
    Close(ConnectionId, Option<Farewell>),
    /// The same for the host's farewells, which a client may need to have explained first.
    Dismiss(Recipient, Farewell),
    /// Their connection has closed without a `Quit`, so they may come back.
    Disconnected(PlayerId),
    /// They are not coming back, and give up any seat.
    Quit(PlayerId),
    /// They have lost their seat, but their connection is open and will tell them when it can.
    LostSeat(PlayerId, Abort),
    Forgotten(PlayerId, Name),
}

pub struct Players {
    /// Random for each run of the server.
    instance: u64,
    admission: Admission,
    guests: Guests,
    roster: Roster,
    refusals: BTreeMap<&'static str, u64>,
    /// Anyone can be refused as often as they like, so not every refusal gets a line in the log.
    refusal_log: RateLimit<10, 100>,
    effects: VecDeque<Effect>,
}

impl Players {
    pub fn new(policy: Policy, instance: u64) -> Self {
        Self {
            instance,
            admission: Admission::new(policy),
            guests: Guests::default(),
            roster: Roster::default(),
            refusals: BTreeMap::new(),
            refusal_log: RateLimit::default(),
            effects: VecDeque::new(),
        }
    }

    /// For a player who is served by another server from now on, with their connection open. Returns their origin, and a sign-in that
    /// gives them the same session there.
    pub fn hand_over(&mut self, player: PlayerId) -> (IpAddr, SignIn) {
        debug!("{} moves to another server", self.name(player));
        let Session { capabilities, origin, process, attempt, .. } = self.roster[player].session;
        self.sign_out(player);
        let sign_in = SignIn {
            capabilities: capabilities.0,
            process,
            attempt,
            reconnect: true,
            ready: false,
            name: self.name(player).to_string(),
            wish: Wish::default(),
            room: None,
        };
        (origin, sign_in)
    }

    /// For a player whose connection is no longer this server's concern. They may come back.
    pub fn sign_out(&mut self, player: PlayerId) {
        self.roster[player].presence = Presence::Disconnected;
        self.effects.push_back(Effect::Disconnected(player));
    }

    /// For a player whom a restored game is waiting for.
    pub fn restore(&mut self, name: &Name, key: PublicKey) -> PlayerId {
        self.roster.add_disconnected(name.clone(), key)
    }

    /// The instance to welcome a player with. A client that was playing takes any other than its last
    /// to mean that its game is gone. So it gets that one again if the game is still known here.
    pub fn choose_instance(&mut self, player: PlayerId, of_known_game: Option<u64>) -> u64 {
        let instance = of_known_game.unwrap_or(self.instance);
        self.roster[player].session.instance = instance;
        instance
    }

    pub fn instance(&self, player: PlayerId) -> u64 {
        self.roster[player].session.instance
    }

    pub fn handle_silent(&mut self, player: PlayerId) {
        debug!("{} is silent", self.name(player));
        self.roster[player].presence = Presence::Silent;
    }

    pub fn handle_heard(&mut self, player: PlayerId) {
        debug!("{} is heard again", self.name(player));
        self.roster[player].presence = Presence::Heard;
    }

    pub fn handle_closed(&mut self, player: PlayerId, close: &Close) {
        let why = match close {
            Close::Goodbye(why) => Farewell::decode(why).map_or("no reason given", Farewell::word),
            Close::TimedOut => "not heard for a minute",
            Close::Overrun => "disconnected for not taking their messages",
        };
        info!("{} left: {why}", self.name(player));
        if *close == Close::Overrun {
            self.count_refusal("overrun");
        }
        self.roster[player].presence = Presence::Disconnected;
        self.effects.push_back(match close {
            Close::Goodbye(why) if Farewell::decode(why) == Ok(Farewell::Quit) => {
                Effect::Quit(player)
            }
            _ => Effect::Disconnected(player),
        });
    }

    /// Closes a signed-in player's connection.
    pub fn turn_away(&mut self, player: PlayerId, why: Farewell) {
        info!("{} left: turned away, {}", self.name(player), why.word());
        self.close(self.roster[player].session.connection, why);
        self.sign_out(player);
    }

    /// The host has sent them away, so they give up any seat.
    pub fn expel(&mut self, player: PlayerId, why: Farewell) {
        info!("{} left: {}", self.name(player), why.word());
        self.count_refusal(why.word());
        self.effects.extend(self.recipient(player).map(|to| Effect::Dismiss(to, why)));
        self.roster[player].presence = Presence::Disconnected;
        self.effects.push_back(Effect::Quit(player));
    }

    pub fn rename(&mut self, player: PlayerId, name: Name) {
        self.roster.rename(player, name);
    }

    /// Their game has ended while it was waiting for them. If they have no connection, that game was
    /// all that kept them here.
    pub fn handle_missed_end(&mut self, player: PlayerId) {
        if self.roster[player].presence == Presence::Disconnected {
            self.effects.push_back(Effect::Disconnected(player));
        }
    }

    pub fn handle_lost_seat(&mut self, player: PlayerId, why: Abort) {
        if self.roster[player].presence != Presence::Disconnected {
            self.effects.push_back(Effect::LostSeat(player, why));
        }
    }

    /// A player with no seat and no connection is forgotten, which frees the name.
    pub fn handle_unseated(&mut self, player: PlayerId) {
        if self.roster.get(player).is_some_and(|found| found.presence == Presence::Disconnected) {
            debug!("{} is signed out", self.name(player));
            self.effects.push_back(Effect::Forgotten(player, self.name(player).clone()));
            self.roster.remove(player);
        }
    }

    pub fn check_chat(
        &mut self,
        now: Time,
        player: PlayerId,
        text: &str,
    ) -> Result<ChatText, Refusal> {
        let text = text.parse()?;
        self.roster[player].limits.allow_chat(now).then_some(text).ok_or(Refusal::TooFast)
    }

    pub fn check_top(&mut self, now: Time, player: PlayerId) -> Result<(), Refusal> {
        self.roster[player].limits.allow_top(now).then_some(()).ok_or(Refusal::TooFast)
    }

    pub fn check_request(&mut self, now: Time, player: PlayerId) -> Result<(), Refusal> {
        self.roster[player].limits.allow_request(now).then_some(()).ok_or(Refusal::TooFast)
    }

    /// Whether [`Self::check_request`] would pass. This counts nothing.
    pub fn may_request(&self, now: Time, player: PlayerId) -> bool {
        self.roster[player].limits.would_allow_request(now)
    }

    pub fn check_challenge(&mut self, now: Time, player: PlayerId) -> Result<(), Refusal> {
        self.roster[player].limits.allow_challenge(now).then_some(()).ok_or(Refusal::TooFast)
    }

    pub fn check_list(&self, now: Time, player: PlayerId) -> Result<(), Refusal> {
        self.roster[player].limits.allow_list(now).then_some(()).ok_or(Refusal::TooFast)
    }

    pub fn charge_for_list(&mut self, now: Time, player: PlayerId, bytes: usize) {
        self.roster[player].limits.charge_for_list(now, bytes);
    }

    /// Counts a refused request, and returns the reason to give for it.
    pub fn record_refusal(&mut self, now: Time, player: PlayerId, why: Refusal) -> Refusal {
        let why = self.roster[player].limits.reason_to_give(now, why);
        debug!("{} was refused: {}", self.name(player), why.word());
        self.count_refusal(why.word());
        why
    }

    pub fn handle_timeout(&mut self, now: Time) {
        while let Some(connection) = self.guests.pop_overdue(now) {
            // No farewell, so that a client that was only cut off dials again.
            self.effects.push_back(Effect::Close(connection, None));
        }
    }

    pub fn poll_timeout(&self) -> Option<Time> {
        self.guests.poll_timeout()
    }

    pub fn poll_effect(&mut self) -> Option<Effect> {
        self.effects.pop_front()
    }

    pub fn by_connection(&self, connection: ConnectionId) -> Option<PlayerId> {
        self.roster.by_connection(connection)
    }

    pub fn by_name(&self, folded: &str) -> Option<PlayerId> {
        self.roster.by_name(folded)
    }

    pub fn name(&self, player: PlayerId) -> &Name {
        &self.roster[player].name
    }

    pub fn key(&self, player: PlayerId) -> PublicKey {
        self.roster[player].session.key
    }

    /// `None` if they have no connection, or have been forgotten.
    pub fn recipient(&self, player: PlayerId) -> Option<Recipient> {
        self.roster.get(player)?.recipient()
    }

    /// Those of their latest client, even if its connection has closed.
    pub fn capabilities(&self, player: PlayerId) -> Capabilities {
        self.roster[player].session.capabilities
    }

    pub fn is_heard(&self, player: PlayerId) -> bool {
        self.roster[player].presence == Presence::Heard
    }

    /// In no useful order, but always the same one.
    pub fn iter(&self) -> impl Iterator<Item = PlayerId> {
        self.roster.ids()
    }

    /// Up to `limit` players from the place `from` on. Each keeps their place while signed in.
    pub fn page(&self, from: u64, limit: usize) -> Page<PlayerId> {
        self.roster.page(from, limit)
    }

    /// `None` if they have yet to connect to this run of the server.
    pub fn origin(&self, player: PlayerId) -> Option<IpAddr> {
        Some(self.roster[player].session.origin).filter(|origin| !origin.is_unspecified())
    }

    pub fn count(&self) -> usize {
        self.roster.len()
    }

    /// How often each reason has been given, to requests and to connections.
    pub fn refusals(&self) -> &BTreeMap<&'static str, u64> {
        &self.refusals
    }

    fn close(&mut self, connection: ConnectionId, why: Farewell) {
        self.count_refusal(why.word());
        self.effects.push_back(Effect::Close(connection, Some(why)));
    }

    fn count_refusal(&mut self, word: &'static str) {
        *self.refusals.entry(word).or_default() += 1;
    }
}

#[cfg(test)]
mod tests;
