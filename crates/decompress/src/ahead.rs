//! Reads on a thread of its own, so that one thread can unpack a file while another parses it.

use std::io::{self, Read};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread;

/// A decoder copies its window of past text after each call, so a block is several times as large.
const BLOCK_BYTES: usize = 256 << 10;
const BLOCKS: usize = 4;

/// A buffer of [`BLOCK_BYTES`], and how many of them hold text.
#[derive(Default)]
struct Block {
    bytes: Vec<u8>,
    len: usize,
}

pub struct ReadAhead {
    /// The source's bytes in order. An error or an empty block is the last message.
    filled: Receiver<io::Result<Block>>,
    /// The way back for the blocks that have been read. Their number bounds the thread's lead.
    used: Sender<Block>,
    current: Block,
    /// How much of `current` has been read.
    position: usize,
}

impl ReadAhead {
    /// The thread ends with the source, or when this is dropped.
    pub fn new(source: impl Read + Send + 'static) -> io::Result<ReadAhead> {
        let (to_reader, filled) = channel();
        let (used, empty) = channel();
        for _ in 1..BLOCKS {
            used.send(Block::default()).expect("the receiver is still here");
        }
        thread::Builder::new().spawn(move || fill_blocks(source, &empty, &to_reader))?;
        Ok(ReadAhead { filled, used, current: Block::default(), position: 0 })
    }
}

fn fill_blocks(mut source: impl Read, empty: &Receiver<Block>, filled: &Sender<io::Result<Block>>) {
    for mut block in empty {
        block.bytes.resize(BLOCK_BYTES, 0);
        let read = loop {
            match source.read(&mut block.bytes) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                read => break read,
            }
        };
        let is_last = !matches!(read, Ok(1..));
        let has_receiver = filled.send(read.map(|len| Block { len, ..block })).is_ok();
        if is_last || !has_receiver {
            return;
        }
    }
}

impl Read for ReadAhead {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.position == self.current.len {
            // After the last message, the thread takes no block back and sends none. So a closed
            // channel reads as the end of the text.
            let _ = self.used.send(std::mem::take(&mut self.current));
            self.position = 0;
            self.current = self.filled.recv().unwrap_or_else(|_| Ok(Block::default()))?;
        }
        let count = (&self.current.bytes[self.position..self.current.len]).read(buffer)?;
        self.position += count;
        Ok(count)
    }
}
