//! What is said of a command that has failed.

use std::fmt;

use anyhow::Error;
use job::TaskId;

use super::{Process, Program};
use crate::streaming::Role;

#[derive(Debug)]
pub struct CommandFailed {
    pub(crate) task: TaskId,
    pub(crate) role: Role,
    /// Those say by themselves what is wrong with their input.
    pub(crate) is_built_in: bool,
    pub(crate) message: String,
}

impl CommandFailed {
    pub fn is_built_in_reducer(&self) -> bool {
        self.is_built_in && self.role == Role::Reducer
    }
}

impl fmt::Display for CommandFailed {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for CommandFailed {}

impl Process<'_> {
    pub(super) fn failure(&self, program: &Program, problem: &str, stderr: &str) -> Error {
        let Process { role, task, command, .. } = self;
        let details = [
            ("task:   ", task.id.to_string()),
            ("command:", command.to_string()),
            ("input:  ", task.split.map(ToString::to_string).unwrap_or_default()),
            ("note:   ", program.diagnosis(&task.shared.workspace.search_path).unwrap_or_default()),
            ("note:   ", self.full_disk().unwrap_or_default()),
            ("stderr:", stderr.to_owned()),
        ];
        let known = details.iter().filter(|(_, text)| !text.is_empty());
        let details: String = known.map(|(label, text)| format!("\n  {label} {text}")).collect();
        let message = format!("the {role} {problem}{details}");
        Error::new(CommandFailed {
            task: task.id,
            role: *role,
            is_built_in: task.shared.has_declaration(command),
            message,
        })
    }

    /// A command that writes by itself may not say why it failed.
    fn full_disk(&self) -> Option<String> {
        let folders = [self.task.shared.workspace.path(), self.task.folders.output()];
        let full = folders.into_iter().find(|&folder| {
            rustix::fs::statvfs(folder).is_ok_and(|disk| disk.f_blocks > 0 && disk.f_bavail == 0)
        })?;
        Some(format!(
            "the disk of {} is full; free some space, or {}",
            full.display(),
            job::ANOTHER_PLACE
        ))
    }
}
