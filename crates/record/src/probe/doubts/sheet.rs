//! The sampled rows of one file, as the doubts look at them.

use std::borrow::Cow;
use std::collections::VecDeque;

use anyhow::Result;
use bstr::ByteSlice;

use crate::probe::head::{Head, TopRow, top_rows};
use crate::probe::sample::{read_head, read_tail};
use crate::read::hints::looks_like_comment;
use crate::read::reader::Reader;
use crate::read::reading::Reading;
use crate::read::rows::Rows;
use crate::read::source::is_blank_line;
use crate::read::spelling::Spelling;
use crate::read::step::{Step, meets};
use crate::table::column::Column;
use crate::table::description::Description;
use crate::table::format::Format;
use crate::table::names::Names;
use crate::value::number::Decimal;

/// How many rows are kept from the top of a file, and from its end.
const FIRST_ROWS: usize = 300;
const LAST_ROWS: usize = 5;

pub struct Sheet<'a> {
    pub head: &'a Head,
    /// How the tasks will read the file.
    pub flags: &'a Reading,
    /// What the user has said of it.
    pub given: &'a Description,
    pub used: &'a [Column],
    pub spelling: Spelling,
    /// What the parser gets of the head.
    pub text: Cow<'a, [u8]>,
    /// The first rows of that text, with the header and any title, and however wide they are.
    pub top_rows: Vec<TopRow>,
    /// The rows that follow the header. There are none if the format is keyed.
    pub first_rows: Vec<SheetRow>,
    /// There are none if the file's end was not seen.
    pub last_rows: VecDeque<SheetRow>,
    /// The number of rows in the head.
    pub row_count: usize,
    /// The sum of the numbers in each column, if the head is the whole file.
    pub sums: Option<Vec<Decimal>>,
    /// The first row in all of the sample whose line starts as a comment would.
    pub comment: Option<SheetRow>,
}

#[derive(Clone)]
pub struct SheetRow {
    pub line: Vec<u8>,
    pub cells: Names,
    /// Whether it meets the conditions. One that does not can do no harm.
    pub is_kept: bool,
}

impl SheetRow {
    fn new(rows: &Rows, index: usize, conditions: &mut [Box<dyn Step>]) -> SheetRow {
        let row = rows.get(index);
        SheetRow {
            line: row.line().to_vec(),
            cells: Names(row.fields().map(<[u8]>::to_vec).collect()),
            is_kept: meets(conditions, &rows.slice(index..index + 1)).unwrap_or(true),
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
        let text = head.text(table).unwrap_or_default();
        let mut sheet = Sheet {
            head,
            flags,
            given,
            used,
            spelling: Spelling::new(&table.notation),
            top_rows: top_rows(&text, table).unwrap_or_default(),
            text,
            first_rows: Vec::new(),
            last_rows: VecDeque::new(),
            row_count: 0,
            sums: (head.is_whole && table.format().is_delimited()).then(Vec::new),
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

    fn add_rows(&mut self, mut reader: Reader<&[u8]>, is_head: bool) -> Result<()> {
        reader.want_all_fields();
        let mut conditions = reader.bind_own_conditions(self.flags);
        reader.each_batch(|_, rows| {
            let mut keep = |index| SheetRow::new(rows, index, &mut conditions);
            if is_head {
                let room = FIRST_ROWS - self.first_rows.len();
                self.first_rows.extend((0..rows.count()).take(room).map(&mut keep));
                self.row_count += rows.count();
                self.add_to_sums(rows);
            }
            if self.comment.is_none() {
                self.comment =
                    rows.iter().position(|row| looks_like_comment(row.line())).map(&mut keep);
            }
            if self.head.is_whole || !is_head {
                let last = rows.count().saturating_sub(LAST_ROWS)..rows.count();
                self.last_rows.extend(last.map(keep));
                self.last_rows.drain(..self.last_rows.len().saturating_sub(LAST_ROWS));
            }
            Ok(())
        })
    }

    fn add_to_sums(&mut self, rows: &Rows) {
        let Some(sums) = &mut self.sums else { return };
        sums.resize(sums.len().max(rows.widest()), Decimal::ZERO);
        for row in rows.iter() {
            for (sum, field) in sums.iter_mut().zip(row.fields()) {
                if let Some(number) = self.spelling.number(field) {
                    *sum += &number;
                }
            }
        }
    }

    pub fn table(&self) -> &Description {
        &self.flags.table
    }

    pub fn format(&self) -> Format {
        self.table().format()
    }

    pub fn line_of(&self, row: &TopRow) -> &[u8] {
        &self.text[row.range.clone()]
    }

    /// The names that the header gave, if the file has one.
    pub fn header(&self) -> Option<&Names> {
        self.table().columns.as_ref().filter(|_| self.table().header)
    }

    /// The index of the header among the `top_rows`.
    pub fn header_index(&self) -> Option<usize> {
        let names = self.header()?;
        self.top_rows.iter().position(|row| row.cells == *names)
    }

    /// Whether the file is read as TSV only because nothing says otherwise.
    pub fn is_tsv_by_default(&self) -> bool {
        self.format() == Format::Tsv
            && self.given.format.is_none()
            && self.given.delimiter.is_none()
    }

    /// Whether the file is more than a plain text, which is a table of one column and no header.
    pub fn is_table(&self) -> bool {
        self.format().is_delimited() && (self.usual_width() > 1 || self.table().header)
    }

    /// The number of fields in the header, or else in the middle one of the rows by width.
    pub fn usual_width(&self) -> usize {
        let mut widths: Vec<usize> = self.first_rows.iter().map(SheetRow::width).collect();
        widths.sort_unstable();
        self.header().map(Names::count).or(widths.get(widths.len() / 2).copied()).unwrap_or(0)
    }

    /// `--skip-footer 0` says that there is none. After a larger number, some of it may be left.
    pub fn may_have_footer(&self) -> bool {
        self.format().is_delimited() && self.given.skip_footer != Some(0)
    }

    /// The value of `--skip-footer` that drops one of the last rows, and all after it.
    pub fn footer_lines(&self, row: &SheetRow) -> usize {
        let end =
            if self.head.is_whole { self.text.clone() } else { self.head.tail_text(self.table()) };
        let from_row = &end[end.rfind(&row.line).unwrap_or(end.len())..];
        let mut lines: Vec<&[u8]> = from_row.lines().collect();
        let dropped_already = self.table().skip_footer.unwrap_or(0) as usize;
        while dropped_already == 0 && lines.pop_if(|line| is_blank_line(line)).is_some() {}
        dropped_already + lines.len().max(1)
    }
}
