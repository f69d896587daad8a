//! What the `plan` role of every pattern has in common.
//!
//! A plan runs once, before any job, as a pipeline's `let` command. It has the probe describe the
//! input, maps that to the description of the result, and prints both as `name=value` lines.
//! docs/plans.md lists the names.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use decompress::Unpacked;
use protocol::Output;
use protocol::text::excerpt;
use record::probe::{Listed, Probed, probe, wanted_heads};
use record::{Column, Description, Format, Reading, split_list, stored};

use super::parts;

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
            self.source.printing.complete(&mut plan, "--");
            Ok(plan)
        })
    }
}

/// Makes a plan and prints it.
pub fn run(plan: impl FnOnce() -> Result<Plan>) -> ExitCode {
    protocol::run_without_input(|output| plan()?.print(output))
}

/// The files of one input.
#[derive(clap::Args)]
pub struct Source {
    /// Files to look at [default: stdin]
    files: Vec<PathBuf>,
    /// The listing that a pipeline gives a `let` command
    #[arg(long, value_name = "FILE", conflicts_with = "files")]
    listing: Option<PathBuf>,
    #[command(flatten)]
    printing: Printing,
}

impl Source {
    /// Completes the description in `reading`, and checks that the `used` columns exist.
    pub fn probe(&self, reading: &Reading, used: &[Column]) -> Result<Probed> {
        self.probe_listed(&self.listed()?, reading, used)
    }

    /// The same, for the `files` that [`Self::listed`] gave.
    pub fn probe_listed(
        &self,
        files: &[Listed],
        reading: &Reading,
        used: &[Column],
    ) -> Result<Probed> {
        self.printing.probe(files, reading, used)
    }

    /// The files, for a plan that looks at them more than once.
    pub fn listed(&self) -> Result<Vec<Listed>> {
        if let Some(listing) = &self.listing {
            Listed::all(listing)
        } else if self.files.is_empty() {
            let stdin = Unpacked::open(Path::new("stdin"), io::stdin());
            let listed = stdin.and_then(|contents| Listed::read("stdin", contents));
            Ok(vec![listed.context("cannot read stdin")?])
        } else {
            self.files.iter().map(|path| look_at(path)).collect()
        }
    }
}

/// What becomes of the result, as far as that bears on how the input is read.
#[derive(clap::Args)]
pub struct Printing {
    /// The format in which the result will be printed
    #[arg(long, value_name = "FORMAT", default_value = "tsv")]
    to: String,
}

impl Printing {
    fn is_converted(&self) -> bool {
        self.to != Format::Tsv.name()
    }

    /// Probes one input. If that would take more heads than its listing has, the pipeline is asked
    /// for them at once, since the probe may well fail for the lack of them.
    pub(super) fn probe(
        &self,
        files: &[Listed],
        reading: &Reading,
        used: &[Column],
    ) -> Result<Probed> {
        if let Some(heads) = wanted_heads(files, reading, used) {
            writeln!(io::stdout(), "{}", heads.request())?;
        }
        let input = probe(files, reading, used)?;
        input.warn_of_escapes(self.is_converted());
        Ok(input)
    }

    /// Makes a line that does not fit its log a bad row, if all its columns will be printed.
    /// `prefix` starts the flags of the input whose rows the result has.
    pub(super) fn complete(&self, plan: &mut Plan, prefix: &str) {
        if self.is_converted() && plan.has_log_lines {
            plan.set("flags", format!("{prefix}all-columns"));
        }
    }
}

/// Looks at a file or a pipe that is named on the command line, and that may be compressed.
fn look_at(path: &Path) -> Result<Listed> {
    if parts::is_plain_file(path)? {
        return Listed::open(path);
    }
    let contents = parts::open(path)?;
    // `Listed::read` knows no folder, and without `_columns` a first row might pass for a header.
    ensure!(
        !path.with_file_name(stored::FILE_NAME).exists(),
        "{} is a compressed part of an output folder; unpack it first, or use `tabmill run`",
        path.display()
    );
    let listed = Listed::read(&path.to_string_lossy(), contents);
    Ok(listed.map_err(|error| parts::cannot_read(path, error))?)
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
    /// Whether the rows of the result are whole lines of an access log.
    has_log_lines: bool,
}

impl Plan {
    /// The plan of jobs that read one table.
    pub fn new(input: &Probed, result: &Description) -> Plan {
        Plan::with_flags(input, &[], result)
    }

    /// As [`Plan::new`], for tasks that get the pattern's `own_flags` too.
    pub fn with_flags(input: &Probed, own_flags: &[String], result: &Description) -> Plan {
        let mut plan = Plan::default();
        plan.set_flags([&input.description().arguments(), own_flags].concat());
        plan.set("bytes", input.bytes);
        plan.set_result(result);
        plan.set_splitting(&[input]);
        plan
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
        self.has_log_lines = result.format == Some(Format::AccessLog);
        self.set_all("columns", stored::lines(result));
        let only_needs_copying = !result.prints_header && result.order.is_none();
        self.set_all("final-format", only_needs_copying.then_some(Format::Tsv.name()));
        // Copies of earlier built-in pipelines ask for the same fact under this name.
        self.set("plain", only_needs_copying);
    }

    /// Sets how an engine must cut these inputs into splits and records.
    pub(super) fn set_splitting(&mut self, inputs: &[&Probed]) {
        self.set_all("min-split", inputs.iter().filter_map(|input| input.min_split).max());
        let needs_exact_endings =
            inputs.iter().any(|input| input.description().needs_exact_endings());
        self.set_all("if-csv", needs_exact_endings.then_some(""));
    }

    fn print(&self, output: &mut Output) -> Result<()> {
        for line in &self.lines {
            output.line(line.as_bytes())?;
        }
        Ok(())
    }
}
