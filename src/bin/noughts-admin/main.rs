//! The host's tool for a running server.

mod args;
mod backup;
mod export;
mod lists;
mod output;
mod remote;
mod spreadsheet;
mod tournament;

use std::{io, process::ExitCode};

use args::{Args, Command, Player, Switch, Tournament};
use noughts::{
    cli::{self, Failure},
    protocol::{AdminRequest, NOTE_BYTES, NOTE_LENGTH, length},
};
use remote::Remote;
use tracing::Level;

fn main() -> ExitCode {
    Failure::report(cli::parse_arguments().and_then(run))
}

fn run(Args { command, connection }: Args) -> Result<(), Failure> {
    cli::init_logging(Level::WARN);
    // A mistake in the command is reported ahead of any trouble with the key or the server.
    match &command {
        Command::Say { text } => check_note(&text.join(" "))?,
        Command::Tournament(Tournament::Create { settings, .. }) => drop(settings.settings()?),
        _ => {}
    }
    let mut server = Remote::new(&connection)?;
    let result = carry_out(command, &mut server);
    server.close();
    result
}

fn carry_out(command: Command, server: &mut Remote) -> Result<(), Failure> {
    let name = |Player { name }| name.to_string();
    let change = match command {
        Command::Status(listing) => return lists::status(server, listing),
        Command::Players(listing) => return lists::players(server, listing),
        Command::Games(listing) => return lists::games(server, listing),
        Command::Bans(listing) => return lists::bans(server, listing),
        Command::Export(what) => return export::run(server, what),
        Command::Backup { folder } => return backup::run(server, &folder),
        Command::Tournament(command) => return tournament::run(server, command),
        Command::Say { text } => AdminRequest::Say { text: text.join(" ") },
        Command::Kick(player) => AdminRequest::Kick { name: name(player) },
        Command::Ban(player) => AdminRequest::Ban { name: name(player) },
        Command::Unban(player) => AdminRequest::Unban { name: name(player) },
        Command::Rename { old, new } => {
            AdminRequest::Rename { old: old.to_string(), new: new.to_string() }
        }
        Command::Release(player) => AdminRequest::Release { name: name(player) },
        Command::Chat { setting } => AdminRequest::Chat { is_on: setting == Switch::On },
        Command::Mute(player) => AdminRequest::Mute { name: name(player) },
        Command::Unmute(player) => AdminRequest::Unmute { name: name(player) },
        Command::Drain => AdminRequest::Drain,
        Command::NewSeason { yes: true } => AdminRequest::NewSeason,
        Command::NewSeason { yes: false } => {
            confirm_new_season(server)?;
            AdminRequest::NewSeason
        }
    };
    output::print_line(&server.change(change)?)
}

fn check_note(text: &str) -> Result<(), Failure> {
    if text.trim().is_empty() || length(text) > NOTE_LENGTH || text.len() > NOTE_BYTES {
        return Err(Failure::usage(format!("a note has 1 to {NOTE_LENGTH} characters")));
    }
    Ok(())
}

fn confirm_new_season(server: &mut Remote) -> Result<(), Failure> {
    let status = lists::fetch_status(server)?;
    // The answer may be longer in coming than a connection lasts.
    server.close();
    cli::say(format!(
        "End season {}, and start all {} names on the ladder at 0? [y/N]",
        status.season, status.names
    ));
    let answer = io::stdin().lines().next().and_then(Result::ok).unwrap_or_default();
    match &*answer.trim().to_lowercase() {
        "y" | "yes" => Ok(()),
        _ => Err(Failure::other("nothing was changed; answer y, or give --yes")),
    }
}
