//! One server and many clients on the two sides of one link, in virtual time.
//!
//! Each client and the server take turns to send a message, after thinking for 1 to 3 s.

use std::{
    collections::HashMap,
    net::{Ipv4Addr, SocketAddr},
    time::Duration,
};

use bytes::Bytes;
use noughts::{
    net::{
        Event, Listener, ListenerEvent, Peer, Rng, SecretKey,
        link::{HEADERS, Link, Profile},
    },
    time::{Time, earliest, ms, secs},
};
use rand::{RngExt, SeedableRng};

use super::{
    client::{self, News, Transport, Version},
    tcp::{self, Download},
};
use crate::delivery::MESSAGE;

/// How long the default client stays once the server is silent.
const PATIENCE: Duration = secs(5);
const UP: usize = 0;
const DOWN: usize = 1;

#[derive(Clone, Copy)]
pub struct Players {
    pub count: usize,
    pub version: Version,
    /// If not, they are all behind one address, as a class is.
    pub own_addresses: bool,
}

/// What happened in a span of time.
#[derive(Default)]
pub struct Traffic {
    /// What the players and the server offered to each direction of the link.
    pub bytes: [f64; 2],
    pub datagrams: u64,
    /// How long each message took.
    pub latencies: Vec<Duration>,
    /// The bytes of the download that arrived.
    pub downloaded: f64,
}

/// Whose a datagram is.
#[derive(Clone, Copy)]
pub enum Flow {
    Player(usize),
    Download { segment: u64 },
}

#[derive(Clone, Copy)]
enum Sender {
    Client,
    Server,
}

struct Client {
    transport: Box<dyn Transport>,
    address: SocketAddr,
    peer: Option<Peer>,
    /// When the next message leaves, and from which end.
    turn: Option<(Time, Sender)>,
    sent_at: Time,
    silent_since: Option<Time>,
    exited: bool,
    /// It has nothing to do before this.
    wake_at: Time,
}

pub struct Network {
    pub links: [Link<Flow>; 2],
    now: Time,
    rng: Rng,
    listener: Listener,
    /// Each one's port is its place here.
    clients: Vec<Client>,
    by_peer: HashMap<Peer, usize>,
    download: Option<Download>,
    traffic: Traffic,
}

impl Network {
    pub fn new(seed: u64, players: Players, profile: Profile) -> Self {
        let mut rng = Rng::seed_from_u64(seed);
        let mut client = |number: usize| {
            let start = Time::ZERO + ms(rng.random_range(0..2000));
            let host = if players.own_addresses { number as u32 } else { 0 };
            Client {
                transport: client::dial(players.version, start, Rng::from_rng(&mut rng)),
                address: (Ipv4Addr::from_bits(0x0A00_0001 + host), number as u16).into(),
                peer: None,
                turn: None,
                sent_at: start,
                silent_since: None,
                exited: false,
                wake_at: start,
            }
        };
        Self {
            clients: (0..players.count).map(&mut client).collect(),
            links: [(); 2].map(|()| Link::new(profile, rng.random())),
            listener: Listener::new(SecretKey([1; 32]), 1000, Rng::from_rng(&mut rng)),
            now: Time::ZERO,
            rng,
            by_peer: HashMap::new(),
            download: None,
            traffic: Traffic::default(),
        }
    }

    /// From the server's side of the link to the players'.
    pub fn start_download(&mut self) {
        self.download = Some(Download::new(self.now));
    }

    /// How many clients would have given up by now. They go on sending here.
    pub fn exits(&self) -> usize {
        self.clients.iter().filter(|client| client.exited).count()
    }

    pub fn run_for(&mut self, seconds: u64) -> Traffic {
        for _ in 0..seconds * 1000 {
            self.now += ms(1);
            self.receive_at_server();
            self.receive_at_clients();
            self.transmit();
        }
        std::mem::take(&mut self.traffic)
    }

