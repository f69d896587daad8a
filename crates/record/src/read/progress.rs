//! How far a reader has come in its file, and what becomes of a bad row there.

use std::io::Read;
use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use anyhow::{Error, Result, anyhow, bail};
use protocol::compression::Compression;
use protocol::text::excerpt;
use protocol::{report, task};

use super::bad_row::BadRow;
use super::batch::Malformed;
use super::hints::{format_hint, line_hint, looks_like_comment, malformed_hint};
use super::layout::Layout;
use super::location::{file_name, locate, locate_row};
use super::rows::Row;
use super::source::Source;
use crate::table::format::Format;

/// The name of the counter of the rows that `--max-bad` let pass.
pub const BAD_ROWS: &str = "bad-rows";

/// How many of a task's skipped rows are shown in its log.
const BAD_ROWS_SHOWN: u64 = 5;

/// The bad rows that all readers of this task have met. A join has a reader for each file.
static BAD_ROWS_OF_TASK: AtomicU64 = AtomicU64::new(0);

/// Whether this task has warned of a file as a whole. One warning stands for all its files.
static HAS_WARNED: AtomicBool = AtomicBool::new(false);

pub(crate) struct Progress {
    /// The number of lines of this file, or of this split of it, before the current block.
    pub lines: u64,
    /// Whether the reader has this file from its start, and not from a later split on.
    pub has_start_of_file: bool,
    /// In a file that has rows but no lines, the number of those before this split.
    pub rows_before: Option<u64>,
    pub origin: Origin,
    skipped_rows: u64,
}

/// Where a reader's text comes from, which decides what becomes of a bad row.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Origin {
    /// `--max-bad` may allow the row to be skipped.
    TaskInput,
    /// No row is skipped, and the caller names the file.
    SideFile,
    /// The row is skipped in silence, since the task that meets it will report it.
    Sample,
}

impl Progress {
    pub fn new(origin: Origin, has_start_of_file: bool) -> Progress {
        Progress { lines: 0, has_start_of_file, rows_before: None, origin, skipped_rows: 0 }
    }

    /// Whether no other task can have a part of the current file. In a pipe there is no other task,
    /// and of the compressed files an engine splits only those in bzip2.
    pub fn is_sure_of_whole_file(&self) -> bool {
        let uri = task::input_file().filter(|_| self.origin == Origin::TaskInput);
        let Some(uri) = uri else { return true };
        Compression::in_hadoop(Path::new(&uri)).is_some_and(|format| format != Compression::Bzip2)
    }

    pub fn is_of_sample(&self) -> bool {
        self.origin == Origin::Sample
    }

    /// Of the files that share a task, only the first can lack its start.
    pub fn begin_next_file(&mut self) {
        self.lines = 0;
        self.has_start_of_file = true;
    }

    /// Names the first line that is yet to be read.
    pub fn locate_next_line(&self) -> String {
        match self.rows_before {
            None if self.origin == Origin::SideFile => format!("line {}", self.lines + 1),
            None => locate(self.lines + 1),
            // A decoder reads ahead, so its fault need not lie in that row.
            Some(_) => format!("cannot read {}", file_name().as_deref().unwrap_or("stdin")),
        }
    }

    /// Names the line at a position in the text of the current batch.
    pub fn locate_position(&self, layout: &Layout, text: &[u8], position: usize) -> String {
        let line = layout.parser.line_at(text, position, self.lines);
        self.rows_before.map_or_else(|| locate(line), |earlier| locate_row(earlier + line))
    }

    /// Skips a row for which a pattern or a condition has failed, if `--max-bad` allows that. An
    /// error that is not about a bad row is passed on.
    #[cold]
    pub fn skip_row(&mut self, layout: &Layout, row: &Row, error: Error) -> Result<()> {
        let BadRow { problem, is_word } = error.downcast()?;
        let describe = |progress: &Progress| problem + progress.hint(layout, row, is_word);
        self.skip_or_fail(layout, row.text(), row.line_range().start, describe)
    }

