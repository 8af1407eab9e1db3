//! How a connection passes from one hub of a cluster to another. The client need not notice, since
//! the server that it dialled relays its messages.

use std::{collections::BTreeSet, net::SocketAddr, sync::Arc, time::Duration};

use bytes::Bytes;

use super::Hub;
use crate::{
    game::Variant,
    net::{Backlog, Close},
    protocol::{AdminReply, Capabilities, Farewell, Message, Refusal, SignIn, Subject, ToServer},
    server::{
        cluster::passport::{Input, Passport, Pursuit, Traveller},
        event::ConnectionEvent,
        ids::{ConnectionId, PlayerId, Recipient},
        lobby::Seek,
        table::{Action, Fact},
        wire::{Notice, cluster::can_change_server},
    },
    time::{Time, secs},
};

/// How long a redirected client gets to dial, before it is served through a relay instead. It is longer
/// than the silence limit, by which a client that has gone is known to have.
pub const REDIRECT_TIME: Duration = secs(3);

impl Hub {
    pub(in crate::server) fn handle_input(&mut self, now: Time, from: ConnectionId, input: Input) {
        match input {
            Input::Event(event) => return self.handle_connection(now, from, event),
            Input::Arrival(Passport::Player(traveller)) => self.arrive(now, from, *traveller),
            Input::Arrival(Passport::Host) => {
                if let Err(why) = self.admins.admit_vouched(from) {
                    self.wire.close(from, Some(why));
                }
            }
        }
        self.route_effects(now);
    }

    /// Tells a guest whose sign-in is for another server to dial it. Returns whether their client can.
    pub(in crate::server) fn redirect_guest(
        &mut self,
        now: Time,
        connection: ConnectionId,
        input: &Input,
        to: SocketAddr,
    ) -> bool {
        let Some(request) = self.make_way(now, connection, input) else { return false };
        let capabilities = Capabilities(request.capabilities);
        // So the redirect leaves only once their name has been released.
        self.journal.request_batch(now);
        self.wire.tell(Recipient { connection, capabilities }, Notice::Redirect(to));
        self.route_effects(now);
        can_change_server(capabilities)
    }

    /// Lets a connection go, for the sake of `input`. Returns what the next hub is to be given first,
    /// or `None` if the connection stays or has closed.
    pub(in crate::server) fn depart(
        &mut self,
        now: Time,
        connection: ConnectionId,
        input: Input,
    ) -> Option<Vec<Input>> {
        self.make_way(now, connection, &input);
        let inputs = match (self.players.by_connection(connection), input) {
            (_, arrival @ Input::Arrival(_)) => Some(vec![arrival]),
            (Some(player), Input::Event(ConnectionEvent::Message(request))) => {
                let traveller = self.send_off(now, player, request);
                traveller.map(|it| vec![Input::Arrival(Passport::Player(it.into()))])
            }
            (Some(_), Input::Event(_)) => None,
            (None, input) if self.admins.contains(connection) => {
                self.admins.remove(connection);
                Some(vec![Input::Arrival(Passport::Host), input])
            }
            (None, input) => (self.players.take_guest(connection)).map(|(key, origin)| {
                vec![Input::Event(ConnectionEvent::Opened { key, origin }), input]
            }),
        };
        self.route_effects(now);
        inputs
    }

    /// Closes a connection with no farewell, so that its client dials again.
    pub(in crate::server) fn hang_up(&mut self, now: Time, connection: ConnectionId) {
        self.wire.close(connection, None);
        self.handle_connection(
            now,
            connection,
            ConnectionEvent::Closed(Close::Goodbye(Bytes::new())),
        );
    }

    /// For a connection that another server relays, and whose client has not failed to dial this one.
    pub(in crate::server) fn allow_redirect(&mut self, connection: ConnectionId) {
        if let Some(sharing) = &mut self.sharing {
            sharing.relayed.insert(connection);
        }
    }

    /// For one whose transport will report nothing more to this hub.
    pub(in crate::server) fn forget_connection(&mut self, connection: ConnectionId) {
        self.wire.handle_backlog(connection, Backlog::Small);
        if let Some(sharing) = &mut self.sharing {
            sharing.relayed.remove(&connection);
        }
    }

    /// The server that relays them may have died. That is no fault of their players', so their games
    /// wait as they would after a restart.
    pub(in crate::server) fn handle_doubtful_relays(
        &mut self,
        now: Time,
        connections: &[ConnectionId],
    ) {
        let players = connections.iter().filter_map(|&it| self.players.by_connection(it));
        let seats = players
            .filter(|&it| self.tables.is_playing(it))
            .filter_map(|it| self.tables.seat_of(it));
        let tables: BTreeSet<_> = seats.map(|seat| seat.table).collect();
        for &id in &tables {
            let elapsed = Fact::TimePassed(self.tables.elapsed(now, id));
            self.route_facts(now, id, vec![elapsed, Fact::Suspended { wait: self.restore_time }]);
        }
        connections.iter().for_each(|&it| self.handle_connection(now, it, ConnectionEvent::Silent));
        let seated: Vec<_> = tables.iter().flat_map(|&id| self.tables.players_at(id)).collect();
        for (_, player) in seated {
            if self.players.is_heard(player) {
                self.inform_table(now, player, Action::Return);
            }
        }
        self.route_effects(now);
    }

