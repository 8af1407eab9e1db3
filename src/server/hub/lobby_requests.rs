//! Where the requests of `spec/lobby.md` go.

use super::Hub;
use crate::{
    game::Variant,
    protocol::{Activity, GameId, Name, Refusal, Subject, ToServer, Wish},
    server::{
        challenges::Party,
        ids::{PlayerId, TableId},
        lobby::Seek,
        privacy::Viewer,
        store::{Answer, Query, ReadError},
        table::Action,
        wire::{self, List, Notice, TableNow},
    },
    time::Time,
};

impl Hub {
    /// The answer to the oldest query from [`Self::poll_query`] that has had none.
    pub fn handle_answer(&mut self, now: Time, answer: Result<Answer, ReadError>) {
        let Some(read) = self.reads.finish() else { return };
        if self.admins.contains(read.connection) {
            self.answer_admin(read.connection, answer);
            return self.route_effects(now);
        }
        let Some(player) = self.players.by_connection(read.connection) else { return };
        match &answer.map(|answer| self.hide_banned_names(answer)) {
            Ok(Answer::History(games)) => self.send_list(now, player, List::Past(games)),
            Ok(Answer::Game(Some(game))) => self.send_list(now, player, List::Archived(game)),
            Ok(Answer::Game(None)) => self.refuse(now, player, Refusal::NoGame),
            Ok(Answer::Host(_)) | Err(_) => self.refuse(now, player, Refusal::Unavailable),
        }
        (0..read.syncs).for_each(|_| self.tell(player, Notice::Synced));
        self.route_effects(now);
    }

    pub(super) fn route_lobby_request(
        &mut self,
        now: Time,
        player: PlayerId,
        request: ToServer,
    ) -> Result<(), Refusal> {
        self.check_has_lobby(player)?;
        if !matches!(
            request,
            ToServer::Accept { .. } | ToServer::Decline { .. } | ToServer::Draw { .. }
        ) {
            self.players.check_request(now, player)?;
        }
        match request {
            ToServer::Seek { wish, room } => {
                self.seek(now, player, Seek { wish, room: room.as_deref(), tournament: None })
            }
            ToServer::Idle => {
                self.withdraw_if_only_waiting(now, player);
                self.idle(now, player)
            }
            ToServer::Who => self.list_players(now, player),
            ToServer::Games { room } => self.list_games(now, player, room),
            ToServer::History { name, room } => {
                let viewer = self.viewer(player, room)?;
                let name = name.map_or(Some(viewer.name.clone()), |typed| {
                    Some(self.identify(&typed)?.folded().clone())
                });
                let name = name.filter(|name| !self.moderation.is_banned(name));
                // No name folds to nothing, so one that is not valid or is banned has no games.
                self.read(now, player, Query::History(name.unwrap_or_default(), viewer))
            }
            ToServer::Fetch { game, room } => {
                self.read(now, player, Query::Game(game, self.viewer(player, room)?))
            }
            ToServer::Watch { subject, room } => {
                self.watch(now, player, subject, self.viewer(player, room)?)
            }
            ToServer::Challenge { name, size, rule } => {
                self.challenge(now, player, &name, Wish { size, players: None, rule })
            }
            ToServer::Accept { name } => {
                self.check_is_free(player)?;
                self.check_not_in_tournament(player)?;
                self.challenges.accept(player, self.other_player(player, &name)?)
            }
            ToServer::Decline { name } => {
                self.challenges.decline(player, self.player_named(&name).ok_or(Refusal::NoPlayer)?)
            }
            ToServer::Draw { game } => self.offer_draw(now, player, game),
            _ => Err(Refusal::Unsupported),
        }
    }

    fn seek(&mut self, now: Time, player: PlayerId, seek: Seek) -> Result<(), Refusal> {
        self.check_is_free(player)?;
        let seek = self.resolve_seek(seek, self.players.name(player)).map_err(wire::refusal_for)?;
        let reservation = self.lobby.reserve(seek, Some(player)).map_err(wire::refusal_for)?;
        self.stand_up(now, player);
        if self.join_pool(now, player, reservation) {
            self.tell(player, Notice::Withdrawn);
        }
        self.tell(player, Notice::Seeking(self.lobby.variant_for(player)));
        self.lobby.seek(player);
        Ok(())
    }

