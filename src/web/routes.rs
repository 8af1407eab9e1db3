//! What each path answers.

use std::{net::IpAddr, sync::Arc};

use axum::{
    Extension, Router,
    extract::{FromRequestParts, Path, Query, Request, State, WebSocketUpgrade},
    http::{HeaderMap, HeaderValue, StatusCode, header, request::Parts},
    middleware::{self, Next},
    response::{Html, IntoResponse, Response},
    routing::get,
};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{
    feeds::{Feeds, Subject},
    files,
    limits::{Limits, Place},
    onlooker,
    site::{self, Site},
    socket::{self, Ending, Page},
    tab::{Arrival, Tabs, Visit},
};
use crate::{
    net::{
        SecretKey,
        io::{Clock, entropy},
    },
    protocol::{GameId, Name},
    server::{
        Viewer,
        runtime::local::ServerHandle,
        store::{self, Answer},
    },
};

const SECURITY_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; \
    img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";
const LADDER_ROWS: usize = 100;
const MAX_LADDER_ROWS: usize = 1000;
/// The server's thread steps over this many names in about a millisecond.
const MAX_LADDER_OFFSET: usize = 100_000;

pub(super) struct App {
    pub site: Site,
    pub limits: Limits,
    pub tabs: Tabs,
    pub feeds: Feeds,
    pub server: ServerHandle,
    pub clock: Clock,
}

/// Comes with every request.
#[derive(Clone)]
pub(super) struct Caller {
    /// The browser's, even behind a proxy.
    pub origin: IpAddr,
    /// A WebSocket keeps it for as long as it has the connection.
    pub _connection: Arc<Place>,
}

/// A status, and a sentence for whoever reads it.
type Refusal = (StatusCode, String);

pub(super) fn router(app: Arc<App>) -> Router {
    Router::new()
        .route("/", get(play_page))
        .route("/room/{code}", get(play_page))
        .route("/room/{code}/", get(play_page))
        .route("/board", get(Html(files::PROJECTOR_PAGE)))
        .route("/board/", get(Html(files::PROJECTOR_PAGE)))
        .route("/board/{code}", get(Html(files::PROJECTOR_PAGE)))
        .route("/board/{code}/", get(Html(files::PROJECTOR_PAGE)))
        .route("/game/{id}", get(game))
        .route("/api/ladder", get(ladder))
        .route("/qr.svg", get(qr_code))
        .route("/static/{name}", get(static_file))
        .route("/socket/play", get(play_socket))
        .route("/socket/board", get(board_socket))
        .route("/socket/game/{id}", get(game_socket))
        .fallback(async || not_found("There is no such page. To play, go to /."))
        .layer(middleware::from_fn_with_state(app.clone(), guard))
        .with_state(app)
}

