//! Reads a time by position, if it lies in the same hour as the one before it.
//!
//! The rows of a log come in order, so a time mostly differs from its neighbour in a few digits:
//!
//! ```text
//! 2024-03-04T10:15:07.250Z        04/Mar/2024:10:15:07 +0100
//!               ^^ ^^ ^^^                        ^^ ^^
//! ```
//!
//! All bytes are checked at once, the others against those of the earlier time. That stands for the
//! work of checking the date, counting its days and finding its offset.

use std::ops::Range;

use jiff::SignedDuration;
use protocol::window;

use super::moment::{Moment, NANOSECOND_SCALE, whole_second};
use super::parse::{TimeFormat, TimeParser};
use crate::value::number::parse_count;
use crate::value::span::WINDOW;

/// The length of `MM:SS`.
const MINUTE_AND_SECOND: usize = 5;
const SECONDS_PER_HOUR: i64 = 60 * 60;

/// A longer time is not read by position. This is enough for nanoseconds and an offset.
const MAX_TIME_BYTES: usize = 3 * WINDOW;

/// A parser that remembers the hour of the last time.
pub struct RecentTimes<'a> {
    parser: &'a TimeParser,
    hour: Option<Hour>,
}

impl<'a> RecentTimes<'a> {
    pub fn new(parser: &'a TimeParser) -> RecentTimes<'a> {
        RecentTimes { parser, hour: None }
    }

    /// Gives what [`TimeParser::parse`] does.
    #[inline(always)]
    pub fn parse(&mut self, text: &[u8]) -> Option<Moment> {
        match self.hour.as_ref().and_then(|hour| hour.parse(text)) {
            Some(moment) => Some(moment),
            None => self.parse_in_new_hour(text),
        }
    }

    /// The seconds of the last time's hour, if this text is a time within it.
    #[inline(always)]
    pub fn same_hour(&self, text: &[u8]) -> Option<Range<i64>> {
        let hour = self.hour.as_ref().filter(|hour| hour.holds(text))?;
        Some(hour.start..hour.start + SECONDS_PER_HOUR)
    }

    #[inline(never)]
    fn parse_in_new_hour(&mut self, text: &[u8]) -> Option<Moment> {
        let moment = self.parser.parse(text)?;
        self.hour = Hour::of(text, moment, self.parser);
        Some(moment)
    }
}

/// The texts of all times within one hour on one clock, in one layout.
struct Hour {
    len: usize,
    minute_at: usize,
    fraction_digits: usize,
    /// What the bytes of such a text may be, in the windows that [`window_starts`] gives.
    allowed: [Allowed; 3],
    /// The second since 1970 at which the hour starts.
    start: i64,
}

/// For each byte of a window, the least value that it may have, and by how much it may be more.
struct Allowed {
    least: [u8; WINDOW],
    leeway: [u8; WINDOW],
}

impl Hour {
    /// The hour of a `text` that was read as `moment`, if its layout is ISO 8601's or a log's.
    fn of(text: &[u8], moment: Moment, parser: &TimeParser) -> Option<Hour> {
        let minute_at = match text {
            _ if parser.format != TimeFormat::Standard => return None,
            [b'0'..=b'9', _, _, _, b'-', ..] => "2024-03-04T10:".len(),
            [b'0'..=b'9', _, b'/', ..] => "04/Mar/2024:10:".len(),
            _ => return None,
        };
        let within_hour = seconds_within_hour(text.get(minute_at..)?.first_chunk()?)?;
        let fraction_at = minute_at + MINUTE_AND_SECOND + 1;
        let fraction_digits = match &text[fraction_at - 1..] {
            [b'.' | b',', rest @ ..] => {
                rest.iter().take_while(|byte| byte.is_ascii_digit()).count()
            }
            _ => 0,
        };
        if fraction_digits > NANOSECOND_SCALE as usize || text.len() > MAX_TIME_BYTES {
            return None;
        }
        let mut least = [0; MAX_TIME_BYTES];
        let mut leeway = [0; MAX_TIME_BYTES];
        least[..text.len()].copy_from_slice(text);
        // A leap second is left to the parser.
        let in_hour = [(0, 5), (1, 9), (3, 5), (4, 9)].map(|(at, most)| (minute_at + at, most));
        let in_fraction = (fraction_at..fraction_at + fraction_digits).map(|at| (at, 9));
        for (at, most) in in_hour.into_iter().chain(in_fraction) {
            (least[at], leeway[at]) = (b'0', most);
        }
        let allowed_from = |start: usize| Allowed {
            least: std::array::from_fn(|at| least[start + at]),
            leeway: std::array::from_fn(|at| leeway[start + at]),
        };
        let hour = Hour {
            len: text.len(),
            minute_at,
            fraction_digits,
            allowed: window_starts(text.len()).map(allowed_from),
            start: whole_second(moment) - within_hour,
        };
        (parser.zone.is_none() || hour.is_steady(text, parser)).then_some(hour)
    }

