//! The last bytes of a text, from a file or from a stream that another thread reads.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, Read};
use std::os::unix::fs::FileExt;
use std::sync::{Arc, Mutex};

use job::{InputFile, Stream};
use protocol::listing::TAIL_BYTES;

/// The last [`TAIL_BYTES`] of a plain local file, or all of a shorter one.
pub fn of_file(file: &InputFile) -> io::Result<Vec<u8>> {
    let len = file.len.min(TAIL_BYTES);
    let mut tail = vec![0; len as usize];
    File::open(&file.path)?.read_exact_at(&mut tail, file.len - len)?;
    Ok(tail)
}

/// The last [`TAIL_BYTES`] that have been read of a stream.
#[derive(Clone)]
pub struct StreamTail(Arc<Mutex<Seen>>);

struct Seen {
    last_bytes: VecDeque<u8>,
    has_ended: bool,
}

impl StreamTail {
    /// Follows the stream that goes on after the file `start`. It must be read through the result.
    pub fn follow(start: &InputFile, rest: Stream) -> io::Result<(StreamTail, Stream)> {
        let seen = Seen { last_bytes: of_file(start)?.into(), has_ended: false };
        let tail = StreamTail(Arc::new(Mutex::new(seen)));
        Ok((tail.clone(), Box::new(Followed { rest, tail })))
    }

    /// It is `None` if the stream has not been read to its end.
    pub fn bytes(&self) -> Option<Vec<u8>> {
        let seen = self.0.lock().unwrap();
        seen.has_ended.then(|| seen.last_bytes.clone().into())
    }

    fn push(&self, text: &[u8]) {
        let surplus_of = |len: usize| len.saturating_sub(TAIL_BYTES as usize);
        let mut seen = self.0.lock().unwrap();
        seen.has_ended = text.is_empty();
        let kept = &mut seen.last_bytes;
        kept.extend(&text[surplus_of(text.len())..]);
        let surplus = surplus_of(kept.len());
        kept.drain(..surplus);
    }
}

struct Followed {
    rest: Stream,
    tail: StreamTail,
}

impl Read for Followed {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.rest.read(buffer)?;
        self.tail.push(&buffer[..len]);
        Ok(len)
    }
}
