//! A task's part file, as Hadoop's `TextOutputFormat` writes it.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use anyhow::{Context, Result};
use host::codec::{self, Encoder};
use memchr::{memchr, memchr_iter};
use protocol::capabilities::Capability;

use super::attempt::Task;
use super::stage::{Collect, cut_lines};
use crate::capabilities::OwnOutput;
use crate::names::shown;
use crate::plan::Plan;
use crate::process::Lines;
use crate::streaming::{Output, Pair, PairParser};

/// This is smaller than a block of lines, so that whole blocks go straight to the file.
const BUFFER_BYTES: usize = 32 << 10;

type Writer = BufWriter<Box<dyn Encoder>>;

/// The name of an uncompressed part.
pub fn name(number: usize) -> String {
    format!("part-{number:05}")
}

pub struct Part<'a> {
    task: &'a Task<'a>,
    plan: &'a Plan<'a>,
    path: PathBuf,
    /// Opened at the first record, since `-lazyOutput` wants no part without one.
    writer: Option<Writer>,
    /// The records that have passed through `writer`.
    count: u64,
}

impl<'a> Part<'a> {
    pub fn new(task: &'a Task<'a>) -> Part<'a> {
        let plan = task.job.plan;
        let mut path = task.folders.output().join(name(task.number()));
        if let Some(codec) = plan.codec {
            path.set_extension(codec.extension());
        }
        Part { task, plan, path, writer: None, count: 0 }
    }

    /// Returns the number of records, less any that the command wrote to the file by itself.
    pub fn finish(mut self) -> Result<u64> {
        let is_assembled = self.task.job.state.assembly.get().is_some();
        if self.writer.is_some() || (self.plan.always_has_parts() && !is_assembled) {
            self.write(|writer| {
                writer.flush()?;
                writer.get_mut().finish()
            })?;
        }
        Ok(self.count)
    }

    /// Has `write` write to the part, and names the part in any error.
    #[inline]
    fn write(&mut self, write: impl FnOnce(&mut Writer) -> io::Result<()>) -> Result<()> {
        let writer = match &mut self.writer {
            Some(writer) => writer,
            None => self.open_writer()?,
        };
        write(writer).with_context(|| self.cannot_write())
    }

    #[cold]
    fn open_writer(&mut self) -> Result<&mut Writer> {
        let file =
            if self.plan.drops_output() { File::create("/dev/null") } else { self.open_file() };
        let encoder = file.and_then(|file| codec::encoder(self.plan.codec, file));
        let encoder = encoder.with_context(|| self.cannot_write())?;
        Ok(self.writer.insert(BufWriter::with_capacity(BUFFER_BYTES, encoder)))
    }

    /// The file is never truncated, since a command may have written to it directly.
    fn open_file(&self) -> io::Result<File> {
        File::options().create(true).append(true).open(&self.path)
    }

    /// The file to which the command writes its rows by itself.
    fn open_for_command(&self) -> io::Result<File> {
        let job = self.task.job;
        if let Some(assembly) = job.state.assembly.get() {
            let (file, piece) = assembly.begin(self.task.number())?;
            *self.task.piece.lock().unwrap() = piece;
            return Ok(file);
        }
        job.shared_outlet().map_or_else(|| self.open_file(), File::try_clone)
    }

    fn cannot_write(&self) -> String {
        format!("cannot write {}", shown(&self.path))
    }
}

impl Output for Part<'_> {
    #[inline]
    fn pair(&mut self, pair: Pair) -> Result<()> {
        let line = &self.plan.part_line;
        self.count += 1;
        self.write(|writer| line.write(pair, writer))
    }

    /// It opens the part, as any record does.
    fn null_pair(&mut self) -> Result<()> {
        self.count += 1;
        self.write(|_| Ok(()))
    }
}

impl Collect for Part<'_> {
    /// By default, cutting a line and joining it again only adds a tab where there was none. If
    /// the whole line is the key, it changes nothing. Both cases can take whole blocks of lines.
    fn collect(&mut self, lines: &mut Lines, cut: &PairParser) -> Result<u64> {
        let adds_tabs = matches!(cut, PairParser::FirstTab) && self.plan.part_line.is_tab();
        if !adds_tabs && !cut.is_key_only() {
            return cut_lines(self, lines, cut);
        }
        while let Some(block) = lines.next_block()? {
            self.count += protocol::count_lines(block);
            if adds_tabs {
                self.write(|writer| write_with_tabs(block, writer))?;
            } else {
                self.write(|writer| writer.write_all(block))?;
            }
        }
        Ok(self.count)
    }

    fn own_file(&mut self) -> Result<Option<(File, OwnOutput)>> {
        if !self.task.job.capabilities.has(Capability::Direct) {
            return Ok(None);
        }
        let file = self.open_for_command().with_context(|| self.cannot_write())?;
        Ok(Some((file, OwnOutput::Rows)))
    }
}

/// Writes a block of lines, with a tab at the end of each line that has none.
fn write_with_tabs(block: &[u8], writer: &mut Writer) -> io::Result<()> {
    let mut written = 0;
    let mut line_start = 0;
    for line_end in memchr_iter(b'\n', block) {
        if memchr(b'\t', &block[line_start..line_end]).is_none() {
            writer.write_all(&block[written..line_end])?;
            writer.write_all(b"\t")?;
            written = line_end;
        }
        line_start = line_end + 1;
    }
    writer.write_all(&block[written..])
}
