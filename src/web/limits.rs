//! How much of the gateway there is, and how much of it one address may have.

use std::{
    net::IpAddr,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use tracing::info;

use crate::{
    net::{OriginCounts, OriginRateLimits, io::Clock},
    time::secs,
};

const MAX_CONNECTIONS: usize = 20_000;
const MAX_TABS: usize = 10_000;
/// Left for the store, the log and the metrics, which must not fail for a crowd of browsers.
const RESERVED_DESCRIPTORS: usize = 128;
/// A browser loads a page over up to six connections, and a host may have a projector as well.
const SPARE_PER_ADDRESS: usize = 16;
/// One page is about a dozen requests.
const REQUESTS_PER_LOAD: u32 = 16;
const REQUESTS_PER_SECOND: u32 = 200;

pub(super) struct Limits {
    /// TCP connections. Those from a proxy count towards the total, but not towards any address's limit.
    pub connections: Quota,
    /// WebSockets, by the browser's own address.
    pub sockets: Quota,
    /// With those whose page has gone, and may come back.
    pub tabs: Quota,
    requests: Mutex<OriginRateLimits>,
    /// Enough for all the players of one address to load the page at once.
    request_burst: u32,
    clock: Clock,
}

impl Limits {
    pub(super) fn new(players_per_address: usize, clock: Clock) -> Self {
        let wanted = MAX_CONNECTIONS + RESERVED_DESCRIPTORS;
        let descriptors = rlimit::increase_nofile_limit(wanted as u64).map_or(wanted, |limit| {
            usize::try_from(limit).map_or(wanted, |limit| limit.min(wanted))
        });
        let connections = descriptors.saturating_sub(RESERVED_DESCRIPTORS);
        if connections < MAX_CONNECTIONS {
            info!("the limit on open files allows {connections} browser connections");
        }
        let per_address = players_per_address + SPARE_PER_ADDRESS;
        Self {
            connections: Quota::new(connections, 2 * per_address),
            sockets: Quota::new(connections, per_address),
            tabs: Quota::new(MAX_TABS, per_address),
            requests: Mutex::default(),
            request_burst: (per_address as u32).saturating_mul(REQUESTS_PER_LOAD),
            clock,
        }
    }

    pub(super) fn allow_request(&self, origin: IpAddr) -> bool {
        let interval: Duration = secs(1) / REQUESTS_PER_SECOND;
        lock(&self.requests).take(self.clock.now(), origin, (interval, self.request_burst))
    }
}

/// A number of places, of which each address may take only some.
#[derive(Clone)]
pub(super) struct Quota(Arc<Mutex<Tally>>);

struct Tally {
    free: usize,
    per_origin: usize,
    taken: OriginCounts,
}

/// Given back when it is dropped.
pub(super) struct Permit {
    quota: Quota,
    origin: Option<IpAddr>,
}

impl Quota {
    pub(super) fn new(total: usize, per_origin: usize) -> Self {
        let tally = Tally { free: total, per_origin, taken: OriginCounts::default() };
        Self(Arc::new(Mutex::new(tally)))
    }

    /// With no `origin`, only the total counts.
    pub(super) fn take(&self, origin: Option<IpAddr>) -> Option<Permit> {
        let mut tally = lock(&self.0);
        if origin.is_some_and(|origin| !tally.taken.has_room(origin, tally.per_origin)) {
            return None;
        }
        tally.free = tally.free.checked_sub(1)?;
        origin.inspect(|&origin| tally.taken.add(origin));
        Some(Permit { quota: self.clone(), origin })
    }
}

impl Drop for Permit {
    fn drop(&mut self) {
        let mut tally = lock(&self.quota.0);
        tally.free += 1;
        self.origin.inspect(|&origin| tally.taken.remove(origin));
    }
}

/// The gateway has one thread, so this never waits. Its locks are there because axum wants `Sync`.
pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_gets_its_share_of_a_quota_and_a_dropped_place_is_free_again() {
        let [home, school] = [[192, 0, 2, 1], [192, 0, 2, 2]].map(|ip| Some(IpAddr::from(ip)));
        let quota = Quota::new(3, 2);
        let mut places: Vec<_> = [home, home, home, school, school].map(|at| quota.take(at)).into();
        let granted: Vec<_> = places.iter().map(Option::is_some).collect();
        assert_eq!(granted, [true, true, false, true, false]);
        assert!(quota.take(None).is_none());
        places.remove(0);
        assert!(quota.take(home).is_some());
    }
}
