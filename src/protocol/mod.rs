//! The messages between client and server, and the text that they carry. Uses `game`.
//!
//! Postcard does not describe itself, so every layout here is frozen, down to the order of an enum's
//! variants, which gives their tags. The protocol grows only by new tags at the end, which an old
//! reader skips, and by capability bits. `spec/game.md` is the definition.

mod admin;
mod capabilities;
mod codes;
mod farewell;
mod game_id;
mod hosted;
mod lobby;
mod messages;
mod text;

use bytes::Bytes;
use serde::{Serialize, de::DeserializeOwned};
use smallvec::SmallVec;

pub use admin::{
    ADMIN_TAG, AdminReply, AdminRequest, ArchiveRange, FinishedGame, GameDetails, LadderRow,
    NOTE_BYTES, NOTE_LENGTH, Page, PlayerDetails, ReplyPart, Restriction, ServerStatus,
};
pub use capabilities::Capabilities;
pub use codes::{
    Abort, Activity, ChallengeEnd, Departure, Ending, Part, Refusal, Stage, TournamentFormat,
    Verdict,
};
pub use farewell::Farewell;
pub use game_id::GameId;
pub use hosted::{
    Assignment, BankSettings, EntrantGame, SettingsError, StandingRow, TournamentSettings,
    TournamentStatus,
};
pub use lobby::{LIST_ROWS, LiveGame, PastGame, PastMove, PlayerRow, Subject};
pub use messages::{Cells, MAX_SERVERS, SignIn, ToClient, ToServer, Wish};
pub use text::{CHAT_LENGTH, CHAT_LINES, ChatText, Name, NameError, length, printable};

/// A message that is a tag followed by that tag's fields.
pub trait Message: Serialize + DeserializeOwned {
    /// How many variants there are. Tags from this one up belong to later versions.
    const TAGS: u8;
    /// The published vectors give this as an unknown tag, so no version may ever use it.
    const UNASSIGNED: u8;

    fn encode(&self) -> Bytes {
        // Built on the stack, so that the heap gets one allocation of the right size.
        let bytes = postcard::to_extend(self, SmallVec::<[u8; 64]>::new());
        Bytes::copy_from_slice(&bytes.expect("messages hold nothing that postcard refuses"))
    }

    fn decode(bytes: &[u8]) -> Result<Self, DecodeError> {
        if let Some(&tag) = bytes.first()
            && (tag >= Self::TAGS || tag == Self::UNASSIGNED)
        {
            return Err(DecodeError::UnknownTag(tag));
        }
        match postcard::take_from_bytes(bytes) {
            // No bytes may be left over.
            Ok((message, [])) => Ok(message),
            _ => Err(DecodeError::Malformed),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DecodeError {
    /// From a later version, and to be skipped.
    UnknownTag(u8),
    Malformed,
}
