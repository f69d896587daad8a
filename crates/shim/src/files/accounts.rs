//! The names of users and groups.
//!
//! They are read from the files in `/etc`, because a static executable cannot load the C library's
//! modules for other sources. An id that is not there stands for itself.

use std::collections::HashMap;
use std::sync::LazyLock;
use std::{env, fs};

use anyhow::{Result, ensure};
use protocol::text::excerpt;

type Names = HashMap<u32, String>;

static USERS: LazyLock<Names> = LazyLock::new(|| read_names("/etc/passwd"));
static GROUPS: LazyLock<Names> = LazyLock::new(|| read_names("/etc/group"));

/// Who the caller is to HDFS.
pub fn current_user() -> Result<String> {
    let variable = |name| env::var(name).ok().filter(|value| !value.is_empty());
    let name = variable("HADOOP_USER_NAME").or_else(|| variable("USER"));
    let name = name.unwrap_or_else(|| user(rustix::process::getuid().as_raw()));
    ensure!(
        !name.contains('/') && name != "." && name != "..",
        "the user {} cannot have a home folder; set USER to a plain name",
        excerpt(&name)
    );
    Ok(name)
}

pub fn user(id: u32) -> String {
    USERS.get(&id).cloned().unwrap_or_else(|| id.to_string())
}

pub fn group(id: u32) -> String {
    GROUPS.get(&id).cloned().unwrap_or_else(|| id.to_string())
}

/// Each line of both files starts with `NAME:PASSWORD:ID`.
fn read_names(file: &str) -> Names {
    let text = fs::read_to_string(file).unwrap_or_default();
    let entry = |line: &str| {
        let mut fields = line.split(':');
        let name = fields.next()?;
        Some((fields.nth(1)?.parse().ok()?, name.to_owned()))
    };
    // Of two names for one id, the first must be inserted last.
    text.lines().rev().filter_map(entry).collect()
}
