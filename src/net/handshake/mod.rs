//! Each side's part in the handshake, up to the point where a [`Connection`] takes over.

mod awaited;

use std::{collections::HashMap, net::SocketAddr, time::Duration};

use rand::RngExt;

pub(super) use self::awaited::Awaited;
use super::{
    OriginCounts, OriginRateLimits, Path, PublicKey, Rng, SecretKey, Strain,
    connection::Connection,
    cookie::{Claim, CookieSigner},
    noise::{Exchange, Side},
    packet::{Body, Cookie, VERSION},
};
use crate::time::{Time, Timers, ms, secs};

/// It has no backoff: doubling it each time takes a join at 30 % loss from 2 s to 9 s.
const RESEND_INTERVAL: Duration = ms(150);
/// After `Busy` a client waits between one and two times this, at random.
const BUSY_WAIT: Duration = ms(400);
/// A client starts afresh after this long with no progress.
const STALL_TIMEOUT: Duration = secs(4);
/// A server forgets an unfinished handshake after this long.
const PENDING_TIMEOUT: Duration = secs(5);
/// Even a `Finish` that fails to authenticate costs a key exchange, so a handshake ends after this
/// many.
const MAX_BAD_FINISHES: u8 = 3;
/// Under heavy strain, one origin may begin a key exchange each 10 ms, with a burst of 200.
const STRAINED_RATE: (Duration, u32) = (ms(10), 200);
/// One more evicts the oldest. A real client finishes in a round trip, so it outlasts those who only
/// keep handshakes open.
const MAX_PENDING: usize = 4096;
const MAX_PENDING_PER_ORIGIN: usize = 256;

/// A client's attempt at a new connection.
pub(super) struct ClientHandshake {
    pub id: u64,
    /// The address that answered. Until one does, all of the server's are tried.
    pub address: Option<SocketAddr>,
    /// When to send the current stage's packet, or send it again.
    pub send_at: Time,
    pub give_up_at: Time,
    stage: Stage,
}

/// What the client keeps sending until it is answered.
enum Stage {
    Hello { exchange: Exchange, ephemeral: [u8; 32], cookie: Cookie },
    Finish { message: [u8; 64], connection: Box<Connection> },
}

impl ClientHandshake {
    pub(super) fn new(start: Time, identity: &SecretKey, rng: &mut Rng) -> Self {
        let id = rng.random();
        let mut exchange = Exchange::new(Side::Client, id, identity, SecretKey::generate(rng));
        let ephemeral = exchange.write().expect("the first message needs no key of the peer's");
        let stage = Stage::Hello { exchange, ephemeral, cookie: Cookie::default() };
        Self { id, address: None, send_at: start, give_up_at: start + STALL_TIMEOUT, stage }
    }

    /// Returns whether this was the first cookie. A later one replaces one that has expired.
    pub(super) fn handle_cookie(&mut self, now: Time, from: SocketAddr, new: Cookie) -> bool {
        let Stage::Hello { cookie, .. } = &mut self.stage else { return false };
        let first = self.address.is_none();
        if *self.address.get_or_insert(from) == from {
            *cookie = new;
        }
        if first {
            self.restart_timers(now);
        }
        first
    }

    /// Returns the server's key if the message is authentic.
    pub(super) fn handle_welcome(&mut self, now: Time, welcome: &[u8]) -> Option<PublicKey> {
        let Stage::Hello { exchange, .. } = &mut self.stage else { return None };
        exchange.read(welcome)?;
        let (key, message) = (exchange.peer_key()?, exchange.write()?);
        let connection = Box::new(Connection::new(now, Side::Client, self.id, exchange.keys()));
        self.stage = Stage::Finish { message, connection };
        self.restart_timers(now);
        Some(key)
    }

    pub(super) fn handle_busy(&mut self, now: Time, rng: &mut Rng) {
        self.send_at = now + BUSY_WAIT.mul_f64(rng.random_range(1.0..2.0));
    }

    /// The connection that awaits the server's first sealed packet.
    pub(super) fn unconfirmed(&mut self) -> Option<&mut Connection> {
        match &mut self.stage {
            Stage::Hello { .. } => None,
            Stage::Finish { connection, .. } => Some(connection),
        }
    }

    pub(super) fn into_connection(self) -> Option<Connection> {
        match self.stage {
            Stage::Hello { .. } => None,
            Stage::Finish { connection, .. } => Some(*connection),
        }
    }

    /// What to send now, if it is time.
    pub(super) fn poll_packet(&mut self, now: Time) -> Option<Body> {
        if now < self.send_at {
            return None;
        }
        self.send_at = now + RESEND_INTERVAL;
        Some(match self.stage {
            Stage::Hello { ephemeral, cookie, .. } => {
                Body::Hello { version: VERSION, ephemeral, cookie }
            }
            Stage::Finish { message, .. } => Body::Finish(message),
        })
    }

    /// The server has answered, so the next packet leaves at once.
    fn restart_timers(&mut self, now: Time) {
        self.send_at = now;
        self.give_up_at = now + STALL_TIMEOUT;
    }
}

