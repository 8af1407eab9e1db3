//! A program that speaks the line protocol on its stdin and stdout.

use tokio::process::Command as Process;

use super::{Failure, child::Child};
use crate::{
    client::{
        Event,
        driver::{Events, Intents},
        lines::{Command, Script},
    },
    net::io::Clock,
    protocol::Verdict,
};

pub(super) async fn play(
    words: &[String],
    events: &mut Events,
    intents: &Intents,
    quiet: bool,
) -> Result<(), Failure> {
    let mut child =
        Child::spawn(&words.join(" "), Process::new(&words[0]).args(&words[1..]), quiet)?;
    let (clock, mut script, mut answer_by) = (Clock::start(), Script::strict(), None);
    // After these the program owes nothing more, and may exit.
    let mut finished = false;
    loop {
        tokio::select! {
            biased;
            event = events.recv() => {
                let Some(event) = event else { break };
                script.handle_event(&event);
                match &event {
                    Event::Go(go) => answer_by = answer_by.or(Some(clock.now() + go.patience())),
                    Event::Tournament(Verdict::Removed) if answer_by.is_some() => {
                        return Err(Failure::TooLate(child.silent()));
                    }
                    Event::Tournament(_) => (finished, answer_by) = (true, None),
                    _ => {}
                }
                child.write(&event.line().unwrap_or_default()).await?;
            }
            line = child.read(), if script.wants_command() && !finished => {
                let line = line?;
                let problem = "which is no command; print anything else to stderr";
                let command = line.parse().map_err(|_| child.blame(&line, problem))?;
                if matches!(command, Command::Move { .. } | Command::Resign | Command::Quit) {
                    answer_by = None;
                }
                finished = command == Command::Quit;
                script.handle_command(Ok(command));
            }
            // While a command is held, the answer may be waiting behind it.
            () = clock.sleep_until(answer_by), if script.wants_command() => return Err(child.silent().into()),
        }
        if let Some(intent) = script.poll_intent() {
            // If the client has ended, so have its events.
            let _ = intents.send(intent).await;
        }
    }
    child.end().await;
    Ok(())
}
