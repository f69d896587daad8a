//! The part of the input that every trial reads: small inputs whole, and the start of large ones.
//!
//! The files keep their names, since a mapper may go by them. An uncompressed one is read where it
//! lies, only not to its end. The head of a compressed one is unpacked into a substitute.

mod head;
mod shares;

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock};

use anyhow::{Context, Result};
use job::InputFile;
use local::shown;
use protocol::compression::Compression;
use protocol::text::human_size;
use tempfile::TempDir;

use self::head::Head;
use self::shares::Share;

/// The size of a compressed file's text is only a guess. One that is to stay whole is cut after all
/// if its text is longer than both this and the sample's size.
const MAX_UNPACKED_BYTES: u64 = 64 << 20;

pub struct Sample {
    /// How many bytes of text are taken of each large input.
    size: u64,
    /// Holds the substitutes.
    folder: TempDir,
    /// For each of the user's files. What a job writes is not among them, and so is never cut.
    shares: OnceLock<HashMap<PathBuf, Share>>,
    /// What to read for each of those files, once a job has asked for it.
    taken: Mutex<HashMap<PathBuf, InputFile>>,
    is_cut: AtomicBool,
}

impl Sample {
    pub fn new(scratch: &Path, size: u64) -> io::Result<Sample> {
        Ok(Sample {
            size,
            folder: TempDir::with_prefix_in("sample-", scratch)?,
            shares: OnceLock::new(),
            taken: Mutex::default(),
            is_cut: AtomicBool::new(false),
        })
    }

    /// Whether [`Self::draw`] has left anything out.
    pub fn is_cut(&self) -> bool {
        self.is_cut.load(Relaxed)
    }

    /// Words that follow "on".
    pub fn description(&self) -> String {
        if self.is_cut() {
            format!("the first {} of each large input", human_size(self.size))
        } else {
            "the whole input".to_owned()
        }
    }

    /// Decides how much to take of all the user's files. Only the first call counts.
    pub fn allot(&self, files: &[InputFile]) -> &HashMap<PathBuf, Share> {
        self.shares.get_or_init(|| shares::of_files(files, self.size))
    }

    /// Those of a job's files that are in the sample, each with the length to which it is read.
    pub fn draw(&self, listed: Vec<InputFile>) -> Result<Vec<InputFile>> {
        let shares = self.allot(&listed);
        let mut drawn = Vec::new();
        for file in &listed {
            match shares.get(&file.path) {
                None => drawn.push(file.clone()),
                Some(Share::Whole) => drawn.push(self.whole(file)?),
                Some(&Share::Head(bytes)) => drawn.push(self.head_of(file, bytes)?),
                Some(Share::Nothing) => self.is_cut.store(true, Relaxed),
            }
        }
        // This job reads only a few files of what was taken for one input.
        if let (true, Some(first)) = (drawn.is_empty(), listed.first()) {
            drawn.push(self.head_of(first, self.size)?);
        }
        Ok(drawn)
    }

    /// The text to read in place of a compressed file of the sample.
    pub fn unpacked_head(&self, file: &InputFile) -> Option<InputFile> {
        let taken = self.taken.lock().unwrap();
        taken.get(&file.path).filter(|head| head.path != file.path).cloned()
    }

    /// All that a job reads of these files, which [`Self::draw`] has returned.
    pub fn text_of(&self, drawn: &[InputFile]) -> io::Result<Vec<u8>> {
        let mut text = Vec::new();
        for file in drawn {
            let file = self.unpacked_head(file).unwrap_or_else(|| file.clone());
            File::open(&file.path)?.take(file.len).read_to_end(&mut text)?;
        }
        Ok(text)
    }

    fn whole(&self, file: &InputFile) -> Result<InputFile> {
        match Compression::in_hadoop(&file.path) {
            Some(_) => self.head_of(file, self.size.max(MAX_UNPACKED_BYTES)),
            None => Ok(file.clone()),
        }
    }

    fn head_of(&self, file: &InputFile, bytes: u64) -> Result<InputFile> {
        let is_compressed = Compression::in_hadoop(&file.path).is_some();
        let mut taken = self.taken.lock().unwrap();
        if !taken.contains_key(&file.path) {
            let head = Head::read(&file.path, bytes)
                .with_context(|| format!("cannot read {}", shown(&file.path)))?;
            self.is_cut.fetch_or(!head.is_whole_file, Relaxed);
            let len = head.text.len() as u64;
            let mut to_read = InputFile { len, ..file.clone() };
            if is_compressed {
                let path = self.folder.path().join(taken.len().to_string());
                fs::write(&path, head.text)
                    .with_context(|| format!("cannot write {}", shown(&path)))?;
                to_read = InputFile::new(path, len);
            }
            taken.insert(file.path.clone(), to_read);
        }
        Ok(if is_compressed { file.clone() } else { taken[&file.path].clone() })
    }
}
