//! The games of a JSON report, kept in a file as they end. So a long tournament or match takes no more
//! memory than a short one.

use std::{
    fs::File,
    io::{self, BufWriter, Seek, Write},
};

use serde::Serialize;

pub(crate) struct ReportSpool {
    /// The inside of a JSON array.
    games: BufWriter<File>,
    is_empty: bool,
}

impl ReportSpool {
    /// `file` must be empty, and open for reading and writing.
    pub(crate) fn new(file: File) -> Self {
        Self { games: BufWriter::new(file), is_empty: true }
    }

    pub(crate) fn add(&mut self, game: &impl Serialize) -> io::Result<()> {
        if !std::mem::take(&mut self.is_empty) {
            self.games.write_all(b",")?;
        }
        Ok(serde_json::to_writer(&mut self.games, game)?)
    }

    pub(crate) fn flush(&mut self) -> io::Result<()> {
        self.games.flush()
    }

    /// Writes one object: the fields of `summary`, which is a struct, and then `games`. More games may
    /// be added afterwards.
    pub(crate) fn write_report(
        &mut self,
        summary: &impl Serialize,
        mut report: impl Write,
    ) -> io::Result<()> {
        let summary = serde_json::to_string(summary)?;
        let unclosed = summary.strip_suffix('}').expect("a summary is a JSON object");
        self.games.rewind()?;
        write!(report, "{unclosed},\"games\":[")?;
        io::copy(self.games.get_mut(), &mut report)?;
        writeln!(report, "]}}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_report_has_every_game_so_far() {
        let mut spool = ReportSpool::new(tempfile::tempfile().unwrap());
        for (game, games) in ["", "0", "0,1"].into_iter().enumerate() {
            let mut report = Vec::new();
            spool.write_report(&serde_json::json!({ "seed": 7 }), &mut report).unwrap();
            assert_eq!(
                String::from_utf8(report).unwrap(),
                format!("{{\"seed\":7,\"games\":[{games}]}}\n")
            );
            spool.add(&game).unwrap();
        }
    }
}
