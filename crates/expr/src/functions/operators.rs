//! The operators that work as functions do. Comparisons and logic are in [`crate::typing`].

use record::{Decimal, FixedPoint};

use super::entry::{Code, Function, Parameter, constant_text, number, text};
use super::like::{self, Case};
use super::regex;
use super::text::concat;
use crate::eval::{Call, Outcome};
use crate::typing::Type;

const NUMBERS: &[Parameter] = &[number("x"), number("y")];
const TEXTS: &[Parameter] = &[text("x"), text("y")];
const PATTERN: &[Parameter] = &[text("x"), text("pattern"), text("escape").optional().or_missing()];

const fn operator(
    name: &'static str,
    parameters: &'static [Parameter],
    result: Type,
    code: Code,
) -> Function {
    // The manual explains the operators in prose.
    Function { name, parameters, result, code, help: "", example: ("", "") }
}

const fn arithmetic(name: &'static str, code: Code) -> Function {
    operator(name, NUMBERS, Type::Number, code)
}

pub const OPERATORS: &[Function] = &[
    arithmetic("+", Code::Arithmetic(|call| exact(call, |x, y| x + y), FixedPoint::plus)),
    arithmetic("-", Code::Arithmetic(|call| exact(call, |x, y| x - y), FixedPoint::minus)),
    arithmetic("*", Code::Arithmetic(|call| exact(call, |x, y| x * y), FixedPoint::times)),
    arithmetic("/", Code::Plain(|call| division(call, quotient))),
    arithmetic("//", Code::Plain(|call| division(call, |x, y| x.div_rem(y).0))),
    arithmetic("%", Code::Plain(|call| division(call, |x, y| x.div_rem(y).1))),
    operator(
        "||",
        TEXTS,
        Type::Text,
        Code::Plain(|call| call.texts(|a, into| concat(a, 0, b"", into))),
    ),
    operator(
        "like",
        PATTERN,
        Type::Boolean,
        Code::Prepared(|given| like::prepare(given, Case::Matters)),
    ),
    operator(
        "ilike",
        PATTERN,
        Type::Boolean,
        Code::Prepared(|given| like::prepare(given, Case::Ignored)),
    ),
    operator(
        "~",
        TEXTS,
        Type::Boolean,
        Code::Built(|builder, place, mut given| {
            let pattern = given.remove(1);
            let regex =
                regex::compile(constant_text(&pattern, "a regular expression")?, &pattern.place)?;
            builder.matches(place, given.remove(0), regex)
        }),
    ),
];

#[inline(always)]
fn exact(call: Call, combine: impl Fn(&Decimal, &Decimal) -> Decimal) -> Outcome {
    call.numbers(|a| Ok(Some(combine(a.number(0), a.number(1)))))
}

/// A division by zero is missing.
#[inline(always)]
fn division(call: Call, divide: impl Fn(&Decimal, &Decimal) -> Decimal) -> Outcome {
    call.numbers(|a| Ok(a.number(1).sign().is_ne().then(|| divide(a.number(0), a.number(1)))))
}

fn quotient(dividend: &Decimal, divisor: &Decimal) -> Decimal {
    if divisor.sign().is_lt() {
        return -dividend.divided_by(&divisor.abs());
    }
    dividend.divided_by(divisor)
}
