//! The part of a job's input that a trial reads. Files keep their names, since tasks may go by them.

use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, Result};
use host::codec;
use job::InputFile;
use protocol::compression::Compression;

pub const SAMPLE_FILES: usize = 8;
/// Of each file.
pub const SAMPLE_BYTES: usize = 1 << 20;
/// Starts the name of the folder that a trial's jobs write in. What they wrote is never cut again.
pub const TRIAL_FOLDER: &str = "tabmill-trial-";

fn is_earlier_output(path: &Path) -> bool {
    path.iter().any(|name| name.as_encoded_bytes().starts_with(TRIAL_FOLDER.as_bytes()))
}

/// Some files from all over the list, each as long as its [`head`], and whether anything was left out.
pub fn sample(files: Vec<InputFile>) -> Result<(Vec<InputFile>, bool)> {
    let (mut sampled, files): (Vec<_>, Vec<_>) =
        files.into_iter().partition(|file| is_earlier_output(&file.path));
    let count = files.len();
    let mut is_cut = count > SAMPLE_FILES;
    for index in 0..count.min(SAMPLE_FILES) {
        let file = &files
            [if count > SAMPLE_FILES { index * (count - 1) / (SAMPLE_FILES - 1) } else { index }];
        let (text, is_whole) =
            head(&file.path).with_context(|| format!("cannot read {}", file.path.display()))?;
        is_cut |= !is_whole;
        let len =
            if Compression::in_hadoop(&file.path).is_some() { file.len } else { text.len() as u64 };
        sampled.push(InputFile { len, ..file.clone() });
    }
    Ok((sampled, is_cut))
}

/// The first lines of a file's text, ending outside quotes if that can be, and whether they are all.
pub fn head(path: &Path) -> io::Result<(Vec<u8>, bool)> {
    let (mut text, mut source) = (Vec::new(), codec::open(path)?);
    let mut wanted = if is_earlier_output(path) { usize::MAX } else { SAMPLE_BYTES };
    while (&mut source).take(wanted as u64).read_to_end(&mut text)? == wanted
        && text.len() < protocol::MAX_LINE_BYTES
    {
        let mut is_quoted = false;
        let ends = text.iter().enumerate().filter(|&(_, &byte)| {
            is_quoted ^= byte == b'"';
            byte == b'\n' && !is_quoted
        });
        let end = ends.last().map(|(at, _)| at + 1).filter(|&end| end > text.len() / 2);
        if let Some(end) = end.or(protocol::whole_lines(&text)) {
            text.truncate(end);
            return Ok((text, false));
        }
        wanted = text.len();
    }
    Ok((text, true))
}
