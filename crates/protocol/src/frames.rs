//! Several files on one stdin, for a job with the hint `tabmill.input.framed`.
//!
//! ```text
//! file 10<LF>file:/in/abytes 4<LF>one<LF>bytes 4<LF>two<LF>file 10<LF>file:/in/b...
//! ```

use std::io::{self, BufRead, BufReader, Read, Write};

use crate::tally::Tally;
use crate::{Input, LineReader, task};

/// Set for a mapper whose stdin is framed.
pub const VARIABLE: &str = "TABMILL_FRAMED";

pub fn begin_file(into: &mut impl Write, uri: &str) -> io::Result<()> {
    into.write_all(format!("file {}\n{uri}", uri.len()).as_bytes())
}

pub fn begin_bytes(into: &mut impl Write, count: u64) -> io::Result<()> {
    into.write_all(format!("bytes {count}\n").as_bytes())
}

/// Gives `visit` each file's URI, if it has one, and its text, which it must read to the end.
pub fn each_file<E: From<io::Error>>(
    input: &mut Input,
    mut visit: impl FnMut(Option<&str>, &mut LineReader<Frames>) -> Result<(), E>,
) -> Result<(), E> {
    let is_framed = std::env::var_os(VARIABLE).is_some();
    let left = if is_framed { 0 } else { u64::MAX };
    let mut text =
        LineReader::new(Frames { source: BufReader::new(input.source()), left, next_file: None });
    text.tally = Tally::Input.if_wanted();
    if !is_framed {
        if !task::under_engine() {
            text.drop_bom();
        }
        return visit(task::input_file().as_deref(), &mut text);
    }
    text.source().next_frame()?;
    while let Some(uri) = text.source().next_file.take() {
        text.restart();
        visit(Some(&uri), &mut text)?;
    }
    Ok(())
}

/// Reads one file, and ends where the next begins.
pub struct Frames<'a> {
    source: BufReader<&'a mut dyn Read>,
    /// Of the current frame.
    left: u64,
    next_file: Option<String>,
}

impl Frames<'_> {
    /// False at the end of the file.
    fn next_frame(&mut self) -> io::Result<bool> {
        let mut line = String::new();
        (&mut self.source).take(32).read_line(&mut line)?;
        match line
            .trim_end()
            .split_once(' ')
            .and_then(|(kind, count)| Some((kind, count.parse().ok()?)))
        {
            Some(("bytes", count)) => self.left = count,
            Some(("file", count)) => {
                self.next_file = Some(io::read_to_string((&mut self.source).take(count))?)
            }
            _ if line.is_empty() => {}
            _ => {
                return Err(io::Error::other(format!(
                    "{VARIABLE} is set, but the input is not framed"
                )));
            }
        }
        Ok(line.starts_with("bytes"))
    }
}

impl Read for Frames<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.left == 0 {
            if self.next_file.is_some() || !self.next_frame()? {
                return Ok(0);
            }
        }
        let count = (&mut self.source).take(self.left).read(buffer)?;
        self.left -= count as u64;
        Ok(count)
    }
}
