//! The claims that this server has, wants and is done with.

use std::collections::{HashMap, HashSet};

use crate::server::{ids::Epoch, store::Claim};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Owner {
    Here,
    Elsewhere(Epoch),
}

#[derive(Default)]
pub struct Claims {
    held: HashSet<Claim>,
    /// Held claims that may no longer be needed.
    to_review: Vec<Claim>,
    /// For the next commit, in order and as a set.
    asked: Vec<Claim>,
    is_asked: HashSet<Claim>,
    released: Vec<Claim>,
    /// The database's latest answers. They are soon out of date, so they are kept only while the
    /// requests that waited for them are taken up.
    elsewhere: HashMap<Claim, Epoch>,
}

impl Claims {
    /// `None` if the database has to be asked.
    pub fn owner(&self, claim: &Claim) -> Option<Owner> {
        let elsewhere = || self.elsewhere.get(claim).copied().map(Owner::Elsewhere);
        self.held.contains(claim).then_some(Owner::Here).or_else(elsewhere)
    }

    /// Asks for the claim in the next commit. If this server holds it already, it is not released
    /// before the answer comes.
    pub fn ask(&mut self, claim: Claim) {
        if self.is_asked.insert(claim.clone()) {
            self.asked.push(claim);
        }
    }

    pub fn ask_unless_held(&mut self, claims: impl Iterator<Item = Claim>) {
        for claim in claims {
            if !self.held.contains(&claim) {
                self.ask(claim);
            }
        }
    }

    pub fn mark_for_review(&mut self, claims: impl IntoIterator<Item = Claim>) {
        self.to_review.extend(claims.into_iter().filter(|claim| self.held.contains(claim)));
    }

    /// Marks for review every claim that passes `is_unused`, in an order that a simulation can replay.
    pub fn sweep(&mut self, is_unused: impl Fn(&Claim) -> bool) {
        let mut unused: Vec<_> =
            self.held.iter().filter(|claim| is_unused(claim)).cloned().collect();
        unused.sort_by_cached_key(Claim::to_string);
        self.to_review.extend(unused);
    }

    /// No commit may be under way, since its answer could grant what this has released.
    pub fn release_unneeded(&mut self, is_needed: impl Fn(&Claim) -> bool) {
        for claim in std::mem::take(&mut self.to_review) {
            if self.is_asked.contains(&claim) {
                // Its answer marks it for review again.
            } else if !is_needed(&claim) {
                self.released.extend(self.held.take(&claim));
            } else if let Claim::Pool(_) = claim {
                // No event reports that a pool has emptied, so it is checked again next time. A
                // server holds few pools.
                self.to_review.push(claim);
            }
        }
    }

    pub fn has_changes(&self) -> bool {
        !self.asked.is_empty() || !self.released.is_empty()
    }

    /// The releases and the claims for a commit.
    pub fn take_changes(&mut self) -> (Vec<Claim>, Vec<Claim>) {
        self.is_asked.clear();
        (std::mem::take(&mut self.released), std::mem::take(&mut self.asked))
    }

    /// Whatever is granted is released again, unless something has come to need it by then.
    pub fn handle_answers(&mut self, me: Epoch, claims: &[Claim], owners: &[Option<Epoch>]) {
        for (claim, owner) in claims.iter().zip(owners) {
            match *owner {
                Some(owner) if owner == me => {
                    self.held.insert(claim.clone());
                    self.to_review.push(claim.clone());
                }
                Some(owner) => drop(self.elsewhere.insert(claim.clone(), owner)),
                None => {}
            }
        }
    }

    pub fn forget_answers(&mut self) {
        self.elsewhere.clear();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const ME: Epoch = Epoch(1);

    fn granted(claims: &mut Claims, claim: &Claim) {
        claims.ask(claim.clone());
        let (_, asked) = claims.take_changes();
        claims.handle_answers(ME, &asked, &[Some(ME)]);
    }

    #[test]
    fn a_grant_that_nothing_has_come_to_need_is_released_with_the_next_commit() {
        let mut claims = Claims::default();
        granted(&mut claims, &Claim::Rulings);
        claims.release_unneeded(|_| false);
        assert_eq!(claims.take_changes(), (vec![Claim::Rulings], vec![]));
        assert_eq!(claims.owner(&Claim::Rulings), None);
    }

    /// Otherwise a request that needs two claims could get each in turn for ever.
    #[test]
    fn a_claim_that_is_asked_for_again_is_not_released_meanwhile() {
        let mut claims = Claims::default();
        granted(&mut claims, &Claim::Rulings);
        claims.ask(Claim::Rulings);
        claims.release_unneeded(|_| false);
        assert_eq!(claims.owner(&Claim::Rulings), Some(Owner::Here));
    }
}
