//! What the window, the terminal and the browser share, so that each rule and sentence is written once. Reads
//! the `model`, and answers in `Intent`s.
//!
//! A front end turns its raw input into [`Input`] for a [`Screen`], and draws its [`View`], which is
//! a board or a form. [`Controls`] take the input for one client's pages. [`Start`], [`BotSetup`],
//! [`FileChoice`] and [`Replay`] are the pages that need no client. All those are plain values; only
//! `Screen` and [`Attached`], which join them to a running `driver`, have a clock.

mod attached;
mod bot_setup;
mod button;
mod controls;
mod dialog;
mod draft;
mod entrant;
mod file_choice;
mod form;
mod form_page;
mod game_page;
mod header;
mod input;
mod list;
mod menu;
mod names;
mod origin;
mod outcome;
mod picker;
mod replay;
mod request;
mod stack;
mod start;
mod view;

pub use attached::Attached;
pub use bot_setup::BotSetup;
pub use button::{Button, Dialog};
pub use controls::{BOT_OFFER_AFTER, Controls, PlayedBy};
pub use entrant::{counted, kind as tournament_kind};
pub use file_choice::FileChoice;
pub use form_page::{FormPage, Row, RowKind};
pub use game_page::{GamePage, Hint, SeatLine};
pub use header::{Header, minutes_and_seconds, round_name};
pub use input::{Action, Input};
pub use list::{List, ListRow};
pub use names::without_isolates;
pub use origin::Origin;
pub use replay::Replay;
pub use request::Request;
pub use stack::{Closer, Layer, Screen, Services};
pub use start::Start;
pub use view::View;
