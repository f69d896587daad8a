//! What the heads of an input show of a result that is yet to be made from it.

use anyhow::Result;
use protocol::listing::HEAD_BYTES;

use super::probed::Probed;
use super::sample::{enough, read_head_under};
use crate::read::reader::Reader;
use crate::read::reading::Reading;
use crate::read::selection::Selection;
use crate::table::column::Column;

/// Rows of fields are alike, so a few show all that a probe looks for.
const BYTES_OF_FIELDS: usize = 32 << 10;
/// A key may come late. This is just short of a head, which would be taken for a cut-off copy.
const BYTES_OF_KEYS: usize = HEAD_BYTES as usize - 1;

/// Rows as they would stand in a result if no condition dropped any.
#[derive(Default)]
pub struct Sample {
    pub lines: Vec<u8>,
    /// Whether it was made from all of the input.
    pub is_whole: bool,
}

impl Sample {
    /// The mean length of its lines, if it has any.
    pub fn row_bytes(&self) -> Option<f64> {
        let rows = protocol::count_lines(&self.lines);
        (rows > 0).then(|| self.lines.len() as f64 / rows as f64)
    }

    pub fn rows(&self) -> impl Iterator<Item = &[u8]> + Clone {
        self.lines.split_inclusive(|&byte| byte == b'\n').map(|line| &line[..line.len() - 1])
    }
}

impl Probed {
    /// The sample of a result with these columns. With none, it has whole rows.
    pub fn sample(&self, columns: &[Column]) -> Sample {
        let has_keys = columns.is_empty() && self.layout.format.is_keyed();
        self.sample_within(limit_for(has_keys), |reader, emit| write_rows(reader, columns, emit))
    }

    /// The sample of a result whose rows `make` gives to its second argument, for whole rows that it
    /// reads.
    pub fn sample_made_by(&self, make: impl FnMut(Reader<&[u8]>, Emit) -> Result<()>) -> Sample {
        self.sample_within(limit_for(self.layout.format.is_keyed()), make)
    }

    /// Lets `read` use a reader of each head. It has the derived columns, but no conditions.
    pub fn read_heads(&self, mut read: impl FnMut(Reader<&[u8]>) -> Result<()>) {
        let flags = Reading { file_names: None, ..self.layout.flags.clone() };
        for head in &self.heads {
            read_head_under(head, &flags, |mut reader| {
                reader.drop_conditions();
                read(reader)
            });
        }
    }

    fn sample_within(
        &self,
        limit: usize,
        mut make: impl FnMut(Reader<&[u8]>, Emit) -> Result<()>,
    ) -> Sample {
        let seen_bytes: usize = self.heads.iter().map(|head| head.bytes.len()).sum();
        let is_whole = self.heads.iter().all(|head| head.is_whole) && self.is_seen_whole;
        let mut sample = Sample { lines: Vec::with_capacity(limit.min(seen_bytes)), is_whole };
        let mut add_line = |line: &[u8]| {
            if sample.lines.len() + line.len() >= limit {
                sample.is_whole = false;
                return enough();
            }
            sample.lines.extend_from_slice(line);
            sample.lines.push(b'\n');
            Ok(())
        };
        self.read_heads(|reader| make(reader, &mut add_line));
        sample
    }
}

/// Takes one row of a sample, and stops the reading once that is full.
type Emit<'a> = &'a mut dyn FnMut(&[u8]) -> Result<()>;

fn limit_for(has_keys: bool) -> usize {
    if has_keys { BYTES_OF_KEYS } else { BYTES_OF_FIELDS }
}

fn write_rows(mut reader: Reader<&[u8]>, columns: &[Column], emit: Emit) -> Result<()> {
    let mut selection = Selection::bind_loosely(&mut reader, columns)?;
    if !columns.is_empty() {
        reader.forgo_whole_rows();
    }
    let mut scratch = Vec::new();
    reader.each_row(|layout, row| match columns {
        [] => emit(layout.whole(row, &mut scratch)),
        _ => emit(selection.write(row, &mut scratch)?),
    })
}
