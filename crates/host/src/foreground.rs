//! Runs a command as a wrapper such as `time` does: with our terminal, our streams and our signals.

use std::io;
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, ExitCode, ExitStatus};

use rustix::process::{Pid, Signal, kill_process};
use signal_hook::consts::{SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM};
use signal_hook::iterator::SignalsInfo;
use signal_hook::iterator::exfiltrator::WithRawSiginfo;
use signal_hook::low_level::emulate_default_handler;

use crate::cleanup;

/// Starts a child and waits for its end. A signal that would end this process goes to the child.
pub fn run(start: impl FnOnce() -> io::Result<Child>) -> io::Result<ExitStatus> {
    let mut handled = vec![SIGHUP, SIGINT, SIGQUIT, SIGTERM];
    handled.retain(|&signal| !cleanup::is_ignored(signal));
    handled.push(SIGCHLD);
    let mut signals = SignalsInfo::<WithRawSiginfo>::new(handled)?;
    let mut child = start()?;
    loop {
        if let Some(status) = child.try_wait()? {
            return Ok(status);
        }
        for received in signals.wait() {
            // The terminal sends Ctrl-C to the whole process group, so the child has it already.
            let is_from_keyboard =
                received.si_code == libc::SI_KERNEL && received.si_signo != SIGHUP;
            if received.si_signo != SIGCHLD
                && !is_from_keyboard
                && let Some(signal) = Signal::from_named_raw(received.si_signo)
            {
                let _ = kill_process(Pid::from_child(&child), signal);
            }
        }
    }
}

/// The way out for a wrapper whose child has ended so. If the user has interrupted or ended the
/// child, this process dies of the same signal, which makes a shell leave the loop that it is in.
pub fn exit_like(status: ExitStatus) -> ExitCode {
    let Some(signal) = status.signal() else {
        return ExitCode::from(status.code().unwrap_or(1) as u8);
    };
    if [SIGHUP, SIGINT, SIGTERM].contains(&signal) {
        let _ = emulate_default_handler(signal);
    }
    ExitCode::from(128 + signal as u8)
}
