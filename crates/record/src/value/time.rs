//! Times, which are numbers of seconds since 1970 in all but their spelling.

use std::io::Write;

use jiff::SignedDuration;
use jiff::civil::{DateTime, datetime};
use jiff::fmt::strtime::BrokenDownTime;

use crate::value::number::{Decimal, parse_count};

const MONTHS: [&[u8; 3]; 12] = [
    b"Jan", b"Feb", b"Mar", b"Apr", b"May", b"Jun", b"Jul", b"Aug", b"Sep", b"Oct", b"Nov", b"Dec",
];
const NANOSECOND_SCALE: u32 = 9;
const EPOCH: DateTime = datetime(1970, 1, 1, 0, 0, 0, 0);

/// Since the epoch. Unlike jiff's own timestamps, it reaches the usual "no end", 9999-12-31.
type Timestamp = SignedDuration;

/// The value of `--time-format` for milliseconds since 1970, which `strptime` has no code for.
pub const EPOCH_MILLISECONDS: &str = "epoch-ms";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Bucket {
    Minute,
    Hour,
    Day,
    Month,
}

/// Reads a time in the given `strptime` format, or else in any spelling that has one meaning.
pub fn parse(text: &[u8], format: Option<&str>) -> Option<Timestamp> {
    let text = text.trim_ascii();
    match format {
        Some(EPOCH_MILLISECONDS) => {
            from_seconds(&(&Decimal::parse(text, b'.').ok()? * &Decimal::new(1, 3)))
        }
        Some(format) => {
            let parts = BrokenDownTime::parse(format, text).ok()?;
            let from_clock = || {
                moment(
                    parts.to_datetime().ok()?,
                    parts.offset().map_or(0, |offset| offset.seconds()),
                )
            };
            parts.timestamp().map(jiff::Timestamp::as_duration).or_else(from_clock)
        }
        None => match text {
            [_, _, _, _, b'-', ..] => parse_iso(Cursor(text)),
            [_, _, b'/', ..] => parse_log(Cursor(text)),
            [b'[', inside @ .., b']'] => parse_log(Cursor(inside)),
            // A year alone, or 20240304, is hardly a moment in 1970.
            [b'1', b'9', ..] | [b'2', b'0', ..] if matches!(text.len(), 4 | 6 | 8) => None,
            _ => from_seconds(&Decimal::parse(text, b'.').ok()?),
        },
    }
}

pub fn to_seconds(time: Timestamp) -> Decimal {
    let mut seconds = Decimal::new(time.as_secs(), 0);
    if time.subsec_nanos() != 0 {
        seconds += &Decimal::new(time.subsec_nanos().into(), NANOSECOND_SCALE);
    }
    seconds
}

fn from_seconds(seconds: &Decimal) -> Option<Timestamp> {
    let rounded = || (seconds * &Decimal::new(1_000_000_000, 0)).ceiling();
    let nanoseconds = seconds.units_at(NANOSECOND_SCALE).or_else(rounded)?;
    let time = SignedDuration::from_secs((nanoseconds / 1_000_000_000).try_into().ok()?);
    let time =
        time.checked_add(SignedDuration::from_nanos((nanoseconds % 1_000_000_000) as i64))?;
    EPOCH.checked_add(time).is_ok().then_some(time)
}

fn moment(clock: DateTime, offset_seconds: i32) -> Option<Timestamp> {
    clock.duration_since(EPOCH).checked_sub(SignedDuration::from_secs(offset_seconds.into()))
}

/// Appends the time as RFC 3339, in UTC.
pub fn write(seconds: &Decimal, into: &mut Vec<u8>) {
    match from_seconds(seconds) {
        Some(time) => drop(write!(into, "{}Z", EPOCH.saturating_add(time))),
        None => seconds.write(into),
    }
}

impl Bucket {
    /// Where the bucket of `time` starts, in UTC.
    pub fn start(self, time: Timestamp) -> Decimal {
        let second = time.as_secs() - i64::from(time.subsec_nanos() < 0);
        let floor = |width: i64| second - second.rem_euclid(width);
        let start = match self {
            Bucket::Minute => floor(60),
            Bucket::Hour => floor(3600),
            Bucket::Day => floor(86_400),
            Bucket::Month => {
                floor(86_400) - 86_400 * i64::from(EPOCH.saturating_add(time).day() - 1)
            }
        };
        Decimal::new(start, 0)
    }
}

/// `2024-03-04`, which a time of day may follow.
fn parse_iso(mut text: Cursor) -> Option<Timestamp> {
    let (year, month, day) =
        (text.digits(4)?, text.after(b"-")?.digits(2)?, text.after(b"-")?.digits(2)?);
    if text.0.is_empty() {
        text = Cursor(b"T00:00");
    }
    text.after(b"Tt ")?.clock_on(year, month, day)
}

