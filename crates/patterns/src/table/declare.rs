//! `mr-table declare`, the plan of jobs whose result has the same columns whatever they read.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use protocol::steps::Destination;
use record::probe::Listed;
use record::{Column, Columns, Description, Kind, Names, Run, Target, Values};

use crate::shared::plan::{self, Plan, Printing};
use crate::shared::words::Tokens;

#[derive(clap::Args)]
pub struct Flags {
    /// The columns of the result, such as word,count:num
    #[arg(long, value_name = "COLS")]
    columns: Columns,
    /// Each part is sorted by its first column
    #[arg(long)]
    sorted: bool,
    /// The listing of the input, if that is the result of earlier steps
    #[arg(long, value_name = "FILE")]
    after: Option<PathBuf>,
    /// Describe no folder of TSV, so that any flags can say how it is to be read
    #[arg(long)]
    bare_folder: bool,
    #[command(flatten)]
    printing: Printing,
}

pub fn run(flags: &Flags) -> ExitCode {
    plan::run(|| declare(flags))
}

fn declare(flags: &Flags) -> Result<Plan> {
    flags.printing.check()?;
    let earlier = flags.after.as_deref().map(Listed::all).transpose()?.unwrap_or_default();
    let mut described = earlier.iter().filter_map(|file| file.description.as_ref());
    let name_of = |column: &Column| {
        column.name().map_or_else(|| column.reference.to_string(), str::to_owned).into()
    };
    let values_of =
        |column: &Column| Values::default().rewritten_as(column.kind.unwrap_or(Kind::Text));
    let result = Description {
        columns: Some(Names(flags.columns.0.iter().map(name_of).collect())),
        values: Run::all(flags.columns.0.iter().map(values_of)),
        order: flags.sorted.then(|| Columns(vec![Column::at(0)])),
        prints_header: described.any(|table| table.prints_header),
        ..Description::of_parts()
    };
    let mut plan = Plan::of_result(&Tokens::flags_for(&earlier), &result);
    // The command that prints words merges all parts, which a task can stand in for only if they
    // are sorted.
    if flags.sorted {
        plan.set_printing(&flags.printing, "--");
    }
    let is_tsv = flags.printing.form().is_none_or(|form| form.to == Target::Tsv);
    let is_bare = flags.bare_folder && is_tsv && Destination::of_process() == Destination::Folder;
    // The names need not hold for the rows of a job that was added later.
    if is_bare || plan::is_extended() {
        plan.withhold_description();
    }
    Ok(plan)
}
