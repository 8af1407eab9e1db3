//! Who waits for what: a pool for each variant, each private room and each tournament. Uses `table`
//! only to book one.

mod pool;

use std::{collections::VecDeque, sync::Arc};

use rand::seq::SliceRandom;
use slotmap::{SecondaryMap, SlotMap};
use smallvec::SmallVec;

use self::pool::{Activity, Member, Pool, Venue};
use super::{
    ids::{PlayerId, PoolId, TournamentId},
    table::{Booking, Terms},
};
use crate::{
    game::Variant,
    id_index::IdIndex,
    net::Rng,
    protocol::{Farewell, Name, Wish},
    time::Time,
};

#[derive(Debug, PartialEq, Eq)]
pub enum Effect {
    /// They have begun to wait for a game.
    Waiting(PlayerId),
    Matched(Booking),
    /// They are ready to play, in a pool whose games a tournament arranges.
    Enter(PlayerId),
    EnterHosted(PlayerId, TournamentId),
    /// Others took over their room while they were silent.
    Displaced(PlayerId, Farewell),
    /// A room has opened, changed its variant or closed. `None` means that there is no such room.
    RoomChanged {
        code: Arc<str>,
        from: Option<Variant>,
        to: Option<Variant>,
    },
}

/// What a player asks to play.
#[derive(Clone, Copy, Debug, Default)]
pub struct Seek<'a> {
    pub wish: Wish,
    /// As it was typed, and not yet checked.
    pub room: Option<&'a str>,
    /// Set if `room` is a hosted tournament's code, with what that plays.
    pub tournament: Option<(TournamentId, Variant)>,
}

/// A place that is held in a pool. It must be given to [`Lobby::join`].
#[must_use]
#[derive(Debug)]
pub struct Reservation(PoolId);

pub struct Lobby {
    rng: Rng,
    terms: Terms,
    /// If set, everyone joins the tournament, which plays this, whatever they ask for.
    tournament: Option<Variant>,
    pools: SlotMap<PoolId, Pool>,
    by_venue: IdIndex<PoolId>,
    members: SecondaryMap<PlayerId, Member>,
    /// Rooms from before a restart, which stay open until this time even with nobody in them.
    restored: Option<(Time, Vec<PoolId>)>,
    effects: VecDeque<Effect>,
}

impl Lobby {
    /// `terms` are those of the games that it arranges itself.
    pub fn new(terms: Terms, tournament: Option<Variant>, rng: Rng) -> Self {
        Self {
            rng,
            terms,
            tournament,
            pools: SlotMap::with_key(),
            by_venue: IdIndex::default(),
            members: SecondaryMap::new(),
            restored: None,
            effects: VecDeque::new(),
        }
    }

    /// Holds a place for a sign-in or a `Seek`. It may open the pool, or change the variant of a room
    /// where nobody else holds a place. `player` is set if they are signed in already,
    /// so that their own old place does not count against them.
    pub fn reserve(
        &mut self,
        seek: Seek,
        player: Option<PlayerId>,
    ) -> Result<Reservation, Farewell> {
        let wished =
            seek.wish.with_defaults_from(Variant::CLASSIC).map_err(|_| Farewell::BadVariant);
        let (venue, variant) = match (self.tournament, seek.tournament, seek.room) {
            (Some(variant), ..) => (Venue::Tournament, Ok(variant)),
            (None, Some((id, variant)), _) => (Venue::Hosted(id), Ok(variant)),
            (None, None, None) => (Venue::Open(wished?), wished),
            (None, None, Some(code)) => {
                let code: Name = code.parse().map_err(|_| Farewell::BadName)?;
                (Venue::Room(code.folded().clone()), wished)
            }
        };
        let Some(id) = self.pool_at(&venue) else {
            self.report_room(&venue, None, Some(variant?));
            let id = self.open_pool(venue, variant?);
            return Ok(self.hold(id));
        };
        if let Venue::Room(_) = venue {
            let member = player.map(|player| &self.members[player]);
            let has_a_place =
                member.is_some_and(|member| member.pool == id && member.holds_a_place());
            let room = &mut self.pools[id];
            let others = room.places_taken - u32::from(has_a_place);
            let agrees = seek.wish.with_defaults_from(room.variant) == Ok(room.variant);
            if others >= room.variant.players().into() {
                return Err(Farewell::RoomFull);
            } else if !agrees && others > 0 {
                return Err(Farewell::RoomVariant(room.variant));
            } else if !agrees {
                let from = std::mem::replace(&mut room.variant, variant?);
                self.report_room(&venue, Some(from), variant.ok());
            }
        }
        Ok(self.hold(id))
    }

