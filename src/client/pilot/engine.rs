//! An unmodified Gomocup engine, spoken to in the Piskvork protocol. There `x,y` is column, row.

use std::{fmt::Write, path::Path, time::Duration};

use tokio::{process::Command, time::timeout};
use tracing::debug;

use super::{Failure, child::Child};
use crate::{
    client::{
        Event, Go, Intent,
        driver::{Events, Intents},
    },
    game::{Cell, Move, Rule, Variant},
    net::io::Clock,
    protocol::Verdict,
    time::{Time, ms, secs},
};

/// Some engines load large weights when they start.
const START_TIME: Duration = secs(30);
/// An engine without `RESTART` may say so, or say nothing.
const RESTART_TIME: Duration = secs(1);
/// The thinking time when there is no clock.
const UNTIMED: Duration = secs(5);
/// Engines overrun their limit a little, and a lost packet must still be repeated in time.
const MARGIN: Duration = ms(200);

pub(super) async fn play(
    path: &Path,
    events: &mut Events,
    intents: &Intents,
    quiet: bool,
) -> Result<(), Failure> {
    let (mut engine, mut ready): (Option<Engine>, _) = (None, false);
    // Any wait for the engine is cut short when the client ends.
    while let Some(event) = events.recv().await {
        let variant = match &event {
            Event::SignedIn { variant, .. } | Event::Game { variant, .. } => *variant,
            Event::Go(go) => go.game.variant(),
            _ => continue,
        };
        let mut thinking = None;
        let step = async {
            let asked_at = Clock::start();
            let engine = match &mut engine {
                Some(engine) if engine.setup.variant == variant => engine,
                stale => stale.insert(Engine::start(Setup::new(path, variant, quiet)?).await?),
            };
            Ok::<_, String>(match &event {
                Event::Go(go) => {
                    thinking = Some(engine.child.silent());
                    Some(go.answer(engine.choose(go, asked_at).await?))
                }
                Event::SignedIn { .. } => {
                    (!std::mem::replace(&mut ready, true)).then_some(Intent::Find)
                }
                _ => None,
            })
        };
        tokio::select! {
            intent = step => if let Some(intent) = intent? {
                let _ = intents.send(intent).await;
            },
            () = intents.closed() => {
                let removed = std::iter::from_fn(|| events.try_recv().ok())
                    .any(|event| matches!(event, Event::Tournament(Verdict::Removed)));
                return thinking.filter(|_| removed).map_or(Ok(()), |why| Err(Failure::TooLate(why)));
            }
        }
    }
    if let Some(mut engine) = engine {
        engine.child.write("END\r\n").await?;
        engine.child.end().await;
    }
    Ok(())
}

#[derive(Clone, Copy)]
struct Setup<'a> {
    path: &'a Path,
    variant: Variant,
    quiet: bool,
}

impl<'a> Setup<'a> {
    fn new(path: &'a Path, variant: Variant, quiet: bool) -> Result<Self, String> {
        if variant.players() != 2 || variant.marks_to_win() != 5 {
            return Err(format!(
                "a Gomocup engine plays five in a row for two, not {variant}; try --size 15 --win 5"
            ));
        }
        Ok(Self { path, variant, quiet })
    }

    /// A new process that has been sent `START`, and has yet to answer.
    async fn launch(self) -> Result<Child, String> {
        // A bare name means the file here if there is one, as it does for any other path.
        let program = Path::new(if self.path.exists() { "." } else { "" }).join(self.path);
        let mut child =
            Child::spawn(&self.path.to_string_lossy(), &mut Command::new(program), self.quiet)?;
        child.write(&format!("START {}\r\n", self.variant.size())).await?;
        Ok(child)
    }
}

struct Engine<'a> {
    setup: Setup<'a>,
    child: Child,
    /// For an engine without `RESTART`, a second process kept warm, since a tournament's next game
    /// does not wait for one to load.
    spare: Option<Child>,
    /// The moves that the engine has on its board.
    known: Vec<Move>,
}

