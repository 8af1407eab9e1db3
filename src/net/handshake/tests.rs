use std::net::{IpAddr, Ipv6Addr};

use rand::SeedableRng;

use super::*;

struct Door {
    server: ServerHandshakes,
    rng: Rng,
    now: Time,
}

impl Door {
    fn new() -> Self {
        let mut rng = Rng::seed_from_u64(1);
        Self { server: ServerHandshakes::new(SecretKey([1; 32]), &mut rng), rng, now: Time::ZERO }
    }

    /// The answer to a `Hello` with a good cookie.
    fn hello(&mut self, from: impl Into<IpAddr>, id: u64, ephemeral: [u8; 32]) -> Body {
        self.now += Duration::from_micros(1);
        let address = SocketAddr::new(from.into(), 1);
        let claim = Claim { address, id, ephemeral };
        let (now, cookie) = (self.now, self.server.cookies.issue(self.now, &claim));
        let (room, rng) = (Room::Under(Strain::Light), &mut self.rng);
        self.server.handle_hello(now, address.into(), claim, cookie, room, rng).unwrap()
    }

    /// Begins a handshake that will never be finished. Returns whether the server took it on.
    fn loiter(&mut self, from: impl Into<IpAddr>, id: u64) -> bool {
        matches!(self.hello(from, id, [9; 32]), Body::Welcome(_))
    }
}

#[test]
fn a_newcomer_evicts_the_oldest_unfinished_handshake_and_outlasts_its_return() {
    let mut door = Door::new();
    let loiterer = |id: u64| [192, 0, 2, (id % 16) as u8];
    assert!((0..MAX_PENDING as u64).all(|id| door.loiter(loiterer(id), id)));

    let mut client = ClientHandshake::new(door.now, &SecretKey([2; 32]), &mut door.rng);
    let Some(Body::Hello { ephemeral, .. }) = client.poll_packet(door.now) else { panic!() };
    let Body::Welcome(welcome) = door.hello([198, 51, 100, 1], client.id, ephemeral) else {
        panic!("the newcomer was turned away");
    };
    assert_eq!([0, 1].map(|id| door.server.is_pending(id)), [false, true]);
    assert!((0..100).all(|id| door.loiter(loiterer(id), id)));
    assert_eq!(door.server.len(), MAX_PENDING);

    client.handle_welcome(door.now, &welcome).unwrap();
    let Some(Body::Finish(finish)) = client.poll_packet(door.now) else { panic!() };
    assert!(door.server.handle_finish(door.now, client.id, &finish).is_some());
}

#[test]
fn one_ipv6_site_gets_a_quarter_of_the_handshakes_however_many_networks_it_has() {
    let mut door = Door::new();
    let host = |site, network| Ipv6Addr::new(0x2001, 0xDB8, site, network, 0, 0, 0, 1);
    let taken = (0..2000).filter(|&network| door.loiter(host(1, network), network.into())).count();
    assert_eq!(taken, MAX_PENDING / 4);
    assert!(door.loiter(host(2, 0), 2000));
}
