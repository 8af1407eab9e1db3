//! The features that came after the first release. A client lists those that it understands when it
//! signs in, and the server's welcome says which of them it will use.

/// A set of features, one bit each. Unknown bits are ignored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Capabilities(pub u32);

impl Capabilities {
    /// `SignUp`, `Bye`, `Standing`, `Away` and `Recap`, and the reasons for a `Left` beyond `Resigned`.
    pub const DETAILS: Self = Self(1);
    /// `Keeping`.
    pub const RESTARTS: Self = Self(2);
    /// `Banks`, the ending `Time` and the refusal `OutOfTime`.
    pub const BANKS: Self = Self(4);
    /// Seeks, lists, watching, the archive, challenges and draw offers.
    pub const LOBBY: Self = Self(8);
    /// The list of hosted tournaments, an entrant's news, and standings.
    pub const HOSTED: Self = Self(16);
    /// `Renamed`, the refusal `Muted`, and the farewells `Kicked` and `Banned`.
    pub const MODERATION: Self = Self(32);
    /// `Servers` and `Redirect`.
    pub const CLUSTER: Self = Self(64);
    /// All that this version knows.
    pub const ALL: Self = Self(
        Self::DETAILS.0
            | Self::RESTARTS.0
            | Self::BANKS.0
            | Self::LOBBY.0
            | Self::HOSTED.0
            | Self::MODERATION.0
            | Self::CLUSTER.0,
    );

    pub fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }

    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    pub fn shared_with(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}
