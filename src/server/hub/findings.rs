//! The lists that take in every server of a cluster: what this one finds when another asks, and how
//! its own answer is joined to theirs. A lone server has no findings to join.

use super::Hub;
use crate::{
    protocol::{LIST_ROWS, LiveGame, Name, PlayerRow, StandingRow, TournamentStatus},
    server::{
        cluster::inquiry::{Finding, Findings, Inquiry},
        privacy::Viewer,
        table::Table,
        wire,
    },
    time::Time,
};

impl Hub {
    /// `None` if this server has nothing to add.
    pub(in crate::server) fn find_for_another(
        &mut self,
        now: Time,
        inquiry: &Inquiry,
    ) -> Option<Finding> {
        Some(match inquiry {
            Inquiry::Players => {
                let (rows, count) = self.gather_players();
                Finding::Players { rows, count }
            }
            Inquiry::Games(viewer) => {
                let (games, count) = self.gather_games(viewer);
                Finding::Games { games, count }
            }
            Inquiry::Tournaments { limit } => {
                Finding::Tournaments(self.gather_tournaments(now, *limit))
            }
            Inquiry::Standings { code } => {
                let (status, rows) = self.gather_standings(now, code)?;
                Finding::Standings(status, rows)
            }
            Inquiry::Whereabouts(names) => {
                let here = names.iter().filter(|name| self.players.by_name(name).is_some());
                Finding::SignedIn(
                    Some(here.cloned().collect::<Vec<_>>()).filter(|here| !here.is_empty())?,
                )
            }
            Inquiry::Game(game, viewer) => {
                Finding::Glimpse(self.glimpse(now, *game, viewer)?.into())
            }
            Inquiry::Overview { code, most_games, most_names } => Finding::Overview(
                self.overview(now, code.as_ref(), *most_games, *most_names).into(),
            ),
            Inquiry::Status => Finding::Status(self.own_status(now)),
            Inquiry::PlayerPage { from } => Finding::PlayerPage(self.own_players(*from)?),
            Inquiry::GamePage { from } => Finding::GamePage(self.own_games(*from)),
            Inquiry::Tell { note } => {
                let count = self.tell_everyone(note);
                self.route_effects(now);
                Finding::Told(count)
            }
        })
    }

    /// Runs `answer` with the other servers' findings at hand.
    pub(in crate::server) fn with_findings<T>(
        &mut self,
        findings: Findings,
        answer: impl FnOnce(&mut Self) -> T,
    ) -> T {
        self.findings = findings;
        let result = answer(self);
        self.findings.clear();
        result
    }

    /// Some of those who are signed in, and how many there are.
    pub(super) fn gather_players(&self) -> (Vec<PlayerRow>, usize) {
        let row = |player| {
            let name = self.players.name(player);
            let rank = self.ladder.rating(name.folded()).rank;
            PlayerRow { rank, activity: self.activity_of(player), name: name.to_string() }
        };
        let mut all: Vec<_> = self.players.iter().take(LIST_ROWS).map(row).collect();
        let mut total = self.players.count();
        for (_, finding) in &self.findings {
            if let Finding::Players { rows, count } = finding {
                all.extend_from_slice(rows);
                total += count;
            }
        }
        all.sort_by_key(|row| row.rank);
        all.truncate(LIST_ROWS);
        (all, total)
    }

    /// The oldest games that `viewer` may see, and how many there are.
    pub(super) fn gather_games(&self, viewer: &Viewer) -> (Vec<LiveGame>, usize) {
        let (tables, mut total) = self.tables.in_progress(viewer, LIST_ROWS);
        // Among three or more, a game goes on after a ban.
        let is_banned = |name: &Name| self.moderation.is_banned(name.folded());
        let is_listed =
            |table: &&Table| !table.seats().any(|(_, seat)| is_banned(&seat.contestant.name));
        let mut all: Vec<_> = tables.into_iter().filter(is_listed).map(wire::live_game).collect();
        for (_, finding) in &self.findings {
            if let Finding::Games { games, count } = finding {
                all.extend_from_slice(games);
                total += count;
            }
        }
        all.sort_by_key(|game| game.id);
        all.truncate(LIST_ROWS);
        (all, total)
    }

    /// Those that have not ended come first.
    pub(super) fn gather_tournaments(&self, now: Time, limit: usize) -> Vec<TournamentStatus> {
        let mut all: Vec<_> = self.hosted.statuses(now).take(limit).collect();
        for (_, finding) in &self.findings {
            if let Finding::Tournaments(rows) = finding {
                all.extend_from_slice(rows);
            }
        }
        all.sort_by_key(|status| status.stage.has_ended());
        all.truncate(limit);
        all
    }

    pub(super) fn gather_standings(
        &self,
        now: Time,
        code: &str,
    ) -> Option<(TournamentStatus, Vec<StandingRow>)> {
        let elsewhere = |(_, finding): &(_, Finding)| match finding {
            Finding::Standings(status, rows) => Some((status.clone(), rows.clone())),
            _ => None,
        };
        self.tournament_standings(now, code)
            .ok()
            .or_else(|| self.findings.iter().find_map(elsewhere))
    }
}
