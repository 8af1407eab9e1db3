//! What people type: names, room codes and chat.

use std::{fmt, str::FromStr, sync::Arc};

use serde::{Deserialize, Serialize};
use unicase::UniCase;
use unicode_normalization::UnicodeNormalization;
use unicode_properties::{GeneralCategory, UnicodeGeneralCategory};
use unicode_segmentation::UnicodeSegmentation;

use super::Refusal;

/// In characters as [`length`] counts them, like [`CHAT_LENGTH`].
const NAME_LENGTH: usize = 20;
pub const CHAT_LENGTH: usize = 20;
/// One character can carry any number of accents, so bytes have a limit of their own.
const CHAT_BYTES: usize = 512;
/// How many lines of chat a table keeps and a client shows.
pub const CHAT_LINES: usize = 10;

/// Characters as a person counts them, which Unicode calls grapheme clusters.
pub fn length(text: &str) -> usize {
    text.graphemes(true).count()
}

/// `text` with nothing that could end a line, drive a terminal or reorder the text around it.
pub fn printable(text: &str) -> String {
    const LINE_SEPARATOR: char = '\u{2028}';
    const PARAGRAPH_SEPARATOR: char = '\u{2029}';
    let breaks = |c: char| c.is_control() || matches!(c, LINE_SEPARATOR | PARAGRAPH_SEPARATOR);
    text.chars().filter(|&c| !is_bidi_control(c)).map(|c| if breaks(c) { ' ' } else { c }).collect()
}

/// The marks, embeddings, overrides and isolates that set the direction of text.
fn is_bidi_control(c: char) -> bool {
    matches!(c, '\u{61C}' | '\u{200E}' | '\u{200F}' | '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
}

/// Joiners and selectors. Persian, Indic scripts and emoji need them, but they have no shape of their
/// own, so they must not make two names differ.
fn is_joiner_or_selector(c: char) -> bool {
    matches!(
        c,
        '\u{34F}' | '\u{17B4}' | '\u{17B5}' | '\u{180B}'..='\u{180F}' | '\u{200C}' | '\u{200D}'
    ) || matches!(c, '\u{FE00}'..='\u{FE0F}' | '\u{E0020}'..='\u{E007F}' | '\u{E0100}'..='\u{E01EF}')
}

/// White space, and the Hangul fillers and empty Braille pattern, which look like it.
fn is_blank(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{115F}' | '\u{1160}' | '\u{2800}' | '\u{3164}' | '\u{FFA0}')
}

/// A player's name or a room's code: shown as typed, and compared by NFKC and case folding.
///
/// Its serde form is for what a server stores, and keeps the folding, which a later Unicode might do
/// otherwise. It is not checked, so a message carries a name as a string.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Name {
    shown: Arc<str>,
    folded: Arc<str>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NameError {
    #[error("it must have 1 to 20 characters, within 128 bytes")]
    Length,
    #[error("it must have no spaces (try _ or - instead)")]
    Space,
    #[error("it has the control, invisible or unassigned character U+{:04X}; type it again without", *.0 as u32)]
    Character(char),
}

impl Name {
    pub const MAX_BYTES: usize = 128;

    /// As it was typed.
    pub fn shown(&self) -> &Arc<str> {
        &self.shown
    }

    /// Equal for two names exactly when they are the same name.
    pub fn folded(&self) -> &Arc<str> {
        &self.folded
    }

    /// Whether `text` is this name, perhaps in another letter case or form.
    pub fn matches(&self, text: &str) -> bool {
        Self::fold(text) == *self.folded
    }

    /// What is left of `text` when case and form are set aside: Unicode's compatibility caseless
    /// match (D146), composed again to be shorter.
    pub fn fold(text: &str) -> String {
        if text.is_ascii() {
            return text.to_ascii_lowercase();
        }
        let fold_case = |text: String| UniCase::unicode(text).to_folded_case();
        let once = fold_case(text.chars().filter(|&c| !is_joiner_or_selector(c)).nfd().collect());
        fold_case(once.nfkd().collect()).nfkc().collect()
    }

    /// A name as a ladder has it, which may have been folded by an earlier Unicode.
    pub fn from_stored(shown: Arc<str>, folded: Arc<str>) -> Self {
        Self { shown, folded }
    }
}

impl FromStr for Name {
    type Err = NameError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        use GeneralCategory::{Control, Format, Unassigned};
        if text.len() > Self::MAX_BYTES || length(text) > NAME_LENGTH {
            return Err(NameError::Length);
        }
        for c in text.chars().filter(|&c| !is_joiner_or_selector(c)) {
            if is_blank(c) {
                return Err(NameError::Space);
            }
            // The folding of an unassigned character could change in a later Unicode.
            if matches!(c.general_category(), Control | Format | Unassigned) {
                return Err(NameError::Character(c));
            }
        }
        let folded = Self::fold(text);
        if folded.is_empty() {
            return Err(NameError::Length);
        }
        let shown: Arc<str> = text.into();
        Ok(Self { folded: if folded == text { shown.clone() } else { folded.into() }, shown })
    }
}

impl PartialEq for Name {
    fn eq(&self, other: &Self) -> bool {
        self.folded == other.folded
    }
}

impl Eq for Name {}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.shown.fmt(f)
    }
}

/// A line of chat that is safe to show.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ChatText(String);

impl FromStr for ChatText {
    type Err = Refusal;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match printable(text).trim() {
            "" => Err(Refusal::Syntax),
            text if text.len() > CHAT_BYTES || length(text) > CHAT_LENGTH => Err(Refusal::TooLong),
            text => Ok(Self(text.into())),
        }
    }
}

impl From<ChatText> for String {
    fn from(text: ChatText) -> Self {
        text.0
    }
}
