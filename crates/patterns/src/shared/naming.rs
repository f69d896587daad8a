//! What the items of `--agg` and `--add` have in common: `NAME=FUNCTION:COL`.

use std::fmt::Display;

use protocol::text::excerpt;
use record::{Column, Layout, Names, Reference, find_outside_quotes};

/// Takes any `NAME=` off an item. A `=` after the function's colon is a part of the column's name.
pub fn split_name(item: &str) -> Result<(Option<String>, &str), String> {
    let sign = find_outside_quotes(item, &['=', ':']).filter(|&at| item[at..].starts_with('='));
    let Some(sign) = sign else { return Ok((None, item)) };

    let written = item[..sign].trim();
    match written.parse() {
        Ok(Reference::Name { name, .. }) => Ok((Some(name), &item[sign + 1..])),
        _ if written.is_empty() => Err("a name must stand before the `=`".to_owned()),
        _ => {
            Err(format!("put the name {written} in double quotes, or it would be a column's place"))
        }
    }
}

/// The name of an item that the user has not named, such as `sum_amount`.
pub fn default_name(function: impl Display, column: Option<&Column>, layout: &Layout) -> Vec<u8> {
    let mut name = function.to_string().replace('-', "_").into_bytes();
    if let Some(column) = column {
        name.push(b'_');
        name.extend_from_slice(layout.name_of(column).trim_ascii());
    }
    name
}

/// The message for a function that is none of the `known` ones.
pub fn no_such_function(written: &str, known: impl IntoIterator<Item = &'static str>) -> String {
    let written = written.trim();
    let known = Vec::from_iter(known);
    let near = Names(known.iter().copied().map(Vec::from).collect()).nearest(written);
    let hint = near.map_or("the".to_owned(), |near| format!("did you mean {near}? The"));
    format!("there is no function {}; {hint} functions are {}", excerpt(written), known.join(", "))
}
