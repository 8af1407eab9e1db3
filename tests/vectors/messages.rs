//! `messages.json` and `extensions.json`: the game's messages and farewells.

use std::{collections::BTreeSet, fmt::Debug};

use hex::encode;
use noughts::{
    game::{Cell, Mark, Move, Rule, Variant},
    protocol::*,
    score::Score,
};
use serde_json::{Value, json};

use crate::{ID, bytes, check};

fn describe_valid<M: Message + PartialEq + Debug>(message: &M) -> Value {
    assert_eq!(M::decode(&message.encode()).as_ref(), Ok(message));
    let mut entry = json!({"value": message, "bytes": encode(message.encode())});
    for (name, field) in [("SignIn", "process"), ("Welcome", "instance")] {
        if let Some(number) = entry["value"][name][field].as_u64() {
            entry[format!("{field}_string")] = number.to_string().into();
        }
    }
    entry
}

fn describe<M: Message + PartialEq + Debug>(valid: &[M], malformed: &[(&str, &str)]) -> Value {
    let tags: BTreeSet<u8> = valid.iter().map(|message| message.encode()[0]).collect();
    assert_eq!(tags, (0..M::UNASSIGNED).collect(), "every tag has a vector");
    let valid = valid.iter().map(describe_valid);
    let unknown = [vec![M::UNASSIGNED], vec![0xFF, 1, 2]].map(|message| {
        assert_eq!(M::decode(&message), Err(DecodeError::UnknownTag(message[0])));
        json!({"bytes": encode(message)})
    });
    let malformed = malformed.iter().map(|(why, hex)| {
        assert_eq!(M::decode(&bytes(hex)), Err(DecodeError::Malformed), "{why}");
        json!({"why": why, "bytes": encode(bytes(hex))})
    });
    json!({"valid": valid.collect::<Value>(), "unknown": unknown, "malformed": malformed.collect::<Value>()})
}

pub fn sign_in(name: &str) -> SignIn {
    let (name, wish) = (name.into(), Wish::default());
    SignIn {
        capabilities: 0,
        process: ID,
        attempt: 1,
        reconnect: false,
        ready: true,
        name,
        wish,
        room: None,
    }
}

#[test]
fn messages() {
    let (game, cell, mark) = (GameId(300), Cell::new(1, 2), Mark::O);
    let gomoku = Variant::new(15, 2, Rule::Exactly(5)).unwrap();
    let room = Some("club".into());
    let to_server = [
        ToServer::SignIn(sign_in("alice")),
        ToServer::SignIn(SignIn {
            reconnect: true,
            ready: false,
            wish: gomoku.into(),
            room,
            ..sign_in("Zoë")
        }),
        ToServer::Move { game, turn: 0, cell },
        ToServer::Move { game: GameId((1 << 53) - 1), turn: 1023, cell: Cell::new(255, 200) },
        ToServer::Chat { game, text: "gg 👍".into() },
        ToServer::Resign { game },
        ToServer::Rematch { game },
        ToServer::Find,
        ToServer::Top,
        ToServer::Sync,
    ];
    let variant = |size, players, rule| Variant::new(size, players, rule).unwrap();
    let start = |variant| ToClient::Game {
        id: game,
        variant,
        you: mark,
        auto_move: true,
        rejoin_ms: 30_000,
    };
    let (first, second) = (Move { mark: Mark::X, cell: Cell::new(0, 0) }, Move { mark, cell });
    let cells = Cells(bytes("1000020000"));
    let to_client = [
        ToClient::Welcome {
            capabilities: 0,
            instance: u64::MAX,
            tournament: false,
            seated: true,
            variant: gomoku,
        },
        ToClient::Rating { points: 0, rank: 1, after: None },
        ToClient::Rating { points: 128, rank: 50, after: Some((game, -5)) },
        ToClient::Rating { points: 5, rank: 1, after: Some((game, 5)) },
        ToClient::Waiting,
        start(Variant::CLASSIC),
        start(variant(4, 3, Rule::Corners)),
        start(variant(32, 8, Rule::AtLeast(5))),
        ToClient::Seat { mark, rank: 50, name: "bob".into() },
        ToClient::History { moves: vec![first, second] },
        ToClient::Chat { mark, text: "hello".into() },
        ToClient::State {
            moved: Some(second),
            turn: 2,
            mover: Some(Mark::X),
            clock_ms: 20_000,
            cells: cells.clone(),
        },
        ToClient::State { moved: None, turn: 2, mover: None, clock_ms: 0, cells },
        ToClient::Paused { mark, wait_ms: 30_000 },
        ToClient::Resumed { mark, rejoin_ms: 30_000 },
        ToClient::Over { winner: Some(mark), ending: Ending::Forfeit },
        ToClient::Over { winner: None, ending: Ending::Other(200) },
        ToClient::Offer { mark },
        ToClient::Left { mark, how: Departure::Resigned },
        ToClient::Aborted { why: Abort::Expired },
        ToClient::MoveRefused { game, turn: 2, why: Refusal::Occupied },
        ToClient::Refused { why: Refusal::TooFast },
        ToClient::TopRow { rank: 1, points: 4000, name: "alice".into() },
        ToClient::TopEnd,
        ToClient::Synced,
        ToClient::Round { number: 3 },
        ToClient::Tournament { verdict: Verdict::Removed },
        ToClient::Note { text: "Welcome to the club.".into() },
    ];
    let farewells = {
        use Farewell::*;
        [Quit, Absent, Shutdown, Replaced, Protocol, BadName, BadVariant, NameTaken, RoomFull]
            .into_iter()
            .chain([RoomVariant(gomoku), ServerFull, AddressFull, SignupClosed])
            .collect::<Vec<_>>()
    };
    let bad_to_server = [
        ("empty", ""),
        ("cut short", "01 ac02 00 01"),
        ("a byte left over", "05 00"),
        ("a u64 that overflows", "03 ffffffffffffffffff02"),
        ("a turn over 65,535", "01 01 ffff04 00 00"),
        ("text that is not UTF-8", "02 01 02 c328"),
        ("text longer than the message", "02 01 05 6869"),
        ("a bool of 2", "00 00 01 01 02 01 0161 000000 00"),
        ("rule 4", "00 00 01 01 00 01 0161 0000 0104 00"),
    ];
    let bad_to_client = [
        ("mark 0", "0b 00"),
        ("mark 9", "0b 09"),
        ("a u32 that overflows", "13 ffffffff10"),
        ("an option of 2", "0a 02 01 00"),
        ("size 2", "03 01 020200 01 01 00"),
        ("four in a row on 3×3", "03 01 03020204 01 01 00"),
        ("five players on 3×3", "03 01 030500 01 01 00"),
        ("a varint of six bytes for a u32", "13 808080808000"),
    ];
    let all = json!({
        "to_server": describe(&to_server, &bad_to_server),
        "to_client": describe(&to_client, &bad_to_client),
        "farewell": describe(&farewells, &[("RoomVariant with no variant", "09"), ("a byte left over", "00 ff")]),
    });
    check("messages.json", all);
}

