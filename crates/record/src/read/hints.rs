//! The ends of messages about bad rows and unknown columns, which name what is likely to help.
//!
//! Each is worked out only once something has failed, so a good row pays nothing for them.

use bstr::ByteSlice;

use super::formats::w3c;
use crate::table::format::Format;
use crate::table::names::Names;
use crate::value::time::{TimeParser, lacks_only_year};

/// A row that fewer than this many filled lines follow may belong to a footer.
const MAX_FOOTER_LINES: usize = 3;

/// For a line that did not fall into fields, and so may be in another format than it was read in.
pub fn format_hint(read_as: Format, line: &[u8]) -> &'static str {
    let has = |text: &str| line.contains_str(text);
    let starts_array = line.starts_with(b"[")
        && !line[1..].trim_ascii().first().is_some_and(u8::is_ascii_alphanumeric);
    match read_as {
        Format::Jsonl | Format::Json | Format::W3c => "",
        _ if starts_array || line.trim_ascii() == b"{" => {
            "; this looks like JSON, so add --format json"
        }
        _ if line.starts_with(b"{") => "; this looks like JSON, so add --format jsonl",
        Format::AccessLog => "; for a log of another form, add --log-format",
        Format::Logfmt | Format::Syslog | Format::Regex => "",
        _ if has("] \"") => "; this looks like an access log, so add --format access-log",
        _ if starts_as_syslog(line) => "; this looks like syslog, so add --format syslog",
        _ if has("  ") && !has(",") => "; if its columns are aligned, add --delimiter whitespace",
        Format::Tsv if has(",") || has(";") => "; this looks like CSV, so add --format csv",
        _ if has("=") && has(" ") => "; if its fields are key=value, add --format logfmt",
        _ => "; if something else parts its fields, name it with --delimiter",
    }
}

fn starts_as_syslog(line: &[u8]) -> bool {
    let time = line.get(.."Mar  4 10:15:07".len());
    time.is_some_and(|time| lacks_only_year(&TimeParser::default(), time))
}

/// For a line that its parser has refused.
pub fn malformed_hint(read_as: Format, line: &[u8], has_escapes: bool) -> &'static str {
    let is_piece_of_value = matches!(line.trim_ascii().last(), Some(b'[' | b'{' | b','));
    match read_as {
        Format::Csv if !has_escapes && line.contains_str("\\\"") => {
            "; if a backslash escapes a quote, add --escape backslash"
        }
        Format::Jsonl if is_piece_of_value => {
            "; each line must hold one whole value, so for an array or for values that span lines, \
             add --format json"
        }
        _ => "",
    }
}

/// For a bad line that may be no row at all. `after` is the rest of its block.
pub fn line_hint(read_as: Format, line: &[u8], after: &[u8]) -> &'static str {
    let mut later_lines = after.lines().filter(|line| !line.trim_ascii().is_empty());
    let may_be_in_footer = later_lines.nth(MAX_FOOTER_LINES - 1).is_none();
    if w3c::is_header(line) {
        "; this looks like a W3C log, so add --format w3c"
    } else if looks_like_comment(line) {
        "; if it is a comment, name its start with --comment"
    } else if read_as.is_delimited() && may_be_in_footer {
        "; if it is in a footer, drop that with --skip-footer N"
    } else {
        ""
    }
}

pub fn looks_like_comment(line: &[u8]) -> bool {
    ["#", "//", "-- ", "% "].iter().any(|start| line.starts_with_str(start))
}

/// The end of a message about a name that is none of these, if it looks like more than a name.
pub(crate) fn hint_at_name(name: &str, names: &Names) -> Option<&'static str> {
    let is_number = |text: &str| text.parse::<u32>().is_ok();
    let mut words = name.split(|c: char| !c.is_alphanumeric() && c != '_');
    if name.strip_prefix('$').is_some_and(is_number) {
        Some("; a column's number is written as in 2, or as in #2 within an expression")
    } else if name.rsplit_once(':').is_some_and(|(before, _)| names.has(before)) {
        Some("; a suffix is one such as :num, :time, :day, :week, :month, :15s, :5m or :6h")
    } else if name.contains(['(', '*', '+', '|']) && words.any(|word| names.has(word)) {
        Some("; to use an expression as a column, give it a name with --derive")
    } else {
        None
    }
}
