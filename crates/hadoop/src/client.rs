//! Calls of the `hadoop` command.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, PipeReader, Read, Seek};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::Result;
use host::ProcessGroup;
use job::Properties;
use protocol::text::printable;

use crate::log::is_chatter;

/// In the C locale a JVM spoils every name that is not ASCII.
pub const UTF8_LOCALE: &str = "C.UTF-8";

#[derive(Clone)]
pub struct Client {
    pub program: PathBuf,
    /// The user's `-D`, which may name the cluster or hold credentials for a file system.
    pub properties: Properties,
    pub scratch: PathBuf,
}

impl Client {
    /// `hadoop TOOL... -D... WORDS...`
    pub fn command(&self, tool: &[&str], words: &[impl AsRef<OsStr>]) -> Command {
        let mut command = Command::new(&self.program);
        let options = self.properties.iter().map(|(name, value)| format!("-D{name}={value}"));
        command
            .args(tool)
            .args(options)
            .args(words)
            .env("LC_ALL", UTF8_LOCALE)
            .stdin(Stdio::null());
        command
    }

    /// The stdout of a command. Its end is an error if the command has failed.
    pub fn stream(&self, mut command: Command) -> io::Result<Stream> {
        let ((stdout, end), stderr) = (io::pipe()?, tempfile::tempfile_in(&self.scratch)?);
        command.stdout(end).stderr(stderr.try_clone()?);
        Ok(Stream { child: Some(ProcessGroup::spawn(command)?), stdout, stderr })
    }

    pub fn run(&self, command: Command) -> io::Result<String> {
        let mut output = Vec::new();
        self.stream(command)?.read_to_end(&mut output)?;
        Ok(String::from_utf8_lossy(&output).into_owned())
    }

    pub fn fs(&self, words: &[&str]) -> io::Result<String> {
        self.run(self.command(&["fs"], words))
    }
}

/// Runs a short command to its end whatever signal comes, as cleaning up requires.
pub fn run_undisturbed(mut command: Command) -> Result<()> {
    let output = command.process_group(0).output()?;
    if output.status.success() { Ok(()) } else { Err(complaint(&output.stderr).into()) }
}

pub struct Stream {
    child: Option<ProcessGroup>,
    stdout: PipeReader,
    stderr: File,
}

impl Read for Stream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.stdout.read(buffer)?;
        if let Some(child) = self.child.take_if(|_| count == 0 && !buffer.is_empty())
            && !child.finish()?.success()
        {
            let mut said = Vec::new();
            self.stderr.rewind()?;
            self.stderr.read_to_end(&mut said)?;
            return Err(complaint(&said));
        }
        Ok(count)
    }
}

fn complaint(stderr: &[u8]) -> io::Error {
    let text = String::from_utf8_lossy(stderr);
    let lines: Vec<_> = text.lines().filter(|line| !is_chatter(line)).take(5).collect();
    let is_missing = lines.iter().any(|line| line.ends_with("No such file or directory"));
    let kind = if is_missing { io::ErrorKind::NotFound } else { io::ErrorKind::Other };
    io::Error::new(kind, format!("hadoop says: {}", printable(lines.join("; ").as_bytes())))
}
