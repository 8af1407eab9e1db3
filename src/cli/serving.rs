//! What the two servers tell their host in the same words.

use std::{
    io::{self, ErrorKind, Write},
    net::SocketAddr,
    path::Path,
};

use serde::Serialize;

use super::{failure::Failure, log::say};
use crate::{server::runtime::ReportFile, tournament::Standings};

/// Why a port could not be opened, and what to do about it. `at` is `None` for every address.
pub fn explain_listen_error(
    error: &io::Error,
    protocol: &str,
    at: Option<SocketAddr>,
    port: u16,
) -> String {
    match (error.kind(), at) {
        (ErrorKind::AddrInUse, _) => format!(
            "{protocol} port {port} is in use; stop the program that has it, or choose another"
        ),
        (ErrorKind::PermissionDenied, _) if port < 1024 => {
            format!("this user may not listen on {protocol} port {port}; try a port above 1023")
        }
        (_, Some(SocketAddr::V6(at))) if at.ip().is_unicast_link_local() && at.scope_id() == 0 => {
            format!("{0} is link-local, so it needs an interface, as in {0}%eth0", at.ip())
        }
        (ErrorKind::AddrNotAvailable, Some(at)) => {
            format!("{} is not an address of this machine; give 0.0.0.0 or :: for all", at.ip())
        }
        _ => format!("cannot listen on {protocol} port {port} ({error}); check the address"),
    }
}

/// Ends a tournament. The report is whole by the time that `[w,cf]` is printed, and failing to write it
/// loses nothing else.
pub fn publish_results<Game: Serialize + Send + 'static>(
    report: Option<ReportFile<Game>>,
    summary: &impl Serialize,
    standings: &Standings,
    is_finished: bool,
) -> Result<(), Failure> {
    let written = report.map_or(Ok(()), |report| {
        let path = report.path().to_owned();
        report.write(summary).map_err(|error| Failure::unwritable(&path, &error))
    });
    written.and(print_standings(standings, is_finished))
}

/// The table goes to stderr. `[w,cf]` goes to stdout, but only for a tournament that ran to its end.
fn print_standings(standings: &Standings, is_finished: bool) -> Result<(), Failure> {
    say(standings);
    if !is_finished {
        return Err(Failure::other(
            "stopped before the tournament's end; these standings are unfinished",
        ));
    }
    writeln!(io::stdout(), "[{},{}]", standings.winners, standings.removed)
        .map_err(|error| Failure::unwritable(Path::new("stdout"), &error))
}
