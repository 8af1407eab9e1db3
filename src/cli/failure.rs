use std::{fmt::Display, process::ExitCode};

use super::log;
use crate::{
    client::{Cause, Exit},
    protocol::printable,
};

/// One sentence for stderr, and the exit status that goes with it.
#[derive(Debug, PartialEq, Eq)]
pub struct Failure {
    pub status: u8,
    pub message: String,
}

impl Failure {
    pub fn other(message: impl Display) -> Self {
        Self { status: 1, message: message.to_string() }
    }

    pub fn usage(message: impl Display) -> Self {
        Self { status: 2, message: message.to_string() }
    }

    /// What a client's exit means to whoever ran it. `server` is what it dialled.
    pub fn check(exit: &Exit, server: impl Display) -> Result<(), Self> {
        match &exit.cause {
            Cause::Done => Ok(()),
            Cause::Failed(why) => Err(Self::other(why)),
            Cause::Refused(why) => Err(Self { status: 4, message: why.clone() }),
            Cause::Unavailable => Err(Self {
                status: 3,
                message: format!(
                    "Server unavailable at {server}; check that it is running and that UDP reaches it"
                ),
            }),
        }
    }

    pub fn report(result: Result<(), Self>) -> ExitCode {
        let Err(Self { status, message }) = result else {
            log::flush_log();
            return ExitCode::SUCCESS;
        };
        log::say(format!("error: {}", printable(&message)));
        status.into()
    }
}

/// Exits for `--help` and `--version`, and makes one sentence of any error.
pub fn parse_arguments<T: clap::Parser>() -> Result<T, Failure> {
    T::try_parse().map_err(|error| {
        if !error.use_stderr() {
            error.exit();
        }
        let text = error.to_string();
        let is_advice = |part: &&str| part.starts_with("Usage:") || part.starts_with("For more");
        let parts =
            text.trim_start_matches("error: ").split("\n\n").filter(|part| !is_advice(part));
        let line = |part: &str| part.split_whitespace().collect::<Vec<_>>().join(" ");
        Failure::usage(format!("{} (see --help)", parts.map(line).collect::<Vec<_>>().join("; ")))
    })
}
