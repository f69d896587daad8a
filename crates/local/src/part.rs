//! A task's part file.

use std::fs::File;
use std::io::{self, BufWriter, Write};

use anyhow::{Context, Result};
use host::codec::Encoder;
use memchr::{memchr, memchr_iter};

use crate::process::Lines;
use crate::stage::{Output, take_lines};
use crate::streaming::{Cut, Pair};
use crate::task::Task;

/// Smaller than a block of lines, so that whole blocks go straight to the file.
const BUFFER_BYTES: usize = 32 << 10;

type Writer = BufWriter<Box<dyn Encoder>>;

pub struct Part<'a> {
    task: &'a Task<'a>,
    name: String,
    /// Opened at the first record, since `-lazyOutput` wants no part without one.
    writer: Option<Writer>,
    count: u64,
}

impl<'a> Part<'a> {
    pub fn new(task: &'a Task<'a>) -> Part<'a> {
        let extension = task.shared.plan.codec.map(|codec| format!(".{}", codec.extension()));
        let name = format!("part-{:05}{}", task.number(), extension.unwrap_or_default());
        Part { task, name, writer: None, count: 0 }
    }

    /// Returns the number of records, as far as we have seen them.
    pub fn finish(mut self) -> Result<u64> {
        if self.writer.is_some() || !self.task.shared.plan.job.lazy_output {
            self.write(|writer| writer.flush().and_then(|()| writer.get_mut().finish()))?;
        }
        Ok(self.count)
    }

    fn create(&self) -> io::Result<File> {
        // Never truncated, since a command may have written to it directly.
        File::options().create(true).append(true).open(self.task.folders.output().join(&self.name))
    }

    #[inline]
    fn write(&mut self, write: impl FnOnce(&mut Writer) -> io::Result<()>) -> Result<()> {
        let written = match &mut self.writer {
            Some(writer) => write(writer),
            None => (self
                .create()
                .and_then(|file| host::codec::encoder(self.task.shared.plan.codec, file)))
            .and_then(|encoder| {
                write(self.writer.insert(BufWriter::with_capacity(BUFFER_BYTES, encoder)))
            }),
        };
        written.with_context(|| self.cannot_write())
    }

    fn cannot_write(&self) -> String {
        format!("cannot write {}", self.task.folders.output().join(&self.name).display())
    }
}

impl Output for Part<'_> {
    #[inline]
    fn pair(&mut self, pair: Pair) -> Result<()> {
        let line = &self.task.shared.plan.part_line;
        self.count += 1;
        self.write(|writer| line.write(pair, writer))
    }

    /// By default, cutting a line and joining it again only adds a tab where there was none.
    fn lines(&mut self, lines: &mut Lines, cut: &Cut) -> Result<u64> {
        let adds_tabs = matches!(cut, Cut::FirstTab) && self.task.shared.plan.part_line.is_tab();
        if !adds_tabs && !cut.is_key_only() {
            return take_lines(self, lines, cut);
        }
        while let Some(block) = lines.next_block()? {
            self.count += protocol::count_lines(block);
            self.write(|writer| {
                if adds_tabs { write_with_tabs(block, writer) } else { writer.write_all(block) }
            })?;
        }
        Ok(self.count)
    }

    fn direct(&mut self, cut: &Cut) -> Result<Option<File>> {
        let plan = self.task.shared.plan;
        let is_same = plan.hints.direct_output
            && cut.is_key_only()
            && plan.codec.is_none()
            && !plan.job.lazy_output;
        // Rows that are printed cannot be taken back for another attempt.
        let may_print = (self.task.number() == 0 || plan.hints.unordered_output)
            && plan.tolerance.attempts(self.task.id) == 1;
        let open = || {
            self.task
                .shared
                .outlet
                .filter(|_| may_print)
                .map_or_else(|| self.create(), File::try_clone)
        };
        is_same.then(|| open().with_context(|| self.cannot_write())).transpose()
    }
}

fn write_with_tabs(block: &[u8], writer: &mut Writer) -> io::Result<()> {
    let (mut written, mut start) = (0, 0);
    for end in memchr_iter(b'\n', block) {
        if memchr(b'\t', &block[start..end]).is_none() {
            writer.write_all(&block[std::mem::replace(&mut written, end)..end])?;
            writer.write_all(b"\t")?;
        }
        start = end + 1;
    }
    writer.write_all(&block[written..])
}
