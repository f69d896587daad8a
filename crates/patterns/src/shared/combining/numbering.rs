//! A combining table that numbers its keys from 0, in the order in which they come.
//!
//! A key's number can then index arrays, as a group's does its states. The table holds each number
//! plus one, since it gives a new key the value 0.

use std::hint::select_unpredictable;

use record::{BATCH, Spans};

use super::table::Table;

impl Table<u32> {
    /// Puts the number of each key at the start of `numbers`. The caller must have made room.
    #[inline(always)]
    pub fn number(&mut self, keys: Spans, numbers: &mut [u32; BATCH]) {
        let mut count = self.key_count() as u32;
        self.look_up(keys, |index, stored| {
            // There is no branch here, since new and known keys come in no predictable order.
            let is_new = *stored == 0;
            count += u32::from(is_new);
            *stored = select_unpredictable(is_new, count, *stored);
            // The remainder never wraps. It only lets the compiler drop the bounds check.
            numbers[index % BATCH] = *stored - 1;
        });
    }

    /// The number of one key. The caller must have made room.
    pub fn number_of(&mut self, key: &[u8]) -> usize {
        let count = self.key_count() as u32;
        let stored = self.entry(key);
        if *stored == 0 {
            *stored = count + 1;
        }
        *stored as usize - 1
    }

    /// Empties the table through `visit`, which gets each key with its number.
    pub fn drain_numbered<E>(
        &mut self,
        mut visit: impl FnMut(&[u8], usize) -> Result<(), E>,
    ) -> Result<(), E> {
        self.drain(|key, stored| visit(key, stored as usize - 1))
    }
}
