//! What the `plan` role of every pattern has in common.
//!
//! A plan runs once, before any job, as a pipeline's `let` command. It has the probe describe the
//! input, maps that to the description of the result, and prints both as `name=value` lines.
//! docs/plans.md lists the names.

mod forecast;
mod printing;
mod source;
mod uses;

use std::fmt::Display;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use protocol::Output;
use protocol::steps::ADAPTS;
use protocol::text::excerpt;
use record::probe::Probed;
use record::{Column, Description, Format, split_list, stored};

use crate::shared::status::Status;

pub use forecast::Forecast;
pub use printing::{Printing, is_extended, is_for_step};
pub use source::Source;
pub use uses::Uses;

/// The flags of a `plan` role: the files to look at, and the flags of the pattern's tasks.
#[derive(clap::Args)]
pub struct Planning<Flags: clap::Args> {
    #[command(flatten)]
    source: Source,
    #[command(flatten)]
    flags: Flags,
}

impl<Flags: clap::Args> Planning<Flags> {
    /// The whole `main` of the role.
    pub fn run(&self, plan: fn(&Source, &Flags) -> Result<Plan>) -> ExitCode {
        run(|| {
            let mut plan = plan(&self.source, &self.flags)?;
            plan.set_printing(self.source.printing(), "--");
            Ok(plan)
        })
    }
}

/// Makes a plan and prints it.
pub fn run(plan: impl FnOnce() -> Result<Plan>) -> ExitCode {
    let status = Status::default();
    status.or(protocol::run_without_input(|output| status.watch(plan())?.print(output)))
}

/// Refuses a list where `flag` takes one column. The probe would take the list for one name, and
/// look for a delimiter under which the header has that name.
pub fn ensure_one_column(flag: &str, column: &Column) -> Result<()> {
    let text = column.to_string();
    ensure!(
        split_list(&text, ',').count() == 1,
        "{flag} takes one column, not {}; put a name that holds a comma in double quotes",
        excerpt(&text)
    );
    Ok(())
}

/// What a pipeline is told: names, each with any number of values.
#[derive(Default)]
pub struct Plan {
    lines: Vec<String>,
    /// The description of the result, once that has been set.
    result: Description,
    /// Whether that is not to be stored beside the result.
    withholds_description: bool,
    /// What the tasks use of the input, if that is less than all.
    uses: Option<Uses>,
    adapts: bool,
    /// Whether the last job must have one reducer, for the rows to come in their order.
    needs_one_part: bool,
    pub forecast: Forecast,
}

impl Plan {
    /// The plan of jobs that read one table.
    pub fn new(input: &Probed, result: &Description) -> Plan {
        Plan::with_flags(input, &[], result)
    }

    /// As [`Plan::new`], for tasks that get the pattern's `own_flags` too.
    pub fn with_flags(input: &Probed, own_flags: &[String], result: &Description) -> Plan {
        Plan::with_arguments(input, [&input.description().arguments(), own_flags].concat(), result)
    }

    /// As [`Plan::new`], for tasks that read only the columns which the probe has checked.
    pub fn of_columns(input: &Probed, result: &Description) -> Plan {
        let arguments = input.description_of_bound().arguments();
        Plan::with_arguments(input, arguments, result).using(Uses::columns_of(input))
    }

    /// The same, for tasks that read whole rows if they are given no `key`.
    pub fn of_key(input: &Probed, key: &[Column], result: &Description) -> Plan {
        if key.is_empty() { Plan::new(input, result) } else { Plan::of_columns(input, result) }
    }

    fn with_arguments(input: &Probed, arguments: Vec<String>, result: &Description) -> Plan {
        let mut plan = Plan::default();
        plan.set_flags(arguments);
        plan.set("bytes", input.bytes);
        plan.set("rereadable-bytes", if input.is_costly { 0 } else { input.bytes });
        plan.set_result(result);
        plan.set_splitting(&[input]);
        plan.set_naming(&[input]);
        plan.set_forecast(input);
        plan
    }

    /// The plan of jobs that keep up to so many whole rows of each group, in the order of the groups.
    pub fn of_rows_per_group(input: &Probed, per: &[Column], rows: u64) -> Plan {
        input.warn_of_groups(per);
        let order = if per.is_empty() { None } else { input.order_of_whole_rows(per) };
        let can_be_merged = order.is_some();
        let mut plan = Plan::new(input, &Description { order, ..input.whole_rows() });
        if !can_be_merged {
            plan.needs_one_part = per.is_empty() || Uses::of_result().order;
            plan.set_adapting();
        }
        if per.is_empty() { plan.with_most_rows(rows) } else { plan }
    }

    /// The plan of jobs whose input is no table, and whose tasks get these `flags`.
    pub fn of_result(flags: &[String], result: &Description) -> Plan {
        let mut plan = Plan::default();
        plan.set_flags(flags.to_vec());
        plan.set_result(result);
        plan
    }

    /// As [`Plan::of_result`], for a pipeline that extends `records`, which asks about splits.
    pub fn of_plain_text(flags: &[String], result: &Description) -> Plan {
        let mut plan = Plan::of_result(flags, result);
        plan.set_splitting(&[]);
        plan
    }

