//! The flags of `mr-frequent`. Every role accepts all of them.

use std::path::PathBuf;

use expr::RecordFlags;
use record::{Column, Columns};

use crate::shared::range::Range;

#[derive(clap::Args)]
pub struct Flags {
    /// The columns to count [default: the whole row]
    #[arg(long, value_name = "COLS")]
    pub key: Option<Columns>,
    /// For `count`, `best` and `finish`: keep K keys of each group that these columns make
    #[arg(long, value_name = "COLS", conflicts_with = "only")]
    per: Option<Columns>,
    /// How many keys to keep
    #[arg(short, long, default_value_t = 10, value_parser = clap::value_parser!(u64).range(1..))]
    pub k: u64,
    /// For `map`: how many keys it keeps, so that any with over 1/C of the rows is found
    /// [default: 4096, or 16 times K]
    #[arg(long, value_name = "C", value_parser = clap::value_parser!(u32).range(1..))]
    pub candidates: Option<u32>,
    /// For `scan`: the keys are whole numbers in this range, and so can index an array
    #[arg(long, value_name = "LO..HI", allow_hyphen_values = true)]
    pub range: Option<Range>,
    /// For `reduce`: write the keys that are worth an exact count, instead of estimates
    #[arg(long)]
    pub shortlist: bool,
    /// For `map` and `reduce --shortlist`: count exactly while the keys fit, and if all do, write
    /// the answer itself
    #[arg(long)]
    pub exact: bool,
    /// For `count` and `best`: count only such a shortlist, and say if that proves the answer
    #[arg(long, value_name = "FILE")]
    pub only: Option<PathBuf>,
    #[command(flatten)]
    pub reading: RecordFlags,
}

impl Flags {
    /// The columns of a group. There are none if all rows are one.
    pub fn per(&self) -> &[Column] {
        Columns::of(&self.per)
    }

    pub fn has_groups(&self) -> bool {
        self.per.is_some()
    }

    /// The columns of the group, and then those of the key.
    pub fn used_columns(&self) -> Vec<Column> {
        [self.per(), Columns::of(&self.key)].concat()
    }
}
