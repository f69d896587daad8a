//! Compressed files.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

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
        let file = File::open(path)?;
        Ok(match Codec::of(path) {
            None => Box::new(file),
            Some(Codec::Gzip) => Box::new(flate2::read::MultiGzDecoder::new(file)),
            Some(Codec::Bzip2) => Box::new(bzip2::read::MultiBzDecoder::new(file)),
            Some(Codec::Deflate) => Box::new(flate2::read::ZlibDecoder::new(file)),
            Some(Codec::Zstd) => Box::new(zstd::Decoder::new(file)?),
        })
    }
}
