//! Reads a short number with no loop over its digits, whose end the processor would mispredict.
//!
//! The 16 bytes that end with the number are loaded as one vector, in which
//! [`window::read_digits`] checks all digits at once and joins them pairwise.

use std::hint::select_unpredictable;
use std::num::NonZeroU32;

use protocol::window;

use super::decimal::Decimal;
use crate::value::span::{Span, WINDOW};

/// What [`window::read_digits`] gives as the digits after the point, when there is no point.
const NO_POINT: u32 = 16;

/// A number that is written as up to 16 bytes of digits and at most one point, perhaps after a
/// minus. Nearly all numbers are.
#[derive(Clone, Copy)]
pub struct Plain {
    pub units: i64,
    /// The number of digits after the point.
    pub scale: u32,
    /// The length of its text. Since that is never 0, an `Option<Plain>` takes no more room.
    pub len: NonZeroU32,
}

impl Plain {
    /// Reads a piece of `text`. `None` says only that it is no plain number.
    #[inline(always)]
    pub fn parse(text: &[u8], [start, end]: Span, point: u8) -> Option<Plain> {
        let up_to_end = &text[..end as usize];
        let len = NonZeroU32::new(end - start)?;
        let is_negative = *up_to_end.get(start as usize)? == b'-';
        let unsigned_len = len.get() as usize - usize::from(is_negative);
        if !(1..=WINDOW).contains(&unsigned_len) {
            return None;
        }
        let (size, after_point) = match up_to_end.last_chunk() {
            Some(last) => window::read_digits(last, unsigned_len, point),
            None => window::read_digits(&padded(up_to_end), unsigned_len, point),
        }?;
        // A lone digit gives 1 + NO_POINT here.
        let is_lone_point = unsigned_len + after_point as usize <= 1;
        if is_lone_point {
            return None;
        }
        let units = select_unpredictable(is_negative, -(size as i64), size as i64);
        // The remainder turns NO_POINT into 0 without a branch.
        Some(Plain { units, scale: after_point % NO_POINT, len })
    }

    #[inline(always)]
    pub fn value(self) -> Decimal {
        Decimal::new(self.units, self.scale)
    }
}

/// A window for a number so near the start of its block that too few bytes come before it.
#[cold]
fn padded(text: &[u8]) -> [u8; WINDOW] {
    let mut window = [0; WINDOW];
    window[WINDOW - text.len()..].copy_from_slice(text);
    window
}
