//! Reads on a thread of its own, so that unpacking a file need not wait for the mapper's pipe.

use std::io::{self, Cursor, Read};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::thread;

const BLOCK_BYTES: usize = 120 << 10;
const BLOCKS_AHEAD: usize = 4;

pub struct ReadAhead {
    /// The source's bytes in order. An error or a short block is the last message.
    blocks: Receiver<io::Result<Vec<u8>>>,
    current: Cursor<Vec<u8>>,
}

impl ReadAhead {
    /// The thread ends with the source, or when this is dropped.
    pub fn new(source: impl Read + Send + 'static) -> io::Result<ReadAhead> {
        let (sender, blocks) = sync_channel(BLOCKS_AHEAD);
        thread::Builder::new().spawn(move || send_blocks(source, &sender))?;
        Ok(ReadAhead { blocks, current: Cursor::default() })
    }
}

fn send_blocks(mut source: impl Read, sender: &SyncSender<io::Result<Vec<u8>>>) {
    loop {
        let mut block = Vec::with_capacity(BLOCK_BYTES);
        let read = (&mut source).take(BLOCK_BYTES as u64).read_to_end(&mut block);
        let is_last = !matches!(read, Ok(BLOCK_BYTES));
        let has_receiver = sender.send(read.map(|_| block)).is_ok();
        if is_last || !has_receiver {
            return;
        }
    }
}

impl Read for ReadAhead {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let is_used_up = self.current.position() == self.current.get_ref().len() as u64;
        if is_used_up && let Ok(block) = self.blocks.recv() {
            self.current = Cursor::new(block?);
        }
        self.current.read(buffer)
    }
}
