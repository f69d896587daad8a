//! Sees to it that a mapper reads text, whatever is on its stdin.
//!
//! A look at a pipe goes into the buffer of Rust's stdin, which takes nothing away from the mapper.
//! So plain text costs one small read, and nothing for each row.

use std::fs::File;
use std::io::{self, BufRead, Cursor, IsTerminal, Read, Seek, Take};
use std::os::fd::AsFd;
use std::os::unix::fs::FileExt;
use std::path::Path;

use protocol::compression::{Compression, MAX_MAGIC_BYTES};
use protocol::stored::Stored;

use crate::{ReadAhead, Reader, Unpacked, decoder, refusal};

/// If stdin is compressed, returns its contents, which a thread of their own unpacks.
pub fn unpacked() -> io::Result<Option<Reader>> {
    let mut stdin = io::stdin().lock();
    if stdin.is_terminal() || is_plain(stdin.fill_buf()?) {
        return Ok(None);
    }
    let head = stdin.fill_buf()?.to_vec();
    stdin.consume(head.len());
    let contents = Unpacked::open(Path::new("stdin"), Cursor::new(head).chain(as_file()?))?;
    Ok(Some(Box::new(ReadAhead::new(contents)?)))
}

/// Fails if stdin starts as a compressed file does. This is for a mapper under an engine, which has
/// cut such a file into splits and lines, and so has spoilt it.
pub fn refuse_compressed() -> io::Result<()> {
    refuse_magic(io::stdin().lock().fill_buf()?)
}

/// The text of a split whose file is stdin itself. As an engine's would, it ends in a line break.
pub fn of_stored(stored: Stored) -> io::Result<Reader> {
    let mut file = as_file()?;
    let text: Reader = match stored {
        Stored::Plain { bytes } => {
            if file.stream_position()? == 0 {
                let mut head = [0; HEAD_BYTES];
                let len = file.read_at(&mut head, 0)?;
                refuse_magic(&head[..len])?;
            }
            Box::new(Promised(file.take(bytes)))
        }
        Stored::Compressed(format) => {
            let mut contents = decoder(format, file)?;
            let mut head = Vec::new();
            contents.by_ref().take(HEAD_BYTES as u64).read_to_end(&mut head)?;
            refuse_magic(&head)?;
            Box::new(ReadAhead::new(Cursor::new(head).chain(contents))?)
        }
    };
    Ok(Box::new(Ended { text, is_in_line: false }))
}

/// How much of a text is looked at, to be sure that it is not compressed.
const HEAD_BYTES: usize = 4 << 10;

fn as_file() -> io::Result<File> {
    io::stdin().as_fd().try_clone_to_owned().map(File::from)
}

fn refuse_magic(head: &[u8]) -> io::Result<()> {
    match Compression::by_content(head) {
        Some(format) => Err(refusal::not_unpacked_by_engine(format)),
        None => Ok(()),
    }
}

/// Whether the first read shows that the stream is not compressed. A pipe may give too few bytes.
fn is_plain(head: &[u8]) -> bool {
    let is_enough = head.is_empty() || head.len() >= MAX_MAGIC_BYTES || head.contains(&b'\n');
    is_enough && Compression::by_content(head).is_none()
}

/// Bytes that a file had when it was listed, and so must still have.
struct Promised(Take<File>);

impl Read for Promised {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.0.read(buffer)?;
        if count == 0 && !buffer.is_empty() && self.0.limit() > 0 {
            return Err(io::Error::other(format!("it {}", protocol::stored::SHRUNK)));
        }
        Ok(count)
    }
}

/// Gives a text's last line an LF, if it has none.
struct Ended {
    text: Reader,
    is_in_line: bool,
}

impl Read for Ended {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut count = self.text.read(buffer)?;
        if count == 0 && self.is_in_line {
            count = b"\n".as_slice().read(buffer)?;
        }
        if let Some(&last) = buffer[..count].last() {
            self.is_in_line = last != b'\n';
        }
        Ok(count)
    }
}
