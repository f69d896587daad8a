//! The flags of a plan that say how its result is printed, and the probe of one input under them.

use std::io::{self, Write};

use anyhow::{Context, Result, bail};
use clap::ValueEnum;
use protocol::listing::{TAILS_LATER, WHOLE};
use protocol::steps::{Destination, EXTENDED_VARIABLE};
use record::probe::{Listed, Probed, probe, wanted_heads, wanted_wholes};
use record::{Column, Description, Form, Format, Reading, Target, WrongExpression};

/// What becomes of the result, as far as that bears on how the input is read.
#[derive(clap::Args)]
pub struct Printing {
    /// The format in which the result will be printed
    #[arg(long, value_name = "FORMAT", default_value = "tsv")]
    to: String,
    /// Its JSON Lines will have types
    #[arg(long)]
    typed: bool,
    /// It will have a header, even if the input had none
    #[arg(long)]
    print_header: bool,
}

impl Printing {
    /// It is `None` for a format of the user's own pipeline.
    pub fn form(&self) -> Option<Form> {
        let to = Target::from_str(&self.to, false).ok()?;
        Some(Form { to, typed: self.typed, print_header: self.print_header })
    }

    /// Whether the rows will be printed in another format than that of the parts.
    fn is_converted(&self) -> bool {
        self.to != Format::Tsv.name()
    }

    /// Whether each line of a log must have all its columns. A table shows any other as it is.
    pub fn needs_all_columns(&self) -> bool {
        let is_shown = matches!(self.form(), Some(Form { to: Target::Table | Target::Bars, .. }));
        (self.is_converted() || self.print_header) && !is_shown && !is_for_step()
    }

    /// Whether the selected values of JSON are to keep their quotes, since no other job reads them.
    pub fn keeps_json(&self) -> bool {
        self.form().is_some_and(Form::is_typed) && !is_for_step() && !is_extended()
    }

    /// Whether each task can print its own rows of this result, if its parts need no merge.
    pub fn suits_tasks(&self, result: &Description) -> bool {
        let Some(form) = self.form() else { return false };
        // Only a look at the first row can make up the names, or show that they do not fit.
        let lacks_names = form.print_header && result.columns.is_none();
        form.to.is_row_by_row()
            && form.check(result.format()).is_ok()
            && !lacks_names
            && !result.is_doubtful
    }

    /// Refuses flags that could print no result at all.
    pub fn check(&self) -> Result<()> {
        if let Some(Err(error)) = self.form().map(|form| form.check(Format::Tsv)) {
            bail!(WrongExpression(error.to_string()));
        }
        let is_parquet = self.form().is_some_and(|form| form.to == Target::Parquet);
        if is_parquet && Destination::of_process() == Destination::Stdout {
            bail!(WrongExpression(Form::NOT_PRINTED.to_owned()));
        }
        Ok(())
    }

    /// Probes one input. If that would take more heads than its listing has, the pipeline is asked
    /// for them at once, since the probe may well fail for the lack of them.
    pub fn probe(&self, files: &[Listed], reading: &Reading, used: &[Column]) -> Result<Probed> {
        self.check()?;
        if let Some(heads) = wanted_heads(files, reading, used) {
            writeln!(io::stdout(), "{}", heads.request())?;
        }
        for head in wanted_wholes(files, reading) {
            writeln!(io::stdout(), "{WHOLE}{}", head.display())?;
        }
        if files.iter().any(Listed::lacks_tail) {
            writeln!(io::stdout(), "{TAILS_LATER}")?;
        }
        let mut input = probe(files, reading, used);
        if reading.table.format.is_some() && files.iter().any(|file| file.is_coming) {
            input = input.context(
                "this step's --format is applied to the result before it, \
                 so one for your files belongs before the first --then",
            );
        }
        let mut input = input?;
        input.warn_of_escapes(self.is_converted());
        input.names_all_columns = is_for_step() || self.form().is_some_and(Form::shows_names);
        Ok(input)
    }
}

/// Whether the result goes to a later step of a chain.
pub fn is_for_step() -> bool {
    Destination::of_process() == Destination::Step
}

/// Whether a job that the plan knows nothing of gives the result.
pub fn is_extended() -> bool {
    std::env::var_os(EXTENDED_VARIABLE).is_some()
}
