//! Who may sign in: whose a name is, which of two clients keeps it, and how many players fit.

use std::net::IpAddr;

use tracing::info;

use super::{
    guests::Guest,
    roster::{Player, Presence, Roster, Session},
};
use crate::{
    net::{OriginRateLimits, PublicKey},
    protocol::{Capabilities, Farewell, Name, SignIn, Wish},
    server::{
        ids::{ConnectionId, PlayerId},
        ladder::Registration,
    },
    time::{RateLimit, Time, secs},
};

#[derive(Clone, Copy, Debug)]
pub struct Policy {
    /// A name is refused to another key only while its holder is heard.
    pub open_names: bool,
    pub max_players: usize,
    pub max_per_address: usize,
}

/// A guest's request to sign in, under a name that is valid.
#[derive(Clone, Debug)]
pub struct Applicant {
    pub name: Name,
    /// This run of the client has been welcomed before.
    pub is_reconnecting: bool,
    pub wants_a_game: bool,
    pub wish: Wish,
    pub room: Option<String>,
    pub(super) session: Session,
}

impl Applicant {
    /// If the name is not valid, the error is the session to turn away.
    pub(super) fn new(
        connection: ConnectionId,
        &Guest { key, origin, .. }: &Guest,
        request: &SignIn,
        instance: u64,
    ) -> Result<Self, Session> {
        let SignIn { capabilities, process, attempt, reconnect, ready, wish, .. } = *request;
        let session = Session {
            connection,
            capabilities: Capabilities(capabilities),
            key,
            origin,
            process,
            attempt,
            launched: if reconnect { 0 } else { connection.serial() },
            instance,
        };
        Ok(Self {
            name: request.name.parse().map_err(|_| session)?,
            is_reconnecting: reconnect,
            wants_a_game: ready,
            wish,
            room: request.room.clone(),
            session,
        })
    }

    pub fn key(&self) -> PublicKey {
        self.session.key
    }
}

pub(super) struct Admission {
    policy: Policy,
    /// Names stay on the ladder, so one address may bring only so many new ones.
    new_names: OriginRateLimits,
    /// Anyone can ask for a look-alike as often as they like, so not every one is logged.
    look_alike_log: RateLimit<10, 100>,
}

impl Admission {
    pub(super) fn new(policy: Policy) -> Self {
        Self {
            policy,
            new_names: OriginRateLimits::default(),
            look_alike_log: RateLimit::default(),
        }
    }

    /// Returns the player whom the applicant takes over, if that name is signed in already.
    pub(super) fn check(
        &mut self,
        now: Time,
        roster: &Roster,
        applicant: &Applicant,
        registration: Registration,
        takes_newcomers: bool,
    ) -> Result<Option<PlayerId>, Farewell> {
        let known = roster.by_name(applicant.name.folded());
        let current = known.map(|player| &roster[player]);
        if self.holder(current, &registration).is_some_and(|key| key != applicant.session.key) {
            return Err(Farewell::NameTaken);
        }
        if let Some(original) = self.imitated(roster, applicant, current, &registration) {
            if self.look_alike_log.take(now) {
                let name = applicant.name.shown();
                info!("{name:?} looks like {original:?}, which belongs to another key");
            }
            return Err(Farewell::NameTaken);
        }
        match current {
            Some(current) if may_take_over(applicant, current) => {}
            Some(_) => return Err(Farewell::Replaced),
            None if !takes_newcomers => return Err(Farewell::SignupClosed),
            None => self.check_capacity(now, roster, applicant, registration)?,
        }
        Ok(known)
    }

    /// Twice the usual limits. A player should not lose their connection for having asked to watch a
    /// game, but one address must not pass its limit by signing in and moving on, again and again.
    pub(super) fn check_room_for_traveller(
        &self,
        roster: &Roster,
        origin: IpAddr,
    ) -> Result<(), Farewell> {
        if roster.len() >= 2 * self.policy.max_players {
            return Err(Farewell::ServerFull);
        }
        roster
            .has_room_for(origin, 2 * self.policy.max_per_address)
            .then_some(())
            .ok_or(Farewell::AddressFull)
    }

    /// The only key that may use a name now, if there is one.
    fn holder(&self, current: Option<&Player>, registration: &Registration) -> Option<PublicKey> {
        match (current, self.policy.open_names) {
            (Some(player), true) if player.presence != Presence::Heard => None,
            (Some(player), _) => Some(player.session.key),
            (None, true) => None,
            (None, false) => registration.owner(),
        }
    }

    /// A name that is closed to the applicant, and that theirs could be taken for. A name that is on
    /// the ladder, or is signed in as it is spelled, has been admitted before and stays so.
    fn imitated<'a>(
        &self,
        roster: &'a Roster,
        applicant: &Applicant,
        current: Option<&Player>,
        registration: &'a Registration,
    ) -> Option<&'a str> {
        if current.is_some_and(|player| player.name.shown() == applicant.name.shown()) {
            return None;
        }
        let is_closed = |player: &Player| {
            self.holder(Some(player), registration).is_some_and(|key| key != applicant.key())
        };
        match registration {
            Registration::Owned(_) | Registration::Released => None,
            Registration::LookAlike(original) if !self.policy.open_names => Some(original),
            _ => roster.look_alike(&applicant.name, is_closed).map(|player| &**player.name.shown()),
        }
    }

    fn check_capacity(
        &mut self,
        now: Time,
        roster: &Roster,
        applicant: &Applicant,
        registration: Registration,
    ) -> Result<(), Farewell> {
        let Policy { max_players, max_per_address, .. } = self.policy;
        let origin = applicant.session.origin;
        if roster.len() >= max_players || registration == Registration::LadderFull {
            return Err(Farewell::ServerFull);
        }
        if !roster.has_room_for(origin, max_per_address) {
            return Err(Farewell::AddressFull);
        }
        let burst = max_per_address.saturating_mul(10).try_into().unwrap_or(u32::MAX);
        let is_new = matches!(registration, Registration::New | Registration::LookAlike(_));
        if is_new && !self.new_names.take(now, origin, (secs(1), burst)) {
            return Err(Farewell::AddressFull);
        }
        Ok(())
    }
}

/// A sign-in that was delayed, or a reconnect from a client that has been replaced, must not evict
/// the client that came after it.
fn may_take_over(applicant: &Applicant, current: &Player) -> bool {
    let (old, new) = (current.session, applicant.session);
    if old.process == new.process {
        return new.attempt > old.attempt;
    }
    let is_launched_later = new.launched > old.launched;
    current.presence == Presence::Disconnected || is_launched_later
}
