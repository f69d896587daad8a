//! Picks the compressed files to unpack once, where several jobs would each unpack them anew.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use job::InputFile;
use protocol::compression::Compression;

/// Fewer compressed bytes than this are unpacked again in no time to speak of.
const MIN_BYTES: u64 = 4 << 20;

/// Logs shrink to as little as a twentieth, and a sort's own files take as much again as its text.
const FREE_BYTES_PER_BYTE: u64 = 64;

/// The paths of those `files` that are best unpacked into `scratch` before any job reads them.
///
/// There are none if they might fill its disk, since the tasks can always unpack them as they go.
pub fn worth_unpacking(files: Vec<&InputFile>, scratch: &Path) -> HashSet<PathBuf> {
    let packed: Vec<&InputFile> = files.into_iter().filter(|file| takes_one_task(file)).collect();
    let bytes: u64 = packed.iter().map(|file| file.len).sum();
    let free_bytes = rustix::fs::statvfs(scratch).map_or(0, |disk| disk.f_bavail * disk.f_frsize);
    if bytes < MIN_BYTES || bytes > free_bytes / FREE_BYTES_PER_BYTE {
        return HashSet::new();
    }
    packed.iter().map(|file| file.path.clone()).collect()
}

/// Many tasks can unpack one bzip2 file side by side, which beats one thread that does it once.
fn takes_one_task(file: &InputFile) -> bool {
    Compression::by_name_in_any_case(&file.path).is_some_and(|format| format != Compression::Bzip2)
}
