//! Challenges that are open: each player has made at most one, and may have received several.

use std::{
    collections::{BTreeSet, HashMap, VecDeque},
    time::Duration,
};

use rand::seq::SliceRandom;

use super::{
    ids::PlayerId,
    table::{Booking, Terms},
};
use crate::{
    game::Variant,
    net::Rng,
    protocol::{ChallengeEnd, Name, Refusal},
    time::{Time, secs},
};

pub const LAPSE_TIME: Duration = secs(60);
const MAX_RECEIVED: usize = 8;

/// With the name, since the other side is told of a challenge's end even after this player has gone.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Party {
    pub player: PlayerId,
    pub name: Name,
}

/// For one side of a challenge.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct News {
    pub other: Name,
    pub is_yours: bool,
    pub status: Status,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Open(Variant),
    Over(ChallengeEnd),
}

#[derive(Debug, PartialEq, Eq)]
pub enum Effect {
    Tell(PlayerId, News),
    /// The players leave whatever they were doing, and sit down at this table.
    Book(Booking),
}

struct Challenge {
    from: Party,
    to: Party,
    variant: Variant,
    lapses_at: Time,
}

pub struct Challenges {
    rng: Rng,
    terms: Terms,
    by_challenger: HashMap<PlayerId, Challenge>,
    /// The challengers of each player who has any.
    received: HashMap<PlayerId, Vec<PlayerId>>,
    lapses: BTreeSet<(Time, PlayerId)>,
    effects: VecDeque<Effect>,
}

impl Challenges {
    pub fn new(terms: Terms, rng: Rng) -> Self {
        let (received, lapses) = (HashMap::new(), BTreeSet::new());
        Self {
            rng,
            terms,
            by_challenger: HashMap::new(),
            received,
            lapses,
            effects: VecDeque::new(),
        }
    }

    pub fn is_open(&self, from: PlayerId, to: PlayerId) -> bool {
        self.challengers_of(to).any(|challenger| challenger == from)
    }

    /// Whether they have made or received any.
    pub fn involve(&self, player: PlayerId) -> bool {
        self.by_challenger.contains_key(&player) || self.received.contains_key(&player)
    }

    /// Two that cross start one game, so challenging one's challenger accepts.
    pub fn challenge(
        &mut self,
        now: Time,
        from: Party,
        to: Party,
        variant: Variant,
    ) -> Result<(), Refusal> {
        if self.is_open(to.player, from.player) {
            return self.accept(from.player, to.player);
        }
        if self.challengers_of(to.player).filter(|&other| other != from.player).count()
            >= MAX_RECEIVED
        {
            return Err(Refusal::TooFast);
        }
        self.withdraw_own(from.player);
        let challenge = Challenge { from, to, variant, lapses_at: now + LAPSE_TIME };
        self.tell_both(&challenge, Status::Open(variant));
        self.received.entry(challenge.to.player).or_default().push(challenge.from.player);
        self.lapses.insert((challenge.lapses_at, challenge.from.player));
        self.by_challenger.insert(challenge.from.player, challenge);
        Ok(())
    }

    pub fn accept(&mut self, player: PlayerId, challenger: PlayerId) -> Result<(), Refusal> {
        let variant = self.answer(player, challenger, ChallengeEnd::Accepted)?;
        // Here, so that the news of it comes ahead of the game.
        self.withdraw_own(player);
        let mut players = vec![challenger, player];
        players.shuffle(&mut self.rng);
        let booking =
            Booking { players, variant, opening: Vec::new(), terms: self.terms, room: None };
        self.effects.push_back(Effect::Book(booking));
        Ok(())
    }

    pub fn decline(&mut self, player: PlayerId, challenger: PlayerId) -> Result<(), Refusal> {
        self.answer(player, challenger, ChallengeEnd::Declined).map(drop)
    }

    pub fn withdraw_own(&mut self, player: PlayerId) {
        self.close(player, ChallengeEnd::Withdrawn);
    }

    /// Their own, and those that they have received.
    pub fn withdraw_all(&mut self, player: PlayerId) {
        for challenger in self.challengers_of(player).chain([player]).collect::<Vec<_>>() {
            self.withdraw_own(challenger);
        }
    }

