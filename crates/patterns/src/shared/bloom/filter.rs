//! A whole filter in memory: testing a key against it, and reading and writing it.

use std::io::{self, Read, Write};
use std::path::Path;

use anyhow::{Context, Result, bail};
use protocol::LineReader;

use super::shape::Shape;
use super::stored::{self, CHUNK_BYTES, Chunk};
use crate::shared::side_file;

pub struct Filter {
    pub shape: Shape,
    /// It has `shape.bytes` bytes.
    pub bits: Vec<u8>,
}

impl Filter {
    /// It is true for every key that was inserted, and by chance for a few others.
    #[inline]
    pub fn may_hold(&self, key: &[u8]) -> bool {
        self.shape.bits_of(key).all(|bit| self.bits[bit.byte] & bit.mask != 0)
    }

    /// The share of the bits that are set.
    pub fn fill(&self) -> f64 {
        set_bits(&self.bits) as f64 / self.shape.bit_count() as f64
    }

    pub fn write(&self, into: &mut impl Write) -> io::Result<()> {
        for (index, bits) in self.bits.chunks(CHUNK_BYTES).enumerate() {
            stored::write_chunk(&self.shape, index, bits, into)?;
        }
        Ok(())
    }

    /// Reads a file or an output folder.
    pub fn open(path: &Path) -> Result<Filter> {
        let mut lines = side_file::open_text(path)?;
        Filter::read(&mut lines)
            .with_context(|| format!("cannot read the filter {}", path.display()))
    }

    /// Reads the union of one or more whole filters, whose lines may be in any order.
    pub fn read(lines: &mut LineReader<impl Read>) -> Result<Filter> {
        let mut assembly: Option<Assembly> = None;
        stored::each_chunk(lines, |chunk| {
            let assembly = match &mut assembly {
                Some(assembly) => assembly,
                None => assembly.insert(Assembly::new(&chunk.shape)?),
            };
            assembly.add(&chunk)
        })?;
        assembly.context("it is empty, and even a filter of no keys has a line")?.finish()
    }
}

/// A filter whose chunks are being read.
struct Assembly {
    shape: Shape,
    /// It reaches to the end of the highest chunk so far. The rest is only reserved, so a line
    /// that claims a huge size touches no more memory than the chunks that follow it.
    bits: Vec<u8>,
    /// How often each chunk of the filter has come.
    copies: Vec<u64>,
}

impl Assembly {
    fn new(shape: &Shape) -> Result<Assembly> {
        shape.check_size()?;
        let bytes = shape.bytes as usize;
        let mut bits = Vec::new();
        bits.try_reserve_exact(bytes).context("it does not fit in memory")?;
        Ok(Assembly { shape: shape.clone(), bits, copies: vec![0; bytes.div_ceil(CHUNK_BYTES)] })
    }

    fn add(&mut self, chunk: &Chunk) -> Result<()> {
        self.shape.must_match(&chunk.shape)?;
        let start = chunk.index * CHUNK_BYTES;
        let end = start + chunk.bits.len();
        if self.bits.len() < end {
            self.bits.resize(end, 0);
        }
        unite(&mut self.bits[start..end], &chunk.bits);
        self.copies[chunk.index] += 1;
        Ok(())
    }

    /// Whole filters give every chunk equally often. If one came less often, some keys' bits are
    /// lost, and the filter would wrongly rule those keys out.
    fn finish(self) -> Result<Filter> {
        let most = self.copies.iter().copied().max().unwrap_or(0);
        if let Some(missing) = self.copies.iter().position(|&copies| copies < most) {
            bail!(
                "chunk {missing} of {} is missing, so it is cut off; build the filter again",
                self.copies.len()
            );
        }
        Ok(Filter { shape: self.shape, bits: self.bits })
    }
}

/// The number of bits that are set.
pub fn set_bits(bytes: &[u8]) -> u64 {
    bytes.iter().map(|byte| u64::from(byte.count_ones())).sum()
}

/// Sets the bits that `other` has set. The result passes the keys of both.
pub fn unite(bits: &mut [u8], other: &[u8]) {
    for (byte, other) in bits.iter_mut().zip(other) {
        *byte |= other;
    }
}

/// Clears the bits that `other` has clear. The result passes the keys that both have.
pub fn intersect(bits: &mut [u8], other: &[u8]) {
    for (byte, other) in bits.iter_mut().zip(other) {
        *byte &= other;
    }
}

/// The chance that a key passes which was never inserted: each of its bits must happen to be set.
pub fn error_rate(fill: f64, hashes: u32) -> f64 {
    fill.powf(hashes.into())
}
