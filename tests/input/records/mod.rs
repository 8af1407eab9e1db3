//! Files of games: ours, other programs', and damaged ones.

mod books;
mod generated;
mod samples;

use std::{io, path::Path, time::Duration};

use noughts::{
    game::{Cell, Mark, Rule},
    record::{self, Games, LoadedGame, MAX_GAMES, MAX_NAME_BYTES, Reason},
    score::Score,
};

const PSQ_HEADER: &str = "Piskvorky 15x15, 11:11, 0\n";
/// X has five down the second column, and O four down the third.
const PSQ_FIVE: &str = "2,1,7\n3,1,0\n2,2,0\n3,2,0\n2,3,0\n3,3,0\n2,4,0\n3,4,0\n2,5,0\n";

fn read(text: &str, rule: Option<Rule>) -> LoadedGame {
    Games::read(text.as_bytes(), rule).unwrap().get(1).unwrap().clone()
}

fn error(text: &str) -> String {
    let first = Games::read(text.as_bytes(), None).and_then(|games| games.get(1).cloned());
    first.unwrap_err().to_string()
}

fn names(game: &LoadedGame) -> Vec<&str> {
    game.record.players.iter().map(|player| player.name.as_str()).collect()
}

/// The text of the first block in `language` on the page that describes the formats.
fn documented(language: &str) -> String {
    let page = include_str!("../../../docs/records.md").replace('\r', "");
    let (_, rest) = page.split_once(&format!("```{language}\n")).unwrap();
    rest.split_once("```").unwrap().0.into()
}

#[test]
fn the_documented_examples_are_one_game_and_are_what_is_written() {
    let record = read(&documented("json"), None).record;
    assert_eq!((record.id, record.ended_at), (Some(7), Some(1_798_200_000)));
    assert_eq!(record.game_after(2).board().to_string(), "..O.X....");
    assert_eq!(record.moves[1].time, Some(Duration::from_millis(800)));
    assert_eq!(record.to_json(), documented("json").replace([' ', '\n'], ""));
    assert_eq!(record.to_sgf().unwrap(), documented("sgf"));
}

