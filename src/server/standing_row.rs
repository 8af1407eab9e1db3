//! An entrant's row in the standings that players are shown, for either kind of tournament.

use crate::{
    protocol::{GameId, Name, StandingRow},
    tournament::Rank,
};

/// With no `rank` the tournament has not begun, and all are equal.
pub fn standing_row(
    rank: Option<Rank>,
    name: &Name,
    is_present: bool,
    game: Option<GameId>,
) -> StandingRow {
    let Rank { place, points, buchholz, sonneborn_berger, wins, draws, losses, .. } =
        rank.unwrap_or(Rank { place: 1, ..Rank::default() });
    let name = name.to_string();
    StandingRow {
        place,
        points,
        buchholz,
        sonneborn_berger,
        wins,
        draws,
        losses,
        is_present,
        game,
        name,
    }
}
