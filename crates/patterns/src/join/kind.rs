//! The types of join, and what each means for the rows of a side.

use clap::ValueEnum;

use crate::shared::sides::Side;

#[derive(ValueEnum, Clone, Copy, Default, PartialEq)]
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
    /// The value of `--type` that stands for it.
    pub fn name(self) -> String {
        let value = self.to_possible_value().expect("no type is hidden from the command line");
        value.get_name().to_owned()
    }

    /// Whether the rows of this side that match nothing are in the result.
    #[inline]
    pub fn keeps_unmatched(self, side: Side) -> bool {
        match self {
            JoinType::Inner | JoinType::Semi => false,
            JoinType::Left | JoinType::Anti => side == Side::Left,
            JoinType::Right => side == Side::Right,
            JoinType::Full => true,
        }
    }

    /// Whether the result has the columns of this side.
    #[inline]
    pub fn shows(self, side: Side) -> bool {
        side == Side::Left || !matches!(self, JoinType::Semi | JoinType::Anti)
    }

    /// Whether a replicated join can hold this side.
    ///
    /// No mapper knows which held rows the other mappers have matched. So it cannot write the held
    /// rows that match nothing, nor write each held row just once, as a semi-join would have to.
    pub fn can_hold(self, side: Side) -> bool {
        !self.keeps_unmatched(side) && self.shows(side.other())
    }
}
