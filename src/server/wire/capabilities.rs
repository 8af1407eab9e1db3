//! What a client that lacks a capability may not ask for, and what it is sent in place of newer messages.

use crate::protocol::{Capabilities, Departure, Ending, Refusal, ToClient};

/// The capability that a message needs, and what a client without it gets instead.
pub(super) fn newer_than_first_release(
    message: &ToClient,
) -> Option<(Capabilities, Option<ToClient>)> {
    Some(match *message {
        ToClient::SignUp { .. }
        | ToClient::Bye
        | ToClient::Standing { .. }
        | ToClient::Away { .. }
        | ToClient::Recap => (Capabilities::DETAILS, None),
        ToClient::Left { mark, how } if !matches!(how, Departure::Gone | Departure::Resigned) => {
            (Capabilities::DETAILS, Some(ToClient::Left { mark, how: Departure::Resigned }))
        }
        ToClient::Proposed { .. } => (Capabilities::LOBBY, None),
        ToClient::Entered { .. } | ToClient::Withdrawn => (Capabilities::HOSTED, None),
        ToClient::Renamed { ref name } => {
            let text = format!("The host has changed your name to {name}.");
            (Capabilities::MODERATION, Some(ToClient::Note { text }))
        }
        ToClient::Servers { .. } | ToClient::Redirect { .. } => (Capabilities::CLUSTER, None),
        ToClient::Keeping { .. } => (Capabilities::RESTARTS, None),
        ToClient::Banks { .. } => (Capabilities::BANKS, None),
        ToClient::Over { winner, ending: Ending::Time } => {
            (Capabilities::BANKS, Some(ToClient::Over { winner, ending: Ending::Forfeit }))
        }
        ToClient::MoveRefused { game, turn, why: Refusal::OutOfTime } => {
            (Capabilities::BANKS, Some(ToClient::MoveRefused { game, turn, why: Refusal::NoGame }))
        }
        _ => return None,
    })
}

pub(in crate::server) fn check_has_lobby(capabilities: Capabilities) -> Result<(), Refusal> {
    capabilities.contains(Capabilities::LOBBY).then_some(()).ok_or(Refusal::Unsupported)
}

pub(in crate::server) fn check_has_hosted(capabilities: Capabilities) -> Result<(), Refusal> {
    capabilities.contains(Capabilities::HOSTED).then_some(()).ok_or(Refusal::Unsupported)
}
