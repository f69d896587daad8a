//! The rows of a task's input.

use std::io::Read;

use anyhow::{Context, Result, bail, ensure};
use protocol::text::excerpt;
use protocol::{LineReader, task};

use crate::read::batch::Batch;
use crate::read::field::Field;
use crate::read::formats::Wanted;
use crate::read::header;
use crate::read::layout::Layout;
use crate::read::location::locate;
use crate::read::progress::{BadRow, Progress, first_line, line_number};
use crate::read::reading::Reading;
use crate::read::rows::{BATCH, Row, Rows};
use crate::read::sieve::Sieve;
use crate::table::column::{Column, Kind};
use crate::value::number::Plain;

pub struct Reader<'a, R> {
    input: &'a mut LineReader<R>,
    pub layout: Layout,
    /// What was read beyond the header.
    pending: Vec<u8>,
    progress: Progress,
    files: Files,
}

/// Which of the files that share a task a reader takes.
#[derive(Clone, Copy, PartialEq)]
pub enum Files {
    All,
    One,
}

impl<'a, R: Read> Reader<'a, R> {
    /// Reads past the header, if this split has it. `used` are the columns that will be bound.
    pub fn new(input: &'a mut LineReader<R>, flags: &Reading, used: &[Column]) -> Result<Self> {
        Reader::of_files(Files::All, input, flags, used)
    }

    pub fn of_files(
        files: Files,
        input: &'a mut LineReader<R>,
        flags: &Reading,
        used: &[Column],
    ) -> Result<Self> {
        let progress =
            Progress { is_at_start: task::input_start().unwrap_or(0) == 0, ..Progress::default() };
        let mut reader = Reader::with(files, input, Layout::new(flags, used)?, progress);
        if reader.layout.has_header && reader.progress.is_at_start {
            while !reader.read_header()? && reader.next_file() {}
            reader.layout.assume_names(used);
        } else if reader.layout.has_header && reader.layout.names.is_none() {
            ensure!(
                flags.named(used).next().is_none(),
                "only a file's first split has its header; give the names with --columns, as `mr-table probe` prints them"
            );
        }
        Ok(reader)
    }

    /// For a file with no header that is not the task's input.
    pub fn of_side_file(input: &'a mut LineReader<R>, flags: &Reading) -> Result<Self> {
        let progress = Progress { is_side_file: true, ..Progress::default() };
        Ok(Reader::with(Files::One, input, Layout::new(flags, &[])?, progress))
    }

    fn with(
        files: Files,
        input: &'a mut LineReader<R>,
        layout: Layout,
        progress: Progress,
    ) -> Self {
        input.part_files();
        Reader { input, layout, pending: Vec::new(), progress, files }
    }

    fn next_file(&mut self) -> bool {
        self.pending.clear();
        (self.progress.lines, self.progress.is_at_start) = (0, true);
        self.files == Files::All && self.input.next_file()
    }

    /// False if the file has no rows.
    fn read_header(&mut self) -> Result<bool> {
        let (Layout { parser, names, .. }, mut batch, mut first) =
            (&mut self.layout, Batch::default(), None);
        while let Some(block) = parser.next_block(self.input)? {
            self.pending.extend_from_slice(block);
            parser.parse(&self.pending, Wanted::All, &mut batch)?;
            parser.reset();
            let rows = batch
                .rows(&self.pending)
                .filter(|row| !row.line().is_empty())
                .take(header::MAX_TITLE_ROWS + 1);
            let rows: Vec<_> =
                rows.map(|row| (header::names(&row), row.position(), row.line().len())).collect();
            let is_past_any_title = rows.len() > header::MAX_TITLE_ROWS;
            for (found, start, len) in rows {
                let (line, end) = (line_number(&self.pending, start), start + len);
                let is_header =
                    names.as_ref().map_or(Ok(true), |expected| header::is_header(&found, expected));
                if is_header.with_context(|| locate(line))? {
                    names.get_or_insert(found);
                    self.progress.lines = line_number(&self.pending, end);
                    let ending = 1 + usize::from(self.pending[end..].starts_with(b"\r\n"));
                    self.pending.drain(..(end + ending).min(self.pending.len()));
                    return Ok(true);
                }
                first.get_or_insert((found, line));
            }
            if is_past_any_title {
                break;
            } else if let Some((position, problem)) = batch.malformed.first() {
                bail!("{}: {problem}", locate(line_number(&self.pending, *position)));
            }
        }
        if let Some(((found, line), expected)) = first.zip(names.as_ref()) {
            return Err(header::mismatch(&found, expected).context(locate(line)));
        }
        Ok(false)
    }

