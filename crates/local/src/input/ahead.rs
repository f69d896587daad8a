//! Reads on a thread of its own, so that unpacking a file need not wait for the pipe.

use std::io::{self, Cursor, Read};
use std::sync::mpsc::{Receiver, sync_channel};
use std::thread;

const BLOCK_BYTES: usize = 120 << 10;
const BLOCKS_AHEAD: usize = 4;

pub struct Ahead {
    blocks: Receiver<io::Result<Vec<u8>>>,
    current: Cursor<Vec<u8>>,
}

impl Ahead {
    /// The thread ends with the source, or when this is dropped.
    pub fn new(mut source: impl Read + Send + 'static) -> io::Result<Ahead> {
        let (sender, blocks) = sync_channel(BLOCKS_AHEAD);
        thread::Builder::new().spawn(move || {
            loop {
                let mut block = Vec::with_capacity(BLOCK_BYTES);
                let read = (&mut source).take(BLOCK_BYTES as u64).read_to_end(&mut block);
                let is_last = !matches!(read, Ok(BLOCK_BYTES));
                if sender.send(read.map(|_| block)).is_err() || is_last {
                    return;
                }
            }
        })?;
        Ok(Ahead { blocks, current: Cursor::default() })
    }
}

impl Read for Ahead {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.current.position() == self.current.get_ref().len() as u64
            && let Ok(block) = self.blocks.recv()
        {
            self.current = Cursor::new(block?);
        }
        self.current.read(buffer)
    }
}
