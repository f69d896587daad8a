//! A Streaming job together with its input, and the smaller jobs that it can shrink to.

use std::fs;
use std::io::Write;
use std::path::Path;

#[derive(Clone, Default, Hash)]
pub struct Job {
    /// Each is an option with its value, if it has one. The generic options come first.
    pub options: Vec<Vec<String>>,
    pub files: Vec<File>,
}

#[derive(Clone, Hash)]
pub struct File {
    /// Its extension tells how it is compressed.
    pub name: String,
    /// Each has its ending, if any.
    pub records: Vec<Vec<u8>>,
}

impl Job {
    pub fn args(&self) -> Vec<String> {
        let places = ["-input", "in/*", "-output", "out"].map(String::from);
        [&self.options.concat()[..], &places].concat()
    }

    pub fn write_input(&self, folder: &Path) {
        let input = folder.join("in");
        fs::create_dir_all(&input).unwrap();
        for file in &self.files {
            fs::write(input.join(&file.name), stored(&file.name, &file.records.concat())).unwrap();
        }
    }

    /// Makes the job smaller for as long as `holds` is true of it. This is delta debugging.
    pub fn shrink(mut self, mut holds: impl FnMut(&Job) -> bool) -> Job {
        self.files = fewest(&self.files, |files| {
            !files.is_empty() && holds(&Job { files: files.to_vec(), ..self.clone() })
        });
        self.options = fewest(&self.options, |options| {
            holds(&Job { options: options.to_vec(), ..self.clone() })
        });
        for index in 0..self.files.len() {
            self.files[index].records = fewest(&self.files[index].records, |records| {
                let mut smaller = self.clone();
                smaller.files[index].records = records.to_vec();
                holds(&smaller)
            });
        }
        self
    }
}

/// Leaves out halves of `items`, then quarters and so on, wherever `holds` is true of the rest.
fn fewest<T: Clone>(items: &[T], mut holds: impl FnMut(&[T]) -> bool) -> Vec<T> {
    let mut kept = items.to_vec();
    let mut count = kept.len().div_ceil(2);
    while count > 0 {
        let mut start = 0;
        while start < kept.len() {
            let mut rest = kept.clone();
            rest.drain(start..kept.len().min(start + count));
            if holds(&rest) {
                kept = rest;
            } else {
                start += count;
            }
        }
        count /= 2;
    }
    kept
}

/// The bytes of a file with this text, compressed as its name says.
pub fn stored(name: &str, text: &[u8]) -> Vec<u8> {
    let mut stored = Vec::new();
    let level = flate2::Compression::default();
    let mut writer: Box<dyn Write> = match name.rsplit('.').next() {
        Some("gz") => Box::new(flate2::write::GzEncoder::new(&mut stored, level)),
        Some("deflate") => Box::new(flate2::write::ZlibEncoder::new(&mut stored, level)),
        Some("bz2") => Box::new(bzip2::write::BzEncoder::new(&mut stored, Default::default())),
        _ => Box::new(&mut stored),
    };
    writer.write_all(text).unwrap();
    // An encoder ends its stream when it is dropped.
    drop(writer);
    stored
}
