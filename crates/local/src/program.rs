//! Finds a command's program, and says why it cannot start.

use std::ffi::OsStr;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Error, Result, anyhow};
use bstr::ByteSlice;
use host::programs;
use job::Command;
use protocol::BOM;
use protocol::text::{excerpt, printable, printable_lines};

use crate::names::shown;

/// As much of a `#!` line as Linux reads.
const HEAD_BYTES: u64 = 256;

pub struct Program {
    /// Absolute, or else relative to a task's folder.
    pub path: PathBuf,
    /// The start of the file. It is empty if the file may be run but not read.
    head: Vec<u8>,
}

impl Program {
    /// Looks among the shipped files and then on `PATH`, as Hadoop does.
    pub fn find(command: &Command, shipped: &Path, search_path: &OsStr) -> Result<Program> {
        let name = command.program();
        let is_shipped = !name.starts_with('/') && shipped.join(name).is_file();
        let path = if is_shipped {
            PathBuf::from(name)
        } else {
            programs::find_executable(name, search_path).ok_or_else(|| not_found(command))?
        };
        let mut head = Vec::new();
        if let Ok(file) = File::open(shipped.join(&path)) {
            let _ = file.take(HEAD_BYTES).read_to_end(&mut head);
        }
        Ok(Program { path, head })
    }

    /// Java hands a text file with no `#!` line to `sh`, where the system would refuse it.
    pub fn needs_shell(&self) -> bool {
        !self.head.is_empty() && !self.head.starts_with(b"#!") && !self.head.contains(&0)
    }

    /// What is wrong with the program's first line, if that may explain a failure.
    pub fn diagnosis(&self, search_path: &OsStr) -> Option<String> {
        let name = shown(&self.path);
        if self.head.strip_prefix(BOM).is_some_and(|rest| rest.starts_with(b"#!")) {
            return Some(format!(
                "{name} has a byte order mark before its #! line; save it without one"
            ));
        }
        if self.needs_shell() {
            return Some(format!(
                "{name} has no #! line, so it runs under sh, as in Hadoop; \
                 add one, such as #!/usr/bin/env python3"
            ));
        }
        let line = self.head.strip_prefix(b"#!")?.split_str("\n").next()?;
        if line.ends_with(b"\r") {
            return Some(format!(
                "the #! line of {name} ends in CRLF, a Windows line ending; \
                 convert the file with dos2unix"
            ));
        }
        let line = printable(line);
        let interpreter = interpreter(&line)?;
        if programs::find_executable(interpreter, search_path).is_some() {
            return None;
        }
        Some(format!("the interpreter {interpreter}, from the #! line of {name}, was not found"))
    }
}

/// The program that a `#!` line names, either itself or through `env`.
fn interpreter(line: &str) -> Option<&str> {
    let mut names =
        line.split_whitespace().filter(|word| !word.starts_with('-') && !word.contains('='));
    let first = names.next()?;
    if first.ends_with("/env") { names.next().or(Some(first)) } else { Some(first) }
}

/// The error for a command whose program is neither shipped nor on `PATH`.
pub fn not_found(command: &Command) -> Error {
    let name = command.program();
    let shown_name = shown(name);
    let shown_command = printable_lines(&command.to_string());
    if looks_like_java_class(command) {
        anyhow!("{shown_name} is a Java class that tabmill cannot run; use a command in its place")
    } else if Path::new(name).is_absolute() && Path::new(name).exists() {
        anyhow!(
            "cannot run `{shown_command}`: {shown_name} is not an executable file; try chmod +x"
        )
    } else {
        anyhow!(
            "cannot run `{shown_command}`: {} was not found among the shipped files or on PATH",
            excerpt(name)
        )
    }
}

/// Whether the command is one word such as `org.example.Mapper`, as opposed to `mapper.R`.
fn looks_like_java_class(command: &Command) -> bool {
    let [name] = command.words() else { return false };
    let Some((_package, class)) = name.rsplit_once('.') else { return false };
    !name.contains('/') && class.len() > 1 && class.starts_with(char::is_uppercase)
}
