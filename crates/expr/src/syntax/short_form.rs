//! The short form of a condition, `COL OP VALUE`, in which a text needs no quotes.

use record::{Column, Comparison, find_outside_quotes};

use crate::mistake::Place;

pub struct ShortForm {
    pub column: Column,
    pub column_place: Place,
    /// There is none for `~`.
    pub comparison: Option<Comparison>,
    /// What follows the sign, without the spaces around it and then one pair of quotes.
    pub value: String,
    /// This includes any quotes.
    pub value_place: Place,
    pub is_quoted: bool,
}

impl ShortForm {
    /// Returns `None` if the text is not of this form.
    pub fn parse(text: &str) -> Option<ShortForm> {
        let at_sign = find_outside_quotes(text, &['=', '!', '<', '>', '~'])?;
        let (sign, comparison) = sign_of(&text[at_sign..])?;
        let value_place = trimmed(text, at_sign + sign.len()..text.len());
        let written = &text[value_place.clone()];
        let inside = |quote| written.strip_prefix(quote)?.strip_suffix(quote);
        let quoted = inside('"').or(inside('\''));
        if let Some(comparison) = comparison
            && quoted.is_none()
            && (holds_another_comparison(written)
                || (comparison.needs_order() && written.is_empty()))
        {
            return None;
        }
        Some(ShortForm {
            column: text[..at_sign].parse().ok()?,
            column_place: trimmed(text, 0..at_sign),
            comparison,
            value: quoted.unwrap_or(written).to_owned(),
            value_place,
            is_quoted: quoted.is_some(),
        })
    }

    pub fn place(&self) -> Place {
        self.column_place.start..self.value_place.end
    }
}

/// The sign that a text starts with.
fn sign_of(text: &str) -> Option<(&'static str, Option<Comparison>)> {
    if let Some(sign) = ["~", "=~"].into_iter().find(|sign| text.starts_with(sign)) {
        return Some((sign, None));
    }
    // These are slips for `>=` and `<=`, which would otherwise test for equality in silence.
    if text.starts_with("=>") || text.starts_with("=<") {
        return None;
    }
    let (sign, comparison) =
        Comparison::SIGNS.into_iter().find(|(sign, _)| text.starts_with(sign))?;
    Some((sign, Some(comparison)))
}

/// Whether a VALUE goes on as in `5 AND city = Oslo`.
fn holds_another_comparison(value: &str) -> bool {
    let lower_case = value.to_lowercase();
    let has_conjunction =
        [" and ", " or ", "&&", "||"].iter().any(|word| lower_case.contains(word));
    has_conjunction && value.contains(['=', '<', '>', '~'])
}

fn trimmed(text: &str, place: Place) -> Place {
    let start = place.end - text[place.clone()].trim_start().len();
    start..start + text[place].trim().len()
}
