//! Calls the `hadoop` command, and turns its complaints into errors.

use std::env;
use std::fs::File;
use std::io::{self, ErrorKind, PipeReader, Read, Seek};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::Result;
use host::ProcessGroup;
use job::{Properties, paths};
use protocol::text::printable;

use crate::installation;
use crate::log::is_routine;

/// In the C locale a JVM spoils every name that is not ASCII.
pub const UTF8_LOCALE: &str = "C.UTF-8";

/// The variable with the options of the client's JVM.
const CLIENT_OPTIONS: &str = "HADOOP_CLIENT_OPTS";
/// Switches off a JVM's optimising compiler. A client mostly starts and waits, and has no use for it.
pub const SIMPLE_COMPILER: &str = "-XX:TieredStopAtLevel=1";

/// How many lines of a failed command's stderr an error quotes.
const QUOTED_LINES: usize = 5;

#[derive(Clone)]
pub struct Client {
    pub program: PathBuf,
    /// The user's `-D`, which may name the cluster or hold credentials for a file system.
    pub properties: Properties,
    /// A private folder on this machine. Its path is plain, so Hadoop cannot misread it.
    pub scratch: PathBuf,
}

impl Client {
    /// The command `hadoop TOOL... -D... WORDS...`.
    pub fn command(&self, tool: &[&str], words: &[&str]) -> Command {
        let mut command = self.bare_command("");
        command.args(tool);
        command.args(self.properties.iter().map(|(name, value)| format!("-D{name}={value}")));
        command.args(words);
        command
    }

    /// The command `hadoop`, which may be run in any folder. Its JVM also gets `options`.
    pub fn bare_command(&self, options: &str) -> Command {
        let mut command = Command::new(&self.program);
        let own = env::var(CLIENT_OPTIONS).unwrap_or_default();
        command.env(CLIENT_OPTIONS, format!("{SIMPLE_COMPILER} {options} {own}"));
        command.envs(installation::absolute_variables());
        command.env("LC_ALL", UTF8_LOCALE).stdin(Stdio::null());
        command
    }

    /// The command that removes a folder for good, if it is there.
    pub fn removal(&self, folder: &str) -> Command {
        self.fs_command(&["-rm", "-r", "-f", "-skipTrash", &paths::literal(folder)])
    }

    pub fn fs_command(&self, words: &[&str]) -> Command {
        self.command(&["fs"], words)
    }

    /// Runs `hadoop fs WORDS...`, and returns its stdout.
    pub fn fs(&self, words: &[&str]) -> io::Result<String> {
        self.run(self.fs_command(words))
    }

    /// Runs a command to its end, and returns its stdout.
    pub fn run(&self, command: Command) -> io::Result<String> {
        let mut output = Vec::new();
        self.stream(command)?.read_to_end(&mut output)?;
        Ok(String::from_utf8_lossy(&output).into_owned())
    }

    /// Starts a command, whose stdout can then be read.
    pub fn stream(&self, mut command: Command) -> io::Result<Stream> {
        let (stdout, writer) = io::pipe()?;
        // Unlike a pipe, a file cannot fill up and block the command while we read its stdout.
        let stderr = tempfile::tempfile_in(&self.scratch)?;
        command.stdout(writer).stderr(stderr.try_clone()?);
        Ok(Stream { child: Some(ProcessGroup::spawn(command)?), stdout, stderr })
    }
}

/// Runs a short command to its end whatever signal comes, as cleaning up requires.
pub fn run_undisturbed(mut command: Command) -> Result<()> {
    let output = command.process_group(0).output()?;
    if output.status.success() { Ok(()) } else { Err(complaint(&output.stderr).into()) }
}

/// The stdout of a running command. If the command fails, an error takes the place of its end.
pub struct Stream {
    /// `None` once the end has been read.
    child: Option<ProcessGroup>,
    stdout: PipeReader,
    stderr: File,
}

impl Stream {
    fn finish(&mut self) -> io::Result<()> {
        let Some(child) = self.child.take() else { return Ok(()) };
        if child.finish()?.success() {
            return Ok(());
        }
        let mut stderr = Vec::new();
        self.stderr.rewind()?;
        self.stderr.read_to_end(&mut stderr)?;
        Err(complaint(&stderr))
    }
}

impl Read for Stream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.stdout.read(buffer)?;
        if count == 0 && !buffer.is_empty() {
            self.finish()?;
        }
        Ok(count)
    }
}

/// The error of a failed command. Its kind is `NotFound` if Hadoop misses a file.
///
/// Any amount of noise may come first. So it quotes the lines in which a command of `hadoop fs`
/// speaks under its own name, and if there are none, the last lines.
fn complaint(stderr: &[u8]) -> io::Error {
    let text = String::from_utf8_lossy(stderr);
    let own: Vec<_> = text.lines().filter(|line| is_from_fs_command(line)).collect();
    let is_missing = own.last().is_some_and(|line| line.ends_with("No such file or directory"));
    let kind = if is_missing { ErrorKind::NotFound } else { ErrorKind::Other };
    let lines =
        if own.is_empty() { text.lines().filter(|line| !is_routine(line)).collect() } else { own };
    let quoted = lines[lines.len().saturating_sub(QUOTED_LINES)..].join("; ");
    io::Error::new(kind, format!("hadoop says: {}", printable(quoted.as_bytes())))
}

/// Such a line starts as `ls: ` does, or as `-ls: ` after a fatal error.
fn is_from_fs_command(line: &str) -> bool {
    let speaker = line.split_once(": ").map(|(speaker, _)| speaker.trim_start_matches('-'));
    speaker.is_some_and(|speaker| speaker.bytes().all(|byte| byte.is_ascii_lowercase()))
}
