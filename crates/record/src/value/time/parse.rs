//! Reads a time: in a format that the user gave, or else in any spelling that has one meaning.

use jiff::SignedDuration;
use jiff::civil::{DateTime, datetime};
use jiff::fmt::strtime::BrokenDownTime;

use super::cursor::{parse_iso, parse_log, parse_syslog};
use super::moment::{Moment, from_clock, from_local_clock, from_seconds};
use super::zone::Zone;
use crate::value::number::Decimal;

/// The day that spreadsheets count from, for all dates since March 1900.
const SPREADSHEET_EPOCH: DateTime = datetime(1899, 12, 30, 0, 0, 0, 0);
const MILLISECONDS_PER_DAY: i64 = 86_400_000;

/// A year that has every day of the calendar.
const LEAP_YEAR: i16 = 2000;

/// The value of `--time-format`.
#[derive(Clone, Default, PartialEq)]
pub enum TimeFormat {
    /// Any spelling that has one meaning.
    #[default]
    Standard,
    /// A count since 1970, whose unit lies this many places after the point of a second.
    Epoch {
        scale: u32,
    },
    /// Days since 1899-12-30, with this byte for the decimal point.
    Spreadsheet {
        point: u8,
    },
    Strptime(String),
}

impl TimeFormat {
    pub fn new(flag: Option<&str>, point: u8) -> TimeFormat {
        match flag {
            None => TimeFormat::Standard,
            Some("epoch") => TimeFormat::Epoch { scale: 0 },
            Some("epoch-ms") => TimeFormat::Epoch { scale: 3 },
            Some("epoch-us") => TimeFormat::Epoch { scale: 6 },
            Some("epoch-ns") => TimeFormat::Epoch { scale: 9 },
            Some("spreadsheet") => TimeFormat::Spreadsheet { point },
            Some(codes) => TimeFormat::Strptime(codes.to_owned()),
        }
    }
}

#[derive(Clone, Default)]
pub struct TimeParser {
    pub format: TimeFormat,
    /// The zone of a time that has none. Without it, such a time is in UTC.
    pub zone: Option<Zone>,
    /// The year of a time that has none. Without it, such a time is refused.
    pub year: Option<i16>,
}

impl TimeParser {
    pub fn parse(&self, text: &[u8]) -> Option<Moment> {
        let text = text.trim_ascii();
        match &self.format {
            TimeFormat::Standard => self.parse_standard(text),
            TimeFormat::Epoch { scale } => parse_epoch(text, *scale),
            TimeFormat::Spreadsheet { point } => self.parse_day_number(text, *point),
            TimeFormat::Strptime(codes) => self.parse_with_codes(text, codes),
        }
    }

    /// Reads any spelling that has one meaning, whatever the format is.
    pub fn parse_standard(&self, text: &[u8]) -> Option<Moment> {
        match text {
            [_, _, _, _, b'-', ..] => parse_iso(text, self.zone),
            [_, _, b'/', ..] => parse_log(text, self.zone),
            [b'[', inside @ .., b']'] => parse_log(inside, self.zone),
            [_, _, _, b' ', ..] => parse_syslog(text, self.year?, self.zone),
            // 2024, 202403 or 20240304 is more likely a date than a number of seconds in 1970.
            [b'1', b'9', ..] | [b'2', b'0', ..] if matches!(text.len(), 4 | 6 | 8) => None,
            _ => from_seconds(&Decimal::parse(text, b'.').ok()?),
        }
    }

    /// The time is rounded to a millisecond, the finest unit that a spreadsheet shows. Otherwise
    /// 17:00, which is saved as .708333333333333, would fall into the hour before.
    fn parse_day_number(&self, text: &[u8], point: u8) -> Option<Moment> {
        let days = Decimal::parse(text, point).ok()?;
        let mut milliseconds = &days * &Decimal::new(MILLISECONDS_PER_DAY, 0);
        milliseconds += &Decimal::new(-5, 1);
        let rounded = SignedDuration::from_millis(milliseconds.ceiling()?.try_into().ok()?);
        from_local_clock(SPREADSHEET_EPOCH.checked_add(rounded).ok()?, self.zone)
    }

    fn parse_with_codes(&self, text: &[u8], codes: &str) -> Option<Moment> {
        let mut parts = BrokenDownTime::parse(codes, text).ok()?;
        // The code `%s` gives the moment itself.
        if let Some(timestamp) = parts.timestamp() {
            return Some(timestamp.as_duration());
        }
        parts.set_year(parts.year().or(self.year)).ok()?;
        let clock = parts.to_datetime().ok()?;
        match parts.offset() {
            Some(offset) => from_clock(clock, offset.seconds()),
            None => from_local_clock(clock, self.zone),
        }
    }
}

fn parse_epoch(text: &[u8], scale: u32) -> Option<Moment> {
    let count = Decimal::parse(text, b'.').ok()?;
    from_seconds(&(&count * &Decimal::new(1, scale)))
}

/// Whether a text that `parser` refuses would be a time if its year were given.
pub fn lacks_only_year(parser: &TimeParser, text: &[u8]) -> bool {
    let with_year = TimeParser { year: Some(LEAP_YEAR), ..parser.clone() };
    parser.year.is_none() && with_year.parse(text).is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parser(format: Option<&str>) -> TimeParser {
        TimeParser { format: TimeFormat::new(format, b'.'), zone: None, year: Some(2024) }
    }

    #[test]
    fn spellings_of_one_moment_agree() {
        for (text, format) in [
            ("2024-03-04", None),
            (" 2024-03-04 00:00 ", None),
            ("2024-03-04t08:00:00.000+08:00", None),
            ("2024-03-03 18:30:00 -0530", None),
            ("[03/Mar/2024:16:00:00 -0800]", None),
            ("Mar  4 00:00:00", None),
            ("Mar 4 00:00:00", None),
            ("Mar 04 00:00:00.000", None),
            ("1709510400", None),
            ("1709510400", Some("%s")),
            ("1709510400", Some("epoch")),
            ("1709510400000", Some("epoch-ms")),
            ("1709510400000000", Some("epoch-us")),
            ("1709510400000000000", Some("epoch-ns")),
            ("45355", Some("spreadsheet")),
            ("45354.9999999999", Some("spreadsheet")),
            ("04/03/2024", Some("%d/%m/%Y")),
            ("04.03.", Some("%d.%m.")),
            ("3/4/2024 1:00 +0100", Some("%m/%d/%Y %H:%M %z")),
        ] {
            let wanted = Moment::from_secs(1_709_510_400);
            assert_eq!(parser(format).parse(text.as_bytes()), Some(wanted), "{text}");
        }
    }

    #[test]
    fn a_zone_holds_only_for_a_time_that_has_none() {
        for (text, format) in [
            ("2024-03-04 01:00", None),
            ("2024-03-04 00:00Z", None),
            ("04/Mar/2024:01:00:00", None),
            ("Mar  4 01:00:00", None),
            ("1709510400", None),
            ("45355.0416666667", Some("spreadsheet")),
            ("4.3.2024 1h", Some("%d.%m.%Y %Hh")),
        ] {
            let parser = TimeParser { zone: "Europe/Berlin".parse().ok(), ..parser(format) };
            assert_eq!(parser.parse(text.as_bytes()), Some(Moment::from_secs(1_709_510_400)));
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
            "Mar  4 00:00:00",
            "1e4000",
        ] {
            assert_eq!(TimeParser::default().parse(text.as_bytes()), None, "{text}");
        }
    }
}
