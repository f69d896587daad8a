//! Tells how a stream is compressed, and reads its contents.

use std::io::{self, Chain, Cursor, Read};
use std::path::Path;

use protocol::compression::Compression;

use crate::decoder::{Reader, can_decode, decoder};
use crate::refusal;

/// How much of a stream is looked at to tell what it is.
const HEAD_BYTES: usize = 4 << 10;

/// A web server may compress a file that was compressed already. There is a limit because each
/// layer takes memory, and because a file can be made to unpack to itself.
const MAX_LAYERS: usize = 3;

/// The contents of a stream. Their start has been read, and is in no compressed format.
pub struct Unpacked {
    contents: Peeked,
    layers: Vec<Compression>,
}

impl Unpacked {
    /// The first bytes decide the format. `name` counts only where they say nothing.
    pub fn open(name: &Path, source: impl Read + Send + 'static) -> io::Result<Unpacked> {
        let mut contents = peek(Box::new(source))?;
        let mut layers = Vec::new();
        let mut next_layer = outer_format(name, head_of(&contents))?;
        while let Some(format) = next_layer {
            if !can_decode(format) {
                return Err(refusal::not_text(format, head_of(&contents)));
            }
            if layers.len() == MAX_LAYERS {
                return Err(refusal::too_many_layers(MAX_LAYERS));
            }
            layers.push(format);
            contents = peek(decoder(format, contents)?)?;
            next_layer = Compression::by_content(head_of(&contents));
        }
        Ok(Unpacked { contents, layers })
    }

    /// The formats that are taken off, from the outermost. A plain stream has none.
    pub fn layers(&self) -> &[Compression] {
        &self.layers
    }

    pub fn is_compressed(&self) -> bool {
        !self.layers.is_empty()
    }

    /// The first few thousand bytes of the contents.
    pub fn head(&self) -> &[u8] {
        head_of(&self.contents)
    }
}

impl Read for Unpacked {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.contents.read(buffer)
    }
}

/// A stream whose first bytes were taken to be looked at, and have been put back in front of it.
type Peeked = Chain<Cursor<Vec<u8>>, Reader>;

fn peek(mut source: Reader) -> io::Result<Peeked> {
    let mut head = Vec::with_capacity(HEAD_BYTES);
    source.by_ref().take(HEAD_BYTES as u64).read_to_end(&mut head)?;
    Ok(Cursor::new(head).chain(source))
}

fn head_of(stream: &Peeked) -> &[u8] {
    stream.get_ref().0.get_ref()
}

/// The format in which a file is stored. Deflate and most of Hadoop's own formats start with no
/// fixed bytes, so only the name can tell those.
fn outer_format(name: &Path, head: &[u8]) -> io::Result<Option<Compression>> {
    use Compression::{Deflate, Lz4, Lzo, Snappy};
    match (Compression::by_content(head), Compression::in_hadoop(name)) {
        (Some(Lzo), Some(Lzo)) => Err(refusal::unsupported(Lzo)),
        (Some(format), _) => Ok(Some(format)),
        (None, Some(Deflate)) => Ok(Some(Deflate)),
        (None, Some(format @ (Snappy | Lzo))) => Err(refusal::unsupported(format)),
        (None, Some(Lz4)) if may_be_hadoop_blocks(head) => Err(refusal::unsupported(Lz4)),
        (None, Some(format)) if head.is_empty() => Err(refusal::damaged(format, "it is empty")),
        (None, _) => refuse_damaged_start(name, head).map(|()| None),
    }
}

/// Hadoop's blocks start with two lengths of four bytes each, with the highest byte first.
fn may_be_hadoop_blocks(head: &[u8]) -> bool {
    matches!(head, [] | [0, ..] | [_, _, _, _, 0, ..])
}

/// Text may keep the name that it had before a browser unpacked it. But a compressed file that has
/// lost its first bytes, or all the others, must not pass for such text.
fn refuse_damaged_start(name: &Path, head: &[u8]) -> io::Result<()> {
    let Some(format) = Compression::by_name_in_any_case(name) else { return Ok(()) };
    let is_utf16 = matches!(head, [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..]);
    let is_binary = head.contains(&0) && !is_utf16;
    if can_decode(format) && (is_binary || format.is_cut_off_magic(head)) {
        return Err(refusal::damaged(format, "it starts neither as its name says nor as text"));
    }
    Ok(())
}
