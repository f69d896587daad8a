//! The types of join, and what each means for the rows of a side.

use crate::shared::sides::Side;

#[derive(clap::ValueEnum, Clone, Copy, Default, PartialEq)]
pub enum JoinType {
    #[default]
    Inner,
    Left,
    Right,
    Full,
    /// The left rows that match
    Semi,
    /// The left rows that do not
    Anti,
}

impl JoinType {
    /// Whether the rows of this side that match nothing are in the result.
    pub fn keeps_unmatched(self, side: Side) -> bool {
        use JoinType::*;
        matches!((self, side), (Full, _) | (Left | Anti, Side::Left) | (Right, Side::Right))
    }

    /// Whether the result has the columns of this side.
    pub fn shows(self, side: Side) -> bool {
        side == Side::Left || !matches!(self, JoinType::Semi | JoinType::Anti)
    }

    /// No mapper knows which held rows the others have matched.
    pub fn can_hold(self, side: Side) -> bool {
        !self.keeps_unmatched(side) && self.shows(side.other())
    }
}
