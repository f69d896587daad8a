//! The functions that choose among their arguments.

use super::entry::{Code, Function, any, kernel};
use crate::mistake::{Mistake, Place};
use crate::typing::{Builder, Operand, Order, Type};

pub const FUNCTIONS: &[Function] = &[
    Function {
        name: "coalesce",
        parameters: &[any("value").repeated()],
        result: Type::Untyped,
        code: Code::Built(|builder, place, values| builder.choice(place, Vec::new(), values)),
        help: "The first of the values that is not missing",
        example: ("coalesce(null, '', 'unknown')", "unknown"),
    },
    Function {
        name: "nullif",
        parameters: &[any("value"), any("other")],
        result: Type::Untyped,
        code: Code::Built(nullif),
        help: "The value, or missing if it is equal to the other",
        example: ("coalesce(nullif('n/a', 'n/a'), 'none')", "none"),
    },
    Function {
        name: "if",
        parameters: &[any("condition"), any("then"), any("else")],
        result: Type::Untyped,
        code: Code::Built(|builder, place, mut given| {
            let values = given.split_off(1);
            builder.choice(place, given, values)
        }),
        help: "One value if the condition holds, and else the other",
        example: ("if(503 >= 500, 'error', 'ok')", "error"),
    },
];

fn nullif(builder: &mut Builder, place: &Place, given: Vec<Operand>) -> Result<Operand, Mistake> {
    let was_untyped = given[0].typed == Type::Untyped;
    let values = builder.unify_choices(given)?;
    // A field stays what it was, though it is compared with a text.
    let typed =
        if was_untyped && values[0].typed == Type::Text { Type::Untyped } else { values[0].typed };
    let order = Order::of(&values);
    let kernel = kernel(move |call| {
        call.picks(|a| (!a.has(1) || order.between(a, 0, 1).is_ne()).then_some(0))
    })?;
    builder.call_with_missing(place, values, |index| index == 1, typed, kernel)
}