/// The handshakes that a server has under way.
pub(super) struct ServerHandshakes {
    pub awaited: Awaited,
    identity: SecretKey,
    cookies: CookieSigner,
    /// Boxed, since the map keeps the size that the largest rush gave it.
    pending: HashMap<u64, Box<Pending>>,
    per_origin: OriginCounts,
    rate_limits: OriginRateLimits,
    timers: Timers<u64>,
}

/// A handshake that has had its `Welcome` and awaits its `Finish`.
struct Pending {
    exchange: Exchange,
    ephemeral: [u8; 32],
    /// Kept, so that a repeated `Hello` costs no second key exchange.
    welcome: [u8; 96],
    path: Path,
    /// It began while the server was overloaded, so only an [`Awaited`] key may finish it.
    needs_awaited_key: bool,
    bad_finishes: u8,
    armed: Option<Time>,
}

/// How much room a server has for another connection.
#[derive(Clone, Copy)]
pub(super) enum Room {
    Full,
    Under(Strain),
}

/// What a finished handshake leaves the server with.
pub(super) struct Established {
    pub connection: Connection,
    /// The address that the client proved with its cookie.
    pub path: Path,
    pub client_key: PublicKey,
}

impl ServerHandshakes {
    pub(super) fn new(identity: SecretKey, rng: &mut Rng) -> Self {
        Self {
            awaited: Awaited::default(),
            identity,
            cookies: CookieSigner::new(rng),
            pending: HashMap::new(),
            per_origin: OriginCounts::default(),
            rate_limits: OriginRateLimits::default(),
            timers: Timers::default(),
        }
    }

    /// The answer to a `Hello`. Whether a key exchange begins depends on `room`.
    pub(super) fn handle_hello(
        &mut self,
        now: Time,
        path: Path,
        claim: Claim,
        cookie: Cookie,
        room: Room,
        rng: &mut Rng,
    ) -> Option<Body> {
        if !self.cookies.accepts(now, &claim, &cookie) {
            return Some(Body::Cookie(self.cookies.issue(now, &claim)));
        }
        let Claim { id, ephemeral, .. } = claim;
        if let Some(known) = self.pending.get(&id) {
            let same = known.ephemeral == ephemeral && known.path == path;
            return Some(if same { Body::Welcome(known.welcome) } else { Body::Unknown });
        }
        let origin = path.origin();
        if !self.per_origin.has_room(origin, MAX_PENDING_PER_ORIGIN) {
            return Some(Body::Busy);
        }
        let needs_awaited_key = matches!(room, Room::Under(Strain::Overloaded | Strain::Swamped));
        let has_time = match room {
            Room::Full => false,
            Room::Under(Strain::Light) => true,
            Room::Under(Strain::Heavy) => self.rate_limits.take(now, origin, STRAINED_RATE),
            Room::Under(_) => self.awaited.take_chance(now, origin),
        };
        if !has_time {
            return Some(Body::Busy);
        }
        let mut exchange =
            Exchange::new(Side::Server, id, &self.identity, SecretKey::generate(rng));
        exchange.read(&ephemeral)?;
        let welcome = exchange.write()?;
        // Every handshake has the same time to live, so the next to expire is the oldest.
        if self.len() == MAX_PENDING
            && let Some(oldest) = self.timers.pop_due(now + PENDING_TIMEOUT)
        {
            self.remove(oldest);
        }
        let mut armed = None;
        self.timers.arm(id, &mut armed, Some(now + PENDING_TIMEOUT));
        let pending = Pending {
            exchange,
            ephemeral,
            welcome,
            path,
            needs_awaited_key,
            bad_finishes: 0,
            armed,
        };
        self.pending.insert(id, Box::new(pending));
        self.per_origin.add(origin);
        Some(Body::Welcome(welcome))
    }

    /// `None` unless `finish` is authentic, and its sender is let in.
    pub(super) fn handle_finish(
        &mut self,
        now: Time,
        id: u64,
        finish: &[u8],
    ) -> Option<Established> {
        let pending = self.pending.get_mut(&id)?;
        if pending.exchange.read(finish).is_none() {
            pending.bad_finishes += 1;
            if pending.bad_finishes == MAX_BAD_FINISHES {
                self.remove(id);
            }
            return None;
        }
        let mut done = self.remove(id)?;
        let client_key = done.exchange.peer_key()?;
        if done.needs_awaited_key && !self.awaited.contains(client_key) {
            return None;
        }
        let connection = Connection::new(now, Side::Server, id, done.exchange.keys());
        Some(Established { connection, path: done.path, client_key })
    }

    pub(super) fn handle_timeout(&mut self, now: Time) {
        self.awaited.handle_timeout(now);
        while let Some(id) = self.timers.pop_due(now) {
            self.remove(id);
        }
    }

    pub(super) fn poll_timeout(&self) -> Option<Time> {
        self.timers.next()
    }

    pub(super) fn is_pending(&self, id: u64) -> bool {
        self.pending.contains_key(&id)
    }

    pub(super) fn len(&self) -> usize {
        self.pending.len()
    }

    fn remove(&mut self, id: u64) -> Option<Box<Pending>> {
        let removed = self.pending.remove(&id)?;
        self.timers.cancel(id, removed.armed);
        self.per_origin.remove(removed.path.origin());
        Some(removed)
    }
}

#[cfg(test)]
mod tests;
