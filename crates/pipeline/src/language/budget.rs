//! A limit on how much text a small pipeline file may turn into.
//!
//! Aliases, `extends`, `every-job` and names with several values all repeat text, and repeats of
//! repeats multiply. Whatever makes such a copy pays for it here first.

use std::fmt;

/// What one list item, word or name costs beside its text. It is roughly the memory that it takes.
const BYTES_PER_ITEM: usize = 32;

pub struct Budget {
    limit_mib: usize,
    remaining_bytes: usize,
}

/// The error for a copy that the budget cannot pay for.
#[derive(Debug)]
pub struct Exhausted {
    limit_mib: usize,
}

impl Budget {
    pub fn new(limit_mib: usize) -> Budget {
        Budget { limit_mib, remaining_bytes: limit_mib << 20 }
    }

    /// Pays for this many items, whose texts have this many bytes in all.
    pub fn spend(&mut self, items: usize, bytes: usize) -> Result<(), Exhausted> {
        let cost = items.saturating_mul(BYTES_PER_ITEM).saturating_add(bytes);
        self.remaining_bytes = self.remaining_bytes.checked_sub(cost).ok_or(self.exhausted())?;
        Ok(())
    }

    pub fn exhausted(&self) -> Exhausted {
        Exhausted { limit_mib: self.limit_mib }
    }
}

impl fmt::Display for Exhausted {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let limit = self.limit_mib;
        write!(f, "written out in full, this is past the limit of {limit} MiB; repeat less")
    }
}

impl std::error::Error for Exhausted {}
