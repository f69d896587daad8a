//! What a reader needs to know of `--derive` and `--where`.
//!
//! The language of those flags is built on this crate, and so cannot be imported here. It gives a
//! reader its [`Formulas`], which bind themselves to the reader's layout as a list of [`Step`]s.

use anyhow::Result;
use regex::bytes::Regex;

use super::layout::Layout;
use super::step::Step;
use crate::table::column::Column;
use crate::value::comparison::Comparison;

/// The derived columns and the conditions of one input.
pub trait Formulas: Send + Sync {
    /// The names by which they are sure to refer to the file's own columns.
    fn own_names(&self) -> Vec<&str>;

    /// The names of the derived columns.
    fn derived_names(&self) -> Vec<&str>;

    /// The names that are columns if the table has such columns, and otherwise mean something else.
    fn doubtful_names(&self) -> Vec<Column>;

    /// Adds the derived columns to a layout that may not have seen its header, as in a reducer.
    /// A mistake is left for [`Self::bind`], since it may be none once the table is known.
    fn declare(&self, layout: &mut Layout);

    /// Adds the derived columns to a layout that has none, and binds each column in use.
    fn bind(&self, layout: &mut Layout) -> Result<Bound>;

    /// Whether they ask for the name of the file that a row is in.
    fn need_file_names(&self) -> bool;
}

/// Formulas that are bound to a layout.
#[derive(Default)]
pub struct Bound {
    /// The conditions on the file's own columns, which run first.
    pub own_conditions: Vec<Box<dyn Step>>,
    /// A step for each derived column, and then the other conditions.
    pub later_steps: Vec<Box<dyn Step>>,
    pub uses: Uses,
}

/// How formulas use a file, for the probe to check against its sample.
#[derive(Default)]
pub struct Uses {
    pub mentions: Vec<Mention>,
    pub text_tests: Vec<TextTest>,
    pub warnings: Vec<String>,
}

/// One of the file's own columns, where a formula names it.
pub struct Mention {
    /// It has the type that it is read as, if that is a time.
    pub column: Column,
    /// The end of a message about the column, which shows the place.
    pub shown: String,
}

/// One of the file's own columns that is tested as text against a constant.
pub struct TextTest {
    pub column: Column,
    pub test: Test,
    /// What stands between a column and its type in this condition: one colon, or two.
    pub colons: &'static str,
}

#[derive(Clone)]
pub enum Test {
    Matches(Regex),
    Compare { comparison: Comparison, value: Vec<u8> },
}