    /// For a player who is going back to a table, and so is let in whatever their flags. They stay in
    /// their tournament, and leave their room only for one. Otherwise their new flags choose their next
    /// game, if they can be met.
    pub fn reserve_for_seated(&mut self, seek: Option<Seek>, player: PlayerId) -> Reservation {
        let current = self.members[player].pool;
        let may_move = |seek: &Seek| match self.pools[current].venue {
            Venue::Hosted(_) => false,
            Venue::Room(_) => seek.tournament.is_some(),
            Venue::Open(_) | Venue::Tournament => true,
        };
        let elsewhere =
            seek.filter(may_move).and_then(|seek| self.reserve(seek, Some(player)).ok());
        elsewhere.unwrap_or_else(|| self.hold(current))
    }

    /// Replaces any place that the player had. They do not seek a game until [`Self::seek`].
    pub fn join(&mut self, player: PlayerId, Reservation(pool): Reservation) {
        let playing = self.members.get(player).filter(|old| old.activity == Activity::Playing);
        let activity = playing.map_or(Activity::Idle, |old| old.activity);
        // Someone who signs in again during a challenge does not get their room's place back by it.
        let stays_out = playing.is_some_and(|old| old.pool == pool && old.has_given_up_place);
        self.leave(player);
        let variant = self.pools[pool].variant;
        let member = Member { pool, variant, activity, is_heard: true, has_given_up_place: false };
        self.members.insert(player, member);
        self.update(player, |member| member.has_given_up_place = stays_out);
    }

    pub fn leave(&mut self, player: PlayerId) {
        let Some(member) = self.members.remove(player) else { return };
        let pool = &mut self.pools[member.pool];
        pool.queue.retain(|&mut other| other != player);
        pool.places_taken -= u32::from(member.holds_a_place());
        self.release(member.pool);
    }

    /// Reopens the rooms that an earlier run had, so that whoever is back first finds theirs as it was.
    pub fn restore_rooms(&mut self, rooms: Vec<(Arc<str>, Variant)>, until: Time) {
        let mut pools = self.restored.take().map(|(_, pools)| pools).unwrap_or_default();
        for (code, variant) in rooms {
            let venue = Venue::Room(code);
            let pool = self.pool_at(&venue).unwrap_or_else(|| self.open_pool(venue, variant));
            self.pools[pool].members += 1;
            pools.push(pool);
        }
        self.restored = (!pools.is_empty()).then_some((until, pools));
    }

    /// For a player whom a restored game is waiting for.
    pub fn restore_member(
        &mut self,
        player: PlayerId,
        variant: Variant,
        room: Option<Arc<str>>,
        tournament: Option<TournamentId>,
        is_playing: bool,
    ) {
        let venue =
            tournament.map(Venue::Hosted).or(room.map(Venue::Room)).unwrap_or(Venue::Open(variant));
        let pool = self.pool_at(&venue).unwrap_or_else(|| self.open_pool(venue, variant));
        let reservation = self.hold(pool);
        self.join(player, reservation);
        let activity = if is_playing { Activity::Playing } else { Activity::Idle };
        self.update(player, |member| (member.activity, member.is_heard) = (activity, false));
    }

    pub fn handle_timeout(&mut self, now: Time) {
        if let Some((_, pools)) = self.restored.take_if(|(until, _)| now >= *until) {
            pools.into_iter().for_each(|pool| self.release(pool));
        }
    }

