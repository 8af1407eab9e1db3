//! All that a front end shows: a pile of pages, of which the top one is seen.
//!
//! The start screen may lie under a client, that under a game against a bot, and that under its
//! replay. A client runs on while it is covered, and comes to the top when it has a game.

use std::{path::PathBuf, thread, time::Duration};

use tokio::sync::watch;

use super::{
    attached::Attached,
    bot_setup::BotSetup,
    controls::Controls,
    file_choice::FileChoice,
    input::{Action, Input},
    origin::Origin,
    replay::Replay,
    request::Request,
    start::Start,
    view::View,
};
use crate::{
    client::{Exit, driver::Remote},
    game::{Variant, bot::Level},
    net::io::Clock,
    protocol::{Name, printable},
    record::{Games, Record},
};

/// What a screen needs of the program around it. Each error is a sentence for the player.
pub trait Services: Send {
    /// Starts a client that signs in idle. `server` is as it was typed.
    fn connect(&mut self, name: Name, server: &str) -> Result<Remote, String>;
    /// Starts a client on a server of its own, with bots in the other seats.
    fn play_bot(&mut self, name: Name, variant: Variant, level: Level) -> Result<Remote, String>;
    /// Why the latest client from [`Self::connect`] ended, unless all went well.
    fn explain(&self, exit: &Exit) -> Option<String>;
    fn read_games(&self, path: &str) -> Result<Games, String>;
    /// Writes a new file, and returns where.
    fn save(&self, record: &Record) -> Result<PathBuf, String>;
}

pub enum Layer {
    Start(Start),
    Client(Box<Attached>),
    BotSetup(BotSetup),
    FileChoice(FileChoice),
    Replay(Replay),
}

pub struct Screen {
    /// The top one last. With none, it is time to close.
    layers: Vec<Layer>,
    services: Box<dyn Services>,
    clock: Clock,
    /// Set through a [`Closer`].
    is_stopped: watch::Receiver<bool>,
}

/// Closes a [`Screen`] from another thread.
pub struct Closer(watch::Sender<bool>);

impl Closer {
    /// Ends when `stop` does, or when the screen has closed by itself.
    pub async fn close_on(self, stop: impl Future<Output = ()>) {
        tokio::select! {
            () = stop => self.0.send_modify(|is_stopped| *is_stopped = true),
            () = self.0.closed() => {}
        }
    }
}

impl Screen {
    pub fn new(layers: Vec<Layer>, services: Box<dyn Services>) -> (Self, Closer) {
        let (stop, is_stopped) = watch::channel(false);
        (Self { layers, services, clock: Clock::start(), is_stopped }, Closer(stop))
    }

    pub fn handle(&mut self, input: Input) {
        if matches!(input, Input::Interrupt | Input::Closed) {
            return self.close_down_to(0, &input);
        }
        let request = match self.layers.last_mut() {
            Some(Layer::Start(page)) => page.handle(input),
            Some(Layer::Client(client)) => client.handle(input),
            Some(Layer::BotSetup(page)) => page.handle(input),
            Some(Layer::FileChoice(page)) => page.handle(input),
            Some(Layer::Replay(replay)) => replay.handle(self.clock.now(), input),
            None => None,
        };
        self.answer(request);
    }

    /// Blocks for `limit`, or until the client on top has news. Returns whether it has.
    pub fn wait(&mut self, limit: Duration) -> bool {
        if let Some(Layer::Client(client)) = self.layers.last_mut() {
            return client.wait(limit);
        }
        thread::park_timeout(limit);
        false
    }

    /// What to draw now; `None` when it is time to close.
    pub fn view(&mut self) -> Option<View> {
        if *self.is_stopped.borrow() {
            self.close_down_to(0, &Input::Interrupt);
        }
        self.follow();
        let (top, covered) = self.layers.split_last()?;
        let mut view = match top {
            Layer::Start(page) => View::Form(page.page()),
            Layer::Client(client) => client.view(),
            Layer::BotSetup(page) => View::Form(page.page()),
            Layer::FileChoice(page) => View::Form(page.page()),
            Layer::Replay(replay) => View::Game(replay.page()),
        };
        if let Some(news) = covered.iter().find_map(|layer| layer.online_client()?.news()) {
            view.add_note(news);
        }
        Some(view)
    }

