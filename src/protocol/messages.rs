//! What a client and a server say to each other.

use std::net::SocketAddr;

use serde::{Deserialize, Serialize};

use super::{
    Abort, Assignment, ChallengeEnd, Departure, Ending, GameId, LiveGame, Message, PastGame,
    PastMove, PlayerRow, Refusal, StandingRow, Subject, TournamentStatus, Verdict,
};
use crate::{
    game::{Board, Cell, Mark, Move, Rule, Variant, VariantError},
    score::Score,
};

/// The variant flags that a player gave. The rest come from their room, or from the classic game.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Wish {
    pub size: Option<u8>,
    pub players: Option<u8>,
    pub rule: Option<Rule>,
}

impl Wish {
    /// The wished variant, with whatever was left out taken from `base`.
    pub fn with_defaults_from(self, base: Variant) -> Result<Variant, VariantError> {
        let size = self.size.unwrap_or(base.size());
        Variant::new(size, self.players.unwrap_or(base.players()), self.rule.unwrap_or(base.rule()))
    }
}

impl From<Variant> for Wish {
    fn from(variant: Variant) -> Self {
        let (size, players, rule) = (variant.size(), variant.players(), variant.rule());
        Self { size: Some(size), players: Some(players), rule: Some(rule) }
    }
}

/// A client's first message on each connection.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SignIn {
    /// One bit for each later addition to the protocol that the client understands.
    pub capabilities: u32,
    /// Random for each run of a client.
    pub process: u64,
    /// Counts that run's sign-ins, so that a delayed one cannot displace a later one.
    pub attempt: u32,
    /// This run has been welcomed before, so it must not displace another.
    pub reconnect: bool,
    /// If false, the player is not matched until it sends `Find`.
    pub ready: bool,
    pub name: String,
    pub wish: Wish,
    pub room: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ToServer {
    SignIn(SignIn),
    /// `turn` is the number of moves made before this one.
    Move {
        game: GameId,
        turn: u16,
        cell: Cell,
    },
    Chat {
        game: GameId,
        text: String,
    },
    Resign {
        game: GameId,
    },
    /// Offers a rematch, or accepts one.
    Rematch {
        game: GameId,
    },
    /// Leaves any finished game, and asks for a new match.
    Find,
    /// Asks for the first ten on the ladder.
    Top,
    /// Asks for `Synced`, which comes after the answers to all earlier requests.
    Sync,
    /// Never sent: it only takes up [`Message::UNASSIGNED`]. All after it need the lobby capability.
    Unassigned,
    /// Like `Find`, but for this variant or room, which later `Find`s then ask for too.
    Seek {
        wish: Wish,
        room: Option<String>,
    },
    /// Stops waiting or watching, or leaves a table at which the player is no longer playing.
    Idle,
    Who,
    /// In this and the next three, `room` is the code that lets a private room's games be seen.
    Games {
        room: Option<String>,
    },
    /// With no `name`, the player's own.
    History {
        name: Option<String>,
        room: Option<String>,
    },
    /// Asks for a finished game from the archive.
    Fetch {
        game: GameId,
        room: Option<String>,
    },
    Watch {
        subject: Subject,
        room: Option<String>,
    },
    /// For a game of two. It replaces any other challenge that this player has made.
    Challenge {
        name: String,
        size: Option<u8>,
        rule: Option<Rule>,
    },
    Accept {
        name: String,
    },
    Decline {
        name: String,
    },
    /// Offers a draw, or agrees to one.
    Draw {
        game: GameId,
    },
    /// Asks which hosted tournaments there are. This and the next two need the hosted capability.
    Tournaments,
    /// With no `code`, those of the player's own tournament.
    Standings {
        code: Option<String>,
    },
    /// Leaves a hosted tournament. After its start they keep their points, and may come back.
    Withdraw,
}

