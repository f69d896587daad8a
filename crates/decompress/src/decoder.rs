//! The decoder of each format. Each reads all the streams of a file, and fails if one is not whole.

use std::io::{self, BufReader, ErrorKind, Read};

use bzip2::bufread::MultiBzDecoder;
use flate2::bufread::{MultiGzDecoder, ZlibDecoder};
use lzma_rust2::XzReader;
use protocol::compression::Compression;

use crate::lz4::Lz4Frames;
use crate::refusal;

/// A decoder holds a window of past text, whose size the file chooses. This is the largest that is
/// granted. It is the default limit of the `zstd` tool, and twice what `xz -9` asks for.
const MAX_WINDOW_BYTES: u32 = 128 << 20;
/// What the xz decoder may use besides its window.
const XZ_OVERHEAD_BYTES: u32 = 1 << 20;

const BUFFER_BYTES: usize = 64 << 10;

pub type Reader = Box<dyn Read + Send>;

pub fn can_decode(format: Compression) -> bool {
    use Compression::{Bzip2, Deflate, Gzip, Lz4, Xz, Zstd};
    matches!(format, Gzip | Bzip2 | Deflate | Zstd | Xz | Lz4)
}

/// The contents of `source`. [`Compression::Lz4`] means the frames of the `lz4` tool here, and not
/// the blocks of Hadoop's codec.
pub fn decoder(format: Compression, source: impl Read + Send + 'static) -> io::Result<Reader> {
    // With one type of source, an executable holds each decoder's code only once.
    let source: Reader = Box::new(source);
    let source = BufReader::with_capacity(BUFFER_BYTES, source);
    // The `Multi` decoders go on past a file's first member, where the plain ones stop in silence.
    let decoder: Reader = match format {
        Compression::Gzip => Box::new(MultiGzDecoder::new(source)),
        Compression::Bzip2 => Box::new(MultiBzDecoder::new(source)),
        Compression::Deflate => Box::new(ZlibDecoder::new(source)),
        Compression::Lz4 => Box::new(Lz4Frames::new(source)),
        Compression::Zstd => {
            let mut decoder = zstd::Decoder::with_buffer(source)?;
            decoder.window_log_max(MAX_WINDOW_BYTES.ilog2())?;
            Box::new(decoder)
        }
        Compression::Xz => {
            let reads_all_streams = true;
            let limit_kib = (MAX_WINDOW_BYTES + XZ_OVERHEAD_BYTES) / 1024;
            Box::new(XzReader::new_mem_limit(source, reads_all_streams, limit_kib))
        }
        other => return Err(refusal::unsupported(other)),
    };
    Ok(Box::new(Explaining { format, decoder }))
}

/// Turns a decoder's own errors into messages that say what the user can do.
struct Explaining {
    format: Compression,
    decoder: Reader,
}

impl Read for Explaining {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        // Some decoders would take a read of nothing for the end of a block.
        if buffer.is_empty() {
            return Ok(0);
        }
        self.decoder.read(buffer).map_err(|error| self.explain(error))
    }
}

impl Explaining {
    fn explain(&self, error: io::Error) -> io::Error {
        let is_from_source = error.raw_os_error().is_some() || refusal::is_refusal(&error);
        if is_from_source {
            return error;
        }
        // The zstd crate tells its errors apart only by their text.
        if error.kind() == ErrorKind::OutOfMemory || error.to_string().contains("too much memory") {
            return refusal::window_too_large(self.format, MAX_WINDOW_BYTES);
        }
        refusal::damaged(self.format, error)
    }
}
