//! The loop that runs one tab, between its page and its connection to the server.

use std::{future::pending, net::IpAddr, time::Duration};

use bytes::Bytes;
use tokio::{sync::mpsc, time::Interval};

use super::{
    Arrival, Visit,
    presence::{PageStatus, Presence, TICK},
    redraw::Redraw,
    screen::TabScreen,
};
use crate::{
    client::{
        Intent, LobbyIntent,
        link::{ConnectionCommand, ConnectionEvent},
        screen::View,
    },
    net::{Close, PublicKey, io::Clock},
    protocol::{Farewell, Message, Name, Wish},
    server::runtime::local::{Delivery, LocalConnection, Report, ServerHandle},
    web::{
        files::Download,
        limits::Quota,
        socket::{Ending, Page, PageEvent, batched_interval, frame},
        view::ScreenFrame,
    },
};

/// What a page was last told.
#[derive(PartialEq)]
struct Shown {
    view: View,
    room: Option<Name>,
    handled: u32,
}

pub(super) struct Tab {
    screen: TabScreen,
    page: Option<Page>,
    page_id: u32,
    presence: Presence,
    redraw: Redraw,
    connection: Option<LocalConnection>,
    /// What the server was last told of the page.
    is_heard: bool,
    shown: Option<Shown>,
    handled: u32,
    /// What the latest command asked to save.
    download: Option<Download>,
    round_trip: Option<Duration>,
    key: PublicKey,
    origin: IpAddr,
    server: ServerHandle,
    bot_games: Quota,
    clock: Clock,
}

impl Tab {
    pub(super) fn new(
        visit: Visit,
        page: Page,
        server: ServerHandle,
        bot_games: Quota,
        clock: Clock,
    ) -> Self {
        Self {
            screen: TabScreen::new(visit.name, visit.room, visit.origin, bot_games.clone(), clock),
            page: Some(page),
            page_id: visit.page_id,
            presence: Presence::default(),
            redraw: Redraw::default(),
            connection: None,
            is_heard: true,
            shown: None,
            handled: 0,
            download: None,
            round_trip: None,
            key: visit.key.public(),
            origin: visit.origin,
            server,
            bot_games,
            clock,
        }
    }

    /// Until the player leaves or is turned away, or has had no page for too long.
    pub(super) async fn run(mut self, mut visits: mpsc::Receiver<(Visit, Page)>) {
        let mut ticks = batched_interval(TICK, self.clock);
        while self.presence.status() != PageStatus::Gone {
            self.report_presence().await;
            let view = self.screen.view();
            self.obey_session().await;
            let Some(view) = view else { break };
            let has_changed = self.show(view);
            self.redraw.handle_view(self.screen.online.session().model().is_playing(), has_changed);
            while !self.handle_next(&mut visits, &mut ticks).await {}
        }
        self.close(Close::Goodbye(Farewell::Absent.encode())).await;
        if let Some(page) = self.page.filter(|_| self.presence.status() != PageStatus::Gone) {
            page.end(self.screen.ending());
        }
    }

    /// Waits for something to happen. Returns whether it may have changed the view.
    async fn handle_next(
        &mut self,
        visits: &mut mpsc::Receiver<(Visit, Page)>,
        ticks: &mut Interval,
    ) -> bool {
        // While the page is silent the session hears nothing, like a UDP client on the same bad link.
        // So a move that was held up there is judged on the board that its player saw.
        let connection = self.connection.as_mut().filter(|_| self.is_heard);
        let page = self.page.as_mut();
        tokio::select! {
            delivery = or_never(connection.map(|it| it.deliveries.recv())) => {
                self.handle_deliveries(delivery);
            }
            event = or_never(page.map(Page::next_event)) => {
                let is_routine = self.is_heard && matches!(event, Some(PageEvent::Pong { .. }));
                self.handle_page_event(event).await;
                return !is_routine;
            }
            Some((visit, page)) = visits.recv() => self.handle_visit(visit, page).await,
            _ = ticks.tick() => {
                self.presence.handle_tick();
                return self.presence.status() != PageStatus::Heard || self.redraw.handle_tick();
            }
        }
        true
    }

    /// Takes all that are waiting, so that half a snapshot is seldom shown. `None` ends the connection.
    fn handle_deliveries(&mut self, first: Option<Delivery>) {
        let (now, mut next) =
            (self.clock.now(), Some(first.unwrap_or(Delivery::Goodbye(Bytes::new()))));
        while let Some(delivery) = next {
            match delivery {
                Delivery::Message(bytes) => self.tell_session(ConnectionEvent::Message(bytes)),
                Delivery::ReceiptRequest(number) => self.presence.await_receipt(now, number),
                Delivery::Goodbye(reason) => {
                    self.connection = None;
                    self.tell_session(ConnectionEvent::Closed { reason });
                }
            }
            next = self.connection.as_mut().and_then(|it| it.deliveries.try_recv().ok());
        }
    }