    /// Their connection has closed, so only the other sides are told.
    pub fn handle_disconnected(&mut self, player: PlayerId) {
        self.withdraw_all(player);
        self.effects.retain(|effect| !matches!(effect, Effect::Tell(to, _) if *to == player));
    }

    pub fn handle_timeout(&mut self, now: Time) {
        while let Some(&(_, challenger)) = self.lapses.first().filter(|&&(at, _)| at <= now) {
            self.close(challenger, ChallengeEnd::Lapsed);
        }
    }

    pub fn poll_timeout(&self) -> Option<Time> {
        self.lapses.first().map(|&(at, _)| at)
    }

    pub fn poll_effect(&mut self) -> Option<Effect> {
        self.effects.pop_front()
    }

    fn challengers_of(&self, player: PlayerId) -> impl Iterator<Item = PlayerId> {
        self.received.get(&player).into_iter().flatten().copied()
    }

    fn answer(
        &mut self,
        player: PlayerId,
        challenger: PlayerId,
        how: ChallengeEnd,
    ) -> Result<Variant, Refusal> {
        let is_open = self.is_open(challenger, player);
        is_open.then(|| self.close(challenger, how)).flatten().ok_or(Refusal::NoPlayer)
    }

    fn close(&mut self, challenger: PlayerId, how: ChallengeEnd) -> Option<Variant> {
        let challenge = self.by_challenger.remove(&challenger)?;
        let others: Vec<_> =
            self.challengers_of(challenge.to.player).filter(|&other| other != challenger).collect();
        match others.is_empty() {
            true => self.received.remove(&challenge.to.player),
            false => self.received.insert(challenge.to.player, others),
        };
        self.lapses.remove(&(challenge.lapses_at, challenger));
        self.tell_both(&challenge, Status::Over(how));
        Some(challenge.variant)
    }

    fn tell_both(&mut self, Challenge { from, to, .. }: &Challenge, status: Status) {
        for (party, other, is_yours) in [(from, to, true), (to, from, false)] {
            let news = News { other: other.name.clone(), is_yours, status };
            self.effects.push_back(Effect::Tell(party.player, news));
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;
    use slotmap::SlotMap;

    use super::*;

    fn with_parties<const N: usize>() -> (Challenges, [Party; N]) {
        let mut ids = SlotMap::with_key();
        let party = |number: usize| Party {
            player: ids.insert(()),
            name: number.to_string().parse().unwrap(),
        };
        (Challenges::new(Terms::strict(None), Rng::seed_from_u64(1)), std::array::from_fn(party))
    }

    fn challenge(challenges: &mut Challenges, from: &Party, to: &Party) -> Result<(), Refusal> {
        challenges.challenge(Time::ZERO, from.clone(), to.clone(), Variant::CLASSIC)
    }

    #[test]
    fn two_that_cross_book_one_table_and_leave_nothing_open() {
        let (mut challenges, [a, b]) = with_parties();
        challenge(&mut challenges, &a, &b).unwrap();
        challenge(&mut challenges, &b, &a).unwrap();
        let bookings = challenges.effects.iter().filter(|effect| matches!(effect, Effect::Book(_)));
        assert_eq!((bookings.count(), challenges.poll_timeout()), (1, None));
    }

    #[test]
    fn only_the_one_who_was_challenged_can_answer_and_only_until_it_lapses() {
        let (mut challenges, [a, b, c]) = with_parties();
        challenge(&mut challenges, &a, &b).unwrap();
        assert_eq!(challenges.accept(c.player, a.player), Err(Refusal::NoPlayer));
        challenges.handle_timeout(Time::ZERO + LAPSE_TIME);
        assert_eq!(challenges.accept(b.player, a.player), Err(Refusal::NoPlayer));
    }

    #[test]
    fn a_ninth_challenger_is_refused_and_all_are_withdrawn_when_their_target_leaves() {
        let (mut challenges, [others @ .., target]) = with_parties::<10>();
        let accepted =
            others.iter().filter(|other| challenge(&mut challenges, other, &target).is_ok());
        assert_eq!(accepted.count(), MAX_RECEIVED);
        challenges.handle_disconnected(target.player);
        assert!(challenges.by_challenger.is_empty() && challenges.received.is_empty());
    }
}
