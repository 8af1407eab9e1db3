//! From a new connection to a signed-in player: limits, who owns a name, and who replaces whom.

use std::{collections::HashMap, net::IpAddr, time::Duration};

use bytes::Bytes;
use tracing::info;

use super::{
    Server,
    lobby::PoolId,
    roster::{Place, PlayerId, Presence, Session},
};
use crate::{
    net::{Event, Path, Peer, PublicKey, Rations, Tally},
    protocol::{Abort, DecodeError, Farewell, Message, Name, SignIn, ToClient, ToServer},
    time::{Budget, Time, Timers, secs},
};

const SIGN_IN_TIME: Duration = secs(10);
const MAX_GUESTS_PER_ORIGIN: usize = 1024;

/// Connections that have not signed in yet.
#[derive(Default)]
pub(super) struct Guests {
    guests: HashMap<Peer, Guest>,
    origins: Tally,
    timers: Timers<Peer>,
    new_names: Rations,
    log_lines: Budget<10, 100>,
}

struct Guest {
    key: PublicKey,
    origin: IpAddr,
    armed: Option<Time>,
}

impl Guests {
    pub(super) fn poll_timeout(&self) -> Option<Time> {
        self.timers.next()
    }

    fn remove(&mut self, peer: Peer) -> Option<Guest> {
        let guest = self.guests.remove(&peer)?;
        self.timers.cancel(peer, guest.armed);
        self.origins.remove(guest.origin);
        Some(guest)
    }
}

impl Server {
    pub(super) fn greet(&mut self, now: Time, peer: Peer, key: PublicKey, path: Path) {
        let mut guest = Guest { key, origin: path.origin(), armed: None };
        if self.guests.origins.get(guest.origin) >= MAX_GUESTS_PER_ORIGIN {
            return self.turn_away(now, peer, Farewell::AddressFull);
        }
        self.guests.timers.arm(peer, &mut guest.armed, Some(now + SIGN_IN_TIME));
        self.guests.origins.add(guest.origin);
        self.guests.guests.insert(peer, guest);
    }

    pub(super) fn expire_guests(&mut self, now: Time) {
        while let Some(peer) = self.guests.timers.pop_due(now) {
            self.guests.remove(peer);
            // No reason, so that a client that was only cut off dials again.
            self.listener.close(now, peer, Bytes::new());
        }
    }

    pub(super) fn handle_guest_event(&mut self, now: Time, peer: Peer, event: Event) {
        let request = match event {
            Event::Message(bytes) => ToServer::decode(&bytes),
            Event::Closed(_) => {
                self.guests.remove(peer);
                return;
            }
            Event::Silent | Event::Heard => return,
        };
        if matches!(request, Err(DecodeError::UnknownTag(_))) {
            return;
        }
        let Some(Guest { key, origin, .. }) = self.guests.remove(peer) else { return };
        let Ok(ToServer::SignIn(request)) = request else {
            return self.turn_away(now, peer, Farewell::Protocol);
        };
        let SignIn { process, attempt, .. } = request;
        let session = Session { peer, key, origin, process, attempt };
        if let Err(farewell) = self.sign_in(now, session, &request) {
            if self.guests.log_lines.take(now) {
                let name = &request.name[..request.name.floor_char_boundary(Name::MAX_BYTES)];
                info!("refused {name:?} from {origin}: {}", farewell.word());
            }
            self.turn_away(now, peer, farewell);
        }
    }

    pub(super) fn turn_away(&mut self, now: Time, peer: Peer, farewell: Farewell) {
        self.count_refusal(farewell.word());
        self.listener.close(now, peer, farewell.encode());
    }

    fn sign_in(&mut self, now: Time, session: Session, request: &SignIn) -> Result<(), Farewell> {
        let name: Name = request.name.parse().map_err(|_| Farewell::BadName)?;
        let known = self.roster.by_name(name.folded());
        self.check_name(&name, known, session.key)?;
        let player = match known {
            Some(player) => {
                self.check_succession(player, session, request.reconnect)?;
                self.take_over(now, player, session, request)?;
                self.roster[player].name = name;
                player
            }
            None => {
                self.check_room_for(now, &name, session.origin)?;
                let pool = self.join_pool(request, None)?;
                self.roster.add(name, session, pool)
            }
        };
        let verb = if known.is_some() { "rejoined" } else { "joined" };
        info!("{} {verb} from {}", self.roster[player].name, session.origin);
        self.welcome(now, player, request.ready);
        Ok(())
    }

    fn check_name(
        &self,
        name: &Name,
        known: Option<PlayerId>,
        key: PublicKey,
    ) -> Result<(), Farewell> {
        let user = known.map(|player| &self.roster[player]);
        let holder = if self.config.open_names {
            user.filter(|user| user.presence == Presence::Heard).map(|user| user.session.key)
        } else {
            user.map(|user| user.session.key).or_else(|| self.ladder.owner(name))
        };
        if holder.is_some_and(|holder| holder != key) { Err(Farewell::NameTaken) } else { Ok(()) }
    }

