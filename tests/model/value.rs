//! Values, and the ways in which a file may spell them.
//!
//! A value is drawn first and spelt afterwards, so the model needs no parser.

use fastrand::Rng;

/// The decimal places of a `Value::Number`. Drawn numbers leave the last one free, so that the
/// mean of two is exact.
const PLACES: i32 = 4;
const ONE: i128 = 10_i128.pow(PLACES as u32);

const HOUR: i64 = 3600;
const DAY: i64 = 24 * HOUR;
/// The start of 2024, in seconds since 1970.
const NEW_YEAR: i64 = 1_704_067_200;

/// Texts that a format, a key or a shell might mistake for something else.
#[rustfmt::skip]
const TEXTS: &[&str] = &[
    "a", "b", "A", "ab", "a b", " a", "a ", "é", "上海", "a,b", "a;b", "a|b", "say \"hi\"", "\"",
    "it's", "a\\b", "\\t", "\\", "a\tb", "a\nb", "a\r\nb", "a\x01", "a\x0e", "7", "007", "NA", "-",
    "{}", "$HOME", "a key that is too long for a slot, 1", "a key that is too long for a slot, 2",
];

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Text,
    Number,
    Time,
}

/// Only values of one kind are ever compared.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Value {
    Text(String),
    /// In units of the last of the `PLACES`.
    Number(i128),
    /// In seconds since `NEW_YEAR`.
    Time(i64),
}

impl Value {
    /// The one spelling in which a computed value is printed.
    pub fn canonical(&self) -> String {
        match self {
            Value::Text(text) => text.clone(),
            Value::Number(units) => decimal(*units, -PLACES),
            Value::Time(seconds) => format!("{}T{}Z", date(*seconds), clock(*seconds)),
        }
    }

    pub fn start_of_day(&self) -> Value {
        let Value::Time(seconds) = self else { panic!("only a time has a day") };
        Value::Time(seconds - seconds % DAY)
    }

    pub fn units(&self) -> i128 {
        let Value::Number(units) = self else { panic!("only a number has units") };
        *units
    }
}

/// One field of a table.
#[derive(Clone)]
pub struct Cell {
    /// The true text, without the quotes and escapes of any format.
    pub text: String,
    /// `None` if the value is missing.
    pub value: Option<Value>,
}

impl Cell {
    pub fn text(text: &str) -> Cell {
        Cell { text: text.into(), value: Some(Value::Text(text.into())) }
    }

    pub fn missing(mark: &str) -> Cell {
        Cell { text: mark.into(), value: None }
    }

    pub fn integer(number: i128) -> Cell {
        Cell { text: number.to_string(), value: Some(Value::Number(number * ONE)) }
    }

    pub fn draw(random: &mut Rng, kind: Kind) -> Cell {
        match kind {
            // Half are plain and few, so that groups and joins have something to match.
            Kind::Text if random.bool() => Cell::text(pick(random, &TEXTS[..4])),
            Kind::Text => Cell::text(pick(random, TEXTS)),
            Kind::Number => draw_number(random),
            Kind::Time => draw_time(random),
        }
    }

    /// A time as an access log writes it, in a zone one hour ahead of UTC.
    pub fn draw_log_time(random: &mut Rng) -> Cell {
        let seconds = draw_seconds(random);
        let (month, day) = month_and_day(seconds + HOUR);
        let month = ["Jan", "Feb", "Mar"][month - 1];
        let text = format!("{day:02}/{month}/2024:{} +0100", clock(seconds + HOUR));
        Cell { text, value: Some(Value::Time(seconds)) }
    }
}

pub fn pick<T: Clone>(random: &mut Rng, choices: &[T]) -> T {
    choices[random.usize(..choices.len())].clone()
}

pub fn one_in(random: &mut Rng, times: u32) -> bool {
    random.u32(..times) == 0
}

fn draw_number(random: &mut Rng) -> Cell {
    let units = match random.u32(..10) {
        0..6 => random.i128(-2..10) * ONE,
        6..9 => random.i128(-20_000..20_000) * 10,
        // These fit neither a 64-bit integer nor a float.
        _ => (10_i128.pow(19) + random.i128(0..3)) * ONE,
    };
    let sign = if units < 0 { "-" } else { "" };
    let digits = decimal(units.abs(), -PLACES);
    let text = match random.u32(..12) {
        0 => format!("{sign}00{digits}"),
        1 => format!("{units}e-{PLACES}"),
        2 => format!("{sign}{}.{:04}", units.abs() / ONE, units.abs() % ONE),
        3 => format!(" {sign}{digits} "),
        4 if units == 0 => "-0".into(),
        5 if units > 0 => format!("+{digits}"),
        _ => format!("{sign}{digits}"),
    };
    Cell { text, value: Some(Value::Number(units)) }
}

/// A moment within two days of the leap day, most often on one of a few full hours.
fn draw_seconds(random: &mut Rng) -> i64 {
    let midnight = random.i64(58..62) * DAY;
    if one_in(random, 3) {
        // An even number, so that the mean of two needs no fraction.
        midnight + random.i64(0..DAY) / 2 * 2
    } else {
        midnight + pick(random, &[0, 23 * HOUR])
    }
}

fn draw_time(random: &mut Rng) -> Cell {
    let seconds = draw_seconds(random);
    let in_shanghai = seconds + 8 * HOUR;
    let text = match random.u32(..5) {
        0 => (NEW_YEAR + seconds).to_string(),
        1 => format!("{} {}", date(seconds), clock(seconds)),
        2 => format!("{}T{}+08:00", date(in_shanghai), clock(in_shanghai)),
        3 if seconds % DAY == 0 => date(seconds),
        _ => Value::Time(seconds).canonical(),
    };
    Cell { text, value: Some(Value::Time(seconds)) }
}

/// Both count from 1. The time must be in the first three months of the year.
fn month_and_day(seconds: i64) -> (usize, i64) {
    match seconds / DAY + 1 {
        day @ ..=31 => (1, day),
        day @ ..=60 => (2, day - 31),
        day => (3, day - 60),
    }
}

fn date(seconds: i64) -> String {
    let (month, day) = month_and_day(seconds);
    format!("2024-{month:02}-{day:02}")
}

fn clock(seconds: i64) -> String {
    format!("{:02}:{:02}:{:02}", seconds % DAY / HOUR, seconds % HOUR / 60, seconds % 60)
}

/// Writes `digits` × 10^`exponent` with no exponent and no trailing zeros.
fn decimal(digits: i128, exponent: i32) -> String {
    let power = 10_i128.pow(exponent.unsigned_abs());
    if exponent >= 0 {
        return (digits * power).to_string();
    }
    let sign = if digits < 0 { "-" } else { "" };
    let places = exponent.unsigned_abs() as usize;
    let text = format!("{sign}{}.{:0places$}", digits.abs() / power, digits.abs() % power);
    text.trim_end_matches('0').trim_end_matches('.').into()
}

/// The mean of `count` numbers whose units add up to `sum`, rounded to 15 significant digits.
pub fn mean(sum: i128, count: usize) -> String {
    if sum == 0 {
        return "0".into();
    }
    let mut numerator = sum.abs();
    let mut denominator = count as i128;
    let mut exponent = -PLACES;
    while numerator / denominator < 10_i128.pow(14) {
        numerator *= 10;
        exponent -= 1;
    }
    while numerator / denominator >= 10_i128.pow(15) {
        denominator *= 10;
        exponent += 1;
    }
    let rounded = (2 * numerator + denominator) / (2 * denominator);
    decimal(sum.signum() * rounded, exponent)
}
