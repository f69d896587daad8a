//! The loops in which the code of a function runs.
//!
//! The code of a function says what becomes of one row, and hands that to a method of [`Call`] for
//! the type of its result. Those are generic, so each function gets a loop of its own.

use std::ops::RangeInclusive;

use anyhow::{Error, Result};
use record::time::{Moment, Zone};
use record::{BadRow, Decimal, Mask, Spans};

use super::arguments::Arguments;
use super::buffers::{Buffers, Items, Problem, check_length};
use super::constant::Value;
use super::vector::{Shape, Values, Vector};

/// The seconds since 1970 of the years 1 to 9999, which are the times that can be read again.
const CALENDAR: RangeInclusive<i64> = -62_135_596_800..=253_402_300_799;

pub type Outcome<'a> = Result<Vector<'a>>;

/// The code of a function, with all that it has prepared.
pub type Kernel = Box<dyn for<'a> FnMut(Call<'a>) -> Outcome<'a>>;

/// The text of a call, and of its arguments.
pub struct Labels {
    pub call: String,
    pub arguments: Vec<Option<String>>,
}

/// One run of a function on a batch.
pub struct Call<'a> {
    inputs: Inputs<'a>,
    /// The zone whose clocks its times follow. Without one, that is UTC.
    pub zone: Option<Zone>,
    buffers: &'a mut Buffers,
}

struct Inputs<'a> {
    vectors: Vec<Vector<'a>>,
    rows: Mask,
    labels: &'a Labels,
}

impl<'a> Inputs<'a> {
    /// The rows for which `visit` returns true.
    #[inline(always)]
    fn filter(
        &self,
        mut visit: impl FnMut(Arguments<'a, '_>) -> Result<bool, Problem>,
    ) -> Result<Mask> {
        let vectors = &self.vectors[..];
        self.rows.try_filter(
            #[inline(always)]
            |row| visit(Arguments { vectors, row }).map_err(|problem| self.bad_row(row, &problem)),
        )
    }

    #[cold]
    fn bad_row(&self, row: usize, Problem(problem): &Problem) -> Error {
        let mut values = Vec::new();
        for (label, vector) in self.labels.arguments.iter().zip(&self.vectors) {
            if let Some(label) = label {
                values.push(format!("{label} is {}", Value::of_row(vector, row).shown()));
            }
        }
        let call = &self.labels.call;
        BadRow::error(match &values[..] {
            [] => format!("{call}: {problem}"),
            _ => format!("{call}, where {}: {problem}", values.join(" and ")),
        })
    }
}

