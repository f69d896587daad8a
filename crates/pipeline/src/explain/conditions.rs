//! A condition as a command of a script.

use anyhow::Result;

use super::shell::{has_variable, word};
use crate::language::{Comparison, Condition, Number, Operator};
use crate::values::{self, Scope};

/// A command that succeeds if the condition holds.
pub fn test(condition: &Condition, scope: &Scope) -> Result<String> {
    let mut alternatives = Vec::new();
    for all in &condition.alternatives {
        let tests: Vec<_> = all.iter().map(|one| compare(one, scope)).collect::<Result<_>>()?;
        // In a shell, `&&` binds no more tightly than `||`.
        let needs_braces = tests.len() > 1 && condition.alternatives.len() > 1;
        let tests = tests.join(" && ");
        alternatives.push(if needs_braces { format!("{{ {tests}; }}") } else { tests });
    }
    Ok(alternatives.join(" || "))
}

fn compare(comparison: &Comparison, scope: &Scope) -> Result<String> {
    let left = values::text(scope, &comparison.left)?;
    let right = values::text(scope, &comparison.right)?;
    // A variable holds a counter or a round, which is a whole number.
    let is_number = |side: &str| has_variable(side) || Number::parse(side).is_some();
    let is_decimal = |side: &str| matches!(Number::parse(side), Some(Number::Decimal(_)));
    let are_numbers = comparison.compares_numbers() && is_number(&left) && is_number(&right);
    let operator = comparison.operator;
    if are_numbers && (is_decimal(&left) || is_decimal(&right)) {
        let sign = if operator == Operator::Equal { "==" } else { operator.sign() };
        let program = format!("BEGIN {{ exit !(ARGV[1] + 0 {sign} ARGV[2] + 0) }}");
        return Ok(format!("LC_ALL=C awk '{program}' {} {}", word(&left), word(&right)));
    }
    let operator = match operator {
        Operator::Equal | Operator::NotEqual if !are_numbers => operator.sign(),
        Operator::Equal => "-eq",
        Operator::NotEqual => "-ne",
        Operator::Less => "-lt",
        Operator::AtMost => "-le",
        Operator::Greater => "-gt",
        Operator::AtLeast => "-ge",
    };
    Ok(format!("holds {} {operator} {}", word(&left), word(&right)))
}
