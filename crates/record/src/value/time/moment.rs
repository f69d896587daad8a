//! A point in time, and its way to and from a number of seconds. All calendars here are in UTC.

use std::io::Write;

use jiff::SignedDuration;
use jiff::civil::{DateTime, datetime};

use crate::value::number::Decimal;

/// The number of digits after the point that a moment holds.
pub const NANOSECOND_SCALE: u32 = 9;
const NANOSECONDS_PER_SECOND: i64 = 1_000_000_000;
const SECONDS_PER_DAY: i64 = 86_400;
const EPOCH: DateTime = datetime(1970, 1, 1, 0, 0, 0, 0);

/// The time since 1970. Unlike jiff's `Timestamp`, this reaches 9999-12-31, which databases use for
/// "no end".
pub type Moment = SignedDuration;

/// The moment at which a clock that is this far ahead of UTC shows this date and time.
#[inline]
pub fn from_clock(clock: DateTime, offset_seconds: i32) -> Option<Moment> {
    clock.duration_since(EPOCH).checked_sub(SignedDuration::from_secs(offset_seconds.into()))
}

pub fn to_seconds(moment: Moment) -> Decimal {
    let mut seconds = Decimal::new(moment.as_secs(), 0);
    if moment.subsec_nanos() != 0 {
        seconds += &Decimal::new(moment.subsec_nanos().into(), NANOSECOND_SCALE);
    }
    seconds
}

/// Rounds up to a whole nanosecond. Returns `None` outside the years -9999 to 9999.
pub fn from_seconds(seconds: &Decimal) -> Option<Moment> {
    let nanoseconds = match seconds.units_at(NANOSECOND_SCALE) {
        Some(exact) => exact,
        None => (seconds * &Decimal::new(NANOSECONDS_PER_SECOND, 0)).ceiling()?,
    };
    let whole = i64::try_from(nanoseconds / i128::from(NANOSECONDS_PER_SECOND)).ok()?;
    let fraction = (nanoseconds % i128::from(NANOSECONDS_PER_SECOND)) as i64;
    let moment =
        SignedDuration::from_secs(whole).checked_add(SignedDuration::from_nanos(fraction))?;
    let is_in_calendar = EPOCH.checked_add(moment).is_ok();
    is_in_calendar.then_some(moment)
}

/// Appends a time as RFC 3339 in UTC, or as a number if it lies outside the calendar.
pub fn write(seconds: &Decimal, into: &mut Vec<u8>) {
    match from_seconds(seconds) {
        Some(moment) => {
            write!(into, "{}Z", EPOCH.saturating_add(moment)).expect("a vector takes any bytes");
        }
        None => seconds.write(into),
    }
}

/// A stretch of the calendar, by which times are grouped.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Bucket {
    Minute,
    Hour,
    Day,
    Month,
}

impl Bucket {
    /// The start of the bucket that holds this moment, in seconds.
    pub fn start(self, moment: Moment) -> Decimal {
        // Before 1970 `as_secs` rounds up, towards zero.
        let second = moment.as_secs() - i64::from(moment.subsec_nanos() < 0);
        let round_down = |width: i64| second - second.rem_euclid(width);
        let start = match self {
            Bucket::Minute => round_down(60),
            Bucket::Hour => round_down(60 * 60),
            Bucket::Day => round_down(SECONDS_PER_DAY),
            Bucket::Month => {
                let earlier_days = i64::from(EPOCH.saturating_add(moment).day() - 1);
                round_down(SECONDS_PER_DAY) - earlier_days * SECONDS_PER_DAY
            }
        };
        Decimal::new(start, 0)
    }
}

#[cfg(test)]
mod tests {
    use super::super::parse;
    use super::*;

    fn printed(seconds: &Decimal) -> String {
        let mut text = Vec::new();
        write(seconds, &mut text);
        String::from_utf8(text).unwrap()
    }

    #[test]
    fn buckets_start_at_or_before_their_time() {
        let moment = parse(b"1969-12-31T23:59:59.5Z", None).unwrap();
        assert_eq!(printed(&to_seconds(moment)), "1969-12-31T23:59:59.5Z");
        for (bucket, start) in [
            (Bucket::Minute, "1969-12-31T23:59:00Z"),
            (Bucket::Hour, "1969-12-31T23:00:00Z"),
            (Bucket::Day, "1969-12-31T00:00:00Z"),
            (Bucket::Month, "1969-12-01T00:00:00Z"),
        ] {
            assert_eq!(printed(&bucket.start(moment)), start);
        }
    }

    #[test]
    fn the_last_day_of_the_calendar_is_a_time() {
        let moment = parse(b"9999-12-31 23:59", None).unwrap();
        assert_eq!(printed(&Bucket::Day.start(moment)), "9999-12-31T00:00:00Z");
    }
}
