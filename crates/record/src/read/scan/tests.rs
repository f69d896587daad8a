//! Holds each scan, with each kind of instructions, equal to a loop over single bytes.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use super::csv::{CsvFindings, CsvSummary, CutCsv};
use super::cut::Cut;
use super::edges::Edges;
use super::instructions::Instructions;
use super::json::{FindTokens, Tokens};
use super::masks::Masks;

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

/// Lines of these pieces. Some are long, so that all that a scan carries meets a stripe's end.
/// Now and then they fill several stretches.
fn lines_of(pieces: &'static [&'static str]) -> impl Strategy<Value = Vec<u8>> {
    let repeats = prop_oneof![9 => Just(1), 1 => Just(50)];
    (vec(select(pieces), 0..200), repeats)
        .prop_map(|(pieces, repeats)| (pieces.concat().repeat(repeats) + "\n").into_bytes())
}

/// The edges, the starts, and the index of each field that has an oddity.
type CutTable = (Vec<u32>, Vec<u32>, Vec<usize>);

fn model_csv(text: &[u8]) -> (CutTable, CsvSummary) {
    #[derive(PartialEq)]
    enum State {
        BeforeField,
        Plain,
        Quoted,
        AfterQuote,
    }
    let (mut edges, mut starts, mut odd_fields) = (vec![0], vec![0], Vec::new());
    let mut line_breaks = 0;
    let mut state = State::BeforeField;
    for (at, &byte) in text.iter().enumerate() {
        let is_break = byte == b'\n' || (byte == b'\r' && text.get(at + 1) != Some(&b'\n'));
        line_breaks += u64::from(is_break);
        let is_padded =
            state == State::BeforeField && byte == b'"' && edges.last() != Some(&(at as u32));
        if is_padded || (state == State::AfterQuote && !b",\r\n".contains(&byte)) {
            odd_fields.push(edges.len() - 1);
        }
        state = match (state, byte) {
            (State::Quoted, b'"') => State::AfterQuote,
            (State::Quoted, _) | (State::BeforeField | State::AfterQuote, b'"') => State::Quoted,
            (State::BeforeField, b' ') => State::BeforeField,
            _ if byte == b',' || is_break => {
                edges.push(at as u32 + 1);
                starts.extend(is_break.then_some(edges.len() as u32 - 1));
                State::BeforeField
            }
            _ => State::Plain,
        };
    }
    odd_fields.dedup();
    let has_wrapping = text.contains(&b'"') || text.contains(&b'\r');
    let summary = CsvSummary { rows: starts.len() - 1, line_breaks, has_wrapping };
    ((edges, starts, odd_fields), summary)
}

/// The position of each token.
fn model_tokens(text: &[u8]) -> Vec<u32> {
    let mut positions = Vec::new();
    let (mut in_string, mut is_escaped, mut in_word) = (false, false, false);
    for (position, &byte) in (0..).zip(text) {
        let is_quote = byte == b'"' && !is_escaped;
        let is_escape = byte == b'\\' && !is_escaped;
        let is_word = !in_string && !is_quote && !b"{}[]:, \t\n".contains(&byte);
        let is_token = if in_string {
            is_quote || is_escape || byte < b' '
        } else {
            !(b" \t".contains(&byte) || is_word && in_word)
        };
        positions.extend(is_token.then_some(position));
        in_string = in_string != is_quote && byte != b'\n';
        is_escaped = is_escape;
        in_word = is_word;
    }
    positions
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
        }
    }

    #[test]
    fn csv_is_cut_outside_its_quotes(
        text in lines_of(&[",", ",", "\"", ",\"", "\",", "\n", "\r", "\r\n", " ", "a", "0123456789"]),
    ) {
        let wanted = model_csv(&text);
        for instructions in Instructions::available() {
            let (mut edges, mut starts, mut oddities) = (stale(), stale(), stale());
            let into = CsvFindings { edges: &mut edges, starts: &mut starts, oddities: &mut oddities };
            let summary = instructions.run(CutCsv { text: &text, delimiter: b',', into });
            edges.truncate(wanted.0.0.len());
            starts.truncate(summary.rows + 1);
            let field_at = |position: &u32| edges.partition_point(|edge| edge <= position) - 1;
            let mut odd_fields = Vec::from_iter(oddities.iter().map(field_at));
            odd_fields.dedup();
            prop_assert_eq!(&((edges, starts, odd_fields), summary), &wanted);
        }
    }

    #[test]
    fn json_has_the_tokens_of_a_loop_over_its_bytes(
        text in lines_of(&["\"", "\"", "\\", "\\", "\n", " ", "\t", "\0", "{", "]", ":", ",", "é", "1234567"]),
    ) {
        let wanted = model_tokens(&text);
        for instructions in Instructions::available() {
            let mut tokens = Tokens::default();
            instructions.run(FindTokens { text: &text, into: &mut tokens });
            prop_assert_eq!(tokens.positions(), &wanted);
            prop_assert!(wanted.iter().map(|&at| &text[at as usize]).eq(tokens.bytes()));
        }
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
                delimiters: [DELIMITER],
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
