//! What one player can be told, apart from the facts of their table.

use std::{net::SocketAddr, time::Duration};

use crate::{
    game::Variant,
    protocol::{Abort, Assignment, GameId, Name, Refusal, TournamentStatus, Verdict},
    server::{
        challenges::News,
        hosted,
        ladder::{Leader, PointsChange, Rating},
        one_shot::SignUpNews,
        table::MissedGame,
    },
    tournament::Standing,
};

#[derive(Clone, Debug)]
pub enum Notice {
    Welcome {
        instance: u64,
        has_tournament: bool,
        is_seated: bool,
        variant: Variant,
    },
    Rating(Rating, Option<PointsChange>),
    /// Games outlive a restart here, and then wait this long.
    Keeping(Duration),
    Waiting,
    Seeking(Variant),
    Idle,
    Following(Name),
    Renamed(Name),
    Challenge(News),
    /// For a new connection, which has seen nothing of that game.
    Missed(MissedGame),
    /// For the connection that was at the table. The game comes too, unless it is no longer kept.
    LostSeat(Abort, Option<MissedGame>),
    Refused(Refusal),
    MoveRefused {
        game: GameId,
        turn: u16,
        why: Refusal,
    },
    Top(Vec<Leader>),
    Synced,
    SignUp(SignUpNews),
    Round {
        number: u32,
        has_bye: bool,
    },
    Standings(Vec<Standing>),
    Verdict(Verdict),
    HostedRound {
        number: u32,
        has_bye: bool,
    },
    Assigned(TournamentStatus, Assignment),
    News(hosted::News),
    HostedVerdict(hosted::News, Verdict),
    Withdrawn,
    /// They are relayed to this server, and would do better to dial it.
    Redirect(SocketAddr),
}
