//! The cuts of a sample sort: how many there are, and their file.
//!
//! The file starts with a header. Each further line is a cut, escaped like a text key.
//!
//! ```text
//! tabmill-cuts=1 <types of the key><TAB><number of buckets>
//! ```

use std::io;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use protocol::{Output, split_key};
use record::{key, parse_count};

use crate::shared::side_file;

const VERSION: &[u8] = b"tabmill-cuts=1";

pub struct Cuts {
    /// At least 1.
    pub buckets: u32,
    /// The cuts in order. Slice n holds the items from cut n - 1 to cut n. Each bucket has
    /// equally many slices, unless the sample was empty and so gave no cut at all.
    pub items: Vec<Vec<u8>>,
}

impl Cuts {
    pub fn read(path: &Path, key_types: &str) -> Result<Cuts> {
        let mut buckets = None;
        let mut items = Vec::new();
        let mut scratch = Vec::new();
        side_file::each_line(path, |line| {
            if buckets.is_none() {
                buckets = Some(read_header(line, key_types)?);
            } else {
                // Under Hadoop's default flags, a line that has no tab gains one at its end.
                let (cut, _) = split_key(line);
                items.push(key::to_text(cut, &mut scratch).to_vec());
            }
            Ok(())
        })?;
        let cuts = Cuts { buckets: buckets.unwrap_or(0), items };
        ensure!(cuts.is_valid(), "the cuts in {} are damaged", path.display());
        Ok(cuts)
    }

    fn is_valid(&self) -> bool {
        self.buckets > 0
            && (self.items.is_empty() || self.slices().is_multiple_of(self.buckets as usize))
            && self.items.is_sorted()
    }

    pub fn write(&self, key_types: &[u8], output: &mut Output) -> io::Result<()> {
        output.count(&[VERSION, b" ", key_types].concat(), self.buckets.into())?;
        let mut scratch = Vec::new();
        for item in &self.items {
            output.line(key::from_text(item, &mut scratch))?;
        }
        Ok(())
    }

    pub fn slices(&self) -> usize {
        self.items.len() + 1
    }

    #[inline]
    pub fn bucket_of(&self, slice: usize) -> u32 {
        bucket_of(slice, self.slices(), self.buckets)
    }
}

/// The bucket of one of so many slices, if each bucket has equally many.
#[inline]
pub fn bucket_of(slice: usize, slices: usize, buckets: u32) -> u32 {
    (slice * buckets as usize / slices) as u32
}

/// Checks the first line of a file of cuts, and returns its number of buckets.
fn read_header(line: &[u8], key_types: &str) -> Result<u32> {
    const FOREIGN: &str = "it is not from `mr-partition cuts`";
    let (types, buckets) = split_key(line.strip_prefix(VERSION).context(FOREIGN)?);
    ensure!(
        types.trim_ascii() == key_types.as_bytes(),
        "these cuts are for another key; give the same --by as to `mr-partition sample`"
    );
    let buckets = parse_count(buckets.trim_ascii()).context(FOREIGN)?;
    u32::try_from(buckets).ok().context(FOREIGN)
}
