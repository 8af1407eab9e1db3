//! Address families, source addresses, socket errors and junk.

use std::{
    net::{SocketAddr, UdpSocket},
    time::Duration,
};

use noughts::net::{
    Path, Rng,
    io::ServerSocket,
    packet::{Body, Packet},
};
use rand::{RngExt, SeedableRng};

use crate::process::{CLIENT, Process, Server, X_WINS, play};

fn socket() -> UdpSocket {
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    socket.set_read_timeout(Some(Duration::from_millis(200))).unwrap();
    socket
}

/// Sends a hello until it is answered, and returns where the answer came from.
fn knock(socket: &UdpSocket, server: SocketAddr) -> SocketAddr {
    let (mut hello, mut answer) = (Vec::new(), [0; 1200]);
    let id = rand::random();
    Packet { id, body: Body::Hello { version: 1, ephemeral: [9; 32], cookie: [0; 20] } }
        .encode(&mut hello);
    for _ in 0..300 {
        socket.send_to(&hello, server).unwrap();
        while let Ok((length, from)) = socket.recv_from(&mut answer) {
            if Packet::decode(&answer[..length]).is_some_and(|packet| packet.id == id) {
                return from;
            }
        }
    }
    panic!("the server never answered");
}

#[test]
fn localhost_works_whichever_family_the_server_bound() {
    let has_ipv6 = UdpSocket::bind("[::1]:0").is_ok();
    for address in ["127.0.0.1 0", "0", "[::1]:0"].into_iter().take(if has_ipv6 { 3 } else { 2 }) {
        let server = Server::start_at(address, "");
        Process::start(CLIENT, &format!("alice localhost:{}", server.port)).expect("WAITING");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_server_on_every_address_answers_from_the_one_that_was_dialled() {
    for address in ["0", "0.0.0.0 0"] {
        let server = Server::start_at(address, "");
        let dialled = SocketAddr::from(([127, 0, 0, 77], server.port));
        assert_eq!(knock(&socket(), dialled), dialled);
    }
}

/// A closed port answers with ICMP, and sending to a broadcast address fails outright.
#[test]
fn errors_from_the_socket_are_only_loss() {
    let closed = socket();
    closed.connect(closed.local_addr().unwrap()).unwrap();
    let port = closed.local_addr().unwrap().port();
    let mut clients = ["127.0.0.1", "127.255.255.255"]
        .map(|host| Process::start(CLIENT, &format!("a {host} {port} --patience 0")));
    clients.iter_mut().for_each(|client| client.fails(3, "Server unavailable"));
}

/// Port 0 cannot be sent to.
#[tokio::test]
async fn a_datagram_that_cannot_be_sent_takes_none_of_its_batch_with_it() {
    for receiver in [socket()].into_iter().chain(UdpSocket::bind("[::1]:0")) {
        receiver.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
        let good = receiver.local_addr().unwrap();
        let mut sender = ServerSocket::bind(Some(good.ip()), 0).unwrap();
        let fails = |number: u8| number % 7 < 2;
        for number in 0..100 {
            let remote = SocketAddr::new(good.ip(), if fails(number) { 0 } else { good.port() });
            let local = (number % 2 == 0).then_some(good.ip());
            sender.send(Path { remote, local }, &[number; 3]);
        }
        sender.flush();
        for number in (0..100).filter(|&number| !fails(number)) {
            let mut bytes = [0; 8];
            let length = receiver.recv(&mut bytes).unwrap();
            assert_eq!(bytes[..length], [number; 3]);
        }
    }
}

#[test]
fn junk_disturbs_no_game() {
    let server = Server::start("--turn-time 0");
    let mut players = server.seat::<2>("");
    let (socket, address) = (socket(), SocketAddr::from(([127, 0, 0, 1], server.port)));
    let mut rng = Rng::seed_from_u64(1);
    for count in 0..5000 {
        let length = if count % 100 == 0 { 9000 } else { rng.random_range(0..140) };
        let mut junk: Vec<u8> = (0..length).map(|_| rng.random()).collect();
        junk.iter_mut().take(1).for_each(|kind| *kind %= 10);
        socket.send_to(&junk, address).unwrap();
        if count % 100 == 0 {
            knock(&socket, address);
        }
    }
    assert_eq!(play(&mut players, X_WINS), "WIN X line");
}
