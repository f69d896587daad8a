//! Opens a file as text. A compressed file is either decoded or refused, never passed on as it is.

use std::io::{self, Read};
use std::path::Path;

use host::codec;
use job::{InputFile, Storage};
use protocol::compression::Compression;

/// The INPUT that stands for stdin.
pub const STDIN: &str = "-";

/// How much of a text is looked at to tell its format and its encoding.
const HEAD_BYTES: usize = 4 << 10;

/// What messages call an input.
pub fn shown(input: &Path) -> &Path {
    if input == STDIN { Path::new("stdin") } else { input }
}

/// The contents of a file, decompressed. Their start has been read and is no compressed format.
pub struct Text {
    head: Vec<u8>,
    rest: Box<dyn Read + Send>,
}

impl Text {
    pub fn open(file: &InputFile, storage: Option<&dyn Storage>) -> io::Result<Text> {
        // The formats that Hadoop lacks all show in the first bytes, so `words.Z` may well be text.
        if Compression::in_hadoop(&file.path).is_some() {
            refuse_by_name(&file.path)?;
        }
        let mut rest = match (file.uri(), storage) {
            (Some(uri), Some(storage)) => {
                codec::decode(&file.path, storage.open(uri).map_err(io::Error::other)?)?
            }
            _ if file.path == Path::new(STDIN) => Box::new(io::stdin()),
            _ => codec::open(&file.path)?,
        };
        let mut head = Vec::with_capacity(HEAD_BYTES);
        rest.by_ref().take(HEAD_BYTES as u64).read_to_end(&mut head)?;
        match Compression::by_content(&head) {
            Some(format) => Err(not_text(format)),
            None => Ok(Text { head, rest }),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.head.is_empty()
    }

    /// A byte order mark alone could be two stray bytes, so this also looks for the zero byte that
    /// each space and line break has in UTF-16.
    pub fn is_utf16(&self) -> bool {
        matches!(self.head[..], [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..]) && self.head.contains(&0)
    }

    /// All of the text, from its first byte.
    pub fn into_reader(self) -> impl Read {
        io::Cursor::new(self.head).chain(self.rest)
    }
}

/// Refuses a file whose extension names a format that we cannot decode.
pub fn refuse_by_name(path: &Path) -> io::Result<()> {
    match Compression::by_name(path) {
        Some(format) if codec::is_supported(format) => Ok(()),
        Some(format) if Compression::in_hadoop(path).is_some() => Err(codec::unsupported(format)),
        Some(format) => Err(not_text(format)),
        None => Ok(()),
    }
}

fn not_text(format: Compression) -> io::Error {
    let problem = format!(
        "it is in the {} format; unpack it, or name it .gz, .bz2 or .zst if it is one of those",
        format.name()
    );
    io::Error::new(io::ErrorKind::InvalidData, problem)
}
