//! Copies what no engine can read in place: streams, and text in UTF-16.

use std::fs::File;
use std::io::{self, BufWriter, Read, Write};
use std::path::Path;

use anyhow::{Result, anyhow};
use encoding_rs_io::DecodeReaderBytesBuilder;
use host::codec;
use job::{InputFile, Storage};
use protocol::compression::Compression;

pub const STDIN: &str = "-";
const HEAD_BYTES: usize = 4 << 10;

pub fn shown(input: &Path) -> &Path {
    if input == Path::new(STDIN) { Path::new("stdin") } else { input }
}

/// A file's contents, decompressed.
pub fn open(file: &InputFile, storage: Option<&dyn Storage>) -> io::Result<Box<dyn Read + Send>> {
    match file.uri().zip(storage) {
        Some((uri, storage)) => {
            codec::decode(&file.path, storage.open(uri).map_err(io::Error::other)?)
        }
        None if file.path == Path::new(STDIN) => Ok(Box::new(io::stdin())),
        None => codec::open(&file.path),
    }
}

/// Copies a stream, or a file in UTF-16, into `scratch` as UTF-8. Any other file stays as it is.
pub fn stage(file: &InputFile, storage: Option<&dyn Storage>, scratch: &Path) -> Result<InputFile> {
    let name = shown(&file.path);
    let stage = || {
        let mut source = open(file, storage)?;
        let mut head = Vec::with_capacity(HEAD_BYTES);
        source.by_ref().take(HEAD_BYTES as u64).read_to_end(&mut head)?;
        if let Some(format) = Compression::by_content(&head).map(Compression::name) {
            let problem = format!(
                "it is in the {format} format; unpack it, or name it .gz, .bz2 or .zst if it is one of those"
            );
            return Err(io::Error::new(io::ErrorKind::InvalidData, problem));
        }
        // Few clusters have the native library that reads Zstandard.
        let needs_unpacking = storage.is_some()
            && file.uri().is_none()
            && Compression::in_hadoop(name) == Some(Compression::Zstd);
        // Files under /proc claim to be empty.
        if file.is_regular
            && (file.len > 0 || head.is_empty())
            && !is_utf16(&head)
            && !needs_unpacking
        {
            return Ok(file.clone());
        }
        let base = if Compression::in_hadoop(name).is_some() {
            name.file_stem()
        } else {
            name.file_name()
        };
        let path = tempfile::tempdir_in(scratch)?.keep().join(base.unwrap_or_default());
        let mut text =
            DecodeReaderBytesBuilder::new().bom_sniffing(is_utf16(&head)).build(head.chain(source));
        let mut copy = BufWriter::with_capacity(128 << 10, File::create(&path)?);
        let len = io::copy(&mut text, &mut copy)?;
        copy.flush()?;
        io::Result::Ok(InputFile::new(path, len))
    };
    stage().map_err(|error| match protocol::text::room_advice(&error) {
        Some(advice) => {
            anyhow!(
                "cannot copy {} to {}: {error}; {advice}, or name another folder with --tmp",
                name.display(),
                scratch.display()
            )
        }
        None => anyhow!("cannot read {}: {error}", name.display()),
    })
}

/// The mark alone could be two stray bytes. In UTF-16 each space or line break also has a zero.
fn is_utf16(head: &[u8]) -> bool {
    matches!(head, [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..]) && head.contains(&0)
}
