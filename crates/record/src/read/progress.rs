//! How far a reader has come, and what becomes of a bad row there.

use std::fmt;
use std::sync::atomic::{AtomicU64, Ordering};

use anyhow::{Error, Result, anyhow, bail};
use protocol::{report, task};

use crate::read::layout::Layout;
use crate::read::location::locate;
use crate::read::rows::Row;
use crate::table::format::Format;

/// The counter of rows that `--max-bad` let pass.
pub const BAD_ROWS: &str = "bad-rows";
const BAD_ROWS_SHOWN: u64 = 5;

/// By all readers of this task, of which a join has one for each file.
static SKIPPED: AtomicU64 = AtomicU64::new(0);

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

#[derive(Default)]
pub(crate) struct Progress {
    /// Before the current block.
    pub lines: u64,
    pub bad_rows: u64,
    pub is_at_start: bool,
    pub is_side_file: bool,
}

impl Progress {
    #[cold]
    pub fn take(&mut self, layout: &Layout, text: &[u8], row: &Row, error: Error) -> Result<()> {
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

    pub fn skip_or_fail(
        &mut self,
        layout: &Layout,
        text: &[u8],
        position: usize,
        problem: &str,
    ) -> Result<()> {
        let line = || self.lines + line_number(text, position);
        let message = || format!("{}, {problem}", locate(line()));
        let earlier = SKIPPED.fetch_add(1, Ordering::Relaxed);
        match layout.flags.max_bad {
            _ if self.is_side_file => bail!("line {}, {problem}", line()),
            0 => bail!("{}\n(--max-bad N skips up to N bad rows)", message()),
            most if earlier >= most => {
                bail!("{}\n(that makes more bad rows than --max-bad {most})", message())
            }
            _ if earlier < BAD_ROWS_SHOWN => report::note(&format!("skipped {}", message())),
            _ => {}
        }
        self.bad_rows += 1;
        Ok(())
    }

    pub fn end_file(&self, layout: &Layout) -> Result<()> {
        if layout.parser.is_inside_quotes() {
            let may_be_cut = task::under_engine() && !layout.flags.table.multiline;
            let advice = if may_be_cut {
                " within its split; if fields hold line breaks, add --multiline"
            } else {
                ""
            };
            return Err(anyhow!("a quote is not closed{advice}").context(locate(self.lines + 1)));
        }
        Ok(())
    }

    pub fn report_bad_rows(&self) {
        match self.bad_rows {
            0 => {}
            count if task::under_engine() => report::counter("Records", BAD_ROWS, count as i64),
            count => report::log(&format!("skipped {count} bad rows in all")),
        }
    }
}

/// The number of the line of `text` that holds this position.
pub fn line_number(text: &[u8], position: usize) -> u64 {
    let ends = memchr::memchr2_iter(b'\n', b'\r', &text[..position]);
    1 + ends.filter(|&at| !text[at..].starts_with(b"\r\n")).count() as u64
}

pub fn first_line(text: &[u8]) -> &[u8] {
    &text[..memchr::memchr2(b'\n', b'\r', text).unwrap_or(text.len())]
}
