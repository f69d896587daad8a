//! The slots of the machine, which jobs that run side by side take turns at.

use std::sync::{Condvar, Mutex};

/// A counting semaphore.
pub struct Slots {
    free: Mutex<usize>,
    released: Condvar,
}

/// The right to run one task at a time, until this is dropped.
pub struct Permit<'a> {
    slots: &'a Slots,
    count: usize,
}

impl Slots {
    pub fn new(count: usize) -> Slots {
        Slots { free: Mutex::new(count), released: Condvar::new() }
    }

    /// Waits for `count` slots. Whenever one is released, it gives up unless that `is_still_wanted`.
    pub fn take(&self, count: usize, is_still_wanted: impl Fn() -> bool) -> Option<Permit<'_>> {
        let must_wait = |free: &mut usize| *free < count && is_still_wanted();
        let mut free = self.released.wait_while(self.free.lock().unwrap(), must_wait).unwrap();
        *free = free.checked_sub(count)?;
        Some(Permit { slots: self, count })
    }
}

impl Drop for Permit<'_> {
    fn drop(&mut self) {
        *self.slots.free.lock().unwrap() += self.count;
        self.slots.released.notify_all();
    }
}
