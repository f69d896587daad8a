//! The common spellings of a time. They are read by hand, since one reader then takes all their
//! variants in a single pass.

use jiff::civil::{Date, DateTime, Time};

use super::moment::{Moment, NANOSECOND_SCALE, from_clock, from_local_clock};
use super::zone::Zone;
use crate::value::number::parse_count;

const MONTHS: [&[u8; 3]; 12] = [
    b"Jan", b"Feb", b"Mar", b"Apr", b"May", b"Jun", b"Jul", b"Aug", b"Sep", b"Oct", b"Nov", b"Dec",
];

/// Reads `2024-03-04`, which a time of day and a zone may follow.
pub fn parse_iso(text: &[u8], zone: Option<Zone>) -> Option<Moment> {
    let mut cursor = Cursor { rest: text };
    let year = cursor.digits(4)?;
    cursor.expect(b"-")?;
    let month = cursor.digits(2)?;
    cursor.expect(b"-")?;
    let day = cursor.digits(2)?;
    let date = Date::new(year as i16, month as i8, day as i8).ok()?;
    if cursor.rest.is_empty() {
        return from_local_clock(date.into(), zone);
    }
    cursor.expect(b"Tt ")?;
    cursor.moment_on(date, zone)
}

/// Reads `04/Mar/2024:10:00:00 +0000`.
pub fn parse_log(text: &[u8], zone: Option<Zone>) -> Option<Moment> {
    let mut cursor = Cursor { rest: text };
    let day = cursor.digits(2)?;
    cursor.expect(b"/")?;
    let month = cursor.month_by_name()?;
    cursor.expect(b"/")?;
    let year = cursor.digits(4)?;
    cursor.expect(b":")?;
    cursor.moment_on(Date::new(year as i16, month, day as i8).ok()?, zone)
}

/// Reads syslog's `Mar  4 10:00:00`, which has no year.
pub fn parse_syslog(text: &[u8], year: i16, zone: Option<Zone>) -> Option<Moment> {
    let mut cursor = Cursor { rest: text };
    let month = cursor.month_by_name()?;
    cursor.expect(b" ")?;
    cursor.skip(b" ");
    let has_one_digit = cursor.rest.get(1) == Some(&b' ');
    let day = cursor.digits(if has_one_digit { 1 } else { 2 })?;
    cursor.expect(b" ")?;
    cursor.moment_on(Date::new(year, month, day as i8).ok()?, zone)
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

    /// Reads all the rest, as a time of day and an offset. `zone` is for a time that has none.
    fn moment_on(mut self, date: Date, zone: Option<Zone>) -> Option<Moment> {
        let clock = DateTime::from_parts(date, self.time_of_day()?);
        if self.rest.is_empty() {
            return from_local_clock(clock, zone);
        }
        from_clock(clock, self.offset_seconds()?)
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
            b"Z" | b"z" | b"UTC" | b"GMT" => return Some(0),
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
