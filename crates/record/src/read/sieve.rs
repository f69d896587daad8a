//! Which rows a pattern gets to see.

use anyhow::{Error, Result};
use protocol::text::excerpt;

use crate::read::condition::Filter;
use crate::read::layout::Layout;
use crate::read::progress::BadRow;
use crate::read::rows::{BATCH, Row, Rows};
use crate::table::format::Format;

pub struct Sieve {
    filters: Vec<Filter>,
    /// More fields than names mean a comma that lacks its quotes, which shifts the others.
    widest: usize,
    skips_blank: bool,
    /// A spreadsheet saves a blank row as its tabs.
    skips_tabs: bool,
    /// Of the current block.
    pub has_empty_lines: bool,
    starts: [u32; BATCH],
    ends: [u32; BATCH],
}

impl Sieve {
    pub fn new(layout: &mut Layout) -> Result<Sieve> {
        let conditions = std::mem::take(&mut layout.flags.conditions);
        let names = layout.names.as_ref().filter(|_| layout.format == Format::Csv);
        Ok(Sieve {
            widest: names.map_or(usize::MAX, |names| names.0.len()),
            skips_blank: layout.flags.table.escaped.is_none(),
            skips_tabs: layout.format == Format::Tsv && layout.has_header,
            filters: conditions
                .iter()
                .map(|condition| condition.bind(layout))
                .collect::<Result<_>>()?,
            has_empty_lines: true,
            starts: [0; BATCH],
            ends: [0; BATCH],
        })
    }

    /// Drops the blank rows of a batch, and those that fail a condition.
    pub fn sift<'a>(&'a mut self, layout: &Layout, rows: Rows<'a>) -> Result<Rows<'a>> {
        let least = rows.narrowest();
        let most = rows.widest();
        let is_indented = |&start: &u32| rows.text[rows.edges[start as usize] as usize] <= b' ';
        let is_regular = least >= layout.needed.0
            && most <= self.widest
            && !((self.has_empty_lines || self.skips_tabs) && rows.starts.iter().any(is_indented));
        if is_regular && self.filters.is_empty() {
            return Ok(rows);
        }
        let mut count = 0;
        for (index, row) in rows.iter().enumerate() {
            (self.starts[count], self.ends[count]) = (rows.starts[index], rows.ends[index]);
            count +=
                usize::from((is_regular || self.is_record(layout, &row)?) && self.passes(&row)?);
        }
        Ok(Rows { starts: &self.starts[..count], ends: &self.ends[..count], ..rows })
    }

    #[inline(always)]
    fn is_record(&self, layout: &Layout, row: &Row) -> Result<bool> {
        let line = if self.skips_tabs { row.line().trim_ascii_start() } else { row.line() };
        if self.skips_blank && line.is_empty() {
            return Ok(false);
        }
        let fits = (layout.needed.0..=self.widest).contains(&row.width());
        if fits { None } else { misfit(layout, row, self.widest) }.map_or(Ok(true), Err)
    }

    #[inline(always)]
    fn passes(&self, row: &Row) -> Result<bool> {
        for filter in &self.filters {
            if !filter.holds(row)? {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

/// What is wrong with a row of an unusual width, if anything.
#[cold]
fn misfit(layout: &Layout, row: &Row, widest: usize) -> Option<Error> {
    let ((needed, label), line) = (&layout.needed, excerpt(row.line()));
    let problem = match row.width() {
        width if width >= *needed => {
            row.fields().skip(widest).find(|field| !field.trim_ascii().is_empty())?;
            format!(
                "the row has {width} fields, but the header has {widest}: {line}; a field with the delimiter in it needs quotes, and a header under a title needs --columns"
            )
        }
        _ if layout.format == Format::AccessLog => format!(
            "column {label}: the line has no such field: {line}{}",
            layout.format_hint(row.line())
        ),
        1 => format!(
            "column {label}: the row has one field: {line}{}",
            layout.format_hint(row.line())
        ),
        width => format!("column {label}: the row has only {width} fields: {line}"),
    };
    Some(Error::new(BadRow { problem, is_word: false }))
}
