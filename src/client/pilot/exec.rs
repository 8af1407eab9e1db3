//! A program that speaks the line protocol on its stdin and stdout. The rules are `Script`'s, and
//! this only carries lines.

use tokio::process::Command as Process;

use super::{
    Failure,
    child::{Child, Goodbye, Stderr, excerpt},
    log::Log,
};
use crate::{
    client::{
        Event,
        driver::{Events, Intents},
        lines::{Command, LineError, Script},
    },
    net::io::Clock,
    protocol::Verdict,
    time::earliest,
};

/// A command's words, as a shell would split it. `None` if there are none, or a quote is left open.
pub fn split_command(command: &str) -> Option<Vec<String>> {
    // On Windows a backslash is part of a path, and escapes nothing.
    let command = if cfg!(windows) { command.replace('\\', "/") } else { command.into() };
    shlex::split(&command).filter(|words| !words.is_empty())
}

pub(super) async fn play(
    words: &[String],
    events: &mut Events,
    intents: &Intents,
    stderr: Stderr,
) -> Result<(), Failure> {
    let mut child = spawn(words, stderr, None)?;
    relay(&mut child, events, intents).await?;
    child.end(Goodbye::CloseInput).await;
    Ok(())
}

pub(super) fn spawn(words: &[String], stderr: Stderr, log: Option<Log>) -> Result<Child, String> {
    Child::spawn(&words.join(" "), Process::new(&words[0]).args(&words[1..]), stderr, log)
}

/// Carries lines until the events end.
pub(super) async fn relay(
    child: &mut Child,
    events: &mut Events,
    intents: &Intents,
) -> Result<(), Failure> {
    let no_answer = format!("{} did not answer in time; did it flush its output?", child.name());
    let clock = Clock::start();
    let mut script = Script::strict();
    // After its `QUIT` or a tournament's verdict, the program may exit.
    let mut finished = false;
    loop {
        let hung_at = script.hung_at().filter(|_| !finished);
        let listening = script.wants_command() && !finished;
        tokio::select! {
            biased;
            event = events.recv() => {
                let Some(event) = event else { return Ok(()) };
                script.handle_event(clock.now(), &event);
                if let Event::Tournament(verdict) = event {
                    if verdict == Verdict::Removed && script.owes_answer() && !finished {
                        return Err(Failure::TooLate(no_answer));
                    }
                    finished = true;
                }
                child.send(&event.line().unwrap_or_default())?;
            }
            command = exchange(child, listening), if listening || child.has_unsent() => {
                if let Some(command) = command? {
                    finished = command == Ok(Command::Quit);
                    script.handle_command(command);
                }
            }
            () = clock.sleep_until(earliest([hung_at, script.poll_timeout()])) => {
                if hung_at.is_some_and(|at| clock.now() >= at) {
                    return Err(Failure::Hung(no_answer));
                }
            }
        }
        while let Some(intent) = script.poll_intent(clock.now()) {
            // If the client has ended, so have its events.
            let _ = intents.send(intent).await;
        }
    }
}

/// Writes to the program and, if `listening`, reads one line, which may be blank. Safe to cancel.
/// A lobby command with a bad argument is no fault: it gets its `ERR`, as it would on stdin.
async fn exchange(
    child: &mut Child,
    listening: bool,
) -> Result<Option<Result<Command, LineError>>, String> {
    if !listening {
        child.write().await;
        return Ok(None);
    }
    let Some(line) = child.read().await?.into_text() else { return Ok(None) };
    let name = child.name();
    let line = line.map_err(|error| format!("{name} printed nonsense: {error}"))?;
    let problem = match line.parse() {
        command @ (Ok(_) | Err(LineError::Lobby(_))) => return Ok(Some(command)),
        Err(error @ LineError::Move) => format!(". {error}"),
        Err(_) => ", which is no command; print anything else to stderr".into(),
    };
    Err(format!("{name} printed \"{}\"{problem}", excerpt(line.as_bytes())))
}
