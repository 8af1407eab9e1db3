//! The values of flags that several programs take: how they are read, checked and chosen by default.

use std::{ops::RangeInclusive, time::Duration};

use rand::RngExt;

use super::failure::Failure;
use crate::{game::Variant, net::io::entropy, server::table::TimeControl};

/// `20s`, `500ms`, or a bare number of seconds; at most a day, so that any fits the wire.
pub fn parse_duration(text: &str) -> Result<Duration, &'static str> {
    let bare_seconds =
        text.trim().parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    let duration =
        bare_seconds.or_else(|| humantime::parse_duration(&text.trim().to_lowercase()).ok());
    duration
        .filter(|duration| duration.as_secs() <= 24 * 60 * 60)
        .ok_or("a duration is like 20s, 500ms or a number of seconds, and at most a day")
}

/// `3m+2s`, `3m` or `90s+1`.
pub fn parse_clock(text: &str) -> Result<TimeControl, &'static str> {
    let (initial, increment) = text.split_once('+').unwrap_or((text, "0"));
    // Chess players write 3+2 for three minutes, but any other bare number here is seconds.
    if text.contains('+') && initial.trim().parse::<f64>().is_ok() {
        return Err("give the bank a unit, as in 3m+2s or 90s+1s");
    }
    match (parse_duration(initial), parse_duration(increment)) {
        (Ok(initial), Ok(increment)) if !initial.is_zero() => {
            Ok(TimeControl { initial, increment })
        }
        _ => Err("a clock is like 3m+2s or 5m, with a bank above 0 and at most a day"),
    }
}

/// Checks the number that `--opening` was given.
pub fn check_opening_length(moves: u16, variant: Variant) -> Result<(), Failure> {
    let most = u16::from(variant.size()).pow(2) / 2;
    if moves > most {
        let problem = format!("an opening may fill half the board; use at most {most}");
        return Err(Failure::usage(problem));
    }
    Ok(())
}

/// Small enough for any reader of a JSON report to hold exactly.
pub fn random_seed() -> u64 {
    entropy().random::<u32>().into()
}

/// Reads `--min-entrants` and `--max-entrants`. One that is left out gives way to the other.
pub fn entrant_limits(
    fewest: Option<usize>,
    most: Option<usize>,
    usual: RangeInclusive<usize>,
) -> Result<RangeInclusive<usize>, Failure> {
    let most = most.unwrap_or(fewest.unwrap_or(0).max(*usual.end()));
    let fewest = fewest.unwrap_or(most.min(*usual.start()));
    if fewest > most {
        return Err(Failure::usage("--min-entrants is above --max-entrants; lower it"));
    }
    Ok(fewest..=most)
}
