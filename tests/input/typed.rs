//! What people type and save.

use std::fs;

use noughts::{
    cli::{Address, key_file, parse_duration},
    client::lines::{Command, LineError, Splitter},
    game::Cell,
    net::link::Profile,
    protocol::{Name, NameError},
    time::{ms, secs},
};

fn address(text: &str) -> Result<(Option<String>, u16), u8> {
    let words: Vec<String> = text.split(' ').map(String::from).collect();
    Address::parse(&words)
        .map(|address| (address.host, address.port))
        .map_err(|failure| failure.status)
}

#[test]
fn an_address_may_take_any_of_its_forms() {
    for (forms, host, port) in [
        (
            &["club.example 7", "7 club.example", "club.example:7", "club.example：７"][..],
            Some("club.example"),
            7,
        ),
        (&["[::1]:7", "::1 7", "7 ::1", "[::1] 7"], Some("::1"), 7),
        (&["::1", "[::1]"], Some("::1"), 5555),
        (&["10.0.0.2"], Some("10.0.0.2"), 5555),
        (&["[fe80::1%eth0]:7"], Some("fe80::1%eth0"), 7),
        (&["7", ":7", " 7 "], None, 7),
        (&[""], None, 5555),
    ] {
        forms.iter().for_each(|form| {
            assert_eq!(address(form), Ok((host.map(String::from), port)), "{form}")
        });
    }
    for bad in [
        "a b",
        "1 2",
        "a:1 2",
        "a 65536",
        "a:",
        "a:b",
        "999.1.1.1",
        "1.2.3",
        "[::1",
        "[::1]7",
        "udp://a:1",
        "a -1",
    ] {
        assert_eq!(address(bad), Err(2), "{bad}");
    }
}

#[test]
fn a_duration_has_a_unit_or_is_in_seconds() {
    for (text, span) in [
        ("20s", secs(20)),
        ("500ms", ms(500)),
        ("20", secs(20)),
        ("1.5", ms(1500)),
        ("0", ms(0)),
        ("2 MIN", secs(120)),
    ] {
        assert_eq!(parse_duration(text), Ok(span));
    }
    assert!(
        ["", "-1", "soon", "NaN", "inf", "3days"].iter().all(|text| parse_duration(text).is_err())
    );
}

#[test]
fn a_link_is_described_in_percent_and_milliseconds() {
    let profile: Profile = "loss=20%, delay=50ms,JITTER=5".parse().unwrap();
    assert_eq!((profile.loss, profile.delay, profile.jitter), (0.2, ms(50), ms(5)));
    assert!(
        ["loss=101", "loss", "delay=-1", "loss=nan", "lag=5"]
            .iter()
            .all(|text| text.parse::<Profile>().is_err())
    );
}

#[test]
fn names_in_any_script_match_whatever_their_case_or_form() {
    let name = |text: &str| text.parse::<Name>().unwrap();
    for (one, other) in [
        ("Zoë", "ZOE\u{308}"),
        ("Οδυσσεύς", "ΟΔΥΣΣΕΎΣ"),
        ("Straße", "STRASSE"),
        ("ａｌｉｃｅ", "Alice"),
        ("alice", "ali\u{200D}ce"),
        ("O’Brien", "o’brien"),
        ("น้ำ", "น้\u{E4D}\u{E32}"),
        ("مُحَمَّد", "مُحَم\u{651}\u{64E}د"),
        ("한글", "\u{1112}\u{1161}\u{11AB}글"),
    ] {
        assert_eq!(name(one), name(other));
        assert_eq!(name(one).to_string(), one);
    }
    assert_ne!(name("Zoe"), name("Zoë"));
    assert_eq!(name(&"é".repeat(20)), name(&"e\u{301}".repeat(20)));
}

#[test]
fn a_bad_name_is_refused_with_its_cause() {
    for (text, error) in [
        ("", NameError::Length),
        ("\u{200D}", NameError::Length),
        (&"a".repeat(21), NameError::Length),
        (&"👨‍👩‍👧".repeat(8), NameError::Length),
        ("a b", NameError::Space),
        ("a\u{A0}b", NameError::Space),
        ("\u{3164}", NameError::Space),
        ("a\u{1b}", NameError::Character('\u{1b}')),
        ("a\u{202E}b", NameError::Character('\u{202E}')),
    ] {
        assert_eq!(text.parse::<Name>(), Err(error), "{text:?}");
    }
}

fn commands(bytes: &[u8]) -> Vec<Result<Command, LineError>> {
    let mut splitter = Splitter::default();
    splitter.push(bytes);
    splitter.end_line();
    std::iter::from_fn(|| splitter.pop()).map(|line| line?.parse()).collect()
}

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{FEFF}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

#[test]
fn a_move_may_be_typed_in_many_ways() {
    let at = |row, col, turn| Ok(Command::Move { cell: Cell::new(row, col), turn });
    let typed = "\u{FEFF}MOVE 1 2\r\n\r\n  move   1\t2 \rMove 1,2\n1 2\n1, 2\nＭＯＶＥ　１，２\nMOVE 1 2 later";
    assert_eq!(commands(typed.as_bytes()), vec![at(1, 2, None); 7]);
    assert_eq!(commands(b"MOVE 1 2 7\nMOVE -1 256"), [at(1, 2, Some(7)), at(255, 255, None)]);
    assert_eq!(commands(b"chat  a,  b "), [Ok(Command::Chat("a,  b".into()))]);
}

#[test]
fn a_bad_line_costs_only_itself() {
    let typed = [b"MOVE 1\nhello\nCHAT caf\xE9\n".as_slice(), &[b'x'; 100_000], b"\nTOP"].concat();
    let errors =
        [LineError::Move, LineError::Unknown, LineError::Encoding, LineError::TooLong].map(Err);
    assert_eq!(commands(&typed), [&errors[..], &[Ok(Command::Top)]].concat());
    assert_eq!(commands(&utf16("TOP\r\n")), [Err(LineError::Encoding)]);
}

#[test]
fn a_key_file_survives_any_editor_and_a_damaged_one_is_left_alone() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("new/player.key");
    let key = key_file::load_or_create(&path).unwrap().public();
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&fs::metadata(&path).unwrap()) & 0o777, 0o600);
    let text = fs::read_to_string(&path).unwrap();
    let windows = text.replace('\n', "\r\n");
    for saved in
        [format!("\u{FEFF}{windows}").into(), utf16(&windows), text.to_uppercase().trim().into()]
    {
        fs::write(&path, saved).unwrap();
        assert_eq!(key_file::load_or_create(&path).unwrap().public(), key);
    }
    for damaged in ["", &text[..text.len() - 2]] {
        fs::write(&path, damaged).unwrap();
        assert!(key_file::load_or_create(&path).unwrap_err().message.contains("not a key file"));
        assert_eq!(fs::read_to_string(&path).unwrap(), damaged);
    }
}

#[test]
fn a_version_1_key_file_opens() {
    let key = key_file::load_or_create("tests/fixtures/v1/player.key".as_ref()).unwrap();
    assert_eq!(key.0, [2; 32]);
}
