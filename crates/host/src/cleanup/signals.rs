//! The thread that cleans up when a signal is about to end the process.

use std::io;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM, SIGXFSZ};
use signal_hook::iterator::Signals;
use signal_hook::low_level::emulate_default_handler;

use super::guard::{Guard, undo_all_and};
use crate::guardian;

/// From now on SIGINT, SIGTERM and SIGHUP undo everything, newest first, and then take effect.
/// While the returned guard lives, not even SIGKILL leaves a child running.
pub fn on_signals() -> io::Result<Guard> {
    on_signals_without_children()?;
    guardian::start()
}

/// As [`on_signals`], for a process that starts no other, and so needs no guardian.
pub fn on_signals_without_children() -> io::Result<()> {
    // Once this signal has a handler, a write past `ulimit -f` fails as one on a full disk does.
    signal_hook::flag::register(SIGXFSZ, Arc::new(AtomicBool::new(false)))?;
    let handled = [SIGINT, SIGTERM, SIGHUP].into_iter().filter(|&signal| !is_ignored(signal));
    let mut signals = Signals::new(handled)?;
    std::thread::Builder::new().spawn(move || {
        if let Some(signal) = signals.forever().next() {
            undo_all_and(|| {
                let _ = emulate_default_handler(signal);
            });
        }
    })?;
    Ok(())
}

/// A signal that `nohup` or a shell told us to ignore stays ignored.
#[allow(unsafe_code)]
pub fn is_ignored(signal: i32) -> bool {
    // SAFETY: all zeros is a valid `sigaction`, and with no new action the call only fills it in.
    unsafe {
        let mut current: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut current) == 0
            && current.sa_sigaction == libc::SIG_IGN
    }
}
