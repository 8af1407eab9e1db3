//! What the other servers say, and what follows when one of them is lost.

use tracing::error;

use super::Member;
use crate::{
    net::Close,
    server::{
        cluster::{
            fronts::Effect,
            homes::RelayChanges,
            inquiries::Asker,
            inquiry::{Finding, Findings},
            letter::{Letter, LineId, ToHome},
            passport::Input,
        },
        event::ConnectionEvent,
        hub::Hub,
        ids::{ConnectionId, Epoch},
        store::FeedEntry,
    },
    time::Time,
};

impl Member {
    pub(super) fn read_letters(
        &mut self,
        now: Time,
        hub: &mut Hub,
        entry: &FeedEntry,
        new_id: &mut dyn FnMut() -> ConnectionId,
    ) {
        let from = entry.sender;
        let Ok(letters) = postcard::from_bytes::<Vec<Letter>>(&entry.bytes) else {
            return error!(
                "cannot read server {}'s messages; upgrade the older of the two",
                from.0
            );
        };
        for letter in letters {
            match letter {
                // A line from a server that has been adopted would never be closed.
                Letter::ToHome(_, ToHome::Open { .. }) if !self.peers.contains(from) => {}
                Letter::ToHome(line, letter) => {
                    self.read_as_home(now, hub, (from, line), letter, new_id)
                }
                Letter::ToFront(line, letter) => match self.fronts.handle_letter(line, letter) {
                    Some(Effect::Output(output)) => self.outputs.push_back(output),
                    Some(Effect::HandOver(connection, to)) => {
                        self.connect_to_home(now, hub, connection, to)
                    }
                    None => {}
                },
                Letter::Inquiry { number, inquiry } => {
                    let finding = hub.find_for_another(now, &inquiry);
                    self.outbox.post(from, Letter::Finding { number, finding });
                }
                Letter::Finding { number, finding } => {
                    self.inquiries.handle_finding(from, number, finding)
                }
            }
        }
    }

    fn read_as_home(
        &mut self,
        now: Time,
        hub: &mut Hub,
        (front, line): (Epoch, LineId),
        letter: ToHome,
        new_id: &mut dyn FnMut() -> ConnectionId,
    ) {
        let received = match letter {
            ToHome::Open { may_redirect } => {
                let connection = new_id();
                self.homes.open(connection, front, line);
                if may_redirect {
                    hub.allow_redirect(connection);
                }
                None
            }
            ToHome::Input(input) => self.homes.receive(front, line, input, &mut self.outbox),
            ToHome::Delivered(number) => self.homes.receive_receipt(front, line, number),
        };
        if let Some((connection, input)) = received {
            self.dispatch(now, hub, connection, input);
        }
    }

    /// For when some server has missed a renewal, or has made up for it.
    pub(super) fn review_relays(&mut self, now: Time, hub: &mut Hub) {
        let RelayChanges { doubted, regained } =
            self.homes.review(|front| self.peers.address_of(front).is_some());
        hub.handle_doubtful_relays(now, &doubted);
        for connection in regained {
            hub.handle_connection(now, connection, ConnectionEvent::Heard);
        }
    }

    pub(super) fn handle_lost_server(&mut self, now: Time, hub: &mut Hub, lost: Epoch) {
        self.outputs.extend(self.fronts.handle_lost_server(lost));
        for connection in self.homes.handle_lost_server(lost) {
            let closed = ConnectionEvent::Closed(Close::Goodbye(Default::default()));
            self.dispatch(now, hub, connection, Input::Event(closed));
        }
        self.inquiries.handle_lost_server(
            lost,
            &self.peers.with_games().collect(),
            &mut self.outbox,
        );
    }

    pub(super) fn take_up_findings(&mut self, now: Time, hub: &mut Hub) {
        while let Some((asker, findings)) = self.inquiries.poll_answered() {
            match asker {
                Asker::Connection(connection) => self.retry(now, hub, connection, Some(findings)),
                Asker::Onlooker(number) => self.looks.push_back((number, findings)),
                Asker::Followers => self.send_followers(now, hub, findings),
            }
        }
    }

    fn send_followers(&mut self, now: Time, hub: &mut Hub, findings: Findings) {
        for (server, finding) in findings {
            let Finding::SignedIn(names) = finding else { continue };
            for (connection, request) in
                names.iter().flat_map(|name| hub.movable_followers(name)).collect::<Vec<_>>()
            {
                self.send_unasked(now, hub, connection, server, request);
            }
        }
    }
}
