//! Undoing things on the way out, whether by return or by signal.
//!
//! A signal runs no destructors, and the thread that owns a folder or a child may be blocked in a
//! read. So each [`Guard`] lodges its undo action here, where the signal thread can reach it.

use std::collections::BTreeMap;
use std::io;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, RwLock};

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM, SIGXFSZ};
use signal_hook::iterator::Signals;

type Undo = Box<dyn FnOnce() + Send>;

/// Held for reading while something is made or undone. The signal thread takes it for writing and
/// keeps it, so that other threads stop at their next step instead of reporting a failure.
static GATE: RwLock<()> = RwLock::new(());
static PENDING: Mutex<BTreeMap<u64, Undo>> = Mutex::new(BTreeMap::new());

/// Runs its undo action when it is dropped, or before a signal ends the process.
pub struct Guard(u64);

/// Makes something together with the action that undoes it, with no signal between the two.
pub fn guarded<T, Action: FnOnce() + Send + 'static>(
    make: impl FnOnce() -> io::Result<(T, Action)>,
) -> io::Result<(T, Guard)> {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    uninterrupted(|| {
        let ((made, undo), id) = (make()?, NEXT.fetch_add(1, Ordering::Relaxed));
        PENDING.lock().unwrap().insert(id, Box::new(undo));
        Ok((made, Guard(id)))
    })
}

/// Runs a short step either wholly before a signal's clean-up, or never. Steps must not nest.
pub fn uninterrupted<T>(step: impl FnOnce() -> T) -> T {
    let _open = GATE.read().unwrap();
    step()
}

impl Drop for Guard {
    fn drop(&mut self) {
        uninterrupted(|| {
            let undo = PENDING.lock().unwrap().remove(&self.0);
            undo.into_iter().for_each(|undo| undo());
        });
    }
}

/// From now on SIGINT, SIGTERM and SIGHUP undo everything, newest first, and then take effect.
/// While the guard lives, not even SIGKILL leaves a child running.
pub fn on_signals() -> io::Result<Guard> {
    // Past a limit on the size of files, a write then fails as on a full disk.
    signal_hook::flag::register(SIGXFSZ, Arc::new(AtomicBool::new(false)))?;
    let mut signals =
        Signals::new([SIGINT, SIGTERM, SIGHUP].into_iter().filter(|&s| !is_ignored(s)))?;
    std::thread::Builder::new().spawn(move || {
        if let Some(signal) = signals.forever().next() {
            let _closed = GATE.write().unwrap();
            let pending = std::mem::take(&mut *PENDING.lock().unwrap());
            pending.into_values().rev().for_each(|undo| undo());
            let _ = signal_hook::low_level::emulate_default_handler(signal);
        }
    })?;
    crate::guardian::start()
}

/// A signal that `nohup` or a shell told us to ignore stays ignored.
#[allow(unsafe_code)]
fn is_ignored(signal: i32) -> bool {
    // SAFETY: all zeros is a valid `sigaction`, and with no new action the call only fills it in.
    unsafe {
        let mut current: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut current) == 0
            && current.sa_sigaction == libc::SIG_IGN
    }
}
