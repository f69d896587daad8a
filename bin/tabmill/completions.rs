use clap::{CommandFactory, ValueHint};
use clap_complete::Shell;
use pipeline::{BUILT_IN, Pipeline};

use crate::exit::{self, Outcome};

/// Print a script that completes tabmill's commands, the built-in pipelines and their flags
#[derive(clap::Args)]
pub struct Args {
    shell: Shell,
}

/// Each as a command with its own flags.
pub fn built_in_pipelines() -> anyhow::Result<Vec<clap::Command>> {
    let command = |&(name, _): &(&'static str, _)| {
        let pipeline = Pipeline::load(name)?;
        let flags = pipeline.flags().map(|flag| {
            if flag.is_positional() { flag.value_hint(ValueHint::AnyPath) } else { flag }
        });
        Ok(clap::Command::new(name).args(flags).about(pipeline.about.clone()))
    };
    BUILT_IN.iter().map(command).collect()
}

pub fn run(args: &Args) -> Outcome {
    let (mut command, pipelines) = (crate::Cli::command(), built_in_pipelines()?);
    for name in ["run", "explain", "check"] {
        command = command.mut_subcommand(name, |outer| {
            let shared: Vec<_> = outer.get_arguments().cloned().collect();
            outer
                .subcommands(pipelines.iter().map(|pipeline| pipeline.clone().args(&shared)))
                .disable_help_subcommand(true)
        });
    }
    let hadoop_flags = crate::streaming::HELP
        .lines()
        .take_while(|line| *line != "Example:")
        .filter_map(|line| line.split_whitespace().next())
        .filter(|word| word.starts_with('-'));
    let with_values = |name, values: Vec<&'static str>| clap::Arg::new(name).value_parser(values);
    let words = with_values("words", hadoop_flags.collect()).num_args(1..);
    command = command
        .mut_subcommand("show", |show| {
            show.mut_arg("pipeline", |_| {
                with_values("pipeline", BUILT_IN.iter().map(|&(name, _)| name).collect())
            })
        })
        .mut_subcommand("streaming", |streaming| streaming.mut_arg("words", |_| words.clone()))
        .mut_subcommand("check", |check| {
            check.subcommand(clap::Command::new("streaming").arg(words))
        });
    let mut script = Vec::new();
    clap_complete::generate(
        args.shell,
        &mut command.disable_help_subcommand(true),
        "tabmill",
        &mut script,
    );
    exit::print(&String::from_utf8_lossy(&script))
}