    /// `kind` is for a column that has none.
    pub fn bind(&mut self, column: &Column, kind: Kind) -> Result<Field> {
        self.layout.bind(column, kind)
    }

    /// Has each row cut into all of its fields, though none is bound.
    pub fn want_all_fields(&mut self) {
        self.layout.needs_all = true;
    }

    /// Gives `visit` each row that meets the conditions. It must read all its fields before it acts
    /// on any, since a row with a bad one may be skipped.
    #[inline(always)]
    pub fn each_row(self, mut visit: impl FnMut(&Layout, &Row) -> Result<()>) -> Result<()> {
        self.walk(&mut |layout, rows, progress| {
            for row in rows.iter() {
                visit(layout, &row)
                    .or_else(|error| progress.take(layout, rows.text, &row, error))?;
            }
            Ok(())
        })
    }

    /// The same for a pattern that seldom needs more of a row than one number. `visit` gets that, if
    /// it is plain, and the row's index among some rows.
    #[inline(always)]
    pub fn each_number(
        self,
        field: &Field,
        mut visit: impl FnMut(&Layout, Option<Plain>, &Rows, usize) -> Result<()>,
    ) -> Result<()> {
        let mut numbers = [None; BATCH];
        self.walk(&mut |layout, rows, progress| {
            for (index, &number) in field.plain_numbers(rows, &mut numbers).iter().enumerate() {
                visit(layout, number, rows, index)
                    .or_else(|error| progress.take(layout, rows.text, &rows.get(index), error))?;
            }
            Ok(())
        })
    }

    /// The same for up to [`BATCH`] rows at a time. `visit` must read them all before it acts on
    /// any: if one is bad, it gets them again one by one.
    pub fn each_batch(self, mut visit: impl FnMut(&Layout, &Rows) -> Result<()>) -> Result<()> {
        self.walk(&mut |layout, rows, _| visit(layout, rows))
    }

    fn walk(mut self, visit: Visit) -> Result<()> {
        let (mut sieve, mut batch) = (Sieve::new(&mut self.layout)?, Batch::default());
        loop {
            self.walk_file(&mut sieve, &mut batch, visit)?;
            if !self.next_file() {
                self.progress.report_bad_rows();
                return Ok(());
            }
            if self.layout.has_header {
                self.read_header()?;
            }
        }
    }

    fn walk_file(&mut self, sieve: &mut Sieve, batch: &mut Batch, visit: Visit) -> Result<()> {
        let mut pending = Some(&self.pending[..]).filter(|pending| !pending.is_empty());
        loop {
            let here = || locate(self.progress.lines + 1);
            let block = match pending.take() {
                Some(block) => block,
                None => self
                    .layout
                    .parser
                    .next_block(self.input)
                    .with_context(here)?
                    .unwrap_or_default(),
            };
            let wanted = self.layout.wanted();
            self.layout.parser.parse(block, wanted, batch).with_context(here)?;
            let (layout, rows, progress) = (&self.layout, batch.all(block), &mut self.progress);
            for (position, problem) in &batch.malformed {
                let problem =
                    format!("{problem}: {}", excerpt(first_line(&rows.text[*position..])));
                progress.skip_or_fail(layout, rows.text, *position, &problem)?;
            }
            sieve.has_empty_lines = batch.has_empty_lines;
            for start in (0..rows.count()).step_by(BATCH) {
                let some = rows.slice(start..rows.count().min(start + BATCH));
                offer(layout, some, sieve, progress, visit)?;
            }
            progress.lines += batch.lines;
            if block.is_empty() {
                return progress.end_file(layout);
            }
        }
    }
}

type Visit<'v> = &'v mut dyn FnMut(&Layout, &Rows, &mut Progress) -> Result<()>;

fn offer(
    layout: &Layout,
    rows: Rows,
    sieve: &mut Sieve,
    progress: &mut Progress,
    visit: Visit,
) -> Result<()> {
    match sieve.sift(layout, rows).and_then(|kept| visit(layout, &kept, progress)) {
        Err(error) if rows.count() == 1 => progress.take(layout, rows.text, &rows.get(0), error),
        Err(error) if error.is::<BadRow>() => (0..rows.count()).try_for_each(|index| {
            offer(layout, rows.slice(index..index + 1), sieve, progress, visit)
        }),
        outcome => outcome,
    }
}
