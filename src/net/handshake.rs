//! Each side's part in the handshake, up to the point where a [`Connection`] takes over.

use std::{collections::HashMap, net::SocketAddr, time::Duration};

use rand::RngExt;

use super::{
    Path, PublicKey, Rations, Rng, SecretKey, Strain, Tally,
    connection::Connection,
    cookie::{Claim, CookieJar},
    noise::{Exchange, Side},
    packet::{Body, Cookie, VERSION},
};
use crate::time::{Time, Timers, ms, secs};

/// Fixed, since doubling it takes a join at 30 % loss from 2 s to 9 s.
const RESEND: Duration = ms(150);
/// The wait after `Busy`, before jitter of as much again.
const BUSY_WAIT: Duration = ms(400);
/// A client starts afresh after this long with no progress.
const STALLED: Duration = secs(4);
/// A server forgets an unfinished handshake after this long.
const FORGET: Duration = secs(5);
/// A false `Finish` costs a key exchange, so a handshake ends after this many.
const MAX_FALSE_FINISHES: u8 = 3;
/// Under strain, one address may begin a key exchange this often, with this burst.
const STRAINED_RATION: (Duration, u32) = (ms(10), 200);
const MAX_UNDER_WAY: usize = 4096;
const MAX_UNDER_WAY_PER_ORIGIN: usize = 256;

/// A client's try at a new connection.
pub(super) struct Attempt {
    pub id: u64,
    /// The address that answered. Until one does, all of the server's are tried.
    pub address: Option<SocketAddr>,
    pub send_at: Time,
    pub give_up_at: Time,
    stage: Stage,
}

enum Stage {
    Hello { exchange: Exchange, ephemeral: [u8; 32], cookie: Cookie },
    Finish { message: [u8; 64], connection: Box<Connection> },
}

impl Attempt {
    pub(super) fn new(start: Time, identity: &SecretKey, rng: &mut Rng) -> Self {
        let id = rng.random();
        let mut exchange = Exchange::new(Side::Client, id, identity, SecretKey::generate(rng));
        let ephemeral = exchange.write().expect("the first message needs no key of the peer's");
        let stage = Stage::Hello { exchange, ephemeral, cookie: Cookie::default() };
        Self { id, address: None, send_at: start, give_up_at: start + STALLED, stage }
    }

    /// Returns whether this was the first cookie. A later one replaces one that has expired.
    pub(super) fn handle_cookie(&mut self, now: Time, from: SocketAddr, new: Cookie) -> bool {
        let Stage::Hello { cookie, .. } = &mut self.stage else { return false };
        let first = self.address.is_none();
        if *self.address.get_or_insert(from) == from {
            *cookie = new;
        }
        if first {
            self.progress(now);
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
        self.progress(now);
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
        self.send_at = now + RESEND;
        Some(match self.stage {
            Stage::Hello { ephemeral, cookie, .. } => {
                Body::Hello { version: VERSION, ephemeral, cookie }
            }
            Stage::Finish { message, .. } => Body::Finish(message),
        })
    }

    fn progress(&mut self, now: Time) {
        self.send_at = now;
        self.give_up_at = now + STALLED;
    }
}

/// The handshakes that a server has under way.
pub(super) struct Reception {
    identity: SecretKey,
    cookies: CookieJar,
    under_way: HashMap<u64, UnderWay>,
    per_origin: Tally,
    rations: Rations,
    timers: Timers<u64>,
}

struct UnderWay {
    exchange: Exchange,
    ephemeral: [u8; 32],
    welcome: [u8; 96],
    path: Path,
    false_finishes: u8,
    armed: Option<Time>,
}

impl Reception {
    pub(super) fn new(identity: SecretKey, rng: &mut Rng) -> Self {
        Self {
            identity,
            cookies: CookieJar::new(rng),
            under_way: HashMap::new(),
            per_origin: Tally::default(),
            rations: Rations::default(),
            timers: Timers::default(),
        }
    }

    /// The answer to a `Hello`. Whether a key exchange begins depends on `strain`.
    pub(super) fn handle_hello(
        &mut self,
        now: Time,
        path: Path,
        (claim, cookie): (Claim, Cookie),
        strain: Strain,
        rng: &mut Rng,
    ) -> Option<Body> {
        if !self.cookies.accepts(now, &claim, &cookie) {
            return Some(Body::Cookie(self.cookies.issue(now, &claim)));
        }
        let Claim { id, ephemeral, .. } = claim;
        if let Some(known) = self.under_way.get(&id) {
            let same = known.ephemeral == ephemeral && known.path == path;
            return Some(if same { Body::Welcome(known.welcome) } else { Body::Unknown });
        }
        let origin = path.origin();
        let from_origin = self.per_origin.get(origin);
        let room = self.len() < MAX_UNDER_WAY && from_origin < MAX_UNDER_WAY_PER_ORIGIN;
        let affordable = match strain {
            Strain::Light => true,
            Strain::Heavy => self.rations.take(now, origin, STRAINED_RATION),
            Strain::Overloaded | Strain::Swamped => false,
        };
        if !(room && affordable) {
            return Some(Body::Busy);
        }
        let mut exchange =
            Exchange::new(Side::Server, id, &self.identity, SecretKey::generate(rng));
        exchange.read(&ephemeral)?;
        let welcome = exchange.write()?;
        let mut armed = None;
        self.timers.arm(id, &mut armed, Some(now + FORGET));
        self.under_way
            .insert(id, UnderWay { exchange, ephemeral, welcome, path, false_finishes: 0, armed });
        self.per_origin.add(origin);
        Some(Body::Welcome(welcome))
    }

    /// The new connection, the address that it proved and the client's key, if `finish` is authentic.
    pub(super) fn handle_finish(
        &mut self,
        now: Time,
        id: u64,
        finish: &[u8],
    ) -> Option<(Connection, Path, PublicKey)> {
        let under_way = self.under_way.get_mut(&id)?;
        if under_way.exchange.read(finish).is_none() {
            under_way.false_finishes += 1;
            if under_way.false_finishes == MAX_FALSE_FINISHES {
                self.remove(id);
            }
            return None;
        }
        let mut done = self.remove(id)?;
        let connection = Connection::new(now, Side::Server, id, done.exchange.keys());
        Some((connection, done.path, done.exchange.peer_key()?))
    }

    pub(super) fn handle_timeout(&mut self, now: Time) {
        while let Some(id) = self.timers.pop_due(now) {
            self.remove(id);
        }
    }

    pub(super) fn poll_timeout(&self) -> Option<Time> {
        self.timers.next()
    }

    pub(super) fn knows(&self, id: u64) -> bool {
        self.under_way.contains_key(&id)
    }

    pub(super) fn len(&self) -> usize {
        self.under_way.len()
    }

    fn remove(&mut self, id: u64) -> Option<UnderWay> {
        let removed = self.under_way.remove(&id)?;
        self.timers.cancel(id, removed.armed);
        self.per_origin.remove(removed.path.origin());
        Some(removed)
    }
}
