//! Delivery, heartbeats and the handshake.

use std::time::Duration;

use bytes::Bytes;
use noughts::{
    net::{
        Close, DialerEvent, Event, MAX_MESSAGE, Refusal, Strain,
        link::Profile,
        packet::{Body, Packet},
    },
    time::{Time, ms, secs},
};

use crate::{net::Net, world::SERVER};

const HOUR: Duration = secs(3600);

fn numbered(number: u32) -> Bytes {
    // Now and then a large one, so that a window spans several packets.
    let length = if number.is_multiple_of(97) { 250 } else { 1 + number as usize % 8 };
    number.to_be_bytes().repeat(length).into()
}

/// Past 65,536, where narrower counters have wrapped.
fn deliver_100_000_each_way(loss: f64) {
    const COUNT: u32 = 100_000;
    let seed = std::env::var("SEED").map_or(1, |seed| seed.parse().unwrap());
    println!("replay with SEED={seed}");
    let profile = Profile { jitter: ms(30), duplicate: 0.05, damage: 0.02, ..Profile::lossy(loss) };
    let mut net = Net::connected(seed, profile);
    let (mut sent, mut arrived) = ([0; 2], [0; 2]);
    net.run_until(10 * HOUR, |net| {
        for (side, messages) in net.ends[0].take_messages().into_iter().enumerate() {
            for message in messages {
                assert_eq!(message, numbered(arrived[side]));
                arrived[side] += 1;
            }
            for number in sent[side]..COUNT.min(arrived[side] + 100) {
                match side {
                    0 => net.send_down(0, numbered(number)),
                    _ => net.ends[0].dialer.send(net.now, numbered(number)),
                }
                sent[side] += 1;
            }
        }
        arrived == [COUNT; 2]
    });
    net.run_for(secs(10));
    assert!(net.ends[0].take_messages().iter().all(Vec::is_empty));
}

#[test]
fn messages_arrive_once_and_in_order_with_no_loss() {
    deliver_100_000_each_way(0.0);
}

#[test]
fn messages_arrive_once_and_in_order_at_10_percent_loss() {
    deliver_100_000_each_way(0.1);
}

#[test]
fn messages_arrive_once_and_in_order_at_30_percent_loss() {
    deliver_100_000_each_way(0.3);
}

#[test]
fn messages_arrive_once_and_in_order_at_50_percent_loss() {
    deliver_100_000_each_way(0.5);
}

fn idle(profile: Profile, span: Duration) -> Net {
    let mut net = Net::connected(7, profile);
    net.run_for(span);
    net
}

#[test]
fn four_idle_days_at_10_percent_loss_bring_no_false_silence_and_delivery_goes_on() {
    for delay in [ms(50), ms(300)] {
        let mut net = idle(Profile { delay, ..Profile::lossy(0.1) }, 100 * HOUR);
        assert_eq!(net.ends[0].silences(), 0, "on a path of {delay:?}");
        net.send_down(0, "still here");
        net.run_for(secs(5));
        assert_eq!(net.ends[0].take_messages()[0], ["still here"]);
    }
}

#[test]
fn ten_hours_at_30_percent_loss_bring_at_most_one_false_silence() {
    assert!(idle(Profile::lossy(0.3), 10 * HOUR).ends[0].silences() <= 1);
}

#[test]
fn a_cut_is_reported_as_silent_then_heard_and_loses_nothing() {
    let mut net = idle(Profile::lossy(0.0), secs(5));
    (net.ends[0].up.cut, net.ends[0].down.cut) = (true, true);
    net.send_down(0, "queued");
    net.run_for(ms(2100));
    assert_eq!(net.ends[0].silences(), 2);
    net.tap = Some(Vec::new());
    net.run_for(secs(20));
    let tap = net.tap.take().unwrap();
    assert!(
        tap.iter().all(|&(from_client, _)| from_client) && tap.len() < 55,
        "only probes, and few"
    );
    (net.ends[0].up.cut, net.ends[0].down.cut) = (false, false);
    net.run_for(secs(1));
    assert_eq!(net.ends[0].at_server, [Event::Silent, Event::Heard]);
    assert_eq!(net.ends[0].take_messages()[0], ["queued"]);
}

#[test]
fn a_repeat_older_than_the_ack_window_is_still_acknowledged() {
    let mut net = Net::connected(1, Profile::lossy(0.0));
    net.ends[0].down.cut = true;
    for number in 0..200 {
        net.ends[0].dialer.send(net.now, numbered(number));
        net.run_for(ms(10));
    }
    net.ends[0].down.cut = false;
    net.run_until(secs(5), |net| net.ends[0].dialer.queued() == 0);
    assert_eq!(net.ends[0].take_messages()[1], (0..200).map(numbered).collect::<Vec<_>>());
}