    /// Whether the archive owes it an answer, which would be lost if it went elsewhere now.
    pub(in crate::server) fn is_reading_for(&self, connection: ConnectionId) -> bool {
        self.reads.has_any_for(connection)
    }

    pub(in crate::server) fn is_host(&self, connection: ConnectionId) -> bool {
        self.admins.contains(connection)
    }

    pub(in crate::server) fn reply_to_host(
        &mut self,
        now: Time,
        to: ConnectionId,
        reply: &AdminReply,
    ) {
        self.admins.reply(to, reply);
        self.route_effects(now);
    }

    pub(in crate::server) fn refuse_request(
        &mut self,
        now: Time,
        from: ConnectionId,
        why: Refusal,
    ) {
        self.players
            .by_connection(from)
            .into_iter()
            .for_each(|player| self.refuse(now, player, why));
        self.route_effects(now);
    }

    /// The connections of those who wait for this, and would lose no challenge by going elsewhere.
    pub(in crate::server) fn movable_seekers(&self, variant: Variant) -> Vec<ConnectionId> {
        let free =
            self.lobby.open_queue(variant).iter().filter(|&&it| !self.challenges.involve(it));
        free.filter_map(|&player| Some(self.players.recipient(player)?.connection)).collect()
    }

    /// The folded names that are followed from here, and are not signed in here.
    pub(in crate::server) fn followed_elsewhere(&self) -> Vec<Arc<str>> {
        let absent = self.watchers.followed().filter(|name| self.players.by_name(name).is_none());
        let mut names: Vec<_> = absent.cloned().collect();
        names.sort();
        names
    }

    /// Each with the request that goes on following `name` on another server.
    pub(in crate::server) fn movable_followers(
        &self,
        name: &Arc<str>,
    ) -> Vec<(ConnectionId, Input)> {
        let request = |player| {
            let room = self.watchers.viewer(player)?.rooms.last().map(ToString::to_string);
            let watch = ToServer::Watch { subject: Subject::Player(name.to_string()), room };
            Some((self.players.recipient(player)?.connection, Input::request(&watch)))
        };
        let free =
            |&player: &PlayerId| !self.is_entrant(player) && !self.challenges.involve(player);
        self.watchers.followers_of(name).filter(free).filter_map(request).collect()
    }

    /// Between two games is when a client can change servers and miss nothing. It is not matched
    /// meanwhile, or its game would begin with a reconnect.
    pub(super) fn redirect_if_relayed(&mut self, now: Time, player: PlayerId) {
        let has_ties = self.lobby.room_of(player).is_some()
            || self.lobby.tournament_of(player).is_some()
            || self.challenges.involve(player);
        if let Some(to) = self.players.recipient(player)
            && let Some(sharing) = self.sharing.as_mut().filter(|_| !has_ties)
            && can_change_server(to.capabilities)
            && sharing.relayed.remove(&to.connection)
        {
            sharing.redirected.push_back((now + REDIRECT_TIME, to.connection));
            self.wire.tell(to, Notice::Redirect(sharing.address));
            self.lobby.handle_silent(player);
        }
    }

    /// Those who have not managed to dial are matched through their relays after all.
    pub(in crate::server) fn end_overdue_redirects(&mut self, now: Time) {
        while let Some(sharing) = &mut self.sharing
            && let Some((_, connection)) = sharing.redirected.pop_front_if(|(due, _)| *due <= now)
        {
            let player = self.players.by_connection(connection);
            if let Some(player) = player.filter(|&it| self.players.is_heard(it)) {
                self.lobby.handle_heard(player);
            }
            self.route_effects(now);
        }
    }

    /// If `input` is a guest's sign-in, ends any session here that it replaces, and returns it.
    fn make_way(&mut self, now: Time, from: ConnectionId, input: &Input) -> Option<SignIn> {
        let Input::Event(ConnectionEvent::Message(bytes)) = input else { return None };
        let Ok(ToServer::SignIn(request)) = ToServer::decode(bytes) else { return None };
        let applicant = self.preview_applicant(now, from, &request)?;
        if let Some(player) = self.players.by_name(applicant.name.folded()) {
            self.players.evict(player, &applicant);
            self.stand_up(now, player);
            self.route_effects(now);
            self.players.by_name(applicant.name.folded()).inspect(|&it| self.players.sign_out(it));
        }
        Some(request)
    }

