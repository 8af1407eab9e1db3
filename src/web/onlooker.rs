//! A page that only looks: a projector, or one game, which is watched until it ends and then replayed.

use std::{sync::Arc, time::Duration};

use tokio::time::sleep;

use super::{
    feeds::{Content, Feed},
    files::Download,
    socket::{Ending, Page, frame},
    view::ScreenFrame,
};
use crate::{
    client::{
        Config, Model, NO_SUCH_GAME,
        model::{Countdown, Pause, Place, Seat, Table, Watch},
        screen::{Action, Controls, GamePage, Hint, Input, Replay, Request, View},
    },
    net::{SecretKey, io::Clock},
    protocol::{Departure, Subject},
    record::{LoadedGame, Record},
    server::{Glimpse, GlimpsedSeat},
    time::{Time, ms},
};

/// How often a replay that is playing is given the time.
const TICK: Duration = ms(100);

pub(super) async fn run(mut page: Page, mut feed: Feed, clock: Clock) {
    let (mut watched, mut handled) = (None, 0_u32);
    loop {
        let content = feed.borrow_and_update().clone();
        match content {
            Content::Awaited => {}
            Content::Board(frame) => page.show(frame),
            Content::Live(glimpse) => {
                let view = watching(&glimpse);
                if watched.as_ref() != Some(&view) {
                    page.show(frame(&ScreenFrame::new(&view, handled, None)));
                    watched = Some(view);
                }
            }
            Content::Finished(record) => return replay(page, &record, handled, clock).await,
            Content::Missing => return page.end(Ending::Refused(NO_SUCH_GAME.into())),
        }
        loop {
            tokio::select! {
                changed = feed.changed() => if changed.is_ok() { break } else { return },
                command = page.next_command() => match command {
                    Some(_) => handled = handled.wrapping_add(1),
                    None => return,
                },
            }
        }
    }
}

/// The page that a signed-in watcher would have, without their buttons.
fn watching(glimpse: &Glimpse) -> View {
    let now = Time::ZERO;
    let seat = |seat: &GlimpsedSeat| Seat {
        name: seat.name.to_string(),
        rank: seat.rank,
        bank: seat.bank.map(Countdown::Stopped),
        absent_until: seat.awaited_for.map(|left| now + left),
        departure: (!seat.is_playing).then_some(Departure::Gone),
        ..Seat::default()
    };
    let pause = if glimpse.is_suspended { Pause::Restart } else { Pause::Absence };
    let table = Table {
        seats: glimpse.seats.iter().map(seat).collect(),
        game: glimpse.game.clone(),
        mover: glimpse.mover,
        clock: glimpse.time_to_move.map(Countdown::Stopped),
        pause: glimpse.mover.is_none().then_some(pause),
        ..Table::watched(glimpse.id, glimpse.game.variant())
    };
    let nobody = Config::new("onlooker".parse().expect("it is a name"), SecretKey([0; 32]), vec![]);
    let subject = Subject::Game(glimpse.id);
    let model = Model {
        place: Place::Watching(Watch { subject, is_confirmed: true, table: Some(table.into()) }),
        restore_time: glimpse.is_suspended.then_some(Duration::MAX),
        ..Model::new(&nobody)
    };
    let page = GamePage::new(now, &model, &Controls::default());
    let (title, hint) = ("Watching - Noughts".into(), Hint::default());
    View::Game(GamePage { title, hint, toolbar: Vec::new(), ..page })
}

/// `handled` counts the page's commands.
async fn replay(mut page: Page, record: &Record, mut handled: u32, clock: Clock) {
    let game = LoadedGame { record: record.clone(), illegal_move: None };
    let mut replay = Replay::new(Arc::new(game), false);
    replay.handle(clock.now(), Input::End);
    let (mut shown, mut download) = (None, None);
    loop {
        let mut game_page = replay.page();
        game_page.toolbar.retain(|button| button.action != Action::Quit);
        let view = View::Game(game_page);
        if shown.as_ref().is_none_or(|shown| *shown != (view.clone(), handled)) {
            page.show(frame(&ScreenFrame::new(&view, handled, download.as_ref())));
        }
        shown = Some((view.clone(), handled));
        tokio::select! {
            () = sleep(TICK), if replay.is_playing() => replay.handle_timeout(clock.now()),
            command = page.next_command() => {
                let Some(command) = command else { return };
                (handled, download) = (handled.wrapping_add(1), None);
                for input in command.inputs(&view) {
                    if let Some(Request::Save(game)) = replay.handle(clock.now(), input) {
                        replay.handle_saved(download.insert(Download::of(&game.record)).path());
                    }
                }
            }
        }
    }
}
