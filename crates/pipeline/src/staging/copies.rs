//! Makes the links and the copies that engines read in place of the user's files.

use std::fs::File;
use std::io::{self, BufWriter, Read, Write};
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use anyhow::{Error, anyhow};
use encoding_rs_io::DecodeReaderBytesBuilder;
use job::{InputFile, Stream};
use protocol::BOM;
use protocol::compression::Compression;

use super::text::{self, Text};

const COPY_BUFFER_BYTES: usize = 128 << 10;

/// File systems allow 255 bytes for a name. This leaves room for an extension.
const MAX_STEM_BYTES: usize = 245;

/// A link to a local file, under a name from which an engine can tell its format.
pub fn link(
    file: &InputFile,
    format: Option<Compression>,
    scratch: &Path,
) -> io::Result<InputFile> {
    let mut path = new_path(&file.path, scratch)?;
    if let Some(format) = format {
        path.add_extension(format.extension());
    }
    symlink(std::path::absolute(&file.path)?, &path)?;
    // The link keeps the file's size and inode, by which a change during the run is noticed.
    Ok(InputFile { path, ..file.clone() })
}

/// Writes the text of a file, uncompressed. UTF-16 becomes UTF-8.
///
/// It stops after `limit` bytes. If the text has as many, what may follow them is returned too.
pub fn copy(
    file: &InputFile,
    text: Text,
    scratch: &Path,
    limit: u64,
) -> io::Result<(InputFile, Option<Stream>)> {
    let path = new_path(text::shown(&file.path), scratch)?;
    let mut contents: Stream = if text.is_utf16() {
        // Engines drop the mark. It tells a probe that a declared encoding no longer applies.
        Box::new(BOM.chain(DecodeReaderBytesBuilder::new().build(text.into_reader())))
    } else {
        Box::new(text.into_reader())
    };
    let len = append(contents.by_ref().take(limit), File::create(&path)?)?;
    Ok((InputFile::new(path, len), (len == limit).then_some(contents)))
}

/// Writes all of `text` to the file, and returns its length.
pub fn append(mut text: impl Read, file: File) -> io::Result<u64> {
    let mut file = BufWriter::with_capacity(COPY_BUFFER_BYTES, file);
    let len = io::copy(&mut text, &mut file)?;
    file.flush()?;
    Ok(len)
}

/// A path in a new folder. It has the name of `original`, less all that says it is compressed.
fn new_path(original: &Path, scratch: &Path) -> io::Result<PathBuf> {
    let mut name = original;
    while Compression::by_name_in_any_case(name).is_some() {
        name = Path::new(name.file_stem().unwrap_or_default());
    }
    let stem = name.file_name().filter(|stem| stem.len() <= MAX_STEM_BYTES);
    Ok(tempfile::tempdir_in(scratch)?.keep().join(stem.unwrap_or("input".as_ref())))
}

/// The message for an error in reading the user's `file`, or in copying it to `scratch`.
pub fn explain(file: &InputFile, error: &io::Error, scratch: &Path) -> Error {
    let name = text::shown(&file.path).display();
    match protocol::text::room_advice(error) {
        Some(advice) => anyhow!(
            "cannot copy {name} to {}: {error}; {advice}, or name another folder with --tmp",
            scratch.display()
        ),
        None => anyhow!("cannot read {name}: {error}"),
    }
}
