//! The functions on numbers.

use std::cmp::Ordering;

use record::{Decimal, Rounding};

use super::entry::{Code, Function, any, kernel, number, whole};
use super::real;
use crate::eval::{Arguments, Call, Outcome, Problem};
use crate::mistake::{Mistake, Place};
use crate::typing::{Builder, Operand, Order, Type};

pub const FUNCTIONS: &[Function] = &[
    Function {
        name: "abs",
        parameters: &[number("x")],
        result: Type::Number,
        code: Code::Plain(|call| of_one(call, |x| Ok(x.abs()))),
        help: "The number without its sign",
        example: ("abs(-2.5)", "2.5"),
    },
    Function {
        name: "round",
        parameters: &[number("x"), whole("places").optional()],
        result: Type::Number,
        code: Code::Plain(|call| call.numbers(round)),
        help: "The nearest number with so many places, by default none. A half goes away from zero",
        example: ("round(2.675, 2)", "2.68"),
    },
    Function {
        name: "floor",
        parameters: &[number("x")],
        result: Type::Number,
        code: Code::Plain(|call| of_one(call, |x| Ok(x.round(0, Rounding::Down)))),
        help: "The greatest whole number that is not above it",
        example: ("floor(-2.5)", "-3"),
    },
    Function {
        name: "ceil",
        parameters: &[number("x")],
        result: Type::Number,
        code: Code::Plain(|call| of_one(call, |x| Ok(x.round(0, Rounding::Up)))),
        help: "The least whole number that is not below it",
        example: ("ceil(2.1)", "3"),
    },
    Function {
        name: "sqrt",
        parameters: &[number("x")],
        result: Type::Number,
        code: Code::Plain(|call| of_one(call, sqrt)),
        help: "The square root",
        example: ("sqrt(2)", "1.4142135623731"),
    },
    Function {
        name: "pow",
        parameters: &[number("x"), number("y")],
        result: Type::Number,
        code: Code::Plain(|call| call.numbers(|a| real::pow(a.number(0), a.number(1)))),
        help: "x to the power of y. It is exact if both are whole and y is not negative",
        example: ("pow(2, 64)", "18446744073709551616"),
    },
    Function {
        name: "exp",
        parameters: &[number("x")],
        result: Type::Number,
        code: Code::Plain(|call| of_one(call, real::exp)),
        help: "Euler's number to the power of x",
        example: ("exp(1)", "2.71828182845905"),
    },
    Function {
        name: "ln",
        parameters: &[number("x")],
        result: Type::Number,
        code: Code::Plain(|call| of_one(call, real::ln)),
        help: "The natural logarithm",
        example: ("ln(10)", "2.30258509299405"),
    },
    Function {
        name: "log10",
        parameters: &[number("x")],
        result: Type::Number,
        code: Code::Plain(|call| of_one(call, real::log10)),
        help: "The logarithm to base 10",
        example: ("log10(1000)", "3"),
    },
    Function {
        name: "log2",
        parameters: &[number("x")],
        result: Type::Number,
        code: Code::Plain(|call| of_one(call, real::log2)),
        help: "The logarithm to base 2",
        example: ("log2(4096)", "12"),
    },
    Function {
        name: "least",
        parameters: &[any("x").repeated()],
        result: Type::Number,
        code: Code::Built(|builder, place, given| extreme(Ordering::Less, builder, place, given)),
        help: "The least of the values that are not missing, which may be texts or times too",
        example: ("least(7, null, 3)", "3"),
    },
    Function {
        name: "greatest",
        parameters: &[any("x").repeated()],
        result: Type::Number,
        code: Code::Built(|builder, place, given| {
            extreme(Ordering::Greater, builder, place, given)
        }),
        help: "The greatest of the values that are not missing, which may be texts or times too",
        example: ("greatest(-4, 0)", "0"),
    },
];

#[inline(always)]
fn of_one(call: Call, value: impl Fn(&Decimal) -> Result<Decimal, Problem>) -> Outcome {
    call.numbers(|a| value(a.number(0)).map(Some))
}

fn round(a: Arguments) -> Result<Option<Decimal>, Problem> {
    let places = if a.count() > 1 { a.whole(1)? } else { 0 };
    Ok(Some(a.number(0).round(places, Rounding::HalfAwayFromZero)))
}

fn sqrt(x: &Decimal) -> Result<Decimal, Problem> {
    if x.sign().is_lt() {
        return Err("a negative number has no square root".into());
    }
    Ok(x.root_of_ratio(&Decimal::new(1, 0)))
}

/// An argument replaces the best so far if it stands in the `better` order to it.
fn extreme(
    better: Ordering,
    builder: &mut Builder,
    place: &Place,
    given: Vec<Operand>,
) -> Result<Operand, Mistake> {
    let values = builder.unify(given)?;
    let typed = values[0].typed;
    let order = Order::of(&values);
    let kernel = kernel(move |call| {
        call.picks(|a| {
            let present = (0..a.count()).filter(|&index| a.has(index));
            present.reduce(
                |best, next| if order.between(a, next, best) == better { next } else { best },
            )
        })
    })?;
    builder.call_with_missing(place, values, |_| true, typed, kernel)
}