    pub fn poll_timeout(&self) -> Option<Time> {
        self.restored.as_ref().map(|&(until, _)| until)
    }

    /// Asking twice changes nothing.
    pub fn seek(&mut self, player: PlayerId) {
        if self.members[player].activity != Activity::Seeking {
            self.update(player, |member| {
                member.activity = Activity::Seeking;
                member.has_given_up_place = false;
            });
            self.effects.push_back(Effect::Waiting(player));
            self.effects
                .extend(self.tournament_of(player).map(|id| Effect::EnterHosted(player, id)));
            self.enqueue_if_ready(player);
        }
    }

    pub fn handle_seated(&mut self, player: PlayerId) {
        self.update(player, |member| member.activity = Activity::Playing);
        self.dequeue(player);
    }

    /// They stop waiting, and give up their place in a room. They still belong to its pool.
    pub fn rest(&mut self, player: PlayerId) {
        self.update(player, |member| {
            member.activity = Activity::Idle;
            member.has_given_up_place = true;
        });
        self.dequeue(player);
    }

    /// Whether someone who has given up their place in a room can have it back.
    pub fn check_place(&self, player: PlayerId) -> Result<(), Farewell> {
        let member = &self.members[player];
        let pool = &self.pools[member.pool];
        if pool.venue.room().is_none() || member.holds_a_place() {
            Ok(())
        } else if pool.places_taken >= pool.variant.players().into() {
            Err(Farewell::RoomFull)
        } else if pool.variant != member.variant {
            Err(Farewell::RoomVariant(pool.variant))
        } else {
            Ok(())
        }
    }

    pub fn handle_out_of_game(&mut self, player: PlayerId) {
        if self.members[player].activity == Activity::Playing {
            self.update(player, |member| member.activity = Activity::Idle);
        }
    }

    /// A player who cannot be heard is not matched, since their game would begin with a pause.
    pub fn handle_silent(&mut self, player: PlayerId) {
        if self.members.contains_key(player) {
            self.update(player, |member| member.is_heard = false);
            self.dequeue(player);
        }
    }

    /// Returns false if others have taken over their room meanwhile, so that they are turned away.
    pub fn handle_heard(&mut self, player: PlayerId) -> bool {
        let Member { has_given_up_place, is_heard, .. } = self.members[player];
        match self.check_place(player) {
            _ if is_heard => {}
            Err(why) if !has_given_up_place => {
                self.effects.push_back(Effect::Displaced(player, why));
                return false;
            }
            _ => {
                self.update(player, |member| member.is_heard = true);
                self.enqueue_if_ready(player);
            }
        }
        true
    }

    pub fn poll_effect(&mut self) -> Option<Effect> {
        self.effects.pop_front()
    }

    /// What the player's next game will be.
    pub fn variant_for(&self, player: PlayerId) -> Variant {
        self.pools[self.members[player].pool].variant
    }

    /// The folded code of the room that they belong to.
    pub fn room_of(&self, player: PlayerId) -> Option<&Arc<str>> {
        self.pools[self.members[player].pool].venue.room()
    }

    /// The hosted tournament that they have as their room. `None` too if they belong nowhere yet.
    pub fn tournament_of(&self, player: PlayerId) -> Option<TournamentId> {
        match self.pools[self.members.get(player)?.pool].venue {
            Venue::Hosted(id) => Some(id),
            _ => None,
        }
    }

    /// Whether a room has this code, not counting members who have sent `Idle`. Entrants of a
    /// tournament that a restart has lost end up so, and their host will want to create it again.
    pub fn has_room(&self, folded_code: &Arc<str>) -> bool {
        self.pool_at(&Venue::Room(folded_code.clone())).is_some_and(|pool| {
            let rests = |member: &&Member| member.pool == pool && member.has_given_up_place;
            self.members.values().filter(rests).count() < self.pools[pool].members as usize
        })
    }