    fn receive_at_server(&mut self) {
        let now = self.now;
        while let Some((flow, mut datagram)) = self.links[UP].poll_arrival(now) {
            match (flow, &mut self.download) {
                (Flow::Player(number), _) => {
                    let path = self.clients[number].address.into();
                    self.listener.handle_datagram(now, path, &mut datagram);
                }
                (Flow::Download { segment }, Some(download)) => download.handle_ack(now, segment),
                (Flow::Download { .. }, None) => {}
            }
        }
        self.listener.handle_timeout(now);
        while let Some((peer, event)) = self.listener.poll_event() {
            match event {
                ListenerEvent::Connected { path, .. } => {
                    self.by_peer.insert(peer, path.remote.port().into());
                    self.clients[self.by_peer[&peer]].peer = Some(peer);
                }
                ListenerEvent::Connection(Event::Message(_)) => {
                    let client = &mut self.clients[self.by_peer[&peer]];
                    self.traffic.latencies.push(now - client.sent_at);
                    client.turn = Some((now + think(&mut self.rng), Sender::Server));
                    client.wake_at = now;
                }
                ListenerEvent::Connection(_) | ListenerEvent::Delivered => {}
            }
        }
    }

    fn receive_at_clients(&mut self) {
        let now = self.now;
        while let Some((flow, mut datagram)) = self.links[DOWN].poll_arrival(now) {
            match flow {
                Flow::Player(number) => {
                    self.clients[number].transport.handle_datagram(now, &mut datagram);
                    self.clients[number].wake_at = now;
                }
                Flow::Download { .. } => {
                    self.traffic.downloaded += (datagram.len() + HEADERS) as f64;
                    self.links[UP].send(now, flow, &tcp::ACK);
                }
            }
        }
        for client in self.clients.iter_mut().filter(|client| client.wake_at <= now) {
            client.transport.handle_timeout(now);
            while let Some(news) = client.transport.poll_news() {
                if matches!(news, News::Message) {
                    self.traffic.latencies.push(now - client.sent_at);
                }
                match news {
                    News::Connected | News::Message => {
                        client.turn = Some((now + think(&mut self.rng), Sender::Client));
                    }
                    News::Silent => client.silent_since = Some(now),
                    News::Heard => {
                        let since = client.silent_since.take();
                        client.exited |= since.is_some_and(|since| now - since >= PATIENCE);
                    }
                }
            }
            client.exited |= client.silent_since.is_some_and(|since| now - since >= PATIENCE);
        }
    }

    fn transmit(&mut self) {
        let (now, mut out) = (self.now, Vec::new());
        let mut offer = |direction: usize, number, datagram: &[u8]| {
            self.traffic.bytes[direction] += (datagram.len() + HEADERS) as f64;
            self.traffic.datagrams += 1;
            self.links[direction].send(now, Flow::Player(number), datagram);
        };
        let awake = self.clients.iter_mut().enumerate().filter(|(_, client)| client.wake_at <= now);
        for (number, client) in awake {
            if let Some((_, sender)) = client.turn.take_if(|(at, _)| *at <= now) {
                client.sent_at = now;
                match (sender, client.peer) {
                    (Sender::Client, _) => client.transport.send(now),
                    (Sender::Server, Some(peer)) => {
                        self.listener.send(now, peer, Bytes::from_static(&MESSAGE))
                    }
                    (Sender::Server, None) => {}
                }
            }
            while client.transport.poll_transmit(now, &mut out) {
                offer(UP, number, &out);
            }
            let next_turn = client.turn.map(|(at, _)| at);
            client.wake_at = earliest([client.transport.poll_timeout(), next_turn]).unwrap_or(now);
        }
        while let Some(path) = self.listener.poll_transmit(now, &mut out) {
            offer(DOWN, path.remote.port().into(), &out);
        }
        while let Some(segment) = self.download.as_mut().and_then(|it| it.poll_transmit(now)) {
            self.links[DOWN].send(now, Flow::Download { segment }, &tcp::SEGMENT);
        }
    }
}

fn think(rng: &mut Rng) -> Duration {
    ms(rng.random_range(1000..3000))
}
