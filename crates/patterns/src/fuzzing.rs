//! The fuzzer's way to the parsers of stored filters and sketches, which are private.

use protocol::LineReader;
use record::{Escape, Kind, Type, key};
use xxhash_rust::xxh3::xxh3_64;

use crate::frequent::counting_filter::CountingFilter;
use crate::groupby::states::{Sketch, Spread, State};
use crate::shared::bloom::Filter;
use crate::shared::hyperloglog;

/// Each line gets its checksum, which no fuzzer would guess.
pub fn filter(text: &[u8]) {
    let sign = |line: &[u8]| [line, format!("\t{:016x}\n", xxh3_64(line)).as_bytes()].concat();
    let signed: Vec<_> = text.split(|&byte| byte == b'\n').flat_map(sign).collect();
    if let Ok(filter) = Filter::read(&mut LineReader::new(&signed[..])) {
        filter.may_hold(text);
    }
}

pub fn sketches(text: &[u8]) {
    fn twice<S: State>(text: &[u8]) {
        let (mut state, typed) =
            (S::default(), Type { kind: Kind::Number, descending: false, escape: Escape::None });
        if state.merge(text).and_then(|()| state.merge(text)).is_some() {
            state.write(&mut Vec::new());
            state.finish(&typed, &mut Vec::new());
        }
    }
    // Few inputs are as long as a sketch with all its registers.
    let stretched: Vec<_> = text.iter().copied().cycle().take(20_000).collect();
    for bytes in [text, &stretched] {
        twice::<Sketch>(hyperloglog::to_text(bytes).as_bytes());
    }
    twice::<Spread<true>>(text);
    for kind in [Kind::Text, Kind::Number, Kind::Time(None)] {
        Type { kind, descending: text.len() % 2 == 1, escape: Escape::All }.write_key(
            text,
            &mut Vec::new(),
            &mut Vec::new(),
        );
    }
    if text.contains(&b':') {
        CountingFilter::new().add_chunk(0, text);
    }
    key::read_number(text, false);
}
