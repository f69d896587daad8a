//! The functions on lists.

use record::{JsonEditor, Spelling};

use super::characters::{count, split};
use super::entry::{Code, Function, any, kernel, list, text, whole};
use super::regex::{OPTIONS, Search};
use crate::eval::Kernel;
use crate::mistake::{Mistake, Place};
use crate::typing::{Builder, Operand, Type};

pub const UNNEST: &str = "unnest";

pub const FUNCTIONS: &[Function] = &[
    Function {
        name: "string_split",
        parameters: &[text("text"), text("delimiter").or_missing()],
        result: Type::List,
        code: Code::Plain(|call| {
            call.lists(|a, items| {
                split(a.text(0), a.text_or_empty(1)).try_for_each(|part| items.push(part))
            })
        }),
        help: "The list of the parts between delimiters",
        example: ("string_split('red;green', ';')", r#"["red","green"]"#),
    },
    Function {
        name: "regexp_extract_all",
        parameters: &[text("text"), text("regex").or_missing(), whole("group").optional(), OPTIONS],
        result: Type::List,
        code: Code::Prepared(extract_all),
        help: "The list of all matches, or of what a group holds in each",
        example: (r"regexp_extract_all('#rust and #sql', '#(\w+)', 1)", r#"["rust","sql"]"#),
    },
    Function {
        name: "len",
        parameters: &[any("list")],
        result: Type::Number,
        code: Code::Built(|builder, place, given| size(true, builder, place, given)),
        help: "The number of items, or of characters in a text that is no list",
        example: ("len(string_split('/a/b', '/'))", "3"),
    },
    Function {
        name: "list_contains",
        parameters: &[list("list"), any("item")],
        result: Type::Boolean,
        code: Code::Built(contains),
        help: "Whether the list has the item",
        example: ("list_contains(string_split('red;green', ';'), 'red')", "true"),
    },
    Function {
        name: UNNEST,
        parameters: &[list("list")],
        result: Type::Untyped,
        // A derivation takes this call off before its expression is checked.
        code: Code::Built(|_, place, _| {
            Err(Mistake::new(
                place,
                "unnest() must be all of a --derive, whose name others can then use",
            ))
        }),
        help: "Repeats the row for each item, and drops it if there is none. It must be all of a --derive",
        example: ("unnest(string_split('red;green', ';'))", "red, green"),
    },
];

fn extract_all(given: &[Operand]) -> Result<Kernel, Mistake> {
    let mut search = Search::new(given, 3)?;
    let group = search.group(given)?;
    kernel(move |call| {
        call.lists(|a, items| {
            search.each_match(a.text(0), true, |mut found| items.push(found.group(group)))
        })
    })
}

/// The items of a list, or the characters of a text. If `sees_arrays`, a field that holds a JSON
/// array is a list.
pub fn size(
    sees_arrays: bool,
    builder: &mut Builder,
    place: &Place,
    mut given: Vec<Operand>,
) -> Result<Operand, Mistake> {
    match given[0].typed {
        Type::List => builder
            .call(place, given, Type::Number, |call| call.counts(|a| a.list(0).spans.len() as i64)),
        Type::Untyped if sees_arrays => {
            let mut editor = JsonEditor::default();
            builder.call(place, given, Type::Number, move |call| {
                call.counts(|a| {
                    let mut items = 0;
                    let is_array = editor.each_item(a.text(0), |_| items += 1).is_some();
                    if is_array { items } else { count(a.text(0)) }
                })
            })
        }
        _ => {
            let text = builder.convert(given.remove(0), Type::Text)?;
            builder.call(place, vec![text], Type::Number, |call| call.counts(|a| count(a.text(0))))
        }
    }
}

/// A number is looked for by its value, and anything else by its text.
pub fn contains(
    builder: &mut Builder,
    place: &Place,
    mut given: Vec<Operand>,
) -> Result<Operand, Mistake> {
    if given[1].typed == Type::Number {
        let spelling = Spelling::new(&given[0].notation);
        return builder.call(place, given, Type::Boolean, move |call| {
            call.booleans(|a| {
                Ok(a.list(0).iter().any(|item| spelling.number(item).as_ref() == Some(a.number(1))))
            })
        });
    }
    let item = builder.convert(given.remove(1), Type::Text)?;
    given.push(item);
    builder.call(place, given, Type::Boolean, |call| {
        call.booleans(|a| Ok(a.list(0).iter().any(|item| item == a.text(1))))
    })
}
