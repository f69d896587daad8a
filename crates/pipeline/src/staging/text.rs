//! Opens a file as text. A compressed file is either decoded or refused, never passed on as it is.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use decompress::Unpacked;
use job::{InputFile, Storage};
use protocol::compression::Compression;

/// The INPUT that stands for stdin.
pub const STDIN: &str = "-";

/// What messages call an input.
pub fn shown(input: &Path) -> &Path {
    if input == STDIN { Path::new("stdin") } else { input }
}

/// Stdin, with more room if it is a pipe. Its writer then goes on while we are busy.
fn wide_stdin() -> io::Stdin {
    #[cfg(target_os = "linux")]
    let _ = rustix::pipe::fcntl_setpipe_size(io::stdin(), 1 << 20);
    io::stdin()
}

/// The contents of a file, decompressed. Their start has been read and is no compressed format.
pub struct Text(Unpacked);

impl Text {
    pub fn open(file: &InputFile, storage: Option<&dyn Storage>) -> io::Result<Text> {
        let stored: Box<dyn Read + Send> = match (file.uri(), storage) {
            (Some(uri), Some(storage)) => storage.open(uri).map_err(io::Error::other)?,
            _ if file.path == Path::new(STDIN) => Box::new(wide_stdin()),
            _ => Box::new(File::open(&file.path)?),
        };
        Unpacked::open(&file.path, stored).map(Text)
    }

    /// As [`Text::open`], but Hadoop decodes a file for which only it has the codec.
    pub fn open_with_any_codec(
        file: &InputFile,
        storage: Option<&dyn Storage>,
    ) -> io::Result<Text> {
        match (Text::open(file, storage), storage) {
            (Err(error), Some(storage)) if error.kind() == io::ErrorKind::Unsupported => {
                let decoded = storage.open_decoded(&file.path).map_err(io::Error::other)?;
                Unpacked::open(&file.path.with_extension(""), decoded).map(Text)
            }
            (opened, _) => opened,
        }
    }

    /// The formats in which the file is compressed, from the outermost.
    pub fn layers(&self) -> &[Compression] {
        self.0.layers()
    }

    pub fn is_empty(&self) -> bool {
        self.0.head().is_empty()
    }

    /// A byte order mark alone could be two stray bytes, so this also looks for the zero byte that
    /// each space and line break has in UTF-16.
    pub fn is_utf16(&self) -> bool {
        let head = self.0.head();
        matches!(head, [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..]) && head.contains(&0)
    }

    /// Whether it has a zero byte near its start, and so is unlikely to be made of lines.
    pub fn is_binary(&self) -> bool {
        self.0.head().contains(&0) && !self.is_utf16()
    }

    /// All of the text, from its first byte.
    pub fn into_reader(self) -> impl Read + Send {
        self.0
    }
}
