//! The function that reaches into a JSON value, such as an item that `unnest` gave.

use protocol::text::excerpt;
use record::JsonEditor;

use super::entry::{Code, Function, constant_text, text};
use crate::mistake::{Mistake, Place};
use crate::typing::{Builder, Operand, Type};

pub const FUNCTIONS: &[Function] = &[Function {
    name: "json_extract_string",
    parameters: &[text("json"), text("path")],
    result: Type::Untyped,
    code: Code::Built(extract),
    help: "The value of a key, or at a path such as '$.sizes[0].name', as a field would have it",
    example: (r#"json_extract_string('{"sku":"A7","qty":2}', 'sku')"#, "A7"),
}];

fn extract(builder: &mut Builder, place: &Place, given: Vec<Operand>) -> Result<Operand, Mistake> {
    let keys = keys_of(constant_text(&given[1], "the path")?).ok_or_else(|| {
        Mistake::new(&given[1].place, "a path is one key, or is written as in '$.sizes[0].name'")
    })?;
    let mut editor = JsonEditor::default();
    let value = builder.call(place, given, Type::Untyped, move |call| {
        call.texts(|a, into| {
            let is_json = editor.push_value_at(a.text(0), &keys, into);
            is_json.ok_or_else(|| format!("{} is not JSON", excerpt(a.text(0))).into())
        })
    })?;
    // An escape in a JSON string may stand for any byte.
    Ok(Operand { may_hold_any_bytes: true, ..value })
}

/// The keys along a path. That of an array's item is its index.
fn keys_of(path: &str) -> Option<Vec<String>> {
    let Some(mut rest) = path.strip_prefix('$') else {
        // DuckDB would take a leading slash for the start of a JSON Pointer.
        return (!path.starts_with('/')).then(|| vec![path.to_owned()]);
    };
    let mut keys = Vec::new();
    while !rest.is_empty() {
        let key;
        if let Some(quoted) = rest.strip_prefix(".\"") {
            (key, rest) = quoted.split_once('"')?;
        } else if let Some(index) = rest.strip_prefix('[') {
            (key, rest) = index.split_once(']')?;
            key.parse::<usize>().ok()?;
        } else {
            let name = rest.strip_prefix('.')?;
            (key, rest) = name.split_at(name.find(['.', '[']).unwrap_or(name.len()));
            if key.is_empty() || key == "*" {
                return None;
            }
        }
        keys.push(key.to_owned());
    }
    Some(keys)
}
