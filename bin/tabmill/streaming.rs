//! `tabmill streaming`: runs one job on this machine, from the flags of Hadoop's streaming jar.

use clap::Parser;
use job::flags::{self, Parsed};
use job::{BadPath, Engine, Event, Events};
use local::{LocalEngine, Settings};
use report::Style;

use crate::exit::{self, Failure, Outcome};
use crate::reporting::{self, Reporting};
use crate::resources::Resources;

/// Run one job, with the flags of `hadoop jar hadoop-streaming.jar`
#[derive(clap::Args)]
#[command(disable_help_flag = true)]
pub struct Args {
    #[arg(allow_hyphen_values = true, trailing_var_arg = true)]
    words: Vec<String>,
}

/// Our own flags, which come before Hadoop's.
#[derive(Parser)]
#[command(name = "tabmill streaming", no_binary_name = true)]
pub struct Own {
    #[command(flatten)]
    pub resources: Resources,
    #[command(flatten)]
    pub reporting: Reporting,
}

/// Those of our own flags that take a value, and those that take none.
const OWN_FLAGS: [&str; 6] = ["-j", "--jobs", "--memory", "--tmp", "--report", "--stats"];
const OWN_SWITCHES: [&str; 3] = ["-q", "--quiet", "--find-bad-record"];

pub const HELP: &str = "\
Run one job on this machine, with the flags of `hadoop jar hadoop-streaming.jar`.

Usage: tabmill streaming [OWN FLAGS] [GENERIC OPTIONS] -input PATH -output DIR [OPTIONS]

Own flags, which come first and change no result:
  -j N                    Run at most N tasks at once
  --memory SIZE           Memory for sorting and for mr-* tasks, such as 256M
  --tmp DIR               Where to keep temporary files
  -q                      Print nothing on stderr but errors
  --report FILE.html      Write a page with a timeline, the heaviest keys and the counters
  --stats FILE.json       Write the same figures for scripts
  --find-bad-record       If a command fails, run it again to find the line or key

Generic options, before all that follow:
  -D NAME=VALUE           Set a property
  -conf FILE.xml          Read properties from a file
  -files A,B#LINK         Ship files or folders into each task's folder
  -archives A.zip#LINK    Ship archives, unpacked

Options:
  -input PATH...          Files, folders or globs
  -output DIR             A folder that does not exist yet
  -mapper COMMAND         A command, run without a shell, or a built-in class
  -combiner COMMAND       Likewise
  -reducer COMMAND        Likewise, or `aggregate`, or NONE for a map-only job
  -numReduceTasks N       The number of reducers and parts [default: 1]
  -partitioner CLASS      org.apache.hadoop.mapred.lib.KeyFieldBasedPartitioner
  -inputformat CLASS      TextInputFormat, KeyValueTextInputFormat, or NLineInputFormat
                          or CombineTextInputFormat in org.apache.hadoop.mapred.lib
  -inputreader SPEC       StreamXmlRecordReader,begin=TEXT,end=TEXT
  -io MODE                text or keyonlytext
  -cmdenv NAME=VALUE      Set a variable for the commands
  -file PATH...           Ship files, as -files does
  -lazyOutput             Leave out empty parts

Example:
  tabmill streaming -files mapper.py,reducer.py -input books -output counts \\
    -mapper 'python3 mapper.py' -reducer 'python3 reducer.py' -numReduceTasks 2
";

pub fn run(Args { words }: Args) -> Outcome {
    let Some((Own { resources, reporting }, Parsed { mut job, mut warnings, .. })) = parse(words)?
    else {
        return exit::print(HELP);
    };
    warnings.extend(host::mentions::ship_mentioned_files(&mut job)?);
    let reporter = reporting
        .reporter("streaming", Style::AsHadoop, Some(job.output.as_ref()))
        .map_err(exit::wrong_call)?;
    for warning in &warnings {
        reporter.send(Event::Warning(warning));
    }
    resources.warn(&reporter);

    let _guardian = host::cleanup::on_signals()?;
    let scratch = resources.scratch()?;
    let settings =
        Settings { hooks: check::on_failure(reporting.find_bad_record), ..resources.settings() };
    let outcome = LocalEngine::new(scratch.path(), settings).run(&job, &reporter);
    reporting::finish(reporter, outcome)
        .map_err(|error| Failure { status: BadPath::exit_status(&error), error })
}

/// Parses our own flags and then Hadoop's. Returns `None` if the words ask for help.
pub fn parse(mut words: Vec<String>) -> anyhow::Result<Option<(Own, Parsed)>> {
    let own = protocol::arguments::parse_from::<Own>(take_own_flags(&mut words));
    anyhow::ensure!(!words.is_empty(), "no job was given\n\n{}", HELP.trim_end());
    if words == ["-h"] {
        return Ok(None);
    }
    match flags::parse(&words, &host::LocalFiles) {
        Ok(parsed) => Ok(parsed.map(|parsed| (own, parsed))),
        Err(error) => match words.iter().find(|word| is_own_flag(word)) {
            Some(flag) => anyhow::bail!("{flag} must come before Hadoop's options"),
            None => Err(error),
        },
    }
}

/// Removes our own flags from the start of the words, and returns them.
fn take_own_flags(words: &mut Vec<String>) -> Vec<String> {
    let mut count = 0;
    while let Some(word) = words.get(count) {
        let is_joined_count = word.strip_prefix("-j").is_some_and(|n| n.parse::<u32>().is_ok());
        if OWN_FLAGS.contains(&word.as_str()) {
            // The next word is the flag's value.
            count += 2;
        } else if is_own_flag(word) || is_joined_count {
            count += 1;
        } else {
            break;
        }
    }
    let mut own: Vec<_> = words.drain(..count.min(words.len())).collect();
    // The message of a failure suggests this flag, and users then add it at the end of their line.
    if let Some(flag) = words.pop_if(|last| last == "--find-bad-record") {
        own.push(flag);
    }
    own
}

/// Whether the word is one of our own flags, with or without `=VALUE`.
fn is_own_flag(word: &str) -> bool {
    let name = word.split_once('=').map_or(word, |(name, _)| name);
    OWN_FLAGS.contains(&name) || OWN_SWITCHES.contains(&name)
}
