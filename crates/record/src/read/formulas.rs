//! What a reader needs to know of `--derive` and `--where`.
//!
//! The language of those flags is built on this crate, and so cannot be imported here. It gives a
//! reader its [`Formulas`], which bind themselves to the reader's [`Table`] as a list of [`Step`]s.

use std::fmt;
use std::path::Path;

use anyhow::Result;
use regex::bytes::Regex;

use super::derived::DerivedColumn;
use super::field::Field;
use super::step::Step;
use crate::table::column::Column;
use crate::table::description::Description;
use crate::table::values::Values;
use crate::value::comparison::Comparison;

/// The derived columns and the conditions of one input.
pub trait Formulas: Send + Sync {
    /// The names by which they are sure to refer to the file's own columns.
    fn own_names(&self) -> Vec<&str>;

    /// The names of the derived columns.
    fn derived_names(&self) -> Vec<&str>;

    /// The names that are columns if the table has such columns, and otherwise mean something else.
    fn doubtful_names(&self) -> Vec<Column>;

    /// Adds the derived columns to a table that may not have seen its header, as in a reducer.
    /// A mistake is left for [`Self::bind`], since it may be none once the table is known.
    fn declare(&self, table: &mut dyn Table);

    /// Adds the derived columns to a table that has none, and binds each column in use.
    fn bind(&self, table: &mut dyn Table) -> Result<Bound>;

    /// Whether they ask for the name of the file that a row is in.
    fn need_file_names(&self) -> bool;
}

/// The error for a mistake in an expression, which is one in the call and not in the data.
#[derive(Debug)]
pub struct WrongExpression(pub String);

impl fmt::Display for WrongExpression {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for WrongExpression {}

/// What formulas see of a reader's layout.
pub trait Table {
    fn description(&self) -> &Description;

    /// A pipeline's table of what the user calls each file.
    fn file_names(&self) -> Option<&Path>;

    /// Whether the input is empty, and so has no header to show its columns.
    fn is_empty(&self) -> bool;

    /// Whether it is known to have a column. In a keyed format that is known only of the
    /// [doubtful names](Formulas::doubtful_names).
    fn has_column(&self, column: &Column) -> bool;

    /// The column with its suffix taken as a part of its name, if the table has that name.
    fn settled(&self, column: &Column) -> Column;

    fn values_of(&self, column: &Column) -> Values;

    /// The index of a derived column among those that have been added so far.
    fn derived_index(&self, column: &Column) -> Option<usize>;

    /// Finds a column, and makes each row need it.
    fn field(&mut self, column: &Column) -> Result<Field>;

    /// A field with the type and the spelling of a column that need not exist. It reads no row.
    fn unbound_field(&self, column: &Column) -> Result<Field>;

    /// Adds a column, in the place of any that has its name.
    fn add_derived(&mut self, column: DerivedColumn);
}

/// Formulas that are bound to a table.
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
    /// Whether it stands in an expression, and not in the short form of a condition.
    pub is_in_expression: bool,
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
