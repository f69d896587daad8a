//! `tabmill completions`: prints a script for a shell's tab completion.
//!
//! Clap writes that script from the tree of subcommands. The real tree has no pipelines in it, so
//! this adds each built-in one as if it were a subcommand.

use clap::{Arg, Command, ValueHint};
use clap_complete::Shell;
use pipeline::BUILT_IN;

use crate::exit::{self, Outcome};
use crate::{help, streaming};

/// Print a script that completes tabmill's commands, the built-in pipelines and their flags
#[derive(clap::Args)]
pub struct Args {
    shell: Shell,
}

pub fn run(args: &Args, mut tabmill: Command) -> Outcome {
    let pipelines = built_in_pipelines()?;
    for name in ["run", "explain", "check"] {
        tabmill = tabmill.mut_subcommand(name, |caller| with_pipelines(caller, &pipelines));
    }
    let run = tabmill.find_subcommand("run").expect("it has just been changed");
    let short_forms: Vec<_> = run.get_subcommands().cloned().collect();
    let names = Arg::new("pipeline").value_parser(Vec::from_iter(BUILT_IN.iter().map(name_of)));
    let job = Command::new("streaming").arg(streaming_words());
    tabmill = tabmill
        .subcommands(short_forms)
        .mut_subcommand("show", |show| show.mut_arg("pipeline", |_| names))
        .mut_subcommand("streaming", |streaming| streaming.mut_arg("words", |_| streaming_words()))
        .mut_subcommand("check", |check| check.subcommand(job.clone()))
        .mut_subcommand("explain", |explain| explain.subcommand(job))
        .disable_help_subcommand(true);

    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut tabmill, "tabmill", &mut script);
    exit::print(&String::from_utf8_lossy(&script))
}

/// Each built-in pipeline as a command with its own flags.
pub fn built_in_pipelines() -> anyhow::Result<Vec<Command>> {
    let mut commands = Vec::new();
    for name in BUILT_IN.iter().map(name_of) {
        let pipeline = pipeline::load(name)?;
        let flags = pipeline.flags().into_iter().map(|flag| {
            if flag.is_positional() { flag.value_hint(ValueHint::AnyPath) } else { flag }
        });
        commands.push(Command::new(name).args(flags).about(help::about(&pipeline)));
    }
    Ok(commands)
}

fn name_of(&(name, _): &(&'static str, &str)) -> &'static str {
    name
}

/// Adds the pipelines to a subcommand such as `run`. Each takes that subcommand's flags too.
fn with_pipelines(caller: Command, pipelines: &[Command]) -> Command {
    let mut shared: Vec<_> = caller.get_arguments().cloned().collect();
    let names = Vec::from_iter(BUILT_IN.iter().map(name_of));
    shared.push(Arg::new(help::THEN).long(help::THEN).value_parser(names));
    let pipelines = pipelines.iter().map(|pipeline| {
        // A completion has room for one line.
        let about = pipeline.get_about().map(ToString::to_string).unwrap_or_default();
        pipeline.clone().about(about.lines().next().unwrap_or_default().to_owned()).args(&shared)
    });
    caller.subcommands(pipelines).disable_help_subcommand(true)
}

/// An argument whose values are the flags that the help of `streaming` lists.
fn streaming_words() -> Arg {
    let lines = streaming::HELP.lines().take_while(|line| *line != "Example:");
    let first_words = lines.filter_map(|line| line.split_whitespace().next());
    let flags: Vec<_> = first_words.filter(|word| word.starts_with('-')).collect();
    Arg::new("words").value_parser(flags).num_args(1..)
}
