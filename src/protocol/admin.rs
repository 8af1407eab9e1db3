//! The host's requests and the server's replies. `spec/admin.md` is the definition.
//!
//! They share a port with the game's messages, inside one tag that those never use.

use bytes::Bytes;
use serde::{Deserialize, Serialize};

use super::{
    Activity, DecodeError, EntrantGame, GameId, Message, PastGame, PastMove, StandingRow,
    TournamentSettings, TournamentStatus,
};
use crate::{game::Variant, score::Score};

/// The first byte of every message to or from a host.
pub const ADMIN_TAG: u8 = 127;
/// The most of a reply that one message carries.
const PART_BYTES: usize = 1080;
/// The longest note that a host can send, in characters as `length` counts them.
pub const NOTE_LENGTH: usize = 120;
pub const NOTE_BYTES: usize = 1000;

/// Names and codes are as the host typed them. A list begins with a `from` of 0.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum AdminRequest {
    Status,
    Players {
        from: u64,
    },
    Games {
        from: u64,
    },
    Bans,
    Say {
        text: String,
    },
    Kick {
        name: String,
    },
    Ban {
        name: String,
    },
    Unban {
        name: String,
    },
    Rename {
        old: String,
        new: String,
    },
    Release {
        name: String,
    },
    Chat {
        is_on: bool,
    },
    Mute {
        name: String,
    },
    Unmute {
        name: String,
    },
    /// With no `season`, the present one.
    Ladder {
        season: Option<u32>,
        from: u64,
    },
    /// Finished games, oldest first. The first request has no `rest`.
    Archive {
        rest: Option<ArchiveRange>,
    },
    /// Has the server make a copy of its store, to be fetched by `BackupPiece`.
    Backup,
    BackupPiece {
        offset: u64,
    },
    NewSeason,
    CreateTournament {
        code: String,
        settings: TournamentSettings,
    },
    StartTournament {
        code: String,
    },
    CancelTournament {
        code: String,
    },
    Tournaments,
    Standings {
        code: String,
        with_results: bool,
    },
    /// Has one server of a cluster hand its games to the others, and stop.
    Drain,
}

impl Message for AdminRequest {
    const TAGS: u8 = 24;
    const UNASSIGNED: u8 = u8::MAX;
}

impl AdminRequest {
    /// As a message of the transport.
    pub fn wrap(&self) -> Bytes {
        [&[ADMIN_TAG], &self.encode()[..]].concat().into()
    }

    /// `None` if the message is not a host's.
    pub fn unwrap(message: &[u8]) -> Option<Result<Self, DecodeError>> {
        message.strip_prefix(&[ADMIN_TAG]).map(Self::decode)
    }

    /// Whether it changes nothing, so that it can be asked again if its reply is lost.
    pub fn only_reads(&self) -> bool {
        use AdminRequest::*;
        matches!(
            self,
            Status
                | Players { .. }
                | Games { .. }
                | Bans
                | Ladder { .. }
                | Archive { .. }
                | Backup
                | BackupPiece { .. }
                | Tournaments
                | Standings { .. }
        )
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum AdminReply {
    /// The change is made and stored. The text of this and the next is for a person.
    Done {
        text: String,
    },
    Failed {
        text: String,
    },
    Status(ServerStatus),
    Players(Page<PlayerDetails>),
    Games(Page<GameDetails>),
    Bans {
        rows: Vec<Restriction>,
    },
    /// The rows are in no useful order, but a name is on one page only, whatever its points do.
    Ladder {
        season: u32,
        page: Page<LadderRow>,
    },
    Archive {
        games: Vec<FinishedGame>,
        rest: Option<ArchiveRange>,
    },
    /// `size` is that of the copy of `ladder.sqlite`, and `server_key` is all of `server.key`.
    Backup {
        size: u64,
        server_key: Vec<u8>,
    },
    BackupPiece {
        bytes: Vec<u8>,
    },
    Tournaments {
        rows: Vec<TournamentStatus>,
    },
    /// `results` has a list for each row, if they were asked for.
    Standings {
        status: TournamentStatus,
        rows: Vec<StandingRow>,
        results: Vec<Vec<EntrantGame>>,
    },
}

impl Message for AdminReply {
    const TAGS: u8 = 12;
    const UNASSIGNED: u8 = u8::MAX;
}

/// One message's share of an encoded [`AdminReply`], which may be of any length.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ReplyPart<'a> {
    pub is_last: bool,
    pub bytes: &'a [u8],
}

impl<'a> ReplyPart<'a> {
    /// Takes the next part off the front of `rest`, as a message.
    pub fn cut_from(rest: &mut Bytes) -> Bytes {
        let bytes = rest.split_to(rest.len().min(PART_BYTES));
        [&[ADMIN_TAG, rest.is_empty().into()], &bytes[..]].concat().into()
    }

    pub fn unwrap(message: &'a [u8]) -> Option<Self> {
        match message {
            [ADMIN_TAG, is_last @ (0 | 1), bytes @ ..] => {
                Some(Self { is_last: *is_last == 1, bytes })
            }
            _ => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Page<T> {
    pub rows: Vec<T>,
    /// The `from` of the next page, unless this is the last.
    pub next: Option<u64>,
}

/// Games by their place in the archive, with both ends included. The end is fixed by the first
/// request, so that an export finishes however fast games do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ArchiveRange {
    pub first: u64,
    pub last: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ServerStatus {
    pub version: String,
    pub uptime_seconds: u64,
    pub players: u64,
    pub watchers: u64,
    /// In progress.
    pub games: u64,
    /// Since the server started.
    pub games_finished: u64,
    /// Hosted ones that have not ended.
    pub tournaments: u64,
    pub season: u32,
    /// On the ladder.
    pub names: u64,
    pub chat: bool,
    pub banned: u64,
    pub muted: u64,
    pub store_lag_ms: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PlayerDetails {
    pub name: String,
    pub rank: u32,
    pub points: u32,
    pub activity: Activity,
    pub is_heard: bool,
    pub is_muted: bool,
    pub game: Option<GameId>,
    pub room: Option<String>,
    /// `None` for someone whom a restored game is waiting for.
    pub address: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct GameDetails {
    pub id: GameId,
    pub variant: Variant,
    /// In turn order.
    pub names: Vec<String>,
    pub moves: u16,
    pub is_paused: bool,
    pub room: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Restriction {
    pub name: String,
    pub is_banned: bool,
    pub is_muted: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LadderRow {
    pub name: String,
    pub points: u32,
    pub wins: u32,
    pub draws: u32,
    pub losses: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FinishedGame {
    pub game: PastGame,
    pub scores: Vec<Score>,
    pub moves: Vec<PastMove>,
    pub room: Option<String>,
}
