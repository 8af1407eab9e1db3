//! A client's end of the transport, of today's or of release 1.0, behind one trait.

use std::time::Duration;

use bytes::Bytes;
use noughts::{net::Rng, time::Time};

use crate::{crowd::SERVER, delivery::MESSAGE};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Version {
    Current,
    Released,
}

pub enum News {
    Connected,
    Message,
    Silent,
    Heard,
}

pub trait Transport {
    fn send(&mut self, now: Time);
    fn handle_datagram(&mut self, now: Time, datagram: &mut [u8]);
    fn handle_timeout(&mut self, now: Time);
    fn poll_news(&mut self) -> Option<News>;
    /// Returns whether `out` now holds a datagram.
    fn poll_transmit(&mut self, now: Time, out: &mut Vec<u8>) -> bool;
    fn poll_timeout(&self) -> Option<Time>;
}

pub fn dial(version: Version, start: Time, rng: Rng) -> Box<dyn Transport> {
    match version {
        Version::Current => Box::new(current::dial(start, rng)),
        Version::Released => Box::new(released::dial(start, rng)),
    }
}

/// The two dialers have the same methods, but each has types of its own.
macro_rules! transport {
    ($module:ident, $library:ident) => {
        mod $module {
            use $library::net::{Dialer, DialerEvent, Event, SecretKey};

            use super::*;

            fn its(time: Time) -> $library::time::Time {
                $library::time::Time::ZERO + Duration::from_micros(time.micros())
            }

            pub fn dial(start: Time, rng: Rng) -> Dialer {
                Dialer::new(its(start), SecretKey([1; 32]), vec![SERVER], None, rng)
            }

            impl Transport for Dialer {
                fn send(&mut self, now: Time) {
                    self.send(its(now), Bytes::from_static(&MESSAGE));
                }

                fn handle_datagram(&mut self, now: Time, datagram: &mut [u8]) {
                    self.handle_datagram(its(now), SERVER, datagram);
                }

                fn handle_timeout(&mut self, now: Time) {
                    self.handle_timeout(its(now));
                }

                fn poll_news(&mut self) -> Option<News> {
                    std::iter::from_fn(|| self.poll_event()).find_map(|event| match event {
                        DialerEvent::Connected => Some(News::Connected),
                        DialerEvent::Connection(Event::Message(_)) => Some(News::Message),
                        DialerEvent::Connection(Event::Silent) => Some(News::Silent),
                        DialerEvent::Connection(Event::Heard) => Some(News::Heard),
                        _ => None,
                    })
                }

                fn poll_transmit(&mut self, now: Time, out: &mut Vec<u8>) -> bool {
                    self.poll_transmit(its(now), out).is_some()
                }

                fn poll_timeout(&self) -> Option<Time> {
                    self.poll_timeout().map(|at| Time::ZERO + Duration::from_micros(at.micros()))
                }
            }
        }
    };
}

transport!(current, noughts);
transport!(released, noughts_released);
