//! Words of many groups in one array, which a counting sort then brings together by group.
//!
//! A vector for each group would cost an allocation for each, and most groups may have one row.

#[derive(Default)]
pub struct WordsByGroup {
    /// The words as they came, and the group of each.
    words: Vec<u64>,
    groups: Vec<u32>,
    /// The words once they are gathered, and where those of each group end.
    gathered: Vec<u64>,
    ends: Vec<u32>,
}

impl WordsByGroup {
    const BYTES_PER_WORD: usize = 2 * size_of::<u64>() + size_of::<u32>();

    #[inline(always)]
    pub fn push(&mut self, group: u32, word: u64) {
        self.words.push(word);
        self.groups.push(group);
    }

    /// The bytes that the words will take once they are gathered.
    #[inline]
    pub fn memory(&self) -> usize {
        Self::BYTES_PER_WORD * self.words.len()
    }

    /// Gathers the words so far, in place of any that were gathered before.
    pub fn gather(&mut self, group_count: usize) {
        // Each group's count becomes the place of its next word, and so ends up as its end.
        let places = &mut self.ends;
        places.clear();
        places.resize(group_count, 0);
        for &group in &self.groups {
            places[group as usize] += 1;
        }
        let mut total = 0;
        for place in places.iter_mut() {
            total += std::mem::replace(place, total);
        }

        self.gathered.resize(self.words.len(), 0);
        for (word, group) in self.words.drain(..).zip(self.groups.drain(..)) {
            let place = &mut places[group as usize];
            self.gathered[*place as usize] = word;
            *place += 1;
        }
    }

    /// The gathered words of one group, in ascending order.
    #[inline]
    pub fn sorted(&mut self, group: usize) -> &[u64] {
        let start = group.checked_sub(1).map_or(0, |earlier| self.ends[earlier]);
        let words = &mut self.gathered[start as usize..self.ends[group] as usize];
        words.sort_unstable();
        words
    }
}
