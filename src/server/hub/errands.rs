//! What a server of a cluster has to settle with the others before its hub may take a request.

use super::{Hub, admin::as_note, admin_names::name_is_in_use};
use crate::{
    protocol::{ADMIN_TAG, AdminRequest, LIST_ROWS, Message, Name, SignIn, Subject, ToServer},
    server::{
        cluster::{
            inquiry::Inquiry,
            passport::{Input, Passport, Pursuit, Traveller},
        },
        event::ConnectionEvent,
        ids::{ConnectionId, PlayerId},
        players::Applicant,
        store::Claim,
    },
    time::Time,
};

#[derive(Debug)]
pub enum Errand {
    /// The hub can take it as a lone server would.
    Local,
    /// It is for the server that has these, and goes to the owner of the first that is elsewhere.
    At(Vec<Claim>),
    /// Its answer takes in what the others find.
    List(Inquiry),
    /// It goes to whichever server finds what it is about, and is refused here if none does.
    Visit(Inquiry),
    /// A change to the host's rulings, which is made where its subject is signed in.
    Ruling {
        subject: Option<Claim>,
        new_name: Option<NewName>,
    },
    Drain,
}

/// What a player is to be renamed to.
#[derive(Debug)]
pub struct NewName {
    pub claim: Claim,
    /// For the host, if somebody is signed in under it on another server.
    pub refusal: String,
}

impl Hub {
    /// Whatever the hub would refuse anyway is `Local`.
    pub(in crate::server) fn errand(
        &mut self,
        now: Time,
        from: ConnectionId,
        input: &Input,
    ) -> Errand {
        let errand = match input {
            Input::Event(ConnectionEvent::Message(bytes)) => {
                self.errand_of_message(now, from, bytes)
            }
            Input::Arrival(Passport::Player(traveller)) => self.errand_of_traveller(traveller),
            Input::Event(_) | Input::Arrival(Passport::Host) => None,
        };
        errand.unwrap_or(Errand::Local)
    }

    /// Whether a player's input may pass their requests that are waiting for other servers.
    pub(in crate::server) fn is_urgent(&self, from: ConnectionId, input: &Input) -> bool {
        let Some(player) = self.players.by_connection(from) else { return false };
        let Input::Event(ConnectionEvent::Message(bytes)) = input else { return true };
        self.tables.is_playing(player)
            && matches!(ToServer::decode(bytes), Ok(ToServer::Move { .. }))
    }

    /// Whether the rate limits let this errand cause an inquiry. The request is counted against them
    /// later, when it is carried out.
    pub(in crate::server) fn may_inquire(
        &mut self,
        now: Time,
        from: ConnectionId,
        errand: &Errand,
    ) -> bool {
        let Some(player) = self.players.by_connection(from) else { return true };
        let is_list = matches!(errand, Errand::List(_));
        self.players.may_request(now, player) && (!is_list || self.check_list(now, player).is_ok())
    }

    fn errand_of_message(&mut self, now: Time, from: ConnectionId, bytes: &[u8]) -> Option<Errand> {
        if let Some(player) = self.players.by_connection(from) {
            return self.errand_of_player(player, ToServer::decode(bytes).ok()?);
        }
        if bytes.first() == Some(&ADMIN_TAG) {
            self.make_guest_an_admin(now, from);
            let request =
                AdminRequest::unwrap(bytes)?.ok().filter(|_| self.admins.is_idle(from))?;
            return self.errand_of_host(request);
        }
        let ToServer::SignIn(request) = ToServer::decode(bytes).ok()? else { return None };
        self.errand_of_guest(now, from, &request)
    }

    fn errand_of_guest(
        &mut self,
        now: Time,
        from: ConnectionId,
        request: &SignIn,
    ) -> Option<Errand> {
        let applicant = self.preview_applicant(now, from, request)?;
        let name = applicant.name.folded();
        let player = self.players.by_name(name);
        if player.is_some() {
            let registration = self.ladder.registration(&applicant.name, applicant.key());
            self.players.check_admission(now, &applicant, registration, true).ok()?;
        }
        // A game or a result that waits here comes before the room, which they go to afterwards.
        let seat = player.and_then(|id| self.tables.seat_to_resume(id, applicant.is_reconnecting));
        let is_awaited = seat.is_some()
            || self.tables.has_missed_game(name)
            || player.is_some_and(|id| self.tables.has_undelivered_result(id));
        let room = request.room.as_deref().filter(|_| !is_awaited).and_then(code_claim);
        Some(Errand::At([Claim::Name(name.clone())].into_iter().chain(room).collect()))
    }

