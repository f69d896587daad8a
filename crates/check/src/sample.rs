//! The part of a job's input that a trial reads: the first lines of a few files.
//!
//! The files keep their names, since a mapper may go by them. An uncompressed one is read where it
//! lies, only not to its end. The head of a compressed one is unpacked into a substitute.

use std::collections::HashMap;
use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use anyhow::{Context, Result};
use host::codec;
use job::InputFile;
use local::shown;
use protocol::compression::Compression;
use protocol::text::human_size;
use tempfile::TempDir;

const MAX_FILES: usize = 8;
/// How much text is taken of each file, unless its first line is longer.
const HEAD_BYTES: usize = 1 << 20;

/// Starts the name of the folder that a trial's jobs write in. What they wrote comes from a sample
/// already, so it is never cut again.
pub const OUTPUT_PREFIX: &str = "tabmill-trial-";

/// The sample in words, for an input that is larger.
pub fn description() -> String {
    format!("the first {} of up to {MAX_FILES} files", human_size(HEAD_BYTES as u64))
}

/// The sample of one job.
pub struct Sample {
    /// Holds the substitutes.
    folder: TempDir,
    /// The substitute of each compressed file, by that file's path.
    substitutes: Mutex<HashMap<PathBuf, InputFile>>,
    is_cut: AtomicBool,
}

impl Sample {
    pub fn new(scratch: &Path) -> io::Result<Sample> {
        let folder = TempDir::with_prefix_in("sample-", scratch)?;
        Ok(Sample { folder, substitutes: Mutex::default(), is_cut: AtomicBool::new(false) })
    }

    /// Whether [`Self::draw`] has left anything out.
    pub fn is_cut(&self) -> bool {
        self.is_cut.load(Relaxed)
    }

    /// The files of the sample, each with the length to which it is read.
    pub fn draw(&self, listed: Vec<InputFile>) -> Result<Vec<InputFile>> {
        let (mut sample, of_user): (Vec<_>, Vec<_>) =
            listed.into_iter().partition(|file| is_earlier_output(&file.path));
        self.is_cut.fetch_or(of_user.len() > MAX_FILES, Relaxed);
        for file in evenly_spread(&of_user) {
            sample.push(self.head_of(file)?);
        }
        Ok(sample)
    }

    /// The text to read in place of a compressed file of the sample.
    pub fn unpacked_head(&self, file: &InputFile) -> Option<InputFile> {
        self.substitutes.lock().unwrap().get(&file.path).cloned()
    }

    fn head_of(&self, file: &InputFile) -> Result<InputFile> {
        let head =
            Head::read(&file.path).with_context(|| format!("cannot read {}", shown(&file.path)))?;
        self.is_cut.fetch_or(!head.is_whole_file, Relaxed);
        let len = head.text.len() as u64;
        if Compression::in_hadoop(&file.path).is_none() {
            return Ok(InputFile { len, ..file.clone() });
        }
        let mut substitutes = self.substitutes.lock().unwrap();
        if !substitutes.contains_key(&file.path) {
            let path = self.folder.path().join(substitutes.len().to_string());
            fs::write(&path, head.text)
                .with_context(|| format!("cannot write {}", shown(&path)))?;
            substitutes.insert(file.path.clone(), InputFile::new(path, len));
        }
        Ok(file.clone())
    }
}

fn is_earlier_output(path: &Path) -> bool {
    path.iter().any(|name| name.as_encoded_bytes().starts_with(OUTPUT_PREFIX.as_bytes()))
}

/// At most [`MAX_FILES`] files from all over the list, with its first and its last among them.
fn evenly_spread(files: &[InputFile]) -> Vec<&InputFile> {
    if files.len() <= MAX_FILES {
        return files.iter().collect();
    }
    (0..MAX_FILES).map(|index| &files[index * (files.len() - 1) / (MAX_FILES - 1)]).collect()
}

/// The first lines of a file's text.
struct Head {
    text: Vec<u8>,
    is_whole_file: bool,
}

impl Head {
    fn read(path: &Path) -> io::Result<Head> {
        let mut source = codec::open(path)?;
        let mut text = Vec::new();
        // The text doubles until it holds a whole line.
        loop {
            let wanted = text.len().max(HEAD_BYTES);
            let count = (&mut source).take(wanted as u64).read_to_end(&mut text)?;
            // A line beyond the limit is left for the job to refuse.
            if count < wanted || text.len() >= protocol::MAX_LINE_BYTES {
                return Ok(Head { text, is_whole_file: true });
            }
            if let Some(end) = end_outside_quotes(&text).or(protocol::whole_lines(&text)) {
                text.truncate(end);
                return Ok(Head { text, is_whole_file: false });
            }
        }
    }
}

/// The end of the last line that does not end inside double quotes, so that no CSV field is cut.
/// `None` if that would lose half of the text, as a stray quote in prose could make it.
fn end_outside_quotes(text: &[u8]) -> Option<usize> {
    let mut is_quoted = false;
    let mut end = 0;
    for (offset, &byte) in text.iter().enumerate() {
        match byte {
            b'"' => is_quoted = !is_quoted,
            b'\n' if !is_quoted => end = offset + 1,
            _ => {}
        }
    }
    if end > text.len() / 2 { Some(end) } else { None }
}
