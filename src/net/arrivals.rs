//! Which packets have arrived: the replay window, and the loss that its gaps show.

use crate::time::Time;

/// A packet this far behind the largest is dropped, since it may be a replay.
const REPLAY_WINDOW: u32 = u64::BITS;
/// A longer gap is an outage, which repeats sent close together would not have bridged.
const MAX_COUNTED_GAP: u32 = 8;
/// The loss estimate is a moving average over about this many packets.
const AVERAGED_PACKETS: u8 = 64;
/// A new connection assumes a bad link, with the weight of a few packets: repeats cost little for
/// its first seconds, whereas learning the hard way costs a round trip for each loss.
const PRIOR_LOSS: f32 = 0.25;
const PRIOR_WEIGHT: u8 = 16;

/// The loss estimate is kept in two parts, so that people can be shown it without the prior.
pub(super) struct Arrivals {
    /// The largest packet number that has arrived; 0 before any.
    largest: u32,
    largest_at: Time,
    /// Bit `n` is set if packet `largest − n` has arrived.
    seen: u64,
    /// Bit `n` is set if packet `largest − n` was counted as lost.
    counted_lost: u64,
    /// The part of the estimate that comes from gaps.
    loss_from_gaps: f32,
    /// The part that comes from [`PRIOR_LOSS`], which fades with each packet.
    loss_from_prior: f32,
    /// How many packets the average covers so far.
    weight: u8,
}

impl Arrivals {
    pub(super) fn new(now: Time) -> Self {
        Self {
            largest: 0,
            largest_at: now,
            // No packet has the number 0, so it is refused like a repeat.
            seen: 1,
            counted_lost: 0,
            loss_from_gaps: 0.0,
            loss_from_prior: PRIOR_LOSS,
            weight: PRIOR_WEIGHT,
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.largest == 0
    }

    pub(super) fn largest(&self) -> u32 {
        self.largest
    }

    /// When [`Self::largest`] arrived.
    pub(super) fn largest_at(&self) -> Time {
        self.largest_at
    }

    /// False for a packet that has arrived before, or is too old to tell.
    pub(super) fn is_new(&self, number: u32) -> bool {
        match self.largest.checked_sub(number) {
            Some(behind) => behind < REPLAY_WINDOW && !has_bit(self.seen, behind),
            None => true,
        }
    }

    /// Records a new, authentic packet, and returns the change in the number lost.
    ///
    /// Any gap before it is ignored unless `count_as_loss`: packets lost to an outage or a full queue
    /// are no reason to send more repeats.
    pub(super) fn record(&mut self, now: Time, number: u32, count_as_loss: bool) -> i64 {
        if let Some(behind) = self.largest.checked_sub(number) {
            return self.record_late(behind);
        }
        let advance = number - self.largest;
        let gap = advance - 1;
        let lost = if count_as_loss && gap <= MAX_COUNTED_GAP { gap } else { 0 };
        // Bits 1 to `lost`, for the packets just before this one.
        let lost_bits = ((1 << lost) - 1) << 1;
        self.seen = self.seen.unbounded_shl(advance) | 1;
        self.counted_lost = self.counted_lost.unbounded_shl(advance) | lost_bits;
        self.largest = number;
        self.largest_at = now;
        for _ in 0..lost {
            self.add_sample(1.0);
        }
        self.add_sample(0.0);
        lost.into()
    }

    /// A packet that was counted as lost was only reordered, so its share of the average is refunded.
    fn record_late(&mut self, behind: u32) -> i64 {
        self.seen |= 1 << behind;
        if !has_bit(self.counted_lost, behind) {
            return 0;
        }
        // It went in with the weight `gain`, and has faded once for each packet since.
        let gain = self.gain();
        let refund = gain * (1.0 - gain).powi(behind as i32);
        self.loss_from_gaps = (self.loss_from_gaps - refund).max(0.0);
        -1
    }

    /// For when a queue is found on the path. It probably caused the loss so far, and reporting that
    /// loss would bring back the repeats that filled it.
    pub(super) fn forget_loss(&mut self) {
        self.loss_from_gaps = 0.0;
        self.loss_from_prior = 0.0;
        self.counted_lost = 0;
    }

    /// The share of 0 to 1 that the peer is told, and chooses its repeats by.
    pub(super) fn expected_loss(&self) -> f32 {
        self.loss_from_gaps + self.loss_from_prior
    }

    /// The part of [`Self::expected_loss`] that comes from packets that were really lost.
    pub(super) fn proven_loss(&self) -> f32 {
        self.loss_from_gaps
    }

    /// How much of [`PRIOR_LOSS`] is left in the estimate of a receiver that has had this many packets.
    pub(super) fn guess_after(packets: u32) -> f32 {
        let learning = packets.min(u32::from(AVERAGED_PACKETS - PRIOR_WEIGHT));
        let fading = (1.0 - 1.0 / f32::from(AVERAGED_PACKETS)).powf((packets - learning) as f32);
        PRIOR_LOSS * f32::from(PRIOR_WEIGHT) / (f32::from(PRIOR_WEIGHT) + learning as f32) * fading
    }

    /// Whether too few packets have come for the estimate to be trusted.
    pub(super) fn is_young(&self) -> bool {
        self.weight < AVERAGED_PACKETS
    }

    /// The share that was really lost, for people to read.
    pub(super) fn observed_loss(&self) -> f32 {
        let weight_of_real_packets = 1.0 - self.loss_from_prior / PRIOR_LOSS;
        self.loss_from_gaps / weight_of_real_packets.max(f32::EPSILON)
    }

    /// `sample` is 1 for a packet that was lost, and 0 for one that arrived.
    fn add_sample(&mut self, sample: f32) {
        self.weight = AVERAGED_PACKETS.min(self.weight + 1);
        let gain = self.gain();
        self.loss_from_gaps += (sample - self.loss_from_gaps) * gain;
        self.loss_from_prior -= self.loss_from_prior * gain;
    }

    /// The weight of one packet in the average.
    fn gain(&self) -> f32 {
        1.0 / f32::from(self.weight)
    }
}

fn has_bit(bits: u64, index: u32) -> bool {
    (bits >> index) & 1 == 1
}

#[cfg(test)]
mod tests {
    use super::*;

