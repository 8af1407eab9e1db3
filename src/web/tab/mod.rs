//! The players' tabs. A browser, known by its key, has at most one. A tab outlasts its page's socket, so
//! a reload or a phone that wakes finds everything as it was, and a second page takes it over.
//!
//! | part | job |
//! | --- | --- |
//! | `task` | the loop that runs one tab |
//! | `screen` | its `Screen`, and the clients behind that |
//! | `player` | a `Session`, joined to the screen |
//! | `practice` | a game against bots, on a hub of its own |
//! | `presence` | whether the page is there |
//! | `redraw` | when the passing of time may have changed the view |

mod player;
mod practice;
mod presence;
mod redraw;
mod screen;
mod task;

use std::{
    collections::HashMap,
    net::IpAddr,
    sync::{Arc, Mutex},
};

use serde::Deserialize;
use tokio::sync::mpsc;

use self::task::Tab;
use super::{
    limits::{Quota, lock},
    socket::{Ending, Page},
};
use crate::{
    net::{SecretKey, io::Clock},
    protocol::Name,
    server::runtime::local::ServerHandle,
};

/// Each has a hub of its own, and they all think on one thread.
const MAX_BOT_GAMES: usize = 256;
const MAX_BOT_GAMES_PER_ADDRESS: usize = 128;
/// Pages that a tab has yet to take.
const MAX_WAITING_PAGES: usize = 4;

/// How a page has come to open its socket.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Arrival {
    /// The player has followed a link, so they want the room that it names.
    Link,
    /// They have reloaded the page, and want whatever they had.
    Reload,
    /// The page is dialling again by itself, which must not take the tab from a newer page.
    Reconnect,
}

pub(super) struct Visit {
    pub key: SecretKey,
    pub name: Name,
    pub room: Option<Name>,
    pub origin: IpAddr,
    pub page_id: u32,
    pub arrival: Arrival,
}

type VisitSender = mpsc::Sender<(Visit, Page)>;

pub(super) struct Tabs {
    by_key: Arc<Mutex<HashMap<[u8; 32], VisitSender>>>,
    bot_games: Quota,
    server: ServerHandle,
    clock: Clock,
}

impl Tabs {
    pub(super) fn new(server: ServerHandle, clock: Clock) -> Self {
        let bot_games = Quota::new(MAX_BOT_GAMES, MAX_BOT_GAMES_PER_ADDRESS);
        Self { by_key: Arc::default(), bot_games, server, clock }
    }

    /// Hands the page to its browser's tab, which is opened if there is none and `quota` has room.
    pub(super) fn attach(&self, visit: Visit, page: Page, quota: &Quota) {
        let key = visit.key.0;
        if let Some(sender) = lock(&self.by_key).get(&key).filter(|sender| !sender.is_closed()) {
            // A page that is turned away here finds its socket closed, and dials again.
            return drop(sender.try_send((visit, page)));
        }
        let Some(place) = quota.take(Some(visit.origin)) else { return page.end(Ending::Full) };
        let (sender, visits) = mpsc::channel(MAX_WAITING_PAGES);
        lock(&self.by_key).insert(key, sender);
        let tab = Tab::new(visit, page, self.server.clone(), self.bot_games.clone(), self.clock);
        let by_key = self.by_key.clone();
        tokio::spawn(async move {
            tab.run(visits).await;
            let mut by_key = lock(&by_key);
            if by_key.get(&key).is_some_and(VisitSender::is_closed) {
                by_key.remove(&key);
            }
            drop(place);
        });
    }
}
