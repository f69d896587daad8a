//! Compressed streams give back their text, or an error. They never give a part of it in silence.

use std::io::{self, Cursor, Read, Write};
use std::path::Path;

use proptest::prelude::*;
use proptest::sample::select;
use protocol::compression::Compression::{self, Bzip2, Gzip, Lz4, Xz, Zstd};
use tabmill_decompress::Unpacked;

const FORMATS: [Compression; 5] = [Gzip, Bzip2, Zstd, Xz, Lz4];

/// One stream, with a checksum as the format's own tool writes it.
fn pack(format: Compression, text: &[u8]) -> Vec<u8> {
    macro_rules! through {
        ($encoder:expr) => {{
            let mut encoder = $encoder;
            encoder.write_all(text).unwrap();
            encoder.finish().unwrap()
        }};
    }
    match format {
        Gzip => through!(flate2::write::GzEncoder::new(Vec::new(), Default::default())),
        Bzip2 => through!(bzip2::write::BzEncoder::new(Vec::new(), bzip2::Compression::fast())),
        Zstd => {
            let mut encoder = zstd::Encoder::new(Vec::new(), 1).unwrap();
            encoder.include_checksum(true).unwrap();
            through!(encoder)
        }
        Xz => {
            let options = lzma_rust2::XzOptions::with_preset(0);
            through!(lzma_rust2::XzWriter::new(Vec::new(), options).unwrap())
        }
        Lz4 => {
            let frame = lz4_flex::frame::FrameInfo::new().content_checksum(true);
            through!(lz4_flex::frame::FrameEncoder::with_frame_info(frame, Vec::new()))
        }
        other => panic!("no encoder for {other:?}"),
    }
}

/// Gives one byte at a time, as a slow pipe may.
struct Trickle(Cursor<Vec<u8>>);

impl Read for Trickle {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        (&mut self.0).take(1).read(buffer)
    }
}

fn unpack(name: &str, bytes: &[u8]) -> io::Result<Vec<u8>> {
    let mut text = Vec::new();
    Unpacked::open(Path::new(name), Trickle(Cursor::new(bytes.to_vec())))?
        .read_to_end(&mut text)?;
    Ok(text)
}

fn problem(name: &str, bytes: &[u8]) -> String {
    unpack(name, bytes).unwrap_err().to_string()
}

/// What the format allows between two streams, and a reader must pass over.
fn filler(format: Compression) -> &'static [u8] {
    match format {
        Zstd | Lz4 => b"\x5A\x2A\x4D\x18\x03\0\0\0abc",
        Xz => &[0; 8],
        _ => b"",
    }
}

proptest! {
    #[test]
    fn every_stream_is_read_whatever_the_name(
        format in select(&FORMATS[..]),
        streams in prop::collection::vec(("|[ab\n]{1,300}", any::<bool>()), 1..4),
        name in select(&["a", "a.gz", "a.GZ", "a.lz4", "a.snappy", "a.deflate", "a.zip"][..]),
    ) {
        let mut bytes = Vec::new();
        let mut wanted = String::new();
        for (text, has_filler) in streams {
            bytes.extend(pack(format, text.as_bytes()));
            if has_filler {
                bytes.extend(filler(format));
            }
            wanted += &text;
        }
        prop_assert_eq!(unpack(name, &bytes).unwrap(), wanted.as_bytes());
    }
}

#[test]
fn a_file_may_start_with_skippable_frames() {
    for format in [Zstd, Lz4] {
        let bytes = [filler(format), filler(format), &pack(format, b"a\n")].concat();
        assert_eq!(unpack("a", &bytes).unwrap(), b"a\n");
        assert!(problem("a", &bytes[..9]).contains("cut off"));
    }
}

#[test]
fn a_cut_anywhere_inside_a_stream_is_an_error() {
    for format in FORMATS {
        let name = format!("a.{}", format.extension());
        let stream = pack(format, b"one\ntwo\n");
        let bytes = stream.repeat(2);
        for len in (1..bytes.len()).filter(|&len| len != stream.len()) {
            assert!(problem(&name, &bytes[..len]).contains("cut off"), "{format:?} at {len}");
        }
    }
}

#[test]
fn a_changed_byte_never_changes_the_text() {
    for format in FORMATS {
        let name = format!("a.{}", format.extension());
        let whole = pack(format, b"one\ntwo\n").repeat(2);
        for position in 0..whole.len() {
            let mut bytes = whole.clone();
            bytes[position] ^= 0x10;
            // Some bytes, such as gzip's time, are covered by no checksum and do not matter.
            if let Ok(text) = unpack(&name, &bytes) {
                assert_eq!(text, b"one\ntwo\none\ntwo\n", "{format:?} at {position}");
            }
        }
    }
}

#[test]
fn an_lz4_frame_that_is_cut_after_an_empty_block_is_an_error() {
    let header = &pack(Lz4, b"")[..7];
    assert!(problem("a", &[header, b"\0\0\0\x80"].concat()).contains("cut off"));
}

#[test]
fn a_legacy_lz4_frame_is_read() {
    assert_eq!(unpack("a", b"\x02\x21\x4C\x18\x03\0\0\0\x20a\n").unwrap(), b"a\n");
}

#[test]
fn text_stays_text() {
    for name in ["a", "a.gz", "a.bz2", "a.zst", "a.xz", "a.lz4", "a.GZ"] {
        for text in [&b"BZh is a word\n"[..], b"BZh9\n", b"PK\n", b"P*M\n", b"\xFF\xFEa\0"] {
            assert_eq!(unpack(name, text).unwrap(), text);
        }
    }
}

#[test]
fn layers_are_taken_off_up_to_a_limit() {
    let thrice = pack(Gzip, &pack(Xz, &pack(Gzip, b"a\n")));
    assert_eq!(unpack("a", &thrice).unwrap(), b"a\n");
    assert!(problem("a", &pack(Lz4, &thrice)).contains("more than 3 times"));
    let message = problem("a", &thrice[..thrice.len() / 2]);
    assert_eq!(message.matches("cut off").count(), 1, "{message}");
}

#[test]
fn a_huge_window_is_refused_with_a_way_out() {
    // The header of a frame with a window of 2 GiB, and an empty last block.
    assert!(problem("a", b"\x28\xB5\x2F\xFD\0\xA8\x01\0\0").contains("zstd -dc --long=31"));

    // The first block's header has the dictionary's size in its fifth byte, and ends with a CRC.
    let mut xz = pack(Xz, b"a\n");
    let header = &mut xz[12..24];
    header[4] = 36;
    let mut crc = flate2::Crc::new();
    crc.update(&header[..8]);
    header[8..].copy_from_slice(&crc.sum().to_le_bytes());
    assert!(problem("a", &xz).contains("more than 128 MiB"));
}
