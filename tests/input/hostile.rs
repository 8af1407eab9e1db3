//! A peer that has completed the handshake and then sends anything.

use std::net::SocketAddr;

use noughts::{
    client::{
        self, Client,
        screen::{Controls, View},
    },
    game::{Cell, Mark, Move, Variant},
    net::{Dialer, Listener, Rng, SecretKey},
    protocol::{Cells, GameId, Message, SignIn, ToClient, ToServer, Wish},
    server::{self, Server, ladder::Ladder},
    time::{Time, ms},
};
use proptest::{collection::vec, prelude::*};
use rand::SeedableRng;

use crate::{bytes, seeded};

const ADDRESS: SocketAddr =
    SocketAddr::new(std::net::IpAddr::V6(std::net::Ipv6Addr::LOCALHOST), 5555);
const KEY: SecretKey = SecretKey([1; 32]);

fn well_formed<M: Message>() -> impl Strategy<Value = Vec<u8>> {
    let shortest = |(tag, rest): (u8, Vec<u8>)| {
        let mut prefixes = (0..=rest.len()).map(|length| [&[tag], &rest[..length]].concat());
        prefixes.find(|bytes| M::decode(bytes).is_ok()).unwrap_or(vec![M::TAGS])
    };
    (0..M::TAGS, bytes(24)).prop_map(shortest)
}

fn history() -> impl Strategy<Value = Vec<u8>> {
    let played =
        |(x, row, col)| Move { mark: if x { Mark::X } else { Mark::O }, cell: Cell::new(row, col) };
    vec((any::<bool>(), 0..3u8, 0..3u8).prop_map(played), 0..3)
        .prop_map(|moves| ToClient::History { moves }.encode().into())
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn no_server_can_make_a_client_panic_spin_or_print_a_control_character(
        messages in vec(prop_oneof![4 => well_formed::<ToClient>(), 1 => history()], 1..8),
    ) {
        let opening = [
            ToClient::Game { id: GameId(1), variant: Variant::CLASSIC, you: Mark::X, auto_move: true, rejoin_ms: 0 },
            ToClient::State { moved: None, turn: 0, mover: Some(Mark::X), clock_ms: 1, cells: Cells(vec![0; 5]) },
        ];
        let mut script = Some(opening.map(|message| message.encode()).into_iter().chain(messages.into_iter().map(Into::into)));
        let mut server = Listener::new(KEY, 9, Rng::seed_from_u64(1));
        let config = client::Config::new("alice".parse().unwrap(), KEY, vec![ADDRESS]);
        let (mut client, mut out) = (Client::new(Time::ZERO, config, Rng::seed_from_u64(2)), Vec::new());
        for now in (0..8).map(|step| Time::ZERO + ms(step)) {
            client.handle_timeout(now);
            while client.poll_transmit(now, &mut out).is_some() {
                server.handle_datagram(now, ADDRESS.into(), &mut out);
            }
            prop_assert!(client.poll_timeout().is_none_or(|deadline| deadline > now));
            while let Some((peer, _)) = server.poll_event() {
                script.take().into_iter().flatten().for_each(|message| server.send(now, peer, message));
            }
            while server.poll_transmit(now, &mut out).is_some() {
                client.handle_datagram(now, ADDRESS, &mut out);
            }
            View::new(now, client.model(), &Controls::default());
            while let Some(event) = client.poll_event() {
                prop_assert!(!event.to_string().contains(char::is_control));
            }
        }
        prop_assert!(script.is_none());
    }

    #[test]
    fn no_client_can_make_a_server_panic_or_leak(
        messages in vec((0..2usize, prop_oneof![9 => well_formed::<ToServer>(), 1 => bytes(9)]), 1..12),
    ) {
        let mut server = Server::new(Time::ZERO, server::Config::default(), KEY, Ladder::default(), Rng::seed_from_u64(1));
        let mut clients = [2, 3].map(|seed| Dialer::new(Time::ZERO, KEY, vec![ADDRESS], None, Rng::seed_from_u64(seed)));
        let sign_in = |index: usize| {
            let (name, wish) = (format!("p{index}"), Wish::default());
            let request = SignIn { capabilities: !0, process: 1, attempt: 1, reconnect: false, ready: true, name, wish, room: None };
            (index, ToServer::SignIn(request).encode().into())
        };
        let mut script = [sign_in(0), sign_in(1)].into_iter().chain(messages);
        let mut out = Vec::new();
        for step in 0..20 {
            let now = Time::ZERO + ms(step);
            if let Some((index, mut message)) = (step > 3).then(|| script.next()).flatten() {
                // Requests that name a game name the real one.
                if let (Some(table), [1..=4, 0..128, ..]) = (server.tables().next(), &message[..]) {
                    message.splice(1..2, ToServer::Resign { game: table.id() }.encode().into_iter().skip(1));
                }
                clients[index].send(now, message.into());
            }
            for client in &mut clients {
                while client.poll_transmit(now, &mut out).is_some() {
                    server.handle_datagram(now, ADDRESS.into(), &mut out);
                }
            }
            while server.poll_transmit(now, &mut out).is_some() {
                clients.iter_mut().for_each(|client| client.handle_datagram(now, ADDRESS, &mut out.clone()));
            }
        }
        while let Some(now) = server.poll_timeout() {
            prop_assert!(now < Time::ZERO + ms(100_000));
            server.handle_timeout(now);
            while server.poll_transmit(now, &mut out).is_some() {}
        }
        let stats = server.stats(Time::ZERO);
        prop_assert!(stats.games_started > 0 && stats.games_finished == stats.games_started);
        prop_assert_eq!((stats.connections, stats.players, stats.tables, stats.pools), (0, 0, 0, 0));
    }
}
