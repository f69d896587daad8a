//! The files that the flags of a Streaming job name, as the parser of those flags sees them.

use std::fs::{self, File};
use std::io::Read;

use anyhow::{Result, ensure};
use encoding_rs_io::DecodeReaderBytesBuilder;

/// A dump of every property that Hadoop has takes a quarter of this.
const MAX_CONFIGURATION_BYTES: usize = 1 << 20;

/// The file system of this machine.
pub struct LocalFiles;

impl job::flags::Files for LocalFiles {
    fn read_configuration(&self, path: &str) -> Result<String> {
        let decoder = DecodeReaderBytesBuilder::new().strip_bom(true).build(File::open(path)?);
        let mut text = String::new();
        decoder.take(MAX_CONFIGURATION_BYTES as u64 + 1).read_to_string(&mut text)?;
        ensure!(
            text.len() <= MAX_CONFIGURATION_BYTES,
            "it is larger than the limit of {} MiB",
            MAX_CONFIGURATION_BYTES >> 20
        );
        Ok(text)
    }

    fn are_same(&self, first: &str, second: &str) -> bool {
        let Ok(first) = fs::canonicalize(first) else { return false };
        fs::canonicalize(second).is_ok_and(|second| first == second)
    }
}