/// `04/Mar/2024:10:00:00 +0000`
fn parse_log(mut text: Cursor) -> Option<Timestamp> {
    let day = text.digits(2)?;
    let name = text.after(b"/")?.0.split_off(..3)?;
    let month = MONTHS.iter().position(|known| known.eq_ignore_ascii_case(name))? as i32 + 1;
    let year = text.after(b"/")?.digits(4)?;
    text.after(b":")?.clock_on(year, month, day)
}

struct Cursor<'a>(&'a [u8]);

impl Cursor<'_> {
    fn digits(&mut self, count: usize) -> Option<i32> {
        parse_count(self.0.split_off(..count)?).map(|number| number as i32)
    }

    /// Moves past the next byte, if it is one of these.
    fn after(&mut self, any_of: &[u8]) -> Option<&mut Self> {
        self.0 = self.0.split_first().filter(|(first, _)| any_of.contains(first))?.1;
        Some(self)
    }

    /// Reads the rest as `HH:MM[:SS[.FFF]]` and a zone.
    fn clock_on(&mut self, year: i32, month: i32, day: i32) -> Option<Timestamp> {
        let (hour, minute) = (self.digits(2)?, self.after(b":")?.digits(2)?);
        let second = self.after(b":").map_or(Some(0), |rest| rest.digits(2))?;
        let mut nanosecond = 0;
        if self.after(b".,").is_some() {
            let count = self.0.iter().take_while(|byte| byte.is_ascii_digit()).count();
            let kept = count.min(NANOSECOND_SCALE as usize);
            nanosecond = self.digits(kept)? * 10i32.pow(NANOSECOND_SCALE - kept as u32);
            self.0 = &self.0[count - kept..];
        }
        // A leap second counts as the one before it.
        let second = if second == 60 { 59 } else { second };
        let [month, day, hour, minute, second] =
            [month, day, hour, minute, second].map(|part| part as i8);
        let civil =
            DateTime::new(year as i16, month, day, hour, minute, second, nanosecond).ok()?;
        moment(civil, self.zone()?)
    }

    fn zone(&mut self) -> Option<i32> {
        let (sign, rest) = match self.0.trim_ascii_start() {
            b"" | b"Z" | b"z" | b"UTC" | b"GMT" => return Some(0),
            [b'+', rest @ ..] => (1, rest),
            [b'-', rest @ ..] => (-1, rest),
            _ => return None,
        };
        self.0 = rest;
        let hours = self.digits(2)?;
        self.after(b":");
        let minutes = if self.0.is_empty() { 0 } else { self.digits(2)? };
        (self.0.is_empty() && hours < 24 && minutes < 60)
            .then_some(sign * 60 * (60 * hours + minutes))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn printed(seconds: &Decimal) -> String {
        let mut text = Vec::new();
        write(seconds, &mut text);
        String::from_utf8(text).unwrap()
    }

    #[test]
    fn spellings_of_one_moment_agree() {
        for (text, format) in [
            ("2024-03-04", None),
            (" 2024-03-04 00:00 ", None),
            ("2024-03-04t08:00:00.000+08:00", None),
            ("2024-03-03 18:30:00 -0530", None),
            ("[03/Mar/2024:16:00:00 -0800]", None),
            ("1709510400", None),
            ("1709510400", Some("%s")),
            ("1709510400000", Some(EPOCH_MILLISECONDS)),
            ("04/03/2024", Some("%d/%m/%Y")),
            ("3/4/2024 1:00 +0100", Some("%m/%d/%Y %H:%M %z")),
        ] {
            let time = parse(text.as_bytes(), format).expect(text);
            assert_eq!(printed(&to_seconds(time)), "2024-03-04T00:00:00Z", "{text}");
        }
    }

    #[test]
    fn what_is_ambiguous_or_impossible_is_refused() {
        for text in [
            "03/04/2024",
            "20240304",
            "2024",
            "1709510400000",
            "2023-02-29",
            "2024-03-04 24:00",
            "2024-03-04 10:00 CST",
            "1e4000",
        ] {
            assert_eq!(parse(text.as_bytes(), None), None, "{text}");
        }
    }

    #[test]
    fn buckets_start_at_or_before_their_time() {
        assert_eq!(
            printed(&Bucket::Day.start(parse(b"9999-12-31 23:59", None).unwrap())),
            "9999-12-31T00:00:00Z"
        );
        let time = parse(b"1969-12-31T23:59:59.5Z", None).unwrap();
        assert_eq!(printed(&to_seconds(time)), "1969-12-31T23:59:59.5Z");
        let starts = [Bucket::Minute, Bucket::Hour, Bucket::Day, Bucket::Month]
            .map(|bucket| printed(&bucket.start(time)));
        assert_eq!(
            starts,
            ["31T23:59", "31T23:00", "31T00:00", "01T00:00"]
                .map(|start| format!("1969-12-{start}:00Z"))
        );
    }
}
