//! The one test that the language has: `A OP B`.

use anyhow::{Context, Result};
use protocol::text::excerpt;

use crate::scope::Scope;
use crate::template::Template;

#[derive(Clone)]
pub struct Comparison {
    pub sides: [Template; 2],
    pub operator: &'static Operator,
}

pub struct Operator {
    sign: &'static str,
    /// As the shell's `test` spells it.
    pub in_shell: &'static str,
    /// Whether it holds when the left side is less, equal and greater.
    holds_if: [bool; 3],
}

const OPERATORS: [Operator; 6] = [
    Operator { sign: "=", in_shell: "=", holds_if: [false, true, false] },
    Operator { sign: "!=", in_shell: "!=", holds_if: [true, false, true] },
    Operator { sign: "<", in_shell: "-lt", holds_if: [true, false, false] },
    Operator { sign: "<=", in_shell: "-le", holds_if: [true, true, false] },
    Operator { sign: ">", in_shell: "-gt", holds_if: [false, false, true] },
    Operator { sign: ">=", in_shell: "-ge", holds_if: [false, true, true] },
];

impl Comparison {
    pub fn parse(text: &str) -> Result<Comparison, String> {
        let found = OPERATORS.iter().find_map(|operator| {
            Some((operator, text.split_once(&format!(" {} ", operator.sign))?))
        });
        let (operator, (left, right)) =
            found.ok_or("a comparison is `A OP B`, with spaces around one of = != < <= > >=")?;
        let side = |text: &str| Template::parse(text.trim().trim_matches(['"', '\'']));
        Ok(Comparison { sides: [side(left)?, side(right)?], operator })
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.sides.iter().flat_map(Template::names)
    }

    /// `=` and `!=` compare text, and the others whole numbers.
    pub fn holds(&self, scope: &Scope) -> Result<bool> {
        let (left, right) = (scope.text(&self.sides[0])?, scope.text(&self.sides[1])?);
        let number = |text: &str| {
            let problem = || {
                format!("`{}` compares whole numbers, not {}", self.operator.sign, excerpt(text))
            };
            text.parse::<i64>().ok().with_context(problem)
        };
        let order = match self.operator.sign {
            "=" | "!=" => left.cmp(&right),
            _ => number(&left)?.cmp(&number(&right)?),
        };
        Ok(self.operator.holds_if[(order as i8 + 1) as usize])
    }
}
