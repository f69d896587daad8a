//! `strftime` and `strptime`. They take DuckDB's codes, which are turned into jiff's once.

use jiff::fmt::StdIoWrite;
use jiff::fmt::strtime::BrokenDownTime;
use jiff::tz::Offset;
use record::time::{self, Moment, Zone};

use super::clock::{clock, offset};
use super::entry::{constant_text, kernel};
use crate::eval::{Kernel, Problem};
use crate::mistake::Mistake;
use crate::typing::Operand;

/// The codes that mean the same to both. Those of a number may have a minus, for no padding.
const SAME_CODES: &str = "aAbBhpTuwUWVGY%FDRe";
const PADDED_CODES: &str = "dmyHIMSj";

/// `%z` writes `+01` or `+05:30`. The first of these does that, and all of them are read.
const OFFSET_CODES: [&str; 3] = ["%:::z", "%z", "Z"];

/// The year of a text that has none.
const DEFAULT_YEAR: i16 = 1900;

/// The format of the second argument as jiff takes it, with `offset_code` for each `%z`.
fn translate(
    given: &[Operand],
    offset_code: &str,
    is_for_reading: bool,
) -> Result<String, Mistake> {
    let mut unread = constant_text(&given[1], "the format")?.chars();
    let mut format = String::new();
    while let Some(c) = unread.next() {
        if c != '%' {
            format.push(c);
            continue;
        }
        let from_code = unread.as_str();
        match unread.next() {
            Some(code) if SAME_CODES.contains(code) || PADDED_CODES.contains(code) => {
                format.extend([c, code])
            }
            Some('-')
                if let Some(code) = unread.next().filter(|&code| PADDED_CODES.contains(code)) =>
            {
                format.extend([c, '-', code]);
            }
            Some('g' | 'f' | 'n') if is_for_reading => format += "%f",
            Some('g') => format += "%3f",
            Some('f') => format += "%6f",
            Some('n') => format += "%9f",
            Some('c') => format += "%F %T",
            Some('x') => format += "%F",
            Some('X') => format += "%T",
            Some('z') => format += offset_code,
            Some('Z') if !is_for_reading => {
                format += &given[0].notation.zone.map_or("UTC".to_owned(), String::from);
            }
            _ => {
                let code = &from_code[..from_code.len() - unread.as_str().len()];
                let problem = format!(
                    "this has the unknown code %{code}; the usual ones are %Y %m %d %H %M %S %f %z %b %a"
                );
                return Err(Mistake::new(&given[1].place, problem));
            }
        }
    }
    Ok(format)
}

pub fn strftime(given: &[Operand]) -> Result<Kernel, Mistake> {
    let format = translate(given, OFFSET_CODES[0], false)?;
    kernel(move |call| {
        let zone = call.zone;
        call.texts(|a, into| {
            let mut parts = BrokenDownTime::from(clock(a.time(0), zone));
            parts.set_offset(Offset::from_seconds(offset(a.time(0), zone)).ok());
            parts
                .format(&format, StdIoWrite(into))
                .map_err(|error| Problem::from(error.to_string()))
        })
    })
}

pub fn strptime(given: &[Operand]) -> Result<Kernel, Mistake> {
    let mut formats = Vec::new();
    for code in OFFSET_CODES {
        formats.push((translate(given, code, true)?, code == "Z"));
    }
    formats.dedup_by(|(later, _), (earlier, _)| later == earlier);
    let year = given[0].notation.year.unwrap_or(DEFAULT_YEAR);
    kernel(move |call| {
        let zone = call.zone;
        call.times(|a| {
            for index in 0..formats.len() {
                let (format, is_utc) = &formats[index];
                let zone = if *is_utc { None } else { zone };
                if let Some(moment) = parse(a.text(0).trim_ascii(), format, year, zone) {
                    // The next row most likely has its offset in the same form.
                    formats.swap(0, index);
                    return Ok(Some(moment));
                }
            }
            Err("that is no time of this format".into())
        })
    })
}

/// A part that the format leaves out is the least that it can be.
fn parse(text: &[u8], format: &str, year: i16, zone: Option<Zone>) -> Option<Moment> {
    let mut parts = BrokenDownTime::parse(format, text).ok()?;
    let has_week =
        parts.iso_week().or(parts.sunday_based_week()).or(parts.monday_based_week()).is_some();
    if !has_week {
        parts.set_weekday(None);
        parts.set_year(parts.year().or(Some(year))).ok()?;
    }
    if !has_week && parts.day_of_year().is_none() {
        parts.set_month(parts.month().or(Some(1))).ok()?;
        parts.set_day(parts.day().or(Some(1))).ok()?;
    }
    parts.set_hour(parts.hour().or(Some(0))).ok()?;
    parts.set_minute(parts.minute().or(Some(0))).ok()?;
    let clock = parts.to_datetime().ok()?;
    match parts.offset() {
        Some(offset) => time::from_clock(clock, offset.seconds()),
        None => time::from_local_clock(clock, zone),
    }
}
