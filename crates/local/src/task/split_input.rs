//! The records of a split, as a mapper's input.

use anyhow::{Context, Result, bail};
use protocol::capabilities::Capability;

use super::feed::MapperPipe;
use super::running_job::RunningJob;
use super::stage::{Feed, write_pairs};
use crate::input::{self, Encoding, Extent, Format};
use crate::names::shown;
use crate::process::Stdin;
use crate::streaming::{Input, Join, Pair, PairExt};

/// The input of one map task. It can be read any number of times.
#[derive(Clone, Copy)]
pub struct SplitInput<'a> {
    job: &'a RunningJob<'a>,
    extents: &'a [Extent],
}

impl<'a> SplitInput<'a> {
    pub fn new(job: &'a RunningJob<'a>, task_number: usize) -> SplitInput<'a> {
        SplitInput { job, extents: &job.splits[task_number].extents }
    }

    /// The record that one of this input's pairs was made of.
    pub fn text<'p>(&self, pair: &Pair<'p>) -> &'p [u8] {
        match self.job.plan.format {
            Format::KeyValue(_) => pair.bytes,
            _ => pair.value().unwrap_or_default(),
        }
    }

    /// The file and the line of a record, which is counted from 0 within the split.
    pub fn locate(&self, mut record: u64) -> Result<String> {
        for extent in self.extents {
            let count = self.count_records(extent)?;
            if record >= count {
                record -= count;
                continue;
            }
            let mut line = record + 1;
            if !extent.starts_file() {
                line += self.count_records(&Extent::new(&extent.file, 0..extent.range.start))?;
            }
            return Ok(format!("{}, line {line}", shown(&extent.file.path)));
        }
        bail!("the input has changed")
    }

    fn count_records(&self, extent: &Extent) -> Result<u64> {
        input::each_record(&self.stored(extent), self.job.plan.ending(), |_, _| Ok(()))
    }

    /// The bytes to read for an extent. They are its own, unless the hooks have a stand-in.
    fn stored(&self, extent: &Extent) -> Extent {
        match self.job.hooks.stand_in(&extent.file) {
            Some(stand_in) => extent.same_share_of(stand_in),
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
        for extent in self.extents {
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
        for (index, extent) in self.extents.iter().enumerate() {
            // Any other extent goes on where the one before it ended.
            if index == 0 || extent.starts_file() {
                pipe.begin_file(extent)?;
            }
            count +=
                self.feed_extent(extent, join, &mut pipe).with_context(|| cannot_read(extent))?;
        }
        Ok(count)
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
    format!("cannot read {}", shown(&extent.file.path))
}
