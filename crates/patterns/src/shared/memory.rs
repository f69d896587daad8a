//! What a task may spend on its data.

use std::io;

/// The executable's own data, its stack and its input and output buffers.
const OVERHEAD: usize = 2 << 20;

/// The task's share of the budget, less what any process needs.
pub fn for_data() -> io::Result<usize> {
    let share = protocol::task::memory()?;
    Ok(share.saturating_sub(OVERHEAD).max(share / 2))
}