    /// Skips a line of `text` that its parser has refused, if `--max-bad` allows that.
    pub fn skip_line(&mut self, layout: &Layout, text: &[u8], line: &Malformed) -> Result<()> {
        self.skip_or_fail(layout, text, line.position, |_| {
            let rest = &text[line.position..];
            let (shown, after) =
                rest.split_at(memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len()));
            let has_escapes = layout.flags.table.has_backslash_escapes();
            let hint = match malformed_hint(layout.format, shown, has_escapes) {
                "" => line_hint(layout.format, shown, after),
                hint => hint,
            };
            format!("{}: {}{hint}", line.problem, excerpt(shown))
        })
    }

    /// The end of a message about a bad row. `is_word` is that of its [`BadRow`].
    fn hint(&self, layout: &Layout, row: &Row, is_word: bool) -> &'static str {
        let may_be_header = layout.format.is_delimited() && is_word;
        // If a later column were in use, the sieve would have found the row too short, and hinted.
        let is_only_field = layout.least_width.fields == 1 && row.width() == 1;
        let is_too_short = row.width() < layout.least_width.fields;
        if layout.flags.table.has_decoder() {
            // Parquet has no header, comment or footer to be dropped.
            ""
        } else if may_be_header && !layout.has_header && self.is_first_of_file(row) {
            "; if this row is a header, add --header"
        } else if may_be_header && layout.has_header && is_first_field_a_name(layout, row) {
            "; if this is the header again, add --repeated-header"
        } else if layout.format == Format::Tsv && is_only_field && row.line().contains(&b',') {
            format_hint(layout.format, row.line())
        } else if is_too_short || is_word || looks_like_comment(row.line()) {
            line_hint(layout.format, row.line(), &row.text()[row.line_range().end..])
        } else {
            ""
        }
    }

    fn is_first_of_file(&self, row: &Row) -> bool {
        let before = &row.text()[..row.line_range().start];
        self.has_start_of_file && self.lines == 0 && before.trim_ascii().is_empty()
    }

    /// `describe` says what is wrong with the line at this position of `text`.
    fn skip_or_fail(
        &mut self,
        layout: &Layout,
        text: &[u8],
        position: usize,
        describe: impl FnOnce(&Progress) -> String,
    ) -> Result<()> {
        match self.origin {
            Origin::TaskInput => {}
            Origin::SideFile => {
                let line = layout.parser.line_at(text, position, self.lines);
                bail!("line {line}, {}", describe(self));
            }
            Origin::Sample => return Ok(()),
        }
        // Finding the line may read the file up to this split, so it is done only for a message.
        let message = || {
            format!(
                "{}, {}",
                self.locate_position(layout, text, position),
                layout.flags.with_own_flags(&describe(self))
            )
        };
        let max_bad = layout.flags.max_bad;
        if max_bad == 0 {
            bail!("{}\n(--max-bad N skips up to N bad rows)", message());
        }
        let earlier = BAD_ROWS_OF_TASK.fetch_add(1, Ordering::Relaxed);
        if earlier >= max_bad {
            bail!("{}\n(that makes more bad rows than --max-bad {max_bad})", message());
        }
        if earlier < BAD_ROWS_SHOWN {
            report::note(&format!("skipped {}", message()));
        }
        self.skipped_rows += 1;
        Ok(())
    }

    /// Fails if the file, or this split of it, has ended inside a field.
    pub fn end_file(&self, layout: &Layout, source: &Source<impl Read>) -> Result<()> {
        if source.has_replaced_bytes() {
            self.warn_once(
                "not-in-encoding",
                "has bytes that are no characters in its --encoding; they are read as U+FFFD",
            );
        }
        if source.is_still_skipping() {
            self.warn_once(
                "shorter-than-skip",
                "or its first split has fewer lines than --skip drops",
            );
        }
        if !layout.parser.is_inside_field() {
            return Ok(());
        }
        let table = &layout.flags.table;
        let problem = match layout.format {
            Format::Csv => "a quote is not closed",
            _ => "a backslash escapes the last line break",
        };
        let is_whole = table.multiline || table.flag_against_splits().is_some();
        let advice = if task::under_engine() && !is_whole {
            " within its split; if fields hold line breaks, add --multiline"
        } else {
            ""
        };
        Err(anyhow!("{problem}{advice}").context(self.locate_next_line()))
    }

    /// A cluster keeps a task's log to itself, so a counter shows the problem too.
    fn warn_once(&self, counter: &str, problem: &str) {
        if self.origin != Origin::TaskInput {
            return;
        }
        if task::under_engine() {
            report::counter("Records", counter, 1);
        }
        if !HAS_WARNED.swap(true, Ordering::Relaxed) {
            let file = file_name().unwrap_or_else(|| "the input".to_owned());
            report::note(&format!("warning: {file} {problem}"));
        }
    }

    /// Under an engine this is a counter, so that the limit can be applied to all tasks together.
    pub fn report_skipped_rows(&self) {
        match self.skipped_rows {
            0 => {}
            count if task::under_engine() => report::counter("Records", BAD_ROWS, count as i64),
            count => report::log(&format!("skipped {count} bad rows in all")),
        }
    }
}

/// The row may not have been cut beyond the fields in use, so only its first is compared.
fn is_first_field_a_name(layout: &Layout, row: &Row) -> bool {
    let first = layout.arranger.names_in(row).0.swap_remove(0);
    layout.names.as_ref().is_some_and(|names| names.0.contains(&first))
}
