//! nginx's notation for a log's format, such as `$remote_addr [$time_local] $status`.

use anyhow::{Result, ensure};

use super::piece::{Form, Piece, Variable};

/// Whether a format has a `$variable`, and so is in this notation.
pub fn has_variable(format: &str) -> bool {
    format.split('$').skip(1).any(|after_sign| !split_name(after_sign).0.is_empty())
}

pub fn parse(format: &str) -> Result<Vec<Piece>> {
    let mut parts = format.split('$').peekable();
    let mut pieces = vec![Piece::Text(parts.next().unwrap_or_default().to_owned())];
    while let Some(part) = parts.next() {
        let (name, text) = split_name(part);
        ensure!(!name.is_empty(), "--log-format needs a name after each `$`");
        let mut variable = Variable::named(name);
        let next_name = parts.peek().map(|next| split_name(next).0);
        if name == "time_local" && text == " " && next_name.is_some_and(stands_for_zone) {
            variable.form = Form::Time("%d/%b/%Y:%T".to_owned());
        }
        pieces.push(Piece::Variable(variable));
        pieces.push(Piece::Text(text.to_owned()));
    }
    Ok(pieces)
}

/// Parts what follows a `$` into a name, which may be in braces, and the text after it.
fn split_name(part: &str) -> (&str, &str) {
    if let Some(in_braces) = part.strip_prefix('{')
        && let Some(name_and_text) = in_braces.split_once('}')
    {
        return name_and_text;
    }
    let end = part.find(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    part.split_at(end.unwrap_or(part.len()))
}

/// Whether a variable after `$time_local` is there to take its zone, as in `$time_local $_zone`.
/// Tabmill 0.1 ended a bare time at its space, so formats that were written for it have one.
fn stands_for_zone(name: &str) -> bool {
    let bare_name = name.trim_start_matches('_');
    ["", "tz", "zone", "timezone", "time_zone", "offset"].contains(&bare_name)
}
