//! Fields between delimiters, with no quoting: TSV.

use protocol::text::push_unescaped;

use super::wanted::Wanted;
use crate::read::batch::Batch;
use crate::read::scan;
use crate::table::names::Escaped;

pub struct Plain {
    delimiter: u8,
    escaped: Escaped,
    lines: Vec<u32>,
}

impl Plain {
    pub fn new(delimiter: u8, escaped: Option<Escaped>) -> Plain {
        Plain { delimiter, escaped: escaped.unwrap_or_default(), lines: Vec::new() }
    }

    pub fn parse(&mut self, block: &[u8], wanted: Wanted, batch: &mut Batch) {
        if wanted != Wanted::NONE && self.escaped.any() && memchr::memchr(b'\\', block).is_some() {
            return self.unescape(block, batch);
        }
        let count = scan::edges(block, [b'\n'], &mut self.lines);
        (batch.is_paired, batch.lines) = (false, count as u64 - 1);
        let lengths = self.lines[1..count].iter().zip(&self.lines).map(|(end, start)| end - start);
        batch.has_empty_lines = lengths.fold(false, |found, len| found | (len == 1));
        if wanted != Wanted::NONE && memchr::memchr(self.delimiter, block).is_some() {
            scan::cut_lines(
                block,
                &self.lines[..count],
                self.delimiter,
                wanted.limit(),
                &mut batch.edges,
                &mut batch.starts,
            );
        } else {
            batch.starts.clear();
            batch.starts.extend(0..count as u32);
            std::mem::swap(&mut batch.edges, &mut self.lines);
        }
    }

    fn unescape(&self, block: &[u8], batch: &mut Batch) {
        batch.begin_pairs();
        batch.copy.extend_from_slice(block);
        let mut start = 0;
        for end in memchr::memchr_iter(b'\n', block) {
            batch.push(start, end);
            for (place, field) in
                block[start..end].split(|&byte| byte == self.delimiter).enumerate()
            {
                let decoded = batch.copy.len();
                if self.escaped.at(place) && field.contains(&b'\\') {
                    push_unescaped(&mut batch.copy, field);
                    batch.push(decoded, batch.copy.len());
                } else {
                    batch.push(start, start + field.len());
                }
                start += field.len() + 1;
            }
            batch.end_row();
            batch.lines += 1;
        }
    }
}
