//! The rows of a task's input, whatever its format.
//!
//! A pattern makes a [`Reader`], binds its columns, and then calls one of the `each_` methods. They
//! all take the same way: each file is read in blocks, each block is parsed into a batch, and its
//! rows go through the sieve and the steps to the pattern, [`BATCH`] at a time.

use std::io::Read;

use anyhow::{Context, Result, bail, ensure};
use protocol::{LineReader, task};

use super::arranger::Arranger;
use super::derived::Derived;
use super::enough::Enough;
use super::feeder::{Feeder, Visit};
use super::field::Field;
use super::formulas::Bound;
use super::found_keys;
use super::header;
use super::input_names::name_of_file;
use super::layout::Layout;
use super::new_keys::NewKeys;
use super::progress::{Origin, Progress};
use super::reading::Reading;
use super::rows::{Row, Rows};
use super::source::Source;
use super::step::Step;
use crate::table::column::{Column, Kind};
use crate::table::names::Names;
use crate::value::number::Decimal;

pub struct Reader<'a, R> {
    source: Source<'a, R>,
    pub layout: Layout,
    /// The lines that were read with the current file's header, or for its keys, and are yet to be
    /// parsed.
    after_header: Vec<u8>,
    /// What `--where` and `--derive` do to the rows.
    steps: Vec<Box<dyn Step>>,
    /// So many of those are conditions that run before any column is derived.
    own_conditions: usize,
    progress: Progress,
    files: Files,
}

/// Which of the files that share a task a reader takes.
#[derive(Clone, Copy, PartialEq)]
pub enum Files {
    /// All of them, if they are known to have the same columns. Otherwise as `One`.
    All,
    /// Only the current file. The caller moves the input on, and makes a reader for the next.
    One,
}

impl<'a, R: Read> Reader<'a, R> {
    /// Reads past the header, if this split has it. `used` are the columns that will be bound.
    pub fn new(input: &'a mut LineReader<R>, flags: &Reading, used: &[Column]) -> Result<Self> {
        Reader::of_files(Files::All, input, flags, used)
    }

    /// As [`Self::new`], for some of the task's files.
    pub fn of_files(
        files: Files,
        input: &'a mut LineReader<R>,
        flags: &Reading,
        used: &[Column],
    ) -> Result<Self> {
        let layout = Layout::new(flags, used)?;
        // Columns are bound once. If no flag says what the header must be, the next file may have
        // its columns in other places, and so needs a reader of its own.
        let has_own_names = layout.has_header && layout.names.is_none();
        let files = if has_own_names { Files::One } else { files };
        let has_start = task::input_start().unwrap_or(0) == 0;
        if let Some(flag) = layout.flags.table.flag_against_splits().filter(|_| !has_start) {
            bail!(
                "{flag} needs each file whole, but this split starts inside one; set \
                 mapreduce.input.fileinputformat.split.minsize above the size of the largest file"
            );
        }
        Reader::start(files, input, layout, Progress::new(Origin::TaskInput, has_start), used)
    }

    /// For a file that is not the task's input, and has no header.
    pub fn of_side_file(input: &'a mut LineReader<R>, flags: &Reading) -> Result<Self> {
        let progress = Progress::new(Origin::SideFile, true);
        Reader::start(Files::One, input, Layout::new(flags, &[])?, progress, &[])
    }

    /// For the start of a file, or its end, as a probe sees it. Bad rows are left out in silence.
    pub(crate) fn of_sample(
        input: &'a mut LineReader<R>,
        flags: &Reading,
        has_start: bool,
    ) -> Result<Self> {
        let progress = Progress::new(Origin::Sample, has_start);
        Reader::start(Files::One, input, Layout::new(flags, &[])?, progress, &[])
    }

    /// For a task that only samples rows, which a later job will read again.
    pub fn skip_bad_rows_in_silence(&mut self) {
        self.progress.origin = Origin::Sample;
    }

