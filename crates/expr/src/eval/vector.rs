//! The values that an expression has in a batch of rows.

use std::rc::Rc;

use anyhow::Result;
use record::time::Moment;
use record::{BATCH, Decimal, FixedPoint, Mask, Rows, Span, Spans};

/// A part of an expression, ready to be worked out.
pub trait Node {
    /// Gives the values of the `wanted` rows. If one of those is bad, it fails for all.
    fn evaluate<'a>(&'a mut self, rows: &Rows<'a>, wanted: Mask) -> Result<Vector<'a>>;

    /// Gives the numbers of all rows the quick way, if this node has one and no row is unusual.
    fn fixed_point(&mut self, _rows: &Rows) -> Option<Rc<FixedPoint>> {
        None
    }
}

#[derive(Clone, Copy)]
pub struct Vector<'a> {
    /// The wanted rows whose value is not missing. What `values` has for any other means nothing.
    pub present: Mask,
    pub values: Values<'a>,
}

/// Each row's value stands at the row's index in its batch.
#[derive(Clone, Copy)]
pub enum Values<'a> {
    /// No text is empty, since that is a missing value.
    Texts(Spans<'a>),
    Numbers(&'a [Decimal; BATCH]),
    Times(&'a [Moment; BATCH]),
    /// The rows that are true.
    Booleans(Mask),
    /// Each row has a range of the `items`, which are texts and may be empty.
    Lists {
        ranges: &'a [Span; BATCH],
        items: Spans<'a>,
    },
}

/// Which kind of [`Values`] a node gives.
#[derive(Clone, Copy)]
pub enum Shape {
    Texts,
    Numbers,
    Times,
    Booleans,
    Lists,
}

const CHECKED: &str = "the types were checked";

impl<'a> Vector<'a> {
    /// The wanted rows of some numbers, which are written to `buffer`.
    pub fn of_fixed_point(
        fixed: &FixedPoint,
        wanted: Mask,
        buffer: &'a mut [Decimal; BATCH],
    ) -> Vector<'a> {
        let present = wanted & fixed.present();
        present.for_each(|row| buffer[row] = fixed.get(row));
        Vector { present, values: Values::Numbers(buffer) }
    }

    /// A condition, which has a value in each wanted row.
    pub fn of_condition(wanted: Mask, true_rows: Mask) -> Vector<'a> {
        Vector { present: wanted, values: Values::Booleans(true_rows) }
    }

    pub fn shape(&self) -> Shape {
        match self.values {
            Values::Texts(_) => Shape::Texts,
            Values::Numbers(_) => Shape::Numbers,
            Values::Times(_) => Shape::Times,
            Values::Booleans(_) => Shape::Booleans,
            Values::Lists { .. } => Shape::Lists,
        }
    }

    /// The rows that are neither false nor missing.
    pub fn true_rows(&self) -> Mask {
        let Values::Booleans(rows) = self.values else { unreachable!("{CHECKED}") };
        rows & self.present
    }

    #[inline(always)]
    pub fn texts(&self) -> Spans<'a> {
        let Values::Texts(texts) = self.values else { unreachable!("{CHECKED}") };
        texts
    }

    #[inline(always)]
    pub fn number(&self, row: usize) -> &'a Decimal {
        let Values::Numbers(numbers) = self.values else { unreachable!("{CHECKED}") };
        &numbers[row]
    }

    #[inline(always)]
    pub fn time(&self, row: usize) -> Moment {
        let Values::Times(times) = self.values else { unreachable!("{CHECKED}") };
        times[row]
    }

    /// The items of one row's list.
    #[inline]
    pub fn list(&self, row: usize) -> Spans<'a> {
        let Values::Lists { ranges, items } = self.values else { unreachable!("{CHECKED}") };
        let [start, end] = ranges[row];
        Spans { spans: &items.spans[start as usize..end as usize], ..items }
    }
}
