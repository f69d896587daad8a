//! A filter as lines of text, each of which holds one chunk of its bits.
//!
//! docs/patterns/bloom.md specifies the format. A line has these four fields, with tabs between:
//!
//! ```text
//! 00000
//! tabmill-bloom=1 hash=xxh3-128 seed=0 bits=512 hashes=7 key=text
//! the chunk in base64
//! a checksum of the line so far
//! ```
//!
//! The chunk's number is the line's key, so a shuffle brings the copies of one chunk together.

use std::io::{self, Read, Write};

use anyhow::{Context, Result, bail};
use base64::Engine;
use base64::prelude::BASE64_STANDARD as BASE64;
use bstr::ByteSlice;
use protocol::LineReader;
use record::parse_count;
use xxhash_rust::xxh3::xxh3_64;

use super::shape::Shape;

const FORMAT_NAME: &str = "tabmill-bloom=";
const VERSION_AND_HASH: &str = "1 hash=xxh3-128";
/// The size of every chunk but the last. It is 64 KiB in base64.
pub(super) const CHUNK_BYTES: usize = 48 << 10;

pub struct Chunk {
    /// The shape of the whole filter.
    pub shape: Shape,
    /// The chunk's number, from 0. The chunk lies within the filter.
    pub index: usize,
    /// All bytes of the chunk, with the zeros at its end that the line leaves out.
    pub bits: Vec<u8>,
}

impl Chunk {
    pub fn parse(line: &[u8]) -> Result<Chunk> {
        let Some((index, rest)) = line.split_once_str(&format!("\t{FORMAT_NAME}")) else {
            bail!("it is not from `mr-bloom`");
        };
        let Some(rest) = rest.strip_prefix(VERSION_AND_HASH.as_bytes()) else {
            bail!("its version or hash is unknown; it is damaged, or from a later Tabmill");
        };
        match Chunk::from_fields(index, rest.trim_ascii_start()) {
            Some(chunk) if has_right_checksum(line) => Ok(chunk),
            _ => bail!("it is damaged or cut off; build the filter again"),
        }
    }

    /// `rest` is the line from its shape on.
    fn from_fields(index: &[u8], rest: &[u8]) -> Option<Chunk> {
        let index = parse_count(index)?;
        let mut fields = rest.split_str("\t");
        let shape = Shape::parse(fields.next()?.to_str().ok()?)?;
        let mut bits = BASE64.decode(fields.next()?).ok()?;

        let start = index.checked_mul(CHUNK_BYTES as u64)?;
        let len = CHUNK_BYTES.min(shape.bytes.checked_sub(start)? as usize);
        if len == 0 || bits.len() > len {
            return None;
        }
        bits.resize(len, 0);
        Some(Chunk { shape, index: index as usize, bits })
    }
}

/// Writes one chunk of a filter as a line.
pub fn write_chunk(
    shape: &Shape,
    index: usize,
    bits: &[u8],
    into: &mut impl Write,
) -> io::Result<()> {
    let used = bits.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
    let encoded = BASE64.encode(&bits[..used]);
    let line = format!("{index:05}\t{FORMAT_NAME}{VERSION_AND_HASH} {shape}\t{encoded}");
    writeln!(into, "{line}\t{}", checksum(line.as_bytes()))
}

/// Gives `visit` the chunk of each line that is not blank. Any error gets the line's number.
pub fn each_chunk(
    lines: &mut LineReader<impl Read>,
    mut visit: impl FnMut(Chunk) -> Result<()>,
) -> Result<()> {
    while lines.advance()? {
        if lines.line().trim_ascii().is_empty() {
            continue;
        }
        let outcome = Chunk::parse(lines.line()).and_then(&mut visit);
        outcome.with_context(|| format!("line {}", lines.line_number()))?;
    }
    Ok(())
}

/// The last field of a line, for the text before its last tab.
pub fn checksum(text: &[u8]) -> String {
    format!("{:016x}", xxh3_64(text))
}

fn has_right_checksum(line: &[u8]) -> bool {
    match line.trim_ascii_end().rsplit_once_str("\t") {
        Some((text, found)) => checksum(text).as_bytes() == found,
        None => false,
    }
}
