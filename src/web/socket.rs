//! One page's WebSocket. Each frame says all that the page is to show, so a page that is slow to read
//! misses some and nothing queues up for it.

use std::time::Duration;

use axum::extract::{
    WebSocketUpgrade,
    ws::{CloseFrame, Message, Utf8Bytes, WebSocket, close_code},
};
use serde::Serialize;
use serde_json::{Value, json};
use tokio::{
    sync::{mpsc, watch},
    time::{Instant, Interval, MissedTickBehavior, interval_at, timeout},
};

use super::command::Command;
use crate::{
    net::io::Clock,
    time::{RateLimit, Time, ms, secs},
};

/// The longest command is a full line of typing, with each byte escaped.
const MAX_MESSAGE_BYTES: usize = 4096;
/// A browser answers pings by itself, even for a tab in the background whose scripts it has slowed.
/// This leaves a second before a page counts as silent, in which TCP can repeat a segment twice.
const PING_INTERVAL: Duration = ms(750);
/// Scripts see no pings, so after this many with no frame they get an empty one as a sign of life.
const PINGS_PER_HEARTBEAT: u32 = 2;
/// A socket that has answered none of this many pings is closed.
const MAX_UNANSWERED_PINGS: u32 = 20;
const SEND_TIME: Duration = secs(10);
/// How long a page is given to read why its socket is being closed.
const CLOSE_TIME: Duration = secs(1);
const TIMER_BATCH: Duration = ms(25);
const HEARTBEAT: Utf8Bytes = Utf8Bytes::from_static("{}");

pub(super) enum PageEvent {
    Command(Command),
    /// The page has every frame that it was given before this moment.
    Pong {
        ping_sent_at: Time,
    },
}

/// Why a page gets nothing more.
pub(super) enum Ending {
    Quit,
    Replaced,
    /// The page tries again by itself.
    Full,
    Refused(String),
}

/// Dropping it closes the socket, after the last frame.
pub(super) struct Page {
    frames: watch::Sender<Utf8Bytes>,
    events: mpsc::Receiver<PageEvent>,
}

impl Page {
    pub(super) fn show(&self, frame: Utf8Bytes) {
        self.frames.send_replace(frame);
    }

    /// `None` once the socket has closed.
    pub(super) async fn next_event(&mut self) -> Option<PageEvent> {
        self.events.recv().await
    }

    /// Skips pongs, for a page whose presence is not tracked.
    pub(super) async fn next_command(&mut self) -> Option<Command> {
        loop {
            if let PageEvent::Command(command) = self.next_event().await? {
                return Some(command);
            }
        }
    }

    pub(super) fn end(self, ending: Ending) {
        let (why, text) = match &ending {
            Ending::Quit => ("quit", ""),
            Ending::Replaced => ("replaced", "You are playing in another tab or window."),
            Ending::Full => ("full", "Too many pages are open, in all or from your address."),
            Ending::Refused(why) => ("refused", why.as_str()),
        };
        self.show(frame(&json!({ "end": { "why": why, "text": text } })));
    }
}

pub(super) fn frame(contents: &impl Serialize) -> Utf8Bytes {
    serde_json::to_string(contents).expect("a frame is plain data").into()
}

/// A timer for one of many pages. Those that are due within a few milliseconds go off together, since
/// waking the thread costs more than the work that each has.
pub(super) fn batched_interval(period: Duration, clock: Clock) -> Interval {
    let into_batch = Duration::from_micros(clock.now().micros() % TIMER_BATCH.as_micros() as u64);
    let mut timer = interval_at(Instant::now() + TIMER_BATCH - into_batch, period);
    timer.set_missed_tick_behavior(MissedTickBehavior::Skip);
    timer
}

