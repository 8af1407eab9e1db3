//! What may be seen without signing in: games in progress, the ladder and standings.

use std::{collections::BTreeSet, time::Duration};

use super::Hub;
use crate::{
    protocol::{GameId, Name},
    server::{
        cluster::inquiry::Finding,
        glimpse::{Glimpse, GlimpsedSeat, Overview, Ranking},
        ids::TableId,
        ladder::Leader,
        privacy::Viewer,
    },
    time::Time,
};

impl Hub {
    /// `None` if the game is not in progress, or is not for this viewer.
    pub fn glimpse(&self, now: Time, game: GameId, viewer: &Viewer) -> Option<Glimpse> {
        let elsewhere = self.findings.iter().find_map(|(_, finding)| match finding {
            Finding::Glimpse(glimpse) => Some(*glimpse.clone()),
            _ => None,
        });
        let Some(id) = self.tables.find_in_progress(game) else { return elsewhere };
        let table = self.tables.table(id);
        // A tournament's code is public, so it opens no room that has the same one.
        let has_public_code = table.room().is_some_and(|code| self.hosted.has_code(code));
        (table.is_visible_to(viewer) && !has_public_code).then(|| self.glimpse_of(now, id))
    }

    /// `code` is a tournament's or a room's. With none, it is of the public games.
    pub fn overview(
        &self,
        now: Time,
        code: Option<&Name>,
        most_games: usize,
        most_names: usize,
    ) -> Overview {
        let mut overview = self.own_overview(now, code, most_games, most_names);
        for (_, finding) in &self.findings {
            if let Finding::Overview(other) = finding {
                overview.merge(other, most_games);
            }
        }
        overview
    }

    fn own_overview(
        &self,
        now: Time,
        code: Option<&Name>,
        most_games: usize,
        most_names: usize,
    ) -> Overview {
        let viewer = Viewer::onlooker(code);
        let tournament = code.and_then(|code| self.tournament_standings(now, code.shown()).ok());
        if let Some((status, mut rows)) = tournament {
            let ids: BTreeSet<_> = rows.iter().filter_map(|row| row.game).collect();
            let games = ids.iter().filter_map(|&game| self.glimpse(now, game, &viewer));
            rows.truncate(most_names);
            let (games, ranking) =
                (games.take(most_games).collect(), Ranking::Standings(status, rows));
            return Overview { games, game_count: ids.len(), ranking };
        }
        let (mut tables, mut game_count) = self.tables.in_progress(&viewer, most_games);
        if code.is_some() {
            tables.retain(|table| table.room().is_some());
            game_count -= self.tables.in_progress(&Viewer::onlooker(None), 0).1;
        }
        let games = tables.iter().filter_map(|table| self.glimpse(now, table.id(), &viewer));
        let ranking = Ranking::Ladder(self.leaders(0, most_names));
        Overview { games: games.collect(), game_count, ranking }
    }

    /// It takes time in proportion to `offset` as well.
    pub fn leaders(&self, offset: usize, limit: usize) -> Vec<Leader> {
        self.ladder.leaders(offset, limit)
    }

    fn glimpse_of(&self, now: Time, id: TableId) -> Glimpse {
        let (table, elapsed) = (self.tables.table(id), self.tables.elapsed(now, id));
        let mover = table.mover();
        let running_for = |mark| if mover == Some(mark) { elapsed } else { Duration::ZERO };
        let seats = table.seats().map(|(mark, seat)| GlimpsedSeat {
            name: self.as_listed(&seat.contestant.name),
            rank: seat.contestant.rank,
            bank: table.bank_left(mark).map(|bank| bank.saturating_sub(running_for(mark))),
            awaited_for: (table.absences().find(|&(absent, _)| absent == mark))
                .map(|(_, absence)| absence.left().saturating_sub(elapsed)),
            is_playing: table.is_playing(mark),
        });
        Glimpse {
            id: table.id(),
            game: table.game().clone(),
            seats: seats.collect(),
            mover,
            time_to_move: mover.and(table.time_to_move()).map(|left| left.saturating_sub(elapsed)),
            is_suspended: table.is_suspended(),
        }
    }
}
