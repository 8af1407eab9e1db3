//! The colours, as `0xRRGGBB`.

use crate::game::Mark;

pub(super) type Colour = u32;

pub(super) const PAPER: Colour = 0xF4F2ED;
pub(super) const CARD: Colour = 0xFFFFFF;
pub(super) const RULE: Colour = 0xD9D5CC;
pub(super) const SHADE: Colour = 0xECE9E1;
pub(super) const INK: Colour = 0x26303A;
pub(super) const FAINT: Colour = 0x66707A;
pub(super) const DISABLED: Colour = 0xADB1B5;
pub(super) const ACCENT: Colour = 0x2B6CA3;
pub(super) const ALARM: Colour = 0xB23A32;
pub(super) const WINNING: Colour = 0xFBE7A1;

/// Each is dark enough for text on [`CARD`].
pub(super) fn mark(mark: Mark) -> Colour {
    [0x2B6CA3, 0xB9531C, 0x2C7D54, 0x8650A8, 0x8A6D0B, 0x14797F, 0xB5406F, 0x4D5866][mark.index()]
}
