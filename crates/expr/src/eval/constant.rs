//! One value, and the node that has it in every row.

use std::rc::Rc;

use anyhow::Result;
use protocol::text::excerpt;
use record::time::{self, Moment};
use record::{Decimal, FixedPoint, Mask, Rows};

use super::buffers::Buffers;
use super::vector::{Node, Shape, Values, Vector};

#[derive(Clone, PartialEq)]
pub enum Value {
    Missing,
    /// It is not empty.
    Text(Vec<u8>),
    Number(Decimal),
    Time(Moment),
    Boolean(bool),
    List(Vec<Vec<u8>>),
}

impl Value {
    pub fn of_row(vector: &Vector, row: usize) -> Value {
        match vector.values {
            _ if !vector.present.has(row) => Value::Missing,
            Values::Texts(texts) => Value::Text(texts.get(row).to_vec()),
            Values::Numbers(numbers) => Value::Number(numbers[row].clone()),
            Values::Times(times) => Value::Time(times[row]),
            Values::Booleans(true_rows) => Value::Boolean(true_rows.has(row)),
            Values::Lists { .. } => Value::List(vector.list(row).iter().map(Vec::from).collect()),
        }
    }

    /// The value of a node that reads no column.
    pub fn of_node(node: &mut dyn Node) -> Result<Value> {
        Ok(Value::of_row(&node.evaluate(&Rows::NONE, Mask::first(1))?, 0))
    }

    /// The value as a message shows it.
    pub fn shown(&self) -> String {
        match self {
            Value::Missing => "missing".to_owned(),
            Value::Text(text) => excerpt(text),
            Value::Number(number) => excerpt(number.to_string()),
            Value::Time(moment) => {
                let mut text = Vec::new();
                time::write(&time::to_seconds(*moment), None, &mut text);
                excerpt(text)
            }
            Value::Boolean(value) => value.to_string(),
            Value::List(items) => format!("a list of {}", items.len()),
        }
    }
}

pub struct Constant {
    shape: Shape,
    is_missing: bool,
    is_true: bool,
    buffers: Buffers,
    fixed: Option<Rc<FixedPoint>>,
}

impl Constant {
    pub fn new(value: &Value, shape: Shape) -> Constant {
        let mut buffers = Buffers::default();
        match value {
            Value::Missing | Value::Boolean(_) => {}
            Value::Text(text) => {
                buffers.items.text.clone_from(text);
                buffers.spans.fill([0, text.len() as u32]);
            }
            Value::Number(number) => buffers.numbers().fill(number.clone()),
            Value::Time(moment) => buffers.times().fill(*moment),
            Value::List(items) => {
                // The items have passed the same limits before.
                let _ = items.iter().try_for_each(|item| buffers.items.push(item));
                buffers.spans.fill([0, items.len() as u32]);
            }
        }
        buffers.pad();
        let fixed = if let Value::Number(number) = value {
            FixedPoint::of_constant(number).map(Rc::new)
        } else {
            None
        };
        let is_missing = *value == Value::Missing;
        Constant { shape, is_missing, is_true: *value == Value::Boolean(true), buffers, fixed }
    }
}

impl Node for Constant {
    fn evaluate<'a>(&'a mut self, _: &Rows<'a>, wanted: Mask) -> Result<Vector<'a>> {
        let present = if self.is_missing { Mask::NONE } else { wanted };
        let true_rows = if self.is_true { wanted } else { Mask::NONE };
        Ok(Vector { present, values: self.buffers.values(self.shape, true_rows) })
    }

    fn fixed_point(&mut self, _: &Rows) -> Option<Rc<FixedPoint>> {
        self.fixed.clone()
    }
}