    pub(super) fn idle(&mut self, now: Time, player: PlayerId) -> Result<(), Refusal> {
        self.check_is_free(player)?;
        self.stand_up(now, player);
        self.lobby.rest(player);
        self.challenges.withdraw_own(player);
        self.tell(player, Notice::Idle);
        Ok(())
    }

    fn list_players(&mut self, now: Time, player: PlayerId) -> Result<(), Refusal> {
        self.check_list(now, player)?;
        let (rows, count) = self.gather_players();
        self.send_list(now, player, List::Players(rows, count));
        Ok(())
    }

    pub(super) fn activity_of(&self, player: PlayerId) -> Activity {
        if self.tables.is_playing(player) {
            Activity::Playing
        } else if self.watchers.is_watching(player) {
            Activity::Watching
        } else if self.lobby.is_seeking(player) {
            Activity::Waiting
        } else {
            Activity::Idle
        }
    }

    fn list_games(
        &mut self,
        now: Time,
        player: PlayerId,
        room: Option<String>,
    ) -> Result<(), Refusal> {
        self.check_list(now, player)?;
        let (games, count) = self.gather_games(&self.viewer(player, room)?);
        self.send_list(now, player, List::Live(games, count));
        Ok(())
    }

    fn read(&mut self, now: Time, player: PlayerId, query: Query) -> Result<(), Refusal> {
        self.check_list(now, player)?;
        let recipient = self.players.recipient(player).ok_or(Refusal::Unavailable)?;
        self.reads.begin(recipient.connection, self.without_public_codes(query))
    }

    fn watch(
        &mut self,
        now: Time,
        player: PlayerId,
        subject: Subject,
        viewer: Viewer,
    ) -> Result<(), Refusal> {
        self.check_is_free(player)?;
        self.check_list(now, player)?;
        let (table, followed) = match subject {
            Subject::Game(game) => {
                let id = self.tables.find_in_progress(game).ok_or(Refusal::NoGame)?;
                self.watchers.check_table(player, &viewer, id, self.tables.table(id))?;
                (Some(id), None)
            }
            Subject::Player(name) => {
                let other = self
                    .player_named(&name)
                    .filter(|&other| other != player)
                    .ok_or(Refusal::NoPlayer)?;
                let name = self.players.name(other).clone();
                self.watchers.check_following(player, name.folded())?;
                (self.tables.seat_of(other).map(|seat| seat.table), Some(name))
            }
        };
        // First, or someone who goes on to watch their own table would hear of their leaving it
        // ahead of its snapshot.
        self.stand_up(now, player);
        self.lobby.rest(player);
        self.watchers.start(player, viewer, followed.as_ref().map(|name| name.folded().clone()));
        followed.into_iter().for_each(|name| self.tell(player, Notice::Following(name)));
        if let Some(id) =
            table.filter(|&id| self.watchers.move_to(player, id, self.tables.table(id)))
        {
            self.send_watcher_snapshot(now, player, id);
        }
        Ok(())
    }

    /// For a watcher who was too far behind to be sent a table's news. If it has closed meanwhile, they
    /// are told what they are doing now, so that they do not go on looking at a game that has ended.
    pub(super) fn catch_watcher_up(&mut self, now: Time, player: PlayerId, id: TableId) {
        if self.tables.get(id).is_some() {
            self.send_watcher_snapshot(now, player, id);
        } else if let Some(name) =
            self.watchers.followed_by(player).and_then(|name| self.identify(name))
        {
            self.tell(player, Notice::Following(name));
        } else {
            self.watchers.stop(player);
            self.tell(player, Notice::Idle);
        }
    }

