//! Entrants who break a rule, drop out or come back, and what it costs them.

use tracing::info;

use super::Play;
use crate::{
    game::Move,
    protocol::Name,
    server::{ids::PlayerId, one_shot::OnFault},
    time::Time,
    tournament::{EntrantId, Fault},
};

/// How a player stopped being here.
#[derive(Clone, Copy)]
pub enum Absence {
    Silent,
    /// Their connection closed, though they did not quit.
    Disconnected,
    Quit,
    /// Their table has waited as long as it will.
    LostSeat,
}

impl Play {
    /// `refused` is the move, if that is what the fault was.
    pub fn handle_foul(
        &mut self,
        now: Time,
        player: PlayerId,
        fault: Fault,
        refused: Option<Move>,
    ) {
        if let Some(&entrant) = self.by_player.get(&player)
            && self.tournament.verdict(entrant).is_none()
        {
            self.punish(now, entrant, fault, refused);
        }
    }

    pub fn handle_absence(&mut self, now: Time, player: PlayerId, absence: Absence) {
        let Some(&entrant) = self.by_player.get(&player) else { return };
        let is_still_in = self.tournament.verdict(entrant).is_none();
        let may_rejoin = is_still_in && !self.config.rejoin_time.is_zero();
        let fault = match absence {
            Absence::Silent | Absence::LostSeat => Fault::Silent,
            Absence::Disconnected | Absence::Quit => Fault::Quit,
        };
        match absence {
            Absence::Silent | Absence::Disconnected if may_rejoin => {
                self.attendance.wait_for(entrant, now + self.config.rejoin_time, fault);
            }
            Absence::LostSeat if self.attendance.is_awaited(entrant) => {
                self.stop_waiting_for(now, entrant);
            }
            _ => {
                if self.attendance.mark_missing(entrant, fault) && is_still_in {
                    self.punish(now, entrant, fault, None);
                }
            }
        }
    }

    /// An entrant whose connection has closed is forgotten as a player, and comes back as a new one.
    pub fn handle_signed_in(&mut self, player: PlayerId, name: &Name) {
        if let Some(entrant) = self.absent_entrant(name) {
            self.by_player.remove(&self.entrants[entrant].player);
            self.by_player.insert(player, entrant);
            self.entrants[entrant].player = player;
        }
    }

    pub fn handle_return(&mut self, player: PlayerId) {
        if let Some(&entrant) = self.by_player.get(&player) {
            self.attendance.mark_present(entrant);
        }
    }

    pub fn handle_timeout(&mut self, now: Time) {
        while let Some(entrant) = self.attendance.first_overdue(now) {
            self.stop_waiting_for(now, entrant);
        }
    }

    /// The entrant of this name, if they are absent but still in.
    pub fn absent_entrant(&self, name: &Name) -> Option<EntrantId> {
        let entrant = *self.by_name.get(name.folded())?;
        let is_still_in = self.tournament.verdict(entrant).is_none();
        (is_still_in && !self.attendance.is_present(entrant)).then_some(entrant)
    }

    /// For when they have left too few to play.
    pub(super) fn remove_the_missing(&mut self, now: Time) {
        for entrant in self.tournament.still_in().collect::<Vec<_>>() {
            if let Some(fault) = self.attendance.missing_for(entrant) {
                info!("{} was removed: {}", self.entrants[entrant].name, fault.word());
                self.remove(now, entrant, fault);
            }
        }
    }

    fn stop_waiting_for(&mut self, now: Time, entrant: EntrantId) {
        if let Some(fault) = self.attendance.stop_waiting_for(entrant) {
            self.punish(now, entrant, fault, None);
        }
    }

    fn punish(&mut self, now: Time, entrant: EntrantId, fault: Fault, refused: Option<Move>) {
        let game = self.playing.get(&entrant).and_then(|id| self.in_progress.get_mut(id));
        let penalty = match (self.config.on_fault, &game) {
            (OnFault::Remove, _) => "was removed",
            (OnFault::LoseGame, Some(_)) => "loses the game",
            (OnFault::LoseGame, None) => "is left out until they return",
        };
        let place = |Move { cell, .. }| format!(" at row {}, column {}", cell.row, cell.col);
        let (name, place) = (&self.entrants[entrant].name, refused.map(place).unwrap_or_default());
        info!("{name} {penalty}: {}{place}", fault.word());
        if let Some(game) = game {
            game.fault.get_or_insert(fault);
            game.refused_moves.extend(refused);
        }
        self.behind.remove(&entrant);
        if self.config.on_fault == OnFault::Remove {
            self.remove(now, entrant, fault);
        }
    }

    fn remove(&mut self, now: Time, entrant: EntrantId, fault: Fault) {
        self.tournament.handle_fault(entrant, fault);
        self.last_removal = Some(now);
    }
}
