//! The first lines of a file's text.

use std::io::{self, Read};
use std::path::Path;

use host::codec;

pub struct Head {
    pub text: Vec<u8>,
    pub is_whole_file: bool,
}

impl Head {
    /// Takes about so many bytes, unless the first line is longer.
    pub fn read(path: &Path, bytes: u64) -> io::Result<Head> {
        let mut source = codec::open(path)?;
        let mut text = Vec::new();
        // The text doubles until it holds a whole line.
        loop {
            let wanted = text.len().max(bytes as usize).max(1);
            let count = (&mut source).take(wanted as u64).read_to_end(&mut text)?;
            if count < wanted {
                return Ok(Head { text, is_whole_file: true });
            }
            if let Some(end) = end_outside_quotes(&text).or(protocol::whole_lines(&text)) {
                text.truncate(end);
                return Ok(Head { text, is_whole_file: false });
            }
            // A line beyond the limit is left for the job to refuse.
            if text.len() >= protocol::MAX_LINE_BYTES {
                return Ok(Head { text, is_whole_file: true });
            }
        }
    }
}

/// The end of the last line that does not end inside double quotes, so that no CSV field is cut.
/// `None` if that would lose half of the text, as a stray quote in prose could make it.
fn end_outside_quotes(text: &[u8]) -> Option<usize> {
    let mut is_quoted = false;
    let mut end = 0;
    for (offset, &byte) in text.iter().enumerate() {
        match byte {
            b'"' => is_quoted = !is_quoted,
            b'\n' if !is_quoted => end = offset + 1,
            _ => {}
        }
    }
    if end > text.len() / 2 { Some(end) } else { None }
}
