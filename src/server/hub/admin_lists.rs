//! What the host is shown. A long list goes a page at a time, so that none holds up play.

use std::collections::BTreeMap;

use tracing::info;

use super::{
    Hub,
    admin::{AdminResult, Outcome},
};
use crate::{
    protocol::{
        AdminReply, GameDetails, GameId, LadderRow, Name, Page, PlayerDetails, Restriction,
        ServerStatus,
    },
    server::{
        cluster::inquiry::Finding,
        ids::{ConnectionId, PlayerId},
        ladder::{Row, Tally},
        store::{Answer, HostAnswer, HostQuery, ReadError, Restricted},
        table::Table,
        wire,
    },
    time::Time,
};

const ROWS_PER_PAGE: usize = 1000;
/// A place in the list of players is a server's epoch, and below it this many bits for a place there.
const PLACE_BITS: u32 = 32;

impl Hub {
    pub(super) fn report_status(&self, now: Time) -> Outcome {
        let mut status = self.own_status(now);
        for (_, finding) in &self.findings {
            if let Finding::Status(other) = finding {
                status.players += other.players;
                status.watchers += other.watchers;
                status.games += other.games;
                status.games_finished += other.games_finished;
                status.tournaments += other.tournaments;
                status.store_lag_ms = status.store_lag_ms.max(other.store_lag_ms);
            }
        }
        Outcome::Reply(AdminReply::Status(status))
    }

    pub(super) fn own_status(&self, now: Time) -> ServerStatus {
        let stats = self.stats(now);
        let count =
            |is_so: fn(&&Restricted) -> bool| self.moderation.restricted().filter(is_so).count();
        ServerStatus {
            version: env!("CARGO_PKG_VERSION").into(),
            uptime_seconds: (now - Time::ZERO).as_secs(),
            players: stats.players as u64,
            watchers: stats.watchers as u64,
            games: stats.games_in_progress(),
            games_finished: stats.games_finished,
            tournaments: self.count_open_tournaments(now) as u64,
            season: self.moderation.season(),
            names: self.ladder.ranked() as u64,
            chat: self.moderation.is_chat_on(),
            banned: count(|entry| entry.is_banned) as u64,
            muted: count(|entry| entry.is_muted) as u64,
            store_lag_ms: stats.store_lag.as_millis() as u64,
        }
    }

    /// In a cluster, each page is one server's.
    pub(super) fn report_players(&self, from: u64) -> Outcome {
        let elsewhere = self.findings.iter().filter_map(|(epoch, finding)| match finding {
            Finding::PlayerPage(page) => Some((epoch.0, page.clone())),
            _ => None,
        });
        let own = self.own_players(from).map(|page| (self.own_number(), page));
        let mut pages: BTreeMap<_, _> = elsewhere.chain(own).collect();
        let Page { rows, next } =
            pages.pop_first().map_or(Page { rows: Vec::new(), next: None }, |(_, page)| page);
        let next = next.or(pages.keys().next().map(|server| server << PLACE_BITS));
        Outcome::Reply(AdminReply::Players(Page { rows, next }))
    }

    /// `None` if `from` is past this server's.
    pub(super) fn own_players(&self, from: u64) -> Option<Page<PlayerDetails>> {
        let first = self.own_number() << PLACE_BITS;
        let place = u32::try_from(from.saturating_sub(first)).ok()?;
        let Page { rows, next } = self.players.page(place.into(), ROWS_PER_PAGE);
        let rows = rows.into_iter().map(|player| self.describe_player(player)).collect();
        Some(Page { rows, next: next.map(|place| first + place) })
    }

    fn own_number(&self) -> u64 {
        self.sharing.as_ref().map_or(0, |sharing| sharing.epoch.0)
    }

