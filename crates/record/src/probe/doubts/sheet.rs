//! The sampled rows of one file, as the doubts look at them.

use std::collections::VecDeque;

use crate::probe::head::Head;
use crate::probe::sample::{read_head, read_tail};
use crate::read::hints::looks_like_comment;
use crate::read::reader::Reader;
use crate::read::reading::Reading;
use crate::read::rows::Row;
use crate::table::column::Column;
use crate::table::description::Description;
use crate::table::format::Format;
use crate::table::names::Names;

/// How many rows are kept from the top of a file, and from its end.
const FIRST_ROWS: usize = 500;
const LAST_ROWS: usize = 5;

pub struct Sheet<'a> {
    pub head: &'a Head,
    /// How the tasks will read the file.
    pub flags: &'a Reading,
    /// What the user has said of it.
    pub given: &'a Description,
    pub used: &'a [Column],
    /// What the parser gets of the head.
    pub text: Vec<u8>,
    /// The rows that follow the header. There are none if the format is keyed.
    pub first_rows: Vec<SheetRow>,
    /// Whether those are all rows of the file.
    pub is_complete: bool,
    /// There are none if the file's end was not seen.
    pub last_rows: VecDeque<SheetRow>,
    /// The first row in all of the sample whose line starts as a comment would.
    pub comment: Option<SheetRow>,
}

#[derive(Clone)]
pub struct SheetRow {
    pub line: Vec<u8>,
    pub cells: Names,
}

impl SheetRow {
    fn new(row: &Row) -> SheetRow {
        SheetRow {
            line: row.line().to_vec(),
            cells: Names(row.fields().map(<[u8]>::to_vec).collect()),
        }
    }

    /// The cell at this index without its padding. A short row has empty cells at its end.
    pub fn cell(&self, index: usize) -> &[u8] {
        self.cells.0.get(index).map_or(b"", |cell| cell.trim_ascii())
    }

    pub fn width(&self) -> usize {
        self.cells.count()
    }
}

impl<'a> Sheet<'a> {
    pub fn new(
        head: &'a Head,
        flags: &'a Reading,
        given: &'a Description,
        used: &'a [Column],
    ) -> Self {
        let table = &flags.table;
        let mut sheet = Sheet {
            head,
            flags,
            given,
            used,
            text: head.text(table).unwrap_or_default(),
            first_rows: Vec::new(),
            is_complete: head.is_whole,
            last_rows: VecDeque::new(),
            comment: None,
        };
        if table.format().is_keyed() {
            return sheet;
        }
        read_head(head, table, |reader| sheet.add_rows(reader, true));
        if !head.is_whole {
            sheet.last_rows.clear();
            read_tail(head, table, |reader| sheet.add_rows(reader, false));
        }
        sheet
    }

    fn add_rows(&mut self, mut reader: Reader<&[u8]>, is_head: bool) -> anyhow::Result<()> {
        reader.want_all_fields();
        reader.each_batch(|_, rows| {
            if is_head {
                let room = FIRST_ROWS - self.first_rows.len();
                self.first_rows.extend(rows.iter().take(room).map(|row| SheetRow::new(&row)));
                self.is_complete &= rows.count() <= room;
            }
            if self.comment.is_none() {
                let comment = rows.iter().find(|row| looks_like_comment(row.line()));
                self.comment = comment.map(|row| SheetRow::new(&row));
            }
            let last = rows.slice(rows.count().saturating_sub(LAST_ROWS)..rows.count());
            self.last_rows.extend(last.iter().map(|row| SheetRow::new(&row)));
            self.last_rows.drain(..self.last_rows.len().saturating_sub(LAST_ROWS));
            Ok(())
        })
    }

    pub fn table(&self) -> &Description {
        &self.flags.table
    }

    pub fn format(&self) -> Format {
        self.table().format()
    }

    /// The names that the header gave, if the file has one.
    pub fn header(&self) -> Option<&Names> {
        self.table().columns.as_ref().filter(|_| self.table().header)
    }

    /// Whether the file is read as TSV only because nothing says otherwise.
    pub fn is_tsv_by_default(&self) -> bool {
        self.format() == Format::Tsv
            && self.given.format.is_none()
            && self.given.delimiter.is_none()
    }

    /// The number of fields in the header, or else in the middle one of the rows by width.
    pub fn usual_width(&self) -> usize {
        let mut widths: Vec<usize> = self.first_rows.iter().map(SheetRow::width).collect();
        widths.sort_unstable();
        self.header().map(Names::count).or(widths.get(widths.len() / 2).copied()).unwrap_or(0)
    }
}
