//! An expression that has been checked and typed.

use std::fmt;

use record::{Column, Field, Notation};

use crate::eval::{Constant, Node, ReadNumbers, ReadTexts, ReadTimes, Shape, Value};
use crate::mistake::Place;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Type {
    /// That of `null`, which fits any other.
    Missing,
    /// Text from a file, which may well hold numbers. Two of these compare as numbers where they can.
    Untyped,
    Text,
    Number,
    Time,
    Boolean,
    List,
}

impl Type {
    pub fn is_textual(self) -> bool {
        matches!(self, Type::Untyped | Type::Text)
    }

    pub fn shape(self) -> Shape {
        match self {
            Type::Missing | Type::Untyped | Type::Text => Shape::Texts,
            Type::Number => Shape::Numbers,
            Type::Time => Shape::Times,
            Type::Boolean => Shape::Booleans,
            Type::List => Shape::Lists,
        }
    }
}

/// A value of the type, as a message names it.
impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Type::Missing => "a missing value",
            Type::Untyped | Type::Text => "text",
            Type::Number => "a number",
            Type::Time => "a time",
            Type::Boolean => "a condition",
            Type::List => "a list",
        })
    }
}

pub struct Operand {
    pub typed: Type,
    pub body: Body,
    pub place: Place,
    /// How its text spells numbers and times, and the zone of its times. It has no missing marks.
    pub notation: Notation,
    /// Whether its text may have a tab or a line break that came from no field.
    pub may_hold_any_bytes: bool,
}

pub enum Body {
    Constant(Value),
    /// A column is read straight into whatever type is asked of it. That is never a boolean or a
    /// list, which are made from its text.
    Column(Box<ColumnInUse>),
    Computed(Box<dyn Node>),
}

pub struct ColumnInUse {
    pub column: Column,
    pub field: Field,
    pub is_derived: bool,
    /// Whether a mark such as `NA` is a missing value.
    pub heeds_marks: bool,
    /// Whether a value that is not of the type is missing, and does not make its row bad.
    pub is_lenient: bool,
}

impl Operand {
    pub fn constant(&self) -> Option<&Value> {
        match &self.body {
            Body::Constant(value) => Some(value),
            Body::Column(_) | Body::Computed(_) => None,
        }
    }

    /// Its text, if it is a constant of that type. A missing one is empty.
    pub fn constant_text(&self) -> Option<&[u8]> {
        match self.constant()? {
            Value::Text(text) => Some(text),
            Value::Missing => Some(b""),
            _ => None,
        }
    }

    /// The column of the file that it is, if it is nothing more.
    pub fn own_column(&self) -> Option<&ColumnInUse> {
        match &self.body {
            Body::Column(used) if !used.is_derived => Some(used),
            _ => None,
        }
    }

    pub fn into_node(self) -> Box<dyn Node> {
        match self.body {
            Body::Constant(value) => Box::new(Constant::new(&value, self.typed.shape())),
            Body::Computed(node) => node,
            Body::Column(used) => match self.typed {
                Type::Number => Box::new(ReadNumbers::new(used.field, used.is_lenient)),
                Type::Time => Box::new(ReadTimes::new(used.field, used.is_lenient)),
                _ => Box::new(ReadTexts::new(used.field, used.heeds_marks)),
            },
        }
    }
}
