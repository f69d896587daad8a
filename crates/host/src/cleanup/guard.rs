//! The registry of actions that undo what a run has made.
//!
//! A signal runs no destructors, and the thread that owns a folder or a child may be blocked in a
//! read. So each [`Guard`] registers its undo action here, where the signal thread can reach it.

use std::collections::BTreeMap;
use std::io;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, RwLock};

type Undo = Box<dyn FnOnce() + Send>;

/// Held for reading while something is made or undone. The signal thread takes it for writing and
/// keeps it, so that other threads stop at their next step instead of reporting a failure.
static GATE: RwLock<()> = RwLock::new(());

/// The actions that have not run yet, by the ids of their guards. Ids rise with time.
static PENDING: Mutex<BTreeMap<u64, Undo>> = Mutex::new(BTreeMap::new());

/// Runs its undo action when it is dropped, or before a signal ends the process.
pub struct Guard {
    id: u64,
}

/// Makes something together with the action that undoes it, with no signal between the two.
pub fn guarded<T, Action: FnOnce() + Send + 'static>(
    make: impl FnOnce() -> io::Result<(T, Action)>,
) -> io::Result<(T, Guard)> {
    uninterrupted(|| {
        let (made, undo) = make()?;
        Ok((made, register(Box::new(undo))))
    })
}

/// Registers the undo action of something that has yet to be made.
pub fn defer(undo: impl FnOnce() + Send + 'static) -> Guard {
    uninterrupted(|| register(Box::new(undo)))
}

fn register(undo: Undo) -> Guard {
    static NEXT_ID: AtomicU64 = AtomicU64::new(0);
    let id = NEXT_ID.fetch_add(1, Ordering::Relaxed);
    PENDING.lock().unwrap().insert(id, undo);
    Guard { id }
}

/// Runs a short step either wholly before a signal's clean-up, or never. Steps must not nest.
pub fn uninterrupted<T>(step: impl FnOnce() -> T) -> T {
    let _open = GATE.read().unwrap();
    step()
}

impl Drop for Guard {
    fn drop(&mut self) {
        uninterrupted(|| {
            let undo = PENDING.lock().unwrap().remove(&self.id);
            if let Some(undo) = undo {
                undo();
            }
        });
    }
}

/// Runs every pending action, newest first, and then `exit`. No other step runs meanwhile.
pub(super) fn undo_all_and(exit: impl FnOnce()) {
    let _closed = GATE.write().unwrap();
    let pending = std::mem::take(&mut *PENDING.lock().unwrap());
    for undo in pending.into_values().rev() {
        undo();
    }
    exit();
}
