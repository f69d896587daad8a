//! The records of a split, as a mapper's input.

use std::fs::File;
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use protocol::capabilities::Capability;
use protocol::compression::Compression;
use protocol::stored::Stored;

use super::feed::MapperPipe;
use super::running_job::RunningJob;
use super::stage::{Feed, write_pairs};
use crate::capabilities::OwnInput;
use crate::input::{self, Encoding, Extent, Format, Split};
use crate::names::shown;
use crate::process::Stdin;
use crate::streaming::{Input, Join, Pair, PairExt};

/// The input of one map task. It can be read any number of times.
#[derive(Clone)]
pub struct SplitInput<'a> {
    job: &'a RunningJob<'a>,
    split: Arc<Split>,
}

impl<'a> SplitInput<'a> {
    pub fn new(job: &'a RunningJob<'a>, task_number: usize) -> SplitInput<'a> {
        SplitInput { job, split: job.splits.get(task_number) }
    }

    /// The record that one of this input's pairs was made of.
    pub fn text<'p>(&self, pair: &Pair<'p>) -> &'p [u8] {
        match self.job.plan.format {
            Format::KeyValue(_) => pair.bytes,
            Format::Xml(_) => pair.key(),
            _ => pair.value().unwrap_or_default(),
        }
    }

    /// The file and the line of a record, which is counted from 0 within the split.
    pub fn locate(&self, mut record: u64) -> Result<String> {
        for extent in &self.split.extents {
            let count = self.count_records(extent)?;
            if record >= count {
                record -= count;
                continue;
            }
            let mut line = record + 1;
            if let Some(origin) = &extent.origin {
                line += origin.lines_before;
            } else if !extent.starts_file() {
                line += self.count_records(&Extent::new(&extent.file, 0..extent.range.start))?;
            }
            let unit = if let Format::Xml(_) = self.job.plan.format { "record" } else { "line" };
            return Ok(format!("{}, {unit} {line}", shown(extent.path())));
        }
        bail!("the input has changed")
    }

    fn count_records(&self, extent: &Extent) -> Result<u64> {
        self.pairs(&self.stored(extent)).each(|_, _| Ok(()))
    }

    /// The bytes to read for an extent. They are its own, unless the hooks have a substitute.
    fn stored(&self, extent: &Extent) -> Extent {
        match self.job.settings.hooks.substitute(&extent.file) {
            Some(substitute) => extent.same_share_of(substitute),
            None => extent.clone(),
        }
    }

    fn pairs(&self, stored: &'a Extent) -> ExtentPairs<'a> {
        ExtentPairs { job: self.job, stored }
    }

    fn feed_extent(&self, extent: &Extent, join: &Join, pipe: &mut MapperPipe) -> Result<u64> {
        let plan = self.job.plan;
        let stored = self.stored(extent);
        if !plan.maps_plain_lines() || stored.encoding() == Encoding::Bzip2Blocks {
            return write_pairs(self.pairs(&stored), join, pipe);
        }
        if self.job.capabilities.has(Capability::Raw) {
            pipe.send_raw(&stored, plan.ending())
        } else {
            pipe.send_lines(&stored, plan.ending())
        }
    }
}

impl Input for SplitInput<'_> {
    fn each(self, mut visit: impl FnMut(&[u8], Pair) -> Result<()>) -> Result<u64> {
        let mut count = 0;
        for extent in &self.split.extents {
            let stored = self.stored(extent);
            count += self.pairs(&stored).each(&mut visit).with_context(|| cannot_read(extent))?;
        }
        Ok(count)
    }
}

impl Feed for SplitInput<'_> {
    fn feed(self, join: &Join, stdin: &mut Stdin) -> Result<u64> {
        let mut pipe = MapperPipe::new(stdin, self.job.capabilities);
        let mut count = 0;
        for (index, extent) in self.split.extents.iter().enumerate() {
            // Any other extent goes on where the one before it ended.
            if index == 0 || extent.starts_file() {
                pipe.begin_file(&self.job.uri_of(extent))?;
            }
            count +=
                self.feed_extent(extent, join, &mut pipe).with_context(|| cannot_read(extent))?;
        }
        Ok(count)
    }

    /// Files that share a task need a pipe, and so does a part of a bzip2 file.
    fn own_file(&self) -> Result<Option<(File, OwnInput)>> {
        let [extent] = &self.split.extents[..] else { return Ok(None) };
        if !self.job.capabilities.has(Capability::Stored) {
            return Ok(None);
        }
        let stored = self.stored(extent);
        let open = || match (stored.encoding(), Compression::in_hadoop(&stored.file.path)) {
            (Encoding::Plain, _) => {
                let (file, range) = input::open_at_records(&stored, self.job.plan.ending())?;
                anyhow::Ok(Some((file, Stored::Plain { bytes: range.end - range.start })))
            }
            (Encoding::Compressed, Some(format)) => {
                Ok(Some((File::open(&stored.file.path)?, Stored::Compressed(format))))
            }
            _ => Ok(None),
        };
        let opened = open().with_context(|| cannot_read(extent))?;
        Ok(opened.map(|(file, stored)| (file, OwnInput::Split(stored))))
    }
}

/// The records of one extent, as the job's input format makes pairs of them.
struct ExtentPairs<'a> {
    job: &'a RunningJob<'a>,
    stored: &'a Extent,
}

impl Input for ExtentPairs<'_> {
    fn each(self, mut visit: impl FnMut(&[u8], Pair) -> Result<()>) -> Result<u64> {
        let plan = self.job.plan;
        let mut scratch = Vec::new();
        if let Format::Xml(marks) = &plan.format {
            let outcome = marks.each_record(self.stored, |record| {
                visit(record, Pair::join(record, b"", &mut scratch))
            })?;
            if outcome.has_unended_record {
                self.job.warn_once(&format!(
                    "{} ends inside a record, which is dropped, as in Hadoop",
                    shown(self.stored.path())
                ));
            }
            return Ok(outcome.records);
        }
        let mut digits = itoa::Buffer::new();
        input::each_record(self.stored, plan.ending(), |offset, record| {
            let pair = match &plan.format {
                Format::KeyValue(cut) => cut.pair(record, &mut scratch),
                _ => Pair::join(digits.format(offset).as_bytes(), record, &mut scratch),
            };
            visit(pair.key(), pair)
        })
    }
}

fn cannot_read(extent: &Extent) -> String {
    format!("cannot read {}", shown(extent.path()))
}
