//! Holds each scan, with each kind of instructions, equal to a loop over single bytes.

use proptest::collection::vec;
use proptest::prelude::*;

use super::cut::Cut;
use super::edges::Edges;
use super::instructions::Instructions;
use super::masks::{Masks, WithControls, next_set_bit};

/// A zero is also what pads a short stripe, and 0xFF is negative in a signed comparison.
const DELIMITER: u8 = 0;
const LINE_END: u8 = b' ';
const WANTED: [u8; 3] = [DELIMITER, LINE_END, 0xFF];

/// Now and then a text is long enough for several stretches.
fn texts() -> impl Strategy<Value = Vec<u8>> {
    let byte =
        prop_oneof![9 => Just(DELIMITER), 1 => Just(LINE_END), 9 => Just(0xFF), 20 => any::<u8>()];
    let repeats = prop_oneof![9 => Just(1), 1 => Just(50)];
    (vec(byte, 0..300), repeats).prop_map(|(piece, repeats)| piece.repeat(repeats))
}

fn model_masks(text: &[u8], is_wanted: impl Fn(u8) -> bool) -> Vec<u64> {
    let mut masks = vec![0; text.len().div_ceil(64)];
    for (at, &byte) in text.iter().enumerate() {
        masks[at / 64] |= u64::from(is_wanted(byte)) << (at % 64);
    }
    masks
}

fn model_edges(text: &[u8], wanted: &[u8]) -> Vec<u32> {
    let mut edges = vec![0];
    for (after, byte) in (1..).zip(text) {
        if wanted.contains(byte) {
            edges.push(after);
        }
    }
    edges
}

fn model_cut(text: &[u8], lines: &[u32], limit: usize) -> Vec<u32> {
    let mut edges = vec![0];
    for line in lines.windows(2) {
        let in_line = model_edges(&text[line[0] as usize..line[1] as usize], &[DELIMITER]);
        edges.extend(in_line[1..].iter().take(limit).map(|after| line[0] + after));
        edges.push(line[1]);
    }
    edges
}

/// What an earlier scan may have left in a vector.
fn stale<T: From<u8>>() -> Vec<T> {
    vec![T::from(7)]
}

proptest! {
    #[test]
    fn masks_have_a_bit_for_each_wanted_byte(text in texts()) {
        for instructions in Instructions::available() {
            let mut masks = stale();
            instructions.run(Masks { text: &text, wanted: WANTED, masks: &mut masks });
            prop_assert_eq!(&masks, &model_masks(&text, |byte| WANTED.contains(&byte)));

            instructions.run(Masks { text: &text, wanted: WithControls(*b"a"), masks: &mut masks });
            prop_assert_eq!(&masks, &model_masks(&text, |byte| byte == b'a' || byte < b' '));
        }
    }

    #[test]
    fn the_next_set_bit_is_found(text in texts(), start in 0..400usize) {
        let masks = model_masks(&text, |byte| byte == LINE_END);
        let wanted = (start..text.len()).find(|&at| text[at] == LINE_END);
        prop_assert_eq!(next_set_bit(&masks, start), wanted);
    }

    #[test]
    fn edges_follow_each_wanted_byte(text in texts()) {
        for instructions in Instructions::available() {
            let mut edges = stale();
            let count = instructions.run(Edges { text: &text, wanted: WANTED, edges: &mut edges });
            prop_assert_eq!(&edges[..count], model_edges(&text, &WANTED));
        }
    }

    #[test]
    fn lines_are_cut_up_to_the_limit(text in texts(), limit in 1..40usize) {
        let lines = model_edges(&text, &[LINE_END]);
        let wanted = model_cut(&text, &lines, limit);
        for instructions in Instructions::available() {
            let mut edges = stale();
            let mut starts = stale();
            instructions.run(Cut {
                text: &text,
                lines: &lines,
                delimiter: DELIMITER,
                limit,
                edges: &mut edges,
                starts: &mut starts,
            });
            let line_edges: Vec<_> = starts.iter().map(|&start| edges[start as usize]).collect();
            prop_assert_eq!(&line_edges, &lines);
            prop_assert_eq!(&edges[..wanted.len()], &wanted);
        }
    }
}
