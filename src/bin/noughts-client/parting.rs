//! What the program says as it ends.

use noughts::cli::{self, Failure};

/// Kept until the screen has closed: what is printed while the terminal UI is up vanishes with it.
#[derive(Default)]
#[must_use]
pub struct Parting {
    /// A sentence for each game that was left unfinished.
    pub how_to_resume: Vec<String>,
    pub failure: Option<Failure>,
}

impl Parting {
    /// Prints how to resume. The failure is left for `main` to report.
    pub fn tell(self) -> Result<(), Failure> {
        self.how_to_resume.into_iter().for_each(cli::say);
        self.failure.map_or(Ok(()), Err)
    }
}
