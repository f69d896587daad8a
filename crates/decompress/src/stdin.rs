//! Sees to it that a mapper finds no compressed bytes on its stdin.
//!
//! Both functions look into the buffer of Rust's stdin, which takes nothing away from the mapper.
//! So plain text costs one small read, and nothing for each row.

use std::fs::File;
use std::io::{self, BufRead, Cursor, IsTerminal, PipeWriter, Read};
use std::os::fd::AsFd;
use std::path::Path;
use std::thread;

use protocol::compression::{Compression, MAX_MAGIC_BYTES};

use crate::{Unpacked, refusal};

/// If stdin is compressed, replaces it by a pipe into which a thread writes its contents.
///
/// An error on that thread goes to `fail`, which must end the process. The pipe stays open until
/// then, so the mapper cannot take a part of its input for all of it.
pub fn unpack(fail: fn(io::Error) -> !) -> io::Result<()> {
    let mut stdin = io::stdin().lock();
    if stdin.is_terminal() || is_plain(stdin.fill_buf()?) {
        return Ok(());
    }
    let head = stdin.fill_buf()?.to_vec();
    stdin.consume(head.len());
    let rest = File::from(stdin.as_fd().try_clone_to_owned()?);

    let (reader, mut writer) = io::pipe()?;
    rustix::stdio::dup2_stdin(reader)?;
    thread::Builder::new().spawn(move || {
        if let Err(error) = copy_contents(Cursor::new(head).chain(rest), &mut writer) {
            fail(error);
        }
    })?;
    Ok(())
}

/// Fails if stdin starts as a compressed file does. This is for a mapper under an engine, which has
/// cut such a file into splits and lines, and so has spoilt it.
pub fn refuse_compressed() -> io::Result<()> {
    match Compression::by_content(io::stdin().lock().fill_buf()?) {
        Some(format) => Err(refusal::not_unpacked_by_engine(format)),
        None => Ok(()),
    }
}

/// Whether the first read shows that the stream is not compressed. A pipe may give too few bytes.
fn is_plain(head: &[u8]) -> bool {
    let is_enough = head.is_empty() || head.len() >= MAX_MAGIC_BYTES || head.contains(&b'\n');
    is_enough && Compression::by_content(head).is_none()
}

fn copy_contents(source: impl Read + Send + 'static, into: &mut PipeWriter) -> io::Result<()> {
    // This is what a pipe holds. `copy` alone would move an eighth of it at a time.
    const BLOCK_BYTES: usize = 64 << 10;
    let contents = Unpacked::open(Path::new("stdin"), source)?;
    io::copy(&mut io::BufReader::with_capacity(BLOCK_BYTES, contents), into)?;
    Ok(())
}
