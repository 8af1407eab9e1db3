//! The paths that open a WebSocket.

use std::sync::Arc;

use axum::{
    extract::{FromRequestParts, Path, Query, State, WebSocketUpgrade},
    http::{HeaderMap, StatusCode, request::Parts},
    response::{IntoResponse, Response},
};
use serde::Deserialize;
use serde_json::json;

use super::{App, Caller, InRoom, parse_name};
use crate::{
    net::io::Clock,
    protocol::GameId,
    web::{
        feeds::Subject,
        limits::Permit,
        onlooker, site,
        socket::{self, Ending, Page},
        tab::{Arrival, Visit},
    },
};

/// A request for a WebSocket, from one of our own pages.
pub(super) struct Handshake {
    upgrade: WebSocketUpgrade,
    caller: Caller,
    permit: Option<Permit>,
    url: String,
    clock: Clock,
}

impl FromRequestParts<Arc<App>> for Handshake {
    type Rejection = Response;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Result<Self, Response> {
        if !app.site.is_own_origin(&parts.headers) {
            let why = "That Origin is not this site. Behind a proxy, the server needs --web-url.\n";
            return Err((StatusCode::FORBIDDEN, why).into_response());
        }
        let upgrade = WebSocketUpgrade::from_request_parts(parts, app).await;
        let caller: Caller = parts.extensions.remove().expect("every request is given one");
        Ok(Self {
            upgrade: socket::with_limits(upgrade.map_err(IntoResponse::into_response)?),
            permit: app.limits.sockets.take(Some(caller.origin)),
            caller,
            url: app.site.url(Some(&parts.headers)),
            clock: app.clock,
        })
    }
}

impl Handshake {
    /// A page cannot read why a handshake failed, so any other refusal is told on the socket.
    fn accept(self, serve: impl FnOnce(Page) + Send + 'static) -> Response {
        let Self { upgrade, caller, permit, url, clock } = self;
        upgrade.on_upgrade(async move |websocket| {
            let (page, pump) = socket::open(websocket, json!({ "site": url }), clock);
            match permit {
                Some(_) => serve(page),
                None => page.end(Ending::Full),
            }
            pump.await;
            drop((caller, permit));
        })
    }
}

#[derive(Deserialize)]
pub(super) struct Player {
    name: String,
    /// Random for each load of the page.
    page: u32,
    arrival: Arrival,
}

pub(super) async fn play_socket(
    State(app): State<Arc<App>>,
    Query(player): Query<Player>,
    Query(room): Query<InRoom>,
    headers: HeaderMap,
    handshake: Handshake,
) -> Response {
    let origin = handshake.caller.origin;
    let visit = move || {
        Ok(Visit {
            key: site::key(&headers).ok_or(
                "Noughts keeps your name yours with one cookie. Allow it, and load this page again.",
            )?,
            name: parse_name(&player.name, "name")?,
            room: room.code()?,
            origin,
            page_id: player.page,
            arrival: player.arrival,
        })
    };
    handshake.accept(move |page| match visit() {
        Ok(visit) => app.tabs.attach(visit, page, &app.limits.tabs),
        Err(why) => page.end(Ending::Refused(why)),
    })
}

pub(super) async fn board_socket(
    State(app): State<Arc<App>>,
    Query(room): Query<InRoom>,
    handshake: Handshake,
) -> Response {
    look_at(app, room.code().map(Subject::Board), handshake)
}

pub(super) async fn game_socket(
    State(app): State<Arc<App>>,
    Path(id): Path<u64>,
    Query(room): Query<InRoom>,
    handshake: Handshake,
) -> Response {
    look_at(app, room.code().map(|room| Subject::Game(GameId(id), room)), handshake)
}

fn look_at(app: Arc<App>, subject: Result<Subject, String>, handshake: Handshake) -> Response {
    let origin = handshake.caller.origin;
    handshake.accept(move |page| match subject.map(|it| app.feeds.subscribe(it, origin)) {
        Ok(Some(feed)) => drop(tokio::spawn(onlooker::run(page, feed, app.clock))),
        Ok(None) => page.end(Ending::Full),
        Err(why) => page.end(Ending::Refused(why)),
    })
}
