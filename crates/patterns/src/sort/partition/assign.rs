//! Assigns each row to a bucket, by the range of its key or by its hash.

use anyhow::{Context, Result};
use protocol::{Input, Output, hash, split_key};
use record::{BATCH, Columns, Description, Key, Keys, Layout, Reader, Reading, Selection};

use super::flags::{HashFlags, RangeFlags, Target};
use super::folder::{self, PartWriter};
use crate::shared::sample_sort::label::label;
use crate::shared::sample_sort::search::ItemSearch;
use crate::sort::{cuts, item};

pub fn by_range(flags: &RangeFlags, input: &mut Input, output: &mut Output) -> Result<()> {
    let cuts =
        cuts::from_flags(&flags.sort)?.context("say where to cut, with --cuts or --range")?;
    let (reader, mut builder) = item::open(&flags.sort, input)?;
    let description = describe_parts(&reader.layout, &flags.sort.reading);

    let mut search = ItemSearch::new(&cuts.items);
    let every_index = Vec::from_iter(0..BATCH);
    let mut buffer = Keys::default();
    let mut scratch = Vec::new();
    with_sink(&flags.target, cuts.buckets, &description, output, |sink| {
        reader.each_batch(|layout, rows| {
            let items = builder.of_rows(layout, rows, &every_index[..rows.count()], &mut buffer)?;
            for (row, slice) in rows.iter().zip(search.slices_of(items)) {
                sink.write(cuts.bucket_of(slice as usize), layout.whole(&row, &mut scratch))?;
            }
            Ok(())
        })
    })
}

pub fn by_hash(flags: &HashFlags, input: &mut Input, output: &mut Output) -> Result<()> {
    let buckets = flags.buckets.count();
    flags.buckets.check(buckets)?;
    let columns = Columns::of(&flags.key);
    let mut reader = Reader::new(input, &flags.reading, columns)?;
    let mut key_fields = Selection::of_key(Key::bind(&mut reader, columns)?);
    let description = describe_parts(&reader.layout, &flags.reading);

    let mut key_scratch = Vec::new();
    let mut row_scratch = Vec::new();
    with_sink(&flags.target, buckets, &description, output, |sink| {
        reader.each_row(|layout, row| {
            let printed = layout.whole(row, &mut row_scratch);
            let key = if columns.is_empty() {
                split_key(printed).0
            } else {
                key_fields.write(row, &mut key_scratch)?
            };
            sink.write(hash::default_partition(key, buckets), printed)
        })
    })
}

/// The description of parts that hold the input's rows whole.
fn describe_parts(layout: &Layout, reading: &Reading) -> Description {
    // No probe has measured the rows, so the description covers each column that has a name or a
    // letter in --escaped. What it says of the last one holds for any further columns.
    let named = layout.all_names().map_or(0, |names| names.0.len());
    let lettered = reading.table.escaped.as_ref().map_or(0, |escaped| escaped.0.len());
    layout.whole_rows(Some(named.max(lettered)))
}

/// Where rows go once their bucket is known.
enum Sink<'a, 'p> {
    Labelled { labels: Vec<Vec<u8>>, output: &'a mut Output },
    Parts(&'a mut PartWriter<'p>),
}

impl Sink<'_, '_> {
    #[inline]
    fn write(&mut self, bucket: u32, row: &[u8]) -> Result<()> {
        match self {
            Sink::Labelled { labels, output } => Ok(output.pair(&labels[bucket as usize], row)?),
            Sink::Parts(parts) => parts.write(bucket as usize, row),
        }
    }
}

/// Lets `write_rows` fill the sink that the flags ask for.
fn with_sink(
    target: &Target,
    buckets: u32,
    description: &Description,
    output: &mut Output,
    write_rows: impl FnOnce(&mut Sink) -> Result<()>,
) -> Result<()> {
    if let Some(path) = &target.into {
        folder::write(path, buckets, description, |parts| write_rows(&mut Sink::Parts(parts)))
    } else {
        let labels = (0..buckets).map(|bucket| label(bucket, buckets)).collect();
        write_rows(&mut Sink::Labelled { labels, output })
    }
}
