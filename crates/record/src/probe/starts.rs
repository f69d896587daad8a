//! Finds places at which a CSV file can be cut, although its fields hold line breaks.
//!
//! A line in the middle of such a file either starts a record or goes on with a quoted field, and
//! only all the text before it tells which. So the text after it is cut into rows in both ways. The
//! wrong way soon meets a quote that puts it right, and a row that both ways start at one place does
//! start there, whichever way was wrong. This is no guess: where they do not meet, there is no cut.

use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;

use memchr::{memchr, memrchr};
use protocol::listing::HEAD_BYTES;

use super::listing::Listed;
use crate::read::scan::{CsvFindings, cut_csv};

/// The most places that are tried in one input. Each becomes a part of a property.
const MAX_PLACES: u64 = 128;

/// How much text is looked at after a place. Most files need only the first of these.
const WINDOW_BYTES: [usize; 2] = [4 << 10, 128 << 10];

pub struct Search {
    pub delimiter: u8,
    /// If no field is known to hold a line break, any line far from all quotes counts as a start.
    /// That is still safer than the cuts of any other file, and a mapper notices a wrong one.
    pub has_seen_line_breaks: bool,
}

impl Search {
    /// A [word](protocol::starts::word) for each file that has such places. None of them lies
    /// before `min_split`, nor within a file's head, which holds any title.
    pub fn find(&self, files: &[Listed], min_split: u64) -> Vec<String> {
        let total: u64 = files.iter().map(|file| file.bytes).sum();
        let spacing = (total / MAX_PLACES).max(min_split).max(HEAD_BYTES);
        let large = files.iter().filter(|file| file.bytes >= 2 * spacing);
        // A file that cannot be looked at is only read more slowly.
        large.filter_map(|file| self.of_file(&file.whole()?, spacing).ok()?).collect()
    }

    fn of_file(&self, file: &File, spacing: u64) -> io::Result<Option<String>> {
        let metadata = file.metadata()?;
        let mut offsets = Vec::new();
        let mut window = Vec::new();
        for place in (1..metadata.len() / spacing).map(|count| count * spacing) {
            offsets.extend(self.start_after(place, file, &mut window)?);
        }
        Ok((!offsets.is_empty()).then(|| protocol::starts::word(&metadata, &offsets)))
    }

    fn start_after(
        &self,
        place: u64,
        file: &File,
        window: &mut Vec<u8>,
    ) -> io::Result<Option<u64>> {
        let mut has_quotes = false;
        for len in WINDOW_BYTES {
            window.resize(len, 0);
            file.read_exact_at(window, place)?;
            has_quotes = memchr(b'"', window).is_some();
            if has_quotes && let Some(start) = sure_start(window, self.delimiter) {
                return Ok(Some(place + start as u64));
            }
        }
        if has_quotes || self.has_seen_line_breaks {
            return Ok(None);
        }
        Ok(memchr(b'\n', window).map(|lf| place + lf as u64 + 1))
    }
}

/// A position in any piece of a file at which a record starts, and before which there is an LF.
fn sure_start(window: &[u8], delimiter: u8) -> Option<usize> {
    let first_line = memchr(b'\n', window)? + 1;
    let lines = &window[first_line..memrchr(b'\n', window)? + 1];
    let outside_quotes = row_ends(lines, delimiter);
    // The added quote opens the field that the first line would go on with.
    let inside_quotes = row_ends(&[b"\"", lines].concat(), delimiter);
    let is_sure =
        |&end: &usize| lines[end - 1] == b'\n' && inside_quotes.binary_search(&(end + 1)).is_ok();
    outside_quotes.into_iter().find(is_sure).map(|end| first_line + end)
}

/// The position after each whole row of `text`.
fn row_ends(text: &[u8], delimiter: u8) -> Vec<usize> {
    let [mut edges, mut starts, mut oddities] = <[Vec<u32>; 3]>::default();
    let findings = CsvFindings { edges: &mut edges, starts: &mut starts, oddities: &mut oddities };
    let rows = cut_csv(text, delimiter, findings).rows;
    starts[1..=rows].iter().map(|&start| edges[start as usize] as usize).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn a_sure_start_is_one_for_a_reader_of_the_whole_file(
            text in "[a ,\"\"\n\n\r]{0,200}\n",
            place in any::<prop::sample::Index>(),
        ) {
            let place = place.index(text.len());
            if let Some(start) = sure_start(&text.as_bytes()[place..], b',') {
                prop_assert!(row_ends(text.as_bytes(), b',').contains(&(place + start)));
            }
        }
    }

    #[test]
    fn it_takes_a_quote_to_tell_where_a_record_starts() {
        assert_eq!(sure_start(b"x\n1,a\n2,b\n", b','), None);
        assert_eq!(sure_start(b"x\n1,\"a\n2,b\"\n3,c\n", b','), Some(12));
        assert_eq!(sure_start(b"x\n2,b\"\n3,c\n", b','), Some(7));
    }
}