    fn is_entrant(&self, player: PlayerId) -> bool {
        self.tournament_entered(player).is_some_and(|id| !self.hosted.has_ended(id))
    }

    /// `None` if they may not go.
    fn send_off(&mut self, now: Time, player: PlayerId, request: Bytes) -> Option<Traveller> {
        let decoded = ToServer::decode(&request).ok()?;
        let is_seek = matches!(decoded, ToServer::Seek { .. });
        if self.is_entrant(player) && !is_seek {
            // Their tournament could not call them to their next game from there.
            self.refuse(now, player, Refusal::InGame);
            return None;
        }
        let pursuit =
            match self.tables.seat_of(player).is_some() || self.watchers.is_watching(player) {
                _ if decoded == ToServer::Find || self.lobby.is_seeking(player) => Pursuit::Seeking,
                true => Pursuit::Occupied,
                false => Pursuit::Idle,
            };
        let wish = self.lobby.variant_for(player).into();
        let room = self.lobby.room_of(player).map(ToString::to_string);
        let has_tournament = self.lobby.tournament_of(player).is_some();
        self.stand_up(now, player);
        self.challenges.withdraw_all(player);
        if has_tournament {
            self.withdraw(now, player);
        }
        self.tables.take_missed_game(self.players.name(player).folded());
        self.route_effects(now);
        let (key, instance) = (self.players.key(player), self.players.instance(player));
        let is_heard = self.players.is_heard(player);
        let (origin, sign_in) = self.players.hand_over(player);
        Some(Traveller {
            key,
            origin,
            sign_in: SignIn { wish, room, ..sign_in },
            instance,
            is_heard,
            pursuit: if has_tournament { Pursuit::Idle } else { pursuit },
            request: (decoded != ToServer::Find).then_some(request),
        })
    }

    fn arrive(&mut self, now: Time, connection: ConnectionId, traveller: Traveller) {
        let Some(player) = self.admit_traveller(now, connection, &traveller) else { return };
        if let Some(request) = &traveller.request {
            self.route_request(now, player, request);
            self.route_effects(now);
        }
        if self.players.by_connection(connection) != Some(player) {
            return;
        }
        self.resume_pursuit(now, player, traveller.pursuit);
        if !traveller.is_heard {
            self.route_player_event(now, player, ConnectionEvent::Silent);
        }
    }

    /// They were admitted to the cluster before, so this server's limits give way to them up to a point.
    fn admit_traveller(
        &mut self,
        now: Time,
        from: ConnectionId,
        traveller: &Traveller,
    ) -> Option<PlayerId> {
        self.players.add_guest(now, from, traveller.key, traveller.origin);
        let mut applicant = self.players.take_applicant(now, from, traveller.sign_in.clone())?;
        applicant.name = self.name_of_traveller(traveller)?;
        let seek = Seek { wish: applicant.wish, room: applicant.room.as_deref(), tournament: None };
        let is_here_to_seek = traveller.request.is_none();
        let place = match self
            .moderation
            .check_sign_in(&applicant.name, traveller.key)
            .and_then(|()| self.players.check_room_for_traveller(traveller.origin))
        {
            Err(why) => Err(why),
            Ok(()) if self.players.by_name(applicant.name.folded()).is_some() => {
                Err(Farewell::Replaced)
            }
            Ok(()) if is_here_to_seek => self
                .resolve_seek(seek, &applicant.name)
                .and_then(|seek| self.lobby.reserve(seek, None)),
            Ok(()) => self
                .lobby
                .reserve(seek, None)
                .or_else(|_| self.lobby.reserve(Seek::default(), None)),
        };
        let place = place.map_err(|why| self.players.reject(now, &applicant, why)).ok()?;
        let player = self.players.connect(&applicant);
        self.players.choose_instance(player, Some(traveller.instance));
        self.join_pool(now, player, place);
        if !is_here_to_seek {
            self.lobby.rest(player);
        }
        if **applicant.name.shown() != *traveller.sign_in.name {
            self.tell(player, Notice::Renamed(applicant.name));
        }
        Some(player)
    }

    /// Unless their request has given them something else to do, they go on as before, or are told
    /// that they do not.
    fn resume_pursuit(&mut self, now: Time, player: PlayerId, pursuit: Pursuit) {
        let is_busy = self.lobby.is_seeking(player)
            || self.watchers.is_watching(player)
            || self.tables.is_playing(player);
        // Waiting in their room would take them back there, and away from their challenge.
        let would_leave = self.lobby.room_of(player).is_some() && self.challenges.involve(player);
        match pursuit {
            _ if is_busy => {}
            Pursuit::Seeking if !would_leave && self.lobby.check_place(player).is_ok() => {
                self.redirect_if_relayed(now, player);
                self.lobby.seek(player);
            }
            Pursuit::Seeking | Pursuit::Occupied => self.tell(player, Notice::Idle),
            Pursuit::Idle => {}
        }
    }
}
