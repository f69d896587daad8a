//! Which flag would let a column be read as the numbers or the times that it looks like.

use bstr::ByteSlice;

use super::doubts::cells::{is_date_in_no_order, is_void, is_year, without_unit};
use crate::read::spelling::Spelling;
use crate::table::column::Kind;
use crate::table::notation::Notation;
use crate::value::time::lacks_only_year;

/// The marks between thousands that need a flag, each with whether the point is then a comma.
const GROUPINGS: [(Option<char>, bool); 9] = [
    (Some(','), false),
    (None, true),
    (Some('.'), true),
    (Some(' '), false),
    (Some(' '), true),
    (Some('\u{a0}'), true),
    (Some('\u{202f}'), true),
    (Some('\''), false),
    (Some('’'), false),
];

/// Two digits would pass for `%Y` too, so each form is tried with `%y` first.
const DATES: [&str; 12] = [
    "%d/%m/%Y",
    "%m/%d/%Y",
    "%d.%m.%Y",
    "%d-%m-%Y",
    "%m-%d-%Y",
    "%Y/%m/%d",
    "%Y.%m.%d",
    "%d-%b-%Y",
    "%d %b %Y",
    "%d %B %Y",
    "%b %d, %Y",
    "%B %d, %Y",
];
const CLOCKS: [&str; 5] = ["", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p"];

/// A time of our age starts with a 1, and has so many digits in each of these formats.
const EPOCHS: [(usize, &str); 4] =
    [(10, "epoch"), (13, "epoch-ms"), (16, "epoch-us"), (19, "epoch-ns")];

/// What some sampled values look like and what would help, as in "numbers with marks; add ...".
/// It is `None` if they are read well as they are, or if nothing would help. None may be missing.
pub fn advise(spelling: &Spelling, values: &[&[u8]]) -> Option<String> {
    let (voids, filled): (Vec<&[u8]>, Vec<&[u8]>) = values.iter().partition(|value| is_void(value));
    if filled.is_empty() {
        return None;
    }

    let (looks, mut flags) = if reads_all(spelling, Kind::Number, &filled) {
        match epoch_format(&filled) {
            Some(format) if !spelling.has_time_format() => {
                ("times since 1970", format!("--time-format {format}"))
            }
            _ => ("numbers", String::new()),
        }
    } else if reads_all(spelling, Kind::Time(None), &filled) {
        ("times", String::new())
    } else if let Some(flags) = flags_for_numbers(&filled) {
        ("numbers", flags)
    } else if let Some(flags) = flags_for_times(spelling, &filled) {
        ("times", flags)
    } else {
        return advise_on_units(spelling, &filled);
    };

    let is_implied = |void: &[u8]| spelling.has_dash_for_no_number && void == b"-";
    let is_mark = |void: &&[u8]| !void.is_empty() && !is_implied(void);
    let mut marks: Vec<&[u8]> =
        voids.iter().map(|void| void.trim_ascii()).filter(is_mark).collect();
    marks.sort_unstable();
    marks.dedup();
    for mark in marks {
        flags += &format!(" --null '{}'", mark.as_bstr());
    }
    (!flags.is_empty()).then(|| format!("{looks}; add {}", flags.trim_start()))
}

fn reads_all(spelling: &Spelling, kind: Kind, values: &[&[u8]]) -> bool {
    values.iter().all(|value| spelling.parse(value, kind).is_some())
}

/// The `--time-format` under which these numbers are times of our age, if there is one.
pub fn epoch_format(values: &[&[u8]]) -> Option<&'static str> {
    let has_digits = |count: usize| {
        values.iter().all(|value| {
            value.starts_with(b"1") && value.split_str(".").next().map(<[u8]>::len) == Some(count)
        })
    };
    EPOCHS.into_iter().find(|&(count, _)| has_digits(count)).map(|(_, format)| format)
}

fn flags_for_numbers(values: &[&[u8]]) -> Option<String> {
    let fits = |&(thousands, decimal_comma): &(Option<char>, bool)| {
        let notation = Notation { thousands, decimal_comma, ..Notation::default() };
        reads_all(&Spelling::new(&notation), Kind::Number, values)
    };
    let mut fitting = GROUPINGS.into_iter().filter(fits);
    let flags = match fitting.next()? {
        (Some(','), _) if fitting.next().is_some() => {
            "--thousands , (or --decimal-comma, if the comma is the point)".to_owned()
        }
        (None, _) => "--decimal-comma".to_owned(),
        (Some(mark @ (',' | '.')), false) => format!("--thousands {mark}"),
        (Some(mark), false) => format!("--thousands \"{mark}\""),
        (Some('.'), true) => "--decimal-comma --thousands .".to_owned(),
        (Some(mark), true) => format!("--decimal-comma --thousands \"{mark}\""),
    };
    Some(flags)
}

fn flags_for_times(spelling: &Spelling, values: &[&[u8]]) -> Option<String> {
    if values.iter().all(|value| lacks_only_year(&spelling.times, value)) {
        return Some("--year, with the year".to_owned());
    }
    // The number of a version, such as 1.9.4, would pass for a date too.
    let may_be_date =
        |value: &&[u8]| is_date_in_no_order(value) || value.get(..4).is_some_and(is_year);
    if !values.iter().all(may_be_date) {
        return None;
    }

    let fits = |codes: &String| {
        let notation = Notation { time_format: Some(codes.clone()), ..Notation::default() };
        reads_all(&Spelling::new(&notation), Kind::Time(None), values)
    };
    let with_clocks = DATES.iter().flat_map(|date| CLOCKS.map(|clock| format!("{date}{clock}")));
    let mut formats =
        with_clocks.filter_map(|codes| [codes.replace("%Y", "%y"), codes].into_iter().find(fits));
    match (formats.next(), formats.next()) {
        (Some(first), Some(second)) if second.starts_with("%m") => {
            Some(format!("--time-format '{first}' (or '{second}', if the month comes first)"))
        }
        (Some(first), _) => Some(format!("--time-format '{first}'")),
        (None, _) => values
            .iter()
            .all(|value| is_date_in_no_order(value))
            .then(|| "--time-format, with codes such as '%d/%m/%Y %H:%M'".to_owned()),
    }
}

fn advise_on_units(spelling: &Spelling, values: &[&[u8]]) -> Option<String> {
    let bare: Vec<&[u8]> = values.iter().map(|value| without_unit(value)).collect();
    let further = if reads_all(spelling, Kind::Number, &bare) {
        String::new()
    } else {
        format!(", and add {}", flags_for_numbers(&bare)?)
    };
    Some(format!(
        "amounts with a sign; cut that off, as with --derive \"COL = trim(COL, '$ %')\"{further}"
    ))
}
