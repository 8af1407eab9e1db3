//! Proof that a client can receive at the address that it claims, at no cost in server memory.

use std::net::{IpAddr, SocketAddr};

use rand::RngExt;
use ring::hmac;
use subtle::ConstantTimeEq;

use super::{Rng, packet::Cookie};
use crate::time::Time;

const LIFETIME_SECS: u32 = 10;

/// What a cookie is tied to.
pub(super) struct Claim {
    pub address: SocketAddr,
    pub id: u64,
    pub ephemeral: [u8; 32],
}

pub(super) struct CookieJar(hmac::Key);

impl CookieJar {
    pub(super) fn new(rng: &mut Rng) -> Self {
        Self(hmac::Key::new(hmac::HMAC_SHA256, &rng.random::<[u8; 32]>()))
    }

    pub(super) fn issue(&self, now: Time, claim: &Claim) -> Cookie {
        self.sign(seconds(now) + LIFETIME_SECS, claim)
    }

    pub(super) fn accepts(&self, now: Time, claim: &Claim, cookie: &Cookie) -> bool {
        let expiry = u32::from_be_bytes([cookie[0], cookie[1], cookie[2], cookie[3]]);
        seconds(now) < expiry && self.sign(expiry, claim).ct_eq(cookie).into()
    }

    fn sign(&self, expiry: u32, claim: &Claim) -> Cookie {
        let ip = match claim.address.ip() {
            IpAddr::V4(ip) => ip.to_ipv6_mapped(),
            IpAddr::V6(ip) => ip,
        };
        let mut mac = hmac::Context::with_key(&self.0);
        mac.update(&expiry.to_be_bytes());
        mac.update(&ip.octets());
        mac.update(&claim.address.port().to_be_bytes());
        mac.update(&claim.id.to_be_bytes());
        mac.update(&claim.ephemeral);
        let mut cookie = [0; 20];
        cookie[..4].copy_from_slice(&expiry.to_be_bytes());
        cookie[4..].copy_from_slice(&mac.sign().as_ref()[..16]);
        cookie
    }
}

fn seconds(now: Time) -> u32 {
    (now - Time::ZERO).as_secs() as u32
}
