use bytes::Bytes;
use noughts::{
    net::{Dialer, DialerEvent, Event, Listener, ListenerEvent, Peer, Rng, SecretKey},
    time::Time,
};
use rand::SeedableRng;

use super::{End, MESSAGE};
use crate::crowd::SERVER;

pub(super) fn connect(seed: u64) -> [Box<dyn End>; 2] {
    let (key, rng) = (SecretKey([1; 32]), |side| Rng::seed_from_u64(2 * seed + side));
    let dialer = Dialer::new(Time::ZERO, key.clone(), vec![SERVER], None, rng(0));
    [Box::new(Client(dialer, false)), Box::new(Server(Listener::new(key, 9, rng(1)), None))]
}

struct Client(Dialer, bool);

impl End for Client {
    fn is_connected(&self) -> bool {
        self.1
    }

    fn send(&mut self, now: Time) {
        self.0.send(now, Bytes::from_static(&MESSAGE));
    }

    fn receive(&mut self, now: Time, datagram: &mut [u8]) {
        self.0.handle_datagram(now, SERVER, datagram);
    }

    fn poll(&mut self, now: Time, transmit: &mut dyn FnMut(&[u8])) -> bool {
        let (mut out, mut arrived) = (Vec::new(), false);
        self.0.handle_timeout(now);
        while let Some(event) = self.0.poll_event() {
            self.1 |= event == DialerEvent::Connected;
            arrived |= matches!(event, DialerEvent::Connection(Event::Message(_)));
        }
        while self.0.poll_transmit(now, &mut out).is_some() {
            transmit(&out);
        }
        arrived
    }

    fn deadline(&mut self) -> Option<Time> {
        self.0.poll_timeout()
    }
}

struct Server(Listener, Option<Peer>);

impl End for Server {
    fn is_connected(&self) -> bool {
        self.1.is_some()
    }

    fn send(&mut self, now: Time) {
        self.0.send(now, self.1.expect("it is connected"), Bytes::from_static(&MESSAGE));
    }

    fn receive(&mut self, now: Time, datagram: &mut [u8]) {
        self.0.handle_datagram(now, SERVER.into(), datagram);
    }

    fn poll(&mut self, now: Time, transmit: &mut dyn FnMut(&[u8])) -> bool {
        let (mut out, mut arrived) = (Vec::new(), false);
        self.0.handle_timeout(now);
        while let Some((peer, event)) = self.0.poll_event() {
            self.1 = self.1.max(Some(peer));
            arrived |= matches!(event, ListenerEvent::Connection(Event::Message(_)));
        }
        while self.0.poll_transmit(now, &mut out).is_some() {
            transmit(&out);
        }
        arrived
    }

    fn deadline(&mut self) -> Option<Time> {
        self.0.poll_timeout()
    }
}
