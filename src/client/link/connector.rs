//! The state machine behind [`Link`].

use std::{collections::VecDeque, time::Duration};

use tracing::trace;

use super::{ConnectionCommand, ConnectionEvent, Link};
use crate::{
    client::{config::Config, exit::Cause, sentences},
    game::Variant,
    net,
    protocol::{
        Capabilities, DecodeError, Farewell, MAX_SERVERS, Message, Name, SignIn, ToClient,
        ToServer, Wish,
    },
    time::Time,
};

/// What a [`ConnectionEvent`] means for the player.
#[derive(Debug, PartialEq, Eq)]
pub enum LinkEvent {
    Message(ToClient),
    /// A message that cannot be decoded.
    Malformed,
    /// The connection that was signed in is gone.
    SignedOut,
    /// The server became unavailable.
    Lost {
        last_heard: Time,
    },
    /// The server is still unavailable, but has answered, so the client gives up later.
    PatienceRenewed,
    Regained,
    /// The server said that it is shutting down. `Lost` follows, unless it was lost already.
    Shutdown,
    /// The server has no room for a handshake, and dialling goes on. Reported once.
    Busy,
    /// `code` is the word for it in the line protocol, and `text` the sentence.
    Refused {
        code: &'static str,
        text: String,
    },
}

/// How far the current connection has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Stage {
    Dialling,
    /// `SignIn` is sent. It asked to be matched if `ready`.
    SigningIn {
        ready: bool,
    },
    /// The server has said where the player stands, and takes requests.
    SignedIn,
}

pub struct Connector {
    name: Name,
    wish: Wish,
    room: Option<Name>,
    patience: Duration,
    capabilities: Capabilities,
    /// Random for each run, so that the server can tell a reconnect from a second client.
    process: u64,
    /// The number of sign-ins sent.
    attempts: u32,
    /// The `instance` in the last `Welcome`. A kept game keeps its own across a restart.
    instance: Option<u64>,
    stage: Stage,
    link: Link,
    /// When the server last became unavailable.
    lost_at: Time,
    /// The server has answered a handshake with "busy" since the last connection opened. This can
    /// happen at any stage, since the transport keeps an old connection while it dials a new one.
    told_busy: bool,
    events: VecDeque<LinkEvent>,
    commands: VecDeque<ConnectionCommand>,
}

impl Connector {
    pub fn new(config: &Config, process: u64) -> Self {
        Self {
            name: config.name.clone(),
            wish: config.wish,
            room: config.room.clone(),
            patience: config.patience,
            capabilities: match config.can_change_server {
                true => Capabilities::ALL,
                false => Capabilities::ALL.without(Capabilities::CLUSTER),
            },
            process,
            attempts: 0,
            instance: None,
            stage: Stage::Dialling,
            link: Link::Available,
            lost_at: Time::ZERO,
            told_busy: false,
            events: VecDeque::new(),
            commands: VecDeque::new(),
        }
    }

    pub fn link(&self) -> Link {
        self.link
    }

    pub fn is_signed_in(&self) -> bool {
        self.stage == Stage::SignedIn
    }

    /// Whether the sign-in that is under way asked not to be matched.
    pub fn is_signing_in_idle(&self) -> bool {
        self.stage == Stage::SigningIn { ready: false }
    }

    /// When the client gives up on a server that is unavailable.
    pub fn give_up_at(&self) -> Option<Time> {
        match self.link {
            Link::Unavailable { until } => until,
            Link::Available | Link::Refused => None,
        }
    }

    /// Lifts the limit on this wait for the server. The next one has the usual limit again.
    pub fn keep_trying(&mut self) {
        if let Link::Unavailable { until } = &mut self.link {
            *until = None;
        }
    }

    /// What to blame on giving up.
    pub fn cause_of_giving_up(&self) -> Cause {
        if self.told_busy { Cause::Refused(sentences::BUSY.into()) } else { Cause::Unavailable }
    }

    /// How long the server has been unavailable; zero if it is not.
    pub fn unavailable_for(&self, now: Time) -> Duration {
        if self.link.is_unavailable() { now - self.lost_at } else { Duration::ZERO }
    }

    /// If the event opens a connection, the sign-in on it asks to be matched if `ready`.
    pub fn handle_event(&mut self, now: Time, event: ConnectionEvent, ready: bool) {
        match event {
            ConnectionEvent::Opened => {
                self.sign_out();
                self.sign_in(ready);
                self.regain();
            }
            ConnectionEvent::Message(bytes) => self.decode(&bytes),
            ConnectionEvent::Silent { last_heard } => self.lose(now, last_heard),
            ConnectionEvent::Answered => self.renew_patience(now),
            ConnectionEvent::Heard => self.regain(),
            ConnectionEvent::Closed { reason } => {
                self.sign_out();
                self.handle_goodbye(now, &reason);
            }
            ConnectionEvent::Refused(refusal) => self.handle_refusal(refusal),
        }
    }

