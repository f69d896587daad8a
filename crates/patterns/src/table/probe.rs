//! A plan for jobs that have none of their own, such as a user's scripts.
//!
//! A built-in pattern works out from its own flags what it reads and writes. Here the caller says.

use anyhow::Result;
use expr::RecordFlags;
use record::probe::{Probed, ResultColumn};
use record::{Column, Columns, Description, Kind};

use crate::shared::plan::{Plan, Source};

#[derive(clap::Args)]
#[group(id = "probe")]
pub struct Flags {
    /// Columns that the job reads, but that are not the result's
    #[arg(long, value_name = "COLS")]
    by: Vec<Columns>,
    /// The result has these columns [default: whole rows]
    #[arg(long, value_name = "COLS", visible_alias = "select")]
    key: Option<Columns>,
    /// The result has a column of this name before all others
    #[arg(long, value_name = "NAME")]
    first: Option<String>,
    /// The result has a column of this name after all others
    #[arg(long, value_name = "NAME")]
    then: Option<String>,
    /// Each part of the result is sorted by its key
    #[arg(long)]
    sorted: bool,
    #[command(flatten)]
    pub(crate) reading: RecordFlags,
}

pub fn plan(source: &Source, flags: &Flags) -> Result<Plan> {
    let input = source.probe(&flags.reading, &flags.used())?;
    Ok(Plan::new(&input, &flags.result(&input, &[])))
}

impl Flags {
    /// The columns that must exist.
    pub(crate) fn used(&self) -> Vec<Column> {
        let only_read = self.by.iter().flat_map(|columns| &columns.0);
        only_read.chain(Columns::of(&self.key)).cloned().collect()
    }

    /// The description of the result, with any columns that come `after_key`.
    pub(crate) fn result(&self, input: &Probed, after_key: &[ResultColumn]) -> Description {
        let computed = |name: &String| ResultColumn::computed(name, Kind::Text);
        let key = input.key(Columns::of(&self.key));
        let mut columns: Vec<_> = self.first.iter().map(computed).collect();
        columns.extend_from_slice(&key);
        columns.extend_from_slice(after_key);
        let result = match &self.then {
            Some(name) if columns.is_empty() => input.whole_rows_between(&[], computed(name)),
            Some(name) => input.result(&[columns, vec![computed(name)]].concat()),
            None => input.result(&columns),
        };
        let start_of_key = usize::from(self.first.is_some());
        let order = self.sorted.then(|| ResultColumn::order(&key, start_of_key));
        Description { order, ..result }
    }
}