    fn describe_player(&self, player: PlayerId) -> PlayerDetails {
        let name = self.players.name(player);
        let rating = self.ladder.rating(name.folded());
        let seat = self.tables.seat_of(player).filter(|_| self.tables.is_playing(player));
        let room = self.lobby.room_of(player);
        let tournament =
            self.lobby.tournament_of(player).and_then(|id| self.hosted.code(id)).map(Name::shown);
        PlayerDetails {
            name: name.to_string(),
            rank: rating.rank,
            points: rating.points,
            activity: self.activity_of(player),
            is_heard: self.players.is_heard(player),
            is_muted: self.moderation.is_muted(name.folded()),
            game: seat.map(|seat| self.tables.table(seat.table).id()),
            room: room.or(tournament).map(ToString::to_string),
            address: self.players.origin(player).map(|origin| origin.to_string()),
        }
    }

    pub(super) fn report_games(&self, from: u64) -> Outcome {
        let mut rows = self.own_games(from);
        for (_, finding) in &self.findings {
            if let Finding::GamePage(more) = finding {
                rows.extend_from_slice(more);
            }
        }
        rows.sort_by_key(|game| game.id);
        rows.truncate(ROWS_PER_PAGE);
        let next = rows.get(ROWS_PER_PAGE - 1).map(|last| last.id.0 + 1);
        Outcome::Reply(AdminReply::Games(Page { rows, next }))
    }

    pub(super) fn own_games(&self, from: u64) -> Vec<GameDetails> {
        let describe = |table: &Table| GameDetails {
            id: table.id(),
            variant: table.game().variant(),
            names: table.seats().map(|(_, seat)| seat.contestant.name.to_string()).collect(),
            moves: table.game().moves().len() as u16,
            is_paused: table.is_paused(),
            room: table.room().map(ToString::to_string),
        };
        self.tables.all_in_progress(GameId(from), ROWS_PER_PAGE).into_iter().map(describe).collect()
    }

    pub(super) fn report_restrictions(&self) -> Outcome {
        let describe = |&Restricted { ref name, is_banned, is_muted, .. }| Restriction {
            name: name.to_string(),
            is_banned,
            is_muted,
        };
        let rows = self.moderation.restricted().map(describe).collect();
        Outcome::Reply(AdminReply::Bans { rows })
    }

    pub(super) fn report_ladder(&self, season: Option<u32>, from: u64) -> AdminResult {
        let present = self.moderation.season();
        match season.unwrap_or(present) {
            number if number == present => {
                let Page { rows, next } = self.ladder.page(from, ROWS_PER_PAGE);
                Ok(Outcome::Reply(self.describe_ladder(number, rows, next)))
            }
            number if !(1..present).contains(&number) => {
                Err(format!("there is no season {number}; the present one is season {present}"))
            }
            number if from == 0 => Ok(Outcome::ReadLatest(HostQuery::Season { number, from })),
            number => Ok(Outcome::ReadOn(HostQuery::Season { number, from })),
        }
    }

    fn describe_ladder<'a>(
        &self,
        season: u32,
        rows: impl IntoIterator<Item = &'a Row>,
        next: Option<u64>,
    ) -> AdminReply {
        let describe = |row: &Row| {
            let Tally { wins, draws, losses } = row.tally;
            LadderRow { name: row.shown.to_string(), points: row.points, wins, draws, losses }
        };
        let shown = rows.into_iter().filter(|row| !self.moderation.is_banned(&row.folded));
        AdminReply::Ladder { season, page: Page { rows: shown.map(describe).collect(), next } }
    }

    pub(super) fn answer_admin(&mut self, to: ConnectionId, answer: Result<Answer, ReadError>) {
        let reply = match answer {
            Ok(Answer::Host(HostAnswer::Games { games, rest })) => {
                AdminReply::Archive { games: games.iter().map(wire::finished_game).collect(), rest }
            }
            Ok(Answer::Host(HostAnswer::Season { number, page })) => {
                self.describe_ladder(number, &page.rows, page.next)
            }
            Ok(Answer::Host(HostAnswer::BackupBegun { size, server_key })) => {
                info!("host: Made a backup of {size} bytes.");
                AdminReply::Backup { size, server_key }
            }
            Ok(Answer::Host(HostAnswer::BackupPiece(bytes))) => AdminReply::BackupPiece { bytes },
            Ok(_) => return,
            Err(why) => {
                AdminReply::Failed { text: format!("the server cannot copy its data: {why}") }
            }
        };
        self.admins.reply(to, &reply);
    }
}