    pub(super) fn send_watcher_snapshot(&mut self, now: Time, player: PlayerId, id: TableId) {
        if let Some((recipient, table)) = self.players.recipient(player).zip(self.tables.get(id)) {
            let at = TableNow { table, elapsed: self.tables.elapsed(now, id) };
            let bytes = self.wire.snapshot(recipient, at, None);
            self.players.charge_for_list(now, player, bytes);
        }
    }

    fn challenge(
        &mut self,
        now: Time,
        player: PlayerId,
        name: &str,
        wish: Wish,
    ) -> Result<(), Refusal> {
        self.check_is_free(player)?;
        self.check_not_in_tournament(player)?;
        let other = self.other_player(player, name)?;
        self.check_has_lobby(other)?;
        let variant = wish.with_defaults_from(Variant::CLASSIC).map_err(|_| Refusal::BadVariant)?;
        if !self.challenges.is_open(other, player) {
            self.players.check_challenge(now, player)?;
        }
        let party = |player| Party { player, name: self.players.name(player).clone() };
        self.challenges.challenge(now, party(player), party(other), variant)
    }

    fn offer_draw(&mut self, now: Time, player: PlayerId, game: GameId) -> Result<(), Refusal> {
        let seat = self.tables.seat_in(player, game)?;
        self.check_no_tournament()?;
        // What the others' clients can do is not known until they are back.
        if self.tables.table(seat.table).is_suspended() {
            return Err(Refusal::Paused);
        }
        for (_, other) in
            self.tables.players_at(seat.table).filter(|&(_, other)| self.tables.is_playing(other))
        {
            self.check_has_lobby(other)?;
        }
        self.act(now, seat, Action::OfferDraw)
    }

    /// For a request that takes the player somewhere new.
    pub(super) fn check_is_free(&self, player: PlayerId) -> Result<(), Refusal> {
        self.tables.may_seek(player)?;
        self.check_no_tournament()
    }

    fn check_no_tournament(&self) -> Result<(), Refusal> {
        if self.one_shot.has_tournament() { Err(Refusal::Unsupported) } else { Ok(()) }
    }

    pub(super) fn check_has_lobby(&self, player: PlayerId) -> Result<(), Refusal> {
        wire::check_has_lobby(self.players.capabilities(player))
    }

    pub(super) fn check_list(&mut self, now: Time, player: PlayerId) -> Result<(), Refusal> {
        if self.players.recipient(player).is_some_and(|to| self.wire.is_saturated(to)) {
            return Err(Refusal::TooFast);
        }
        self.players.check_list(now, player)
    }

    pub(super) fn send_list(&mut self, now: Time, player: PlayerId, list: List) {
        if let Some(recipient) = self.players.recipient(player) {
            let bytes = self.wire.send_list(recipient, list);
            self.players.charge_for_list(now, player, bytes);
        }
    }

    pub(super) fn viewer(&self, player: PlayerId, code: Option<String>) -> Result<Viewer, Refusal> {
        let given =
            code.map(|code| code.parse::<Name>()).transpose().map_err(|_| Refusal::BadName)?;
        // A tournament's code is public, so it opens no room that has the same one.
        let given =
            given.map(|code| code.folded().clone()).filter(|code| !self.hosted.has_code(code));
        let rooms = self.lobby.room_of(player).cloned().into_iter().chain(given).collect();
        Ok(Viewer { name: self.players.name(player).folded().clone(), rooms })
    }

    pub(super) fn identify(&self, typed: &str) -> Option<Name> {
        Some(self.ladder.identify(&typed.parse().ok()?, None))
    }

    fn player_named(&self, typed: &str) -> Option<PlayerId> {
        self.players.by_name(self.identify(typed)?.folded())
    }

    /// Someone whom `player` could start a game with now.
    fn other_player(&self, player: PlayerId, typed: &str) -> Result<PlayerId, Refusal> {
        let is_there = |&other: &PlayerId| other != player && self.players.is_heard(other);
        let other = self.player_named(typed).filter(is_there).ok_or(Refusal::NoPlayer)?;
        self.check_not_in_tournament(other).map(|()| other)
    }
}
