//! Limits for each address.

use std::{
    collections::{HashMap, hash_map::Entry},
    net::IpAddr,
    time::Duration,
};

use crate::time::{Time, take_token};

const BUCKETS: usize = 4096;

/// How many of something each address has. An address with none takes no memory.
#[derive(Debug, Default)]
pub struct Tally(HashMap<IpAddr, usize>);

impl Tally {
    pub fn get(&self, origin: IpAddr) -> usize {
        self.0.get(&origin).copied().unwrap_or(0)
    }

    pub fn add(&mut self, origin: IpAddr) {
        *self.0.entry(origin).or_default() += 1;
    }

    pub fn remove(&mut self, origin: IpAddr) {
        if let Entry::Occupied(mut count) = self.0.entry(origin) {
            *count.get_mut() -= 1;
            if *count.get() == 0 {
                count.remove();
            }
        }
    }
}

/// A token bucket for each address, in fixed memory: now and then two addresses share one.
#[derive(Debug)]
pub struct Rations(Box<[Time]>);

impl Default for Rations {
    fn default() -> Self {
        Self(vec![Time::ZERO; BUCKETS].into())
    }
}

impl Rations {
    /// A bucket holds `burst` tokens and gains one each `interval`.
    pub fn take(&mut self, now: Time, origin: IpAddr, (interval, burst): (Duration, u32)) -> bool {
        let hash = match origin {
            IpAddr::V4(ip) => crc32fast::hash(&ip.octets()),
            IpAddr::V6(ip) => crc32fast::hash(&ip.octets()),
        };
        take_token(&mut self.0[hash as usize % BUCKETS], now, interval, burst)
    }
}
