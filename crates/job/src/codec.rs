//! Compressed files.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use bzip2::write::BzEncoder;
use flate2::write::{GzEncoder, ZlibEncoder};

/// How much text a compressed byte is taken for.
pub const COMPRESSION_RATIO: u64 = 4;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Codec {
    Gzip,
    Bzip2,
    Deflate,
    Zstd,
}

impl Codec {
    pub const ALL: [Codec; 4] = [Codec::Gzip, Codec::Bzip2, Codec::Deflate, Codec::Zstd];

    pub fn extension(self) -> &'static str {
        match self {
            Codec::Gzip => "gz",
            Codec::Bzip2 => "bz2",
            Codec::Deflate => "deflate",
            Codec::Zstd => "zst",
        }
    }

    /// As in Hadoop, the extension alone decides.
    pub fn of(path: &Path) -> Option<Codec> {
        let extension = path.extension()?;
        Codec::ALL.into_iter().find(|codec| extension == codec.extension())
    }

    /// The contents of a file, decompressed if need be, through all of its members.
    pub fn open(path: &Path) -> io::Result<Box<dyn Read + Send>> {
        Codec::decode(path, File::open(path)?)
    }

    /// Likewise, for a file that is open already.
    pub fn decode(
        path: &Path,
        file: impl Read + Send + 'static,
    ) -> io::Result<Box<dyn Read + Send>> {
        let decoder: Box<dyn Read + Send> = match Codec::of(path) {
            None => return Ok(Box::new(file)),
            Some(Codec::Gzip) => Box::new(flate2::read::MultiGzDecoder::new(file)),
            Some(Codec::Bzip2) => Box::new(bzip2::read::MultiBzDecoder::new(file)),
            Some(Codec::Deflate) => Box::new(flate2::read::ZlibDecoder::new(file)),
            Some(Codec::Zstd) => Box::new(zstd::Decoder::new(file)?),
        };
        Ok(Box::new(Decoder(decoder)))
    }
}

/// Says what a codec's own errors mean.
struct Decoder(Box<dyn Read + Send>);

impl Read for Decoder {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).map_err(|error| match error.raw_os_error() {
            Some(_) => error,
            None => io::Error::new(error.kind(), format!("it is cut off, damaged or not compressed as its name says ({error}); fetch or make it again")),
        })
    }
}

/// A file that is written through a codec, or none.
pub trait Encoder: Write + Send {
    /// Writes the end of the stream. Dropping would hide an error there.
    fn finish(&mut self) -> io::Result<()>;
}

pub fn encoder(codec: Option<Codec>, file: File) -> io::Result<Box<dyn Encoder>> {
    Ok(match codec {
        None => Box::new(file),
        Some(Codec::Gzip) => Box::new(GzEncoder::new(file, Default::default())),
        Some(Codec::Bzip2) => Box::new(BzEncoder::new(file, bzip2::Compression::best())),
        Some(Codec::Deflate) => Box::new(ZlibEncoder::new(file, Default::default())),
        Some(Codec::Zstd) => Box::new(zstd::Encoder::new(file, zstd::DEFAULT_COMPRESSION_LEVEL)?),
    })
}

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
