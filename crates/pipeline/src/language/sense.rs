//! Refuses a comparison that parses, but that cannot mean what its writer had in mind.

use protocol::text::excerpt;

use super::comparison::{Comparison, Number};
use super::declarations::Declarations;
use super::document::Kind;
use super::references::{PREVIOUS, ROUND, Reference, Section, THIS};
use super::template::Template;

/// It also notes whether the comparison is of a count. Its names must be valid.
pub fn check(
    comparison: &mut Comparison,
    declarations: &Declarations,
    section: Section,
) -> Result<(), String> {
    let is_count = |name: &str| match declarations.resolve(name, section) {
        Ok(Reference::Param(param)) => declarations.params[param].kind == Kind::Int,
        Ok(Reference::Counter { .. } | Reference::PreviousCounter { .. } | Reference::Round) => {
            true
        }
        _ => false,
    };
    let sides = [&comparison.left, &comparison.right];
    if comparison.names().next().is_none() {
        return sides.into_iter().try_for_each(|side| refuse_bare_name(side, declarations));
    }
    // This finds `$(round)%2 = 0`, and any other text that could never equal the other side.
    let is_sure_number = |side: &Template| may_be_number(side) && side.names().all(is_count);
    let is_text =
        |side: &&Template| !may_be_number(side) && !side.with_each_name_as("1").is_empty();
    if let Some(text) = sides.into_iter().find(is_text)
        && sides.into_iter().any(is_sure_number)
        && comparison.names().any(is_count)
    {
        return Err(format!(
            "one side of `{}` is a number, but {} never is; a condition has only comparisons, \
             `and` and `or`",
            comparison.operator.sign(),
            excerpt(text.with_each_name_as("N"))
        ));
    }
    comparison.is_of_count = sides.into_iter().filter_map(Template::lone_name).any(is_count);
    Ok(())
}

fn may_be_number(side: &Template) -> bool {
    Number::parse(&side.with_each_name_as("1")).is_some()
}

/// Finds `k`, `$k` or `${k}` where `$(k)` was meant.
fn refuse_bare_name(side: &Template, declarations: &Declarations) -> Result<(), String> {
    let text = side.with_each_name_as("");
    let name = text.trim_matches(['$', '{', '}']);
    let base = name.split('.').next().unwrap_or_default();
    if declarations.get(base).is_some() || [THIS, PREVIOUS, ROUND].contains(&base) {
        return Err(format!("{} is plain text here; write `$({name})`", excerpt(&text)));
    }
    Ok(())
}
