use clap::{CommandFactory, ValueHint};
use clap_complete::Shell;
use pipeline::{BUILT_IN, Pipeline};

use crate::exit::{self, Outcome};

/// Print a script that completes tabmill's commands, the built-in pipelines and their flags
#[derive(clap::Args)]
pub struct Args {
    shell: Shell,
}

pub fn run(args: &Args) -> Outcome {
    let (mut command, mut pipelines) = (crate::Cli::command(), Vec::new());
    for &(name, _) in BUILT_IN {
        let pipeline = Pipeline::load(name)?;
        let flags = pipeline.flags().map(|flag| {
            if flag.is_positional() { flag.value_hint(ValueHint::AnyPath) } else { flag }
        });
        pipelines.push(clap::Command::new(name).args(flags).about(pipeline.about.clone()));
    }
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
