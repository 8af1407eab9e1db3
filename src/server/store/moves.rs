//! A finished game's moves as an archive keeps them: a list in postcard, each with its time in milliseconds.

use std::time::Duration;

use crate::{game::Move, record::TimedMove, time::ms};

type StoredMove = (Move, Option<u32>);

pub(super) fn encode(moves: &[TimedMove]) -> Vec<u8> {
    let millis = |time: Duration| time.as_millis().try_into().unwrap_or(u32::MAX);
    let moves: Vec<StoredMove> = moves.iter().map(|m| (m.played, m.time.map(millis))).collect();
    postcard::to_allocvec(&moves).expect("moves are plain data")
}

pub(super) fn decode(bytes: &[u8]) -> Option<Vec<TimedMove>> {
    let timed =
        |(played, millis): StoredMove| TimedMove { played, time: millis.map(|m| ms(m.into())) };
    Some(postcard::from_bytes::<Vec<StoredMove>>(bytes).ok()?.into_iter().map(timed).collect())
}
