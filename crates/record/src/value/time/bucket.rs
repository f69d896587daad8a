//! The stretches of the calendar by which times are grouped.

use std::fmt;
use std::ops::Range;

use jiff::SignedDuration;

use super::moment::EPOCH;
use super::zone::Zone;

const SECONDS_PER_HOUR: i64 = 60 * 60;
const SECONDS_PER_DAY: i64 = 24 * SECONDS_PER_HOUR;

/// Buckets of one length are counted from 2000-01-03, as in DuckDB's `time_bucket`. That is a
/// Monday, so weeks are such buckets too.
const ORIGIN: i64 = 946_857_600;

/// The greatest count of seconds, minutes or hours in a bucket.
const MAX_COUNT: u32 = 100_000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Bucket {
    Second,
    Minute,
    Hour,
    Day,
    Week,
    Month,
    Quarter,
    Year,
    Seconds(u32),
    Minutes(u32),
    Hours(u32),
}

enum Length {
    Seconds(i64),
    Months(i8),
}

impl Bucket {
    /// Those that have a word for a name.
    pub const NAMED: [(&str, Bucket); 8] = [
        ("second", Bucket::Second),
        ("minute", Bucket::Minute),
        ("hour", Bucket::Hour),
        ("day", Bucket::Day),
        ("week", Bucket::Week),
        ("month", Bucket::Month),
        ("quarter", Bucket::Quarter),
        ("year", Bucket::Year),
    ];

    /// Reads a word such as `hour`, or a count such as `15s`, `5m` or `6h`.
    pub fn from_name(name: &str) -> Option<Bucket> {
        if let Some((_, bucket)) = Bucket::NAMED.iter().find(|(word, _)| *word == name) {
            return Some(*bucket);
        }
        let [b'1'..=b'9', .., unit] = name.as_bytes() else { return None };
        let counted = match unit {
            b's' => Bucket::Seconds,
            b'm' => Bucket::Minutes,
            b'h' => Bucket::Hours,
            _ => return None,
        };
        let count = name[..name.len() - 1].parse().ok()?;
        (count <= MAX_COUNT).then(|| counted(count))
    }

    #[inline]
    fn length(self) -> Length {
        match self {
            Bucket::Second => Length::Seconds(1),
            Bucket::Minute => Length::Seconds(60),
            Bucket::Hour => Length::Seconds(SECONDS_PER_HOUR),
            Bucket::Day => Length::Seconds(SECONDS_PER_DAY),
            Bucket::Week => Length::Seconds(7 * SECONDS_PER_DAY),
            Bucket::Month => Length::Months(1),
            Bucket::Quarter => Length::Months(3),
            Bucket::Year => Length::Months(12),
            Bucket::Seconds(count) => Length::Seconds(count.into()),
            Bucket::Minutes(count) => Length::Seconds(60 * i64::from(count)),
            Bucket::Hours(count) => Length::Seconds(SECONDS_PER_HOUR * i64::from(count)),
        }
    }

    /// The start of the bucket that holds this second since 1970. With no zone, it is in UTC.
    #[inline]
    pub fn start(self, second: i64, zone: Option<Zone>) -> i64 {
        match zone {
            None => self.start_on_clock(second),
            Some(zone) => self.start_in_zone(second, zone),
        }
    }

    /// Some seconds around this one that are sure to lie within its bucket. In a zone there are
    /// none if the bucket ends within the minute.
    #[inline]
    pub fn seconds_around(self, second: i64, zone: Option<Zone>) -> Range<i64> {
        // A zone's clocks may be changed in any minute.
        let width = match self.length() {
            _ if zone.is_some() => 60,
            Length::Seconds(width) => width,
            Length::Months(_) => SECONDS_PER_DAY,
        };
        let first = round_down(second, width);
        let is_whole =
            zone.is_none() || self.start(first, zone) == self.start(first + width - 1, zone);
        if is_whole { first..first + width } else { 0..0 }
    }

