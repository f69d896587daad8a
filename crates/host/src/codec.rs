//! Reading and writing compressed files, in those formats for which Tabmill has a codec.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use bzip2::write::BzEncoder;
use flate2::write::{GzEncoder, ZlibEncoder};
use protocol::compression::Compression;

/// The bytes of text that one compressed byte is assumed to stand for.
pub const COMPRESSION_RATIO: u64 = 4;

/// Whether Tabmill can read and write this format.
pub fn is_supported(format: Compression) -> bool {
    use Compression::{Bzip2, Deflate, Gzip, Zstd};
    matches!(format, Gzip | Bzip2 | Deflate | Zstd)
}

/// The contents of a file as Hadoop would read them: decompressed if its name asks for that.
pub fn open(path: &Path) -> io::Result<Box<dyn Read + Send>> {
    decode(path, File::open(path)?)
}

/// As [`open`], for a file that is open already.
pub fn decode(path: &Path, file: impl Read + Send + 'static) -> io::Result<Box<dyn Read + Send>> {
    // The `Multi` decoders go on past a file's first member, where the plain ones stop in silence.
    let decoder: Box<dyn Read + Send> = match Compression::in_hadoop(path) {
        None => return Ok(Box::new(file)),
        Some(Compression::Gzip) => Box::new(flate2::read::MultiGzDecoder::new(file)),
        Some(Compression::Bzip2) => Box::new(bzip2::read::MultiBzDecoder::new(file)),
        Some(Compression::Deflate) => Box::new(flate2::read::ZlibDecoder::new(file)),
        Some(Compression::Zstd) => Box::new(zstd::Decoder::new(file)?),
        Some(other) => return Err(unsupported(other)),
    };
    Ok(Box::new(Decoder(decoder)))
}

/// The error for a file in a format that Tabmill has no codec for.
pub fn unsupported(format: Compression) -> io::Error {
    let name = format.name();
    let problem = format!("Hadoop's {name} codec is not supported; decompress the file first");
    io::Error::new(io::ErrorKind::Unsupported, problem)
}

/// Turns a codec's own errors into a message that says what the user can do.
struct Decoder(Box<dyn Read + Send>);

impl Read for Decoder {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).map_err(|error| {
            if error.raw_os_error().is_some() {
                return error;
            }
            let problem = format!(
                "it is cut off, damaged or not compressed as its name says ({error}); \
                 fetch or make it again"
            );
            io::Error::new(error.kind(), problem)
        })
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
