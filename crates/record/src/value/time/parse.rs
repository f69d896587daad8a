//! Reads a time: in a format that the user gave, or else in any spelling that has one meaning.
//!
//! The common spellings are read by hand, since one reader then takes all their variants in a
//! single pass. A time with no zone is in UTC.

use jiff::civil::{Date, DateTime, Time};
use jiff::fmt::strtime::BrokenDownTime;

use super::moment::{Moment, NANOSECOND_SCALE, from_clock, from_seconds};
use crate::value::number::{Decimal, parse_count};

/// The value of `--time-format` for milliseconds since 1970, which `strptime` has no code for.
pub const EPOCH_MILLISECONDS: &str = "epoch-ms";

const MONTHS: [&[u8; 3]; 12] = [
    b"Jan", b"Feb", b"Mar", b"Apr", b"May", b"Jun", b"Jul", b"Aug", b"Sep", b"Oct", b"Nov", b"Dec",
];

/// `format` is one for `strptime`, or [`EPOCH_MILLISECONDS`].
pub fn parse(text: &[u8], format: Option<&str>) -> Option<Moment> {
    let text = text.trim_ascii();
    match format {
        Some(EPOCH_MILLISECONDS) => parse_milliseconds(text),
        Some(format) => parse_with_format(text, format),
        None => parse_unambiguous(text),
    }
}

fn parse_milliseconds(text: &[u8]) -> Option<Moment> {
    let milliseconds = Decimal::parse(text, b'.').ok()?;
    let thousandth = Decimal::new(1, 3);
    from_seconds(&(&milliseconds * &thousandth))
}

fn parse_with_format(text: &[u8], format: &str) -> Option<Moment> {
    let parts = BrokenDownTime::parse(format, text).ok()?;
    // The code `%s` gives the moment itself.
    if let Some(timestamp) = parts.timestamp() {
        return Some(timestamp.as_duration());
    }
    let offset_seconds = parts.offset().map_or(0, |offset| offset.seconds());
    from_clock(parts.to_datetime().ok()?, offset_seconds)
}

fn parse_unambiguous(text: &[u8]) -> Option<Moment> {
    match text {
        [_, _, _, _, b'-', ..] => parse_iso(text),
        [_, _, b'/', ..] => parse_log(text),
        [b'[', inside @ .., b']'] => parse_log(inside),
        // 2024, 202403 or 20240304 is more likely a date than a number of seconds in 1970.
        [b'1', b'9', ..] | [b'2', b'0', ..] if matches!(text.len(), 4 | 6 | 8) => None,
        _ => from_seconds(&Decimal::parse(text, b'.').ok()?),
    }
}

/// Reads `2024-03-04`, which a time of day and a zone may follow.
fn parse_iso(text: &[u8]) -> Option<Moment> {
    let mut cursor = Cursor { rest: text };
    let year = cursor.digits(4)?;
    cursor.expect(b"-")?;
    let month = cursor.digits(2)?;
    cursor.expect(b"-")?;
    let day = cursor.digits(2)?;
    let date = Date::new(year as i16, month as i8, day as i8).ok()?;
    if cursor.rest.is_empty() {
        return from_clock(date.into(), 0);
    }
    cursor.expect(b"Tt ")?;
    cursor.moment_on(date)
}

/// Reads `04/Mar/2024:10:00:00 +0000`.
fn parse_log(text: &[u8]) -> Option<Moment> {
    let mut cursor = Cursor { rest: text };
    let day = cursor.digits(2)?;
    cursor.expect(b"/")?;
    let month = cursor.month_by_name()?;
    cursor.expect(b"/")?;
    let year = cursor.digits(4)?;
    cursor.expect(b":")?;
    cursor.moment_on(Date::new(year as i16, month, day as i8).ok()?)
}

/// The part of a time that is yet to be read. A method returns `None` if the text does not fit.
struct Cursor<'a> {
    rest: &'a [u8],
}

impl Cursor<'_> {
    /// Reads a number of exactly so many digits, at most 9.
    #[inline(always)]
    fn digits(&mut self, count: usize) -> Option<i32> {
        let digits = self.rest.split_off(..count)?;
        Some(parse_count(digits)? as i32)
    }

    /// Moves past the next byte if it is one of these, and says whether it was.
    #[inline(always)]
    fn skip(&mut self, any_of: &[u8]) -> bool {
        let is_next = self.rest.first().is_some_and(|next| any_of.contains(next));
        if is_next {
            self.rest = &self.rest[1..];
        }
        is_next
    }

    #[inline(always)]
    fn expect(&mut self, any_of: &[u8]) -> Option<()> {
        self.skip(any_of).then_some(())
    }

    /// Reads `Jan` as 1, in any letter case.
    #[inline]
    fn month_by_name(&mut self) -> Option<i8> {
        let name = self.rest.split_off(..3)?;
        let index = MONTHS.iter().position(|known| known.eq_ignore_ascii_case(name))?;
        Some(index as i8 + 1)
    }

    /// Reads all the rest, as a time of day and a zone.
    fn moment_on(mut self, date: Date) -> Option<Moment> {
        let time = self.time_of_day()?;
        from_clock(DateTime::from_parts(date, time), self.offset_seconds()?)
    }

    /// Reads `HH:MM[:SS][.FFF]`.
    #[inline]
    fn time_of_day(&mut self) -> Option<Time> {
        let hour = self.digits(2)?;
        self.expect(b":")?;
        let minute = self.digits(2)?;
        let second = if self.skip(b":") { self.digits(2)? } else { 0 };
        let nanosecond = if self.skip(b".,") { self.fraction_in_nanoseconds()? } else { 0 };
        // A leap second counts as the one before it.
        let second = if second == 60 { 59 } else { second };
        Time::new(hour as i8, minute as i8, second as i8, nanosecond).ok()
    }

    /// Reads any number of digits, and drops those beyond a nanosecond.
    fn fraction_in_nanoseconds(&mut self) -> Option<i32> {
        let written = self.rest.iter().take_while(|byte| byte.is_ascii_digit()).count();
        let kept = written.min(NANOSECOND_SCALE as usize);
        let fraction = self.digits(kept)?;
        self.rest = &self.rest[written - kept..];
        Some(fraction * 10i32.pow(NANOSECOND_SCALE - kept as u32))
    }

    /// Reads all the rest as a zone, such as `Z`, `+01` or `-05:30`. A name such as `CST` is
    /// refused, since it stands for several.
    #[inline]
    fn offset_seconds(mut self) -> Option<i32> {
        let (sign, unsigned) = match self.rest.trim_ascii_start() {
            b"" | b"Z" | b"z" | b"UTC" | b"GMT" => return Some(0),
            [b'+', unsigned @ ..] => (1, unsigned),
            [b'-', unsigned @ ..] => (-1, unsigned),
            _ => return None,
        };
        self.rest = unsigned;
        let hours = self.digits(2)?;
        self.skip(b":");
        let minutes = if self.rest.is_empty() { 0 } else { self.digits(2)? };
        if !self.rest.is_empty() || hours >= 24 || minutes >= 60 {
            return None;
        }
        Some(sign * 60 * (60 * hours + minutes))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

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
            let wanted = Moment::from_secs(1_709_510_400);
            assert_eq!(parse(text.as_bytes(), format), Some(wanted), "{text}");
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
}