    fn after(numbers: impl IntoIterator<Item = u32>) -> Arrivals {
        let mut arrivals = Arrivals::new(Time::ZERO);
        for number in numbers {
            arrivals.record(Time::ZERO, number, true);
        }
        arrivals
    }

    #[test]
    fn a_packet_is_new_once_and_only_within_the_window() {
        assert!(!after([]).is_new(0));
        let arrivals = after([100, 98]);
        let new = [101, 100, 99, 98, 37, 36].map(|number| arrivals.is_new(number));
        assert_eq!(new, [true, false, true, false, true, false]);
    }

    #[test]
    fn a_new_connection_expects_loss_that_it_does_not_show_to_people() {
        let arrivals = after(1..=16);
        assert!((arrivals.expected_loss() - PRIOR_LOSS / 2.0).abs() < 1e-6);
        assert_eq!(arrivals.observed_loss(), 0.0);
        assert!(after(1..=400).expected_loss() < 0.001);
    }

    #[test]
    fn a_sender_can_work_out_what_is_left_of_its_peer_s_guess() {
        for packets in [1, 48, 49, 300] {
            let guess = after(1..=packets).expected_loss();
            assert!((Arrivals::guess_after(packets) - guess).abs() < 1e-5, "{packets}");
        }
    }

    #[test]
    fn the_estimate_settles_on_the_share_lost() {
        let arrivals = after((1..=1005).filter(|number| number % 10 != 0));
        assert!((arrivals.expected_loss() - 0.1).abs() < 0.01);
        assert!((arrivals.observed_loss() - 0.1).abs() < 0.01);
    }

    #[test]
    fn a_reordered_packet_is_refunded() {
        let mut arrivals = after(1..=100);
        assert_eq!(arrivals.record(Time::ZERO, 102, true), 1);
        assert!(arrivals.observed_loss() > 0.01);
        assert_eq!(arrivals.record(Time::ZERO, 101, true), -1);
        assert!(arrivals.observed_loss() < 1e-6);
    }

    #[test]
    fn an_outage_or_an_excused_gap_is_no_loss() {
        assert_eq!(after([1]).record(Time::ZERO, 2 + MAX_COUNTED_GAP, true), 8);
        assert_eq!(after([1]).record(Time::ZERO, 3 + MAX_COUNTED_GAP, true), 0);
        let mut excused = after([1]);
        assert_eq!(excused.record(Time::ZERO, 3, false), 0);
        assert_eq!(excused.record(Time::ZERO, 2, true), 0, "so there is nothing to refund");
    }

    #[test]
    fn forgetting_the_loss_keeps_the_replay_window() {
        let mut arrivals = after([1, 5]);
        arrivals.forget_loss();
        assert_eq!(arrivals.expected_loss(), 0.0);
        assert!(!arrivals.is_new(5));
    }
}
