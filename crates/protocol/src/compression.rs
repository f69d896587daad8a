//! The one list of compressed formats. It knows how to recognise each, and decodes none.
//!
//! It lives here because both `tabmill` and the `mr-*` executables must tell a compressed file
//! from text. The decoders are in the `decompress` crate, so that this library does not need them.

use std::path::Path;

/// This many bytes at the start of a file show whether it is compressed.
pub const MAX_MAGIC_BYTES: usize = 10;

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
    /// The first is the usual one. Hadoop knows no other, except for LZO.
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
                extensions: &["gz", "gzip"],
                magic: &[b"\x1F\x8B\x08"],
                hadoop_classes: &["org.apache.hadoop.io.compress.GzipCodec"],
            },
            Compression::Bzip2 => Facts {
                name: "bzip2",
                extensions: &["bz2", "bzip2"],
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
                    // An empty stream has no block, so its end mark comes first.
                    b"BZh1\x17rE8P\x90",
                    b"BZh2\x17rE8P\x90",
                    b"BZh3\x17rE8P\x90",
                    b"BZh4\x17rE8P\x90",
                    b"BZh5\x17rE8P\x90",
                    b"BZh6\x17rE8P\x90",
                    b"BZh7\x17rE8P\x90",
                    b"BZh8\x17rE8P\x90",
                    b"BZh9\x17rE8P\x90",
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
                extensions: &["zst", "zstd"],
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
                // These start the `lz4` tool's frames and its legacy frames. Hadoop's codec has the
                // same extension, but writes neither.
                magic: &[b"\x04\x22\x4D\x18", b"\x02\x21\x4C\x18"],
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
                name: "zip",
                extensions: &["zip"],
                // The second starts an empty archive, and the third one that is in several pieces.
                magic: &[b"PK\x03\x04", b"PK\x05\x06", b"PK\x07\x08"],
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

    /// As [`Compression::by_name`], but `.GZ` counts too.
    pub fn by_name_in_any_case(path: &Path) -> Option<Compression> {
        let lower_case = path.as_os_str().to_ascii_lowercase();
        Compression::by_name(path).or_else(|| Compression::by_name(lower_case.as_ref()))
    }

    /// The codec through which Hadoop reads a file. Only the extension decides.
    pub fn in_hadoop(path: &Path) -> Option<Compression> {
        let format = Compression::by_name(path)?;
        let knows_extension = format == Compression::Lzo || path.extension()? == format.extension();
        (knows_extension && !format.hadoop_classes().is_empty()).then_some(format)
    }

    /// The format that the first bytes of a file show.
    pub fn by_content(head: &[u8]) -> Option<Compression> {
        let matches =
            |format: &Compression| format.facts().magic.iter().any(|magic| head.starts_with(magic));
        Compression::ALL.into_iter().find(matches).or_else(|| after_skippable_frames(head))
    }

    /// Whether a file of just these bytes starts as this format does, and ends too soon.
    pub fn is_cut_off_magic(self, bytes: &[u8]) -> bool {
        !bytes.is_empty() && self.facts().magic.iter().any(|magic| magic.starts_with(bytes))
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

/// The format of a file that starts with skippable frames, as all that `pzstd` writes do.
///
/// Zstandard and LZ4 define the same such frames, so the first frame of another kind decides. If
/// that lies beyond `head`, Zstandard is by far the more likely.
fn after_skippable_frames(head: &[u8]) -> Option<Compression> {
    let is_skippable = |bytes: &[u8]| matches!(bytes, [0x50..=0x5F, 0x2A, 0x4D, 0x18, ..]);
    if !is_skippable(head) {
        return None;
    }
    let mut rest = head;
    while is_skippable(rest) {
        rest = after_frame(rest).unwrap_or_default();
    }
    let is_lz4 = Compression::by_content(rest) == Some(Compression::Lz4);
    Some(if is_lz4 { Compression::Lz4 } else { Compression::Zstd })
}

/// A skippable frame is four bytes of magic, a length in four more, and that many bytes.
fn after_frame(bytes: &[u8]) -> Option<&[u8]> {
    let (len, contents) = bytes.get(4..)?.split_first_chunk()?;
    contents.get(u32::from_le_bytes(*len) as usize..)
}
