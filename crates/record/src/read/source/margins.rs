//! Drops the lines around and between the rows: titles, footers and comments.
//!
//! A title or a comment leaves an empty line behind. That is no row in any format, and the lines
//! after it keep their numbers for messages.

use std::collections::VecDeque;
use std::io;

use memchr::memchr2;
use protocol::MAX_LINE_BYTES;

use super::blocks::Blocks;
use crate::table::description::Description;

/// The bytes of a blank line. A spreadsheet saves a blank row as its delimiters, and DOS ended a
/// file with ^Z.
const BLANK: &[u8] = b"\r\n \t,;|\x1A";

pub struct Margins {
    title_lines: u64,
    footer_lines: usize,
    comment: Option<Vec<u8>>,
    /// The lines of this file's title that are yet to come.
    title_lines_left: u64,
    /// The lines that were pushed and not yet passed on, the `ready` ones first.
    text: Vec<u8>,
    ready: usize,
    /// The length in `text` of each line that may yet turn out to be in the footer.
    held: VecDeque<usize>,
}

impl Margins {
    /// Returns `None` if no flag asks for a line to be dropped.
    pub fn new(table: &Description, blocks: Blocks, has_start: bool) -> Option<Margins> {
        let title_lines = table.skip.unwrap_or(0);
        let footer_lines = table.skip_footer.unwrap_or(0) as usize;
        // Where a field may span lines, only the parser knows which lines start a row.
        let comment = table.comment().filter(|_| blocks != Blocks::ExactLines).map(Vec::from);
        (title_lines > 0 || footer_lines > 0 || comment.is_some()).then(|| Margins {
            title_lines,
            footer_lines,
            comment,
            title_lines_left: if has_start { title_lines } else { 0 },
            text: Vec::new(),
            ready: 0,
            held: VecDeque::new(),
        })
    }

    /// Forgets what is held, which was the footer of the file before.
    pub fn begin_file(&mut self) {
        self.title_lines_left = self.title_lines;
        self.text.clear();
        self.ready = 0;
        self.held.clear();
    }

    pub fn is_still_skipping(&self) -> bool {
        (1..self.title_lines).contains(&self.title_lines_left)
    }

    /// Takes the next whole lines, and says whether any are now [ready](Self::ready).
    pub fn push(&mut self, mut lines: &[u8]) -> io::Result<bool> {
        self.text.drain(..std::mem::take(&mut self.ready));
        if self.text.len() > MAX_LINE_BYTES {
            let limit = MAX_LINE_BYTES >> 20;
            return Err(io::Error::other(format!(
                "the lines of --skip-footer are longer than the limit of {limit} MiB together"
            )));
        }
        while !lines.is_empty() {
            let is_past_title = self.title_lines_left == 0;
            if is_past_title && self.footer_lines == 0 && self.comment.is_none() {
                self.text.extend_from_slice(lines);
                self.ready = self.text.len();
                break;
            }
            let (line, rest) = lines.split_at(first_line_len(lines));
            self.push_line(line);
            lines = rest;
        }
        Ok(self.ready > 0)
    }

    /// The lines that the last push has shown to lie before the footer.
    pub fn ready(&self) -> &[u8] {
        &self.text[..self.ready]
    }

    fn push_line(&mut self, line: &[u8]) {
        let is_title = self.title_lines_left > 0;
        self.title_lines_left -= u64::from(is_title);
        let is_comment = self.comment.as_ref().is_some_and(|start| line.starts_with(start));
        let kept = if is_title || is_comment { b"\n" } else { line };
        self.text.extend_from_slice(kept);
        self.held.push_back(kept.len());

        // A blank line counts as one of the footer only once a filled one follows it.
        if !is_blank_line(line) || self.footer_lines == 0 {
            let released = self.held.len().saturating_sub(self.footer_lines);
            self.ready += self.held.drain(..released).sum::<usize>();
        }
    }
}

pub fn is_blank_line(line: &[u8]) -> bool {
    line.iter().all(|byte| BLANK.contains(byte))
}

/// The length of the first line, with its ending.
fn first_line_len(lines: &[u8]) -> usize {
    match memchr2(b'\n', b'\r', lines) {
        Some(end) if lines[end..].starts_with(b"\r\n") => end + 2,
        Some(end) => end + 1,
        None => lines.len(),
    }
}

#[cfg(test)]
mod tests {
    use bstr::ByteSlice;
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn the_lines_that_stay_do_not_depend_on_the_blocks(
            lines in vec("[#a]{0,2}", 0..12),
            skip in 0..4usize,
            footer in 0..4usize,
            lines_per_block in 1..5usize,
        ) {
            let table = Description {
                skip: Some(skip as u64),
                skip_footer: Some(footer as u64),
                comment: Some("#".into()),
                ..Description::default()
            };
            let mut margins = Margins::new(&table, Blocks::Lines, true).unwrap();
            let mut passed = Vec::new();
            for block in lines.chunks(lines_per_block) {
                margins.push((block.join("\n") + "\n").as_bytes()).unwrap();
                passed.extend_from_slice(margins.ready());
            }

            let filled_end = lines.iter().rposition(|line| !line.is_empty()).map_or(0, |at| at + 1);
            let numbered = lines.iter().map(String::as_bytes).enumerate();
            let wanted = numbered.take(filled_end.saturating_sub(footer)).skip(skip);
            let is_row = |(_, line): &(usize, &[u8])| !line.is_empty() && line[0] != b'#';
            prop_assert_eq!(
                Vec::from_iter(passed.lines().enumerate().filter(|(_, line)| !line.is_empty())),
                Vec::from_iter(wanted.filter(is_row))
            );
        }
    }
}