    fn start(
        files: Files,
        input: &'a mut LineReader<R>,
        layout: Layout,
        progress: Progress,
        used: &[Column],
    ) -> Result<Self> {
        let blocks = layout.parser.blocks();
        let source = Source::new(input, &layout.flags.table, blocks, progress.has_start_of_file);
        let mut reader = Reader {
            source,
            layout,
            after_header: Vec::new(),
            steps: Vec::new(),
            own_conditions: 0,
            progress,
            files,
        };
        reader.begin_file();
        if reader.layout.has_header {
            reader.find_names(used)?;
        }
        if reader.layout.format.is_keyed() && reader.layout.flags.table.found_keys.is_none() {
            reader.find_keys(used)?;
        }
        let Bound { own_conditions, later_steps, uses } = reader.layout.bind_formulas()?;
        reader.own_conditions = own_conditions.len();
        reader.steps = own_conditions.into_iter().chain(later_steps).collect();
        // In a pipeline the plan has warned, and nobody reads the log of a task.
        if !task::under_engine() && !reader.progress.is_of_sample() {
            uses.warnings.iter().for_each(|warning| reader.layout.flags.warn(warning));
        }
        Ok(reader)
    }

    fn begin_file(&mut self) {
        let Layout { flags, parser, arranger, .. } = &mut self.layout;
        parser.reset();
        *arranger = Arranger::new(&flags.table);
        arranger.has_whole_file = flags.table.by_name || self.progress.is_sure_of_whole_file();
    }

    /// Makes sure that the layout has names, if columns are to be found by them.
    fn find_names(&mut self, used: &[Column]) -> Result<()> {
        if !self.progress.has_start_of_file {
            let uses_names = self.layout.flags.named(used).next().is_some();
            ensure!(
                self.layout.names.is_some() || !uses_names,
                "only a file's first split has its header; give the names with --columns, as \
                 the role `plan` prints them"
            );
            return Ok(());
        }
        // An empty file has no header, so the names come from the first one that is not empty.
        while !self.read_header()? {
            if !self.next_file() {
                self.layout.assume_names(used);
                break;
            }
        }
        Ok(())
    }

    /// Settles from the first rows which doubtful names are keys, since no plan has.
    fn find_keys(&mut self, used: &[Column]) -> Result<()> {
        let Reader { source, layout, after_header, progress, .. } = self;
        let names = layout.flags.doubtful_names(used);
        if names.is_empty() {
            return Ok(());
        }
        while after_header.len() < found_keys::SAMPLE_BYTES
            && let Some(block) = source.next_block().with_context(|| progress.locate_next_line())?
        {
            after_header.extend_from_slice(block);
        }
        let table = &mut layout.flags.table;
        table.found_keys = Some(found_keys::among(&names, after_header, table)?);
        Ok(())
    }

    /// Reads past the current file's header. Returns false if the file has no rows.
    fn read_header(&mut self) -> Result<bool> {
        let Some(header) = header::read(&mut self.source, &mut self.layout)? else {
            // A file whose first quote is never closed has no row either, but it is not empty.
            self.progress.end_file(&self.layout, &self.source)?;
            return Ok(false);
        };
        self.progress.lines = header.lines;
        self.after_header = header.rest;
        Ok(true)
    }

    /// Returns false if this reader has no further file.
    fn next_file(&mut self) -> bool {
        self.progress.begin_next_file();
        let has_next = self.files == Files::All && self.source.next_file();
        if has_next {
            self.begin_file();
        }
        has_next
    }

    /// Finds a column, and makes each row need it. `kind` is for a column that has no type.
    pub fn bind(&mut self, column: &Column, kind: Kind) -> Result<Field> {
        self.layout.bind(column, kind)
    }

    /// For a sample that is read without formulas: those conditions of `flags` that need no
    /// derived column. A mistake in them is left for the probe's last check.
    pub(crate) fn bind_own_conditions(&mut self, flags: &Reading) -> Vec<Box<dyn Step>> {
        let bound =
            flags.formulas.as_ref().and_then(|formulas| formulas.bind(&mut self.layout).ok());
        self.layout.derived = Derived::of_paths(&self.layout.flags.table);
        bound.unwrap_or_default().own_conditions
    }

    /// For a sample of rows as they would be if no condition dropped any.
    pub(crate) fn drop_conditions(&mut self) {
        self.steps.drain(..self.own_conditions);
        self.steps.truncate(self.layout.derived.count());
    }

    /// Has each row cut into all of its fields, and not only as far as those that are bound.
    pub fn want_all_fields(&mut self) {
        self.layout.want_all_fields();
    }

    /// The same, for code that only looks at how wide a row is. Parquet then need not decode them.
    pub fn want_width(&mut self) {
        self.layout.want_width();
    }

    /// Promises that only bound fields will be read, so that the others need not be decoded.
    pub fn forgo_whole_rows(&mut self) {
        self.layout.forgo_whole_rows();
    }

