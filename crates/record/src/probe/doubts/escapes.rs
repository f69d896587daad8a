//! The doubt whether the backslashes of a TSV file are escapes.

use bstr::ByteSlice;
use protocol::text::excerpt;

use crate::probe::head::Head;
use crate::probe::sample::uses;
use crate::read::formulas::Test;
use crate::read::reading::Reading;
use crate::table::format::Format;

/// Warns if each backslash in the sample starts an escape, and it matters whether they do.
///
/// It does not matter where the fields only pass from TSV to TSV, as `C:\temp` would. It does if
/// the result `is_converted`, if a condition holds a backslash, or if one stands before a tab or
/// a line break.
pub fn about_escapes(heads: &[Head], flags: &Reading, is_converted: bool) {
    let table = &flags.table;
    if table.format() != Format::Tsv || table.is_of_parts() || table.escape.is_some() {
        return;
    }
    let is_in_condition = uses(flags).text_tests.iter().any(
        |tested| matches!(&tested.test, Test::Compare { value, .. } if value.contains(&b'\\')),
    );
    for head in heads {
        let text = head.text(table).unwrap_or_default();
        let Some(escapes) = escapes_in(&text, &table.notation.null) else { continue };
        let cuts_field = |&&at: &&usize| b"\t\n".contains(&text[at + 1]);
        let is_doubled = |&&at: &&usize| text[at + 1] == b'\\';
        let telling = escapes.iter().find(cuts_field).or(escapes.iter().find(is_doubled));
        let any = escapes.first().filter(|_| is_converted || is_in_condition);
        if let Some(&at) = telling.or(any) {
            let start = text[..at].rfind_byte(b'\n').map_or(0, |ending| ending + 1);
            return flags.warn(&format!(
                "{}: the backslashes in {} are read as they stand; add --escape backslash if they \
                 are escapes, as in what Tabmill prints and databases dump, or else --escape none",
                head.file,
                excerpt(text[start..].lines().next().unwrap_or_default())
            ));
        }
    }
}

/// The position of each escape, or `None` if a backslash starts none. `\N` is left out if it is
/// among the `marks` for no value.
fn escapes_in(text: &[u8], marks: &[String]) -> Option<Vec<usize>> {
    let mut escapes = Vec::new();
    let mut at = 0;
    while let Some(distance) = text[at..].find_byte(b'\\') {
        at += distance;
        match text.get(at + 1)? {
            b'N' if marks.iter().any(|mark| mark == "\\N") => {}
            b'\\' | b't' | b'n' | b'r' | b'N' | b'\t' | b'\n' => escapes.push(at),
            _ => return None,
        }
        at += 2;
    }
    Some(escapes)
}
