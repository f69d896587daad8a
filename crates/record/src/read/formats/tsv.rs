//! TSV: fields between delimiters, with no quotes.
//!
//! Two vector scans find the lines and then the wanted fields of each. Only Tabmill's own parts can
//! have escapes, and only a block with a backslash in it takes the slower way that undoes them.

use memchr::memchr;
use protocol::text::push_unescaped;

use super::lines::line_ranges;
use super::wanted::Wanted;
use crate::read::batch::Batch;
use crate::read::edges::Arrangement;
use crate::read::scan;
use crate::table::description::Description;
use crate::table::names::Escaped;

pub struct Tsv {
    delimiter: u8,
    escaped: Escaped,
    /// Scratch space for the edges of a block's lines.
    line_edges: Vec<u32>,
}

impl Tsv {
    pub fn new(delimiter: u8, table: &Description) -> Tsv {
        Tsv {
            delimiter,
            escaped: table.escaped.clone().unwrap_or_default(),
            line_edges: Vec::new(),
        }
    }

    pub fn parse(&mut self, block: &[u8], wanted: Wanted, batch: &mut Batch) {
        if wanted != Wanted::NONE && self.escaped.any() && memchr(b'\\', block).is_some() {
            self.parse_with_escapes(block, batch);
        } else {
            self.parse_in_place(block, wanted, batch);
        }
    }

    fn parse_in_place(&mut self, block: &[u8], wanted: Wanted, batch: &mut Batch) {
        let edge_count = scan::edges(block, [b'\n'], &mut self.line_edges);
        let lines = &self.line_edges[..edge_count];
        batch.begin(Arrangement::Shared);
        batch.lines = edge_count as u64 - 1;
        batch.has_empty_lines = has_empty_line(lines);

        let Batch { edges, starts, .. } = batch;
        if wanted != Wanted::NONE && memchr(self.delimiter, block).is_some() {
            scan::cut_lines(block, lines, [self.delimiter], wanted.limit(), edges, starts);
        } else {
            // Each line is one field, so the edges of the lines are all that there are.
            std::mem::swap(edges, &mut self.line_edges);
            starts.clear();
            starts.extend(0..edge_count as u32);
        }
    }

    /// An empty line is a row here, since Tabmill writes one only for an empty field.
    fn parse_with_escapes(&self, block: &[u8], batch: &mut Batch) {
        batch.begin_pairs();
        for line in line_ranges(block) {
            batch.lines += 1;
            batch.begin_row(line.clone());
            let mut start = line.start;
            for (index, field) in block[line].split(|&byte| byte == self.delimiter).enumerate() {
                let range = if self.escaped.at(index) && field.contains(&b'\\') {
                    batch.add_decoded(block, |text| push_unescaped(text, field))
                } else {
                    start..start + field.len()
                };
                batch.push_field(range);
                start += field.len() + 1;
            }
            batch.end_row();
        }
    }
}

fn has_empty_line(line_edges: &[u32]) -> bool {
    let lengths = line_edges[1..].iter().zip(line_edges).map(|(end, start)| end - start);
    // An empty line is its LF alone. An early exit would keep the compiler from using vectors.
    lengths.fold(false, |found, length| found | (length == 1))
}