    /// Lets an earlier step of a chain leave out what these tasks do not use.
    pub fn using(self, uses: Uses) -> Plan {
        Plan { uses: Some(uses), ..self }
    }

    /// Says that the result has at most so many rows.
    pub fn with_most_rows(mut self, rows: u64) -> Plan {
        self.forecast.limit_rows(rows);
        self
    }

    /// Says that the plan depends on [what later steps use](Uses::of_result).
    pub fn set_adapting(&mut self) {
        self.adapts = is_for_step();
    }

    pub fn withhold_description(&mut self) {
        self.withholds_description = true;
    }

    /// Sets the forecast of a result that has whole rows of this input, or else one for each group.
    pub(super) fn set_forecast(&mut self, input: &Probed) {
        if !Forecast::is_wanted() {
            return;
        }
        let has_whole_rows =
            Description { order: None, ..self.result.clone() } == input.whole_rows();
        self.forecast =
            if has_whole_rows { Forecast::of_rows(input, &[]) } else { Forecast::of_groups(input) };
    }

    /// Gives `name` one value.
    pub fn set(&mut self, name: &str, value: impl Display) {
        self.lines.push(format!("{name}={value}"));
    }

    /// Gives `name` these values. If there are none, the bare name still declares it.
    pub fn set_all(&mut self, name: &str, values: impl IntoIterator<Item: Display>) {
        let earlier = self.lines.len();
        for value in values {
            self.set(name, value);
        }
        if self.lines.len() == earlier {
            self.lines.push(name.to_owned());
        }
    }

    /// Sets the arguments that the tasks get after the user's own flags.
    pub(super) fn set_flags(&mut self, mut arguments: Vec<String>) {
        // A line cannot carry a line break. Only the user's own flags can hold one, and the tasks
        // get those in any case.
        arguments.retain(|argument| !argument.contains(['\n', '\r']));
        self.set_all("flags", arguments);
    }

    /// Sets what is stored beside the result, and whether it takes work to print it.
    pub(super) fn set_result(&mut self, result: &Description) {
        let is_doubtful = is_extended() && result.columns.is_some();
        self.result = Description { is_doubtful, ..result.clone() };
        // Parts that are each sorted are in one order only if there is just one.
        self.needs_one_part = result.order.is_some() && is_for_step() && Uses::of_result().order;
        if result.order.is_some() {
            self.set_adapting();
        }
        self.set("sorted", result.order.is_some());
        // Two parts that are each sorted must not share the task of a filter.
        self.set("shares-tasks", result.order.is_none());
        let only_needs_copying = !result.prints_header && result.order.is_none();
        self.set_all("final-format", only_needs_copying.then_some(Format::Tsv.name()));
        // Copies of earlier built-in pipelines ask for the same fact under this name.
        self.set("plain", only_needs_copying);
    }

    /// Sets what follows from the way in which the result is printed. The result must have been
    /// set. `prefix` starts the flags of the input whose rows it has.
    pub fn set_printing(&mut self, printing: &Printing, prefix: &str) {
        let is_row_by_row = printing.suits_tasks(&self.result);
        let needs_no_merge = is_row_by_row && self.result.order.is_none();
        self.set_all("if-row-by-row", is_row_by_row.then_some(""));
        self.set_all("if-task-print", needs_no_merge.then_some(""));
        // A line that does not fit its log is a bad row if all its columns will be printed.
        if printing.needs_all_columns() && self.result.format == Some(Format::AccessLog) {
            self.set("flags", format!("{prefix}all-columns"));
        }
    }

    /// Sets how an engine must cut these inputs into splits and records.
    pub(super) fn set_splitting(&mut self, inputs: &[&Probed]) {
        self.set_all("min-split", inputs.iter().filter_map(|input| input.min_split).max());
        // Two inputs may have a file in common, which must stay whole if either needs that.
        if inputs.iter().all(|input| input.description().flag_against_splits().is_none()) {
            for word in inputs.iter().flat_map(|input| &input.starts) {
                self.set(protocol::starts::NAME, word);
            }
        }
        let needs_exact_endings =
            inputs.iter().any(|input| input.description().needs_exact_endings());
        self.set_all("if-csv", needs_exact_endings.then_some(""));
    }

    /// Sets whether the mappers need the table of what the user calls each file.
    pub(super) fn set_naming(&mut self, inputs: &[&Probed]) {
        let need_names = inputs.iter().any(|input| input.needs_file_names);
        self.set_all("if-filename", need_names.then_some(""));
    }

    fn print(mut self, output: &mut Output) -> Result<()> {
        if !self.withholds_description {
            self.set_all("columns", stored::lines(&self.result));
        }
        self.set_all("reducers", self.needs_one_part.then_some(1));
        self.set_all("uses", self.uses.clone().unwrap_or_else(Uses::everything).words());
        self.lines.extend(self.adapts.then(|| ADAPTS.to_owned()));
        self.lines.extend(self.forecast.publish()?);
        for line in &self.lines {
            output.line(line.as_bytes())?;
        }
        Ok(())
    }
}
