//! One tab's screen, and the clients behind it: the one that is online, and any against a bot.

use std::{
    net::IpAddr,
    path::PathBuf,
    sync::{Arc, Mutex},
};

use super::{player::Player, practice::Practice, presence::KEPT_FOR};
use crate::{
    client::{
        Cause, Config, Exit, Purpose,
        driver::Remote,
        screen::{Attached, Controls, Input, Layer, Origin, Screen, Services, View},
    },
    game::{Variant, bot::Level},
    net::{SecretKey, io::Clock},
    protocol::{Farewell, Name},
    record::{Games, Record},
    web::{
        files::Download,
        limits::{Quota, lock},
        socket::Ending,
    },
};

pub(super) struct TabScreen {
    pub online: Player,
    screen: Screen,
    practice: Option<Practice>,
    outputs: Arc<Mutex<ServiceOutputs>>,
    clock: Clock,
}

/// Where the screen's services leave what they have made.
#[derive(Default)]
struct ServiceOutputs {
    practice: Option<Practice>,
    download: Option<Download>,
}

impl TabScreen {
    /// With a `room` the player asks for a game there, and otherwise starts at the menu.
    pub(super) fn new(
        name: Name,
        room: Option<Name>,
        origin: IpAddr,
        bot_games: Quota,
        clock: Clock,
    ) -> Self {
        let purpose = if room.is_some() { Purpose::Play } else { Purpose::Idle };
        // A session does not read its key, which is given to the server with the connection.
        let config = Config::new(name, SecretKey([0; 32]), Vec::new());
        // It loses the server whenever the tab loses its page, and must outlast that.
        let (patience, can_change_server) = (2 * KEPT_FOR, false);
        let config = Config { room, purpose, patience, can_change_server, ..config };
        let (online, remote) = Player::new(&config, clock);
        let client = Attached::new(remote, Controls::default().with_origin(Origin::Browser));
        let outputs = Arc::<Mutex<ServiceOutputs>>::default();
        let services = TabServices { outputs: outputs.clone(), bot_games, origin, clock };
        let (screen, _) = Screen::new(vec![Layer::Client(client.into())], Box::new(services));
        Self { online, screen, practice: None, outputs, clock }
    }

    pub(super) fn handle(&mut self, input: Input) {
        self.screen.handle(input);
    }

    /// What to show, once the screen and the clients have caught up with each other. `None` when the
    /// screen has closed.
    pub(super) fn view(&mut self) -> Option<View> {
        self.catch_up();
        loop {
            let view = self.screen.view();
            if !self.catch_up() {
                return view;
            }
        }
    }

    pub(super) fn take_download(&mut self) -> Option<Download> {
        lock(&self.outputs).download.take()
    }

    /// Why the screen has closed.
    pub(super) fn ending(&self) -> Ending {
        let session = self.online.session();
        let is_for = |farewell: Farewell| self.online.last_error() == Some(farewell.word());
        match session.exit().map(|exit| &exit.cause) {
            // The usual sentence speaks of key files and flags.
            Some(Cause::Refused(_)) if is_for(Farewell::NameTaken) => Ending::Refused(format!(
                "The name {} belongs to someone else, or to another browser. Choose another, or ask \
                 the host to release it.",
                session.model().name
            )),
            Some(Cause::Refused(why) | Cause::Failed(why)) => Ending::Refused(why.clone()),
            Some(Cause::Done | Cause::Unavailable) | None => Ending::Quit,
        }
    }

    /// Returns whether any model has changed.
    fn catch_up(&mut self) -> bool {
        let now = self.clock.now();
        if let Some(practice) = lock(&self.outputs).practice.take() {
            self.practice = Some(practice);
        }
        let has_practised = self.practice.as_mut().is_some_and(|practice| practice.catch_up(now));
        self.practice.take_if(|practice| practice.is_over());
        self.online.catch_up(now) || has_practised
    }
}

struct TabServices {
    outputs: Arc<Mutex<ServiceOutputs>>,
    bot_games: Quota,
    origin: IpAddr,
    clock: Clock,
}

impl Services for TabServices {
    fn connect(&mut self, _: Name, _: &str) -> Result<Remote, String> {
        Err("A browser plays on the server that its page came from.".into())
    }

    fn play_bot(&mut self, name: Name, variant: Variant, level: Level) -> Result<Remote, String> {
        let place = self.bot_games.take(Some(self.origin));
        let place = place.ok_or("The bots are all busy; try again in a while.")?;
        let (practice, remote) = Practice::new(name, variant, level, self.clock, place);
        lock(&self.outputs).practice = Some(practice);
        Ok(remote)
    }

    /// No page lies under the online client's, so it is [`TabScreen::ending`] that explains.
    fn explain(&self, _: &Exit) -> Option<String> {
        None
    }

    fn read_games(&self, _: &str) -> Result<Games, String> {
        Err("A browser cannot open the server's files.".into())
    }

    fn save(&self, record: &Record) -> Result<PathBuf, String> {
        Ok(lock(&self.outputs).download.insert(Download::of(record)).path())
    }
}
