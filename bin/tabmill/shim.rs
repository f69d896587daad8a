//! `tabmill shim`: runs a script with stand-ins for Hadoop's commands, or installs them.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use shim::{NotStarted, Settings};

use crate::exit::{self, Failure, wrong_call};

/// Run a script that calls hadoop, hdfs, mapred or yarn, with no Java and no cluster
///
/// The command finds stand-ins for those four first on PATH, and in $HADOOP_HOME. They run
/// `hadoop fs` on a folder that plays HDFS, and Streaming jobs on this machine. The exit status is
/// the command's.
#[derive(clap::Args)]
#[command(
    override_usage = "tabmill shim [--root DIR] [--check] -- <COMMAND>...\n       \
        tabmill shim [--root DIR] [--check] --install <DIR>",
    after_help = "Examples:\n  tabmill shim -- ./run.sh\n  tabmill shim -- hadoop fs -ls -R /",
    arg_required_else_help = true
)]
pub struct Args {
    /// The folder that plays HDFS
    #[arg(long, value_name = "DIR", default_value = "hdfs")]
    root: PathBuf,
    /// After each job, try it as `tabmill check` does; a finding gives the job the exit status 1
    #[arg(long)]
    check: bool,
    /// Leave the stand-ins in this folder, and run nothing
    #[arg(long, value_name = "DIR", conflicts_with = "command")]
    install: Option<PathBuf>,
    /// The program to run, and its arguments
    #[arg(required_unless_present = "install", trailing_var_arg = true)]
    command: Vec<OsString>,
}

pub fn run(args: Args) -> ExitCode {
    try_run(&args).unwrap_or_else(|failure| exit::report(Err(failure)))
}

fn try_run(args: &Args) -> Result<ExitCode, Failure> {
    let settings = Settings::new(&args.root, args.check).map_err(wrong_call)?;
    match &args.install {
        Some(folder) => install(folder, &settings),
        None => wrap(&args.command, &settings),
    }
}

fn install(folder: &Path, settings: &Settings) -> Result<ExitCode, Failure> {
    shim::install(folder, settings)?;
    protocol::report::note(&format!(
        "tabmill: {} now has hadoop, hdfs, mapred and yarn, for which {} plays HDFS",
        folder.display(),
        settings.root.display()
    ));
    Ok(ExitCode::SUCCESS)
}

fn wrap(command: &[OsString], settings: &Settings) -> Result<ExitCode, Failure> {
    match shim::wrap(command, settings) {
        Ok(status) => Ok(host::foreground::exit_like(status)),
        Err(error) => {
            let status = error.downcast_ref().map_or(1, NotStarted::exit_status);
            Err(Failure { status, error })
        }
    }
}
