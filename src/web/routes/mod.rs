//! What each path answers.

mod sockets;

use std::{net::IpAddr, sync::Arc};

use axum::{
    Extension, Router,
    extract::{Path, Query, Request, State},
    http::{HeaderMap, HeaderValue, StatusCode, header},
    middleware::{self, Next},
    response::{Html, IntoResponse, Response},
    routing::get,
};
use serde::{Deserialize, Serialize};

use super::{
    feeds::Feeds,
    files,
    limits::{Limits, Permit},
    site::{self, Site},
    tab::Tabs,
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
    pub _connection: Arc<Permit>,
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
        .route("/socket/play", get(sockets::play_socket))
        .route("/socket/board", get(sockets::board_socket))
        .route("/socket/game/{id}", get(sockets::game_socket))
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
