//! The fuzzer's way to the parsers of stored filters, states and keys, which are private.
//!
//! Each function takes any bytes and ignores what comes of them. The only failure is a panic.

use protocol::LineReader;
use record::{Escape, Kind, Type, key};

use crate::frequent::counting_filter::CountingFilter;
use crate::groupby::states::{Deviation, Sketch, State};
use crate::shared::bloom::{Filter, stored};
use crate::shared::hyperloglog;

/// More bytes than a sketch with all its registers has.
const LONG_SKETCH_BYTES: usize = 20_000;

/// Reads the text as a Bloom filter. Each line gets its checksum, which no fuzzer would guess.
pub fn filter(text: &[u8]) {
    let mut lines = Vec::new();
    for line in text.split(|&byte| byte == b'\n') {
        lines.extend_from_slice(line);
        lines.extend(format!("\t{}\n", stored::checksum(line)).bytes());
    }
    if let Ok(filter) = Filter::read(&mut LineReader::new(&lines[..])) {
        filter.may_hold(text);
    }
}

/// Reads the text as each of the things that a reducer takes from the wire.
pub fn sketches(text: &[u8]) {
    // Few of the fuzzer's inputs are long enough for a full sketch, so each is also repeated.
    let repeated: Vec<u8> = text.iter().copied().cycle().take(LONG_SKETCH_BYTES).collect();
    merge_twice::<Sketch>(hyperloglog::to_text(text).as_bytes());
    merge_twice::<Sketch>(hyperloglog::to_text(&repeated).as_bytes());
    // This state holds a count, a sum and a mean, and so reaches their parsers too.
    merge_twice::<Deviation>(text);
    read_as_key(text);
    if text.contains(&b':') {
        CountingFilter::new().add_chunk(0, text);
    }
}

/// The first merge fills an empty state, and the second has to add to it.
fn merge_twice<S: State>(text: &[u8]) {
    let mut state = S::default();
    if state.merge(text).is_some() && state.merge(text).is_some() {
        let number = Type::plain(Kind::Number);
        state.write(&mut Vec::new());
        state.finish(&number, &mut Vec::new());
    }
}

fn read_as_key(text: &[u8]) {
    // The length gives the fuzzer a way to reach both directions.
    let descending = text.len() % 2 == 1;
    for kind in [Kind::Text, Kind::Number, Kind::Time(None)] {
        let typed = Type { descending, escape: Escape::All, ..Type::plain(kind) };
        typed.write_key(text, &mut Vec::new(), &mut Vec::new());
    }
    key::read_number(text, false);
}
