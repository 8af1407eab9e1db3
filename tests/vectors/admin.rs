//! `admin.json`: the host's requests and the server's replies.

use bytes::Bytes;
use hex::encode;
use noughts::{
    game::{Cell, Mark, Move, Variant},
    protocol::*,
    score::Score,
};
use serde_json::{Value, json};

use crate::check;

fn requests() -> Vec<AdminRequest> {
    use AdminRequest::*;
    let (name, code) = (|| String::from("Zoë"), || String::from("cup"));
    let settings = TournamentSettings {
        rounds: Some(5),
        turn_time_ms: Some(20_000),
        bank: Some(BankSettings { initial_ms: 180_000, increment_ms: 2000 }),
        ..TournamentSettings::default()
    };
    vec![
        Status,
        Players { from: 0 },
        Games { from: 300 },
        Bans,
        Say { text: "Five minutes left".into() },
        Kick { name: name() },
        Ban { name: name() },
        Unban { name: name() },
        Rename { old: name(), new: "zoe".into() },
        Release { name: name() },
        Chat { is_on: false },
        Mute { name: name() },
        Unmute { name: name() },
        Ladder { season: Some(1), from: 0 },
        Archive { rest: Some(ArchiveRange { first: 101, last: 250 }) },
        Backup,
        BackupPiece { offset: 131_072 },
        NewSeason,
        CreateTournament { code: code(), settings },
        StartTournament { code: code() },
        CancelTournament { code: code() },
        Tournaments,
        Standings { code: code(), with_results: true },
        Drain,
    ]
}

fn replies() -> Vec<AdminReply> {
    let (id, variant) = (GameId(300), Variant::CLASSIC);
    let (name, names) = (|| String::from("Zoë"), || vec!["Zoë".into(), "bob".into()]);
    let server = ServerStatus {
        version: "1.0.0".into(),
        uptime_seconds: 600,
        players: 24,
        watchers: 2,
        games: 11,
        games_finished: 36,
        tournaments: 1,
        season: 3,
        names: 25,
        chat: true,
        banned: 0,
        muted: 4,
        store_lag_ms: 5,
    };
    let player = PlayerDetails {
        name: name(),
        rank: 2,
        points: 15,
        activity: Activity::Playing,
        is_heard: true,
        is_muted: false,
        game: Some(id),
        room: None,
        address: Some("192.0.2.7".into()),
    };
    let live = GameDetails {
        id,
        variant,
        names: names(),
        moves: 4,
        is_paused: false,
        room: Some("den".into()),
    };
    let row = LadderRow { name: name(), points: 14, wins: 3, draws: 2, losses: 1 };
    let finished = FinishedGame {
        game: PastGame {
            id,
            variant,
            winner: Some(Mark::X),
            ending: Ending::Forfeit,
            ended_at: 1_800_000_000,
            names: names(),
        },
        scores: vec![Score::Win, Score::Loss],
        moves: vec![PastMove {
            played: Move { mark: Mark::X, cell: Cell::new(1, 2) },
            ms: Some(1250),
        }],
        room: None,
    };
    let status = TournamentStatus {
        code: "cup".into(),
        format: TournamentFormat::Swiss,
        variant,
        stage: Stage::Break,
        round: 1,
        rounds: 5,
        entrants: 24,
        games_left: 0,
        break_ms: 9000,
    };
    let standing = StandingRow {
        place: 1,
        points: 2,
        buchholz: 0,
        sonneborn_berger: 0,
        wins: 1,
        draws: 0,
        losses: 0,
        is_present: true,
        game: None,
        name: name(),
    };
    let result =
        EntrantGame { round: 1, game: Some(id), opponents: vec!["bob".into()], score: Score::Win };
    vec![
        AdminReply::Done { text: "Muted Zoë.".into() },
        AdminReply::Failed { text: "bob is not signed in".into() },
        AdminReply::Status(server),
        AdminReply::Players(Page { rows: vec![player], next: Some(1001) }),
        AdminReply::Games(Page { rows: vec![live], next: None }),
        AdminReply::Bans {
            rows: vec![Restriction { name: name(), is_banned: false, is_muted: true }],
        },
        AdminReply::Ladder { season: 3, page: Page { rows: vec![row], next: None } },
        AdminReply::Archive { games: vec![finished], rest: None },
        AdminReply::Backup { size: 65_536, server_key: b"# key".into() },
        AdminReply::BackupPiece { bytes: b"SQLite".into() },
        AdminReply::Tournaments { rows: vec![status.clone()] },
        AdminReply::Standings { status, rows: vec![standing], results: vec![vec![result]] },
    ]
}

fn describe<M: Message + PartialEq>(all: &[M], wrap: impl Fn(&M) -> Bytes) -> Value {
    assert!(all.iter().map(|message| message.encode()[0]).eq(0..M::TAGS), "every tag has a vector");
    assert!(all.iter().all(|message| M::decode(&message.encode()).as_ref() == Ok(message)));
    all.iter().map(|message| json!({"value": message, "bytes": encode(wrap(message))})).collect()
}

#[test]
fn admin() {
    const { assert!(ToServer::TAGS <= ADMIN_TAG && ToClient::TAGS <= ADMIN_TAG) };
    let farewells = [Farewell::Kicked, Farewell::Banned, Farewell::NotHost]
        .map(|farewell| json!({"value": farewell, "bytes": encode(farewell.encode())}));
    let all = json!({
        "requests": describe(&requests(), AdminRequest::wrap),
        "replies": describe(&replies(), |reply| ReplyPart::cut_from(&mut reply.encode())),
        "farewells": farewells,
    });
    check("admin.json", all);
}
