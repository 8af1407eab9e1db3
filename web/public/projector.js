// The projector's page. Nobody touches it, so whatever does not fit is shown a page at a time.

import { Grid } from "./board.js";
import { byId, element, keyedList, setText } from "./dom.js";
import { Link, pathArgument, pathOfRoom, withQuery } from "./link.js";
import { markIcon } from "./marks.js";

/** @import { Frame, ProjectedGame, ProjectedRow, Projector } from "../frames.js" */

const GAMES_PER_PAGE = 12;
const ROWS_PER_PAGE = 24;
const PAGE_MS = 10_000;
/** The columns and rows that make the boards largest, from the fewest games to the most. */
const LAYOUTS = [
  [1, 1],
  [2, 1],
  [3, 1],
  [3, 2],
  [4, 2],
  [4, 3],
];

const room = pathArgument();
const showGames = keyedList(byId("games"), (/** @type {ProjectedGame} */ it) => it.id, makeGame);
const showRows = keyedList(byId("rows"), (/** @type {ProjectedRow} */ it) => it, makeRow);
const showPodium = keyedList(byId("podium"), (/** @type {ProjectedRow} */ it) => it, makeRow);
/** @type {Projector | null} */
let latest = null;
let pagesTurned = 0;

/** @param {Frame} frame */
function receive({ site, projector, end }) {
  if (site) showAddress(site);
  if (end) {
    setText(byId("status"), end.text);
    byId("join").hidden = byId("code").hidden = true;
  }
  if (projector) show((latest = projector));
}

/**
 * A room's path for people to type: as the code is spelled, unless a browser would then go elsewhere.
 * @param {string} code
 */
function typedPath(code) {
  return /[/\\?#%]|^\.\.?$/.test(code) ? pathOfRoom(code) : `/room/${code}`;
}

/** @param {string} site */
function showAddress(site) {
  const address = site + (room === null ? "" : typedPath(room));
  // A browser supplies http:// by itself.
  setText(byId("address"), address.replace(/^http:\/\//, ""));
  byId("code").dataset.source = withQuery("/qr.svg", { room });
  byId("join").hidden = false;
}

/** @param {Projector} page */
function show(page) {
  setText(byId("title"), page.title);
  setText(byId("status"), page.status);
  // Asked for only now, since a code that the gateway refuses has no picture.
  const code = /** @type {HTMLImageElement} */ (byId("code"));
  if (code.dataset.source) code.src = code.dataset.source;
  delete code.dataset.source;
  code.hidden = false;

  const games = page.isFinal ? [] : currentPage(page.games, GAMES_PER_PAGE).items;
  const most = Math.min(page.games.length, GAMES_PER_PAGE);
  const [columns, lines] = LAYOUTS.find(([across, down]) => across * down >= most) ?? [1, 1];
  byId("games").style.setProperty("--columns", String(columns));
  byId("games").style.setProperty("--lines", String(lines));
  showGames(games);
  byId("games").hidden = games.length === 0;
  byId("podium").hidden = !page.isFinal;
  showPodium(page.isFinal ? page.rows.filter((row) => (row.place ?? 0) <= 3).slice(0, 6) : []);
  document.body.classList.toggle("inviting", games.length === 0 && !page.isFinal);

  const { items, first } = currentPage(page.rows, ROWS_PER_PAGE);
  const span = `${first + 1}–${first + items.length} of ${page.rows.length}`;
  setText(byId("list-title"), page.listTitle);
  setText(byId("list-span"), items.length < page.rows.length ? span : "");
  setText(byId("if-empty"), items.length === 0 ? page.ifEmpty : "");
  byId("rows").style.setProperty("--lines", String(Math.min(page.rows.length, ROWS_PER_PAGE)));
  showRows(items);
}

/**
 * @template Item
 * @param {Item[]} all
 * @param {number} perPage
 */
function currentPage(all, perPage) {
  const first = (pagesTurned % Math.max(1, Math.ceil(all.length / perPage))) * perPage;
  return { items: all.slice(first, first + perPage), first };
}

/** @param {ProjectedGame} first */
function makeGame(first) {
  const grid = new Grid();
  const seats = first.seats.map(({ mark }) => {
    const [name, remark] = [element("bdi"), element("span")];
    const line = element("p", { class: `mark-${mark}` }, markIcon(mark), name, remark);
    return { line, name, remark };
  });
  const href = withQuery(`/game/${first.id}`, { room });
  const names = element("a", { href }, ...seats.map(({ line }) => line));
  names.classList.toggle("crowded", seats.length > 2);
  /** @param {ProjectedGame} game */
  function showGame(game) {
    grid.show(game.board);
    game.seats.forEach((seat, index) => {
      seats[index].line.dataset.state = seat.state;
      setText(seats[index].name, seat.name);
      setText(seats[index].remark, seat.remark);
    });
  }
  return { root: element("li", {}, names, element("div", {}, grid.root)), show: showGame };
}

/** @param {ProjectedRow} row */
function makeRow({ place, name, points, isAway }) {
  const root = element("li", { class: isAway ? "away" : "", "data-place": String(place) });
  root.append(element("span", {}, String(place ?? "")), " ", element("bdi", {}, name), " ");
  root.append(element("small", {}, isAway ? "away" : ""), element("b", {}, String(points ?? "")));
  return { root };
}

/** Browsers offer this only over HTTPS and on localhost, and drop it whenever the tab is hidden. */
function keepScreenOn() {
  if (!document.hidden) navigator.wakeLock?.request().catch(() => {});
}

new Link(() => withQuery("/socket/board", { room }), receive);
setInterval(() => {
  pagesTurned += 1;
  if (latest) show(latest);
}, PAGE_MS);
document.addEventListener("visibilitychange", keepScreenOn);
keepScreenOn();
