//! The host's commands about hosted tournaments, and the sentences that answer them.

use super::{
    Hub,
    admin::{AdminResult, Outcome},
};
use crate::{
    protocol::{AdminReply, TournamentSettings, TournamentStatus},
    time::Time,
};

impl Hub {
    pub(super) fn create_for_host(
        &mut self,
        now: Time,
        code: &str,
        settings: TournamentSettings,
    ) -> AdminResult {
        self.create_tournament(now, code, settings).map_err(|why| why.to_string())?;
        let (format, variant) = (settings.format.word(), settings.variant);
        Ok(Outcome::Changed(format!(
            "Tournament {code} ({format}; {variant}) is open. Players enter it with --room {code}."
        )))
    }

    pub(super) fn start_for_host(&mut self, now: Time, code: &str) -> AdminResult {
        self.start_tournament(now, code).map_err(|why| why.to_string())?;
        let TournamentStatus { code, entrants, .. } = self.status_of(now, code)?;
        Ok(Outcome::Changed(format!("Started tournament {code}, with {entrants} entrants.")))
    }

    pub(super) fn cancel_for_host(&mut self, now: Time, code: &str) -> AdminResult {
        let TournamentStatus { code, games_left, .. } = self.status_of(now, code)?;
        self.cancel_tournament(now, &code).map_err(|why| why.to_string())?;
        let unfinished = match games_left {
            0 => "",
            _ => " Its unfinished games can be played out, but do not count in them.",
        };
        Ok(Outcome::Changed(format!(
            "Cancelled tournament {code}; its standings so far are kept.{unfinished}"
        )))
    }

    pub(super) fn report_tournaments(&self, now: Time) -> Outcome {
        Outcome::Reply(AdminReply::Tournaments { rows: self.gather_tournaments(now, usize::MAX) })
    }

    pub(super) fn report_standings(
        &self,
        now: Time,
        code: &str,
        with_results: bool,
    ) -> AdminResult {
        let id = self.hosted.named(code).map_err(|why| why.to_string())?;
        let (status, rows) = self.tournament_standings(now, code).map_err(|why| why.to_string())?;
        let results = if with_results { self.hosted.crosstable(id) } else { Vec::new() };
        Ok(Outcome::Reply(AdminReply::Standings { status, rows, results }))
    }

    pub(super) fn count_open_tournaments(&self, now: Time) -> usize {
        self.hosted.statuses(now).filter(|status| !status.stage.has_ended()).count()
    }

    fn status_of(&self, now: Time, code: &str) -> Result<TournamentStatus, String> {
        self.tournament_standings(now, code)
            .map(|(status, _)| status)
            .map_err(|why| why.to_string())
    }
}
