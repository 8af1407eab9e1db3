//! What only one server of a cluster may have at a time.

use std::{fmt, sync::Arc};

use crate::game::Variant;

/// Names and codes are folded. The database keeps each as the text that `Display` gives.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Claim {
    /// Whoever has it is signed in there, or has a game or a result waiting there.
    Name(Arc<str>),
    /// Of a room or a tournament, whose players all go to that server.
    Code(Arc<str>),
    /// Beside its `Code`, this says that the code is a tournament's and so no secret.
    Tournament(Arc<str>),
    /// Those who have found nobody to play this with on their own server go to that one.
    Pool(Variant),
    /// The right to change the host's rulings.
    Rulings,
}

impl fmt::Display for Claim {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Name(name) => write!(f, "name {name}"),
            Self::Code(code) => write!(f, "code {code}"),
            Self::Tournament(code) => write!(f, "tournament {code}"),
            Self::Pool(v) => write!(f, "pool {} {} {}", v.size(), v.players(), v.rule()),
            Self::Rulings => write!(f, "rulings"),
        }
    }
}
