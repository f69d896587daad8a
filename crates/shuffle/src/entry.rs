//! What the sort and the merge compare in a record's place: a key prefix and a position.
//!
//! This is the key-prefix sort of AlphaSort. Comparing two records through pointers costs two
//! cache misses. Comparing two entries is one comparison of integers that lie side by side, and
//! moving an entry moves 16 bytes however long its record is.

use std::hint::select_unpredictable;

/// How many bytes of a key an entry holds.
pub(crate) const PREFIX_BYTES: usize = 11;

/// Stands in place of the length if the key goes on beyond the prefix.
const CONTINUES: usize = PREFIX_BYTES + 1;

const POSITION_BITS: u32 = u32::BITS;

/// Three fields in one number, from the most significant down:
///
/// ```text
/// | prefix: 11 bytes, padded with zeros | length: 1 byte | position: 4 bytes |
/// ```
///
/// So entries are in the order of their keys, unless they [tie](Entry::ties_with). The length puts
/// `a` before `a\0`, which the padding alone would not. The position says where the record is: its
/// offset in a sort buffer, or its cursor in a merge. It also keeps equal keys in their old order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Entry(u128);

impl Entry {
    /// Sorts after the entry of any key, and ties with nothing.
    pub const END: Entry = Entry(u128::MAX);

    #[inline]
    pub fn new(key: &[u8], position: u32) -> Entry {
        Entry::in_partition(0, 0, key, position)
    }

    /// An entry whose prefix starts with a partition number of `partition_bytes`, and so has that
    /// much less of the key. One sort then orders records by partition and by key.
    #[inline]
    pub fn in_partition(
        partition: u32,
        partition_bytes: usize,
        key: &[u8],
        position: u32,
    ) -> Entry {
        let key_bytes = PREFIX_BYTES - partition_bytes;
        // One shift of a whole `u128` by 128 bits would overflow where there is no partition.
        let partition = u128::from(partition) << 96 << (32 - 8 * partition_bytes);
        let prefix = leading_bytes(key, key_bytes) >> (8 * partition_bytes);
        let length = if key.len() > key_bytes { CONTINUES } else { key.len() };
        Entry(partition | prefix | (length as u128) << POSITION_BITS | u128::from(position))
    }

    /// The partition that was given to [`Entry::in_partition`].
    #[inline]
    pub fn partition(self, partition_bytes: usize) -> u32 {
        (self.0 >> 96 >> (32 - 8 * partition_bytes)) as u32
    }

    #[inline]
    pub fn position(self) -> usize {
        self.0 as u32 as usize
    }

    /// The first eight bytes of the prefix, from which the radix sort takes its digits.
    #[inline]
    pub fn top_word(&self) -> u64 {
        (self.0 >> 64) as u64
    }

    /// Takes no branch, which would be mispredicted half of the time. A choice between values that are
    /// wider than a register would be compiled to one.
    #[inline(always)]
    pub fn swapped_if(swaps: bool, [Entry(a), Entry(b)]: [Entry; 2]) -> [Entry; 2] {
        let half_mask = u128::from(select_unpredictable(swaps, u64::MAX, 0));
        let difference = (a ^ b) & (half_mask << u64::BITS | half_mask);
        [Entry(a ^ difference), Entry(b ^ difference)]
    }

    /// Whether the prefixes are equal and both keys go on, so that only the keys can decide.
    #[inline]
    pub fn ties_with(self, other: Entry) -> bool {
        // This is one test and not two, since equal prefixes may be common where ties are rare.
        let difference = (self.0 ^ other.0) >> POSITION_BITS;
        let length = (self.0 >> POSITION_BITS) as u8;
        difference | u128::from(length ^ CONTINUES as u8) == 0
    }
}

/// The first `count` bytes of `key` as the top bytes of a number, padded with zeros.
#[inline]
fn leading_bytes(key: &[u8], count: usize) -> u128 {
    let eight = |at: usize| u128::from(u64::from_be_bytes(key[at..at + 8].try_into().unwrap()));
    let four = |at: usize| u128::from(u32::from_be_bytes(key[at..at + 4].try_into().unwrap()));
    let one_in_place = |at: usize| u128::from(key[at]) << (120 - 8 * at);
    // A copy of variable length would call `memcpy`. Loads of a fixed size from both ends cover
    // the key as well, and where they overlap they put the same bytes in the same place.
    let first_sixteen = match key.len() {
        0 => 0,
        len @ 1..4 => one_in_place(0) | one_in_place(len / 2) | one_in_place(len - 1),
        len @ 4..8 => four(0) << 96 | four(len - 4) << (128 - 8 * len),
        len @ 8..16 => eight(0) << 64 | eight(len - 8) << (128 - 8 * len),
        _ => eight(0) << 64 | eight(8),
    };
    first_sixteen & !(u128::MAX >> (8 * count))
}
