//! The node of `case`, `if` and `coalesce`, which takes each row's value from one of its branches.

use anyhow::Result;
use record::{BadRow, Mask, Rows};

use super::buffers::{Buffers, Problem};
use super::vector::{Node, Shape, Values, Vector};

pub struct Branch {
    /// Without one, the branch takes the rows in which its value is not missing.
    pub condition: Option<Box<dyn Node>>,
    pub value: Box<dyn Node>,
}

/// A row that no branch takes is missing.
pub struct Choice {
    branches: Vec<Branch>,
    shape: Shape,
    buffers: Buffers,
}

impl Choice {
    pub fn new(branches: Vec<Branch>, shape: Shape) -> Choice {
        Choice { branches, shape, buffers: Buffers::default() }
    }
}

impl Node for Choice {
    fn evaluate<'a>(&'a mut self, rows: &Rows<'a>, wanted: Mask) -> Result<Vector<'a>> {
        let Choice { branches, shape, buffers } = self;
        buffers.clear();
        let mut undecided = wanted;
        let mut present = Mask::NONE;
        let mut true_rows = Mask::NONE;
        for Branch { condition, value } in branches {
            let chosen = match condition {
                Some(condition) => Some(condition.evaluate(rows, undecided)?.true_rows()),
                None => None,
            };
            let vector = value.evaluate(rows, chosen.unwrap_or(undecided))?;
            undecided = undecided - chosen.unwrap_or(vector.present);
            present = present | vector.present;
            if let Values::Booleans(_) = vector.values {
                true_rows = true_rows | vector.true_rows();
            }
            let copied = vector.present.try_filter(|row| buffers.copy(&vector, row).map(|()| true));
            copied.map_err(|Problem(problem)| BadRow::error(problem.into()))?;
        }
        buffers.pad();
        Ok(Vector { present, values: buffers.values(*shape, true_rows) })
    }
}
