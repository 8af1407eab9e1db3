//! One player: reads the arguments, and joins a client to a front end and perhaps a pilot.

mod advice;
mod args;
mod demo;
mod desk;
mod front;
mod identity;
mod parting;
mod recent;
mod records;

use std::{
    future,
    io::{self, Write},
    path::Path,
    process::ExitCode,
    time::Duration,
};

use args::{Args, Ui};
use demo::Demo;
use front::FrontEnd;
use noughts::{
    cli::{self, Address, Failure},
    client::{
        AfterGame, Config, Event, Exit,
        driver::Driver,
        lines::{replay_events, stdio},
        pilot::{Bot, Pilot, Stderr},
        screen::{Attached, Controls, Layer, Origin, PlayedBy, Replay},
    },
};
use parting::Parting;
use tracing::Level;

fn main() -> ExitCode {
    Failure::report(cli::parse_arguments().and_then(|args| run(&allow_for_no_name(args))))
}

/// `--watch` and `--replay` need no name, so there an address in its place is the server's.
fn allow_for_no_name(mut args: Args) -> Args {
    let needs_no_name = args.watch.is_some() || args.replay.is_some();
    let name = args.name.as_ref().filter(|_| needs_no_name);
    if let Some(address) = name.and_then(|name| advice::as_address(name.shown(), &args.address)) {
        (args.name, args.address) = (None, address);
    }
    args
}

fn run(args: &Args) -> Result<(), Failure> {
    cli::init_logging(if args.trace { Level::TRACE } else { Level::WARN });
    match &args.replay {
        Some(source) => replay(args, source),
        None if args.name.is_none() && !args.demo && args.watch.is_none() => start(args),
        None => play(args),
    }
}

fn start(args: &Args) -> Result<(), Failure> {
    let no_name =
        || Failure::usage("a <NAME> is needed where no start screen can ask (see --help)");
    let layers = vec![desk::start_screen(args)?];
    if args.pilot()?.is_some() {
        return Err(no_name());
    }
    let show = front::open(args.ui, args.scale)?.show.ok_or_else(no_name)?;
    desk::run(args, cli::runtime()?, show, layers, future::ready(Parting::default()))
}

fn replay(args: &Args, source: &Path) -> Result<(), Failure> {
    let game = records::load(args, source)?;
    let Some(show) = front::open(args.ui, args.scale)?.show else {
        let lines: String = replay_events(&game).iter().filter_map(Event::line).collect();
        return match io::stdout().write_all(lines.as_bytes()) {
            // A reader such as `head` has all that it wants.
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
            result => {
                result.map_err(|error| Failure::other(format!("cannot write to stdout ({error})")))
            }
        };
    };
    let layers = vec![Layer::Replay(Replay::new(game.into(), false))];
    desk::run(args, cli::runtime()?, show, layers, future::ready(Parting::default()))
}

fn play(args: &Args) -> Result<(), Failure> {
    let variant = args.player.variant()?;
    let (mut pilot, mut games) = (args.pilot()?, args.player.games);
    let address = Address::parse(&args.address)?;
    // Before a window opens, so that a bad address or key file does not make one flash up.
    let (server, key) = match args.demo {
        true => (Vec::new(), demo::new_key()),
        false => (address.resolve_server()?, identity::key(args)?),
    };
    let FrontEnd { ui, show } =
        front::open(args.ui.or(pilot.as_ref().map(|_| Ui::Lines)), args.scale)?;
    let name = identity::name(args);
    let on_name = advice::on_name(name.shown(), &args.address).filter(|_| !args.demo);
    let advice: Vec<_> =
        on_name.into_iter().chain(advice::on_variant(args.player.wish())).collect();
    advice.iter().for_each(|advice| cli::say(format!("note: {advice}")));
    let nobody_can_play = args.ui.is_none() && ui == Ui::Lines && !front::has_terminal();
    if args.demo && pilot.is_none() && nobody_can_play {
        // The demo plays one game by itself.
        (pilot, games) = (Some(Pilot::Bot(Bot::Standard, Duration::ZERO)), Some(1));
    }
    let mut config = Config { purpose: args.purpose(), ..args.player.config(name, key, &server) };
    config.is_scripted = ui == Ui::Lines;
    if let Some(pilot) = &pilot {
        config.ready = pilot.is_ready_at_once();
        config.after_game = AfterGame::Find { games };
    }
    let runtime = cli::runtime()?;
    let think = if ui == Ui::Lines { Duration::ZERO } else { demo::THINKING };
    let demo =
        args.demo.then_some(Demo { variant, level: args.level, turn_time: args.turn_time, think });
    let server_and_bots =
        runtime.block_on(async { demo.map(|demo| demo.start(&mut config)).transpose() })?;
    let mut driver = Driver::new(config, args.player.link);
    let parting = move |exit: Exit| Parting {
        how_to_resume: Vec::from_iter(exit.how_to_resume().filter(|_| server_and_bots.is_none())),
        failure: Failure::from_exit(&exit, &address).err(),
    };
    let Some(show) = show else {
        return parting(runtime.block_on(play_in_lines(driver, pilot))).tell();
    };
    let layers = layers(args, &mut driver, pilot.is_some(), &advice)?;
    let stderr = if ui == Ui::Terminal { Stderr::Discard } else { Stderr::Inherit };
    let client = async move { parting(drive(driver, pilot, stderr).await) };
    desk::run(args, runtime, show, layers, client)
}

/// A person who has had enough of the demo can go on to the start screen.
fn layers(
    args: &Args,
    driver: &mut Driver,
    has_pilot: bool,
    advice: &[String],
) -> Result<Vec<Layer>, Failure> {
    let mut layers = Vec::new();
    let mut controls = Controls::new(if has_pilot { PlayedBy::Bot } else { PlayedBy::Person });
    if args.demo && !has_pilot {
        layers.push(desk::start_screen(args)?);
        controls = controls.with_origin(Origin::Demo);
    }
    if !advice.is_empty() {
        controls.advise(advice.join(" "));
    }
    layers.push(Layer::Client(Box::new(Attached::new(driver.remote(), controls))));
    Ok(layers)
}

async fn play_in_lines(mut driver: Driver, pilot: Option<Pilot>) -> Exit {
    tokio::spawn(stdio::run_commands(driver.events(), driver.intents(), pilot.is_none()));
    if pilot.is_none() && front::has_terminal() {
        tokio::spawn(advice::on_a_long_wait(driver.events()));
    }
    let printed = stdio::print_events(driver.events(), driver.intents());
    let exit = drive(driver, pilot, Stderr::Inherit).await;
    tokio::select! {
        _ = printed => {}
        () = cli::stop_signal() => {}
    }
    exit
}

async fn drive(mut driver: Driver, pilot: Option<Pilot>, stderr: Stderr) -> Exit {
    let pilot_task =
        pilot.map(|pilot| tokio::spawn(pilot.run(driver.events(), driver.intents(), stderr)));
    let exit = driver.run(cli::stop_signal()).await;
    // A child gets its last lines, and a moment to exit by itself.
    if let Some(pilot_task) = pilot_task {
        let _ = pilot_task.await;
    }
    exit
}
