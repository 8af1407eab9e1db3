//! The transport alone: one listener, and dialers that each have a link to it.

use std::{net::SocketAddr, time::Duration};

use bytes::Bytes;
use noughts::{
    net::{
        Dialer, DialerEvent, Event, Listener, ListenerEvent, MAX_DATAGRAM, Peer, Rng, SecretKey,
        link::{Link, Profile},
    },
    time::{Time, earliest, secs},
};
use rand::{RngExt, SeedableRng};

use crate::world::SERVER;

pub struct End {
    pub dialer: Dialer,
    pub address: SocketAddr,
    pub up: Link<SocketAddr>,
    pub down: Link<SocketAddr>,
    pub events: Vec<DialerEvent>,
    pub peer: Option<Peer>,
    /// What the listener has reported about this end.
    pub at_server: Vec<Event>,
}

pub struct Net {
    pub now: Time,
    pub listener: Listener,
    pub ends: Vec<End>,
    pub rng: Rng,
    /// Every datagram sent, if set, and whether the client sent it.
    pub tap: Option<Vec<(bool, Vec<u8>)>>,
}

impl Net {
    pub fn new(seed: u64) -> Self {
        let mut rng = Rng::seed_from_u64(seed);
        let listener = Listener::new(SecretKey([1; 32]), 10_000, Rng::from_rng(&mut rng));
        Self { now: Time::ZERO, listener, ends: Vec::new(), rng, tap: None }
    }

    pub fn connected(seed: u64, profile: Profile) -> Self {
        let mut net = Self::new(seed);
        net.dial(profile);
        net.run_until(secs(60), |net| net.ends[0].events.contains(&DialerEvent::Connected));
        net.ends[0].events.clear();
        net.ends[0].at_server.clear();
        net
    }

    pub fn dial(&mut self, profile: Profile) {
        let (key, rng) = (SecretKey::generate(&mut self.rng), Rng::from_rng(&mut self.rng));
        self.ends.push(End {
            dialer: Dialer::new(self.now, key, vec![SERVER], None, rng),
            address: SocketAddr::new(SERVER.ip(), 10_000 + self.ends.len() as u16),
            up: Link::new(profile, self.rng.random()),
            down: Link::new(profile, self.rng.random()),
            events: Vec::new(),
            peer: None,
            at_server: Vec::new(),
        });
    }

    pub fn send_down(&mut self, end: usize, message: impl Into<Bytes>) {
        self.listener.send(self.now, self.ends[end].peer.unwrap(), message.into());
    }

    pub fn run_for(&mut self, span: Duration) {
        let end = self.now + span;
        while self.now < end {
            self.step(end);
        }
    }

    #[track_caller]
    pub fn run_until(&mut self, limit: Duration, mut done: impl FnMut(&mut Self) -> bool) {
        let end = self.now + limit;
        while !done(self) {
            assert!(self.now < end, "it did not happen within {limit:?}");
            self.step(end);
        }
    }

    fn step(&mut self, limit: Time) {
        self.flush();
        let links = self.ends.iter().flat_map(|end| {
            [end.dialer.poll_timeout(), end.up.poll_timeout(), end.down.poll_timeout()]
        });
        self.now = earliest(links.chain([self.listener.poll_timeout()]))
            .unwrap_or(limit)
            .clamp(self.now, limit);
        for end in &mut self.ends {
            while let Some((from, mut bytes)) = end.up.poll_arrival(self.now) {
                self.listener.handle_datagram(self.now, from.into(), &mut bytes);
            }
            while let Some((to, mut bytes)) = end.down.poll_arrival(self.now) {
                if to == end.address {
                    end.dialer.handle_datagram(self.now, SERVER, &mut bytes);
                }
            }
            end.dialer.handle_timeout(self.now);
        }
        self.listener.handle_timeout(self.now);
        self.flush();
    }

    fn flush(&mut self) {
        let mut out = Vec::new();
        let mut record = |from_client, bytes: &[u8]| {
            assert!(bytes.len() <= MAX_DATAGRAM);
            self.tap.iter_mut().for_each(|tap| tap.push((from_client, bytes.to_vec())));
        };
        while let Some((peer, event)) = self.listener.poll_event() {
            for end in &mut self.ends {
                match &event {
                    ListenerEvent::Connected { path, .. } if path.remote == end.address => {
                        end.peer = Some(peer)
                    }
                    ListenerEvent::Connection(event) if end.peer == Some(peer) => {
                        end.at_server.push(event.clone())
                    }
                    _ => {}
                }
            }
        }
        while let Some(path) = self.listener.poll_transmit(self.now, &mut out) {
            record(false, &out);
            if let Some(end) = self.ends.iter_mut().find(|end| end.address == path.remote) {
                end.down.send(self.now, path.remote, &out);
            }
        }
        for end in &mut self.ends {
            end.events.extend(std::iter::from_fn(|| end.dialer.poll_event()));
            while end.dialer.poll_transmit(self.now, &mut out).is_some() {
                record(true, &out);
                end.up.send(self.now, end.address, &out);
            }
        }
    }
}

impl End {
    /// Takes the messages that have arrived at the client, and those at the server.
    pub fn take_messages(&mut self) -> [Vec<Bytes>; 2] {
        let message = |event| if let Event::Message(bytes) = event { Some(bytes) } else { None };
        let inner =
            |event| if let DialerEvent::Connection(event) = event { Some(event) } else { None };
        [
            self.events.drain(..).filter_map(inner).filter_map(message).collect(),
            self.at_server.drain(..).filter_map(message).collect(),
        ]
    }

    pub fn silences(&self) -> usize {
        let at_client =
            self.events.iter().filter(|event| **event == DialerEvent::Connection(Event::Silent));
        at_client.count() + self.at_server.iter().filter(|event| **event == Event::Silent).count()
    }
}
