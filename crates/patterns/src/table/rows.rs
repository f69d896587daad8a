//! The rows of an output folder, in the order in which they are printed.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use anyhow::Result;
use bstr::ByteSlice;
use protocol::LineReader;
use record::{Description, Enough, Layout, Names, Reader, Reading, stored};

use super::merge::Merged;
use crate::shared::parts::{self, InTurn};

/// Rows that come one by one are gathered into blocks of about this size.
const BLOCK_BYTES: usize = 128 << 10;

/// What a visitor of blocks returns to say whether it wants more.
pub type More = Result<ControlFlow<()>>;
pub const GO_ON: More = Ok(ControlFlow::Continue(()));

pub struct Folder {
    pub paths: Vec<PathBuf>,
    /// That of the lines which [`Self::each_block`] gives.
    pub description: Description,
    pub must_merge: bool,
    /// That of the parts, if they are CSV and so must be turned into such lines.
    csv: Option<Description>,
}

impl Folder {
    /// With `merges`, the parts are taken to be sorted even if their description does not say so.
    pub fn open(path: &Path, merges: bool) -> Result<Folder> {
        let paths = parts::list(path)?;
        let description = stored::read(path)?.unwrap_or_else(Description::of_parts);
        let mut folder = Folder { paths, description, must_merge: false, csv: None };
        if !folder.description.is_of_parts() {
            let layout = Layout::new(&Reading::of(folder.description.clone()), &[])?;
            let described_width = folder.description.values.last().map(|run| run.index() + 1);
            let rows =
                layout.whole_rows(layout.names.as_ref().map(Names::count).or(described_width));
            folder.csv = Some(std::mem::replace(&mut folder.description, rows));
            return Ok(folder);
        }
        if folder.description.is_doubtful {
            folder.description = folder.description.clone().checked_against(&folder.first_line()?);
        }
        folder.must_merge =
            folder.paths.len() > 1 && (merges || folder.description.order.is_some());
        Ok(folder)
    }

    /// Whether its rows are just the bytes of its parts, one after another.
    pub fn is_concatenation(&self) -> bool {
        !self.must_merge && self.csv.is_none()
    }

    pub fn number_columns(&mut self) -> Result<()> {
        let line = self.first_line()?;
        numbers_as_names(&mut self.description, &line);
        Ok(())
    }

    /// It has its line break, and so is empty only if there are no rows.
    fn first_line(&self) -> Result<Vec<u8>> {
        let mut line = Vec::new();
        self.each_block(|lines| {
            line.extend(lines.split_inclusive(|&byte| byte == b'\n').next().unwrap_or_default());
            Ok(ControlFlow::Break(()))
        })?;
        Ok(line)
    }

    /// Gives `visit` all rows as whole lines. It may be called again, and then starts anew.
    pub fn each_block(&self, visit: impl FnMut(&[u8]) -> More) -> Result<()> {
        if let Some(csv) = &self.csv {
            self.each_block_of_csv(csv, visit)
        } else if self.must_merge {
            let mut merged = Merged::new(self.paths.clone(), &self.description)?;
            let mut blocks = Blocks::new(visit);
            while let Some(line) = merged.next_line()? {
                if blocks.push([line, b""])?.is_break() {
                    return Ok(());
                }
            }
            blocks.finish()
        } else {
            self.each_block_in_any_order(visit)
        }
    }

    /// The same without any merge, for a visitor to which the order means nothing.
    pub fn each_block_in_any_order(&self, mut visit: impl FnMut(&[u8]) -> More) -> Result<()> {
        if let Some(csv) = &self.csv {
            return self.each_block_of_csv(csv, visit);
        }
        let mut lines = LineReader::new(InTurn::new(self.paths.clone(), parts::open));
        while let Some(block) = lines.next_block()? {
            if visit(block)?.is_break() {
                break;
            }
        }
        Ok(())
    }

    fn each_block_of_csv(&self, csv: &Description, visit: impl FnMut(&[u8]) -> More) -> Result<()> {
        let mut blocks = Blocks::new(visit);
        let mut scratch = Vec::new();
        for path in &self.paths {
            let mut lines = LineReader::new(parts::open(path)?);
            let mut has_enough = false;
            Reader::of_side_file(&mut lines, &Reading::of(csv.clone()))?.each_row(
                |layout, row| {
                    has_enough = blocks.push([layout.whole(row, &mut scratch), b"\n"])?.is_break();
                    if has_enough { Err(Enough.into()) } else { Ok(()) }
                },
            )?;
            if has_enough {
                return Ok(());
            }
        }
        blocks.finish()
    }
}

/// Unless the columns have names, calls those of the first of these lines by their numbers.
pub fn numbers_as_names(description: &mut Description, lines: &[u8]) {
    if let Some(line) = lines.lines().next()
        && description.format().is_delimited()
    {
        let numbers = (1..).zip(line.split_str("\t")).map(|(number, _)| format!("{number}").into());
        description.columns.get_or_insert(Names(numbers.collect()));
    }
}

/// Gathers lines for a visitor of blocks.
struct Blocks<Visit> {
    block: Vec<u8>,
    visit: Visit,
}

impl<Visit: FnMut(&[u8]) -> More> Blocks<Visit> {
    fn new(visit: Visit) -> Self {
        Blocks { block: Vec::new(), visit }
    }

    /// The two pieces together must be one line with its line break.
    #[inline]
    fn push(&mut self, pieces: [&[u8]; 2]) -> More {
        if let [line, b""] = pieces
            && line.len() >= BLOCK_BYTES
        {
            return self.pass_on_long(line);
        }
        pieces.iter().for_each(|piece| self.block.extend_from_slice(piece));
        if self.block.len() < BLOCK_BYTES {
            return GO_ON;
        }
        let more = (self.visit)(&self.block);
        self.block.clear();
        more
    }

    #[cold]
    fn pass_on_long(&mut self, line: &[u8]) -> More {
        let earlier = std::mem::take(&mut self.block);
        if !earlier.is_empty() && (self.visit)(&earlier)?.is_break() {
            return Ok(ControlFlow::Break(()));
        }
        (self.visit)(line)
    }

    fn finish(mut self) -> Result<()> {
        if self.block.is_empty() { Ok(()) } else { (self.visit)(&self.block).map(drop) }
    }
}
