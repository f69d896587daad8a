//! Runs one `let` command, and reads the `name=value` lines that it prints.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{self, ExitStatus, Stdio};

use anyhow::{Context, Error, Result, anyhow};
use host::ProcessGroup;
use indexmap::IndexMap;
use job::Command;
use protocol::sharing::Sharing;
use protocol::steps::{self, Destination};
use protocol::task::MEMORY_VARIABLE;
use protocol::text::printable;

use super::local_command;
use super::request::Request;
use crate::language::LocalCommand;
use crate::wrong_call::WrongCall;

/// The exit status by which a `let` command says that the call is wrong, and not the data.
const WRONG_CALL_STATUS: i32 = 2;

/// What a command is told of the result of its pipeline.
#[derive(Clone)]
pub struct Outlook {
    pub destination: Destination,
    pub is_extended: bool,
    /// What later steps use of it.
    pub uses: Vec<String>,
    /// Where to write a sample of it, if a later step is to see one.
    pub sample: Option<PathBuf>,
}

impl Outlook {
    fn tell(&self, process: &mut process::Command, scratch: &Path) -> Result<()> {
        let uses = scratch.join("let-uses");
        fs::write(&uses, self.uses.join("\n"))?;
        let variables = [
            (steps::DESTINATION_VARIABLE, Some(self.destination.name().into())),
            (steps::EXTENDED_VARIABLE, self.is_extended.then(|| "1".into())),
            (steps::USES_VARIABLE, Some(uses.into())),
            (steps::SAMPLE_VARIABLE, self.sample.clone().map(PathBuf::into_os_string)),
        ];
        for (name, value) in variables {
            match value {
                Some(value) => process.env(name, value),
                None => process.env_remove(name),
            };
        }
        Ok(())
    }
}

/// How one run of a command ended.
pub struct Outcome {
    status: ExitStatus,
    pub stdout: Vec<u8>,
    stderr: Vec<u8>,
}

pub fn run(
    request: &Request,
    local: &LocalCommand,
    command: &Command,
    outlook: &Outlook,
) -> Result<Outcome> {
    let stdout = request.scratch.join("let-stdout");
    let stderr = request.scratch.join("let-stderr");
    let mut process = local_command::process(local, command, &request.options.tools)?;
    match request.options.local_slots {
        Some(tasks) => process.env(Sharing::VARIABLE, Sharing { tasks, folder: "".into() }.value()),
        None => process.env_remove(Sharing::VARIABLE),
    };
    match request.options.task_memory {
        Some(bytes) => process.env(MEMORY_VARIABLE, bytes.to_string()),
        None => process.env_remove(MEMORY_VARIABLE),
    };
    outlook.tell(&mut process, request.scratch)?;
    process.stdin(Stdio::null()).stdout(File::create(&stdout)?).stderr(File::create(&stderr)?);
    let status = ProcessGroup::spawn(process)
        .and_then(ProcessGroup::finish)
        .with_context(|| format!("cannot run the `let` command `{command}`"))
        .context(WrongCall)?;
    Ok(Outcome { status, stdout: fs::read(stdout)?, stderr: fs::read(stderr)? })
}

impl Outcome {
    pub fn said(&self) -> Vec<String> {
        let said = String::from_utf8_lossy(&self.stderr);
        said.lines().map(|line| printable(line.as_bytes())).collect()
    }

    /// The command's stdout, if it has succeeded.
    pub fn into_printed(self, command: &Command) -> Result<String> {
        if !self.status.success() {
            return Err(self.failure(command));
        }
        String::from_utf8(self.stdout)
            .with_context(|| format!("cannot read what `{command}` printed"))
    }

    /// What the command said on stderr is the whole message, if it said anything.
    fn failure(&self, command: &Command) -> Error {
        let program = Path::new(command.program()).file_name().unwrap_or_default();
        let said = self.said();
        let error = match job::Complaint::find(&program.to_string_lossy(), &said) {
            Some(complaint) => anyhow!([complaint.cause, complaint.earlier].concat().join("\n")),
            None => anyhow!("the `let` command `{command}` failed with {}", self.status),
        };
        if self.status.code() == Some(WRONG_CALL_STATUS) { error.context(WrongCall) } else { error }
    }
}

/// A line `name=value` adds a value to a name, and a bare `name` declares it with no value.
pub fn parse_values(printed: &str) -> IndexMap<&str, Vec<String>> {
    let mut values: IndexMap<_, Vec<_>> = IndexMap::new();
    for line in printed.lines() {
        if let Some((name, value)) = line.split_once('=') {
            values.entry(name).or_default().push(value.to_owned());
        } else {
            values.entry(line).or_default();
        }
    }
    values
}
