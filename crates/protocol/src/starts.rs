//! Places in a file at which a record is known to start, although not every line starts one.
//!
//! A `let` command prints them, and the local engine may then cut the file there. See
//! docs/pipelines.md.

use std::fs::Metadata;
use std::os::unix::fs::MetadataExt;

/// The name under which they are printed, and the property that takes them to the engine.
pub const NAME: &str = "tabmill.starts";

/// The word `DEVICE:INODE:OFFSET,...` for a file. Unlike a path, it needs no escapes.
pub fn word(file: &Metadata, offsets: &[u64]) -> String {
    let offsets: Vec<String> = offsets.iter().map(u64::to_string).collect();
    identity(file) + &offsets.join(",")
}

/// The offsets that some `words`, parted by spaces, give for a file. They ascend, and lie inside it.
pub fn of(file: &Metadata, words: &str) -> Vec<u64> {
    let identity = identity(file);
    let lists = words.split(' ').filter_map(|word| word.strip_prefix(&identity));
    let listed = lists.flat_map(|list| list.split(',')).filter_map(|offset| offset.parse().ok());
    let mut offsets: Vec<u64> = listed.filter(|offset| (1..file.len()).contains(offset)).collect();
    offsets.sort_unstable();
    offsets
}

fn identity(file: &Metadata) -> String {
    format!("{}:{}:", file.dev(), file.ino())
}
