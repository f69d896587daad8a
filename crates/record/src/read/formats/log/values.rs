//! Cuts the lines of a block into the fields of their rows.

use std::ops::Range;

use super::shape::{Edges, STOPS, Shape};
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
        let most_pairs = 1 + slots.iter().map(|slot| slot.content.column_count()).sum::<usize>();

        batch.begin_written_pairs();
        batch.lines = edge_count as u64 - 1;
        let mut count = 0;
        for &[first, last] in starts.array_windows() {
            let [first, last] = [first as usize, last as usize];
            let line = Line { block, range: range_of([stop_edges[first], stop_edges[last]]) };
            if line.text().trim_ascii_start().is_empty() {
                continue;
            }
            let has_stops = last - first > shape.stop_count;
            let edges = stop_edges[first..].first_chunk().filter(|_| has_stops);
            let row = room_for(&mut batch.edges, count, 2 * most_pairs).as_chunks_mut().0;
            count += 2 * line.write_row(template, slots.len(), &shape, edges, row);
            batch.starts.push(count as u32);
        }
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
    fn write_row(
        &self,
        template: &Template,
        slot_count: usize,
        shape: &Shape,
        edges: Option<&Edges>,
        row: &mut [Pair],
    ) -> usize {
        row[0] = pair(self.range.clone());
        if !template.prefix.is_empty() && !self.text().starts_with(&template.prefix) {
            return 1;
        }
        let start = self.range.start + template.prefix.len();
        let fields = &mut row[1..];
        1 + match edges.and_then(|edges| shape.cut(self.block, edges, fields)) {
            Some((filled, _)) if shape.slot_count == slot_count => filled,
            Some((filled, at)) => {
                let others = shape.slot_count..slot_count;
                filled + self.write_by_endings(template, others, at, &mut fields[filled..])
            }
            None => self.write_by_endings(template, 0..slot_count, start, fields),
        }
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
            changes in vec((any::<Index>(), 0..2usize, select(&PIECES)), 0..3),
            columns in 0..12usize,
        ) {
            let mut text = line.to_owned();
            for (place, removed, piece) in changes {
                let start = place.index(text.len());
                text.replace_range(start..start + removed, piece);
            }
            let template = template_of(format);
            let slots = template.slots_for(columns);
            // The line after it lets a whole word be read at each stop.
            let block = format!("{text}\n{line}\n").into_bytes();
            let mut batch = Batch::default();
            Cutter::default().cut(&block, &template, slots, &mut batch);

            let mut wanted = [[0; 2]; 20];
            let line = Line { block: &block, range: 0..text.len() };
            let filled = line.write_row(&template, slots.len(), &Shape::default(), None, &mut wanted);
            let found = &batch.edges[..batch.starts[1] as usize];
            prop_assert_eq!(found, wanted[..filled].as_flattened(), "{}", text);
        }
    }

    #[test]
    fn the_shape_of_the_combined_format_gives_all_but_the_agent() {
        let template = template_of("combined");
        let shape = Shape::new(&template.prefix, &template.slots);
        let block = format!("{}\n", LOGS[0].1).into_bytes();
        let mut edges = Vec::new();
        scan::edges(&block, STOPS, &mut edges);
        let cut = shape.cut(&block, edges.first_chunk().unwrap(), &mut [[0; 2]; 20]);
        assert_eq!(cut.map(|(fields, _)| fields), Some(template.names.count() - 1));
    }
}