    /// Records a `Welcome`'s `instance`, and returns whether it changed. If so, any game that we were
    /// playing is gone.
    pub fn handle_welcome(&mut self, instance: u64) -> bool {
        self.instance.replace(instance).is_some_and(|earlier| earlier != instance)
    }

    /// Makes later sign-ins ask for the room's variant in full. A restarted server has forgotten
    /// the room, and would otherwise give it the defaults of whoever is back first.
    pub fn keep_room_variant(&mut self, variant: Variant) {
        if self.room.is_some() {
            self.wish = variant.into();
        }
    }

    /// Makes later sign-ins ask for what the server has just granted.
    pub fn keep_seek(&mut self, variant: Variant, room: Option<Name>) {
        (self.wish, self.room) = (variant.into(), room);
    }

    /// Call this once the server has said where the player stands.
    pub fn complete_sign_in(&mut self) {
        self.stage = Stage::SignedIn;
    }

    pub fn send(&mut self, message: &ToServer) {
        trace!(?message, "sent");
        self.commands.push_back(ConnectionCommand::Send(message.encode()));
    }

    pub fn close(&mut self, farewell: Farewell) {
        self.commands.push_back(ConnectionCommand::Close { reason: farewell.encode() });
    }

    pub fn poll_event(&mut self) -> Option<LinkEvent> {
        self.events.pop_front()
    }

    pub fn poll_command(&mut self) -> Option<ConnectionCommand> {
        self.commands.pop_front()
    }

    fn sign_in(&mut self, ready: bool) {
        self.stage = Stage::SigningIn { ready };
        self.told_busy = false;
        self.attempts += 1;
        self.send(&ToServer::SignIn(SignIn {
            capabilities: self.capabilities.0,
            process: self.process,
            attempt: self.attempts,
            reconnect: self.instance.is_some(),
            ready,
            name: self.name.to_string(),
            wish: self.wish,
            room: self.room.as_ref().map(Name::to_string),
        }));
    }

    fn sign_out(&mut self) {
        if self.is_signed_in() {
            self.events.push_back(LinkEvent::SignedOut);
        }
        self.stage = Stage::Dialling;
    }

    fn decode(&mut self, bytes: &[u8]) {
        match ToClient::decode(bytes).inspect(|message| trace!(?message, "received")) {
            Ok(ToClient::Servers { mut addresses }) => {
                addresses.truncate(MAX_SERVERS);
                self.commands.push_back(ConnectionCommand::LearnServers(addresses));
            }
            Ok(ToClient::Redirect { mut addresses }) => {
                addresses.truncate(MAX_SERVERS);
                self.commands.push_back(ConnectionCommand::Redirect(addresses));
            }
            Ok(message) => self.events.push_back(LinkEvent::Message(message)),
            // A newer server may say things that this client has no use for.
            Err(DecodeError::UnknownTag(_)) => {}
            Err(DecodeError::Malformed) => self.events.push_back(LinkEvent::Malformed),
        }
    }

    fn lose(&mut self, now: Time, last_heard: Time) {
        if self.link == Link::Available {
            self.link = Link::Unavailable { until: Some(now + self.patience) };
            self.lost_at = now;
            self.events.push_back(LinkEvent::Lost { last_heard });
        }
    }

    fn renew_patience(&mut self, now: Time) {
        if let Link::Unavailable { until: Some(until) } = &mut self.link {
            *until = now + self.patience;
            self.events.push_back(LinkEvent::PatienceRenewed);
        }
    }

    fn regain(&mut self) {
        if self.link.is_unavailable() {
            self.link = Link::Available;
            self.events.push_back(LinkEvent::Regained);
        }
    }

    fn handle_goodbye(&mut self, now: Time, reason: &[u8]) {
        // With no reason given, the transport is already dialling again.
        let Some(&tag) = reason.first() else { return };
        match Farewell::decode(reason) {
            Ok(Farewell::Shutdown) => {
                self.events.push_back(LinkEvent::Shutdown);
                self.lose(now, now);
            }
            Ok(farewell) => self.refuse(farewell.word(), sentences::farewell(farewell, &self.name)),
            Err(_) => self.refuse("other", sentences::unknown_farewell(tag)),
        }
    }