    /// With the name that signing in would give them.
    pub(super) fn preview_applicant(
        &mut self,
        now: Time,
        from: ConnectionId,
        request: &SignIn,
    ) -> Option<Applicant> {
        let mut applicant = self.players.preview_applicant(from, request)?;
        self.apply_new_name(&mut applicant);
        self.look_up(now, &mut applicant);
        Some(applicant)
    }

    fn errand_of_traveller(&self, traveller: &Traveller) -> Option<Errand> {
        let name = Claim::Name(self.name_of_traveller(traveller)?.folded().clone());
        let room = match traveller.request.as_deref().map(ToServer::decode) {
            // Somebody has signed in under it meanwhile. Going on to the room would bring them back here.
            _ if self.needs(&name) => None,
            Some(Ok(ToServer::Seek { room, .. })) => room,
            None if traveller.pursuit == Pursuit::Seeking => traveller.sign_in.room.clone(),
            _ => None,
        };
        Some(Errand::At([name].into_iter().chain(room.as_deref().and_then(code_claim)).collect()))
    }

    /// The host may have renamed them on the way.
    pub(super) fn name_of_traveller(&self, traveller: &Traveller) -> Option<Name> {
        let name = self.ladder.identify(&traveller.sign_in.name.parse().ok()?, Some(traveller.key));
        Some(self.name_given_by_host(&name, traveller.key).unwrap_or(name))
    }

    fn errand_of_player(&self, player: PlayerId, request: ToServer) -> Option<Errand> {
        if request == ToServer::Find {
            self.check_is_free(player).ok()?;
            return Some(Errand::At(vec![Claim::Code(self.lobby.room_of(player)?.clone())]));
        }
        self.check_has_lobby(player).ok()?;
        let visit = |inquiry| self.check_is_free(player).ok().map(|()| Errand::Visit(inquiry));
        match request {
            ToServer::Who => Some(Errand::List(Inquiry::Players)),
            ToServer::Games { room } => {
                Some(Errand::List(Inquiry::Games(self.viewer(player, room).ok()?)))
            }
            ToServer::Tournaments => Some(Errand::List(Inquiry::Tournaments { limit: LIST_ROWS })),
            ToServer::Standings { code: Some(code) } if self.hosted.named(&code).is_err() => {
                Some(Errand::List(Inquiry::Standings { code }))
            }
            ToServer::Seek { room: Some(code), .. } => {
                self.check_is_free(player).ok()?;
                Some(Errand::At(vec![code_claim(&code)?]))
            }
            ToServer::Watch { subject: Subject::Game(game), room }
                if self.tables.find_in_progress(game).is_none() =>
            {
                visit(Inquiry::Game(game, self.viewer(player, room).ok()?))
            }
            ToServer::Watch { subject: Subject::Player(name), .. }
            | ToServer::Challenge { name, .. } => {
                let name = self
                    .identify(&name)
                    .filter(|name| self.players.by_name(name.folded()).is_none())?;
                visit(Inquiry::Whereabouts(vec![name.folded().clone()]))
            }
            _ => None,
        }
    }

    fn errand_of_host(&self, request: AdminRequest) -> Option<Errand> {
        use AdminRequest::*;
        let name_claim = |typed: &str| Some(Claim::Name(self.identify(typed)?.folded().clone()));
        Some(match request {
            Status => Errand::List(Inquiry::Status),
            Players { from } => Errand::List(Inquiry::PlayerPage { from }),
            Games { from } => Errand::List(Inquiry::GamePage { from }),
            Tournaments => Errand::List(Inquiry::Tournaments { limit: usize::MAX }),
            Say { text } => Errand::List(Inquiry::Tell { note: as_note(&text)? }),
            Kick { name } => Errand::At(vec![name_claim(&name)?]),
            Ban { name } | Unban { name } | Release { name } | Mute { name } | Unmute { name } => {
                Errand::Ruling { subject: Some(name_claim(&name)?), new_name: None }
            }
            Rename { old, new } => {
                let new: Name = new.parse().ok()?;
                let new_name = NewName {
                    claim: Claim::Name(new.folded().clone()),
                    refusal: name_is_in_use(&new),
                };
                Errand::Ruling { subject: Some(name_claim(&old)?), new_name: Some(new_name) }
            }
            Chat { .. } | NewSeason => Errand::Ruling { subject: None, new_name: None },
            CreateTournament { code, .. }
            | StartTournament { code }
            | CancelTournament { code }
            | Standings { code, .. } => Errand::At(vec![code_claim(&code)?]),
            Drain => Errand::Drain,
            Bans | Ladder { .. } | Archive { .. } | Backup | BackupPiece { .. } => Errand::Local,
        })
    }
}

fn code_claim(typed: &str) -> Option<Claim> {
    Some(Claim::Code(typed.parse::<Name>().ok()?.folded().clone()))
}