impl<'a> Engine<'a> {
    async fn start(setup: Setup<'a>) -> Result<Self, String> {
        let mut child = setup.launch().await?;
        expect_ok(&mut child, START_TIME).await?;
        child.write("RESTART\r\n").await?;
        let mut spare = None;
        if expect_ok(&mut child, RESTART_TIME).await.is_err() {
            // Nothing says what the unknown command did to it, so it is replaced too.
            (child, spare) = (setup.launch().await?, Some(setup.launch().await?));
            expect_ok(&mut child, START_TIME).await?;
        }
        Ok(Self { setup, child, spare, known: Vec::new() })
    }

    async fn clear(&mut self) -> Result<(), String> {
        match &mut self.spare {
            Some(spare) => self.child = std::mem::replace(spare, self.setup.launch().await?),
            None => self.child.write("RESTART\r\n").await?,
        }
        self.known.clear();
        expect_ok(&mut self.child, START_TIME).await
    }

    async fn choose(&mut self, go: &Go, asked_at: Clock) -> Result<Cell, String> {
        let (moves, me) = (go.game.moves(), go.game.mover().expect("a call is for a mover"));
        // A call that is repeated after a pause has the same answer.
        if let Some((last, before)) = self.known.split_last()
            && before == moves
            && !moves.is_empty()
        {
            return Ok(last.cell);
        }
        let one_more = moves.split_last().is_some_and(|(_, before)| before == self.known);
        if !one_more && !self.known.is_empty() {
            self.clear().await?;
        }
        let spent = asked_at.now() - Time::ZERO + go.round_trip + MARGIN;
        let time = go.time_left.map_or(UNTIMED, |left| left.saturating_sub(spent).mul_f32(0.9));
        let rule = u8::from(matches!(self.setup.variant.rule(), Rule::Exactly(_)));
        let mut request = String::new();
        if self.known.is_empty() {
            request = format!("INFO rule {rule}\r\nINFO timeout_match 0\r\n");
        }
        let _ = write!(
            request,
            "INFO timeout_turn {}\r\nINFO time_left {}\r\n",
            time.as_millis(),
            i32::MAX
        );
        request += &match moves {
            [] => "BEGIN\r\n".into(),
            [.., last] if moves.len() == self.known.len() + 1 => {
                format!("TURN {},{}\r\n", last.cell.col, last.cell.row)
            }
            // In play order, since some engines ignore the owner field.
            _ => {
                let stone = |m: &Move| {
                    format!("{},{},{}\r\n", m.cell.col, m.cell.row, 1 + u8::from(m.mark != me))
                };
                format!("BOARD\r\n{}DONE\r\n", moves.iter().map(stone).collect::<String>())
            }
        };
        self.child.write(&request).await?;
        let line =
            answer(&mut self.child, go.patience(), &["MESSAGE", "DEBUG", "UNKNOWN", "OK"]).await?;
        let cell = parse_cell(&line).filter(|&cell| go.game.check(me, cell).is_ok());
        let cell = cell.ok_or_else(|| {
            self.child
                .blame(&line, "which is no legal move; check that it plays this size and rule")
        })?;
        self.known = [moves, &[Move { mark: me, cell }]].concat();
        Ok(cell)
    }
}

/// The next line that begins with none of `chatter`.
async fn answer(child: &mut Child, time: Duration, chatter: &[&str]) -> Result<String, String> {
    let read = async {
        loop {
            let line = child.read().await?;
            if !chatter.iter().any(|word| line.to_ascii_uppercase().starts_with(word)) {
                return Ok(line);
            }
            debug!("engine: {line:?}");
        }
    };
    timeout(time, read).await.unwrap_or_else(|_| Err(child.silent()))
}

async fn expect_ok(child: &mut Child, time: Duration) -> Result<(), String> {
    let line = answer(child, time, &["MESSAGE", "DEBUG"]).await?;
    if line.eq_ignore_ascii_case("OK") {
        return Ok(());
    }
    Err(child.blame(&line, "instead of OK; check that it is a Gomocup engine for this board size"))
}

fn parse_cell(line: &str) -> Option<Cell> {
    let (col, row) = line.split_once(',')?;
    Some(Cell::new(row.trim().parse().ok()?, col.trim().parse().ok()?))
}
