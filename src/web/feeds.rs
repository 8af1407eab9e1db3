//! What pages that only look are shown. All who look at one thing share a feed, so the server's thread
//! is asked only once for a whole class.

use std::{
    collections::HashMap,
    net::IpAddr,
    sync::{Arc, Mutex},
    time::Duration,
};

use axum::extract::ws::Utf8Bytes;
use serde_json::json;
use tokio::{sync::watch, time::sleep};

use super::{
    limits::{Quota, lock},
    projector::{self, Projector},
    socket::frame,
};
use crate::{
    protocol::{GameId, Name},
    record::Record,
    server::{
        Glimpse, Viewer,
        cluster::Inquiry,
        runtime::local::ServerHandle,
        store::{Answer, Query},
    },
    time::ms,
};

const LOOK_INTERVAL: Duration = ms(200);
const MAX_FEEDS: usize = 256;
/// Joining a feed that someone else has started is free.
const MAX_FEEDS_PER_ADDRESS: usize = 64;
/// A game that has just ended is in the archive only once it has been stored.
const READS_OF_A_MISSING_GAME: u32 = 5;

/// Each with the code of a room or a tournament, if one was given.
#[derive(Clone, Debug)]
pub(super) enum Subject {
    Board(Option<Name>),
    Game(GameId, Option<Name>),
}

/// A subject, with its code folded.
type Key = (Option<GameId>, Option<Arc<str>>);

#[derive(Clone)]
pub(super) enum Content {
    Awaited,
    Board(Utf8Bytes),
    Live(Arc<Glimpse>),
    /// The feed then ends, as it does after `Missing`.
    Finished(Arc<Record>),
    Missing,
}

pub(super) type Feed = watch::Receiver<Content>;

pub(super) struct Feeds {
    running: Arc<Mutex<HashMap<Key, watch::Sender<Content>>>>,
    quota: Quota,
    server: ServerHandle,
}

impl Feeds {
    pub(super) fn new(server: ServerHandle) -> Self {
        Self {
            running: Arc::default(),
            quota: Quota::new(MAX_FEEDS, MAX_FEEDS_PER_ADDRESS),
            server,
        }
    }

    /// `None` if there is no room for another feed.
    pub(super) fn subscribe(&self, subject: Subject, origin: IpAddr) -> Option<Feed> {
        let folded = |code: &Option<Name>| code.as_ref().map(|code| code.folded().clone());
        let key = match &subject {
            Subject::Board(code) => (None, folded(code)),
            Subject::Game(id, code) => (Some(*id), folded(code)),
        };
        if let Some(sender) = lock(&self.running).get(&key) {
            return Some(sender.subscribe());
        }
        let place = self.quota.take(Some(origin))?;
        let (sender, feed) = watch::channel(Content::Awaited);
        lock(&self.running).insert(key.clone(), sender.clone());
        let (running, server) = (self.running.clone(), self.server.clone());
        tokio::spawn(async move {
            match subject {
                Subject::Board(code) => follow_board(&server, code, &sender).await,
                Subject::Game(id, code) => follow_game(&server, id, code, &sender).await,
            };
            lock(&running).remove(&key);
            drop(place);
        });
        Some(feed)
    }
}

/// Both this and [`follow_game`] give `None` if the server has stopped.
async fn follow_board(
    server: &ServerHandle,
    code: Option<Name>,
    feed: &watch::Sender<Content>,
) -> Option<()> {
    let viewer = Viewer::onlooker(code.as_ref());
    let (mut projector, mut shown) = (Projector::new(code.clone()), None);
    while !feed.is_closed() {
        let code = code.clone();
        let (most_games, most_names) = (projector::MAX_GAMES, projector::MAX_NAMES);
        let inquiry = Inquiry::Overview { code: code.clone(), most_games, most_names };
        let look = server.look(Some(inquiry), move |now, hub| {
            (now, hub.overview(now, code.as_ref(), most_games, most_names))
        });
        let (now, overview) = look.await?;
        projector.handle_overview(now, overview);
        for game in projector.awaited_results() {
            if let Some(record) = read(server, game, &viewer).await {
                projector.handle_result(game, &record);
            }
        }
        let page = json!({ "projector": projector.page() });
        if shown.as_ref() != Some(&page) {
            feed.send_replace(Content::Board(frame(&page)));
            shown = Some(page);
        }
        sleep(LOOK_INTERVAL).await;
    }
    Some(())
}

async fn follow_game(
    server: &ServerHandle,
    id: GameId,
    code: Option<Name>,
    feed: &watch::Sender<Content>,
) -> Option<()> {
    let viewer = Viewer::onlooker(code.as_ref());
    while !feed.is_closed() {
        let viewer = viewer.clone();
        let inquiry = Inquiry::Game(id, viewer.clone());
        let look = server.look(Some(inquiry), move |now, hub| hub.glimpse(now, id, &viewer));
        let Some(glimpse) = look.await? else { break };
        feed.send_replace(Content::Live(glimpse.into()));
        sleep(LOOK_INTERVAL).await;
    }
    for _ in 0..READS_OF_A_MISSING_GAME {
        if feed.is_closed() {
            return Some(());
        }
        if let Some(record) = read(server, id, &viewer).await {
            feed.send_replace(Content::Finished(record.into()));
            return Some(());
        }
        sleep(LOOK_INTERVAL).await;
    }
    feed.send_replace(Content::Missing);
    Some(())
}

async fn read(server: &ServerHandle, game: GameId, viewer: &Viewer) -> Option<Record> {
    match server.read(Query::Game(game, viewer.clone())).await? {
        Answer::Game(game) => game.map(|game| game.record),
        _ => None,
    }
}
