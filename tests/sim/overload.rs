//! What a server spares itself, and whom it still lets in when it has no time.

use std::net::SocketAddr;

use noughts::{
    client::{Cause, Purpose},
    net::{SecretKey, Strain, link::Profile},
    time::secs,
};

use crate::world::World;

fn overloaded_game(strain: Strain) -> (World, [usize; 2]) {
    let (mut world, seats) = World::with_game(Profile::lossy(0.0));
    world.play(&seats, &[(1, 1)]);
    world.host.as_mut().unwrap().server.set_strain(strain);
    (world, seats)
}

fn newcomer(world: &mut World, number: u8) -> usize {
    world.join_with(&format!("new{number}"), |config| config.identity = SecretKey([77; 32]))
}

#[test]
fn an_overloaded_server_lets_a_crashed_player_back_through_a_flood_of_newcomers() {
    for strain in [Strain::Overloaded, Strain::Swamped] {
        let (mut world, [x, o]) = overloaded_game(strain);
        let home = world.nodes[o].address.ip();
        world.crash(o);
        let strangers: Vec<_> = (0..40).map(|number| newcomer(&mut world, number)).collect();
        let classmate = newcomer(&mut world, 40);
        world.nodes[classmate].address = SocketAddr::new(home, 1);
        let o = world.relaunch(o);
        world.nodes[o].address = SocketAddr::new(home, 2);
        world.expect(x, "RESUMED");
        world.play(&[x, o], &[(0, 0)]);
        for node in strangers {
            assert!(matches!(world.wait_for_exit(node).1.cause, Cause::Refused(_)));
        }
        world.wait_for_exit(classmate);
        assert_eq!(world.stats().players, 2);
    }
}

#[test]
fn it_lets_one_back_from_a_new_address_too() {
    let (mut world, [x, o]) = overloaded_game(Strain::Overloaded);
    world.crash(o);
    world.expect(x, "PAUSED O");
    world.relaunch(o);
    world.expect(x, "RESUMED");
}

#[test]
fn a_player_in_no_game_sends_a_third_fewer_heartbeats_and_misses_a_dead_server_as_soon() {
    let datagrams_a_minute = |world: &mut World| {
        world.run_for(secs(40));
        let before = world.stats().net;
        world.run_for(secs(60));
        let after = world.stats().net;
        after.received + after.sent - before.received - before.sent
    };
    let mut world = World::clean();
    let idle = world.join_with("idle", |config| config.purpose = Purpose::Idle);
    assert!((78..=82).contains(&datagrams_a_minute(&mut world)));
    world.host = None;
    let crashed = world.now;
    assert!(world.expect(idle, "UNAVAILABLE").0 - crashed <= secs(2));

    let config = noughts::server::Config { turn_time: secs(0), ..Default::default() };
    let mut world = World::new(1, config, Profile::lossy(0.0));
    world.seat::<2>(noughts::game::Variant::CLASSIC);
    assert!((236..=244).contains(&datagrams_a_minute(&mut world)));
}
