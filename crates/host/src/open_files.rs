//! The limit on the files that this process may have open.

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

/// Raises the soft limit to `wanted`, as far as the hard limit lets it. Returns how many of the
/// wanted files may be open.
pub fn allow(wanted: usize) -> usize {
    let Rlimit { current, maximum } = getrlimit(Resource::Nofile);
    let soft = current.unwrap_or(u64::MAX);
    let allowed = (wanted as u64).min(maximum.unwrap_or(u64::MAX));
    let raised = Rlimit { current: Some(allowed), maximum };
    if soft < allowed && setrlimit(Resource::Nofile, raised).is_err() {
        return soft as usize;
    }
    allowed as usize
}
