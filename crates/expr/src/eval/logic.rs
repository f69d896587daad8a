//! The conditions that are made of others. Each is true or false in every row, and never missing.

use anyhow::Result;
use record::{Mask, Rows};

use super::vector::{Node, Vector};

/// An operand that is missing counts as false.
pub enum Logic {
    /// An operand gets only the rows for which all before it were true.
    All(Vec<Box<dyn Node>>),
    /// An operand gets only the rows for which none before it was true.
    Any(Vec<Box<dyn Node>>),
    Not(Box<dyn Node>),
    IsMissing(Box<dyn Node>),
}

impl Node for Logic {
    fn evaluate<'a>(&'a mut self, rows: &Rows<'a>, wanted: Mask) -> Result<Vector<'a>> {
        let mut undecided = wanted;
        let true_rows = match self {
            Logic::All(operands) => {
                for operand in operands {
                    undecided = operand.evaluate(rows, undecided)?.true_rows();
                }
                undecided
            }
            Logic::Any(operands) => {
                for operand in operands {
                    undecided = undecided - operand.evaluate(rows, undecided)?.true_rows();
                }
                wanted - undecided
            }
            Logic::Not(operand) => wanted - operand.evaluate(rows, wanted)?.true_rows(),
            Logic::IsMissing(operand) => wanted - operand.evaluate(rows, wanted)?.present,
        };
        Ok(Vector::of_condition(wanted, true_rows))
    }
}
