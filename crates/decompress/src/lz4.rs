//! Reads all the frames of an LZ4 file. The library's decoder stops after each one.

use std::io::{self, BufRead, ErrorKind, Read};

use lz4_flex::frame::{Error, FrameDecoder};

pub struct Lz4Frames<R: BufRead>(FrameDecoder<R>);

impl<R: BufRead> Lz4Frames<R> {
    pub fn new(source: R) -> Lz4Frames<R> {
        Lz4Frames(FrameDecoder::new(source))
    }

    fn skip(&mut self, bytes: u64) -> io::Result<()> {
        let skipped = io::copy(&mut self.0.get_mut().take(bytes), &mut io::sink())?;
        if skipped < bytes { Err(ErrorKind::UnexpectedEof.into()) } else { Ok(()) }
    }
}

impl<R: BufRead> Read for Lz4Frames<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            // The decoder gives 0 bytes at the end of a frame, but also for an empty block. So the
            // file is whole only if a read that starts at its end does not miss an end mark.
            let starts_at_end = self.0.get_mut().fill_buf()?.is_empty();
            match self.0.read(buffer) {
                Ok(0) if !starts_at_end => {}
                Ok(count) => return Ok(count),
                Err(error) => match skippable_bytes(&error) {
                    Some(bytes) => self.skip(bytes.into())?,
                    None => return Err(error),
                },
            }
        }
    }
}

/// The decoder reports a skippable frame as an error, and leaves its contents unread.
fn skippable_bytes(error: &io::Error) -> Option<u32> {
    match error.get_ref()?.downcast_ref()? {
        Error::SkippableFrame(bytes) => Some(*bytes),
        _ => None,
    }
}
