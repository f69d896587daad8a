//! Each format's way from a block of input to a batch.

mod csv;
mod json;
mod log;
mod plain;
mod wanted;

use std::io::{self, Read};

use protocol::{LineReader, whole_lines};

pub use json::Paths;
pub use log::Template;
pub use wanted::Wanted;

use crate::read::batch::Batch;
use crate::table::names::Escaped;

pub enum Parser {
    Plain(plain::Plain),
    Csv(csv::Csv),
    Json(Paths),
    Log(Template),
}

impl Parser {
    pub fn plain(delimiter: u8, escaped: Option<Escaped>) -> Parser {
        Parser::Plain(plain::Plain::new(delimiter, escaped))
    }

    pub fn csv(delimiter: u8) -> Parser {
        Parser::Csv(csv::Csv::new(delimiter))
    }

    /// Whole lines. Only CSV needs their endings as they are, since a field may hold one.
    pub fn next_block<'a>(
        &self,
        input: &'a mut LineReader<impl Read>,
    ) -> io::Result<Option<&'a [u8]>> {
        if matches!(self, Parser::Csv(_)) {
            input.next_chunk(whole_lines)
        } else {
            input.next_block()
        }
    }

    /// An empty block is the end of the input.
    pub fn parse(&mut self, block: &[u8], wanted: Wanted, batch: &mut Batch) -> io::Result<()> {
        batch.copy.clear();
        match self {
            Parser::Plain(plain) => plain.parse(block, wanted, batch),
            Parser::Csv(csv) => return csv.parse(block, batch),
            Parser::Json(paths) => {
                batch.copy.extend_from_slice(block);
                each_line(block, batch, |line, start, batch| paths.parse(line, start, batch))
            }
            Parser::Log(template) => each_line(block, batch, |line, start, batch| {
                template.parse(line, start, wanted, batch)
            }),
        }
        Ok(())
    }

    /// Whether the input so far ends inside a quoted field.
    pub fn is_inside_quotes(&self) -> bool {
        matches!(self, Parser::Csv(csv) if !csv.unfinished.is_empty())
    }

    /// Forgets the blocks so far.
    pub fn reset(&mut self) {
        if let Parser::Csv(csv) = self {
            *csv = csv::Csv::new(csv.delimiter);
        }
    }
}

/// Makes a row of each line that is not blank, with the fields that `parse` adds.
#[inline]
fn each_line(
    block: &[u8],
    batch: &mut Batch,
    mut parse: impl FnMut(&[u8], usize, &mut Batch) -> Result<(), String>,
) {
    batch.begin_pairs();
    let mut next = 0;
    for end in memchr::memchr_iter(b'\n', block) {
        let start = std::mem::replace(&mut next, end + 1);
        batch.lines += 1;
        if block[start..end].trim_ascii_start().is_empty() {
            continue;
        }
        batch.push(start, end);
        match parse(&block[start..end], start, batch) {
            Ok(()) => batch.end_row(),
            Err(problem) => {
                batch.drop_row();
                batch.malformed.push((start, problem));
            }
        }
    }
}