/// The messages and codes that go only to a client with the capability for them.
#[test]
fn extensions() {
    let (mark, name) = (Mark::O, "alice".into());
    let verdict = Verdict::Won;
    let to_client = [
        ToClient::SignUp { entrants: 3, needed: 5, most: 10, ends_in_ms: 30_000 },
        ToClient::Bye,
        ToClient::Standing { place: 1, points: 7, wins: 3, draws: 1, losses: 0, verdict, name },
        ToClient::Away { mark, is_away: true },
        ToClient::Away { mark, is_away: false },
        ToClient::Recap,
        ToClient::Keeping { restore_ms: 300_000 },
        ToClient::Banks { ms: vec![180_000, 0] },
        ToClient::Over { winner: Some(mark), ending: Ending::Time },
        ToClient::MoveRefused { game: GameId(300), turn: 2, why: Refusal::OutOfTime },
        ToClient::Left { mark, how: Departure::OutOfTime },
        ToClient::Left { mark, how: Departure::BadMove },
        ToClient::Left { mark, how: Departure::Silent },
    ];
    let (lobby_requests, lobby_news) = lobby_messages();
    let (hosted_requests, hosted_news) = hosted_messages();
    let moderation =
        [ToClient::Renamed { name: "Zoë".into() }, ToClient::Refused { why: Refusal::Muted }];
    let addresses = ["192.0.2.1:5555", "[2001:db8::1]:80"].map(|text| text.parse().unwrap());
    let cluster = [
        ToClient::Servers { addresses: addresses.into() },
        ToClient::Redirect { addresses: addresses[..1].into() },
    ];
    let to_server = [lobby_requests, hosted_requests].concat();
    let to_client = [&to_client[..], &lobby_news, &hosted_news, &moderation, &cluster].concat();
    let is_request = |tag| to_server.iter().any(|message| message.encode()[0] == tag);
    assert!((ToServer::UNASSIGNED + 1..ToServer::TAGS).all(is_request), "every tag has a vector");
    let requests: Vec<_> = to_server.iter().map(describe_valid).collect();
    let has_vector = |tag| to_client.iter().any(|message| message.encode()[0] == tag);
    assert!((ToClient::UNASSIGNED + 1..ToClient::TAGS).all(has_vector), "every tag has a vector");
    let valid: Vec<_> = to_client.iter().map(describe_valid).collect();
    check(
        "extensions.json",
        json!({"to_client": {"valid": valid}, "to_server": {"valid": requests}}),
    );
}