    /// Gives `visit` each row that meets the conditions.
    ///
    /// `visit` must read all its fields before it acts on any, since a row with a bad field may be
    /// skipped.
    #[inline(always)]
    pub fn each_row(self, mut visit: impl FnMut(&Layout, &Row) -> Result<()>) -> Result<()> {
        self.read_files(&mut |layout, rows, progress| {
            for row in rows.iter() {
                if let Err(error) = visit(layout, &row) {
                    progress.skip_row(layout, &row, error)?;
                }
            }
            Ok(())
        })
    }

    /// As [`Self::each_row`], for a pattern that seldom needs more of a row than one number.
    ///
    /// `visit` gets the number in `field` if the whole batch is in [fixed point](Field::fixed_point).
    /// For anything else it gets some rows, and the index of this row among them.
    #[inline(always)]
    pub fn each_number(
        self,
        field: &Field,
        mut visit: impl FnMut(&Layout, Option<Decimal>, &Rows, usize) -> Result<()>,
    ) -> Result<()> {
        self.read_files(&mut |layout, rows, progress| {
            let numbers = field.fixed_point(rows);
            for index in 0..rows.count() {
                let number = match &numbers {
                    Some(numbers) if numbers.present().has(index) => Some(numbers.get(index)),
                    _ => None,
                };
                if let Err(error) = visit(layout, number, rows, index) {
                    progress.skip_row(layout, &rows.get(index), error)?;
                }
            }
            Ok(())
        })
    }

    /// As [`Self::each_row`], for up to [`BATCH`](super::rows::BATCH) rows at a time.
    ///
    /// `visit` must read all rows before it acts on any. If it fails for a bad one, it gets the
    /// same rows again one by one.
    pub fn each_batch(self, mut visit: impl FnMut(&Layout, &Rows) -> Result<()>) -> Result<()> {
        self.read_files(&mut |layout, rows, _| visit(layout, rows))
    }

    fn read_files(mut self, visit: Visit) -> Result<()> {
        let mut steps = self.layout.bind_paths();
        steps.append(&mut self.steps);
        if self.layout.gives_derived_rows() {
            // A line of a log then becomes the fields of all its columns.
            self.layout.require_all_columns();
            if self.layout.format.is_keyed() && self.layout.has_derived() {
                steps.push(Box::new(NewKeys::new(&self.layout)));
            }
        }
        let mut feeder = Feeder::new(&self.layout, steps, visit);
        match self.read_each_file(&mut feeder) {
            Err(error) if !error.is::<Enough>() => return Err(error),
            _ => self.progress.report_skipped_rows(),
        }
        Ok(())
    }

    fn read_each_file(&mut self, feeder: &mut Feeder) -> Result<()> {
        self.read_rows(feeder)?;
        while self.next_file() {
            if self.layout.has_header {
                self.read_header()?;
            }
            self.read_rows(feeder)?;
        }
        Ok(())
    }

    /// Reads the rest of the current file.
    fn read_rows(&mut self, feeder: &mut Feeder) -> Result<()> {
        let Reader { source, layout, after_header, progress, .. } = self;
        if let Some(decoder) = source.decoder() {
            let uri = task::input_file();
            let names = layout.flags.file_names.as_deref();
            let name = uri.map(|uri| name_of_file(names, &uri)).transpose()?;
            progress.rows_before = Some(0);
            let started = decoder.start(&decoder_command(layout), name);
            progress.rows_before = Some(started.with_context(|| progress.locate_next_line())?);
        }
        if !after_header.is_empty() {
            feeder.feed_block(after_header, layout, progress)?;
            after_header.clear();
        }
        while let Some(block) = source.next_block().with_context(|| progress.locate_next_line())? {
            feeder.feed_block(block, layout, progress)?;
        }
        // An empty block makes the parser give up the rows that it has held back.
        feeder.feed_block(&[], layout, progress)?;
        progress.end_file(layout, source)
    }
}

/// The words that have the table's decoder print what has been bound.
fn decoder_command(layout: &Layout) -> Vec<String> {
    let table = &layout.flags.table;
    let mut words = table.decoder.clone();
    words.extend(layout.names.iter().map(|names| format!("--columns={names}")));
    if let Some(indices) = layout.needed_columns() {
        let numbers = indices.iter().map(|index| (index + 1).to_string().into());
        words.push(format!("--needed={}", Names(numbers.collect())));
        words.extend(table.paths.iter().map(|paths| format!("--paths={paths}")));
    }
    words
}
