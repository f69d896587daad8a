//! Finds a command's program, and says why it cannot start.

use std::ffi::OsStr;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Error, anyhow};
use bstr::ByteSlice;
use host::programs;
use job::Command;
use protocol::text::{excerpt, printable};

/// As much of a `#!` line as Linux reads.
const HEAD_BYTES: u64 = 256;

pub struct Program {
    /// Absolute, or else relative to a task's folder.
    pub path: PathBuf,
    head: Vec<u8>,
}

impl Program {
    /// Looks among the shipped files and then on `PATH`, as Hadoop does.
    pub fn find(command: &Command, shipped: &Path, search_path: &OsStr) -> Result<Program, Error> {
        let name = command.program();
        let is_shipped = !name.starts_with('/') && shipped.join(name).is_file();
        let path = if is_shipped {
            Some(name.into())
        } else {
            programs::find_executable(name, search_path)
        };
        let (path, mut head) = (path.ok_or_else(|| not_found(command))?, Vec::new());
        // A program may be runnable without being readable.
        let _ = File::open(shipped.join(&path))
            .and_then(|file| file.take(HEAD_BYTES).read_to_end(&mut head));
        Ok(Program { path, head })
    }

    /// Java hands a text file with no `#!` line to `sh`, where the system would refuse it.
    pub fn needs_shell(&self) -> bool {
        !self.head.is_empty() && !self.head.starts_with(b"#!") && !self.head.contains(&0)
    }

    /// What is wrong with the program's first line, if that may explain a failure.
    pub fn diagnosis(&self, search_path: &OsStr) -> Option<String> {
        let name = self.path.display();
        if self.head.starts_with(b"\xEF\xBB\xBF#!") {
            return Some(format!(
                "{name} has a byte order mark before its #! line; save it without one"
            ));
        }
        let Some(line) = self.head.strip_prefix(b"#!").and_then(|rest| rest.split_str("\n").next())
        else {
            return self.needs_shell().then(|| format!("{name} has no #! line, so it runs under sh, as in Hadoop; add one, such as #!/usr/bin/env python3"));
        };
        if line.ends_with(b"\r") {
            return Some(format!(
                "the #! line of {name} ends in CRLF, a Windows line ending; convert the file with dos2unix"
            ));
        }
        let line = printable(line);
        let mut words =
            line.split_whitespace().filter(|word| !word.starts_with('-') && !word.contains('='));
        let interpreter = words.next().map(|first| {
            if first.ends_with("/env") { words.next().unwrap_or(first) } else { first }
        })?;
        let is_missing = programs::find_executable(interpreter, search_path).is_none();
        is_missing.then(|| {
            format!("the interpreter {interpreter}, from the #! line of {name}, was not found")
        })
    }
}

pub fn not_found(command: &Command) -> Error {
    let name = command.program();
    let last = name
        .rsplit_once('.')
        .map(|(_, last)| last)
        .filter(|_| command.words().len() == 1 && !name.contains('/'));
    match last {
        Some(last) if last.len() > 1 && last.starts_with(char::is_uppercase) => {
            anyhow!("{name} is a Java class that tabmill cannot run; use a command in its place")
        }
        _ if Path::new(name).is_absolute() && Path::new(name).exists() => {
            anyhow!("cannot run `{command}`: {name} is not an executable file; try chmod +x")
        }
        _ => anyhow!(
            "cannot run `{command}`: {} was not found among the shipped files or on PATH",
            excerpt(name)
        ),
    }
}