fn lobby_messages() -> (Vec<ToServer>, Vec<ToClient>) {
    let (game, variant) = (GameId(300), Variant::new(15, 2, Rule::AtLeast(5)).unwrap());
    let (name, room, names) =
        (|| String::from("Zoë"), || Some("club".into()), || vec!["Zoë".into(), "bob".into()]);
    let to_server = vec![
        ToServer::Seek { wish: variant.into(), room: room() },
        ToServer::Idle,
        ToServer::Who,
        ToServer::Games { room: None },
        ToServer::History { name: Some(name()), room: None },
        ToServer::Fetch { game, room: room() },
        ToServer::Watch { subject: Subject::Player(name()), room: None },
        ToServer::Watch { subject: Subject::Game(game), room: room() },
        ToServer::Challenge { name: name(), size: Some(15), rule: Some(Rule::AtLeast(5)) },
        ToServer::Accept { name: name() },
        ToServer::Decline { name: name() },
        ToServer::Draw { game },
    ];
    let past = PastGame {
        id: game,
        variant,
        winner: None,
        ending: Ending::Agreed,
        ended_at: 1_800_000_000,
        names: names(),
    };
    let played = Move { mark: Mark::X, cell: Cell::new(7, 7) };
    let to_client = vec![
        ToClient::Seeking { variant },
        ToClient::Idle,
        ToClient::Players {
            rows: vec![PlayerRow { rank: 1, activity: Activity::Playing, name: name() }],
        },
        ToClient::PlayersEnd { count: 50_000 },
        ToClient::Live { games: vec![LiveGame { id: game, variant, names: names() }] },
        ToClient::LiveEnd { count: 1 },
        ToClient::Past { games: vec![past.clone()] },
        ToClient::PastEnd,
        ToClient::Archived { game: past, scores: vec![Score::Draw, Score::Loss] },
        ToClient::ArchivedMoves {
            moves: [None, Some(1250)].map(|ms| PastMove { played, ms }).into(),
        },
        ToClient::ArchivedEnd,
        ToClient::Following { name: name() },
        ToClient::Watching { id: game, variant },
        ToClient::Challenge { name: name(), is_yours: false, variant, lapses_in_ms: 60_000 },
        ToClient::ChallengeOver { name: name(), is_yours: true, how: ChallengeEnd::Declined },
        ToClient::Proposed { mark: Mark::O },
        ToClient::Refused { why: Refusal::NoPlayer },
    ];
    (to_server, to_client)
}

fn hosted_messages() -> (Vec<ToServer>, Vec<ToClient>) {
    let to_server = vec![
        ToServer::Tournaments,
        ToServer::Standings { code: None },
        ToServer::Standings { code: Some("club".into()) },
        ToServer::Withdraw,
    ];
    let in_round = TournamentStatus {
        code: "club".into(),
        format: TournamentFormat::Swiss,
        variant: Variant::CLASSIC,
        stage: Stage::Round,
        round: 2,
        rounds: 5,
        entrants: 24,
        games_left: 11,
        break_ms: 0,
    };
    let in_break = TournamentStatus {
        code: "Кубок".into(),
        format: TournamentFormat::Knockout,
        variant: Variant::new(15, 2, Rule::AtLeast(5)).unwrap(),
        stage: Stage::Break,
        round: 1,
        rounds: 0,
        entrants: 300,
        games_left: 0,
        break_ms: 9_500,
    };
    let playing = StandingRow {
        place: 1,
        points: 7,
        buchholz: 130,
        sonneborn_berger: 21,
        wins: 3,
        draws: 1,
        losses: 2,
        is_present: true,
        game: Some(GameId(300)),
        name: "Zoë".into(),
    };
    let absent =
        StandingRow { place: 2, is_present: false, game: None, name: "bob".into(), ..playing };
    let entered = |status: &TournamentStatus, part, opponents| ToClient::Entered {
        status: status.clone(),
        assignment: Assignment { part, opponents },
    };
    let to_client = vec![
        ToClient::Tournaments { rows: vec![in_round.clone(), in_break.clone()] },
        ToClient::TournamentsEnd,
        entered(&in_round, Part::Playing, vec!["Zoë".into()]),
        entered(&in_break, Part::Bye, Vec::new()),
        ToClient::Withdrawn,
        ToClient::Standings { rows: vec![playing, absent] },
        ToClient::StandingsEnd { was_asked: false, status: Some(in_round) },
        ToClient::StandingsEnd { was_asked: true, status: None },
        ToClient::Refused { why: Refusal::SignupClosed },
        ToClient::Refused { why: Refusal::NoTournament },
    ];
    (to_server, to_client)
}