impl<'a> Call<'a> {
    /// `rows` are those that have all the arguments that they need.
    pub(super) fn new(
        vectors: Vec<Vector<'a>>,
        rows: Mask,
        labels: &'a Labels,
        zone: Option<Zone>,
        buffers: &'a mut Buffers,
    ) -> Call<'a> {
        buffers.clear();
        Call { inputs: Inputs { vectors, rows, labels }, zone, buffers }
    }

    /// `None` is a missing value.
    #[inline(always)]
    pub fn numbers(
        self,
        mut value: impl FnMut(Arguments<'a, '_>) -> Result<Option<Decimal>, Problem>,
    ) -> Outcome<'a> {
        let numbers = self.buffers.numbers();
        let present = self.inputs.filter(|arguments| {
            let Some(number) = value(arguments)? else { return Ok(false) };
            numbers[arguments.row] = number.within_limit().ok_or_else(Problem::too_many_digits)?;
            Ok(true)
        })?;
        Ok(Vector { present, values: Values::Numbers(numbers) })
    }

    /// For whole numbers that every row has.
    #[inline(always)]
    pub fn counts(self, mut value: impl FnMut(Arguments<'a, '_>) -> i64) -> Outcome<'a> {
        self.numbers(|arguments| Ok(Some(value(arguments).into())))
    }

    /// `None` is a missing value.
    #[inline(always)]
    pub fn times(
        self,
        mut value: impl FnMut(Arguments<'a, '_>) -> Result<Option<Moment>, Problem>,
    ) -> Outcome<'a> {
        let times = self.buffers.times();
        let present = self.inputs.filter(|arguments| {
            let Some(moment) = value(arguments)? else { return Ok(false) };
            if !CALENDAR.contains(&moment.as_secs()) {
                return Err(Problem::outside_calendar());
            }
            times[arguments.row] = moment;
            Ok(true)
        })?;
        Ok(Vector { present, values: Values::Times(times) })
    }

    #[inline(always)]
    pub fn booleans(
        self,
        holds: impl FnMut(Arguments<'a, '_>) -> Result<bool, Problem>,
    ) -> Outcome<'a> {
        let true_rows = self.inputs.filter(holds)?;
        Ok(Vector { present: self.inputs.rows, values: Values::Booleans(true_rows) })
    }

    /// For a test of the first argument alone, which is a text. It is the quickest loop.
    #[inline(always)]
    pub fn tests_of_text(self, holds: impl Fn(&[u8]) -> bool) -> Outcome<'a> {
        let Inputs { vectors, rows, .. } = self.inputs;
        let texts = vectors[0].texts();
        Ok(Vector {
            present: rows,
            values: Values::Booleans(rows.filter(|row| holds(texts.get(row)))),
        })
    }

    /// `None` is a missing value.
    pub fn booleans_or_missing(
        self,
        mut value: impl FnMut(Arguments<'a, '_>) -> Result<Option<bool>, Problem>,
    ) -> Outcome<'a> {
        let mut true_rows = Mask::NONE;
        let present = self.inputs.filter(|arguments| {
            let value = value(arguments)?;
            if value == Some(true) {
                true_rows = true_rows | Mask::only(arguments.row);
            }
            Ok(value.is_some())
        })?;
        Ok(Vector { present, values: Values::Booleans(true_rows) })
    }

    /// `write` appends a row's text. If it appends nothing, the value is missing.
    #[inline(always)]
    pub fn texts(
        self,
        mut write: impl FnMut(Arguments<'a, '_>, &mut Vec<u8>) -> Result<(), Problem>,
    ) -> Outcome<'a> {
        let Buffers { spans, items, .. } = self.buffers;
        let present = self.inputs.filter(|arguments| {
            items.check_room_for_row()?;
            let start = items.text.len();
            write(arguments, &mut items.text)?;
            check_length(items.text.len())?;
            spans[arguments.row] = [start as u32, items.text.len() as u32];
            Ok(items.text.len() > start)
        })?;
        self.buffers.pad();
        Ok(Vector { present, values: self.buffers.values(Shape::Texts, Mask::NONE) })
    }

    /// For a result that is a piece of the first argument, which is then not copied.
    #[inline(always)]
    pub fn pieces(
        self,
        mut piece: impl FnMut(Arguments<'a, '_>) -> Result<&'a [u8], Problem>,
    ) -> Outcome<'a> {
        let text = self.inputs.vectors[0].texts().text;
        let spans = &mut self.buffers.spans;
        let present = self.inputs.filter(|arguments| {
            let piece = piece(arguments)?;
            let start = piece.as_ptr().addr().wrapping_sub(text.as_ptr().addr()) as u32;
            spans[arguments.row] = [start, start.wrapping_add(piece.len() as u32)];
            Ok(!piece.is_empty())
        })?;
        Ok(Vector { present, values: Values::Texts(Spans { text, spans }) })
    }

    /// `fill` pushes the items of a row's list.
    #[inline(always)]
    pub fn lists(
        self,
        mut fill: impl FnMut(Arguments<'a, '_>, &mut Items) -> Result<(), Problem>,
    ) -> Outcome<'a> {
        let Buffers { spans, items, .. } = self.buffers;
        let present = self.inputs.filter(|arguments| {
            items.check_room_for_row()?;
            let start = items.spans.len() as u32;
            fill(arguments, items)?;
            spans[arguments.row] = [start, items.spans.len() as u32];
            Ok(true)
        })?;
        self.buffers.pad();
        Ok(Vector { present, values: self.buffers.values(Shape::Lists, Mask::NONE) })
    }

    /// For a result that is one of the arguments, whose index `pick` gives. All have one type.
    pub fn picks(self, mut pick: impl FnMut(Arguments<'a, '_>) -> Option<usize>) -> Outcome<'a> {
        let Call { inputs, buffers, .. } = self;
        let mut true_rows = Mask::NONE;
        let present = inputs.filter(|arguments| {
            let Some(index) = pick(arguments).filter(|&index| arguments.has(index)) else {
                return Ok(false);
            };
            let picked = &inputs.vectors[index];
            if let Values::Booleans(rows) = picked.values {
                true_rows = true_rows | (rows & Mask::only(arguments.row));
            }
            buffers.copy(picked, arguments.row).map(|()| true)
        })?;
        buffers.pad();
        Ok(Vector { present, values: buffers.values(inputs.vectors[0].shape(), true_rows) })
    }
}
