//! The units of time that intervals, `date_trunc` and `date_diff` take.

use record::time::Bucket;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unit {
    Microsecond,
    Millisecond,
    Second,
    Minute,
    Hour,
    Day,
    Week,
    Month,
    Quarter,
    Year,
}

/// How long a unit is. Days and months follow a zone's clocks, and so have no fixed length.
pub enum Length {
    Nanoseconds(i64),
    Days(i64),
    Months(i64),
}

impl Unit {
    pub const EXPECTED: &str =
        "year, quarter, month, week, day, hour, minute, second, millisecond or microsecond";

    /// Reads a unit's name, its plural, or a usual abbreviation.
    pub fn from_name(name: &str) -> Option<Unit> {
        Some(match name.to_ascii_lowercase().as_str() {
            "microsecond" | "microseconds" | "us" => Unit::Microsecond,
            "millisecond" | "milliseconds" | "ms" => Unit::Millisecond,
            "second" | "seconds" | "sec" | "secs" | "s" => Unit::Second,
            "minute" | "minutes" | "min" | "mins" | "m" => Unit::Minute,
            "hour" | "hours" | "hr" | "hrs" | "h" => Unit::Hour,
            "day" | "days" | "d" => Unit::Day,
            "week" | "weeks" | "w" => Unit::Week,
            "month" | "months" | "mon" | "mons" => Unit::Month,
            "quarter" | "quarters" => Unit::Quarter,
            "year" | "years" | "yr" | "yrs" | "y" => Unit::Year,
            _ => return None,
        })
    }

    pub fn length(self) -> Length {
        const SECOND: i64 = 1_000_000_000;
        match self {
            Unit::Microsecond => Length::Nanoseconds(1_000),
            Unit::Millisecond => Length::Nanoseconds(1_000_000),
            Unit::Second => Length::Nanoseconds(SECOND),
            Unit::Minute => Length::Nanoseconds(60 * SECOND),
            Unit::Hour => Length::Nanoseconds(60 * 60 * SECOND),
            Unit::Day => Length::Days(1),
            Unit::Week => Length::Days(7),
            Unit::Month => Length::Months(1),
            Unit::Quarter => Length::Months(3),
            Unit::Year => Length::Months(12),
        }
    }

    /// The bucket of this length. There is none below a second.
    pub fn bucket(self) -> Option<Bucket> {
        match self {
            Unit::Microsecond | Unit::Millisecond => None,
            Unit::Second => Some(Bucket::Second),
            Unit::Minute => Some(Bucket::Minute),
            Unit::Hour => Some(Bucket::Hour),
            Unit::Day => Some(Bucket::Day),
            Unit::Week => Some(Bucket::Week),
            Unit::Month => Some(Bucket::Month),
            Unit::Quarter => Some(Bucket::Quarter),
            Unit::Year => Some(Bucket::Year),
        }
    }
}
