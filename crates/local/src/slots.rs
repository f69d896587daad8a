//! The slots of the machine, which jobs that run side by side take turns at.

use std::sync::{Condvar, Mutex};

/// A counting semaphore.
pub struct Slots {
    free: Mutex<usize>,
    released: Condvar,
}

/// The right to run tasks in one slot, until this is dropped.
pub struct Permit<'a>(&'a Slots);

impl Slots {
    pub fn new(count: usize) -> Slots {
        Slots { free: Mutex::new(count), released: Condvar::new() }
    }

    /// Waits for a slot. Whenever one is released, it gives up unless the slot `is_still_wanted`.
    pub fn take(&self, is_still_wanted: impl Fn() -> bool) -> Option<Permit<'_>> {
        let must_wait = |free: &mut usize| *free == 0 && is_still_wanted();
        let mut free = self.released.wait_while(self.free.lock().unwrap(), must_wait).unwrap();
        *free = free.checked_sub(1)?;
        Some(Permit(self))
    }
}

impl Drop for Permit<'_> {
    fn drop(&mut self) {
        *self.0.free.lock().unwrap() += 1;
        self.0.released.notify_all();
    }
}
