//! Reads a number that has marks between its thousands, such as `1,234,567.5`.

use bstr::ByteSlice;

use super::decimal::Decimal;
use super::parse::{MAX_PLACES, split_digits, split_sign};

/// The marks that look alike, and that spreadsheets write in place of each other.
const SPACES: [&str; 3] = [" ", "\u{a0}", "\u{202f}"];
const APOSTROPHES: [&str; 2] = ["'", "’"];

#[derive(Clone)]
pub struct Thousands {
    marks: Vec<String>,
}

impl Thousands {
    pub fn new(mark: char) -> Thousands {
        let mark = mark.to_string();
        let family = [&SPACES[..], &APOSTROPHES].into_iter().find(|all| all.contains(&&*mark));
        let marks = family.map_or(vec![mark], |all| all.iter().map(|&m| m.to_owned()).collect());
        Thousands { marks }
    }

    /// Returns `None` unless the text has marks, with exactly three digits after each. So `1,5`
    /// and `0,125`, in which the comma can only be a point, are no such numbers.
    pub fn parse(&self, text: &[u8], point: u8) -> Option<Decimal> {
        let (is_negative, unsigned) = split_sign(text.trim_ascii());
        let (whole, fraction) = unsigned.split_once_str(&[point]).unwrap_or((unsigned, b""));
        let is_number = self.is_grouped(whole) && fraction.iter().all(u8::is_ascii_digit);
        if !is_number || whole.len().max(fraction.len()) > MAX_PLACES as usize {
            return None;
        }
        let digits = whole.iter().chain(fraction).copied().filter(u8::is_ascii_digit);
        Some(Decimal::from_digits(is_negative, digits, fraction.len() as i64))
    }

    fn is_grouped(&self, whole: &[u8]) -> bool {
        let (first_group, mut rest) = split_digits(whole);
        if !matches!(first_group.len(), 1..=3) || first_group[0] == b'0' || rest.is_empty() {
            return false;
        }
        while let Some(after) = self.marks.iter().find_map(|m| rest.strip_prefix(m.as_bytes())) {
            let (group, after_group) = split_digits(after);
            if group.len() != 3 {
                return false;
            }
            rest = after_group;
        }
        rest.is_empty()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::super::number;
    use super::*;

    proptest! {
        #[test]
        fn marks_do_not_change_the_number(
            text in "[-+]?[1-9][0-9]{0,2}(_[0-9]{3}){1,15}(\\.[0-9]{0,4})?",
            (declared, written) in prop::sample::select(&[(',', ","), (' ', "\u{202f}"), ('\'', "’")]),
        ) {
            let parsed = Thousands::new(declared).parse(text.replace('_', written).as_bytes(), b'.');
            prop_assert_eq!(parsed, Some(number(&text.replace('_', ""))));
        }
    }

    #[test]
    fn other_groups_are_refused() {
        for text in
            ["1,5", "0,125", "1234,567", "1,23,456", ",123", "1,234,", "1,234.5,6", "1,2345"]
        {
            assert_eq!(Thousands::new(',').parse(text.as_bytes(), b'.'), None, "{text}");
        }
    }
}
