//! Gives the language this machine's files.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use anyhow::Result;

use crate::language::{self, Files, Pipeline, Source};

/// Pipelines that run each other this deep are likely to do so in a cycle.
const MAX_DEPTH: usize = 16;

/// Reads and checks the built-in pipeline of this name, or else the file at this path.
pub fn load(name: &str) -> Result<Pipeline> {
    load_within(name, MAX_DEPTH)
}

/// A pipeline that ends by running another takes that one's flags about the result too.
fn load_within(name: &str, depth: usize) -> Result<Pipeline> {
    let mut pipeline = language::load(name, &Disk)?;
    // A step that cannot be loaded is reported when it is inlined, if it is not skipped then.
    if let Some(step) = pipeline.printing_step()
        && let Some(depth) = depth.checked_sub(1)
        && let Ok(called) = load_within(&step.pipeline, depth)
    {
        pipeline.inherit_result_params(called);
    }
    Ok(pipeline)
}

/// Checks a pipeline that is in no file. Its paths start from the current folder.
pub fn load_text(name: &str, text: &str) -> Result<Pipeline> {
    language::load(name, &OneText(text))
}

/// The text of that pipeline, without its bases and unchecked.
pub fn yaml_of(name: &str) -> Result<String> {
    Ok(Source::open(name, &Disk)?.text)
}

/// Has this text under any name.
struct OneText<'a>(&'a str);

impl Files for OneText<'_> {
    fn open(&self, _: &Path) -> io::Result<Option<Box<dyn Read>>> {
        Ok(Some(Box::new(io::Cursor::new(self.0.to_owned()))))
    }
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