    fn start_in_zone(self, second: i64, zone: Zone) -> i64 {
        let offset = i64::from(zone.offset_at(second));
        let on_clock = self.start_on_clock(second + offset);
        match self.length() {
            // An hour that the clocks show twice is two buckets, and so is each part of it.
            Length::Seconds(width) if SECONDS_PER_HOUR % width == 0 => on_clock - offset,
            // The clocks may have been changed since any other bucket began.
            _ => {
                let clock = EPOCH.saturating_add(SignedDuration::from_secs(on_clock));
                on_clock - i64::from(zone.offset_of_clock(clock))
            }
        }
    }

    /// Both seconds are counted from the time at which one and the same clock showed 1970.
    #[inline]
    fn start_on_clock(self, second: i64) -> i64 {
        match self.length() {
            Length::Seconds(width) => round_down(second, width),
            Length::Months(count) => {
                let date = EPOCH.saturating_add(SignedDuration::from_secs(second)).date();
                let month = date.month() - (date.month() - 1) % count;
                let first_day = jiff::civil::date(date.year(), month, 1);
                first_day.duration_since(EPOCH.date()).as_secs()
            }
        }
    }
}

#[inline]
fn round_down(second: i64, width: i64) -> i64 {
    second - (second - ORIGIN).rem_euclid(width)
}

impl fmt::Display for Bucket {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Bucket::Seconds(count) => write!(f, "{count}s"),
            Bucket::Minutes(count) => write!(f, "{count}m"),
            Bucket::Hours(count) => write!(f, "{count}h"),
            named => {
                let entry = Bucket::NAMED.iter().find(|(_, bucket)| bucket == named);
                f.write_str(entry.ok_or(fmt::Error)?.0)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::{TimeParser, whole_second, write};
    use super::*;
    use crate::value::number::Decimal;

    fn start(bucket: Bucket, time: &str, zone: Option<&str>) -> String {
        let zone = zone.map(|name| name.parse().unwrap());
        let moment = TimeParser::default().parse(time.as_bytes()).unwrap();
        let mut text = Vec::new();
        write(&Decimal::new(bucket.start(whole_second(moment), zone), 0), zone, &mut text);
        String::from_utf8(text).unwrap()
    }

    #[test]
    fn buckets_start_at_or_before_their_time() {
        for (bucket, wanted) in [
            (Bucket::Minute, "1969-12-31T23:59:00Z"),
            (Bucket::Hour, "1969-12-31T23:00:00Z"),
            (Bucket::Day, "1969-12-31T00:00:00Z"),
            (Bucket::Month, "1969-12-01T00:00:00Z"),
        ] {
            assert_eq!(start(bucket, "1969-12-31T23:59:59.5Z", None), wanted);
        }
    }

    #[test]
    fn the_last_day_of_the_calendar_is_a_time() {
        assert_eq!(start(Bucket::Day, "9999-12-31 23:59", None), "9999-12-31T00:00:00Z");
        let in_lima = start(Bucket::Day, "9999-12-31 23:59", Some("America/Lima"));
        assert_eq!(in_lima, "9999-12-31T00:00:00-05:00");
    }

    #[test]
    fn buckets_follow_the_clocks_of_their_zone() {
        for (bucket, time, zone, wanted) in [
            (Bucket::Hour, "2024-10-27T00:30Z", "Europe/Berlin", "2024-10-27T02:00:00+02:00"),
            (Bucket::Hour, "2024-10-27T01:30Z", "Europe/Berlin", "2024-10-27T02:00:00+01:00"),
            (Bucket::Day, "2024-10-27T22:30Z", "Europe/Berlin", "2024-10-27T00:00:00+02:00"),
            (Bucket::Month, "2024-03-31T22:30Z", "Europe/Berlin", "2024-04-01T00:00:00+02:00"),
            (Bucket::Hour, "2024-01-01T00:00Z", "+05:30", "2024-01-01T05:00:00+05:30"),
            (Bucket::Day, "2024-01-01T12:00Z", "utc", "2024-01-01T00:00:00Z"),
            // On this day the clocks skipped midnight.
            (Bucket::Day, "2018-11-04T12:00Z", "America/Sao_Paulo", "2018-11-04T01:00:00-02:00"),
            (Bucket::Day, "1880-01-02T12:00Z", "Europe/Berlin", "1880-01-01T23:06:32Z"),
        ] {
            assert_eq!(start(bucket, time, Some(zone)), wanted);
        }
    }
}
