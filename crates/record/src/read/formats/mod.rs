//! Each format's way from a block of input to a batch.
//!
//! A format is one module with one parser, whose `parse` fills a [`Batch`] from a block. It knows
//! nothing of headers, conditions or types, which are the same for all formats. If its rows are
//! lines, [`lines::each_line`] does all but find the fields. To add a format, write that module,
//! name it in [`Format`], and give it an arm in [`Parser::new`] and in [`Parser::parse`].

mod csv;
pub mod json;
mod lines;
mod log;
mod tsv;
mod wanted;

use std::io::{self, Read};

use anyhow::Result;
use protocol::{LineReader, whole_lines};

pub use wanted::Wanted;

use super::batch::Batch;
use crate::table::description::Description;
use crate::table::format::Format;

pub enum Parser {
    Tsv(tsv::Tsv),
    Csv(csv::Csv),
    Json(json::Json),
    Log(log::Log),
}

impl Parser {
    pub fn new(table: &Description) -> Result<Parser> {
        Ok(match table.format() {
            Format::Tsv => Parser::Tsv(tsv::Tsv::new(table)),
            Format::Csv => Parser::Csv(csv::Csv::new(table.delimiter())),
            Format::Jsonl => Parser::Json(json::Json::default()),
            Format::AccessLog => Parser::Log(log::Log::new(table)?),
        })
    }

    /// The next whole lines of the input, in the form that [`Self::parse`] takes.
    ///
    /// CSV gets their endings as they are, since a field may hold one. For the other formats each
    /// line ends in one LF.
    pub fn next_block<'a>(
        &self,
        input: &'a mut LineReader<impl Read>,
    ) -> io::Result<Option<&'a [u8]>> {
        match self {
            Parser::Csv(_) => input.next_chunk(whole_lines),
            _ => input.next_block(),
        }
    }

    /// Replaces the rows of `batch` by those of `block`. An empty block is the end of a file.
    pub fn parse(&mut self, block: &[u8], wanted: Wanted, batch: &mut Batch) -> io::Result<()> {
        match self {
            Parser::Tsv(tsv) => tsv.parse(block, wanted, batch),
            Parser::Csv(csv) => csv.parse(block, batch)?,
            Parser::Json(json) => json.parse(block, batch),
            Parser::Log(log) => log.parse(block, wanted, batch),
        }
        Ok(())
    }

    /// Whether the blocks so far end inside a quoted field.
    pub fn is_inside_quotes(&self) -> bool {
        matches!(self, Parser::Csv(csv) if csv.is_inside_quotes())
    }

    /// Forgets the blocks so far, so that the next is parsed as the start of a file.
    pub fn reset(&mut self) {
        if let Parser::Csv(csv) = self {
            csv.reset();
        }
    }
}
