//! The filter as text, which docs/patterns/bloom.md specifies:
//!
//! ```text
//! 00000<TAB>tabmill-bloom=1 hash=xxh3-128 seed=0 bits=512 hashes=7 key=text<TAB>base64<TAB>checksum
//! ```

use std::io::{self, Read, Write};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use base64::Engine;
use base64::prelude::BASE64_STANDARD as BASE64;
use bstr::ByteSlice;
use protocol::LineReader;
use record::{Column, Columns, Kind, parse_count};
use xxhash_rust::xxh3::xxh3_64;

use super::filter::{Filter, MAX_HASHES, Shape, check_size};
use crate::shared::side_file;

const NAME: &str = "tabmill-bloom=";
const VERSION_AND_HASH: &str = "1 hash=xxh3-128";
/// A line is then 64 KiB.
const CHUNK_BYTES: usize = 48 << 10;

pub struct Chunk {
    pub shape: Shape,
    pub index: usize,
    pub bits: Vec<u8>,
}

impl Shape {
    pub fn chunks(&self) -> usize {
        (self.bytes as usize).div_ceil(CHUNK_BYTES)
    }

    pub fn key(&self) -> String {
        let kinds = if self.kinds.is_empty() { &[Kind::Text][..] } else { &self.kinds };
        kinds.iter().map(|kind| kind.name()).collect::<Vec<_>>().join(",")
    }

    fn text(&self) -> String {
        format!(
            "seed={} bits={} hashes={} key={}",
            self.seed,
            8 * self.bytes,
            self.hashes,
            self.key()
        )
    }

    fn parse(text: &str) -> Option<Shape> {
        let mut values = text.split(' ').map(|pair| Some(pair.split_once('=')?.1));
        let mut number = || values.next()??.parse::<u64>().ok();
        let (seed, bytes, hashes) = (number()?, number()? / 8, number()?.try_into().ok()?);
        let kind = |name| format!("1:{name}").parse::<Column>().ok()?.kind;
        let kinds = match values.next()?? {
            "text" => Vec::new(),
            names => names.split(',').map(kind).collect::<Option<_>>()?,
        };
        Some(Shape { seed, bytes, hashes, kinds })
            .filter(|shape| shape.text() == text && bytes > 0 && (1..=MAX_HASHES).contains(&hashes))
    }

    pub fn must_match(&self, other: &Shape) -> Result<()> {
        ensure!(
            self == other,
            "the filters do not match: one has {}, and another {}; build them with the same --capacity, --error-rate and key types",
            self.text(),
            other.text()
        );
        Ok(())
    }

    /// The columns with which to look a key up: those given, in the filter's types.
    pub fn columns(&self, given: &Option<Columns>) -> Result<Vec<Column>> {
        let mut columns = Columns::of(given).to_vec();
        if columns.is_empty() {
            columns.extend((0..self.kinds.len()).map(Column::at));
        }
        let problem =
            || format!("the filter's keys are {}, so --key must give such columns", self.key());
        ensure!(self.kinds.is_empty() || self.kinds.len() == columns.len(), problem());
        for (place, column) in columns.iter_mut().enumerate() {
            let wanted = self.kinds.get(place).unwrap_or(&Kind::Text);
            let kind = column.kind.get_or_insert(*wanted);
            ensure!(kind == wanted, problem());
            column.descending = false;
        }
        Ok(columns)
    }
}

pub fn write_chunk(
    shape: &Shape,
    index: usize,
    bits: &[u8],
    into: &mut impl Write,
) -> io::Result<()> {
    let used = bits.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
    let line = format!(
        "{index:05}\t{NAME}{VERSION_AND_HASH} {}\t{}",
        shape.text(),
        BASE64.encode(&bits[..used])
    );
    writeln!(into, "{line}\t{:016x}", xxh3_64(line.as_bytes()))
}

impl Chunk {
    pub fn parse(line: &[u8]) -> Result<Chunk> {
        let (index, rest) =
            line.split_once_str(&format!("\t{NAME}")).context("it is not from `mr-bloom`")?;
        let (covered, checksum) = line.trim_ascii_end().rsplit_once_str("\t").unwrap_or_default();
        let is_intact = format!("{:016x}", xxh3_64(covered)).as_bytes() == checksum;
        let Some(rest) = rest.strip_prefix(VERSION_AND_HASH.as_bytes()) else {
            bail!("its version or hash is unknown; it is damaged, or from a later Tabmill");
        };
        let mut fields = rest.trim_ascii_start().split_str("\t");
        let shape = fields.next().and_then(|text| Shape::parse(text.to_str().ok()?));
        let bits = fields.next().and_then(|text| BASE64.decode(text).ok());
        let read = |((shape, mut bits), index): ((Shape, Vec<u8>), u64)| {
            let rest = shape.bytes.checked_sub(index.checked_mul(CHUNK_BYTES as u64)?)?;
            let len = CHUNK_BYTES.min(rest as usize);
            (is_intact && len >= bits.len().max(1)).then(|| {
                bits.resize(len, 0);
                Chunk { shape, index: index as usize, bits }
            })
        };
        let chunk = shape.zip(bits).zip(parse_count(index)).and_then(read);
        chunk.context("it is damaged or cut off; build the filter again")
    }
}

pub fn each_chunk(
    lines: &mut LineReader<impl Read>,
    mut visit: impl FnMut(Chunk) -> Result<()>,
) -> Result<()> {
    while lines.advance()? {
        if !lines.line().trim_ascii().is_empty() {
            let visited = Chunk::parse(lines.line()).and_then(&mut visit);
            visited.with_context(|| format!("line {}", lines.line_number()))?;
        }
    }
    Ok(())
}

pub fn unite(bits: &mut [u8], other: &[u8]) {
    bits.iter_mut().zip(other).for_each(|(own, other)| *own |= other);
}

impl Filter {
    pub fn write(&self, into: &mut impl Write) -> io::Result<()> {
        let mut chunks = self.bits.chunks(CHUNK_BYTES).enumerate();
        chunks.try_for_each(|(index, bits)| write_chunk(&self.shape, index, bits, into))
    }

    /// From a file or an output folder.
    pub fn open(path: &Path) -> Result<Filter> {
        let mut lines = side_file::open_text(path)?;
        Filter::read(&mut lines)
            .with_context(|| format!("cannot read the filter {}", path.display()))
    }

    /// The union of one or more whole filters, whose lines may be in any order.
    pub fn read(lines: &mut LineReader<impl Read>) -> Result<Filter> {
        let (mut found, mut counts) = (None::<Filter>, Vec::new());
        each_chunk(lines, |Chunk { shape, index, bits }| {
            check_size(shape.bytes)?;
            let filter =
                found.get_or_insert_with(|| Filter { shape: shape.clone(), bits: Vec::new() });
            filter.shape.must_match(&shape)?;
            let (start, len) = (index * CHUNK_BYTES, filter.bits.len());
            filter
                .bits
                .try_reserve_exact(shape.bytes as usize - len)
                .context("it does not fit in memory")?;
            filter.bits.resize(len.max(start + bits.len()), 0);
            unite(&mut filter.bits[start..], &bits);
            counts.resize(shape.chunks(), 0u64);
            counts[index] += 1;
            Ok(())
        })?;
        let most = counts.iter().max();
        if let Some(missing) = counts.iter().position(|count| Some(count) != most) {
            bail!(
                "chunk {missing} of {} is missing, so it is cut off; build the filter again",
                counts.len()
            );
        }
        found.context("it is empty, and even a filter of no keys has a line")
    }
}
