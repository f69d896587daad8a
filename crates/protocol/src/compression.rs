//! The one list of compressed formats. It knows how to recognise each, and decodes none.
//!
//! It lives here because both `tabmill` and the `mr-*` executables must tell a compressed file
//! from text.

use std::path::Path;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Compression {
    Gzip,
    Bzip2,
    Deflate,
    Zstd,
    Snappy,
    Lz4,
    Lzo,
    Xz,
    Zip,
    Lzma,
    Compress,
    SevenZip,
}

/// What is known of one format.
struct Facts {
    name: &'static str,
    /// The first is the one that Hadoop gives its parts.
    extensions: &'static [&'static str],
    /// The ways in which a file can start. There are none if its first bytes say nothing.
    magic: &'static [&'static [u8]],
    /// The Java classes of Hadoop's codec. There are none if Hadoop reads the file as text.
    hadoop_classes: &'static [&'static str],
}

impl Compression {
    pub const ALL: [Compression; 12] = [
        Compression::Deflate,
        Compression::Gzip,
        Compression::Bzip2,
        Compression::Zstd,
        Compression::Snappy,
        Compression::Lz4,
        Compression::Lzo,
        Compression::Xz,
        Compression::Zip,
        Compression::Lzma,
        Compression::Compress,
        Compression::SevenZip,
    ];

    fn facts(self) -> Facts {
        match self {
            Compression::Gzip => Facts {
                name: "gzip",
                extensions: &["gz"],
                magic: &[b"\x1F\x8B\x08"],
                hadoop_classes: &["org.apache.hadoop.io.compress.GzipCodec"],
            },
            Compression::Bzip2 => Facts {
                name: "bzip2",
                extensions: &["bz2"],
                // The digit is the size of the blocks, in units of 100 kB.
                magic: &[
                    b"BZh11AY&SY",
                    b"BZh21AY&SY",
                    b"BZh31AY&SY",
                    b"BZh41AY&SY",
                    b"BZh51AY&SY",
                    b"BZh61AY&SY",
                    b"BZh71AY&SY",
                    b"BZh81AY&SY",
                    b"BZh91AY&SY",
                ],
                hadoop_classes: &["org.apache.hadoop.io.compress.BZip2Codec"],
            },
            Compression::Deflate => Facts {
                name: "deflate",
                extensions: &["deflate"],
                magic: &[],
                hadoop_classes: &[
                    "org.apache.hadoop.io.compress.DefaultCodec",
                    "org.apache.hadoop.io.compress.DeflateCodec",
                ],
            },
            Compression::Zstd => Facts {
                name: "zstd",
                extensions: &["zst"],
                magic: &[b"\x28\xB5\x2F\xFD"],
                hadoop_classes: &["org.apache.hadoop.io.compress.ZStandardCodec"],
            },
            Compression::Snappy => Facts {
                name: "snappy",
                extensions: &["snappy"],
                magic: &[b"\xFF\x06\0\0sNaPpY"],
                hadoop_classes: &["org.apache.hadoop.io.compress.SnappyCodec"],
            },
            Compression::Lz4 => Facts {
                name: "lz4",
                extensions: &["lz4"],
                magic: &[b"\x04\x22\x4D\x18"],
                hadoop_classes: &["org.apache.hadoop.io.compress.Lz4Codec"],
            },
            Compression::Lzo => Facts {
                name: "lzo",
                extensions: &["lzo", "lzo_deflate"],
                magic: &[b"\x89LZO\0\r\n\x1A\n"],
                hadoop_classes: &[
                    "com.hadoop.compression.lzo.LzopCodec",
                    "com.hadoop.compression.lzo.LzoCodec",
                ],
            },
            Compression::Xz => Facts {
                name: "xz",
                extensions: &["xz"],
                magic: &[b"\xFD7zXZ\0"],
                hadoop_classes: &[],
            },
            Compression::Zip => Facts {
                name: "zip or xlsx",
                extensions: &["zip"],
                magic: &[b"PK\x03\x04"],
                hadoop_classes: &[],
            },
            Compression::Lzma => Facts {
                name: "lzma",
                extensions: &["lzma"],
                magic: &[b"\x5D\0\0"],
                hadoop_classes: &[],
            },
            Compression::Compress => Facts {
                name: "compress",
                extensions: &["Z"],
                magic: &[b"\x1F\x9D"],
                hadoop_classes: &[],
            },
            Compression::SevenZip => Facts {
                name: "7z",
                extensions: &["7z"],
                magic: &[b"7z\xBC\xAF\x27\x1C"],
                hadoop_classes: &[],
            },
        }
    }

    /// The format that a file's extension names.
    pub fn by_name(path: &Path) -> Option<Compression> {
        let extension = path.extension()?.to_str()?;
        Compression::ALL.into_iter().find(|format| format.facts().extensions.contains(&extension))
    }

    /// The codec through which Hadoop reads a file. Only the extension decides.
    pub fn in_hadoop(path: &Path) -> Option<Compression> {
        Compression::by_name(path).filter(|format| !format.hadoop_classes().is_empty())
    }

    /// The format that the first bytes of a file show.
    pub fn by_content(head: &[u8]) -> Option<Compression> {
        let matches =
            |format: &Compression| format.facts().magic.iter().any(|magic| head.starts_with(magic));
        Compression::ALL.into_iter().find(matches)
    }

    /// The format that a Java class of Hadoop writes. With no class, that is `DefaultCodec`'s.
    pub fn of_codec(class: Option<&str>) -> Option<Compression> {
        let Some(class) = class else { return Some(Compression::Deflate) };
        Compression::ALL.into_iter().find(|format| format.hadoop_classes().contains(&class.trim()))
    }

    /// The format's name, for a message.
    pub fn name(self) -> &'static str {
        self.facts().name
    }

    pub fn extension(self) -> &'static str {
        self.facts().extensions[0]
    }

    pub fn hadoop_classes(self) -> &'static [&'static str] {
        self.facts().hadoop_classes
    }
}
