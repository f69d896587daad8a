//! Cuts the lines of a block into the fields of their rows.

use std::ops::Range;

use super::shape::{RUN_LINES, Run, STOPS, Shape};
use super::slot::{Content, Slot};
use super::template::Template;
use crate::read::batch::{Batch, Pair, pair, range_of};
use crate::read::scan::{self, room_for};

/// Scratch space for the cutting of a block.
#[derive(Default)]
pub struct Cutter {
    line_edges: Vec<u32>,
    /// The edges of the lines and of their first stops, and where each line starts among those.
    stop_edges: Vec<u32>,
    starts: Vec<u32>,
}

impl Cutter {
    /// Gives each row the fields of these first `slots` of the template, as far as it has them.
    pub fn cut(&mut self, block: &[u8], template: &Template, slots: &[Slot], batch: &mut Batch) {
        let Cutter { line_edges, stop_edges, starts } = self;
        let shape = Shape::new(&template.prefix, slots);
        let edge_count = scan::edges(block, [b'\n'], line_edges);
        let lines = &line_edges[..edge_count];
        scan::cut_lines(block, lines, STOPS, shape.stop_count, stop_edges, starts);

        batch.begin_written_pairs();
        batch.lines = edge_count as u64 - 1;
        let mut rows = RowWriter::new(block, template, slots, &shape, batch);
        let mut rest = &starts[..];
        while let [first, second, ..] = *rest {
            let has_stops = |[start, end]: &&[u32; 2]| (end - start) as usize > shape.stop_count;
            let len = rest.array_windows().take(RUN_LINES).take_while(has_stops).count();
            if len == 0 {
                rows.add_by_endings([stop_edges[first as usize], stop_edges[second as usize]]);
            } else {
                rows.add_run(Run::new(&stop_edges[first as usize..=rest[len] as usize], &shape));
            }
            rest = &rest[len.max(1)..];
        }
    }
}

/// Adds a block's rows to a batch.
struct RowWriter<'a> {
    block: &'a [u8],
    template: &'a Template,
    slot_count: usize,
    shape: &'a Shape,
    /// The number of pairs in a row that is not short: one for its line, and one for each field.
    width: usize,
    batch: &'a mut Batch,
}

impl<'a> RowWriter<'a> {
    fn new(
        block: &'a [u8],
        template: &'a Template,
        slots: &[Slot],
        shape: &'a Shape,
        batch: &'a mut Batch,
    ) -> RowWriter<'a> {
        let width = 1 + slots.iter().map(|slot| slot.content.column_count()).sum::<usize>();
        RowWriter { block, template, slot_count: slots.len(), shape, width, batch }
    }

    /// The index of the next row's first edge.
    fn next_edge(&self) -> usize {
        self.batch.starts[self.batch.starts.len() - 1] as usize
    }

    fn add_run(&mut self, run: Run) {
        let misfits = &mut [false; RUN_LINES][..run.line_count()];
        self.shape.find_misfits(self.block, run, misfits);
        let mut first = 0;
        for alike in misfits.chunk_by(|a, b| a == b) {
            let part = run.part(first..first + alike.len());
            let are_misfits = alike[0];
            if are_misfits {
                part.lines().for_each(|line| self.add_by_endings(line));
            } else {
                self.add_by_shape(part);
            }
            first += alike.len();
        }
    }

    fn add_by_shape(&mut self, run: Run) {
        let len = run.line_count();
        let RowWriter { block, template, shape, width, .. } = *self;
        let first_edge = self.next_edge();
        let rows = room_for(&mut self.batch.edges, first_edge, 2 * width * len).as_chunks_mut().0;
        shape.write_rows(run, rows, width);
        let edge_after = |pairs: usize| (first_edge + 2 * pairs) as u32;
        if shape.slot_count == self.slot_count {
            self.batch.starts.extend((1..len + 1).map(|count| edge_after(count * width)));
            return;
        }
        let from_shape = 1 + shape.field_count();
        let mut kept = 0;
        for (index, rest) in shape.rests(run).enumerate() {
            let start = index * width;
            let line = Line { block, range: range_of(rows[start]) };
            let others = shape.slot_count..self.slot_count;
            let pairs = &mut rows[start + from_shape..];
            let filled = from_shape + line.write_by_endings(template, others, rest, pairs);
            if kept < start {
                // An earlier row was short, and rows have no gaps between them.
                rows.copy_within(start..start + filled, kept);
            }
            kept += filled;
            self.batch.starts.push(edge_after(kept));
        }
    }

    /// Adds the row of any line, unless that is blank.
    fn add_by_endings(&mut self, edges: Pair) {
        let line = Line { block: self.block, range: range_of(edges) };
        if line.text().trim_ascii_start().is_empty() {
            return;
        }
        let first_edge = self.next_edge();
        let row = room_for(&mut self.batch.edges, first_edge, 2 * self.width).as_chunks_mut().0;
        let filled = line.write_row(self.template, self.slot_count, row);
        self.batch.starts.push((first_edge + 2 * filled) as u32);
    }
}

struct Line<'a> {
    block: &'a [u8],
    range: Range<usize>,
}

