//! The records of a split, as a mapper's input.

use anyhow::{Context, Result, bail};
use protocol::capabilities::Capability;

use super::feed::MapperPipe;
use super::running_job::RunningJob;
use super::stage::{Feed, write_pairs};
use crate::input::{self, Format, Slice, Storage};
use crate::names::shown;
use crate::process::Stdin;
use crate::streaming::{Input, Join, Pair, PairExt};

/// The input of one map task. It can be read any number of times.
#[derive(Clone, Copy)]
pub struct SplitInput<'a> {
    job: &'a RunningJob<'a>,
    slices: &'a [Slice],
}

impl<'a> SplitInput<'a> {
    pub fn new(job: &'a RunningJob<'a>, task_number: usize) -> SplitInput<'a> {
        SplitInput { job, slices: &job.splits[task_number].slices }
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
        for slice in self.slices {
            let count = self.count_records(slice)?;
            if record >= count {
                record -= count;
                continue;
            }
            let mut line = record + 1;
            if !slice.starts_file() {
                line += self.count_records(&Slice::new(&slice.file, 0..slice.range.start))?;
            }
            return Ok(format!("{}, line {line}", shown(&slice.file.path)));
        }
        bail!("the input has changed")
    }

    fn count_records(&self, slice: &Slice) -> Result<u64> {
        input::each_record(&self.stored(slice), self.job.plan.ending(), |_, _| Ok(()))
    }

    /// The bytes to read for a slice. They are its own, unless the hooks have a stand-in.
    fn stored(&self, slice: &Slice) -> Slice {
        match self.job.hooks.stand_in(&slice.file) {
            Some(stand_in) => slice.same_share_of(stand_in),
            None => slice.clone(),
        }
    }

    fn pairs(&self, stored: &'a Slice) -> SlicePairs<'a> {
        SlicePairs { job: self.job, stored }
    }

    fn feed_slice(&self, slice: &Slice, join: &Join, pipe: &mut MapperPipe) -> Result<u64> {
        let plan = self.job.plan;
        let stored = self.stored(slice);
        if !plan.maps_plain_lines() || stored.storage() == Storage::Bzip2Blocks {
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
        for slice in self.slices {
            let stored = self.stored(slice);
            count += self.pairs(&stored).each(&mut visit).with_context(|| cannot_read(slice))?;
        }
        Ok(count)
    }
}

impl Feed for SplitInput<'_> {
    fn feed(self, join: &Join, stdin: &mut Stdin) -> Result<u64> {
        let mut pipe = MapperPipe::new(stdin, self.job.capabilities);
        let mut count = 0;
        for (index, slice) in self.slices.iter().enumerate() {
            // Any other slice goes on where the one before it ended.
            if index == 0 || slice.starts_file() {
                pipe.begin_file(slice)?;
            }
            count += self.feed_slice(slice, join, &mut pipe).with_context(|| cannot_read(slice))?;
        }
        Ok(count)
    }
}

/// The records of one slice, as the job's input format makes pairs of them.
struct SlicePairs<'a> {
    job: &'a RunningJob<'a>,
    stored: &'a Slice,
}

impl Input for SlicePairs<'_> {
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

fn cannot_read(slice: &Slice) -> String {
    format!("cannot read {}", shown(&slice.file.path))
}
