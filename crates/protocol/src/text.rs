//! Conversions between values and the text that stands for them in flags, messages and rows.
//! Tabmill's own crates share these.

use std::fmt::Write;

use bstr::ByteSlice;

/// An excerpt ends with the character that reaches this length.
const EXCERPT_BYTES: usize = 120;

/// The bytes that a field of a tab-separated line cannot hold as they are.
pub const ESCAPED: [u8; 4] = *b"\t\n\r\\";

/// Reads `4096`, `64K`, `1.5G` or `256MiB`. Units are binary, as in `sort -S` and Hadoop.
pub fn parse_size(text: &str) -> Result<usize, String> {
    let number = text.trim_end_matches(char::is_alphabetic);
    let unit = &text[number.len()..];
    if let Ok(number) = number.trim().parse::<f64>()
        && let Some(unit_bytes) = bytes_in_unit(unit)
    {
        let bytes = number * unit_bytes as f64;
        if (1.0..1e18).contains(&bytes) {
            return Ok(bytes as usize);
        }
    }
    Err(format!("{} is not a size such as 4096, 64K, 256M or 2G", excerpt(text)))
}

/// `M`, `MB` and `MiB` are the same unit, in either case.
fn bytes_in_unit(unit: &str) -> Option<u64> {
    let unit = unit.to_ascii_uppercase();
    match unit.strip_suffix("IB").or(unit.strip_suffix('B')).unwrap_or(&unit) {
        "" => Some(1),
        "K" => Some(1 << 10),
        "M" => Some(1 << 20),
        "G" => Some(1 << 30),
        "T" => Some(1 << 40),
        _ => None,
    }
}

/// Prints a size for people, such as `1.5 MiB`.
pub fn human_size(bytes: u64) -> String {
    const UNITS: [&str; 5] = ["B", "KiB", "MiB", "GiB", "TiB"];
    let power = (bytes.checked_ilog(1024).unwrap_or(0) as usize).min(UNITS.len() - 1);
    let number = format!("{:.1}", bytes as f64 / 1024f64.powi(power as i32));
    format!("{} {}", number.trim_end_matches(".0"), UNITS[power])
}

/// The start of `bytes`, in backticks and safe to print.
pub fn excerpt(bytes: impl AsRef<[u8]>) -> String {
    let bytes = bytes.as_ref();
    let mut character_starts = bytes.char_indices().map(|(start, ..)| start);
    let end = character_starts.find(|&start| start >= EXCERPT_BYTES).unwrap_or(bytes.len());
    let shown = printable(&bytes[..end]).replace('\t', "\\t");
    let ellipsis = if end < bytes.len() { "..." } else { "" };
    format!("`{shown}{ellipsis}`")
}

/// `bytes` as one line that cannot drive a terminal. Invalid UTF-8 is written as escapes, and so is
/// every control character but the tab, including the C1 controls U+0080 to U+009F.
///
/// Backslashes are left alone, so text that is printable already comes back unchanged.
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

/// As [`printable`], for a text whose line feeds are to stay.
///
/// A finished message passes through this on its way out, so that the code which puts a name into
/// a message need not escape it.
pub fn printable_lines(text: &str) -> String {
    let lines: Vec<_> = text.split('\n').map(|line| printable(line.as_bytes())).collect();
    lines.join("\n")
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
        let letter = match field[at] {
            b'\t' => b't',
            b'\n' => b'n',
            b'\r' => b'r',
            _ => b'\\',
        };
        into.extend_from_slice(&field[..at]);
        into.extend([b'\\', letter]);
        field = &field[at + 1..];
    }
    into.extend_from_slice(field);
}

/// Undoes [`push_escaped`]. A backslash before anything else stays.
pub fn push_unescaped(into: &mut Vec<u8>, mut field: &[u8]) {
    while let Some(at) = field.find_byte(b'\\') {
        into.extend_from_slice(&field[..at]);
        let (byte, rest) = match &field[at + 1..] {
            [b't', rest @ ..] => (b'\t', rest),
            [b'n', rest @ ..] => (b'\n', rest),
            [b'r', rest @ ..] => (b'\r', rest),
            [b'\\', rest @ ..] | rest => (b'\\', rest),
        };
        into.push(byte);
        field = rest;
    }
    into.extend_from_slice(field);
}

/// What the user can do about an error, if it means that there is no room for a file.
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

    #[test]
    fn a_message_keeps_only_its_line_feeds_and_tabs() {
        let shown = printable_lines("a\r\n\tb\x07\x7f\u{9b}é\n");
        assert_eq!(shown, "a\\r\n\tb\\u{7}\\u{7f}\\u{9b}é\n");
        assert_eq!(printable_lines(&shown), shown);
    }

    #[test]
    fn escapes_are_undone_and_other_backslashes_stay() {
        let mut escaped = Vec::new();
        push_escaped(&mut escaped, b"a\t\n\r\\t");
        assert_eq!(escaped, br"a\t\n\r\\t");
        escaped.extend(br"\x\");
        let mut unescaped = Vec::new();
        push_unescaped(&mut unescaped, &escaped);
        assert_eq!(unescaped, b"a\t\n\r\\t\\x\\");
    }
}