impl Message for ToServer {
    const TAGS: u8 = 23;
    const UNASSIGNED: u8 = 8;
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ToClient {
    /// An `instance` other than the last one says that the game being played is gone. `seated` says that a snapshot follows.
    Welcome {
        capabilities: u32,
        instance: u64,
        tournament: bool,
        seated: bool,
        variant: Variant,
    },
    /// After a game, also which one and the points that it gained or lost.
    Rating {
        points: u32,
        rank: u32,
        after: Option<(GameId, i32)>,
    },
    /// The player is waiting for a match, or is signed up for the tournament.
    Waiting,
    /// Begins a snapshot, which the next `State` ends. `rejoin_ms` is how long you may be absent,
    /// and `auto_move` says that the server moves for a player whose clock runs out.
    Game {
        id: GameId,
        variant: Variant,
        you: Mark,
        auto_move: bool,
        rejoin_ms: u32,
    },
    Seat {
        mark: Mark,
        rank: u32,
        name: String,
    },
    /// Part of a snapshot: some of the game's past moves, oldest first.
    History {
        moves: Vec<Move>,
    },
    Chat {
        mark: Mark,
        text: String,
    },
    /// `mover` is `None` while the game is paused or over. A `clock_ms` of 0 means no clock.
    State {
        moved: Option<Move>,
        turn: u16,
        mover: Option<Mark>,
        clock_ms: u32,
        cells: Cells,
    },
    /// That player is absent, and has `wait_ms` to return.
    Paused {
        mark: Mark,
        wait_ms: u32,
    },
    /// `rejoin_ms` is how long that player's next absence may last.
    Resumed {
        mark: Mark,
        rejoin_ms: u32,
    },
    Over {
        winner: Option<Mark>,
        ending: Ending,
    },
    /// That player wants a rematch.
    Offer {
        mark: Mark,
    },
    Left {
        mark: Mark,
        how: Departure,
    },
    Aborted {
        why: Abort,
    },
    MoveRefused {
        game: GameId,
        turn: u16,
        why: Refusal,
    },
    /// A request other than a move changed nothing.
    Refused {
        why: Refusal,
    },
    TopRow {
        rank: u32,
        points: u32,
        name: String,
    },
    TopEnd,
    Synced,
    /// A tournament's round begins.
    Round {
        number: u32,
    },
    /// The tournament is over for this player.
    Tournament {
        verdict: Verdict,
    },
    /// Something for a person to read.
    Note {
        text: String,
    },
    /// Never sent: it only takes up [`Message::UNASSIGNED`].
    Unassigned,
    /// How a tournament's sign-up stands. It begins at once with `most` entrants, or with `needed`
    /// when `ends_in_ms` has passed.
    SignUp {
        entrants: u32,
        needed: u32,
        most: u32,
        ends_in_ms: u32,
    },
    /// This player has no game in the round that has just begun.
    Bye,
    /// A row of the final standings: the first ten, and this player's own. `Tournament` follows.
    Standing {
        place: u32,
        points: u32,
        wins: u32,
        draws: u32,
        losses: u32,
        verdict: Verdict,
        name: String,
    },
    /// Someone at the table who is no longer playing cannot be heard, or is heard again.
    Away {
        mark: Mark,
        is_away: bool,
    },
    /// The snapshot that follows, up to its `Over`, is of a game that ended while this player was away.
    /// They are not at that table.
    Recap,
    /// This server keeps its games across a restart, and each then waits this long for its players.
    Keeping {
        restore_ms: u32,
    },
    /// What is in each seat's time bank, in turn order. A `State` follows.
    Banks {
        ms: Vec<u32>,
    },
    /// Answers `Seek` with what the player will play. `Waiting` follows.
    Seeking {
        variant: Variant,
    },
    /// Answers `Idle`: the player is at no table, and neither waits nor watches.
    Idle,
    /// Some rows of the answer to `Who`, best rank first. `PlayersEnd` follows the last.
    Players {
        rows: Vec<PlayerRow>,
    },
    /// `count` is everyone who is signed in, listed or not.
    PlayersEnd {
        count: u32,
    },
    /// Some rows of the answer to `Games`. `LiveEnd` follows the last.
    Live {
        games: Vec<LiveGame>,
    },
    LiveEnd {
        count: u32,
    },
    /// Some rows of the answer to `History`, newest first. `PastEnd` follows the last.
    Past {
        games: Vec<PastGame>,
    },
    PastEnd,
    /// Begins the answer to `Fetch`. Any `ArchivedMoves` follow, and then `ArchivedEnd`.
    Archived {
        game: PastGame,
        scores: Vec<Score>,
    },
    ArchivedMoves {
        moves: Vec<PastMove>,
    },
    ArchivedEnd,
    /// Answers a `Watch` of a player. `Watching` follows whenever they are in a game that may be seen.
    Following {
        name: String,
    },
    /// Begins a watcher's snapshot, in the place of `Game`.
    Watching {
        id: GameId,
        variant: Variant,
    },
    /// A challenge is open: this player's own to `name` if `is_yours`, and otherwise `name`'s to them.
    Challenge {
        name: String,
        is_yours: bool,
        variant: Variant,
        lapses_in_ms: u32,
    },
    /// That challenge is over. If it was accepted, the game's snapshot follows.
    ChallengeOver {
        name: String,
        is_yours: bool,
        how: ChallengeEnd,
    },
    /// That player offers a draw. A move by anyone who has not offered one ends all offers.
    Proposed {
        mark: Mark,
    },
    /// Some rows of the answer to `Tournaments`. `TournamentsEnd` follows the last.
    Tournaments {
        rows: Vec<TournamentStatus>,
    },
    TournamentsEnd,
    /// The player is in this hosted tournament. It comes again whenever something has changed.
    Entered {
        status: TournamentStatus,
        assignment: Assignment,
    },
    /// The player has left their hosted tournament, and its code is no longer their room.
    Withdrawn,
    /// Some rows of a tournament's standings, best first. `StandingsEnd` follows the last.
    Standings {
        rows: Vec<StandingRow>,
    },
    /// `was_asked` is false for the news that entrants get. A one-shot tournament has no `status`.
    StandingsEnd {
        was_asked: bool,
        status: Option<TournamentStatus>,
    },
    /// The host has given this player another name. Signing in under the old one still works.
    Renamed {
        name: String,
    },
    /// Where the cluster's servers are. If this one is lost, any of them can take the player.
    Servers {
        addresses: Vec<SocketAddr>,
    },
    /// The player is better served at one of these. The connection stays good until another stands.
    Redirect {
        addresses: Vec<SocketAddr>,
    },
}

/// The most addresses in `Servers` or `Redirect`.
pub const MAX_SERVERS: usize = 16;

impl Message for ToClient {
    const TAGS: u8 = 55;
    const UNASSIGNED: u8 = 22;
}

/// A whole board in reading order, four bits a cell, high half first: 0 is empty, else a mark.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cells(pub Vec<u8>);

impl Cells {
    pub fn pack(board: &Board) -> Self {
        let nibble = |mark: Option<Mark>| mark.map_or(0, u8::from);
        let byte = |pair: &[Option<Mark>]| {
            // On a board with an odd number of cells, the last has no partner.
            let second = pair.get(1).copied().flatten();
            (nibble(pair[0]) << 4) | nibble(second)
        };
        Self(board.marks().chunks(2).map(byte).collect())
    }
}