impl Line<'_> {
    #[inline(always)]
    fn text(&self) -> &[u8] {
        &self.block[self.range.clone()]
    }

    /// Writes the line and the fields of so many slots. Returns the number of pairs that makes.
    #[inline(always)]
    fn write_row(&self, template: &Template, slot_count: usize, row: &mut [Pair]) -> usize {
        row[0] = pair(self.range.clone());
        if !template.prefix.is_empty() && !self.text().starts_with(&template.prefix) {
            return 1;
        }
        let start = self.range.start + template.prefix.len();
        1 + self.write_by_endings(template, 0..slot_count, start, &mut row[1..])
    }

    /// Lets each slot at these `indexes` find its own end, from the position `at` on. Returns the
    /// number of pairs that it has written.
    #[inline(never)]
    fn write_by_endings(
        &self,
        template: &Template,
        indexes: Range<usize>,
        mut at: usize,
        pairs: &mut [Pair],
    ) -> usize {
        let mut filled = 0;
        for index in indexes {
            let slot = &template.slots[index];
            let in_line = at - self.range.start;
            let Some(len) = template.length(index, slot, self.text(), in_line) else { break };
            // `at` passes the end of a line that stops within, or before, a variable's suffix.
            let start = at.min(self.range.end);
            match slot.content {
                Content::Ignored => {}
                Content::Column => pairs[filled] = pair(start..start + len),
                Content::Request => {
                    write_request(self.block, start..start + len, &mut pairs[filled..])
                }
            }
            filled += slot.content.column_count();
            at += len + slot.suffix.len();
        }
        filled
    }
}

/// Writes the three fields of `GET /path HTTP/1.1`. A client may leave out any, and a path may hold
/// spaces.
#[inline(always)]
fn write_request(block: &[u8], value: Range<usize>, pairs: &mut [Pair]) {
    let request = &block[value.clone()];
    let end = request.len();
    let method_end = request.iter().position(|&byte| byte == b' ').unwrap_or(end);
    let path_end = match request.iter().rposition(|&byte| byte == b' ') {
        Some(space) if space > method_end && request[space..].starts_with(b" HTTP/") => space,
        _ => end,
    };
    // A part that is left out would start after its end, and becomes empty.
    let in_block =
        |part: Range<usize>| pair(value.start + part.start.min(part.end)..value.start + part.end);
    let parts = [0..method_end, method_end + 1..path_end, path_end + 1..end];
    pairs[..parts.len()].copy_from_slice(&parts.map(in_block));
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::sample::{Index, select};

    use super::super::notation::Notation;
    use super::*;

    const LOGS: [(&str, &str); 4] = [
        ("combined", r#"::1 - al [04/Mar/2024:10:00:00 +0000] "GET /a HTTP/1.1" 200 5 "-" "a b""#),
        ("common", r#"::1 - - [04/Mar/2024:10:00:00 +0000] "GET /a HTTP/2.0" 200 512"#),
        (
            "[$time_iso8601] $_x|$status\t$request\t$a",
            "[2024-03-04T10:00:00Z] x|200\tGET / HTTP/1.0\ta",
        ),
        (r#"a="$a" b="$b" c"#, r#"a="1" b="2" c"#),
    ];
    const PIECES: [&str; 11] = ["", " ", "\"", "]", "\t", "|", "\\", " [", "] \"", "\" ", " HTTP/"];

    fn template_of(format: &str) -> Template {
        Template::new(Notation::new(format).unwrap()).unwrap()
    }

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(5000))]
        #[test]
        fn the_shape_changes_no_field(
            (format, line) in select(&LOGS),
            lines in vec(vec((any::<Index>(), 0..2usize, select(&PIECES)), 0..3), 1..6),
            columns in 0..12usize,
        ) {
            let mut block = String::new();
            for changes in lines {
                let mut text = line.to_owned();
                for (place, removed, piece) in changes {
                    let start = place.index(text.len());
                    text.replace_range(start..start + removed, piece);
                }
                block += &format!("{text}\n");
            }
            let template = template_of(format);
            let slots = template.slots_for(columns);
            let mut batch = Batch::default();
            Cutter::default().cut(block.as_bytes(), &template, slots, &mut batch);

            prop_assert_eq!(batch.starts.len(), block.lines().count() + 1);
            let mut start = 0;
            for (text, &[first, last]) in block.lines().zip(batch.starts.array_windows()) {
                let mut wanted = [[0; 2]; 20];
                let line = Line { block: block.as_bytes(), range: start..start + text.len() };
                let filled = line.write_row(&template, slots.len(), &mut wanted);
                let found = &batch.edges[first as usize..last as usize];
                prop_assert_eq!(found, wanted[..filled].as_flattened(), "{}", text);
                start += text.len() + 1;
            }
        }
    }

    #[test]
    fn the_shape_of_the_combined_format_gives_all_but_the_agent() {
        let template = template_of("combined");
        let shape = Shape::new(&template.prefix, &template.slots);
        let block = format!("{}\n", LOGS[0].1).into_bytes();
        let mut edges = Vec::new();
        scan::edges(&block, STOPS, &mut edges);
        let mut misfits = [true];
        shape.find_misfits(&block, Run::new(&edges[..shape.stop_count + 2], &shape), &mut misfits);
        assert_eq!(misfits, [false]);
        assert_eq!(shape.field_count(), template.names.count() - 1);
    }
}
