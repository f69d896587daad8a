//! Fields between delimiters, with no quoting: TSV.

use protocol::text::push_unescaped;

use crate::batch::Batch;
use crate::names::Escaped;
use crate::scan;

pub struct Plain {
    delimiter: u8,
    escaped: Escaped,
    /// Off while nothing asks for a field, which leaves each line as one.
    pub cuts_fields: bool,
    all_marks: Vec<u64>,
    line_marks: Vec<u64>,
}

impl Plain {
    pub fn new(delimiter: u8, escaped: Option<Escaped>) -> Plain {
        let escaped = escaped.unwrap_or_default();
        Plain {
            delimiter,
            escaped,
            cuts_fields: true,
            all_marks: Vec::new(),
            line_marks: Vec::new(),
        }
    }

    pub fn parse(&mut self, block: &[u8], batch: &mut Batch) {
        if self.cuts_fields && self.escaped.any() && memchr::memchr(b'\\', block).is_some() {
            return self.unescape(block, batch);
        }
        scan::find_all(block, [b'\n'], &mut self.line_marks);
        if self.cuts_fields {
            scan::find_all(block, [self.delimiter, b'\n'], &mut self.all_marks);
        }
        let marks = if self.cuts_fields { &self.all_marks } else { &self.line_marks };
        scan::edges(marks, &mut batch.edges);
        let lines: u32 = self.line_marks.iter().map(|mask| mask.count_ones()).sum();
        if batch.edges.len() == lines as usize + 1 {
            batch.starts.clear();
            batch.starts.extend(0..=lines);
        } else {
            scan::places(marks, &self.line_marks, &mut batch.starts);
        }
        (batch.is_paired, batch.lines) = (false, lines.into());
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
