use std::{
    collections::{HashMap, hash_map::Entry},
    net::IpAddr,
};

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
