//! Exact numbers, in three forms.
//!
//! - A [`Decimal`] has any length, and does the arithmetic.
//! - A [`Plain`] is a short number as it was read from a field, at a fraction of the cost.
//! - A [`Compact`] is a short number in one word that sorts as the number does.

mod arithmetic;
mod compact;
mod count;
mod decimal;
mod grouped;
mod parse;
mod plain;
mod ratio;
mod units;

pub use arithmetic::Rounding;
pub use compact::Compact;
pub use count::{parse_count, push_count};
pub use decimal::Decimal;
pub use grouped::Thousands;
pub use parse::{BadNumber, MAX_PLACES};
pub use plain::Plain;
pub use units::POWERS_OF_TEN;

#[cfg(test)]
fn number(text: &str) -> Decimal {
    Decimal::parse(text.as_bytes(), b'.').unwrap()
}
