//! Sizes and users' bytes, as they stand in flags and messages. Shared by Tabmill's own crates.

use std::fmt::Write;

use bstr::ByteSlice;

const EXCERPT_BYTES: usize = 120;

/// The bytes that a field of a tab-separated line cannot hold, and the letter of each.
pub const ESCAPED: [u8; 4] = *b"\t\n\r\\";
const LETTERS: [u8; 4] = *b"tnr\\";

/// Reads `4096`, `64K`, `1.5G` or `256MiB`. Units are binary, as in `sort -S` and Hadoop.
pub fn parse_size(text: &str) -> Result<usize, String> {
    let number = text.trim_end_matches(char::is_alphabetic);
    let unit = text[number.len()..].to_ascii_uppercase();
    let unit = unit.strip_suffix("IB").or(unit.strip_suffix('B')).unwrap_or(&unit);
    let power = ["", "K", "M", "G", "T"].iter().position(|&known| known == unit);
    let bytes = power.zip(number.trim().parse::<f64>().ok());
    match bytes.map(|(power, number)| number * 1024f64.powi(power as i32)) {
        Some(bytes) if (1.0..1e18).contains(&bytes) => Ok(bytes as usize),
        _ => Err(format!("{} is not a size such as 4096, 64K, 256M or 2G", excerpt(text))),
    }
}

/// Prints a size for people, such as `1.5 MiB`.
pub fn human_size(bytes: u64) -> String {
    let power = bytes.checked_ilog(1024).unwrap_or(0).min(4);
    let number = format!("{:.1}", bytes as f64 / 1024f64.powi(power as i32));
    let unit = ["B", "KiB", "MiB", "GiB", "TiB"][power as usize];
    format!("{} {unit}", number.trim_end_matches(".0"))
}

/// The start of `bytes`, in backticks and safe to print.
pub fn excerpt(bytes: impl AsRef<[u8]>) -> String {
    let bytes = bytes.as_ref();
    let cut = bytes.char_indices().map(|(start, ..)| start).find(|&start| start >= EXCERPT_BYTES);
    let shown = printable(&bytes[..cut.unwrap_or(bytes.len())]).replace('\t', "\\t");
    format!("`{shown}{}`", if cut.is_some() { "..." } else { "" })
}

/// `bytes` with invalid UTF-8 and every control character but the tab written as an escape.
pub fn printable(bytes: &[u8]) -> String {
    let mut shown = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        for character in chunk.valid().chars() {
            if character.is_control() && character != '\t' {
                shown.extend(character.escape_default());
            } else {
                shown.push(character);
            }
        }
        let _ = write!(shown, "{}", chunk.invalid().escape_ascii());
    }
    shown
}

/// A URI with the `//` that Hadoop leaves out where there is no host.
pub fn full_uri(uri: &str) -> String {
    match uri.split_once(":/") {
        Some((scheme, path)) if !path.starts_with('/') => format!("{scheme}:///{path}"),
        _ => uri.to_owned(),
    }
}

/// Appends `field` with each tab, line break and backslash written as `\t`, `\n`, `\r` and `\\`.
#[inline]
pub fn push_escaped(into: &mut Vec<u8>, mut field: &[u8]) {
    while let Some(at) = field.iter().position(|byte| ESCAPED.contains(byte)) {
        let letter = ESCAPED.find_byte(field[at]).map_or(b'\\', |index| LETTERS[index]);
        into.extend_from_slice(&field[..at]);
        into.extend([b'\\', letter]);
        field = &field[at + 1..];
    }
    into.extend_from_slice(field);
}

/// Undoes [`push_escaped`]. A backslash before anything else stays.
pub fn push_unescaped(into: &mut Vec<u8>, mut field: &[u8]) {
    while let Some(at) = field.find_byte(b'\\') {
        let escape = field.get(at + 1).and_then(|&letter| LETTERS.find_byte(letter));
        into.extend_from_slice(&field[..at]);
        into.push(escape.map_or(b'\\', |index| ESCAPED[index]));
        field = &field[at + 1 + usize::from(escape.is_some())..];
    }
    into.extend_from_slice(field);
}

/// The way out of an error that means there is no room for a file.
pub fn room_advice(error: &std::io::Error) -> Option<&'static str> {
    use std::io::ErrorKind::{FileTooLarge, QuotaExceeded, StorageFull};
    match error.kind() {
        StorageFull | QuotaExceeded => Some("free some space"),
        FileTooLarge => Some("raise `ulimit -f`"),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_are_binary() {
        for (text, bytes) in [("5", 5), ("64k", 65_536), ("1.5G", 3 << 29), ("2MiB", 2 << 20)] {
            assert_eq!(parse_size(text), Ok(bytes));
        }
        for text in ["", "0", "-1M", "M", "1X", "inf", "1e30"] {
            assert!(parse_size(text).is_err(), "{text}");
        }
        assert_eq!([0, 1536, 64 << 20].map(human_size), ["0 B", "1.5 KiB", "64 MiB"]);
    }

    #[test]
    fn excerpts_cannot_drive_a_terminal() {
        assert_eq!(excerpt(b"caf\xc3\xa9\t\x1b[2J\xff"), r"`café\t\u{1b}[2J\xff`");
        assert!(excerpt("é".repeat(1000)).ends_with("é...`"));
    }
}
