//! The subcommands of `hadoop`, `hdfs`, `mapred` and `yarn`.

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Result, anyhow, bail, ensure};
use protocol::text::{excerpt, printable_lines};

use crate::mistake::Mistake;
use crate::settings::Settings;
use crate::stand_ins::{HADOOP_VERSION, StandIn};
use crate::{shell, streaming};

/// Does what the arguments say, prints any error, and returns the exit status.
pub fn serve(stand_in: StandIn, arguments: impl Iterator<Item = OsString>) -> ExitCode {
    let status = dispatch(stand_in, arguments).unwrap_or_else(|error| {
        let message = printable_lines(&job::message(&error));
        protocol::report::log(&format!("{}: {message}", stand_in.name()));
        if error.is::<Mistake>() { Mistake::EXIT_STATUS } else { 1 }
    });
    ExitCode::from(status)
}

fn subcommands(stand_in: StandIn) -> &'static [&'static str] {
    match stand_in {
        StandIn::Hadoop => &["fs", "dfs", "jar", "streaming", "dfsadmin", "version"],
        StandIn::Hdfs => &["dfs", "dfsadmin", "version"],
        StandIn::Mapred => &["streaming", "version"],
        StandIn::Yarn => &["jar", "version"],
    }
}

fn dispatch(stand_in: StandIn, arguments: impl Iterator<Item = OsString>) -> Result<u8> {
    let words = arguments.map(into_text).collect::<Result<Vec<_>>>()?;
    let summary = format!(
        "This is Tabmill's stand-in for {}, which has only these subcommands: {}.",
        stand_in.name(),
        subcommands(stand_in).join(", ")
    );
    let Some((subcommand, rest)) = after_script_options(&words).split_first() else {
        bail!("name a subcommand. {summary}");
    };
    match subcommand.as_str() {
        "--help" | "-help" | "-h" | "help" => print(&summary),
        name if !subcommands(stand_in).contains(&name) => {
            bail!("{} is not supported. {summary}", excerpt(name))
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