    /// The folded codes of all rooms, even those whose members are idle.
    pub fn room_codes(&self) -> impl Iterator<Item = &Arc<str>> {
        self.pools.values().filter_map(|pool| pool.venue.room())
    }

    pub fn has_room_code(&self, folded_code: &Arc<str>) -> bool {
        self.pool_at(&Venue::Room(folded_code.clone())).is_some()
    }

    /// Those who wait for anybody to play this with, in order of arrival.
    pub fn open_queue(&self, variant: Variant) -> &[PlayerId] {
        self.pool_at(&Venue::Open(variant)).map_or(&[], |pool| &self.pools[pool].queue)
    }

    /// Each such queue's variant and first player.
    pub fn heads_of_open_queues(&self) -> impl Iterator<Item = (Variant, PlayerId)> {
        let open = self.pools.values().filter(|pool| matches!(pool.venue, Venue::Open(_)));
        open.filter_map(|pool| Some((pool.variant, *pool.queue.first()?)))
    }

    pub fn is_seeking(&self, player: PlayerId) -> bool {
        self.members[player].activity == Activity::Seeking
    }

    pub fn pool_count(&self) -> usize {
        self.pools.len()
    }

    fn pool_at(&self, venue: &Venue) -> Option<PoolId> {
        self.by_venue.find(venue, |id| &self.pools[id].venue)
    }

    fn open_pool(&mut self, venue: Venue, variant: Variant) -> PoolId {
        let pool = Pool { venue, variant, members: 0, places_taken: 0, queue: SmallVec::new() };
        let id = self.pools.insert(pool);
        self.by_venue.insert(id, |id| &self.pools[id].venue);
        id
    }

    /// Takes one member off a pool, and closes it after the last.
    fn release(&mut self, id: PoolId) {
        self.pools[id].members -= 1;
        if self.pools[id].members == 0
            && let Some(pool) = self.pools.remove(id)
        {
            self.by_venue.remove(id, &pool.venue);
            self.report_room(&pool.venue, Some(pool.variant), None);
        }
    }

    fn report_room(&mut self, venue: &Venue, from: Option<Variant>, to: Option<Variant>) {
        self.effects.extend(venue.room().map(|code| Effect::RoomChanged {
            code: code.clone(),
            from,
            to,
        }));
    }

    fn hold(&mut self, pool: PoolId) -> Reservation {
        self.pools[pool].members += 1;
        self.pools[pool].places_taken += 1;
        Reservation(pool)
    }

    /// Changes a member, and keeps the count of places right.
    fn update(&mut self, player: PlayerId, change: impl FnOnce(&mut Member)) {
        let member = &mut self.members[player];
        let places_taken = &mut self.pools[member.pool].places_taken;
        *places_taken -= u32::from(member.holds_a_place());
        change(member);
        *places_taken += u32::from(member.holds_a_place());
    }

    fn dequeue(&mut self, player: PlayerId) {
        self.pools[self.members[player].pool].queue.retain(|&mut other| other != player);
    }

    fn enqueue_if_ready(&mut self, player: PlayerId) {
        let Member { pool, activity: Activity::Seeking, is_heard: true, .. } = self.members[player]
        else {
            return;
        };
        let pool = &mut self.pools[pool];
        match pool.venue {
            Venue::Tournament => return self.effects.push_back(Effect::Enter(player)),
            Venue::Hosted(_) => return,
            Venue::Open(_) | Venue::Room(_) => pool.queue.push(player),
        }
        if pool.queue.len() == usize::from(pool.variant.players()) {
            let mut players = std::mem::take(&mut pool.queue).into_vec();
            players.shuffle(&mut self.rng);
            let (variant, terms) = (pool.variant, self.terms);
            let booking = Booking {
                players,
                variant,
                opening: Vec::new(),
                terms,
                room: pool.venue.room().cloned(),
            };
            self.effects.push_back(Effect::Matched(booking));
        }
    }
}

#[cfg(test)]
mod tests;
