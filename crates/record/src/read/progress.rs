//! How far a reader has come in its file, and what becomes of a bad row there.

use std::sync::atomic::{AtomicU64, Ordering};

use anyhow::{Error, Result, anyhow, bail};
use protocol::text::excerpt;
use protocol::{report, task};

use super::bad_row::{BadRow, format_hint};
use super::batch::Malformed;
use super::layout::Layout;
use super::location::{line_number, locate};
use super::rows::Row;
use crate::table::format::Format;

/// The name of the counter of the rows that `--max-bad` let pass.
pub const BAD_ROWS: &str = "bad-rows";

/// How many of a task's skipped rows are shown in its log.
const BAD_ROWS_SHOWN: u64 = 5;

/// The bad rows that all readers of this task have met. A join has a reader for each file.
static BAD_ROWS_OF_TASK: AtomicU64 = AtomicU64::new(0);

#[derive(Default)]
pub(crate) struct Progress {
    /// The number of lines of this file, or of this split of it, before the current block.
    pub lines: u64,
    /// Whether the reader has this file from its start, and not from a later split on.
    pub has_start_of_file: bool,
    /// Whether the file is not the task's input. Then no row is skipped, and the caller names it.
    is_side_file: bool,
    skipped_rows: u64,
}

impl Progress {
    pub fn of_task_input() -> Progress {
        let has_start_of_file = task::input_start().unwrap_or(0) == 0;
        Progress { has_start_of_file, ..Progress::default() }
    }

    pub fn of_side_file() -> Progress {
        Progress { is_side_file: true, ..Progress::default() }
    }

    /// Of the files that share a task, only the first can lack its start.
    pub fn begin_next_file(&mut self) {
        self.lines = 0;
        self.has_start_of_file = true;
    }

    /// Names the first line that is yet to be read.
    pub fn locate_next_line(&self) -> String {
        locate(self.lines + 1)
    }

    /// Skips a row for which a pattern or a condition has failed, if `--max-bad` allows that. An
    /// error that is not about a bad row is passed on.
    #[cold]
    pub fn skip_row(&mut self, layout: &Layout, row: &Row, error: Error) -> Result<()> {
        let BadRow { mut problem, is_word } = error.downcast()?;
        let may_be_header = layout.format.is_delimited() && !layout.has_header && is_word;
        if may_be_header && self.is_first_of_file(row) {
            problem += "; if this row is a header, add --header";
        }
        // If a later column were in use, the sieve would have found the row too short, and hinted.
        let is_only_field = layout.least_width.fields == 1 && row.width() == 1;
        if layout.format == Format::Tsv && is_only_field && row.line().contains(&b',') {
            problem += format_hint(layout.format, row.line());
        }
        self.skip_or_fail(layout, row.text(), row.line_range().start, &problem)
    }

    /// Skips a line of `text` that its parser has refused, if `--max-bad` allows that.
    pub fn skip_line(&mut self, layout: &Layout, text: &[u8], line: &Malformed) -> Result<()> {
        let rest = &text[line.position..];
        let len = memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len());
        let problem = format!("{}: {}", line.problem, excerpt(&rest[..len]));
        self.skip_or_fail(layout, text, line.position, &problem)
    }

    fn is_first_of_file(&self, row: &Row) -> bool {
        let before = &row.text()[..row.line_range().start];
        self.has_start_of_file && self.lines == 0 && before.trim_ascii().is_empty()
    }

    fn skip_or_fail(
        &mut self,
        layout: &Layout,
        text: &[u8],
        position: usize,
        problem: &str,
    ) -> Result<()> {
        // Finding the line may read the file up to this split, so it is done only for a message.
        let line = || self.lines + line_number(text, position);
        let message = || format!("{}, {problem}", locate(line()));
        if self.is_side_file {
            bail!("line {}, {problem}", line());
        }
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

    /// Fails if the file, or this split of it, has ended inside quotes.
    pub fn end_file(&self, layout: &Layout) -> Result<()> {
        if !layout.parser.is_inside_quotes() {
            return Ok(());
        }
        let may_be_split = task::under_engine() && !layout.flags.table.multiline;
        let advice = if may_be_split {
            " within its split; if fields hold line breaks, add --multiline"
        } else {
            ""
        };
        Err(anyhow!("a quote is not closed{advice}").context(self.locate_next_line()))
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