#[test]
fn a_one_way_burst_larger_than_the_window_drains() {
    let mut net = Net::connected(1, Profile::lossy(0.2));
    let burst: Vec<Bytes> =
        (0..55).map(|n| vec![n; MAX_MESSAGE].into()).chain((1..97).map(numbered)).collect();
    burst.iter().for_each(|message| net.send_down(0, message.clone()));
    net.run_for(secs(30));
    assert_eq!(net.ends[0].take_messages()[0], burst);
}

#[test]
fn a_goodbye_gets_past_a_full_window_even_if_the_first_is_lost() {
    let mut net = Net::connected(1, Profile::lossy(0.0));
    net.ends[0].up.cut = true;
    (0..500).for_each(|number| net.ends[0].dialer.send(net.now, numbered(number)));
    net.ends[0].dialer.close(net.now, "bye".into());
    net.run_for(ms(10));
    net.ends[0].up.cut = false;
    net.run_for(ms(100));
    assert_eq!(net.ends[0].at_server, [Event::Closed(Close::Goodbye("bye".into()))]);
}

#[test]
fn a_peer_that_never_acks_hits_a_cap_and_slows_nobody() {
    let mut net = Net::connected(1, Profile::lossy(0.0));
    net.dial(Profile::lossy(0.0));
    net.run_for(secs(1));
    net.ends[0].down.cut = true;
    (0..70).for_each(|_| net.send_down(0, vec![0; 1000]));
    net.send_down(1, "on time");
    net.run_for(ms(55));
    assert_eq!(net.ends[0].at_server, [Event::Closed(Close::Overrun)]);
    assert_eq!(net.ends[1].take_messages()[0], ["on time"]);
}

#[test]
fn resends_to_a_dead_peer_nearby_are_few() {
    let mut net = idle(Profile::default(), secs(300));
    (net.ends[0].up.cut, net.ends[0].down.cut) = (true, true);
    net.send_down(0, "anyone?");
    net.run_for(secs(59));
    assert!((1..=21).contains(&net.listener.counters().resends));
}

#[test]
fn an_unproven_address_gets_no_more_bytes_than_it_sent_and_costs_no_state() {
    let mut net = Net::new(1);
    let hello = |version| Body::Hello { version, ephemeral: [9; 32], cookie: [0xFF; 20] };
    let mut answers = Vec::new();
    for body in [hello(1), hello(2), Body::Finish([0; 64]), Body::Sealed { number: 1 }] {
        let (mut datagram, mut answer) = (Vec::new(), Vec::new());
        Packet { id: 5, body }.encode(&mut datagram);
        datagram.resize(datagram.len().max(29), 0);
        net.listener.handle_datagram(Time::ZERO, SERVER.into(), &mut datagram);
        net.listener.poll_transmit(Time::ZERO, &mut answer).unwrap();
        assert!(answer.len() < datagram.len());
        answers.push(Packet::decode(&answer).unwrap().body);
    }
    let wrong_version = Body::WrongVersion { oldest: 1, newest: 1 };
    assert!(matches!(answers[0], Body::Cookie(_)));
    assert_eq!(answers[1..], [wrong_version, Body::Unknown, Body::Unknown]);
    assert_eq!(net.listener.occupancy(), 0);
}

#[test]
fn a_copied_packet_raced_from_elsewhere_diverts_no_message() {
    let mut net = idle(Profile::lossy(0.0), secs(5));
    net.tap = Some(Vec::new());
    net.ends[0].dialer.send(net.now, "hello".into());
    net.run_for(ms(1));
    let (_, mut copy) = net.tap.as_mut().unwrap().remove(0);
    net.listener.handle_datagram(
        net.now,
        "203.0.113.9:1".parse::<std::net::SocketAddr>().unwrap().into(),
        &mut copy,
    );
    net.send_down(0, "private");
    net.run_for(ms(60));
    assert_eq!(net.ends[0].take_messages(), [["private"], ["hello"]]);
}

#[test]
fn a_forged_notice_does_not_cost_the_connection() {
    let mut net = idle(Profile::lossy(0.0), secs(5));
    net.tap = Some(Vec::new());
    net.send_down(0, "first");
    net.run_for(ms(1));
    let mut notice = Vec::new();
    Packet { body: Body::Unknown, ..Packet::decode(&net.tap.take().unwrap()[0].1).unwrap() }
        .encode(&mut notice);
    net.ends[0].dialer.handle_datagram(net.now, SERVER, &mut notice);
    net.run_for(secs(10));
    assert_eq!(net.ends[0].events, [DialerEvent::Connection(Event::Message("first".into()))]);
}

