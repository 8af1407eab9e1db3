//! What entrants are told, and how often.

use std::time::Duration;

use super::Conductor;
use crate::{
    protocol::Part,
    server::{
        hosted::{attendance::RollCall, effect::Effect, views::NewsSnapshot},
        ids::PlayerId,
    },
    time::{Time, ms, secs},
};

/// The least time between two editions of the news. Each goes to every entrant, so a large field
/// gets fewer.
pub(super) const NEWS_INTERVAL: Duration = secs(1);
const NEWS_INTERVAL_FOR_EACH_ENTRANT: Duration = ms(10);

impl Conductor {
    /// Something has changed that entrants are shown.
    pub(in crate::server::hosted) fn schedule_news(&mut self, now: Time) {
        let due_at = self.next_news_at(now);
        self.news_due_at.get_or_insert(due_at);
    }

    pub(in crate::server::hosted) fn greet(
        &mut self,
        now: Time,
        player: PlayerId,
        roll: &RollCall,
    ) {
        let is_them = |&id: &usize| roll.attendee(id).is_some_and(|found| found.player == player);
        let Some(entrant) = (0..self.entrants.len()).find(is_them) else { return };
        let news = NewsSnapshot::new(&self.contest, self.status(now), roll).news_for(entrant);
        if self.contest.round() > 0 {
            let has_bye = news.assignment.part == Part::Bye && self.contest.is_running();
            self.effects.push(Effect::Round { player, number: self.contest.round(), has_bye });
        }
        let verdict = self.contest.verdict(entrant);
        self.entrants[entrant].has_been_sent_verdict = verdict.is_some();
        self.effects.push(match verdict {
            Some(verdict) => Effect::Verdict(player, news, verdict),
            None => Effect::News(player, news),
        });
    }

    pub(super) fn next_news_at(&self, now: Time) -> Time {
        let interval =
            NEWS_INTERVAL.max(NEWS_INTERVAL_FOR_EACH_ENTRANT * self.entrants.len() as u32);
        self.last_news_at.map_or(now, |last| now.max(last + interval))
    }

    pub(super) fn announce_round(&mut self, now: Time, roll: &RollCall) {
        let snapshot = NewsSnapshot::new(&self.contest, self.status(now), roll);
        for entrant in (0..self.entrants.len()).filter(|&id| self.contest.is_still_in(id)) {
            let Some(player) = roll.attendee(entrant).map(|found| found.player) else { continue };
            let assignment = snapshot.assignment(entrant);
            let (number, has_bye) = (self.contest.round(), assignment.part == Part::Bye);
            self.effects.push(Effect::Round { player, number, has_bye });
            self.effects.push(Effect::Assigned(player, snapshot.status.clone(), assignment));
        }
        // Not at once, since the games have no ids yet.
        self.last_news_at = Some(now);
        self.news_due_at = Some(self.next_news_at(now));
    }

    /// Someone who is away gets theirs when they are greeted.
    pub(super) fn send_verdicts(&mut self, now: Time, roll: &RollCall) {
        let mut snapshot = None;
        let status = self.status(now);
        for (id, entrant) in self.entrants.iter_mut().enumerate() {
            let Some(verdict) = self.contest.verdict(id) else { continue };
            if !std::mem::replace(&mut entrant.has_been_sent_verdict, true)
                && let Some(attendee) = roll.attendee(id)
            {
                let snapshot = snapshot
                    .get_or_insert_with(|| NewsSnapshot::new(&self.contest, status.clone(), roll));
                self.effects.push(Effect::Verdict(attendee.player, snapshot.news_for(id), verdict));
            }
        }
    }

    /// Only to those who are heard, or it would pile up for the others.
    pub(super) fn send_news_if_due(&mut self, now: Time, roll: &RollCall) {
        if self.news_due_at.take_if(|due_at| now >= *due_at).is_none() {
            return;
        }
        self.last_news_at = Some(now);
        let snapshot = NewsSnapshot::new(&self.contest, self.status(now), roll);
        for entrant in 0..self.entrants.len() {
            if let Some(attendee) = roll.attendee(entrant).filter(|found| found.is_heard) {
                self.effects.push(Effect::News(attendee.player, snapshot.news_for(entrant)));
            }
        }
    }
}
