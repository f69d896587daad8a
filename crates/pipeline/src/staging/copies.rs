//! Makes the links and the copies that engines read in place of the user's files.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use encoding_rs_io::DecodeReaderBytesBuilder;
use job::InputFile;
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
pub fn copy(file: &InputFile, text: Text, scratch: &Path) -> io::Result<InputFile> {
    let path = new_path(text::shown(&file.path), scratch)?;
    let mut copy = BufWriter::with_capacity(COPY_BUFFER_BYTES, File::create(&path)?);
    if text.is_utf16() {
        // Engines drop the mark. It tells a probe that a declared encoding no longer applies.
        copy.write_all(BOM)?;
        io::copy(&mut DecodeReaderBytesBuilder::new().build(text.into_reader()), &mut copy)?;
    } else {
        io::copy(&mut text.into_reader(), &mut copy)?;
    }
    let len = copy.into_inner()?.metadata()?.len();
    Ok(InputFile::new(path, len))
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
