//! Gives the language this machine's files.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use anyhow::Result;

use crate::language::{self, Files, Pipeline, Source};

/// Reads and checks the built-in pipeline of this name, or else the file at this path.
pub fn load(name: &str) -> Result<Pipeline> {
    language::load(name, &Disk)
}

/// The text of that pipeline, without its bases and unchecked.
pub fn yaml_of(name: &str) -> Result<String> {
    Ok(Source::open(name, &Disk)?.text)
}

struct Disk;

impl Files for Disk {
    fn open(&self, path: &Path) -> io::Result<Option<Box<dyn Read>>> {
        if !path.exists() {
            return Ok(None);
        }
        Ok(Some(Box::new(File::open(path)?)))
    }
}
