//! The subcommands of `hadoop`, `hdfs`, `mapred` and `yarn`.

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Result, anyhow, bail, ensure};
use protocol::text::{excerpt, printable_lines};

use crate::mistake::Mistake;
use crate::settings::Settings;
use crate::{shell, streaming};

/// The release whose behaviour the stand-ins follow, and against which they are tested.
pub const HADOOP_VERSION: &str = "3.4.2";

/// One of Hadoop's commands.
#[derive(Clone, Copy)]
pub enum Client {
    Hadoop,
    Hdfs,
    Mapred,
    Yarn,
}

impl Client {
    pub(crate) const ALL: [Client; 4] =
        [Client::Hadoop, Client::Hdfs, Client::Mapred, Client::Yarn];

    /// The command under whose name this process was started, if any.
    pub fn of_this_process() -> Option<Client> {
        let program = std::env::args_os().next()?;
        let name = Path::new(&program).file_name()?;
        Client::ALL.into_iter().find(|client| name == client.name())
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Client::Hadoop => "hadoop",
            Client::Hdfs => "hdfs",
            Client::Mapred => "mapred",
            Client::Yarn => "yarn",
        }
    }

    fn subcommands(self) -> &'static [&'static str] {
        match self {
            Client::Hadoop => &["fs", "dfs", "jar", "streaming", "dfsadmin", "version"],
            Client::Hdfs => &["dfs", "dfsadmin", "version"],
            Client::Mapred => &["streaming", "version"],
            Client::Yarn => &["jar", "version"],
        }
    }

    /// Does what the arguments say, prints any error, and returns the exit status.
    pub fn run(self, arguments: impl Iterator<Item = OsString>) -> ExitCode {
        let status = self.dispatch(arguments).unwrap_or_else(|error| {
            let message = printable_lines(&job::message(&error));
            protocol::report::log(&format!("{}: {message}", self.name()));
            if error.is::<Mistake>() { Mistake::EXIT_STATUS } else { 1 }
        });
        ExitCode::from(status)
    }

    fn dispatch(self, arguments: impl Iterator<Item = OsString>) -> Result<u8> {
        let words = arguments.map(into_text).collect::<Result<Vec<_>>>()?;
        let Some((subcommand, rest)) = after_script_options(&words).split_first() else {
            bail!("name a subcommand. {}", self.summary());
        };
        match subcommand.as_str() {
            "--help" | "-help" | "-h" | "help" => print(&self.summary()),
            name if !self.subcommands().contains(&name) => {
                bail!("{} is not supported. {}", excerpt(name), self.summary())
            }
            "fs" | "dfs" => Ok(shell::run(rest, &Settings::of_this_process()?)),
            "jar" => Ok(streaming::run(after_streaming_jar(rest)?, &Settings::of_this_process()?)),
            "streaming" => Ok(streaming::run(rest, &Settings::of_this_process()?)),
            "dfsadmin" => administer(rest),
            _ => print(&format!(
                "Hadoop {HADOOP_VERSION}\nThis is a stand-in, from the shim of Tabmill {}.",
                env!("CARGO_PKG_VERSION")
            )),
        }
    }

    fn summary(self) -> String {
        format!(
            "This is Tabmill's stand-in for {}, which has only these subcommands: {}.",
            self.name(),
            self.subcommands().join(", ")
        )
    }
}

fn into_text(word: OsString) -> Result<String> {
    word.into_string()
        .map_err(|word| anyhow!("the argument {} is not UTF-8", excerpt(word.as_encoded_bytes())))
}

/// Skips the options of Hadoop's start-up script. They pick a cluster and a level of logging.
fn after_script_options(mut words: &[String]) -> &[String] {
    loop {
        words = match words {
            [option, _, rest @ ..] if option == "--config" || option == "--loglevel" => rest,
            [option, rest @ ..] if option == "--debug" => rest,
            _ => return words,
        };
    }
}

/// The flags of the job. The jar is known by its name, since it need not exist on this machine.
fn after_streaming_jar(words: &[String]) -> Result<&[String]> {
    let Some((jar, flags)) = words.split_first() else {
        bail!(Mistake("jar needs the name of the streaming jar".to_owned()));
    };
    let name = Path::new(jar).file_name().unwrap_or_default().to_string_lossy();
    ensure!(
        !name.is_empty() && !jar.starts_with('-'),
        Mistake("jar needs the name of the streaming jar first; is a variable empty?".to_owned())
    );
    let names_class = flags.first().is_some_and(|word| !word.starts_with('-'));
    ensure!(
        name.to_lowercase().contains("streaming") && !names_class,
        "{jar} needs Java, which Tabmill's shim does not have. It runs only Streaming jobs: \
         a jar with `streaming` in its name, followed by options such as -input"
    );
    Ok(flags)
}

/// `dfsadmin`. There is no name node, and so safe mode is always off.
fn administer(words: &[String]) -> Result<u8> {
    let (_, words) = job::flags::parse_generic(words, &host::LocalFiles)?;
    let words: Vec<_> = words.iter().map(String::as_str).collect();
    match words[..] {
        ["-safemode", "get" | "leave" | "wait" | "forceExit"] => print("Safe mode is OFF"),
        _ => bail!(Mistake(format!(
            "{} is not supported. Tabmill's shim has only dfsadmin -safemode get, leave or wait.",
            excerpt(format!("dfsadmin {}", words.join(" ")).trim_end())
        ))),
    }
}

fn print(text: &str) -> Result<u8> {
    // One write, so that `hadoop version | head -n 1` cannot close the pipe halfway.
    io::stdout().write_all(format!("{text}\n").as_bytes())?;
    Ok(0)
}
