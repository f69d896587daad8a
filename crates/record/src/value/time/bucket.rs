//! The stretches of the calendar by which times are grouped.

use std::ops::Range;

use jiff::SignedDuration;

use super::moment::EPOCH;
use super::zone::Zone;

const SECONDS_PER_DAY: i64 = 86_400;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Bucket {
    Minute,
    Hour,
    Day,
    Month,
}

impl Bucket {
    /// The start of the bucket that holds this second since 1970. With no zone, it is in UTC.
    #[inline]
    pub fn start(self, second: i64, zone: Option<Zone>) -> i64 {
        match zone {
            None => self.start_on_clock(second),
            Some(zone) => self.start_in_zone(second, zone),
        }
    }

    /// Some seconds around this one that are sure to lie within its bucket. There are none where a
    /// zone's clocks are some odd seconds from UTC, and a bucket ends within the minute.
    #[inline]
    pub fn seconds_around(self, second: i64, zone: Option<Zone>) -> Range<i64> {
        // A zone's clocks may be changed in any minute.
        let width = match self {
            Bucket::Hour if zone.is_none() => 60 * 60,
            Bucket::Day | Bucket::Month if zone.is_none() => SECONDS_PER_DAY,
            _ => 60,
        };
        let first = second - second.rem_euclid(width);
        let is_whole =
            zone.is_none() || self.start(first, zone) == self.start(first + width - 1, zone);
        if is_whole { first..first + width } else { 0..0 }
    }

    fn start_in_zone(self, second: i64, zone: Zone) -> i64 {
        let offset = i64::from(zone.offset_at(second));
        let on_clock = self.start_on_clock(second + offset);
        match self {
            // An hour that the clocks show twice is two buckets.
            Bucket::Minute | Bucket::Hour => on_clock - offset,
            // The clocks may have been changed since the day or the month began.
            Bucket::Day | Bucket::Month => {
                let midnight = EPOCH.saturating_add(SignedDuration::from_secs(on_clock));
                on_clock - i64::from(zone.offset_of_clock(midnight))
            }
        }
    }

    /// Both seconds are counted from the time at which one and the same clock showed 1970.
    #[inline]
    fn start_on_clock(self, second: i64) -> i64 {
        let round_down = |width: i64| second - second.rem_euclid(width);
        match self {
            Bucket::Minute => round_down(60),
            Bucket::Hour => round_down(60 * 60),
            Bucket::Day => round_down(SECONDS_PER_DAY),
            Bucket::Month => {
                let day = EPOCH.saturating_add(SignedDuration::from_secs(second)).day();
                round_down(SECONDS_PER_DAY) - i64::from(day - 1) * SECONDS_PER_DAY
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
