//! Runs a command in whose environment Hadoop is the stand-ins.

use std::ffi::OsString;
use std::path::Path;
use std::process::{Child, Command, ExitStatus};
use std::{env, fmt, io};

use anyhow::{Context, Result};
use rustix::io::Errno;

use crate::settings::Settings;
use crate::stand_ins::{self, PROGRAM_FOLDER};

/// Drivers also find Hadoop by these, and mrjob prefers the first to `HADOOP_HOME`. One that is
/// left as it was could lead a script to a real cluster.
const OTHER_HOMES: [&str; 6] = [
    "HADOOP_PREFIX",
    "HADOOP_INSTALL",
    "HADOOP_COMMON_HOME",
    "HADOOP_HDFS_HOME",
    "HADOOP_MAPRED_HOME",
    "HADOOP_YARN_HOME",
];

/// The error for a command that could not be started.
#[derive(Debug)]
pub struct NotStarted {
    program: OsString,
    cause: io::Error,
}

impl NotStarted {
    /// The status that a shell would give.
    pub fn exit_status(&self) -> u8 {
        if self.cause.kind() == io::ErrorKind::NotFound { 127 } else { 126 }
    }
}

impl fmt::Display for NotStarted {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let program = self.program.display();
        write!(f, "cannot run {program}: {}", self.cause)?;
        if !Path::new(&self.program).is_file() {
            Ok(())
        } else if self.cause.kind() == io::ErrorKind::NotFound && program.to_string().contains('/')
        {
            write!(f, "; its #! line names no program that exists, or ends in CRLF")
        } else {
            write!(f, "; if it is a shell script, write `bash {program}`")
        }
    }
}

impl std::error::Error for NotStarted {}

/// `command` is a program and its arguments. The stand-ins are removed when it has ended.
pub fn wrap(command: &[OsString], settings: &Settings) -> Result<ExitStatus> {
    let program = command.first().context("name a command to run")?;
    let home = stand_ins::temporary_home(settings)?;
    let variables = variables(home.path(), settings)?;
    host::foreground::run(|| start(command, &variables))
        .map_err(|cause| NotStarted { program: program.clone(), cause }.into())
}

fn variables(home: &Path, settings: &Settings) -> Result<Vec<(String, OsString)>> {
    let mut search_path = vec![home.join(PROGRAM_FOLDER)];
    search_path.extend(env::split_paths(&host::programs::own_search_path()));
    let mut variables = vec![
        ("PATH".to_owned(), env::join_paths(search_path)?),
        ("HADOOP_HOME".to_owned(), home.into()),
    ];
    for name in OTHER_HOMES.into_iter().filter(|name| env::var_os(name).is_some()) {
        variables.push((name.to_owned(), home.into()));
    }
    variables.extend(settings.variables().map(|(name, value)| (name, value.into())));
    Ok(variables)
}

fn start(command: &[OsString], variables: &[(String, OsString)]) -> io::Result<Child> {
    let spawn = |program: &OsString, arguments: &[OsString]| {
        Command::new(program).args(arguments).envs(variables.iter().cloned()).spawn()
    };
    match spawn(&command[0], &command[1..]) {
        // Many scripts have no `#!` line, because the shell in which they are typed needs none.
        Err(error) if Errno::from_io_error(&error) == Some(Errno::NOEXEC) => {
            spawn(&"bash".into(), command)
        }
        started => started,
    }
}
