//! The node of a function or an operator, and the loops in which its code runs.
//!
//! The code of a function says what becomes of one row, and hands that to a method of [`Call`] for
//! the type of its result. Those are generic, so each function gets a loop of its own.

use std::cmp::Ordering;
use std::ops::RangeInclusive;
use std::rc::Rc;

use anyhow::{Error, Result};
use record::time::{Moment, Zone};
use record::{BadRow, Comparison, Decimal, FixedPoint, Mask, Rows, Spans};

use super::buffers::{Buffers, Items, Problem, check_length};
use super::constant::Value;
use super::vector::{Node, Shape, Values, Vector};

/// The seconds since 1970 of the years 1 to 9999, which are the times that can be read again.
const CALENDAR: RangeInclusive<i64> = -62_135_596_800..=253_402_300_799;

pub type Outcome<'a> = Result<Vector<'a>>;

/// The code of a function, with all that it has prepared.
pub type Kernel = Box<dyn for<'a> FnMut(Call<'a>) -> Outcome<'a>>;

/// How a call is worked out if its arguments are in fixed point. Its kernel gives the same values.
#[derive(Clone, Copy)]
pub enum Shortcut {
    None,
    Arithmetic(fn(&FixedPoint, &FixedPoint) -> Option<FixedPoint>),
    Compare(Comparison),
    /// The call writes a number as text, which a derived column can put off until that is read.
    Write,
}

pub struct Argument {
    pub node: Box<dyn Node>,
    /// Whether the function runs even where this is missing. Otherwise its result is missing too.
    pub may_be_missing: bool,
    /// Its text, if its value is to be shown in a message.
    pub label: Option<String>,
}

pub struct CallNode {
    arguments: Vec<Box<dyn Node>>,
    may_be_missing: Vec<bool>,
    kernel: Kernel,
    shortcut: Shortcut,
    zone: Option<Zone>,
    labels: Labels,
    buffers: Buffers,
}

/// The text of a call, and of its arguments.
struct Labels {
    call: String,
    arguments: Vec<Option<String>>,
}

impl CallNode {
    pub fn new(
        label: String,
        arguments: Vec<Argument>,
        kernel: Kernel,
        shortcut: Shortcut,
        zone: Option<Zone>,
    ) -> Self {
        let labels = arguments.iter().map(|argument| argument.label.clone()).collect();
        CallNode {
            may_be_missing: arguments.iter().map(|argument| argument.may_be_missing).collect(),
            arguments: arguments.into_iter().map(|argument| argument.node).collect(),
            kernel,
            shortcut,
            zone,
            labels: Labels { call: label, arguments: labels },
            buffers: Buffers::default(),
        }
    }

    fn combined(
        &mut self,
        rows: &Rows,
        combine: fn(&FixedPoint, &FixedPoint) -> Option<FixedPoint>,
    ) -> Option<FixedPoint> {
        let left = self.arguments[0].fixed_point(rows)?;
        let right = self.arguments[1].fixed_point(rows)?;
        combine(&left, &right)
    }
}

impl Node for CallNode {
    fn evaluate<'a>(&'a mut self, rows: &Rows<'a>, wanted: Mask) -> Outcome<'a> {
        if let Shortcut::Arithmetic(combine) = self.shortcut
            && let Some(fixed) = self.combined(rows, combine)
        {
            return Ok(Vector::of_fixed_point(&fixed, wanted, self.buffers.numbers()));
        }
        if let Shortcut::Compare(comparison) = self.shortcut
            && let Some(difference) = self.combined(rows, FixedPoint::minus)
        {
            let present = wanted & difference.present();
            let true_rows = difference.compared_with_zero(comparison, present);
            return Ok(Vector { present, values: Values::Booleans(true_rows) });
        }

        let CallNode { arguments, may_be_missing, kernel, zone, labels, buffers, .. } = self;
        let mut vectors = Vec::with_capacity(arguments.len());
        let mut complete = wanted;
        for (argument, may_be_missing) in arguments.iter_mut().zip(may_be_missing) {
            let vector = argument.evaluate(rows, wanted)?;
            if !*may_be_missing {
                complete = complete & vector.present;
            }
            vectors.push(vector);
        }
        buffers.clear();
        kernel(Call { inputs: Inputs { vectors, rows: complete, labels }, zone: *zone, buffers })
    }

    fn fixed_point(&mut self, rows: &Rows) -> Option<Rc<FixedPoint>> {
        match self.shortcut {
            Shortcut::Arithmetic(combine) => self.combined(rows, combine).map(Rc::new),
            Shortcut::Write => self.arguments[0].fixed_point(rows),
            Shortcut::None | Shortcut::Compare(_) => None,
        }
    }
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
    /// The rows that have all the arguments that they need.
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

/// The arguments of a call in one row. Each method takes the index of one.
#[derive(Clone, Copy)]
pub struct Arguments<'a, 'v> {
    vectors: &'v [Vector<'a>],
    row: usize,
}

impl<'a> Arguments<'a, '_> {
    /// How many the call was given.
    #[inline(always)]
    pub fn count(&self) -> usize {
        self.vectors.len()
    }

    /// Whether this one is neither left out nor missing.
    #[inline(always)]
    pub fn has(&self, index: usize) -> bool {
        self.vectors.get(index).is_some_and(|vector| vector.present.has(self.row))
    }

    #[inline(always)]
    pub fn text(&self, index: usize) -> &'a [u8] {
        self.vectors[index].texts().get(self.row)
    }

    #[inline(always)]
    pub fn text_or_empty(&self, index: usize) -> &'a [u8] {
        if self.has(index) { self.text(index) } else { b"" }
    }

    #[inline(always)]
    pub fn number(&self, index: usize) -> &'a Decimal {
        self.vectors[index].number(self.row)
    }

    /// A count or a position. One that is beyond any text's length is clamped, so sums of a few
    /// cannot overflow.
    #[inline(always)]
    pub fn whole(&self, index: usize) -> Result<i64, Problem> {
        const MOST: i64 = 1 << 40;
        let number = self.number(index);
        match number.to_whole() {
            Some(whole) => Ok(whole.clamp(-MOST, MOST)),
            None if number.is_whole() => Ok(MOST * number.sign() as i64),
            None => Err(format!("{number} is not a whole number").into()),
        }
    }

    #[inline(always)]
    pub fn time(&self, index: usize) -> Moment {
        self.vectors[index].time(self.row)
    }

    #[inline(always)]
    pub fn boolean(&self, index: usize) -> bool {
        self.vectors[index].true_rows().has(self.row)
    }

    #[inline(always)]
    pub fn list(&self, index: usize) -> Spans<'a> {
        self.vectors[index].list(self.row)
    }

    /// How two of one type stand to each other. Texts compare as bytes.
    #[inline(always)]
    pub fn order(&self, left: usize, right: usize) -> Ordering {
        match self.vectors[left].values {
            Values::Texts(_) => self.text(left).cmp(self.text(right)),
            Values::Numbers(_) => self.number(left).cmp(self.number(right)),
            Values::Times(_) => self.time(left).cmp(&self.time(right)),
            Values::Booleans(_) => self.boolean(left).cmp(&self.boolean(right)),
            Values::Lists { .. } => self.list(left).iter().cmp(self.list(right).iter()),
        }
    }
}