    async fn handle_page_event(&mut self, event: Option<PageEvent>) {
        match event {
            Some(PageEvent::Command(command)) => {
                // A pause is lifted first, or a move that was held up would be refused.
                self.presence.handle_heard();
                self.report_presence().await;
                self.handled = self.handled.wrapping_add(1);
                let inputs = self.shown.as_ref().map(|shown| command.inputs(&shown.view));
                inputs.into_iter().flatten().for_each(|input| self.screen.handle(input));
                self.download = self.screen.take_download();
            }
            Some(PageEvent::Pong { ping_sent_at }) => {
                self.round_trip = Some(self.clock.now() - ping_sent_at);
                let receipt = self.presence.handle_pong(ping_sent_at);
                self.report_presence().await;
                if let Some(number) = receipt {
                    self.report(Report::Delivered(number)).await;
                }
            }
            None => {
                self.page = None;
                self.presence.handle_closed();
            }
        }
    }

    async fn handle_visit(&mut self, visit: Visit, page: Page) {
        let is_same_page = visit.page_id == self.page_id;
        if !is_same_page && visit.arrival == Arrival::Reconnect && self.page.is_some() {
            return page.end(Ending::Replaced);
        }
        if let Some(earlier) = self.page.replace(page).filter(|_| !is_same_page) {
            earlier.end(Ending::Replaced);
        }
        (self.page_id, self.origin) = (visit.page_id, visit.origin);
        (self.shown, self.handled, self.download) = (None, 0, None);
        self.presence.handle_heard();
        let session = self.screen.online.session();
        let is_for_a_room = visit.arrival == Arrival::Link && visit.room.is_some();
        let is_signed_out = self.connection.is_none() || session.exit().is_some();
        if visit.name != session.model().name || (is_for_a_room && is_signed_out) {
            self.close(Close::Goodbye(Farewell::Absent.encode())).await;
            let bot_games = self.bot_games.clone();
            self.screen =
                TabScreen::new(visit.name, visit.room, visit.origin, bot_games, self.clock);
        } else if is_for_a_room && !session.model().is_playing() {
            let entry = session.model().entry().filter(|entry| entry.is_competing());
            let is_elsewhere = |room: &Name| entry.is_some_and(|it| !room.matches(it.code.shown()));
            // A stray link must not take an entrant out of their tournament.
            let intent = if visit.room.as_ref().is_some_and(is_elsewhere) {
                let text = "Withdraw from the tournament before you go to another room.".into();
                Intent::Complain { code: "other", text }
            } else {
                Intent::Lobby(LobbyIntent::Seek { wish: Wish::default(), room: visit.room })
            };
            self.screen.online.session_mut().handle_intent(self.clock.now(), intent);
        }
    }

    /// Has the connection open while the page is there, and tells the server whether it is.
    async fn report_presence(&mut self) {
        let status = self.presence.status();
        let is_heard = status == PageStatus::Heard;
        match self.connection {
            None if is_heard && self.screen.online.session().exit().is_none() => {
                self.connection = self.server.open(self.key, self.origin).await;
                self.is_heard = true;
                self.presence.forget_receipt();
                if self.connection.is_some() {
                    self.tell_session(ConnectionEvent::Opened);
                }
            }
            Some(_) if status == PageStatus::SignedOut => {
                self.close(Close::TimedOut).await;
                self.tell_session(ConnectionEvent::Closed { reason: Bytes::new() });
            }
            Some(_) if is_heard != self.is_heard => {
                self.is_heard = is_heard;
                let (report, event) = match is_heard {
                    true => (Report::Heard, ConnectionEvent::Heard),
                    false => {
                        (Report::Silent, ConnectionEvent::Silent { last_heard: self.clock.now() })
                    }
                };
                self.tell_session(event);
                self.report(report).await;
            }
            _ => {}
        }
    }

    async fn obey_session(&mut self) {
        while let Some(command) = self.screen.online.poll_command() {
            match command {
                ConnectionCommand::Send(bytes) => self.report(Report::Message(bytes)).await,
                ConnectionCommand::Close { reason } => self.close(Close::Goodbye(reason)).await,
                ConnectionCommand::LearnServers(_) | ConnectionCommand::Redirect(_) => {}
            }
        }
    }

    /// Returns whether the page was given a new frame.
    fn show(&mut self, view: View) -> bool {
        let Some(page) = self.page.as_ref().filter(|_| self.is_heard) else { return false };
        let model = self.screen.online.session().model();
        let shown = Shown { view, room: model.room.clone(), handled: self.handled };
        if self.shown.as_ref() == Some(&shown) {
            return false;
        }
        page.show(frame(&ScreenFrame {
            name: Some(model.name.shown()),
            room: model.room.as_ref().map(|code| &**code.shown()),
            // It goes along with other news, and is not worth a frame of its own.
            round_trip_ms: self.round_trip.map(|span| span.as_millis()),
            ..ScreenFrame::new(&shown.view, shown.handled, self.download.as_ref())
        }));
        self.shown = Some(shown);
        true
    }

    fn tell_session(&mut self, event: ConnectionEvent) {
        let (now, session) = (self.clock.now(), self.screen.online.session_mut());
        session.handle_connection_event(now, event);
        session.leave_if_finished(now);
    }

    async fn report(&mut self, report: Report) {
        if let Some(connection) = &self.connection {
            self.server.report(connection.id, report).await;
        }
    }

    async fn close(&mut self, how: Close) {
        self.report(Report::Closed(how)).await;
        self.connection = None;
    }
}

async fn or_never<T>(future: Option<impl Future<Output = T>>) -> T {
    match future {
        Some(future) => future.await,
        None => pending().await,
    }
}
