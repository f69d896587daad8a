//! Turns text in a declared encoding into UTF-8.

use std::io::{self, Read};

use encoding_rs::{Decoder, UTF_16BE, UTF_16LE};
use protocol::LineReader;

use super::blocks::Blocks;
use crate::table::encoding::Encoding;

/// The current file of an input, as UTF-8. Bytes that are no character become U+FFFD.
pub struct Decoded<'a, R> {
    input: &'a mut LineReader<R>,
    encoding: Encoding,
    /// It is `None` once the file has ended.
    decoder: Option<Decoder>,
    text: String,
    /// How much of `text` has been read.
    position: usize,
    /// The number of the file's bytes so far.
    bytes: u64,
    has_replaced_bytes: bool,
}

impl<'a, R: Read> Decoded<'a, R> {
    pub fn new(input: &'a mut LineReader<R>, encoding: Encoding, has_start: bool) -> Self {
        // Only at the start of a file can the first bytes be a byte order mark.
        let decoder = if has_start {
            encoding.0.new_decoder()
        } else {
            encoding.0.new_decoder_without_bom_handling()
        };
        Decoded {
            input,
            encoding,
            decoder: Some(decoder),
            text: String::new(),
            position: 0,
            bytes: 0,
            has_replaced_bytes: false,
        }
    }

    pub fn next_file(&mut self) -> bool {
        self.decoder = Some(self.encoding.0.new_decoder());
        self.bytes = 0;
        self.has_replaced_bytes = false;
        self.input.next_file()
    }

    pub fn has_replaced_bytes(&self) -> bool {
        self.has_replaced_bytes
    }

    /// Replaces `text` by that of the next bytes. Returns false if the file had ended before.
    fn decode_more(&mut self) -> io::Result<bool> {
        let Some(decoder) = &mut self.decoder else { return Ok(false) };
        let bytes = Blocks::Bytes.next(self.input)?.unwrap_or_default();
        self.bytes += bytes.len() as u64;
        // An engine ends each file with the byte of an LF, which in UTF-16 is half a character.
        let is_utf16 = [UTF_16LE, UTF_16BE].contains(&decoder.encoding());
        let has_stray_byte = is_utf16 && self.bytes % 2 == 1;
        let is_last = bytes.is_empty() && !has_stray_byte;

        self.text.clear();
        self.position = 0;
        self.text.reserve(decoder.max_utf8_buffer_length(bytes.len()).unwrap_or_default());
        let (_, _, has_replaced) = decoder.decode_to_string(bytes, &mut self.text, is_last);
        self.has_replaced_bytes |= has_replaced;
        if bytes.is_empty() {
            self.decoder = None;
        }
        Ok(true)
    }
}

impl<R: Read> Read for Decoded<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.position == self.text.len() && self.decode_more()? {}
        let count = (&self.text.as_bytes()[self.position..]).read(buffer)?;
        self.position += count;
        Ok(count)
    }
}
