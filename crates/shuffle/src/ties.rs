//! Finishes a sort by key prefixes where the prefixes were not enough.
//!
//! Each group of tied entries takes the next bytes of its keys as new prefixes and is sorted again,
//! as in a most-significant-digit radix sort. A record is thus fetched once in each round, where a
//! comparison that fell back on the whole keys would fetch two records every time.

use std::ops::Range;

use protocol::prefetch::prefetch;

use crate::entry::{Entry, PREFIX_BYTES};
use crate::radix::Radix;
use crate::record::{LOOKAHEAD, Record};

/// Entries that are sorted, but among which there may be ties.
struct Unsettled {
    range: Range<usize>,
    /// The keys of entries that tie here are known to agree in this many bytes.
    depth: usize,
}

/// Sorts `entries`, which are already in order by the first `depth` bytes of their keys.
///
/// Their positions are offsets in `records`. Their prefixes are of no use afterwards.
pub(crate) fn break_ties(
    entries: &mut [Entry],
    records: &[u8],
    depth: usize,
    radix: &mut Radix<Entry>,
) {
    // Keys may share megabytes, so recursion could overflow the thread's stack.
    let mut stack = vec![Unsettled { range: 0..entries.len(), depth }];
    while let Some(Unsettled { range, depth }) = stack.pop() {
        let Some(tied) = first_tied_group(entries, range.clone()) else { continue };
        if range.end - tied.end > 1 {
            stack.push(Unsettled { range: tied.end..range.end, depth });
        }
        take_next_prefixes(entries, tied.clone(), records, depth);
        let group = &mut entries[tied.clone()];
        radix.sort(group, Entry::top_word);

        let mut depth = depth + PREFIX_BYTES;
        if group[0].ties_with(group[group.len() - 1]) {
            // The round told no two keys apart, so skip all that they share in one step. Equal
            // lines of 4 KiB would otherwise take 370 rounds.
            depth += shared_len(group, records, depth);
        }
        stack.push(Unsettled { range: tied, depth });
    }
}

/// The first two or more neighbours in `range` that tie.
#[inline]
fn first_tied_group(entries: &[Entry], range: Range<usize>) -> Option<Range<usize>> {
    let is_tied = |pair: &[Entry]| pair[0].ties_with(pair[1]);
    let start = range.start + entries[range.clone()].windows(2).position(is_tied)?;
    let tied_pairs = entries[start..range.end].windows(2).take_while(|pair| is_tied(pair)).count();
    Some(start..start + tied_pairs + 1)
}

/// Gives each entry in `group` the bytes of its key from `depth` on as its prefix.
#[inline]
fn take_next_prefixes(entries: &mut [Entry], group: Range<usize>, records: &[u8], depth: usize) {
    for at in group {
        // This looks past the group's end on purpose, since small groups follow each other.
        if let Some(ahead) = entries.get(at + LOOKAHEAD) {
            prefetch(records, ahead.position());
        }
        let offset = entries[at].position();
        let key = Record::at(records, offset).key();
        entries[at] = Entry::new(&key[depth..], offset as u32);
    }
}

/// How many bytes from `depth` on the keys of all these entries have in common.
fn shared_len(entries: &[Entry], records: &[u8], depth: usize) -> usize {
    let rest_of_key = |entry: &Entry| &Record::at(records, entry.position()).key()[depth..];
    let mut shared = rest_of_key(&entries[0]);
    for key in entries.iter().map(rest_of_key) {
        // The usual case is a match, which `starts_with` finds faster than a loop over the bytes.
        if !key.starts_with(shared) {
            let len = shared.iter().zip(key).take_while(|(a, b)| a == b).count();
            shared = &shared[..len];
        }
        if shared.is_empty() {
            break;
        }
    }
    shared.len()
}
