//! The node of a function or an operator, which works out its arguments and then runs its code.

use std::rc::Rc;

use record::time::Zone;
use record::{Comparison, FixedPoint, Mask, Rows};

use super::buffers::Buffers;
use super::call::{Call, Kernel, Labels, Outcome};
use super::vector::{Node, Values, Vector};

/// How a call is worked out if its arguments are in fixed point. Its kernel gives the same values.
#[derive(Clone, Copy)]
pub enum Shortcut {
    None,
    Arithmetic(fn(&FixedPoint, &FixedPoint) -> Option<FixedPoint>),
    Compare(Comparison),
    /// The call writes a number as text, which a derived column can put off until that is read.
    Write,
}

pub struct Argument {
    pub node: Box<dyn Node>,
    /// Whether the function runs even where this is missing. Otherwise its result is missing too.
    pub may_be_missing: bool,
    /// Its text, if its value is to be shown in a message.
    pub label: Option<String>,
}

pub struct CallNode {
    arguments: Vec<Box<dyn Node>>,
    may_be_missing: Vec<bool>,
    kernel: Kernel,
    shortcut: Shortcut,
    zone: Option<Zone>,
    labels: Labels,
    buffers: Buffers,
}

impl CallNode {
    pub fn new(
        label: String,
        arguments: Vec<Argument>,
        kernel: Kernel,
        shortcut: Shortcut,
        zone: Option<Zone>,
    ) -> Self {
        let labels = arguments.iter().map(|argument| argument.label.clone()).collect();
        CallNode {
            may_be_missing: arguments.iter().map(|argument| argument.may_be_missing).collect(),
            arguments: arguments.into_iter().map(|argument| argument.node).collect(),
            kernel,
            shortcut,
            zone,
            labels: Labels { call: label, arguments: labels },
            buffers: Buffers::default(),
        }
    }

    fn combined(
        &mut self,
        rows: &Rows,
        combine: fn(&FixedPoint, &FixedPoint) -> Option<FixedPoint>,
    ) -> Option<FixedPoint> {
        let left = self.arguments[0].fixed_point(rows)?;
        let right = self.arguments[1].fixed_point(rows)?;
        combine(&left, &right)
    }
}

impl Node for CallNode {
    fn evaluate<'a>(&'a mut self, rows: &Rows<'a>, wanted: Mask) -> Outcome<'a> {
        if let Shortcut::Arithmetic(combine) = self.shortcut
            && let Some(fixed) = self.combined(rows, combine)
        {
            return Ok(Vector::of_fixed_point(&fixed, wanted, self.buffers.numbers()));
        }
        if let Shortcut::Compare(comparison) = self.shortcut
            && let Some(difference) = self.combined(rows, FixedPoint::minus)
        {
            let present = wanted & difference.present();
            let true_rows = difference.compared_with_zero(comparison, present);
            return Ok(Vector { present, values: Values::Booleans(true_rows) });
        }

        let CallNode { arguments, may_be_missing, kernel, zone, labels, buffers, .. } = self;
        let mut vectors = Vec::with_capacity(arguments.len());
        let mut complete = wanted;
        for (argument, may_be_missing) in arguments.iter_mut().zip(may_be_missing) {
            let vector = argument.evaluate(rows, wanted)?;
            if !*may_be_missing {
                complete = complete & vector.present;
            }
            vectors.push(vector);
        }
        kernel(Call::new(vectors, complete, labels, *zone, buffers))
    }

    fn fixed_point(&mut self, rows: &Rows) -> Option<Rc<FixedPoint>> {
        match self.shortcut {
            Shortcut::Arithmetic(combine) => self.combined(rows, combine).map(Rc::new),
            Shortcut::Write => self.arguments[0].fixed_point(rows),
            Shortcut::None | Shortcut::Compare(_) => None,
        }
    }
}
