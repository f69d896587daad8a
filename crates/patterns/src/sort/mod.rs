//! Total sort, as a bucket sort, and the partitioner behind it.
//!
//! A row sorts as its *item*: the key of its columns, and then the row. Cuts between items make a
//! bucket for each reducer, and within it many *slices*. A mapper sends each slice's rows in
//! packets, so the shuffle has few lines to move, and the reducer sorts one slice at a time, which
//! fits the cache. Without cuts, as in a pipe, each item is a line for `sort` to order.
//!
//! ```text
//! label<TAB><form>=item
//! label<TAB><form><slice in hex><kind of packet><packet>
//! ```

mod cuts;
mod label;
pub mod map;
mod packet;
pub mod partition;
pub mod plan;
pub mod reduce;
mod repeats;
pub mod sample;
mod search;

use std::io::Read;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use protocol::{LineReader, task};
use record::{Column, Columns, Key, Keys, Kind, Layout, Reader, Reading, Row, Rows, Spans};

use crate::shared::range::Range;
use cuts::Cuts;

const SINGLE_ITEM: u8 = b'=';

#[derive(clap::Args)]
pub struct Flags {
    /// The columns to sort by, such as 2:num:desc,1 [default: the whole row, as bytes]
    #[arg(long, value_name = "COLS")]
    by: Option<Columns>,
    /// Cut this range of the first column's numbers evenly
    #[arg(long, value_name = "LO..HI", allow_hyphen_values = true, conflicts_with = "cuts")]
    range: Option<Range>,
    /// What `mr-partition cuts` wrote: a file, or a job's folder
    #[arg(long, value_name = "FILE")]
    cuts: Option<PathBuf>,
    #[command(flatten)]
    buckets: Buckets,
    #[command(flatten)]
    reading: Reading,
}

#[derive(clap::Args)]
pub struct Buckets {
    /// The number of buckets [default: the job's reducers, or 1]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    buckets: Option<u32>,
}

impl Buckets {
    fn count(&self) -> u32 {
        self.buckets.or(task::reducers().map(|count| count as u32)).unwrap_or(1).max(1)
    }

    /// Labels for any other number would send rows to the wrong reducers.
    fn check(&self, count: u32) -> Result<()> {
        let reducers = task::reducers().filter(|&reducers| reducers > 0).unwrap_or(count as usize);
        ensure!(
            reducers == count as usize,
            "there are {count} buckets, but the job has {reducers} reducers; make them equal"
        );
        ensure!(
            self.buckets.is_none_or(|given| given == count),
            "the cuts are for {count} buckets, not for as many as --buckets says"
        );
        Ok(())
    }
}

impl Flags {
    fn columns(&self) -> Vec<Column> {
        let mut columns = Columns::of(&self.by).to_vec();
        if self.range.is_some() {
            columns.resize(columns.len().max(1), Column::at(0));
            columns[0].kind.get_or_insert(Kind::Number);
        }
        columns
    }

    fn open<'a, R: Read>(&self, input: &'a mut LineReader<R>) -> Result<(Reader<'a, R>, Items)> {
        let columns = self.columns();
        let mut reader = Reader::new(input, &self.reading, &columns)?;
        let key = Key::bind(&mut reader, &columns)?;
        Ok((reader, Items { key, item: Vec::new(), row: Vec::new() }))
    }

    /// Cuts are of use only with the types that they were made for.
    fn key_types(&self) -> String {
        let typed = |(place, column): (usize, Column)| Column {
            kind: column.kind,
            descending: column.descending,
            ..Column::at(place)
        };
        Columns(self.columns().into_iter().enumerate().map(typed).collect()).to_string()
    }

    /// `None` if the flags give no way to cut.
    fn cuts(&self) -> Result<Option<Cuts>> {
        let cuts = match (&self.cuts, &self.range, &self.columns()[..]) {
            (Some(path), ..) => Some(Cuts::read(path, &self.key_types())?),
            (_, Some(range), [first, ..]) => {
                ensure!(first.kind != Some(Kind::Text), "--range needs a column of numbers");
                Some(Cuts::even(range, self.buckets.count(), first.descending))
            }
            _ => None,
        };
        self.buckets.check(cuts.as_ref().map_or(1, |cuts| cuts.buckets))?;
        Ok(cuts)
    }
}

/// What the reducer must know of the key. It is a byte of each line, so no flag can be wrong.
#[derive(Clone, Copy, Default)]
struct Form {
    columns: usize,
    /// Of the first column.
    descending: bool,
}

impl Form {
    fn byte_of(columns: &[Column]) -> Result<u8> {
        ensure!(columns.len() <= 100, "--by takes at most 100 columns");
        Ok(b'0'
            + 2 * columns.len() as u8
            + u8::from(columns.first().is_some_and(|first| first.descending)))
    }

    fn from_byte(byte: u8) -> Form {
        let number = byte.wrapping_sub(b'0');
        Form { columns: usize::from(number / 2), descending: number % 2 == 1 }
    }
}

struct Items {
    key: Key,
    item: Vec<u8>,
    row: Vec<u8>,
}

impl Items {
    #[inline(always)]
    fn of<'a>(&'a mut self, layout: &Layout, row: &Row<'a>) -> Result<&'a [u8]> {
        let whole = layout.whole(row, &mut self.row);
        if self.key.0.is_empty() {
            return Ok(whole);
        }
        self.item.clear();
        self.key.push_for_sort(row, &mut self.item)?;
        self.item.extend_from_slice(whole);
        Ok(&self.item)
    }

    fn of_some<'a>(
        &mut self,
        layout: &Layout,
        rows: &Rows<'a>,
        indexes: &[usize],
        into: &'a mut Keys,
    ) -> Result<Spans<'a>> {
        if self.key.0.is_empty() && layout.keeps_lines() && indexes.len() == rows.count() {
            return Ok(into.lines(rows));
        }
        into.clear();
        for row in indexes.iter().map(|&index| rows.get(index)) {
            let item = into.begin();
            self.key.push_for_sort(&row, item)?;
            item.extend_from_slice(layout.whole(&row, &mut self.row));
            into.keep();
        }
        Ok(into.take())
    }
}

/// The row of an item with a key of so many columns.
#[inline]
fn row_of(item: &[u8], columns: usize) -> Option<&[u8]> {
    (0..columns).try_fold(item, |rest, _| {
        rest.get(rest.iter().position(|&byte| byte == record::key::SEPARATOR)? + 1..)
    })
}

/// Appends the item of a row that is one number alone.
fn push_number_item(
    item: &mut Vec<u8>,
    value: &record::Decimal,
    descending: bool,
    write_row: impl FnOnce(&mut Vec<u8>),
) {
    record::key::push_number(item, value, descending);
    item.push(record::key::SEPARATOR);
    write_row(item);
}
