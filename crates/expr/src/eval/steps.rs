//! The three things that an expression does to a reader's rows.

use anyhow::Result;
use record::{BATCH, DerivedNumbers, Mask, NewColumn, Produced, Rows, Span, Spans, Step};

use super::vector::{Node, Values};

/// Drops the rows for which a condition does not hold.
pub struct Keep {
    condition: Box<dyn Node>,
    kept: [u8; BATCH],
}

impl Keep {
    pub fn new(condition: Box<dyn Node>) -> Keep {
        Keep { condition, kept: [0; BATCH] }
    }
}

impl Step for Keep {
    fn run<'a>(&'a mut self, rows: &Rows<'a>) -> Result<Produced<'a>> {
        let all = Mask::first(rows.count());
        let true_rows = self.condition.evaluate(rows, all)?.true_rows();
        if true_rows == all {
            return Ok(Produced { sources: None, column: None });
        }
        let mut count = 0;
        true_rows.for_each(|row| {
            // The remainder never wraps. It only lets the compiler drop the bounds check.
            self.kept[count % BATCH] = row as u8;
            count += 1;
        });
        Ok(Produced { sources: Some(&self.kept[..count]), column: None })
    }
}

/// Gives each row a column.
pub struct Derive {
    /// It gives texts.
    value: Box<dyn Node>,
    spans: [Span; BATCH],
    numbers: Option<DerivedNumbers>,
}

impl Derive {
    pub fn new(value: Box<dyn Node>) -> Derive {
        Derive { value, spans: [[0, 0]; BATCH], numbers: None }
    }
}

impl Step for Derive {
    fn run<'a>(&'a mut self, rows: &Rows<'a>) -> Result<Produced<'a>> {
        if let Some(fixed) = self.value.fixed_point(rows) {
            let numbers = self.numbers.insert(DerivedNumbers::new(fixed, rows.count()));
            return Ok(Produced { sources: None, column: Some(NewColumn::Numbers(numbers)) });
        }
        let all = Mask::first(rows.count());
        let vector = self.value.evaluate(rows, all)?;
        let mut column = vector.texts();
        if vector.present != all {
            self.spans.copy_from_slice(column.spans);
            (all - vector.present).for_each(|row| self.spans[row] = [0, 0]);
            column.spans = &self.spans;
        }
        Ok(Produced { sources: None, column: Some(NewColumn::Texts(column)) })
    }
}

/// Repeats each row for each item of its list, with the item as a column.
pub struct Unnest {
    list: Box<dyn Node>,
    /// For each new row, the row that it repeats and where its item lies.
    sources: Vec<u8>,
    spans: Vec<Span>,
}

impl Unnest {
    pub fn new(list: Box<dyn Node>) -> Unnest {
        Unnest { list, sources: Vec::new(), spans: Vec::new() }
    }
}

impl Step for Unnest {
    fn run<'a>(&'a mut self, rows: &Rows<'a>) -> Result<Produced<'a>> {
        let Unnest { list, sources, spans } = self;
        let lists = list.evaluate(rows, Mask::first(rows.count()))?;
        let Values::Lists { items, .. } = lists.values else {
            unreachable!("the type was checked")
        };
        sources.clear();
        spans.clear();
        lists.present.for_each(|row| {
            spans.extend_from_slice(lists.list(row).spans);
            sources.resize(spans.len(), row as u8);
        });
        Ok(Produced {
            sources: Some(sources),
            column: Some(NewColumn::Texts(Spans { text: items.text, spans })),
        })
    }
}
