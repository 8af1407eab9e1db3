//! What one player can be told, apart from the facts of their table, and the messages that tell it.

use std::{net::SocketAddr, time::Duration};

use super::{
    hosted::{describe_news, describe_round, describe_verdict},
    table::{TableNow, millis, result_note},
};
use crate::{
    game::Variant,
    protocol::{
        Abort, Assignment, Capabilities, GameId, Name, Refusal, ToClient, TournamentStatus, Verdict,
    },
    server::{
        challenges::{LAPSE_TIME, News, Status},
        hosted,
        ladder::{Leader, PointsChange, Rating},
        one_shot::{SignUpNews, verdict_code},
        table::MissedGame,
    },
    tournament::Standing,
};

#[derive(Clone, Debug)]
pub enum Notice {
    Welcome {
        instance: u64,
        has_tournament: bool,
        is_seated: bool,
        variant: Variant,
    },
    Rating(Rating, Option<PointsChange>),
    /// Games outlive a restart here, and then wait this long.
    Keeping(Duration),
    Waiting,
    Seeking(Variant),
    Idle,
    Following(Name),
    Renamed(Name),
    Challenge(News),
    /// For a new connection, which has seen nothing of that game.
    Missed(MissedGame),
    /// For the connection that was at the table. The game comes too, unless it is no longer kept.
    LostSeat(Abort, Option<MissedGame>),
    Refused(Refusal),
    MoveRefused {
        game: GameId,
        turn: u16,
        why: Refusal,
    },
    Top(Vec<Leader>),
    Synced,
    SignUp(SignUpNews),
    Round {
        number: u32,
        has_bye: bool,
    },
    Standings(Vec<Standing>),
    Verdict(Verdict),
    HostedRound {
        number: u32,
        has_bye: bool,
    },
    Assigned(TournamentStatus, Assignment),
    News(hosted::News),
    HostedVerdict(hosted::News, Verdict),
    Withdrawn,
    /// They are relayed to this server, and would do better to dial it.
    Redirect(SocketAddr),
}

impl Notice {
    pub(super) fn describe(self, capabilities: Capabilities, mut send: impl FnMut(ToClient)) {
        match self {
            Self::Welcome { instance, has_tournament, is_seated, variant } => {
                send(ToClient::Welcome {
                    capabilities: Capabilities::ALL.shared_with(capabilities).0,
                    instance,
                    tournament: has_tournament,
                    seated: is_seated,
                    variant,
                })
            }
            Self::Rating(Rating { points, rank }, after) => {
                let after = after.map(|PointsChange { game, change }| (game, change));
                send(ToClient::Rating { points, rank, after });
            }
            Self::Keeping(wait) => send(ToClient::Keeping { restore_ms: millis(wait) }),
            Self::Seeking(variant) => send(ToClient::Seeking { variant }),
            Self::Idle => send(ToClient::Idle),
            Self::Following(name) => send(ToClient::Following { name: name.to_string() }),
            Self::Renamed(name) => send(ToClient::Renamed { name: name.to_string() }),
            Self::Challenge(news) => send(describe_challenge(news)),
            Self::Waiting => send(ToClient::Waiting),
            Self::Missed(game) => describe_missed_game(&game, capabilities, send),
            Self::LostSeat(why, game) => {
                send(ToClient::Aborted { why });
                game.and_then(|game| result_note(&game.table, game.mark))
                    .into_iter()
                    .for_each(send);
            }
            Self::Refused(why @ Refusal::Muted)
                if !capabilities.contains(Capabilities::MODERATION) =>
            {
                send(ToClient::Refused { why });
                send(ToClient::Note { text: "The host has turned your chat off.".into() });
            }
            Self::Refused(why) => send(ToClient::Refused { why }),
            Self::MoveRefused { game, turn, why } => {
                send(ToClient::MoveRefused { game, turn, why })
            }
            Self::Top(leaders) => {
                for Leader { name, rating: Rating { points, rank } } in leaders {
                    send(ToClient::TopRow { rank, points, name: name.to_string() });
                }
                send(ToClient::TopEnd);
            }
            Self::Synced => send(ToClient::Synced),
            Self::SignUp(SignUpNews { entrants, rules, ends_in }) => send(ToClient::SignUp {
                entrants: entrants as u32,
                needed: rules.min_entrants as u32,
                most: rules.max_entrants as u32,
                ends_in_ms: millis(ends_in),
            }),
            Self::Round { number, has_bye } => {
                send(ToClient::Round { number });
                if has_bye {
                    send(ToClient::Bye);
                }
            }
            Self::Standings(rows) => rows.into_iter().filter_map(describe_standing).for_each(send),
            Self::Verdict(verdict) => send(ToClient::Tournament { verdict }),
            Self::HostedRound { number, has_bye } => {
                describe_round(number, has_bye, capabilities).into_iter().for_each(send)
            }
            Self::Assigned(status, assignment) => send(ToClient::Entered { status, assignment }),
            Self::News(news) => describe_news(news, capabilities).into_iter().for_each(send),
            Self::HostedVerdict(news, verdict) => {
                describe_verdict(news, verdict, capabilities).into_iter().for_each(send)
            }
            Self::Withdrawn => send(ToClient::Withdrawn),
            Self::Redirect(address) => send(ToClient::Redirect { addresses: vec![address] }),
        }
    }
}

fn describe_missed_game(
    game: &MissedGame,
    capabilities: Capabilities,
    mut send: impl FnMut(ToClient),
) {
    let MissedGame { table, mark, lost_seat } = game;
    // A client that did not know of recaps would take the snapshot to mean that it has a seat.
    let has_recap = capabilities.contains(Capabilities::DETAILS) && table.result().is_some();
    if has_recap {
        send(ToClient::Recap);
        TableNow { table, elapsed: Duration::ZERO }.game_so_far(Some(*mark), &mut send);
    }
    if *lost_seat || !has_recap {
        let has_no_result = table.has_ended() && table.result().is_none();
        send(ToClient::Aborted {
            why: if has_no_result { Abort::Restart } else { Abort::Expired },
        });
    }
    result_note(table, *mark).into_iter().for_each(send);
}

fn describe_challenge(News { other, is_yours, status }: News) -> ToClient {
    let name = other.to_string();
    match status {
        Status::Open(variant) => {
            ToClient::Challenge { name, is_yours, variant, lapses_in_ms: millis(LAPSE_TIME) }
        }
        Status::Over(how) => ToClient::ChallengeOver { name, is_yours, how },
    }
}

fn describe_standing(row: Standing) -> Option<ToClient> {
    let Standing { place, points, wins, draws, losses, verdict, name, .. } = row;
    let verdict = verdict_code(verdict?);
    Some(ToClient::Standing { place, points, wins, draws, losses, verdict, name })
}