    /// Whether the zone's clocks run through the whole hour. Some have been changed within one.
    fn is_steady(&self, text: &[u8], parser: &TimeParser) -> bool {
        let second_at = |minute_and_second: &[u8; MINUTE_AND_SECOND]| {
            let mut buffer = [0; MAX_TIME_BYTES];
            let other = &mut buffer[..text.len()];
            other.copy_from_slice(text);
            other[self.minute_at..][..MINUTE_AND_SECOND].copy_from_slice(minute_and_second);
            parser.parse(other).map(whole_second)
        };
        second_at(b"00:00") == Some(self.start)
            && second_at(b"59:59") == Some(self.start + SECONDS_PER_HOUR - 1)
    }

    #[inline(always)]
    fn holds(&self, text: &[u8]) -> bool {
        if text.len() != self.len || text.len() < WINDOW {
            return false;
        }
        let mut is_allowed = true;
        for (allowed, start) in self.allowed.iter().zip(window_starts(text.len())) {
            let Some(window) = text[start..].first_chunk() else { return false };
            is_allowed &= window::is_within(window, &allowed.least, &allowed.leeway);
        }
        is_allowed
    }

    /// `None` unless the text is a time of this hour.
    #[inline(always)]
    fn parse(&self, text: &[u8]) -> Option<Moment> {
        if !self.holds(text) {
            return None;
        }
        let (minute_and_second, rest) = text[self.minute_at..].split_first_chunk()?;
        let moment =
            SignedDuration::from_secs(self.start + seconds_within_hour(minute_and_second)?);
        if self.fraction_digits == 0 {
            return Some(moment);
        }
        let digits = rest.get(1..=self.fraction_digits)?;
        let unit = 10i64.pow(NANOSECOND_SCALE - self.fraction_digits as u32);
        moment.checked_add(SignedDuration::from_nanos(parse_count(digits)? as i64 * unit))
    }
}

/// Where three windows start that cover a time of this length. They overlap.
#[inline(always)]
fn window_starts(len: usize) -> [usize; 3] {
    let last = len - WINDOW;
    [0, last / 2, last]
}

/// Reads `MM:SS`.
#[inline(always)]
fn seconds_within_hour(text: &[u8; MINUTE_AND_SECOND]) -> Option<i64> {
    let [b'0'..=b'5', b'0'..=b'9', b':', b'0'..=b'5', b'0'..=b'9'] = text else { return None };
    let number_at = |at: usize| 10 * i64::from(text[at] - b'0') + i64::from(text[at + 1] - b'0');
    Some(60 * number_at(0) + number_at(3))
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::sample::{Index, select};

    use super::*;

    /// Lord Howe Island sets its clocks forward by half an hour, at 02:00 of this day.
    const TIMES: [&str; 8] = [
        "2024-10-06T02:15:07Z",
        "2024-10-06 02:15:07",
        "2024-10-06 02:15:07.250 +01:00",
        "2024-10-06 02:15:07,123456789",
        "1969-12-31T23:15:07.5Z",
        "2024-10-06T02:15",
        "06/Oct/2024:02:15:07 +0100",
        "06/Oct/2024:02:15:07",
    ];

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(4000))]
        #[test]
        fn a_neighbour_changes_no_time(
            time in select(&TIMES),
            changes in vec((any::<Index>(), select(b"0134569:. Z")), 1..6),
            zone in select(&[None, Some("Australia/Lord_Howe")]),
        ) {
            let zone = zone.map(|name| name.parse().unwrap());
            let parser = TimeParser { zone, ..TimeParser::default() };
            let mut recent = RecentTimes::new(&parser);
            prop_assert_eq!(recent.parse(time.as_bytes()), parser.parse(time.as_bytes()));
            for (place, byte) in changes {
                let mut text = Vec::from(time);
                *place.get_mut(&mut text) = byte;
                prop_assert_eq!(recent.parse(&text), parser.parse(&text));
            }
        }
    }

    #[test]
    fn the_usual_layouts_are_read_by_position() {
        let parser = TimeParser::default();
        for time in TIMES.iter().filter(|time| time.contains(":15:07")) {
            let moment = parser.parse(time.as_bytes()).unwrap();
            let hour = Hour::of(time.as_bytes(), moment, &parser).unwrap();
            let later = hour.parse(time.replace(":15:07", ":16:08").as_bytes());
            assert_eq!(later, Some(moment + SignedDuration::from_secs(61)), "{time}");
        }
    }
}
