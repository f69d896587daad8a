//! The flags over records: how a table is written, and which of its rows count.
//!
//! The expr crate adds `--derive` and `--where` to these. A field here or in [`Description`] is the only
//! declaration of its flag; `make generate` derives the pipelines' parameters from it.

use std::path::PathBuf;
use std::sync::Arc;

use protocol::report::note;

use super::formulas::Formulas;
use crate::table::column::Column;
use crate::table::description::{Description, FROM_A_PLAN};
use crate::table::names::Names;

// A flag that is repeated takes its last value, so that a plan's findings can follow the user's.
#[derive(clap::Args, Clone, Default)]
#[command(next_help_heading = Reading::HEADING, args_override_self = true)]
pub struct Reading {
    #[command(flatten)]
    pub table: Description,
    /// Skip up to this many bad rows instead of failing
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub max_bad: u64,
    /// A line of a log must have all its columns, since each of them will be printed
    #[arg(long, help_heading = FROM_A_PLAN)]
    pub all_columns: bool,
    /// Selected values of JSON keep their quotes, so that they can be printed with their types
    #[arg(long, help_heading = FROM_A_PLAN)]
    pub as_json: bool,
    /// A pipeline's table of what the user calls each file, for filename()
    #[arg(long, value_name = "FILE", help_heading = FROM_A_PLAN)]
    pub file_names: Option<PathBuf>,

    /// What `--derive` and `--where` say, if either is given.
    #[arg(skip)]
    pub formulas: Option<Arc<dyn Formulas>>,

    /// Whether the pattern adds columns to whole rows, which are then as if they had derived ones.
    #[arg(skip)]
    pub gains_columns: bool,
    /// `left-` or `right-`, if these are the flags of one of two inputs.
    #[arg(skip)]
    pub prefix: String,
}

impl Reading {
    /// The heading in `--help` of the flags that pipelines have too.
    pub const HEADING: &str = "Records";

    /// All rows of this table, none of which may be bad.
    pub fn of(table: Description) -> Reading {
        Reading { table, ..Reading::default() }
    }

    /// A message about this input, in which each flag is that for this input alone. The shared
    /// `--skip` would drop rows of the other input too. What is quoted from a file stays as it is.
    pub(crate) fn with_own_flags(&self, message: &str) -> String {
        if self.prefix.is_empty() {
            return message.to_owned();
        }
        let mut pieces: Vec<String> = message.split('`').map(str::to_owned).collect();
        let mut shared = Vec::new();
        for unquoted in pieces.iter_mut().step_by(2) {
            let words = unquoted.split([' ', ',', ';']);
            shared.extend(words.filter(|word| word.starts_with("--")).map(str::to_owned));
            *unquoted = unquoted.replace(" --", &format!(" --{}", self.prefix));
        }
        shared.dedup();
        let message = pieces.join("`");
        if shared.is_empty() {
            return message;
        }
        format!("{message} ({} would hold for both sides)", shared.join(", "))
    }

    pub(crate) fn warn(&self, doubt: &str) {
        // A warning about an expression shows its place on further lines.
        format!("warning: {}", self.with_own_flags(doubt)).lines().for_each(note);
    }

    /// The names by which `used` and the formulas refer to the file's own columns.
    pub(crate) fn named<'a>(&'a self, used: &'a [Column]) -> impl Iterator<Item = &'a str> {
        let formulas = self.formulas.iter();
        let derived = formulas.clone().flat_map(|formulas| formulas.derived_names());
        let derived = Names(derived.map(Vec::from).collect());
        let in_used = used.iter().filter_map(Column::name).filter(move |name| !derived.has(name));
        in_used.chain(formulas.flat_map(|formulas| formulas.own_names()))
    }

    /// The names in `used` and in the formulas whose meaning depends on whether they are columns.
    pub(crate) fn doubtful_names(&self, used: &[Column]) -> Vec<Column> {
        let in_formulas = self.formulas.iter().flat_map(|formulas| formulas.doubtful_names());
        let mut names = Vec::new();
        for column in used.iter().filter_map(Column::with_suffix_in_name).chain(in_formulas) {
            if !names.contains(&column) {
                names.push(column);
            }
        }
        names
    }
}
