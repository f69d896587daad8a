//! The orchestrator. Each subcommand has a file. `call`, `reporting` and `resources` hold the flags
//! that several of them share, and `chain` reads a command line that has `--then`.

mod call;
mod chain;
mod check;
mod completions;
mod correction;
mod exit;
mod explain;
mod functions;
mod help;
mod list;
mod man;
mod reporting;
mod resources;
mod resumes;
mod run;
mod shim;
mod show;
mod streaming;
mod words;

use std::process::ExitCode;

use clap::{Command, CommandFactory, FromArgMatches, Parser};
use pipeline::BUILT_IN;

#[global_allocator]
static ALLOCATOR: protocol::HugePages = protocol::HugePages;

#[derive(Parser)]
#[command(name = "tabmill", version, about = help::ABOUT, after_help = help::short_forms())]
enum Cli {
    Run(run::Args),
    Streaming(streaming::Args),
    Shim(shim::Args),
    Explain(explain::Args),
    Check(check::Args),
    Resumes(resumes::Args),
    /// List the built-in pipelines
    List,
    Show(show::Args),
    Functions(functions::Args),
    /// Print the JSON Schema of a pipeline file, for editors
    Schema,
    Completions(completions::Args),
    Man(man::Args),
}

fn parse() -> Cli {
    // As subcommands, the short forms are only there to be suggested for a mistyped one.
    let short_forms = BUILT_IN.iter().map(|&(name, _)| Command::new(name).hide(true));
    let command = Cli::command().subcommands(short_forms).no_binary_name(true).bin_name("tabmill");
    let matches = correction::matches(command, &call::command_line());
    Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit())
}

fn main() -> ExitCode {
    if let Some(stand_in) = ::shim::StandIn::of_this_process() {
        return ::shim::serve(stand_in, std::env::args_os().skip(1));
    }
    // The guardian lives as long as the run, so it is spared the memory that the parser takes.
    if let Some(parent) = host::guardian::parent_to_serve() {
        host::guardian::serve(parent);
        return ExitCode::SUCCESS;
    }
    exit::report(match parse() {
        Cli::Run(args) => run::run(args),
        Cli::Streaming(args) => streaming::run(args),
        Cli::Shim(args) => return shim::run(args),
        Cli::Explain(args) => explain::run(args),
        Cli::Check(args) => check::run(args),
        Cli::Resumes(args) => resumes::run(&args),
        Cli::Schema => exit::print(&pipeline::schema()),
        Cli::Completions(args) => completions::run(&args, Cli::command()),
        Cli::Man(args) => man::run(&args, Cli::command()),
        Cli::List => list::run(),
        Cli::Functions(args) => functions::run(&args),
        Cli::Show(args) => show::run(&args),
    })
}
