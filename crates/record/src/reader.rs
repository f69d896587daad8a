//! The rows of a task's input.

use std::fmt;
use std::io::Read;

use anyhow::{Context, Error, Result, anyhow, bail, ensure};
use protocol::text::excerpt;
use protocol::{LineReader, report, task};

use crate::batch::{Batch, Row};
use crate::column::{Column, Kind};
use crate::condition::Filter;
use crate::field::Field;
use crate::formats::Parser;
use crate::header;
use crate::layout::Layout;
use crate::location::locate;
use crate::reading::{Format, Reading};

/// The counter of rows that `--max-bad` let pass.
pub const BAD_ROWS: &str = "bad-rows";
const BAD_ROWS_SHOWN: u64 = 5;

/// The error for a row that `--max-bad` may skip.
#[derive(Debug)]
pub(crate) struct BadRow {
    pub problem: String,
    /// Whether a word stood for a number, as it would in a header.
    pub is_word: bool,
}

impl fmt::Display for BadRow {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.problem)
    }
}

impl std::error::Error for BadRow {}

pub struct Reader<'a, R> {
    input: &'a mut LineReader<R>,
    pub layout: Layout,
    /// What was read beyond the header.
    pending: Vec<u8>,
    progress: Progress,
}

#[derive(Default)]
struct Progress {
    /// Before the current block.
    lines: u64,
    bad_rows: u64,
    is_at_start: bool,
    is_side_file: bool,
}

impl<'a, R: Read> Reader<'a, R> {
    /// Reads past the header, if this split has it. `used` are the columns that will be bound.
    pub fn new(input: &'a mut LineReader<R>, flags: &Reading, used: &[Column]) -> Result<Self> {
        let progress =
            Progress { is_at_start: task::input_start().unwrap_or(0) == 0, ..Progress::default() };
        let mut reader =
            Reader { input, layout: Layout::new(flags, used)?, pending: Vec::new(), progress };
        if reader.layout.has_header && reader.progress.is_at_start {
            reader.read_header(used)?;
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
        Ok(Reader { input, layout: Layout::new(flags, &[])?, pending: Vec::new(), progress })
    }

    fn read_header(&mut self, used: &[Column]) -> Result<()> {
        let (Layout { parser, names, flags, .. }, mut batch, mut first) =
            (&mut self.layout, Batch::default(), None);
        while let Some(block) = parser.next_block(self.input)? {
            self.pending.extend_from_slice(block);
            parser.parse(&self.pending, &mut batch)?;
            parser.reset();
            let rows = batch
                .rows(&self.pending)
                .filter(|row| !row.line().is_empty())
                .take(header::MAX_TITLE_ROWS + 1);
            let rows: Vec<_> =
                rows.map(|row| (header::names(&row), row.position(), row.line().len())).collect();
            for (index, (found, start, len)) in rows.into_iter().enumerate() {
                let (line, end) = (line_number(&self.pending, start), start + len);
                let is_header = names
                    .as_ref()
                    .map_or(Ok(true), |expected| header::is_header(&found, index, expected));
                if is_header.with_context(|| locate(line))? {
                    names.get_or_insert(found);
                    self.progress.lines = line_number(&self.pending, end);
                    let ending = 1 + usize::from(self.pending[end..].starts_with(b"\r\n"));
                    self.pending.drain(..(end + ending).min(self.pending.len()));
                    return Ok(());
                }
                first.get_or_insert((found, line));
            }
            if let Some((position, problem)) = batch.malformed.first() {
                bail!("{}: {problem}", locate(line_number(&self.pending, *position)));
            }
        }
        if let Some(((found, line), expected)) = first.zip(names.as_ref()) {
            return Err(header::mismatch(&found, expected).context(locate(line)));
        }
        // An empty file has whatever columns are asked for.
        let mut wanted: Vec<_> = flags.named(used).map(Vec::from).collect();
        wanted.sort();
        wanted.dedup();
        *names = names.take().or((!wanted.is_empty()).then_some(crate::Names(wanted)));
        Ok(())
    }

    /// `kind` is for a column that has none.
    pub fn bind(&mut self, column: &Column, kind: Kind) -> Result<Field> {
        self.layout.bind(column, kind)
    }

    /// Has each row cut into all of its fields, though none is bound.
    pub fn want_all_fields(&mut self) {
        self.layout.needs_all = true;
        if let Parser::Log(template) = &mut self.layout.parser {
            template.wanted = usize::MAX;
        }
    }

    /// Gives `visit` each row that meets the conditions. It must read all its fields before it acts
    /// on any, since a row with a bad one may be skipped.
    #[inline(always)]
    pub fn each_row(mut self, mut visit: impl FnMut(&Layout, &Row) -> Result<()>) -> Result<()> {
        let conditions = std::mem::take(&mut self.layout.flags.conditions);
        let filters: Vec<Filter> = conditions
            .iter()
            .map(|condition| condition.bind(&mut self.layout))
            .collect::<Result<_>>()?;
        let (needed, keeps_lines) = (self.layout.needed.0, self.layout.keeps_lines());
        if let Parser::Plain(plain) = &mut self.layout.parser {
            plain.wanted = if self.layout.needs_all || !keeps_lines { usize::MAX } else { needed };
        }
        let Layout { format, names, flags, .. } = &self.layout;
        // More fields than names mean a comma that lacks its quotes, which shifts the others.
        let widest = names
            .as_ref()
            .filter(|_| *format == Format::Csv)
            .map_or(usize::MAX, |names| names.0.len());
        let has_tsv_header = *format == Format::Tsv && self.layout.has_header;
        let (skips_blank, mut batch) = (flags.escaped.is_none(), Batch::default());

        let mut pending = Some(&self.pending[..]).filter(|pending| !pending.is_empty());
        loop {
            let block = match pending.take() {
                Some(block) => block,
                None => self
                    .layout
                    .parser
                    .next_block(self.input)
                    .with_context(|| locate(self.progress.lines + 1))?
                    .unwrap_or_default(),
            };
            self.layout
                .parser
                .parse(block, &mut batch)
                .with_context(|| locate(self.progress.lines + 1))?;
            let (layout, text) = (&self.layout, batch.text(block));
            for (position, problem) in &batch.malformed {
                self.progress.skip_or_fail(
                    layout,
                    text,
                    *position,
                    &format!("{problem}: {}", excerpt(first_line(&text[*position..]))),
                )?;
            }
            'rows: for row in batch.rows(block) {
                // A spreadsheet saves a blank row as its tabs.
                if skips_blank
                    && (row.line().is_empty()
                        || has_tsv_header && row.line().trim_ascii_start().is_empty())
                {
                    continue;
                }
                let outcome = 'outcome: {
                    if (row.width() < needed || row.width() > widest)
                        && let Some(misfit) = misfit(layout, &row, widest)
                    {
                        break 'outcome Err(misfit);
                    }
                    for filter in &filters {
                        match filter.holds(&row) {
                            Ok(true) => {}
                            Ok(false) => continue 'rows,
                            Err(error) => break 'outcome Err(error),
                        }
                    }
                    visit(layout, &row)
                };
                if let Err(error) = outcome {
                    self.progress.take(layout, text, &row, error)?;
                }
            }
            self.progress.lines += batch.lines;
            if block.is_empty() {
                return self.progress.finish(layout);
            }
        }
    }
}

