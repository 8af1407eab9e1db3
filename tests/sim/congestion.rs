//! A crowd on one link, which may be full or may only have bad radio.

use noughts::{net::link::Profile, time::secs};
use rand::RngExt;

use crate::net::Net;

const PLAYERS: usize = 30;

fn crowd(profile: Profile, own_addresses: bool) -> Net {
    let mut net = Net::new(1);
    for number in 0..PLAYERS {
        net.dial(profile);
        if own_addresses {
            net.ends[number].address.set_ip([192, 0, 2, number as u8].into());
        }
        net.run_for(secs(1) / 10);
    }
    net.run_until(secs(20), |net| net.ends.iter().all(|end| end.peer.is_some()));
    net
}

/// Each end sends a message every 4 s on average. Returns how many datagrams left in that second.
fn play_for_a_second(net: &mut Net) -> usize {
    net.tap = Some(Vec::new());
    for _ in 0..PLAYERS / 2 {
        let end = net.rng.random_range(0..PLAYERS);
        match net.rng.random() {
            true => net.send_down(end, "move"),
            false => net.ends[end].dialer.send(net.now, "move".into()),
        }
        net.run_for(secs(2) / PLAYERS as u32);
    }
    net.tap.take().unwrap().len()
}

fn mean_traffic(net: &mut Net, seconds: usize) -> f64 {
    (0..seconds).map(|_| play_for_a_second(net)).sum::<usize>() as f64 / seconds as f64
}

/// The link has no queue, and loses what exceeds its capacity, so nothing shows in a round trip.
#[test]
fn a_crowd_whose_repeats_keep_a_link_full_stops_repeating() {
    for own_addresses in [false, true] {
        let mut net = crowd(Profile::lossy(0.0), own_addresses);
        mean_traffic(&mut net, 150);
        let clean = mean_traffic(&mut net, 20);
        let mut loss = 0.3;
        let mut traffic = Vec::new();
        for second in 0..100 {
            for end in &mut net.ends {
                (end.up.profile.loss, end.down.profile.loss) = (loss, loss);
            }
            traffic.push(play_for_a_second(&mut net) as f64);
            if second >= 10 {
                loss = (1.0 - 1.25 * clean / traffic[second]).clamp(0.0, 0.4);
            }
        }
        let ratio = |span: &[f64]| span.iter().sum::<f64>() / span.len() as f64 / clean;
        assert!(ratio(&traffic[5..10]) > 1.5, "the link was full: {clean} {traffic:?}");
        assert!(ratio(&traffic[60..]) < 1.1, "{clean} {traffic:?}");
    }
}

#[test]
fn a_crowd_on_bad_radio_keeps_its_repeats() {
    let mut net = crowd(Profile::lossy(0.3), false);
    mean_traffic(&mut net, 60);
    for _ in 0..30 {
        let before = net.listener.counters().early_repeats;
        mean_traffic(&mut net, 4);
        assert!(net.listener.counters().early_repeats > before + 30);
    }
}

#[test]
fn a_class_that_signs_in_together_sends_far_less_than_its_members_would_alone() {
    let mut class = crowd(Profile::lossy(0.0), false);
    mean_traffic(&mut class, 10);
    let mut alone = Net::connected(1, Profile::lossy(0.0));
    let messages = 10 * PLAYERS as u64 / 4;
    alone.send_down(0, "move");
    alone.run_for(secs(1));
    let each_alone = alone.listener.counters().early_repeats;
    let repeats = class.listener.counters().early_repeats;
    assert!(each_alone >= 4 && repeats < messages * each_alone / 2, "{repeats} and {each_alone}");
}