    fn handle_refusal(&mut self, refusal: net::Refusal) {
        match refusal {
            net::Refusal::Busy if self.told_busy => {}
            net::Refusal::Busy => {
                self.told_busy = true;
                self.events.push_back(LinkEvent::Busy);
            }
            net::Refusal::Version { oldest, newest } => {
                self.refuse("version", sentences::wrong_version(oldest, newest));
            }
            net::Refusal::WrongKey(key) => self.refuse("server-key", sentences::wrong_key(key)),
        }
    }

    fn refuse(&mut self, code: &'static str, text: String) {
        self.link = Link::Refused;
        self.events.push_back(LinkEvent::Refused { code, text });
    }
}

#[cfg(test)]
mod tests {
    use bytes::Bytes;

    use super::*;
    use crate::time::secs;

    const START: Time = Time::ZERO;

    fn feed(connector: &mut Connector, now: Time, event: ConnectionEvent) -> Vec<LinkEvent> {
        connector.handle_event(now, event, true);
        std::iter::from_fn(|| connector.poll_event()).collect()
    }

    fn open(connector: &mut Connector) -> SignIn {
        feed(connector, START, ConnectionEvent::Opened);
        match connector.poll_command() {
            Some(ConnectionCommand::Send(bytes)) => match ToServer::decode(&bytes) {
                Ok(ToServer::SignIn(sign_in)) => sign_in,
                other => panic!("{other:?} is no sign-in"),
            },
            other => panic!("{other:?} is no message"),
        }
    }

    #[test]
    fn a_sign_in_is_a_reconnect_only_after_a_welcome() {
        let mut connector = Connector::new(&Config::alice(), 7);
        assert!(!open(&mut connector).reconnect && !open(&mut connector).reconnect);
        assert!(!connector.handle_welcome(1));
        let third = open(&mut connector);
        assert_eq!((third.process, third.attempt, third.reconnect), (7, 3, true));
        assert!(!connector.handle_welcome(1));
        assert!(connector.handle_welcome(2), "another instance is a restart");
    }

    #[test]
    fn patience_runs_from_the_first_loss_until_the_server_is_heard() {
        let mut connector = Connector::new(&Config::alice(), 7);
        let silent = ConnectionEvent::Silent { last_heard: START };
        let lost = feed(&mut connector, START + secs(2), silent.clone());
        assert_eq!(lost, [LinkEvent::Lost { last_heard: START }]);
        assert_eq!(feed(&mut connector, START + secs(3), silent), []);
        assert_eq!(connector.give_up_at(), Some(START + secs(7)));
        assert_eq!(connector.unavailable_for(START + secs(3)), secs(1));
        let heard = feed(&mut connector, START + secs(4), ConnectionEvent::Heard);
        assert_eq!((heard, connector.give_up_at()), (vec![LinkEvent::Regained], None));
    }

    #[test]
    fn an_answer_to_a_handshake_renews_patience_but_does_not_shorten_the_absence() {
        let mut connector = Connector::new(&Config::alice(), 7);
        feed(&mut connector, START + secs(2), ConnectionEvent::Silent { last_heard: START });
        feed(&mut connector, START + secs(6), ConnectionEvent::Answered);
        assert_eq!(connector.give_up_at(), Some(START + secs(11)));
        assert_eq!(connector.unavailable_for(START + secs(11)), secs(9));
    }

    #[test]
    fn a_busy_server_is_reported_once_and_blamed_until_it_lets_us_in() {
        let mut connector = Connector::new(&Config::alice(), 7);
        let busy = ConnectionEvent::Refused(net::Refusal::Busy);
        assert_eq!(feed(&mut connector, START, busy.clone()), [LinkEvent::Busy]);
        assert_eq!(feed(&mut connector, START, busy), []);
        assert_eq!(connector.cause_of_giving_up(), Cause::Refused(sentences::BUSY.into()));
        open(&mut connector);
        assert_eq!(connector.cause_of_giving_up(), Cause::Unavailable);
    }

    #[test]
    fn the_reason_for_a_close_decides_what_becomes_of_the_link() {
        for (reason, link) in [
            (Bytes::new(), Link::Available),
            (Farewell::Shutdown.encode(), Link::Unavailable { until: Some(START + secs(5)) }),
            (Farewell::RoomFull.encode(), Link::Refused),
            (Bytes::from_static(&[200]), Link::Refused),
        ] {
            let mut connector = Connector::new(&Config::alice(), 7);
            open(&mut connector);
            connector.complete_sign_in();
            let events = feed(&mut connector, START, ConnectionEvent::Closed { reason });
            assert_eq!((&events[0], connector.link()), (&LinkEvent::SignedOut, link));
        }
    }
}