/// What is wrong with a row of an unusual width, if anything.
#[cold]
fn misfit(layout: &Layout, row: &Row, widest: usize) -> Option<Error> {
    let ((needed, label), line) = (&layout.needed, excerpt(row.line()));
    let problem = match row.width() {
        width if width >= *needed => {
            row.fields().skip(widest).find(|field| !field.trim_ascii().is_empty())?;
            format!(
                "the row has {width} fields, but the header has {widest}: {line}; a field with the delimiter in it needs quotes, and a header under a title needs --columns"
            )
        }
        _ if layout.format == Format::AccessLog => format!(
            "column {label}: the line has no such field: {line}{}",
            layout.format_hint(row.line())
        ),
        1 => format!(
            "column {label}: the row has one field: {line}{}",
            layout.format_hint(row.line())
        ),
        width => format!("column {label}: the row has only {width} fields: {line}"),
    };
    Some(Error::new(BadRow { problem, is_word: false }))
}

impl Progress {
    #[cold]
    fn take(&mut self, layout: &Layout, text: &[u8], row: &Row, error: Error) -> Result<()> {
        let BadRow { mut problem, is_word } = error.downcast()?;
        let is_first =
            self.is_at_start && self.lines == 0 && text[..row.position()].trim_ascii().is_empty();
        if layout.format.is_delimited() && !layout.has_header && is_first && is_word {
            problem += "; if this row is a header, add --header";
        }
        if layout.format == Format::Tsv
            && layout.needed.0 == 1
            && row.width() == 1
            && row.line().contains(&b',')
        {
            problem += layout.format_hint(row.line());
        }
        self.skip_or_fail(layout, text, row.position(), &problem)
    }

    fn skip_or_fail(
        &mut self,
        layout: &Layout,
        text: &[u8],
        position: usize,
        problem: &str,
    ) -> Result<()> {
        let line = || self.lines + line_number(text, position);
        let message = || format!("{}, {problem}", locate(line()));
        match layout.flags.max_bad {
            _ if self.is_side_file => bail!("line {}, {problem}", line()),
            0 => bail!("{}\n(--max-bad N skips up to N bad rows)", message()),
            most if self.bad_rows == most => {
                bail!("{}\n(that makes more bad rows than --max-bad {most})", message())
            }
            _ if self.bad_rows < BAD_ROWS_SHOWN => report::log(&format!("skipped {}", message())),
            _ => {}
        }
        self.bad_rows += 1;
        Ok(())
    }

    fn finish(&self, layout: &Layout) -> Result<()> {
        if layout.parser.is_inside_quotes() {
            let may_be_cut = task::under_engine() && !layout.flags.multiline;
            let advice = if may_be_cut {
                " within its split; if fields hold line breaks, add --multiline"
            } else {
                ""
            };
            return Err(anyhow!("a quote is not closed{advice}").context(locate(self.lines + 1)));
        }
        match self.bad_rows {
            0 => {}
            count if task::under_engine() => report::counter("Records", BAD_ROWS, count as i64),
            count => report::log(&format!("skipped {count} bad rows in all")),
        }
        Ok(())
    }
}

/// The number of the line of `text` that holds this position.
fn line_number(text: &[u8], position: usize) -> u64 {
    let ends = memchr::memchr2_iter(b'\n', b'\r', &text[..position]);
    1 + ends.filter(|&at| !text[at..].starts_with(b"\r\n")).count() as u64
}

fn first_line(text: &[u8]) -> &[u8] {
    &text[..memchr::memchr2(b'\n', b'\r', text).unwrap_or(text.len())]
}
