//! TSV: fields between delimiters, with no quotes.
//!
//! Two vector scans find the lines and then the wanted fields of each. Only Tabmill's own parts can
//! have escapes, and only a block with a backslash in it takes the slower way that undoes them.

use memchr::{memchr, memchr_iter};
use protocol::text::push_unescaped;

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
    /// Scratch space for the rows as the scans have found them, while they get paired edges.
    scanned: Batch,
}

impl Tsv {
    pub fn new(delimiter: u8, table: &Description) -> Tsv {
        Tsv {
            delimiter,
            escaped: table.escaped.clone().unwrap_or_default(),
            line_edges: Vec::new(),
            scanned: Batch::default(),
        }
    }

    pub fn parse(&mut self, block: &[u8], wanted: Wanted, batch: &mut Batch) {
        if wanted != Wanted::NONE && self.escaped.any() && memchr(b'\\', block).is_some() {
            self.parse_in_place(block, Wanted::All, batch);
            self.undo_escapes(block, batch);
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

    /// Builds the batch anew with its escaped fields decoded. An empty line is a row here, since
    /// Tabmill writes one only for an empty field.
    fn undo_escapes(&mut self, block: &[u8], batch: &mut Batch) {
        let lines = batch.lines;
        self.scanned.take_rows_of(batch);
        batch.begin_pairs();
        batch.lines = lines;
        let mut backslashes = memchr_iter(b'\\', block).peekable();
        for row in self.scanned.all(block).iter() {
            batch.begin_row_as(&row);
            while let Some((index, written)) = row.next_field_at(&mut backslashes) {
                if self.escaped.at(index) {
                    let field =
                        batch.add_decoded(block, |text| push_unescaped(text, &block[written]));
                    batch.set_field(index, field);
                }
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