async fn guard(
    State(app): State<Arc<App>>,
    Extension(caller): Extension<Caller>,
    request: Request,
    next: Next,
) -> Response {
    let mut response = if app.limits.allow_request(caller.origin) {
        next.run(request).await
    } else {
        let why = "Too many requests have come from your address; wait a moment.\n";
        (StatusCode::TOO_MANY_REQUESTS, why).into_response()
    };
    for (name, value) in [
        (header::CONTENT_SECURITY_POLICY, SECURITY_POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        // A room's code is in the address.
        (header::REFERRER_POLICY, "same-origin"),
        // A page may carry a key, and its scripts must be those of the server that is running.
        (header::CACHE_CONTROL, "no-store"),
    ] {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}

async fn play_page(State(app): State<Arc<App>>, headers: HeaderMap) -> impl IntoResponse {
    let key = site::key(&headers).unwrap_or_else(|| SecretKey::generate(&mut entropy()));
    ([(header::SET_COOKIE, app.site.key_cookie(&key, &headers))], Html(files::PLAY_PAGE))
}

async fn static_file(Path(name): Path<String>) -> Result<impl IntoResponse, Refusal> {
    let (media_type, contents) =
        files::find(&name).ok_or_else(|| not_found("There is no such file."))?;
    Ok(([(header::CONTENT_TYPE, media_type)], contents))
}

#[derive(Deserialize)]
struct InRoom {
    room: Option<String>,
}

impl InRoom {
    fn code(&self) -> Result<Option<Name>, String> {
        self.room.as_deref().map(|code| parse_name(code, "room code")).transpose()
    }
}

async fn qr_code(
    State(app): State<Arc<App>>,
    Query(room): Query<InRoom>,
    headers: HeaderMap,
) -> Result<impl IntoResponse, Refusal> {
    let path = room.code().map_err(bad_request)?.as_ref().map(site::room_path);
    let url = app.site.url(Some(&headers)) + path.as_deref().unwrap_or_default();
    let image = files::qr_code(&url).ok_or_else(|| bad_request("That address is too long."))?;
    Ok(([(header::CONTENT_TYPE, "image/svg+xml")], image))
}

/// The page is the same for every id, so it gives no private game away.
async fn game(
    State(app): State<Arc<App>>,
    Path(name): Path<String>,
    Query(room): Query<InRoom>,
) -> Result<Response, Refusal> {
    let (id, extension) = name.split_once('.').map_or((&*name, None), |(id, it)| (id, Some(it)));
    let no_game = || not_found("There is no such finished game, or it is in a private room.");
    let id = GameId(id.parse().map_err(|_| not_found("A game's id is a number."))?);
    let Some(extension) = extension else { return Ok(Html(files::GAME_PAGE).into_response()) };
    let viewer = Viewer::onlooker(room.code().map_err(bad_request)?.as_ref());
    let answer = app.server.read(store::Query::Game(id, viewer)).await.ok_or_else(unavailable)?;
    let Answer::Game(Some(game)) = answer else { return Err(no_game()) };
    let (media_type, text) = match extension {
        "sgf" => ("application/x-go-sgf", game.record.to_sgf()),
        "json" => ("application/json", Some(game.record.to_json() + "\n")),
        _ => return Err(not_found("A game comes as .sgf or as .json.")),
    };
    let text = text.ok_or_else(|| not_found("SGF holds only two players; ask for .json."))?;
    let disposition = format!("attachment; filename=\"noughts-{id}.{extension}\"");
    let headers = [(header::CONTENT_TYPE, media_type), (header::CONTENT_DISPOSITION, &disposition)];
    Ok((headers, text).into_response())
}

#[derive(Deserialize)]
struct Span {
    offset: Option<usize>,
    limit: Option<usize>,
}

#[derive(Serialize)]
struct LadderRow {
    rank: u32,
    name: Arc<str>,
    points: u32,
}

async fn ladder(
    State(app): State<Arc<App>>,
    Query(span): Query<Span>,
) -> Result<impl IntoResponse, Refusal> {
    let (offset, limit) = (span.offset.unwrap_or(0), span.limit.unwrap_or(LADDER_ROWS));
    if offset > MAX_LADDER_OFFSET {
        return Err(bad_request(format!("The offset may be at most {MAX_LADDER_OFFSET}.")));
    }
    let look = app.server.look(None, move |_, hub| hub.leaders(offset, limit.min(MAX_LADDER_ROWS)));
    let rows = look.await.ok_or_else(unavailable)?.into_iter().map(|leader| LadderRow {
        rank: leader.rating.rank,
        name: leader.name,
        points: leader.rating.points,
    });
    let text = serde_json::to_string(&rows.collect::<Vec<_>>()).expect("rows are plain data");
    Ok(([(header::CONTENT_TYPE, "application/json")], text))
}

/// A request for a WebSocket, from one of our own pages.
struct Handshake {
    upgrade: WebSocketUpgrade,
    caller: Caller,
    place: Option<Place>,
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
            place: app.limits.sockets.take(Some(caller.origin)),
            caller,
            url: app.site.url(Some(&parts.headers)),
            clock: app.clock,
        })
    }
}

impl Handshake {
    /// A page cannot read why a handshake failed, so any other refusal is told on the socket.
    fn accept(self, serve: impl FnOnce(Page) + Send + 'static) -> Response {
        let Self { upgrade, caller, place, url, clock } = self;
        upgrade.on_upgrade(async move |websocket| {
            let (page, pump) = socket::open(websocket, json!({ "site": url }), clock);
            match place {
                Some(_) => serve(page),
                None => page.end(Ending::Full),
            }
            pump.await;
            drop((caller, place));
        })
    }
}

#[derive(Deserialize)]
struct Player {
    name: String,
    /// Random for each load of the page.
    page: u32,
    arrival: Arrival,
}

async fn play_socket(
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

async fn board_socket(
    State(app): State<Arc<App>>,
    Query(room): Query<InRoom>,
    handshake: Handshake,
) -> Response {
    look_at(app, room.code().map(Subject::Board), handshake)
}

async fn game_socket(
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

fn parse_name(text: &str, what: &str) -> Result<Name, String> {
    text.trim().parse().map_err(|why| format!("That is no {what}: {why}."))
}

fn not_found(why: &str) -> Refusal {
    (StatusCode::NOT_FOUND, format!("{why}\n"))
}

fn bad_request(why: impl Into<String>) -> Refusal {
    (StatusCode::BAD_REQUEST, why.into() + "\n")
}

fn unavailable() -> Refusal {
    (StatusCode::SERVICE_UNAVAILABLE, "The server cannot do that just now; try again.\n".into())
}
