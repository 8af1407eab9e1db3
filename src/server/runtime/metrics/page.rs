//! The figures in Prometheus's text format.

use std::{
    collections::BTreeMap,
    fmt::{self, Display, Formatter},
};

use crate::{
    game::Variant,
    protocol::{Farewell, Refusal},
    server::Stats,
};

#[derive(Clone, Default)]
pub(super) struct Page {
    pub stats: Stats,
    pub load: f64,
}

impl Page {
    pub(super) const MEDIA_TYPE: &str = "text/plain; version=0.0.4; charset=utf-8";

    /// Every reason is there from the start, since `rate()` misses the step with which a series
    /// first appears.
    fn refusals(&self) -> BTreeMap<&'static str, u64> {
        let farewells = [
            Farewell::Replaced,
            Farewell::Protocol,
            Farewell::BadName,
            Farewell::BadVariant,
            Farewell::NameTaken,
            Farewell::RoomFull,
            Farewell::RoomVariant(Variant::CLASSIC),
            Farewell::ServerFull,
            Farewell::AddressFull,
            Farewell::SignupClosed,
            Farewell::Kicked,
            Farewell::Banned,
            Farewell::NotHost,
        ];
        let requests =
            (0..=u8::MAX).map(Refusal::from).filter(|why| !matches!(why, Refusal::Other(_)));
        let words = requests.map(Refusal::word).chain(farewells.map(Farewell::word));
        let mut counts: BTreeMap<_, _> = words.chain(["overrun"]).map(|word| (word, 0)).collect();
        counts.extend(&self.stats.refusals);
        counts.insert("busy", self.stats.net.handshakes_refused);
        counts
    }
}

impl Display for Page {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (stats, net) = (&self.stats, &self.stats.net);
        let lag = stats.store_lag.as_secs_f64();
        gauge(f, "connections", "Connections, and handshakes under way.", stats.connections)?;
        gauge(f, "players", "Players who are signed in.", stats.players)?;
        gauge(f, "games", "Games in progress.", stats.games_in_progress())?;
        gauge(f, "store_lag_seconds", "Age of the oldest change that is not yet stored.", lag)?;
        gauge(f, "load_ratio", "Share of the time that the server's thread works.", self.load)?;
        // A gauge, since a packet that was only late is taken off again.
        gauge(f, "packets_lost", "Inbound packets that have not arrived.", net.lost)?;

        counter(
            f,
            "games_aborted_total",
            "Restored games that ended with no result.",
            stats.games_aborted,
        )?;
        counter(
            f,
            "store_stalls_total",
            "Times that play stopped waiting for the store.",
            stats.store_stalls,
        )?;
        counter(
            f,
            "store_failures_total",
            "Writes and flushes that failed.",
            stats.store_failures,
        )?;
        counter(f, "games_finished_total", "Games that have ended.", stats.games_finished)?;
        counter(f, "moves_total", "Moves played.", stats.moves)?;
        counter(f, "pauses_total", "Pauses for an absent player.", stats.pauses)?;
        counter(f, "datagrams_received_total", "Datagrams received.", net.received)?;
        counter(f, "datagrams_sent_total", "Datagrams sent.", net.sent)?;
        counter(f, "datagrams_discarded_total", "Junk, forgeries and repeats.", net.discarded)?;
        counter(f, "resends_total", "Messages sent again after a loss.", net.resends)?;
        counter(f, "early_repeats_total", "Messages repeated ahead of a loss.", net.early_repeats)?;

        describe(f, "round_trip_seconds", "summary", "Round trips to clients.")?;
        writeln!(f, "noughts_round_trip_seconds_sum {}", net.round_trip_total.as_secs_f64())?;
        writeln!(f, "noughts_round_trip_seconds_count {}", net.round_trip_samples)?;

        describe(f, "refusals_total", "counter", "Requests and connections refused, by reason.")?;
        for (reason, count) in self.refusals() {
            writeln!(f, "noughts_refusals_total{{reason=\"{reason}\"}} {count}")?;
        }
        Ok(())
    }
}

fn gauge(f: &mut Formatter<'_>, name: &str, help: &str, value: impl Display) -> fmt::Result {
    describe(f, name, "gauge", help)?;
    writeln!(f, "noughts_{name} {value}")
}

fn counter(f: &mut Formatter<'_>, name: &str, help: &str, value: u64) -> fmt::Result {
    describe(f, name, "counter", help)?;
    writeln!(f, "noughts_{name} {value}")
}

fn describe(f: &mut Formatter<'_>, name: &str, kind: &str, help: &str) -> fmt::Result {
    writeln!(f, "# HELP noughts_{name} {help}\n# TYPE noughts_{name} {kind}")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::protocol::Message;

    #[test]
    fn every_farewell_that_refuses_has_a_series_before_it_is_first_given() {
        let page = Page::default().to_string();
        for farewell in (0..Farewell::TAGS).filter_map(|tag| Farewell::decode(&[tag]).ok()) {
            let refuses =
                !matches!(farewell, Farewell::Quit | Farewell::Absent | Farewell::Shutdown);
            let series = format!("{{reason=\"{}\"}} 0\n", farewell.word());
            assert_eq!(page.contains(&series), refuses, "{farewell:?}");
        }
    }
}
