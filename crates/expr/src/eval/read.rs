//! The nodes that read a column, as text, as numbers or as times.

use std::rc::Rc;

use anyhow::Result;
use record::time::{self, Moment, RecentTimes};
use record::{BATCH, Decimal, Field, FixedPoint, Kind, Mask, Row, Rows, Span};

use super::vector::{Node, Values, Vector};

pub struct ReadTexts {
    field: Field,
    /// Whether a mark such as `NA` is a missing value, and not a text like any other.
    heeds_marks: bool,
    spans: [Span; BATCH],
}

impl ReadTexts {
    pub fn new(field: Field, heeds_marks: bool) -> ReadTexts {
        let heeds_marks = heeds_marks && field.spelling.has_missing_marks();
        ReadTexts { field, heeds_marks, spans: [[0, 0]; BATCH] }
    }
}

impl Node for ReadTexts {
    fn evaluate<'a>(&'a mut self, rows: &Rows<'a>, wanted: Mask) -> Result<Vector<'a>> {
        let texts = self.field.raw_column(rows, &mut self.spans);
        let is_empty = |&[start, end]: &Span| start == end;
        let present = if self.heeds_marks {
            wanted.filter(|row| !self.field.spelling.is_missing(texts.get(row)))
        } else if texts.spans[..rows.count()].iter().fold(false, |any, span| any | is_empty(span)) {
            // That loop has no early exit, so that it is vectorised.
            wanted.filter(|row| !is_empty(&texts.spans[row]))
        } else {
            wanted
        };
        Ok(Vector { present, values: Values::Texts(texts) })
    }
}

/// Reads a value in any spelling. If `is_lenient`, one that is not of the field's type is missing.
fn value_of(field: &Field, row: &Row, is_lenient: bool) -> Result<Option<Decimal>> {
    if is_lenient { Ok(field.value_if_good(row)) } else { field.value(row) }
}

pub struct ReadNumbers {
    field: Field,
    is_lenient: bool,
    numbers: [Decimal; BATCH],
}

impl ReadNumbers {
    pub fn new(mut field: Field, is_lenient: bool) -> ReadNumbers {
        field.typed.kind = Kind::Number;
        ReadNumbers { field, is_lenient, numbers: [Decimal::ZERO; BATCH] }
    }
}

impl Node for ReadNumbers {
    fn evaluate<'a>(&'a mut self, rows: &Rows<'a>, wanted: Mask) -> Result<Vector<'a>> {
        let ReadNumbers { field, is_lenient, numbers } = self;
        if let Some(fixed) = field.fixed_point(rows) {
            return Ok(Vector::of_fixed_point(&fixed, wanted, numbers));
        }
        let present = wanted.try_filter(|row| {
            let Some(number) = value_of(field, &rows.get(row), *is_lenient)? else {
                return anyhow::Ok(false);
            };
            numbers[row] = number;
            Ok(true)
        })?;
        Ok(Vector { present, values: Values::Numbers(numbers) })
    }

    fn fixed_point(&mut self, rows: &Rows) -> Option<Rc<FixedPoint>> {
        self.field.fixed_point(rows)
    }
}

pub struct ReadTimes {
    field: Field,
    is_lenient: bool,
    spans: [Span; BATCH],
    times: [Moment; BATCH],
}

impl ReadTimes {
    /// A field that has a bucket keeps it.
    pub fn new(mut field: Field, is_lenient: bool) -> ReadTimes {
        if !matches!(field.typed.kind, Kind::Time(_)) {
            field.typed.kind = Kind::Time(None);
        }
        ReadTimes { field, is_lenient, spans: [[0, 0]; BATCH], times: [Moment::ZERO; BATCH] }
    }
}

impl Node for ReadTimes {
    fn evaluate<'a>(&'a mut self, rows: &Rows<'a>, wanted: Mask) -> Result<Vector<'a>> {
        let ReadTimes { field, is_lenient, spans, times } = self;
        let texts = field.raw_column(rows, spans);
        let spelling = &field.spelling;
        let mut recent = RecentTimes::new(&spelling.times);
        let present = wanted.try_filter(|row| {
            let text = texts.get(row);
            if spelling.is_missing(text) {
                return anyhow::Ok(false);
            }
            let moment = match (recent.parse(text), field.typed.kind) {
                (Some(moment), Kind::Time(Some(bucket))) => {
                    let start = bucket.start(time::whole_second(moment), spelling.times.zone);
                    Some(Moment::from_secs(start))
                }
                (Some(moment), _) => Some(moment),
                (None, _) => value_of(field, &rows.get(row), *is_lenient)?
                    .and_then(|seconds| time::from_seconds(&seconds)),
            };
            times[row] = moment.unwrap_or_default();
            Ok(moment.is_some())
        })?;
        Ok(Vector { present, values: Values::Times(times) })
    }
}
