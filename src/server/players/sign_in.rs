//! From a guest to an applicant, and from an applicant to a player or a closed connection.

use std::net::IpAddr;

use tracing::info;

use super::{
    Effect, Players,
    admission::Applicant,
    guests::Guest,
    roster::{Presence, Session},
};
use crate::{
    net::PublicKey,
    protocol::{Farewell, Name, SignIn},
    server::{
        ids::{ConnectionId, PlayerId, Recipient},
        ladder::Registration,
    },
    time::Time,
};

impl Players {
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
}
