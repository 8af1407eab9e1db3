//! Runs a screen, and does what it asks for: starts clients, and reads and writes files.

use std::{env, fs::File, future::pending, panic, path::PathBuf, thread, time::Duration};

use noughts::{
    cli::{self, Address, Failure},
    client::{
        Cause, Config, Exit, Purpose,
        driver::{Driver, Remote},
        screen::{Layer, Screen, Services, Start},
    },
    game::{Variant, bot::Level},
    protocol::Name,
    record::{Games, Record},
};
use tokio::{
    runtime::{Handle, Runtime},
    sync::mpsc,
};

use crate::{
    args::Args,
    demo::{self, Demo},
    front::Show,
    identity,
    parting::Parting,
    recent::Recent,
    records,
};

pub fn start_screen(args: &Args) -> Result<Layer, Failure> {
    let recent = config_folder().map(|folder| Recent::load(&folder)).unwrap_or_default();
    Ok(Layer::Start(Start::new(&recent.name, recent.servers, args.player.variant()?)))
}

/// Shows `layers` until they are closed, while `client` and any that the screen starts run beside
/// them. The network has a thread of its own, since some platforms want the window on the main one.
pub fn run(
    args: &Args,
    runtime: Runtime,
    show: Show,
    layers: Vec<Layer>,
    client: impl Future<Output = Parting> + Send + 'static,
) -> Result<(), Failure> {
    let (exit_sender, mut exits) = mpsc::unbounded_channel();
    let desk =
        Desk { args: args.clone(), runtime: runtime.handle().clone(), server: None, exit_sender };
    let (screen, closer) = Screen::new(layers, Box::new(desk));
    let network = thread::spawn(move || {
        runtime.block_on(async {
            let (mut parting, ()) = tokio::join!(client, closer.close_on(cli::stop_signal()));
            let mut last_exit = None;
            while let Some(exit) = exits.recv().await {
                last_exit = Some(exit);
            }
            // The start screen has already told of any other end.
            let left = last_exit.filter(|exit| exit.cause == Cause::Done);
            parting.how_to_resume.extend(left.and_then(|exit| exit.how_to_resume()));
            parting
        })
    });
    let shown = show(screen).map_err(Failure::other);
    network.join().unwrap_or_else(|cause| panic::resume_unwind(cause)).tell().and(shown)
}

struct Desk {
    args: Args,
    runtime: Handle,
    /// The one that was last connected to.
    server: Option<Address>,
    /// Each online client holds a copy until it has said its goodbye.
    exit_sender: mpsc::UnboundedSender<Exit>,
}

impl Desk {
    fn sign_in(&mut self, name: Name, server: &str) -> Result<Remote, Failure> {
        let address = Address::parse(&[server.into()])?;
        let (addresses, key) = (address.resolve_server()?, identity::key(&self.args)?);
        if let Some(folder) = config_folder() {
            // Not being remembered is no reason not to play.
            let _ = Recent::remember(&folder, name.shown(), server);
        }
        let config =
            Config { purpose: Purpose::Idle, ..self.args.player.config(name, key, &addresses) };
        let mut driver = Driver::new(config, self.args.player.link);
        let (remote, exits) = (driver.remote(), self.exit_sender.clone());
        self.runtime.spawn(async move { exits.send(driver.run(pending()).await) });
        self.server = Some(address);
        Ok(remote)
    }
}

impl Services for Desk {
    fn connect(&mut self, name: Name, server: &str) -> Result<Remote, String> {
        self.sign_in(name, server).map_err(|failure| sentence(&failure.message))
    }

    fn play_bot(&mut self, name: Name, variant: Variant, level: Level) -> Result<Remote, String> {
        let _context = self.runtime.enter();
        let mut config =
            Config { wish: variant.into(), ..Config::new(name, demo::new_key(), Vec::new()) };
        let turn_time = Some(Duration::ZERO);
        let demo = Demo { variant, level: Some(level), turn_time, think: demo::THINKING };
        let server_and_bots =
            demo.start(&mut config).map_err(|failure| sentence(&failure.message))?;
        let mut driver = Driver::new(config, None);
        let remote = driver.remote();
        self.runtime.spawn(async move {
            driver.run(pending()).await;
            drop(server_and_bots);
        });
        Ok(remote)
    }

    fn explain(&self, exit: &Exit) -> Option<String> {
        let server = self.server.as_ref().map_or_else(|| "this machine".into(), Address::to_string);
        Failure::from_exit(exit, server).err().map(|failure| sentence(&failure.message))
    }

    fn read_games(&self, path: &str) -> Result<Games, String> {
        // No shell has seen what was typed into a field.
        let in_home = path.strip_prefix("~/").and_then(|rest| Some(env::home_dir()?.join(rest)));
        let file =
            File::open(in_home.unwrap_or_else(|| path.into())).map_err(|why| why.to_string());
        file.and_then(|file| Games::read(file, self.args.player.win).map_err(|why| why.to_string()))
            .map_err(|why| format!("That file cannot be read: {why}."))
    }

    fn save(&self, record: &Record) -> Result<PathBuf, String> {
        records::save(&env::current_dir().unwrap_or_default(), record).map_err(|why| sentence(&why))
    }
}

fn config_folder() -> Option<PathBuf> {
    Some(cli::folders()?.config_dir().into())
}

/// An error for stderr has no capital and no full stop.
fn sentence(error: &str) -> String {
    let mut characters = error.trim_end_matches('.').chars();
    let first = characters.next().map(|first| first.to_ascii_uppercase());
    first.into_iter().chain(characters).chain(['.']).collect()
}
