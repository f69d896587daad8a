//! Reads and writes compressed files as Hadoop does, with those of its codecs that Tabmill has.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use bzip2::write::BzEncoder;
pub use decompress::{ReadAhead, unsupported};
use decompress::{Reader, decoder};
use flate2::write::{GzEncoder, ZlibEncoder};
use protocol::compression::Compression;

/// The bytes of text that one compressed byte is assumed to stand for.
pub const COMPRESSION_RATIO: u64 = 4;

/// Whether the local engine has Hadoop's codec for this format.
pub fn is_supported(format: Compression) -> bool {
    use Compression::{Bzip2, Deflate, Gzip, Zstd};
    matches!(format, Gzip | Bzip2 | Deflate | Zstd)
}

/// The contents of a file as Hadoop would read them: decompressed if its name asks for that.
pub fn open(path: &Path) -> io::Result<Reader> {
    let file = File::open(path)?;
    match Compression::in_hadoop(path) {
        None => Ok(Box::new(file)),
        Some(format) if is_supported(format) => decoder(format, file),
        Some(format) => Err(unsupported(format)),
    }
}

/// A file that is written through a codec, or as it is.
pub trait Encoder: Write + Send {
    /// Writes the end of the stream. Dropping would hide an error there.
    fn finish(&mut self) -> io::Result<()>;
}

pub fn encoder(format: Option<Compression>, file: File) -> io::Result<Box<dyn Encoder>> {
    Ok(match format {
        None => Box::new(file),
        Some(Compression::Gzip) => Box::new(GzEncoder::new(file, Default::default())),
        Some(Compression::Bzip2) => Box::new(BzEncoder::new(file, bzip2::Compression::best())),
        Some(Compression::Deflate) => Box::new(ZlibEncoder::new(file, Default::default())),
        Some(Compression::Zstd) => {
            Box::new(zstd::Encoder::new(file, zstd::DEFAULT_COMPRESSION_LEVEL)?)
        }
        Some(other) => return Err(unsupported(other)),
    })
}

/// Implements [`Encoder`] for each type, by the method with which its crate ends a stream.
macro_rules! finishes_with {
    ($($encoder:ty => $method:ident),*) => {$(
        impl Encoder for $encoder {
            fn finish(&mut self) -> io::Result<()> {
                self.$method()
            }
        }
    )*};
}

finishes_with! {
    File => flush,
    GzEncoder<File> => try_finish,
    BzEncoder<File> => try_finish,
    ZlibEncoder<File> => try_finish,
    zstd::Encoder<'static, File> => do_finish
}
