//! The orchestrator. Each subcommand has a file, and `call`, `reporting` and `resources` hold the
//! flags that several of them share.

mod call;
mod check;
mod completions;
mod exit;
mod explain;
mod functions;
mod list;
mod man;
mod reporting;
mod resources;
mod run;
mod show;
mod streaming;

use std::process::ExitCode;

use clap::{CommandFactory, Parser};

#[global_allocator]
static ALLOCATOR: protocol::HugePages = protocol::HugePages;

/// Run MapReduce pipelines of Hadoop Streaming jobs, on every core and at any size.
#[derive(Parser)]
#[command(name = "tabmill", version)]
enum Cli {
    Run(run::Args),
    Streaming(streaming::Args),
    Explain(explain::Args),
    Check(check::Args),
    /// List the built-in pipelines
    List,
    Show(show::Args),
    Functions(functions::Args),
    /// Print the JSON Schema of a pipeline file, for editors
    Schema,
    Completions(completions::Args),
    Man(man::Args),
    #[command(name = host::guardian::SUBCOMMAND, hide = true)]
    Guard {
        parent: u32,
    },
}

fn main() -> ExitCode {
    exit::report(match protocol::arguments::parse::<Cli>() {
        Cli::Run(args) => run::run(args),
        Cli::Streaming(args) => streaming::run(args),
        Cli::Explain(args) => explain::run(args),
        Cli::Check(args) => check::run(args),
        Cli::Schema => exit::print(&pipeline::schema()),
        Cli::Completions(args) => completions::run(&args, Cli::command()),
        Cli::Man(args) => man::run(&args, Cli::command()),
        Cli::List => list::run(),
        Cli::Functions(args) => functions::run(&args),
        Cli::Show(args) => show::run(&args),
        Cli::Guard { parent } => {
            host::guardian::serve(parent);
            Ok(())
        }
    })
}
