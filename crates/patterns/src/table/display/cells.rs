//! The rows of a result as cells under names, whatever its format, and a first look at them.

use std::ops::ControlFlow;

use anyhow::{Result, ensure};
use protocol::LineReader;
use record::{
    Column, Decimal, Format, Kind, Layout, Reader, Reading, Reference, Spelling, paths_in,
};

use crate::table::rows::{Folder, GO_ON};

/// So much of a result shows how wide its columns are, and which of them hold numbers.
const FIRST_LOOK_BYTES: usize = 256 << 10;

/// Rows with more different keys than this are no table.
const MAX_KEYS: usize = 1000;

pub enum Line<'a> {
    Cells(&'a [&'a [u8]]),
    /// A line that does not fit its format, such as junk in a log.
    Other(&'a [u8]),
}

/// How much of a result is read.
#[derive(Clone, Copy, PartialEq)]
pub enum Extent {
    Start,
    All,
}

pub struct Table<'a> {
    folder: &'a Folder,
    layout: Layout,
    /// There are none if the columns have only numbers.
    pub names: Vec<Vec<u8>>,
    /// Whether later rows may have keys that are not among the names.
    pub may_lack_keys: bool,
    /// How each column spells its values, for the widest row so far.
    spellings: Vec<Spelling>,
}

impl<'a> Table<'a> {
    /// If each row names its own values, the columns are the keys that `extent` shows.
    pub fn new(folder: &'a Folder, extent: Extent) -> Result<Table<'a>> {
        let layout = Layout::new(&Reading::of(folder.description.clone()), &[])?;
        let names = layout.names.clone().unwrap_or_default().0;
        let mut table =
            Table { folder, layout, names, may_lack_keys: false, spellings: Vec::new() };
        if table.layout.format.is_keyed() {
            table.find_keys(extent)?;
        }
        Ok(table)
    }

    fn find_keys(&mut self, extent: Extent) -> Result<()> {
        let format = self.layout.format;
        let keys = &mut self.names;
        let is_whole = each_block(self.folder, extent, |lines| {
            let paths = lines.split(|&byte| byte == b'\n').flat_map(|line| paths_in(format, line));
            for written in paths.filter(|path| path.len() == 1).flatten() {
                let key =
                    if format == Format::Logfmt { written } else { record::json_text(&written) };
                if !keys.contains(&key) {
                    keys.push(key);
                }
                ensure!(
                    keys.len() <= MAX_KEYS,
                    "the rows have over {MAX_KEYS} different keys; pick some with --select, or add --to jsonl"
                );
            }
            Ok(())
        })?;
        self.may_lack_keys = !is_whole;
        Ok(())
    }

    /// Gives `visit` the rows in their order.
    pub fn each_line(
        &mut self,
        extent: Extent,
        mut visit: impl FnMut(Line, &mut Numbers) -> Result<()>,
    ) -> Result<()> {
        let Table { folder, layout, names, spellings, .. } = self;
        let mut numbers = Numbers { layout, spellings };
        let keys = if layout.format.is_keyed() { &names[..] } else { &[] };
        let outcome = each_block(folder, extent, |block| {
            let mut lines = LineReader::with_capacity(block.len(), block);
            let mut reader = Reader::of_side_file(&mut lines, &layout.flags)?;
            reader.want_all_fields();
            let fields: Vec<_> = keys
                .iter()
                .map(|key| reader.bind(&column_of(key), Kind::Text))
                .collect::<Result<_>>()?;
            reader.each_batch(|layout, rows| {
                let mut cells = Vec::new();
                for row in rows.iter() {
                    cells.clear();
                    match layout.format {
                        Format::Jsonl if !row.line().trim_ascii_start().starts_with(b"{") => {}
                        Format::Jsonl | Format::Logfmt => {
                            cells.extend(fields.iter().map(|field| field.raw(&row)))
                        }
                        _ => cells.extend(row.fields()),
                    }
                    visit(
                        if cells.is_empty() {
                            Line::Other(row.line())
                        } else {
                            Line::Cells(&cells)
                        },
                        &mut numbers,
                    )?;
                }
                Ok(())
            })
        });
        outcome.map(drop)
    }
}

fn column_of(key: &[u8]) -> Column {
    let name = String::from_utf8_lossy(key).into_owned();
    Column { reference: Reference::Name { name, is_quoted: true }, kind: None, descending: false }
}

/// Returns whether it has come to the end of the result.
fn each_block(
    folder: &Folder,
    extent: Extent,
    mut visit: impl FnMut(&[u8]) -> Result<()>,
) -> Result<bool> {
    let mut bytes = 0;
    let mut is_whole = true;
    folder.each_block(|lines| {
        if extent == Extent::Start && bytes >= FIRST_LOOK_BYTES {
            is_whole = false;
            return Ok(ControlFlow::Break(()));
        }
        bytes += lines.len();
        visit(lines)?;
        GO_ON
    })?;
    Ok(is_whole)
}

/// Reads cells as numbers, each in the spelling of its column.
pub struct Numbers<'a> {
    layout: &'a Layout,
    spellings: &'a mut Vec<Spelling>,
}

/// What a cell holds.
pub enum Content {
    Missing,
    Number(Decimal),
    Text,
}

impl Numbers<'_> {
    pub fn read(&mut self, place: usize, cell: &[u8]) -> Content {
        while self.spellings.len() <= place {
            let values = self.layout.values_of(&Column::at(self.spellings.len()));
            self.spellings.push(Spelling::new(&values.notation));
        }
        let spelling = &self.spellings[place];
        if spelling.is_missing(cell) || cell == b"-" {
            return Content::Missing;
        }
        spelling.number(cell).map_or(Content::Text, Content::Number)
    }
}

/// Which columns hold numbers and nothing else, so far.
#[derive(Default)]
pub struct Alignment {
    /// It is `None` for a column that has had no value.
    is_numeric: Vec<Option<bool>>,
}

impl Alignment {
    pub fn add(&mut self, cells: &[&[u8]], numbers: &mut Numbers) {
        self.is_numeric.resize(self.is_numeric.len().max(cells.len()), None);
        for (place, (cell, is_numeric)) in cells.iter().zip(&mut self.is_numeric).enumerate() {
            match numbers.read(place, cell) {
                Content::Missing => {}
                Content::Number(_) => *is_numeric = is_numeric.or(Some(true)),
                Content::Text => *is_numeric = Some(false),
            }
        }
    }

    pub fn is_right(&self, place: usize) -> bool {
        self.is_numeric.get(place) == Some(&Some(true))
    }

    /// The number of cells in the widest row.
    pub fn width(&self) -> usize {
        self.is_numeric.len()
    }
}
