//! Lists a job's files and cuts them into splits, by Hadoop's arithmetic.

use std::fmt;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, ensure};
use job::properties::{LOCAL_BLOCK_SIZE, MAPPERS, MIN_SPLIT_SIZE, RECURSIVE};
use job::{Codec, InputFile, Job, glob, list_files, paths};

use crate::plan::Plan;

const DEFAULT_BLOCK_BYTES: u64 = 32 << 20;

/// Some bytes of a stored file. They stand for the lines that start just after one of them, and
/// for the file's first line if they include its first byte.
#[derive(Clone)]
pub struct Slice {
    pub file: Arc<InputFile>,
    pub range: Range<u64>,
}

/// The input of one map task. It has at least one slice.
pub struct Split {
    pub slices: Vec<Slice>,
}

impl Split {
    pub fn len(&self) -> u64 {
        self.slices.iter().map(|slice| slice.range.end - slice.range.start).sum()
    }
}

impl fmt::Display for Split {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Slice { file, range } = &self.slices[0];
        write!(f, "{}, bytes {}-{}", file.path.display(), range.start, range.end)?;
        match self.slices.len() - 1 {
            0 => Ok(()),
            more => write!(f, ", and {more} more"),
        }
    }
}

/// The splits, in the order of the input.
pub fn splits(plan: &Plan) -> Result<Vec<Split>> {
    let (files, properties) = (files(plan.job)?, &plan.job.properties);
    let total: u64 = files.iter().map(|file| file.len).sum();
    let goal = total / properties.parsed(MAPPERS)?.unwrap_or(1).max(1);
    let block = properties.parsed(LOCAL_BLOCK_SIZE)?.unwrap_or(DEFAULT_BLOCK_BYTES);
    let size = goal.min(block).max(properties.parsed(MIN_SPLIT_SIZE)?.unwrap_or(1)).max(1);
    let files = files.into_iter().map(Arc::new);
    Ok(if plan.hints.packed_input {
        pack(files, size)
    } else {
        files.flat_map(|file| cut(file, size)).collect()
    })
}

fn files(job: &Job) -> Result<Vec<InputFile>> {
    let recursive = job.properties.flag(RECURSIVE).unwrap_or(false);
    let on_subfolder = |folder: &Path| {
        ensure!(
            recursive,
            "the input holds the folder {}; set {RECURSIVE}=true to read it",
            folder.display()
        );
        Ok(())
    };
    let mut files = Vec::new();
    for pattern in job.inputs.iter().flat_map(|list| paths::split_list(list)) {
        let mut found = glob::matches(pattern)?;
        found.retain(|path| !paths::is_hidden(path));
        ensure!(!found.is_empty(), "the input {pattern} does not exist");
        for path in found {
            files.extend(list_files(&std::path::absolute(path)?, &on_subfolder)?);
        }
    }
    Ok(files)
}

/// Whether `rest` is worth more than one split: Hadoop lets the last one run over by a tenth.
fn can_cut(file: &InputFile, rest: u64, size: u64) -> bool {
    rest as f64 / size as f64 > 1.1 && Codec::of(&file.path).is_none()
}

fn cut(file: Arc<InputFile>, size: u64) -> Vec<Split> {
    let split = |range| Split { slices: vec![Slice { file: Arc::clone(&file), range }] };
    let (mut splits, mut start) = (Vec::new(), 0);
    while can_cut(&file, file.len - start, size) {
        splits.push(split(start..start + size));
        start += size;
    }
    splits.push(split(start..file.len));
    splits
}

/// Fills each split up to `size`, from as many files as that takes.
fn pack(files: impl Iterator<Item = Arc<InputFile>>, size: u64) -> Vec<Split> {
    let (mut splits, mut slices, mut filled) = (Vec::new(), Vec::new(), 0);
    for file in files {
        let mut start = 0;
        loop {
            let rest = file.len - start;
            let len = if can_cut(&file, filled + rest, size) { size - filled } else { rest };
            slices.push(Slice { file: Arc::clone(&file), range: start..start + len });
            (start, filled) = (start + len, filled + len);
            if filled >= size {
                splits.push(Split { slices: std::mem::take(&mut slices) });
                filled = 0;
            }
            if start == file.len {
                break;
            }
        }
    }
    splits.extend((!slices.is_empty()).then_some(Split { slices }));
    splits
}