#[test]
fn handshakes_beyond_an_address_s_share_are_told_busy_and_get_in_later() {
    let mut net = Net::new(1);
    (0..260).for_each(|_| net.dial(Profile { delay: ms(50), ..Profile::default() }));
    net.run_for(secs(2));
    let saw = |event| net.ends.iter().filter(|end| end.events.contains(&event)).count();
    assert_eq!((saw(DialerEvent::Refused(Refusal::Busy)), saw(DialerEvent::Connected)), (4, 260));
}

#[test]
fn a_few_false_finishes_end_a_handshake() {
    let mut net = Net::new(1);
    net.tap = Some(Vec::new());
    net.dial(Profile::lossy(0.0));
    net.run_until(secs(1), |net| net.listener.occupancy() == 1);
    let mut finish = Vec::new();
    Packet {
        body: Body::Finish([7; 64]),
        ..Packet::decode(&net.tap.take().unwrap()[0].1).unwrap()
    }
    .encode(&mut finish);
    for left in [1, 1, 0] {
        net.listener.handle_datagram(net.now, SERVER.into(), &mut finish);
        assert_eq!(net.listener.occupancy(), left);
    }
}

#[test]
fn under_strain_one_address_gets_only_its_ration_of_key_exchanges() {
    let mut net = Net::new(1);
    net.listener.set_strain(Strain::Heavy);
    (0..250).for_each(|_| net.dial(Profile { delay: ms(50), ..Profile::default() }));
    net.run_for(ms(160));
    assert_eq!(net.listener.occupancy(), 200);
}

/// The way up is slowed as a queue at the server's socket slows it, so that pings are retried.
#[test]
fn a_swamped_server_answers_no_retry_that_crossed_its_answer_and_still_delivers() {
    let answers = |strain| {
        let mut net = idle(Profile::lossy(0.0), secs(30));
        net.listener.set_strain(strain);
        net.ends[0].up.profile.delay += ms(280);
        let before = net.listener.counters();
        net.run_for(secs(2));
        let after = net.listener.counters();
        net.ends[0].down.profile.loss = 0.1;
        (0..20).for_each(|number| {
            net.send_down(0, numbered(number));
            net.run_for(ms(500));
        });
        net.run_for(secs(3));
        assert_eq!(net.ends[0].silences(), 0);
        assert_eq!(net.ends[0].take_messages()[0], (0..20).map(numbered).collect::<Vec<_>>());
        (after.received - before.received, after.sent - before.sent)
    };
    let (received, sent) = answers(Strain::Light);
    assert!(sent > received, "{sent} for {received}");
    let (received, sent) = answers(Strain::Swamped);
    assert!(sent <= 2 && received > 2, "{sent} for {received}");
}

#[test]
fn a_swamped_server_brings_no_false_silence_on_a_lossy_link() {
    let mut net = idle(Profile::lossy(0.2), secs(1));
    net.listener.set_strain(Strain::Swamped);
    net.run_for(HOUR);
    assert_eq!(net.ends[0].silences(), 0);
}

#[test]
fn a_swamped_server_resends_a_lost_message_well_within_a_tournament_s_second() {
    let mut net = idle(Profile::lossy(0.0), secs(30));
    net.listener.set_strain(Strain::Swamped);
    net.run_for(secs(2));
    net.ends[0].down.profile.loss = 1.0;
    net.send_down(0, "move");
    net.run_for(ms(1));
    net.ends[0].down.profile.loss = 0.0;
    net.run_until(ms(300), |net| net.ends[0].take_messages()[0] == ["move"]);
}

#[test]
fn jitter_alone_does_not_turn_early_repeats_off_but_a_standing_queue_does() {
    let repeats = |net: &mut Net| {
        let before = net.listener.counters().early_repeats;
        for _ in 0..8 {
            net.send_down(0, "move");
            net.run_for(secs(2));
        }
        net.listener.counters().early_repeats - before
    };
    assert!(repeats(&mut idle(Profile { jitter: ms(25), ..Profile::lossy(0.1) }, secs(300))) >= 16);
    let mut net = idle(Profile::lossy(0.1), secs(300));
    net.ends[0].down.profile.delay += ms(100);
    net.run_for(secs(8));
    assert_eq!(repeats(&mut net), 0);
    // A longer route looks like a queue only until the least round trip has expired.
    net.run_for(secs(140));
    assert!(repeats(&mut net) >= 16);
}
