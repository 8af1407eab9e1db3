use std::net::Ipv4Addr;

use super::*;
use crate::server::ladder::Registration;
use crate::{protocol::Wish, time::secs};

const POLICY: Policy = Policy { open_names: false, max_players: 10, max_per_address: 10 };

/// One sign-in of "alice".
#[derive(Clone, Copy)]
struct Try {
    connection: u32,
    key: u8,
    process: u64,
    attempt: u32,
}

const FIRST: Try = Try { connection: 5, key: 1, process: 1, attempt: 2 };

fn open(players: &mut Players, Try { connection, key, .. }: Try) -> ConnectionId {
    let connection = ConnectionId::new(connection.into(), connection);
    players.add_guest(Time::ZERO, connection, PublicKey([key; 32]), Ipv4Addr::LOCALHOST.into());
    connection
}

fn apply(players: &mut Players, attempt: Try, reconnect: bool) -> Applicant {
    let (connection, Try { process, attempt, .. }) = (open(players, attempt), attempt);
    let (name, wish) = ("alice".into(), Wish::default());
    let request = SignIn {
        capabilities: 0,
        process,
        attempt,
        reconnect,
        ready: true,
        name,
        wish,
        room: None,
    };
    players.take_applicant(Time::ZERO, connection, request).unwrap()
}

fn with_alice(policy: Policy) -> (Players, PlayerId) {
    let mut players = Players::new(policy, 1);
    let applicant = apply(&mut players, FIRST, false);
    let alice = players.connect(&applicant);
    (players, alice)
}

fn refusal(players: &mut Players, attempt: Try, reconnect: bool) -> Option<Farewell> {
    let applicant = apply(players, attempt, reconnect);
    players.check_admission(Time::ZERO, &applicant, Registration::New, true).err()
}

#[test]
fn only_a_later_sign_in_takes_a_name_over() {
    let (mut players, _) = with_alice(POLICY);
    let replaced = Some(Farewell::Replaced);
    for (attempt, reconnect, expected) in [
        (Try { connection: 6, attempt: 3, ..FIRST }, true, None),
        (Try { connection: 6, attempt: 1, ..FIRST }, true, replaced),
        (Try { connection: 6, process: 2, ..FIRST }, false, None),
        (Try { connection: 4, process: 2, ..FIRST }, false, replaced),
        (Try { connection: 6, process: 2, ..FIRST }, true, replaced),
    ] {
        assert_eq!(refusal(&mut players, attempt, reconnect), expected);
    }
}

#[test]
fn another_key_gets_a_name_only_if_names_are_open_and_its_holder_is_not_heard() {
    let stranger = Try { connection: 6, key: 2, process: 2, attempt: 1 };
    for open_names in [false, true] {
        let (mut players, alice) = with_alice(Policy { open_names, ..POLICY });
        assert_eq!(refusal(&mut players, stranger, false), Some(Farewell::NameTaken));
        players.handle_silent(alice);
        assert_eq!(refusal(&mut players, stranger, false).is_none(), open_names);
    }
}

#[test]
fn a_guest_who_never_signs_in_is_closed_with_no_farewell() {
    let mut players = Players::new(POLICY, 1);
    let connection = open(&mut players, FIRST);
    players.handle_timeout(Time::ZERO + secs(10));
    assert_eq!(players.poll_effect(), Some(Effect::Close(connection, None)));
    assert_eq!(players.poll_timeout(), None);
}

#[test]
fn a_new_launch_whose_sign_in_is_slow_still_beats_an_older_run_that_has_just_reconnected() {
    for mut players in [with_alice(POLICY).0, Players::new(POLICY, 1)] {
        let older_run = apply(&mut players, Try { connection: 9, attempt: 3, ..FIRST }, true);
        players.connect(&older_run);
        assert_eq!(refusal(&mut players, Try { connection: 8, process: 2, ..FIRST }, false), None);
    }
}
