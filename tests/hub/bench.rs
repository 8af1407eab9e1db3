//! A hub, a store, and what each connection has been told.

use std::{collections::HashMap, net::Ipv4Addr, time::Duration};

use noughts::{
    game::{Cell, Game, Mark},
    net::{PublicKey, Rng},
    protocol::{ADMIN_TAG, Capabilities, GameId, Message, SignIn, ToClient, ToServer, Wish},
    server::{
        Config, ConnectionEvent, ConnectionId, Hub, Output,
        ladder::Ladder,
        store::{MemoryStore, Store},
    },
    time::Time,
};
use rand::SeedableRng;

/// What one connection has been told.
#[derive(Default)]
pub struct Inbox {
    pub messages: Vec<ToClient>,
    pub seat: Option<(GameId, Mark, Game)>,
    pub is_called_to_move: bool,
}

impl Inbox {
    pub fn receive(&mut self, message: ToClient) {
        match (&message, &mut self.seat) {
            (&ToClient::Game { id, variant, you, .. }, seat) => {
                *seat = Some((id, you, Game::new(variant)))
            }
            (ToClient::History { moves }, Some((_, _, game))) => {
                moves.iter().for_each(|played| game.play(played.mark, played.cell).unwrap());
            }
            (ToClient::State { moved, mover, .. }, Some((_, you, game))) => {
                moved.iter().for_each(|played| game.play(played.mark, played.cell).unwrap());
                self.is_called_to_move = *mover == Some(*you);
            }
            _ => {}
        }
        self.messages.push(message);
    }
}

pub struct Bench {
    pub hub: Hub,
    pub store: MemoryStore,
    pub now: Time,
    /// What the next client to sign in can do.
    pub capabilities: Capabilities,
    /// Set if the next to sign in is the client that had this connection, and was not just started.
    pub reconnecting: Option<ConnectionId>,
    pub inboxes: HashMap<ConnectionId, Inbox>,
    /// Every output but the messages to players.
    pub others: Vec<Output>,
}

impl Bench {
    pub fn new(config: &Config) -> Self {
        let hub = Hub::new(Time::ZERO, config, 7, Ladder::default(), Rng::seed_from_u64(1));
        Self {
            hub,
            store: MemoryStore::default(),
            now: Time::ZERO,
            capabilities: Capabilities::ALL,
            reconnecting: None,
            inboxes: HashMap::new(),
            others: Vec::new(),
        }
    }

    /// Replaces the hub by one that has only what was stored, as after a crash.
    pub fn restart(&mut self, config: &Config) {
        let rng = Rng::seed_from_u64(self.now.micros());
        self.hub = Hub::restore(self.now, config, 8, self.store.saved(), rng);
        self.deliver();
    }

    /// With alice and bob at a table. Returns X's connection and O's.
    pub fn with_game() -> (Self, [ConnectionId; 2]) {
        let mut bench = Self::new(&Config::default());
        let mut players = ["alice", "bob"].map(|name| bench.sign_in(name));
        players.sort_by_key(|player| bench.inboxes[player].seat.as_ref().unwrap().1);
        (bench, players)
    }

    pub fn sign_in(&mut self, name: &str) -> ConnectionId {
        self.connect(name, true, None)
    }

    pub fn sign_in_idle(&mut self, name: &str) -> ConnectionId {
        self.connect(name, false, None)
    }

    pub fn sign_in_to(&mut self, name: &str, room: &str) -> ConnectionId {
        self.connect(name, true, Some(room.into()))
    }

    fn connect(&mut self, name: &str, ready: bool, room: Option<String>) -> ConnectionId {
        let number = self.inboxes.len() as u32;
        let connection = ConnectionId::new(u64::from(number) + 1, number);
        self.inboxes.insert(connection, Inbox::default());
        let (key, origin) = (PublicKey([1; 32]), Ipv4Addr::LOCALHOST.into());
        self.happen(connection, ConnectionEvent::Opened { key, origin });
        let earlier = self.reconnecting.take();
        let request = SignIn {
            capabilities: self.capabilities.0,
            process: earlier.map_or(number.into(), |earlier| earlier.index() as u64),
            attempt: 1 + u32::from(earlier.is_some()),
            reconnect: earlier.is_some(),
            ready,
            name: name.into(),
            wish: Wish::default(),
            room,
        };
        self.send(connection, &ToServer::SignIn(request));
        connection
    }

    pub fn happen(&mut self, connection: ConnectionId, event: ConnectionEvent) {
        self.hub.handle_connection(self.now, connection, event);
        self.deliver();
    }

    pub fn send(&mut self, connection: ConnectionId, message: &ToServer) {
        self.happen(connection, ConnectionEvent::Message(message.encode()));
    }

    pub fn play(&mut self, connection: ConnectionId, cell: Cell) {
        let (id, _, game) = self.inboxes[&connection].seat.as_ref().unwrap();
        self.send(connection, &ToServer::Move { game: *id, turn: game.moves().len() as u16, cell });
    }

    /// Stops at every deadline on the way, as a driver does.
    pub fn run_for(&mut self, span: Duration) {
        let end = self.now + span;
        while let Some(due) = self.hub.poll_timeout().filter(|&due| due <= end) {
            self.wait(due - self.now);
        }
        self.now = end;
    }

    pub fn wait(&mut self, span: Duration) {
        self.now += span;
        self.hub.handle_timeout(self.now);
        self.deliver();
    }

    pub fn deliver(&mut self) {
        while let Some(batch) = self.hub.poll_write(self.now) {
            self.store.write(&batch).unwrap();
            self.hub.handle_stored(self.now);
            self.hub.handle_flushed(self.now, batch.number);
        }
        while let Some(query) = self.hub.poll_query() {
            self.hub.handle_answer(self.now, query.run(&self.store));
        }
        while let Some(output) = self.hub.poll_output() {
            match output {
                Output::Send(connection, bytes) if bytes[0] != ADMIN_TAG => {
                    let inbox = self.inboxes.get_mut(&connection).unwrap();
                    inbox.receive(ToClient::decode(&bytes).unwrap());
                }
                other => self.others.push(other),
            }
        }
    }

    /// As `connection` was told it. This takes its messages.
    pub fn name_of(&mut self, seat: Mark, connection: ConnectionId) -> String {
        let name = self.take(connection).into_iter().find_map(|message| match message {
            ToClient::Seat { mark, name, .. } if mark == seat => Some(name),
            _ => None,
        });
        name.unwrap()
    }

    /// Returns only what this request brings its sender.
    pub fn ask(&mut self, connection: ConnectionId, request: &ToServer) -> Vec<ToClient> {
        self.take(connection);
        self.send(connection, request);
        self.take(connection)
    }

    pub fn game_of(&self, connection: ConnectionId) -> GameId {
        self.inboxes[&connection].seat.as_ref().unwrap().0
    }

    pub fn resign(&mut self, connection: ConnectionId) {
        let game = self.game_of(connection);
        self.send(connection, &ToServer::Resign { game });
    }

    /// The messages since this was last called.
    pub fn take(&mut self, connection: ConnectionId) -> Vec<ToClient> {
        std::mem::take(&mut self.inboxes.get_mut(&connection).unwrap().messages)
    }
}
