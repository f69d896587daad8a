//! Reads a bzip2 file from the middle.
//!
//! Its blocks are independent, but start at any bit, and only a 48-bit mark shows where. Each block
//! is cut out and made a stream of its own for the decoder, which checks its CRC.

use std::cell::Cell;
use std::fs::File;
use std::io::{self, BufReader, Bytes, Cursor, Read, Seek, SeekFrom};
use std::ops::Range;

use bzip2::bufread::BzDecoder;

const BLOCK_MARK: u64 = 0x3141_5926_5359;
const END_MARK: u64 = 0x1772_4538_5090;
const MARK_BITS: u64 = 48;
/// A block holds at most 900 kB, and never grows by much.
const MAX_BLOCK_BYTES: usize = 2 << 20;

/// The text of every block that starts at or after some byte.
pub struct Blocks<'a> {
    scanner: Scanner,
    /// The mark that was found last, with its first bit.
    mark: Option<(u64, u64)>,
    decoder: Option<BzDecoder<Cursor<Vec<u8>>>>,
    /// Blocks that start before this byte are owned.
    end: u64,
    produced: u64,
    /// How much text the owned blocks hold, once we are past them.
    owned: &'a Cell<u64>,
}

impl<'a> Blocks<'a> {
    /// `None` if no block starts in `range`. The first block always belongs to the range at 0.
    pub fn open(
        mut file: File,
        range: Range<u64>,
        owned: &'a Cell<u64>,
    ) -> io::Result<Option<Self>> {
        const AFTER_FIRST_MARK: u64 = b"BZh9".len() as u64 + 1;
        let start = if range.start == 0 { 0 } else { range.start.max(AFTER_FIRST_MARK) };
        let end = range.end.max(AFTER_FIRST_MARK);
        file.seek(SeekFrom::Start(start))?;
        let mut scanner = Scanner {
            source: BufReader::new(file).bytes(),
            kept: Vec::new(),
            kept_from: start,
            window: 0,
        };
        let mark = scanner.next_mark()?;
        if start == 0 && !(scanner.kept.starts_with(b"BZh") && scanner.kept.len() == 10) {
            return Err(damaged());
        }
        let mut blocks = Blocks { scanner, mark, decoder: None, end, produced: 0, owned };
        blocks.start_block()?;
        Ok((blocks.decoder.is_some() && owned.get() > 0).then_some(blocks))
    }

    fn start_block(&mut self) -> io::Result<()> {
        // Streams may follow one another in a file.
        while let Some((END_MARK, _)) = self.mark {
            self.mark = self.scanner.next_mark()?;
        }
        self.decoder = None;
        let Some((_, first_bit)) = self.mark else { return Ok(()) };
        if first_bit / 8 >= self.end {
            self.owned.set(self.owned.get().min(self.produced));
        }
        self.scanner.forget_before(first_bit / 8);
        self.mark = self.scanner.next_mark()?;
        let (_, end_bit) = self.mark.ok_or_else(damaged)?;
        let stream = as_stream(&self.scanner.kept, (first_bit % 8) as u32, end_bit - first_bit);
        self.decoder = Some(BzDecoder::new(Cursor::new(stream.ok_or_else(damaged)?)));
        Ok(())
    }
}

impl Read for Blocks<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(decoder) = &mut self.decoder {
            if let count @ 1.. = decoder.read(buffer)? {
                self.produced += count as u64;
                return Ok(count);
            }
            self.start_block()?;
        }
        Ok(0)
    }
}

struct Scanner {
    source: Bytes<BufReader<File>>,
    /// What has been read of the file, from the byte `kept_from` on.
    kept: Vec<u8>,
    kept_from: u64,
    /// The last eight bytes.
    window: u64,
}

impl Scanner {
    fn next_mark(&mut self) -> io::Result<Option<(u64, u64)>> {
        for byte in &mut self.source {
            let byte = byte?;
            self.kept.push(byte);
            self.window = self.window << 8 | u64::from(byte);
            for shift in 0..8 {
                let mark = self.window >> shift & ((1 << MARK_BITS) - 1);
                // The marks start with zeros, which an empty window would supply.
                if matches!(mark, BLOCK_MARK | END_MARK)
                    && let Some(bit) = (8 * self.kept.len() as u64).checked_sub(MARK_BITS + shift)
                {
                    return Ok(Some((mark, 8 * self.kept_from + bit)));
                }
            }
            if self.kept.len() > 2 * MAX_BLOCK_BYTES {
                return Err(damaged());
            }
        }
        Ok(None)
    }

    fn forget_before(&mut self, byte: u64) {
        self.kept.drain(..(byte - self.kept_from) as usize);
        self.kept_from = byte;
    }
}

/// A whole stream around the block that takes `bits` bits of `bytes`, after `skip`. The CRC of a
/// stream of one block is that block's own, which follows its mark.
fn as_stream(bytes: &[u8], skip: u32, bits: u64) -> Option<Vec<u8>> {
    let aligned =
        bytes.windows(2).map(|pair| (u16::from_be_bytes([pair[0], pair[1]]) << skip >> 8) as u8);
    let mut stream: Vec<u8> =
        b"BZh9".iter().copied().chain(aligned.take(bits as usize / 8 + 1)).collect();
    let crc = u32::from_be_bytes(stream.get(10..14)?.try_into().ok()?);
    let spare = (bits % 8) as u32;
    let last_bits = u128::from(stream.pop()?) >> (8 - spare);
    let tail = (last_bits << MARK_BITS | u128::from(END_MARK)) << 32 | u128::from(crc);
    stream.extend(&(tail << (48 - spare)).to_be_bytes()[..(80 + spare).div_ceil(8) as usize]);
    Some(stream)
}

fn damaged() -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, "it is cut off, damaged, or not in the bzip2 format")
}
