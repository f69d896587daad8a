//! The columns of `--add` as the user names them, such as `total=cumsum:price`.

use std::fmt;
use std::str::FromStr;

use bstr::ByteSlice;
use record::{Column, Layout, split_list};

use crate::shared::naming;

/// The most rows that a function may reach back or ahead.
const MAX_ROWS: usize = 1_000_000;

/// The units of a gap, each with its seconds.
const UNITS: [(char, i64); 4] = [('s', 1), ('m', 60), ('h', 60 * 60), ('d', 24 * 60 * 60)];

#[derive(Clone, Copy, PartialEq)]
pub enum Function {
    RowNumber,
    Rank,
    DenseRank,
    /// These two reach so many rows back or ahead.
    Lag(usize),
    Lead(usize),
    Delta,
    RunningSum,
    Share,
    /// It is the mean of so many rows, the current one included.
    MovingAverage(usize),
    /// A gap of more than so many seconds starts another.
    Session(i64),
}

impl Function {
    /// Whether it gives a row a value that depends on the order among rows that tie in `--by`.
    pub fn depends_on_ties(self) -> bool {
        !matches!(
            self,
            Function::Rank | Function::DenseRank | Function::Share | Function::Session(_)
        )
    }

    /// Whether it only copies the value of another row.
    pub fn copies(self) -> bool {
        matches!(self, Function::Lag(_) | Function::Lead(_))
    }

    fn needs_column(self) -> bool {
        !matches!(
            self,
            Function::RowNumber | Function::Rank | Function::DenseRank | Function::Session(_)
        )
    }

    /// Reads any function but a session.
    fn parse(written: &str) -> Result<Function, String> {
        let lower = written.trim().to_ascii_lowercase();
        let word = lower.trim_end_matches(|c: char| c.is_ascii_digit());
        let digits = &lower[word.len()..];
        let rows = || match digits.parse() {
            Ok(rows @ 1..=MAX_ROWS) => Ok(rows),
            _ => Err(format!("write a number of rows from 1 to {MAX_ROWS}, as in {word}7:COL")),
        };

        Ok(match (word, digits) {
            ("row-number", "") => Function::RowNumber,
            ("rank", "") => Function::Rank,
            ("dense-rank", "") => Function::DenseRank,
            ("delta", "") => Function::Delta,
            ("cumsum", "") => Function::RunningSum,
            ("share", "") => Function::Share,
            ("lag", "") => Function::Lag(1),
            ("lead", "") => Function::Lead(1),
            ("lag", _) => Function::Lag(rows()?),
            ("lead", _) => Function::Lead(rows()?),
            ("moving-avg", _) => Function::MovingAverage(rows()?),
            _ => {
                let known =
                    "row-number rank dense-rank lag lead delta cumsum share moving-avg7 session";
                return Err(naming::no_such_function(written, known.split(' ')));
            }
        })
    }
}

impl fmt::Display for Function {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Function::RowNumber => f.write_str("row-number"),
            Function::Rank => f.write_str("rank"),
            Function::DenseRank => f.write_str("dense-rank"),
            Function::Lag(1) => f.write_str("lag"),
            Function::Lag(rows) => write!(f, "lag{rows}"),
            Function::Lead(1) => f.write_str("lead"),
            Function::Lead(rows) => write!(f, "lead{rows}"),
            Function::Delta => f.write_str("delta"),
            Function::RunningSum => f.write_str("cumsum"),
            Function::Share => f.write_str("share"),
            Function::MovingAverage(rows) => write!(f, "moving-avg{rows}"),
            Function::Session(_) => f.write_str("session"),
        }
    }
}

/// Reads a gap such as `30m` as its seconds.
fn parse_gap(text: &str) -> Option<i64> {
    let in_unit = |&(unit, seconds): &(char, i64)| {
        let count: u32 = text.trim().strip_suffix(unit)?.parse().ok()?;
        Some(i64::from(count) * seconds)
    };
    UNITS.iter().find_map(in_unit)
}

#[derive(Clone)]
pub struct Added {
    pub function: Function,
    pub column: Option<Column>,
    /// What the user wants it called in the result.
    pub name: Option<String>,
}

impl Added {
    pub fn name(&self, layout: &Layout) -> Vec<u8> {
        match &self.name {
            Some(name) => name.clone().into(),
            None if layout.format.is_keyed() => {
                // In the name of a key, a dot would lead into a nested object.
                naming::default_name(self.function, self.column.as_ref(), layout).replace(".", "_")
            }
            None => naming::default_name(self.function, self.column.as_ref(), layout),
        }
    }
}

impl FromStr for Added {
    type Err = String;

    fn from_str(item: &str) -> Result<Added, String> {
        let (name, text) = naming::split_name(item)?;
        let (function, argument) = match text.split_once(':') {
            Some((function, argument)) => (function, Some(argument)),
            None => (text, None),
        };

        if function.trim().eq_ignore_ascii_case("session") {
            let gap = argument.and_then(parse_gap);
            let gap = gap
                .ok_or("write the longest gap in a session, as in session:30m, or 90s, 2h or 1d")?;
            return Ok(Added { function: Function::Session(gap), column: None, name });
        }

        let function = Function::parse(function)?;
        let column = match argument {
            Some(column) if function.needs_column() => {
                Some(Column { descending: false, ..column.parse()? })
            }
            Some(_) => {
                return Err(format!("{function} takes no column; it follows the order of --by"));
            }
            None if function.needs_column() => {
                return Err(format!("write {function}:COL, such as {function}:2"));
            }
            None => None,
        };
        Ok(Added { function, column, name })
    }
}

/// The value of `--add`: one or more items, with commas between them.
#[derive(Clone)]
pub struct AddedList(pub Vec<Added>);

impl FromStr for AddedList {
    type Err = String;

    fn from_str(text: &str) -> Result<AddedList, String> {
        split_list(text, ',').map(str::parse).collect::<Result<_, _>>().map(AddedList)
    }
}
