//! The one test that the language has: `A OP B`.

use anyhow::{Context, Result};
use protocol::text::excerpt;

use super::template::Template;

#[derive(Clone)]
pub struct Comparison {
    pub left: Template,
    pub operator: Operator,
    pub right: Template,
}

impl Comparison {
    pub fn parse(text: &str) -> Result<Comparison, &'static str> {
        let side = |text: &str| Template::parse(text.trim().trim_matches(['"', '\'']));
        for operator in Operator::ALL {
            if let Some((left, right)) = text.split_once(&format!(" {} ", operator.sign())) {
                return Ok(Comparison { left: side(left)?, operator, right: side(right)? });
            }
        }
        Err("a comparison is `A OP B`, with spaces around one of = != < <= > >=")
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.left.names().chain(self.right.names())
    }

    /// Whether it names this job, or one of its counters.
    pub fn mentions_job(&self, job: &str) -> bool {
        self.names().any(|name| name.split('.').next() == Some(job))
    }
}

#[derive(Clone, Copy)]
pub enum Operator {
    Equal,
    NotEqual,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

impl Operator {
    const ALL: [Operator; 6] = [
        Operator::Equal,
        Operator::NotEqual,
        Operator::Less,
        Operator::AtMost,
        Operator::Greater,
        Operator::AtLeast,
    ];

    fn sign(self) -> &'static str {
        match self {
            Operator::Equal => "=",
            Operator::NotEqual => "!=",
            Operator::Less => "<",
            Operator::AtMost => "<=",
            Operator::Greater => ">",
            Operator::AtLeast => ">=",
        }
    }

    /// `=` and `!=` compare text, and the others compare whole numbers.
    pub fn holds(self, left: &str, right: &str) -> Result<bool> {
        let number = |text: &str| {
            text.parse::<i64>().ok().with_context(|| {
                format!("`{}` compares whole numbers, not {}", self.sign(), excerpt(text))
            })
        };
        Ok(match self {
            Operator::Equal => left == right,
            Operator::NotEqual => left != right,
            Operator::Less => number(left)? < number(right)?,
            Operator::AtMost => number(left)? <= number(right)?,
            Operator::Greater => number(left)? > number(right)?,
            Operator::AtLeast => number(left)? >= number(right)?,
        })
    }
}
