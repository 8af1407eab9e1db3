// A WebSocket to the gateway that dials again by itself.

import { byId, setText } from "./dom.js";

/** @import { Command, Frame } from "../frames.js" */

/** The gateway sends something every 1.5 s. After a change of network, nothing else shows the loss. */
const SILENCE_MS = 5000;
const FIRST_RETRY_MS = 250;
const LONGEST_RETRY_MS = 2000;
/** A loss that is mended within this is not worth a banner. */
const BANNER_AFTER_MS = 700;

export class Link {
  /** How many commands have gone out on the current socket. */
  sent = 0;
  /** @type {WebSocket | null} */
  #socket = null;
  #heardAt = 0;
  #retryMs = FIRST_RETRY_MS;
  #retry = 0;
  #banner = 0;
  #watchdog;
  #listeners = new AbortController();
  #isReconnect = false;
  #path;
  #onFrame;

  /**
   * @param {(isReconnect: boolean) => string} path
   * @param {(frame: Frame) => void} onFrame
   */
  constructor(path, onFrame) {
    this.#path = path;
    this.#onFrame = onFrame;
    // This only compares times, so it does no harm that a background tab runs it late.
    const check = () => this.#check();
    this.#watchdog = setInterval(check, 1000);
    document.addEventListener("visibilitychange", check, { signal: this.#listeners.signal });
    addEventListener("online", check, { signal: this.#listeners.signal });
    this.#dial();
  }

  /** @param {Command} command */
  send(command) {
    if (this.#socket?.readyState !== WebSocket.OPEN) return;
    this.#socket.send(JSON.stringify(command));
    this.sent += 1;
  }

  #dial() {
    const scheme = location.protocol === "https:" ? "wss" : "ws";
    const socket = new WebSocket(`${scheme}://${location.host}${this.#path(this.#isReconnect)}`);
    this.#socket = socket;
    this.#heardAt = Date.now();
    this.sent = 0;
    socket.onmessage = (message) => this.#receive(JSON.parse(message.data));
    socket.onclose = () => this.#lose("No connection to the server.");
  }

  /** @param {Frame} frame */
  #receive(frame) {
    this.#heardAt = Date.now();
    if (frame.end?.why === "full") return this.#lose(frame.end.text);
    if (frame.end) this.#stop();
    if (frame.view || frame.projector || frame.end) {
      this.#isReconnect = true;
      this.#retryMs = FIRST_RETRY_MS;
      clearTimeout(this.#banner);
      this.#banner = 0;
      showOffline("");
    }
    this.#onFrame(frame);
  }

  #check() {
    if (this.#socket && Date.now() - this.#heardAt > SILENCE_MS) {
      this.#lose("The server does not answer.");
    }
  }

  /** @param {string} why */
  #lose(why) {
    this.#hangUp();
    this.#banner ||= setTimeout(() => showOffline(`${why} Trying again…`), BANNER_AFTER_MS);
    // A little at random, so that a whole class does not come back in the same instant.
    this.#retry = setTimeout(() => this.#dial(), this.#retryMs * (0.5 + Math.random() / 2));
    this.#retryMs = Math.min(2 * this.#retryMs, LONGEST_RETRY_MS);
  }

  #hangUp() {
    if (!this.#socket) return;
    this.#socket.onmessage = this.#socket.onclose = null;
    this.#socket.close();
    this.#socket = null;
  }

  #stop() {
    this.#hangUp();
    clearTimeout(this.#retry);
    clearInterval(this.#watchdog);
    this.#listeners.abort();
  }
}

/** @param {string} text */
function showOffline(text) {
  setText(byId("offline"), text);
  document.body.classList.toggle("offline", text !== "");
}

/**
 * The part of this page's path that follows `/room/`, `/board/` or `/game/`, if there is one.
 * @returns {string | null}
 */
export function pathArgument() {
  const argument = location.pathname.split("/")[2] || null;
  try {
    return argument && decodeURIComponent(argument).trim();
  } catch {
    // A bare % is a fair part of a room's code.
    return argument;
  }
}

/**
 * @param {string} path
 * @param {Record<string, string | null>} parameters Those that are null are left out.
 */
export function withQuery(path, parameters) {
  const query = new URLSearchParams();
  for (const [name, value] of Object.entries(parameters)) if (value !== null) query.set(name, value);
  return `${path}?${query}`;
}

/** @param {string | null} room */
export function pathOfRoom(room) {
  if (room === null) return "/";
  // A browser takes . and .. for folders, escaped or not. A code is trimmed when it is read.
  const padding = room === "." || room === ".." ? "%20" : "";
  return `/room/${encodeURIComponent(room)}${padding}`;
}