    fn follow(&mut self) {
        let has_game = |layer: &Layer| layer.online_client().is_some_and(Attached::is_playing);
        if let Some(playing) = self.layers.iter().position(has_game) {
            self.close_down_to(playing + 1, &Input::Closed);
        }
        // A client that ends while it is covered waits its turn, so as not to cut a bot's game short.
        while let Some(Layer::Client(client)) = self.layers.last_mut() {
            let Some(exit) = client.poll_exit() else {
                let request = client.follow();
                return self.answer(request);
            };
            let means = client.origin().means_to_resume();
            let kept = exit.kept.map(|kept| kept.sentence(means));
            let sentences: Vec<_> = self.services.explain(&exit).into_iter().chain(kept).collect();
            self.layers.pop();
            if !sentences.is_empty() {
                self.tell(sentences.join(" "));
            }
        }
        if let Some(Layer::Replay(replay)) = self.layers.last_mut() {
            replay.handle_timeout(self.clock.now());
        }
    }

    fn answer(&mut self, request: Option<Request>) {
        if let Some(Err(why)) = request.map(|request| self.carry_out(request)) {
            self.tell(why);
        }
    }

    fn carry_out(&mut self, request: Request) -> Result<(), String> {
        match request {
            Request::Connect { name, server } => {
                let remote = self.services.connect(name, &server)?;
                self.attach(remote, Origin::StartScreen);
            }
            Request::PlayBot { name, variant, level } => {
                let remote = self.services.play_bot(name, variant, level)?;
                self.attach(remote, Origin::BotGame);
            }
            Request::SetUpBot { name, variant } => {
                self.layers.push(Layer::BotSetup(BotSetup::new(name, variant)));
            }
            Request::AskForFile => self.layers.push(Layer::FileChoice(FileChoice::default())),
            Request::ReadFile(path) => {
                let games = self.services.read_games(&path)?;
                if let Some(Layer::FileChoice(page)) = self.layers.last_mut() {
                    let request = page.offer(games);
                    self.answer(request);
                }
            }
            Request::Replay(game) => self.layers.push(Layer::Replay(Replay::new(game, true))),
            Request::Save(game) => {
                let path = self.services.save(&game.record)?;
                if let Some(Layer::Replay(replay)) = self.layers.last_mut() {
                    replay.handle_saved(path);
                }
            }
            Request::Back => {
                self.close_down_to(self.layers.len().saturating_sub(1), &Input::Closed)
            }
            Request::Quit => self.quit(),
        }
        Ok(())
    }

    /// A covered client that has something to lose comes to the top instead, and asks first.
    fn quit(&mut self) {
        let must_ask =
            |layer: &Layer| layer.online_client().is_some_and(Attached::has_something_to_lose);
        let covered = self.layers.split_last().map_or(&[][..], |(_, covered)| covered);
        let Some(index) = covered.iter().position(must_ask) else {
            return self.close_down_to(0, &Input::Closed);
        };
        self.close_down_to(index + 1, &Input::Closed);
        self.handle(Input::Press(Action::Quit));
    }

    fn attach(&mut self, remote: Remote, origin: Origin) {
        let controls = Controls::default().with_origin(origin);
        self.layers.push(Layer::Client(Box::new(Attached::new(remote, controls))));
    }

    /// Leaves only the lowest `count` layers. Each client among the others is sent `last_input`.
    fn close_down_to(&mut self, count: usize, last_input: &Input) {
        for layer in self.layers.drain(count..) {
            if let Layer::Client(mut client) = layer {
                client.handle(last_input.clone());
            }
        }
    }

    fn tell(&mut self, note: String) {
        let note = printable(&note);
        match self.layers.last_mut() {
            Some(Layer::Start(page)) => page.tell(note),
            Some(Layer::Client(client)) => client.tell(note),
            Some(Layer::BotSetup(page)) => page.tell(note),
            Some(Layer::FileChoice(page)) => page.tell(note),
            Some(Layer::Replay(replay)) => replay.tell(note),
            None => {}
        }
    }
}

impl Layer {
    fn online_client(&self) -> Option<&Attached> {
        match self {
            Self::Client(client) if client.origin().is_online() => Some(client),
            _ => None,
        }
    }
}
