//! The index of a table, which leads from a key's hash to the number of its entry.
//!
//! It has buckets of four words, with open addressing. A hash picks its home bucket. Its word lies
//! there, or in the first bucket after that which had room, wrapping around at the end. Words leave
//! only all at once, so there are no tombstones, and a bucket with room ends every search.
//!
//! ```text
//! a word:  | 1 | tag: more bits of the hash | the number of the entry, from 1 |    0 if it is free
//! ```

use protocol::prefetch::prefetch;

pub const WORDS_PER_BUCKET: usize = 4;

/// A bucket fills from its start, and never straddles two cache lines.
#[derive(Clone, Copy, Default)]
#[repr(align(16))]
struct Bucket([u32; WORDS_PER_BUCKET]);

/// What a hash comes to. It is good until the index is next reset.
#[derive(Clone, Copy, Default)]
pub struct Home {
    bucket: u32,
    tag: u32,
}

pub struct Index {
    /// There is at least one. The caller adds words only while that leaves one free, since a search
    /// of a full index would never end.
    buckets: Vec<Bucket>,
    /// The bits of a word that hold its number.
    number_mask: u32,
}

impl Index {
    pub const BYTES_PER_WORD: usize = size_of::<u32>();
    /// The top bit of a word is always set, so that a free one matches no tag.
    pub const MAX_WORDS: usize = 1 << 31;

    pub fn new(words: usize) -> Index {
        let mut index = Index { buckets: Vec::new(), number_mask: 0 };
        index.reset(words);
        index
    }

    /// Frees all words, and has at least so many from now on.
    pub fn reset(&mut self, words: usize) {
        let buckets = words.clamp(1, Index::MAX_WORDS).div_ceil(WORDS_PER_BUCKET);
        self.buckets.clear();
        self.buckets.reserve_exact(buckets);
        self.buckets.resize(buckets, Bucket::default());
        self.number_mask = (self.word_count().next_power_of_two() - 1) as u32;
    }

    #[inline]
    pub fn word_count(&self) -> usize {
        self.buckets.len() * WORDS_PER_BUCKET
    }

    /// Starts to fetch the home bucket of a hash.
    ///
    /// The hash is scaled to the number of buckets by a multiplication, which is Lemire's alternative
    /// to a remainder. Unlike a mask it allows any number, so a table can use all of its budget.
    #[inline(always)]
    pub fn home(&self, hash: u64) -> Home {
        let bucket = ((hash >> 32) * self.buckets.len() as u64) >> 32;
        prefetch(&self.buckets, bucket as usize);
        Home { bucket: bucket as u32, tag: (hash as u32 | 1 << 31) & !self.number_mask }
    }

    /// The number that most likely belongs to a hash, or else 0. This takes no branch.
    #[inline(always)]
    pub fn guess(&self, home: Home) -> usize {
        // A word that has the tag is left with its number alone, which makes it the least.
        let [a, b, c, d] = self.buckets[home.bucket as usize].0.map(|word| word ^ home.tag);
        let least = a.min(b).min(c.min(d));
        std::hint::select_unpredictable(least <= self.number_mask, least, 0) as usize
    }

    /// Whether a word may have had to go beyond this bucket.
    #[inline(always)]
    pub fn is_full_at(&self, home: Home) -> bool {
        self.buckets[home.bucket as usize].0[WORDS_PER_BUCKET - 1] != 0
    }

    /// The number with this hash that `matches`, or else the first bucket that has room.
    #[inline(always)]
    pub fn search(&self, mut home: Home, matches: impl Fn(usize) -> bool) -> Result<usize, Home> {
        loop {
            if self.guess(home) != 0 {
                let untagged = self.buckets[home.bucket as usize].0.map(|word| word ^ home.tag);
                let is_it = |&word: &u32| word <= self.number_mask && matches(word as usize);
                if let Some(number) = untagged.into_iter().find(is_it) {
                    return Ok(number as usize);
                }
            }
            if !self.is_full_at(home) {
                return Err(home);
            }
            home = self.after(home);
        }
    }

    /// Adds the word of a key that is not in the index yet.
    #[inline(always)]
    pub fn insert(&mut self, mut home: Home, number: usize) {
        while self.is_full_at(home) {
            home = self.after(home);
        }
        let Bucket(words) = &mut self.buckets[home.bucket as usize];
        let taken: u32 = words.iter().map(|word| word >> 31).sum();
        // The remainder never wraps. It only lets the compiler drop the bounds check.
        words[taken as usize % WORDS_PER_BUCKET] = home.tag | number as u32;
    }

    #[inline(always)]
    fn after(&self, home: Home) -> Home {
        let is_last = home.bucket as usize + 1 == self.buckets.len();
        Home { bucket: if is_last { 0 } else { home.bucket + 1 }, ..home }
    }

    /// The numbers in the first of so many equal parts of the buckets.
    pub fn sample(&self, parts: usize) -> impl Iterator<Item = usize> {
        let words = self.buckets[..self.buckets.len() / parts].iter().flat_map(|bucket| bucket.0);
        words.filter(|&word| word != 0).map(|word| (word & self.number_mask) as usize)
    }
}