#[test]
fn a_game_with_an_impossible_size_spoils_only_itself() {
    let good = read(&documented("json"), None).record.to_json();
    let text = format!("{}\n{good}", good.replace(r#""size":3"#, r#""size":300"#));
    let games = Games::read(text.as_bytes(), None).unwrap();
    assert!(games.get(1).unwrap_err().to_string().contains("the board size must be"));
    assert_eq!(games.get(2).unwrap().record.to_json(), good);
}

#[test]
fn psq_counts_from_one_with_the_column_first_and_is_judged_by_its_moves() {
    let game = read(&format!("{PSQ_HEADER}{PSQ_FIVE}5row.zip\ntwo.zip\n-1\n2,League"), None);
    assert_eq!(game.record.moves[0].played.cell, Cell::new(0, 1));
    assert_eq!(game.record.moves[0].time, Some(Duration::from_millis(7)));
    assert_eq!((game.ending().as_str(), names(&game)), ("X wins", vec!["5row.zip", "two.zip"]));
    assert_eq!(game.record.players[1].score, Some(Score::Loss));
}

#[test]
fn each_part_after_the_moves_of_a_psq_may_be_missing() {
    for end in ["", "0", "2", "1,League", "-1\n1,League", "a\nb\n0,2024", "a\nb", "a\n0\n\n"] {
        let game = read(&format!("{PSQ_HEADER}{PSQ_FIVE}{end}"), None);
        assert_eq!(game.ending(), "X wins", "{end}");
        assert_eq!(names(&game)[0], if end.starts_with('a') { "a" } else { "X" });
    }
    assert_eq!(read(&format!("{PSQ_HEADER}8,8\n9,9"), None).record.moves.len(), 2);
}

#[test]
fn what_is_legal_is_replayed_and_the_ending_says_what_is_not() {
    let ending = |text: &str| read(text, None).ending();
    let left_out = |why| format!("undecided; move 2 is left out, as {why}");
    let (taken, off) = (left_out("that cell is taken"), left_out("that cell is off the board"));
    assert_eq!(ending(&format!("{PSQ_HEADER}8,8,0\n8,8,0\n9,9,0\n")), taken);
    for cell in ["0,1", "16,1", "1,257", "-1,-1"] {
        assert_eq!(ending(&format!("{PSQ_HEADER}8,8,0\n{cell},0\n")), off);
    }
    assert_eq!(ending("(;B[aa];W[])"), off);
    assert_eq!(ending("(;B[aa];B[bb])"), left_out("it is another player's turn"));
    assert_eq!(
        ending(&format!("{PSQ_HEADER}{PSQ_FIVE}3,5,0\n")),
        "X wins; move 10 is left out, as the game is over"
    );
}

#[test]
fn a_given_rule_applies_only_where_the_file_records_none() {
    let psq = format!("{PSQ_HEADER}{PSQ_FIVE}");
    assert_eq!(read(&psq, Some(Rule::AtLeast(6))).ending(), "undecided");
    let rule = |text, given| read(text, given).record.variant.rule();
    assert_eq!(rule("(;SZ[9]RU[4])", None), Rule::AtLeast(5));
    assert_eq!(rule("(;SZ[3])", None), Rule::Line);
    assert_eq!(rule("(;SZ[9])", Some(Rule::Exactly(4))), Rule::Exactly(4));
    assert_eq!(rule("(;SZ[9]XW[corners])", Some(Rule::Exactly(4))), Rule::Corners);
}

#[test]
fn sgf_follows_the_first_variation_at_each_fork() {
    let game = read("( ;GM[1]SiZe[3:3]C[(;\\])];;B[ba](;W[bb](;B[cc];)(;B[aa]))(;W[ac]))", None);
    assert_eq!(game.record.game_after(9).board().to_string(), ".X..O...X");
}

#[test]
fn a_stated_result_counts_unless_the_moves_end_the_game() {
    let ending = |text: &str| read(text, None).ending();
    assert_eq!(ending("(;RE[W+Resign];B[aa])"), "O wins by forfeit");
    assert_eq!(ending("(;RE[B+T])"), "X wins on time");
    assert_eq!(ending("(;RE[Draw])"), "drawn");
    assert_eq!(ending("(;RE[Void])"), "undecided");
    let no_line = read("(;RE[B+1]XR[line])", None).record.conclusion.unwrap();
    assert_eq!((no_line.winner, no_line.reason), (Some(Mark::X), Reason::Other));
    let won = read("(;SZ[3]RE[W+1]XS[loss:win];B[aa];W[ba];B[ab];W[bb];B[ac])", None);
    assert_eq!((won.ending().as_str(), won.record.players[0].score), ("X wins", Some(Score::Win)));
}

#[test]
fn a_name_from_a_file_is_one_short_line_of_plain_text() {
    let long = "é".repeat(999);
    let game = read(&format!("(;PB[a\\]\\\n\\\\\n\u{1b}[2J\u{202e}]PW[{long}])"), None);
    assert_eq!(names(&game), ["a]\\  [2J", &long[..MAX_NAME_BYTES]]);
    let latin_1 = Games::read(&b"(;PB[Ren\xe9];B[aa])"[..], None).unwrap();
    assert_eq!(names(latin_1.get(1).unwrap()), ["Ren\u{fffd}", "O"]);
}

#[test]
fn a_game_that_cannot_be_shown_does_not_spoil_the_others() {
    let games = Games::read(&b"(;SZ[9:7])(;B[aa])"[..], None).unwrap();
    let error = |number| games.get(number).unwrap_err().to_string();
    assert_eq!(error(1), "game 1: expected a square's size in SZ[9:7]");
    assert_eq!(games.get(2).unwrap().record.moves.len(), 1);
    assert_eq!(error(3), "game 3: the file has only games 1 to 2");
    assert_eq!(error(0), "game 0: the file has only games 1 to 2");
}

#[test]
fn an_error_names_the_place() {
    let psq = |rest| format!("{PSQ_HEADER}8,8,0\n{rest}");
    let json = |from, to| documented("json").replacen(from, to, 1);
    for (text, start) in [
        (" \n".into(), "line 1: the file is empty"),
        ("\n<html>".into(), "line 2, column 1: this is not a game record"),
        ("8,-3, 6,-4\r\n".into(), "line 1, column 1: this looks like an opening book"),
        ("h8i7f11".into(), "line 1, column 1: this looks like an opening book"),
        ("Piskvorky 15".into(), "line 1: expected a header"),
        ("Piskvorky 15x20, 1:1, 0\n".into(), "line 1: the board is 15×20"),
        ("Piskvorky 300x300, 1:1, 0\n".into(), "line 1: the board size must be"),
        ("Piskvorky 15x15, 1".into(), "line 1: the file is cut short"),
        (psq("9"), "line 3: the file is cut short"),
        (psq("9,"), "line 3: expected a whole move"),
        (psq("9,1"), "line 3: the file is cut short"),
        (psq("9,12,"), "line 3: expected a whole move"),
        (psq("x,9,0\n"), "line 3: expected a whole move"),
        (psq("9;9;0\n"), "line 3: expected a whole move"),
        (psq("a\n9,9,0\n"), "line 4: the moves have ended"),
        ("(;B[aa]\n;W[b".into(), "line 2, column 4: the file is cut short"),
        ("(;B[aa])(;".into(), "line 1, column 11: the file is cut short"),
        ("(define x)".into(), "line 1, column 2: expected `;`"),
        ("(;B[aa]))".into(), "line 1, column 9: expected `(`"),
        ("(;B[aa];W[h8])".into(), "game 1: move 2: expected two letters"),
        ("(;AB[aa][bb])".into(), "game 1: it sets up a position"),
        ("[]".into(), "line 1: the list holds no game"),
        ("{\n\"size\":".into(), "line 2, column 7: the file is cut short"),
        ("{}".into(), "line 1, column 2: this is not a game in Noughts's JSON: missing field"),
        (json("\"version\": 1", "\"version\": 2"), "game 1: it has version 2"),
        (json("\"O\"", "\"A\""), "game 1: move 2: no player has the mark 'A'"),
    ] {
        assert!(error(&text).starts_with(start), "{text:?} gives {:?}", error(&text));
    }
    let missing = record::open(Path::new("no-such.sgf"), 1, None).unwrap_err();
    assert!(missing.to_string().starts_with("cannot read no-such.sgf: "));
}

#[test]
fn endless_crowded_and_deep_files_meet_a_limit_or_are_read() {
    let endless = Games::read(io::repeat(0), None).unwrap_err();
    assert_eq!(endless.to_string(), "it goes on past 16 MiB, the limit for a file of games");
    let crowded = error(&"(;SZ[3])\n".repeat(MAX_GAMES + 1));
    assert!(crowded.starts_with("line 100001, column 1: a file may hold at most"), "{crowded}");

    let nested = |open: &str, close: &str| open.repeat(100_000) + &close.repeat(100_000);
    assert_eq!(read(&nested("(;B[aa]", ")"), None).record.moves.len(), 1);
    assert!(error(&nested("[", "]")).starts_with("line 1, column "));
    let later_key = format!("{{\"later\":{},", nested("[", "]"));
    assert_eq!(read(&documented("json").replacen('{', &later_key, 1), None).record.id, Some(7));
}