pub(super) fn with_limits(upgrade: WebSocketUpgrade) -> WebSocketUpgrade {
    // The buffers would otherwise take 256 KB for each page.
    upgrade
        .read_buffer_size(512)
        .write_buffer_size(0)
        .max_message_size(MAX_MESSAGE_BYTES)
        .max_frame_size(MAX_MESSAGE_BYTES)
}

/// Returns the page, and the future that carries its traffic. `greeting` is its first frame.
pub(super) fn open(
    mut websocket: WebSocket,
    greeting: Value,
    clock: Clock,
) -> (Page, impl Future<Output = ()>) {
    let (frames, latest) = watch::channel(HEARTBEAT);
    let (sender, events) = mpsc::channel(16);
    let pump = async move {
        let Some(code) = pump(&mut websocket, frame(&greeting), latest, sender, clock).await else {
            return;
        };
        let goodbye = Message::Close(Some(CloseFrame { code, reason: Utf8Bytes::default() }));
        let close = async {
            let _ = websocket.send(goodbye).await;
            // Closing with a pong unread would reset the connection, and lose the last frame.
            while let Some(Ok(_)) = websocket.recv().await {}
        };
        let _ = timeout(CLOSE_TIME, close).await;
    };
    (Page { frames, events }, pump)
}

/// Returns the code to close with, or `None` if the socket is dead.
async fn pump(
    websocket: &mut WebSocket,
    greeting: Utf8Bytes,
    mut frames: watch::Receiver<Utf8Bytes>,
    events: mpsc::Sender<PageEvent>,
    clock: Clock,
) -> Option<u16> {
    let mut pings = batched_interval(PING_INTERVAL, clock);
    // Above the rate at which a held key repeats.
    let mut rate = RateLimit::<50, 200>::default();
    let (mut unanswered_pings, mut pings_since_frame) = (0, 0);
    send(websocket, Message::Text(greeting)).await?;
    loop {
        tokio::select! {
            // A frame goes ahead of any later ping, so that the pong shows that it has arrived.
            biased;
            changed = frames.changed() => {
                if changed.is_err() {
                    return Some(close_code::NORMAL);
                }
                pings_since_frame = 0;
                let frame = frames.borrow_and_update().clone();
                send(websocket, Message::Text(frame)).await?;
            }
            _ = pings.tick() => {
                (unanswered_pings, pings_since_frame) = (unanswered_pings + 1, pings_since_frame + 1);
                if unanswered_pings > MAX_UNANSWERED_PINGS {
                    return None;
                }
                let stamp = clock.now().micros().to_be_bytes();
                send(websocket, Message::Ping(stamp.to_vec().into())).await?;
                if pings_since_frame % PINGS_PER_HEARTBEAT == 0 {
                    send(websocket, Message::Text(HEARTBEAT)).await?;
                }
            }
            received = websocket.recv() => {
                let event = match received? {
                    _ if !rate.take(clock.now()) => return Some(close_code::POLICY),
                    Ok(Message::Text(text)) => match serde_json::from_str(&text) {
                        Ok(command) => PageEvent::Command(command),
                        Err(_) => return Some(close_code::INVALID),
                    },
                    Ok(Message::Pong(stamp)) => {
                        let Ok(stamp) = stamp[..].try_into().map(u64::from_be_bytes) else { continue };
                        unanswered_pings = 0;
                        PageEvent::Pong { ping_sent_at: Time::ZERO + Duration::from_micros(stamp) }
                    }
                    Ok(Message::Ping(_)) => continue,
                    Ok(Message::Binary(_)) => return Some(close_code::UNSUPPORTED),
                    Ok(Message::Close(_)) => return Some(close_code::NORMAL),
                    // Too long, or not WebSocket at all.
                    Err(_) => return Some(close_code::POLICY),
                };
                // If nobody is listening, the frames have ended too.
                let _ = events.send(event).await;
            }
        }
    }
}

async fn send(websocket: &mut WebSocket, message: Message) -> Option<()> {
    timeout(SEND_TIME, websocket.send(message)).await.ok()?.ok()
}
