//! An expression as a tree.

use record::{Column, Comparison, Decimal};

use crate::mistake::{Mistake, Place};
use crate::unit::Unit;

/// Parsing, checking and evaluating all recurse, so this bounds the stack.
pub const MAX_DEPTH: usize = 200;

/// Each part has buffers for a batch, so this bounds the memory. It is counted after `between` and
/// the like have been spelt out, which repeats their first operand.
const MAX_PARTS: usize = 5_000;

#[derive(Clone, Debug)]
pub struct Expr {
    pub form: Form,
    pub operands: Vec<Expr>,
    pub place: Place,
    depth: usize,
    parts: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Form {
    Null,
    Boolean(bool),
    Number(Decimal),
    Text(String),
    Column(Column),
    /// The name is in lower case.
    Call(String),
    /// One that works as a function does, such as `*` or `like`.
    Operator(&'static str),
    Compare(Comparison),
    And,
    Or,
    Not,
    IsNull,
    /// The first operand is looked up among the others, which are literals.
    In,
    /// The operands are a condition and a value for each branch, and then any value for `else`.
    Case,
    Cast {
        target: Target,
        is_lenient: bool,
    },
    /// There is a unit for each operand.
    Interval(Vec<Unit>),
}

/// What a cast converts to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Target {
    Text,
    Number,
    /// A number that is rounded to a whole one.
    Integer,
    Time,
    /// A time that is moved to the start of its day.
    Date,
    Boolean,
}

impl Expr {
    pub fn leaf(form: Form, place: Place) -> Expr {
        Expr { form, operands: Vec::new(), place, depth: 1, parts: 1 }
    }

    pub fn new(form: Form, operands: Vec<Expr>, place: Place) -> Result<Expr, Mistake> {
        let depth = 1 + operands.iter().map(|operand| operand.depth).max().unwrap_or(0);
        if depth > MAX_DEPTH {
            return Err(too_deep(&place));
        }
        // The literals of a list become one set.
        let counted = if form == Form::In { &operands[..1] } else { &operands };
        let parts = 1 + counted.iter().map(|operand| operand.parts).sum::<usize>();
        check_parts(parts, &place)?;
        Ok(Expr { form, operands, place, depth, parts })
    }

    /// Fails if so many copies of it would be too many parts, before they are made.
    pub fn check_copies(&self, count: usize) -> Result<(), Mistake> {
        check_parts(self.parts.saturating_mul(count), &self.place)
    }

    pub fn is_literal(&self) -> bool {
        matches!(self.form, Form::Null | Form::Boolean(_) | Form::Number(_) | Form::Text(_))
    }

    /// It and all that it is made of, each before its operands.
    pub fn all(&self) -> impl Iterator<Item = &Expr> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let next = pending.pop()?;
            pending.extend(next.operands.iter().rev());
            Some(next)
        })
    }

    pub fn columns(&self) -> impl Iterator<Item = &Column> {
        self.all().filter_map(|part| match &part.form {
            Form::Column(column) => Some(column),
            _ => None,
        })
    }

    /// The conditions that `and` joins at its top, or else itself.
    pub fn conjuncts(&self) -> Vec<&Expr> {
        match self.form {
            Form::And => self.operands.iter().flat_map(Expr::conjuncts).collect(),
            _ => vec![self],
        }
    }
}

fn check_parts(parts: usize, place: &Place) -> Result<(), Mistake> {
    if parts <= MAX_PARTS {
        return Ok(());
    }
    let problem = format!(
        "this has more parts than the limit of {MAX_PARTS}; give some of them a --derive of their own"
    );
    Err(Mistake::new(place, problem))
}

pub fn too_deep(place: &Place) -> Mistake {
    let problem = format!(
        "this is nested deeper than the limit of {MAX_DEPTH}; give a part of it a --derive of its own"
    );
    Mistake::new(place, problem)
}
