//! Who is connected: guests, signed-in players, whether each is heard, and their rate limits. Knows
//! nothing of pools or tables, and of the ladder only what it says of a name.

mod admission;
mod guests;
mod limits;
mod roster;

use std::{
    collections::{BTreeMap, VecDeque},
    net::IpAddr,
};

use tracing::{debug, info};

pub use self::admission::{Applicant, Policy};
use self::{
    admission::Admission,
    guests::{Guest, Guests},
    roster::{Presence, Roster, Session},
};
use super::{
    ids::{ConnectionId, PlayerId, Recipient},
    ladder::Registration,
};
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

    pub fn add_guest(
        &mut self,
        now: Time,
        connection: ConnectionId,
        key: PublicKey,
        origin: IpAddr,
    ) {
        if !self.guests.add(now, connection, key, origin) {
            self.close(connection, Farewell::AddressFull);
        }
    }

    pub fn remove_guest(&mut self, connection: ConnectionId) {
        self.guests.remove(connection);
    }

    /// For a guest whose first message is not a sign-in.
    pub fn reject_guest(&mut self, connection: ConnectionId) {
        if self.guests.remove(connection).is_some() {
            self.close(connection, Farewell::Protocol);
        }
    }

    /// For a guest who asks to be the host. Returns whether `admit` has taken their key.
    pub fn hand_over_guest(
        &mut self,
        now: Time,
        connection: ConnectionId,
        admit: impl FnOnce(PublicKey) -> Result<(), Farewell>,
    ) -> bool {
        let Some(Guest { key, origin, .. }) = self.guests.remove(connection) else { return false };
        let Err(why) = admit(key) else { return true };
        if self.refusal_log.take(now) {
            info!("refused a host's request from {origin}: {}", why.word());
        }
        self.close(connection, why);
        false
    }

    /// Turns a guest into an applicant, who must then be given to [`Self::connect`] or
    /// [`Self::reject`]. `None` if the name is not valid, or the connection is being closed.
    pub fn take_applicant(
        &mut self,
        now: Time,
        connection: ConnectionId,
        request: SignIn,
    ) -> Option<Applicant> {
        let guest = self.guests.remove(connection)?;
        let applicant = Applicant::new(connection, &guest, &request, self.instance);
        applicant
            .map_err(|session| self.reject_as(now, &request.name, session, Farewell::BadName))
            .ok()
    }

    /// The same applicant, but only to be looked at. The guest stays a guest.
    pub fn preview_applicant(
        &self,
        connection: ConnectionId,
        request: &SignIn,
    ) -> Option<Applicant> {
        Applicant::new(connection, self.guests.get(connection)?, request, self.instance).ok()
    }

    /// For a guest who is served by another server from now on. Returns their key and origin.
    pub fn take_guest(&mut self, connection: ConnectionId) -> Option<(PublicKey, IpAddr)> {
        self.guests.remove(connection).map(|guest| (guest.key, guest.origin))
    }

    /// The same for a player, whose connection stays open. Returns their origin, and a sign-in that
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

    /// Returns the player whom the applicant would take over, if that name is signed in already.
    pub fn check_admission(
        &mut self,
        now: Time,
        applicant: &Applicant,
        registration: Registration,
        takes_newcomers: bool,
    ) -> Result<Option<PlayerId>, Farewell> {
        self.admission.check(now, &self.roster, applicant, registration, takes_newcomers)
    }

    /// For a player whom another server of the cluster has admitted.
    pub fn check_room_for_traveller(&self, origin: IpAddr) -> Result<(), Farewell> {
        self.admission.check_room_for_traveller(&self.roster, origin)
    }

    pub fn reject(&mut self, now: Time, applicant: &Applicant, why: Farewell) {
        self.reject_as(now, applicant.name.shown(), applicant.session, why);
    }

    /// Closes the connection of a player who is about to be handed to `successor`.
    pub fn evict(&mut self, player: PlayerId, successor: &Applicant) {
        let old = self.roster[player].session;
        // An earlier connection of the same process must not tell that process to exit.
        let farewell = (old.process != successor.session.process).then_some(Farewell::Replaced);
        self.effects.push_back(Effect::Close(old.connection, farewell));
        self.roster[player].presence = Presence::Disconnected;
    }

    /// Signs an admitted applicant in, as a new player or as the one whom they take over.
    pub fn connect(&mut self, applicant: &Applicant) -> PlayerId {
        let (name, session) = (applicant.name.clone(), applicant.session);
        if let Some(player) = self.roster.by_name(name.folded()) {
            info!("{name} rejoined from {}", session.origin);
            self.roster.replace_session(player, name, session);
            return player;
        }
        info!("{name} joined from {}", session.origin);
        self.roster.add(name, session)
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

    fn reject_as(&mut self, now: Time, name: &str, session: Session, why: Farewell) {
        if self.refusal_log.take(now) {
            let name = &name[..name.floor_char_boundary(Name::MAX_BYTES)];
            info!("refused {name:?} from {}: {}", session.origin, why.word());
        }
        if why != Farewell::Banned {
            return self.close(session.connection, why);
        }
        self.count_refusal(why.word());
        let Session { connection, capabilities, .. } = session;
        self.effects.push_back(Effect::Dismiss(Recipient { connection, capabilities }, why));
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
