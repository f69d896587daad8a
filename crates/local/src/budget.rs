//! How the memory budget is shared out.
//!
//! ```text
//! | the engine | sorted runs kept in memory: 1/4 | slot | slot | ... |
//!
//! a slot:  | mapper or reducer: 1/2 | sort or merge: 1/4 | combiner: 1/8 | pipes and buffers |
//! ```

use std::fs;
use std::path::Path;

const ENGINE_BYTES: usize = 6 << 20;

/// Rather than give a slot less than this, fewer tasks run at once.
const MIN_SLOT_BYTES: usize = 20 << 20;

/// What one running task may use.
#[derive(Clone, Copy)]
pub struct Share {
    pub command: usize,
    pub shuffle: usize,
    pub combiner: usize,
}

pub fn for_runs(memory: usize) -> usize {
    memory / 4
}

fn for_slots(memory: usize) -> usize {
    memory - for_runs(memory) - ENGINE_BYTES.min(memory / 4)
}

/// How many tasks can run at once.
pub fn slots(memory: usize, threads: usize) -> usize {
    (for_slots(memory) / MIN_SLOT_BYTES).clamp(1, threads)
}

pub fn share(memory: usize, slots: usize) -> Share {
    let slot = (for_slots(memory) / slots).max(8);
    Share { command: slot / 2, shuffle: slot / 4, combiner: slot / 8 }
}

/// A quarter of the machine's memory, or half of what the control group allows if that is less.
pub fn default_memory() -> usize {
    const IF_UNKNOWN: usize = 1 << 30;
    let machine = fs::read_to_string("/proc/meminfo").ok().and_then(|text| {
        Some(
            text.strip_prefix("MemTotal:")?.split_whitespace().next()?.parse::<usize>().ok()? << 10,
        )
    });
    let quarter = machine.map_or(IF_UNKNOWN, |total| total / 4);
    let groups = fs::read_to_string("/proc/self/cgroup").unwrap_or_default();
    control_group_limit(&groups, Path::new("/sys/fs/cgroup"))
        .map_or(quarter, |limit| quarter.min(limit / 2))
}

/// The lowest limit on the groups that `/proc/self/cgroup` lists, or on any above them.
fn control_group_limit(groups: &str, root: &Path) -> Option<usize> {
    let limits = groups.lines().filter_map(|line| {
        let (controllers, group) = line.split_once(':')?.1.split_once(":/")?;
        let file = match controllers {
            "" => "memory.max",
            "memory" => "memory.limit_in_bytes",
            _ => return None,
        };
        let read = |group| fs::read_to_string(root.join(controllers).join(group).join(file)).ok();
        Path::new(group).ancestors().filter_map(|group| read(group)?.trim().parse().ok()).min()
    });
    limits.min()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn little_memory_means_fewer_tasks() {
        assert_eq!(
            [1, 64 << 20, 256 << 20, 8 << 30].map(|memory| slots(memory, 32)),
            [1, 2, 9, 32]
        );
    }

    #[test]
    fn a_limit_on_a_parent_group_counts() {
        let root = tempfile::tempdir().unwrap();
        fs::create_dir_all(root.path().join("pod/box")).unwrap();
        fs::write(root.path().join("pod/memory.max"), "4096\n").unwrap();
        fs::write(root.path().join("pod/box/memory.max"), "max\n").unwrap();
        assert_eq!(control_group_limit("0::/pod/box\n", root.path()), Some(4096));
        assert_eq!(control_group_limit("0::/\n", root.path()), None);
    }
}
