use clap::Parser;
use job::flags::{self, Parsed};
use job::{BadPath, Engine, Event, Events};
use local::LocalEngine;
use report::PlainLog;

use crate::exit::{self, Failure, Outcome};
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
struct Own {
    #[command(flatten)]
    resources: Resources,
}

const OWN_FLAGS: [&str; 4] = ["-j", "--jobs", "--memory", "--tmp"];

const HELP: &str = "\
Run one job on this machine, with the flags of `hadoop jar hadoop-streaming.jar`.

Usage: tabmill streaming [OWN FLAGS] [GENERIC OPTIONS] -input PATH -output DIR [OPTIONS]

Own flags, which change no result:
  -j N                    Run at most N tasks at once
  --memory SIZE           Memory for sorting and for mr-* tasks, such as 256M
  --tmp DIR               Where to keep temporary files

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
  -io MODE                text or keyonlytext
  -cmdenv NAME=VALUE      Set a variable for the commands
  -file PATH...           Ship files, as -files does
  -lazyOutput             Leave out empty parts

Example:
  tabmill streaming -files mapper.py,reducer.py -input books -output counts \\
    -mapper 'python3 mapper.py' -reducer 'python3 reducer.py' -numReduceTasks 2
";

/// Hadoop's exit status for a missing input or an existing output. Any other failure gives 1.
const BAD_PATH: u8 = 5;

pub fn run(Args { mut words }: Args) -> Outcome {
    let Own { resources } = Own::parse_from(take_own_flags(&mut words));
    if words.is_empty() {
        return Err(anyhow::anyhow!("no job was given\n\n{}", HELP.trim_end()).into());
    }
    let parsed = if words == ["-h"] { None } else { flags::parse(&words)? };
    let Some(Parsed { mut job, mut warnings }) = parsed else { return exit::print(HELP) };
    warnings.extend(job::traps::ship_mentioned_files(&mut job)?);
    let log = PlainLog::AsHadoop;
    warnings.iter().for_each(|warning| log.send(Event::Warning(warning)));
    resources.warn(&log);

    let _guardian = job::cleanup::on_signals()?;
    let scratch = resources.scratch()?;
    match LocalEngine::new(scratch.path(), resources.settings()).run(&job, &log) {
        Ok(_) => Ok(()),
        Err(error) => {
            Err(Failure { status: if error.is::<BadPath>() { BAD_PATH } else { 1 }, error })
        }
    }
}

fn take_own_flags(words: &mut Vec<String>) -> Vec<String> {
    let mut count = 0;
    while let Some(word) = words.get(count) {
        let name = word.split('=').next().unwrap_or(word);
        let is_joined = word.strip_prefix("-j").is_some_and(|rest| rest.parse::<u32>().is_ok());
        count += match OWN_FLAGS.contains(&name) {
            true if name == word => 2,
            false if !is_joined => break,
            _ => 1,
        };
    }
    words.drain(..count.min(words.len())).collect()
}
