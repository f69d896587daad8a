//! The flags over records: how a table is written, and which of its rows count.
//!
//! Every executable over records takes these. A field here or in [`Description`] is the only
//! declaration of its flag; `make generate` derives the pipelines' parameters from it.

use protocol::report::note;

use super::condition::Condition;
use crate::table::column::Column;
use crate::table::description::{Description, FROM_A_PLAN};

// A flag that is repeated takes its last value, so that a plan's findings can follow the user's.
#[derive(clap::Args, Clone, Default)]
#[command(next_help_heading = Reading::HEADING, args_override_self = true)]
pub struct Reading {
    /// Keep only the rows where COL OP VALUE holds, with = != < <= > >= or ~ (regex). Repeats mean AND
    #[arg(long = "where", value_name = "COND")]
    pub conditions: Vec<Condition>,
    #[command(flatten)]
    pub table: Description,
    /// Skip up to this many bad rows instead of failing
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub max_bad: u64,
    /// A line of a log must have all its columns, since each of them will be printed
    #[arg(long, help_heading = FROM_A_PLAN)]
    pub all_columns: bool,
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
        note(&format!("warning: {}", self.with_own_flags(doubt)));
    }

    /// The names by which `used` and the conditions refer to columns.
    pub(crate) fn named<'a>(&'a self, used: &'a [Column]) -> impl Iterator<Item = &'a str> {
        let in_conditions = self.conditions.iter().map(|condition| &condition.column);
        used.iter().chain(in_conditions).filter_map(Column::name)
    }
}