    /// A sign-in that was delayed, or a reconnect from a client that has been replaced, must not evict
    /// its successor.
    fn check_succession(
        &self,
        id: PlayerId,
        new: Session,
        reconnect: bool,
    ) -> Result<(), Farewell> {
        let (old, presence) = (self.roster[id].session, self.roster[id].presence);
        let succeeds = if old.process == new.process {
            new.attempt > old.attempt
        } else {
            presence == Presence::Gone || (!reconnect && new.peer > old.peer)
        };
        if succeeds { Ok(()) } else { Err(Farewell::Replaced) }
    }

    fn check_room_for(&mut self, now: Time, name: &Name, origin: IpAddr) -> Result<(), Farewell> {
        let is_new = !self.ladder.knows(name);
        // Names stay on the ladder for good, so one address may bring only so many new ones.
        let new_names =
            (secs(1), (10 * self.config.max_per_address).try_into().unwrap_or(u32::MAX));
        if self.tournament.as_ref().is_some_and(|tournament| !tournament.is_open()) {
            Err(Farewell::SignupClosed)
        } else if self.roster.len() >= self.config.max_players || (is_new && self.ladder.is_full())
        {
            Err(Farewell::ServerFull)
        } else if self.roster.origins.get(origin) >= self.config.max_per_address
            || (is_new && !self.guests.new_names.take(now, origin, new_names))
        {
            Err(Farewell::AddressFull)
        } else {
            Ok(())
        }
    }

    fn join_pool(&mut self, request: &SignIn, current: Option<PoolId>) -> Result<PoolId, Farewell> {
        if let Some(tournament) = &self.config.tournament {
            return self.lobby.join(tournament.variant.into(), None, current);
        }
        let room = request.room.as_deref().map(str::parse::<Name>).transpose();
        self.lobby.join(request.wish, room.map_err(|_| Farewell::BadName)?.as_ref(), current)
    }

    fn take_over(
        &mut self,
        now: Time,
        player: PlayerId,
        session: Session,
        request: &SignIn,
    ) -> Result<(), Farewell> {
        let (old, old_pool) = (self.roster[player].session, self.roster[player].pool);
        let seated = matches!(self.roster[player].place, Place::Seated(..));
        let keeps_seat = self.is_playing(player) || (seated && request.reconnect);
        // A player who is back at a table is let in whatever their flags, and stays in its room.
        let pool = match keeps_seat {
            true if self.lobby.is_room(old_pool) => None,
            true => self.join_pool(request, Some(old_pool)).ok(),
            false => Some(self.join_pool(request, Some(old_pool))?),
        };
        if let Some(pool) = pool {
            self.lobby.leave(old_pool, player);
            self.roster[player].pool = pool;
        }
        if !keeps_seat {
            self.stand_up(now, player);
        }
        // An earlier connection of the same process must not tell that process to exit.
        let reason = (old.process != session.process).then(|| Farewell::Replaced.encode());
        self.listener.close(now, old.peer, reason.unwrap_or_default());
        self.roster.replace_session(player, session);
        self.roster[player].presence = Presence::Heard;
        Ok(())
    }

    fn welcome(&mut self, now: Time, player: PlayerId, ready: bool) {
        let (name, place) = (self.roster[player].name.clone(), self.roster[player].place);
        let variant = match place {
            Place::Seated(table, _) => self.tables[table as usize].table.game().variant(),
            _ => self.lobby.variant(self.roster[player].pool),
        };
        let welcome = ToClient::Welcome {
            capabilities: 0,
            instance: self.instance,
            tournament: self.tournament.is_some(),
            seated: matches!(place, Place::Seated(..)),
            variant,
        };
        self.tell(now, player, &welcome);
        let (points, rank) = self.ladder.rating(name.folded());
        self.tell(now, player, &ToClient::Rating { points, rank, after: None });
        let missed = self.ladder.set_missed(&name, false);
        if let Place::Seated(table, mark) = place {
            self.ladder.claim(&name, self.roster[player].session.key);
            return self.return_to_seat(now, player, table, mark);
        }
        if missed {
            self.tell(now, player, &ToClient::Aborted { why: Abort::Expired });
        }
        let entered = self.tournament.as_ref().and_then(|tournament| tournament.standing(&name));
        if let Some(Some(verdict)) = entered {
            self.tell(now, player, &ToClient::Tournament { verdict });
        } else if ready || entered.is_some() {
            self.start_waiting(now, player);
        } else {
            self.roster[player].place = Place::Idle;
        }
    }
}
