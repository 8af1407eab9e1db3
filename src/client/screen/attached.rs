//! A screen's hold on a client that is running on another thread.

use std::{
    pin::pin,
    sync::Arc,
    task::{Context, Wake, Waker},
    thread::{self, Thread},
    time::Duration,
};

use super::{
    controls::{Controls, PlayedBy},
    input::Input,
    names::isolated,
    origin::Origin,
    request::Request,
    view::View,
};
use crate::{
    client::{
        Exit, Intent,
        driver::Remote,
        model::{Note, Topic},
    },
    protocol::Farewell,
    time::{Time, secs},
};

/// How long a refusal, or a bot's verdict, stays up once the client has ended, so that someone with
/// no terminal in sight can read it. A person's verdict stays until they quit.
const READING_TIME: Duration = secs(4);

/// Dropping it ends the client as an absence, unless it has left already.
pub struct Attached {
    remote: Remote,
    controls: Controls,
    /// When the client was first seen to have ended.
    ended_at: Option<Time>,
}

impl Attached {
    pub fn new(remote: Remote, controls: Controls) -> Self {
        Self { remote, controls, ended_at: None }
    }

    pub(super) fn origin(&self) -> Origin {
        self.controls.origin()
    }

    pub(super) fn is_playing(&self) -> bool {
        self.remote.exit.get().is_none() && self.remote.model.borrow().is_playing()
    }

    /// Whether quitting would cost a game or a place in a tournament.
    pub(super) fn has_something_to_lose(&self) -> bool {
        self.controls.has_something_to_lose(&self.remote.model.borrow())
    }

    /// What the player must hear of while another page covers this client's.
    pub(super) fn news(&self) -> Option<String> {
        let model = self.remote.model.borrow();
        if model.has_ended() {
            return Some("You are no longer online. Go back to see why.".into());
        }
        if model.link.is_unavailable() {
            return Some("The online server is unavailable.".into());
        }
        let now = self.remote.clock.now();
        let is_news = |note: &&Note| note.topic == Topic::Announcement && now < note.until;
        if let Some(announcement) = model.note.as_ref().filter(is_news) {
            return Some(announcement.text.clone());
        }
        let name = isolated(&model.lobby.challenges.first()?.name);
        Some(format!("Go back to answer a challenge from {name}."))
    }

    pub(super) fn handle(&mut self, input: Input) -> Option<Request> {
        let intent = self.controls.handle(&self.remote.model.borrow(), input);
        let is_leaving = matches!(intent, Some(Intent::Leave(_)));
        self.send(intent);
        if is_leaving { Some(Request::Quit) } else { self.controls.take_request() }
    }

    /// Catches up with the client and the time.
    pub(super) fn follow(&mut self) -> Option<Request> {
        let model = self.remote.model.borrow_and_update();
        let intent = self.controls.handle_timeout(self.remote.clock.now(), &model);
        drop(model);
        self.send(intent);
        self.controls.take_request()
    }

    /// How the client ended, once its last page need no longer stay up.
    pub(super) fn poll_exit(&mut self) -> Option<Exit> {
        let exit = self.remote.exit.get()?;
        let (now, model) = (self.remote.clock.now(), self.remote.model.borrow());
        let lingered = now - *self.ended_at.get_or_insert(now);
        let is_for_a_person = self.controls.played_by() == PlayedBy::Person;
        // From anywhere else, the page that comes next has room for the reason.
        let is_last_page = self.origin() == Origin::CommandLine;
        let is_bot_done = !is_for_a_person && model.entry().is_some_and(|e| e.verdict.is_some());
        let is_being_read = (model.verdict().is_some() && is_for_a_person)
            || ((model.has_ended() || is_bot_done) && is_last_page && lingered < READING_TIME);
        (!is_being_read).then(|| exit.clone())
    }

    pub(super) fn tell(&self, text: String) {
        self.send(Some(Intent::Complain { code: "other", text }));
    }

    pub(super) fn view(&self) -> View {
        View::new(self.remote.clock.now(), &self.remote.model.borrow(), &self.controls)
    }

    /// Blocks for `limit`, or until the client has news. Returns whether it has.
    pub(super) fn wait(&mut self, limit: Duration) -> bool {
        if self.ended_at.is_some() {
            // The channel of a client that has ended is always ready.
            thread::park_timeout(limit);
            return false;
        }
        let waker = Waker::from(Arc::new(Unpark(thread::current())));
        let mut changed = pin!(self.remote.model.changed());
        let mut has_news = || changed.as_mut().poll(&mut Context::from_waker(&waker)).is_ready();
        if has_news() {
            return true;
        }
        thread::park_timeout(limit);
        has_news()
    }

    fn send(&self, intent: Option<Intent>) {
        if let Some(intent) = intent {
            // This fails only once the client has ended.
            let _ = self.remote.intents.send(intent);
        }
    }
}

impl Drop for Attached {
    fn drop(&mut self) {
        self.send(Some(Intent::Leave(Farewell::Absent)));
    }
}

/// Wakes the thread that is in [`Attached::wait`].
struct Unpark(Thread);

impl Wake for Unpark {
    fn wake(self: Arc<Self>) {
        self.0.unpark();
    }
}
