//! `prefixed-params`: copies of a base's parameters under longer names, such as `--left-null`.

use anyhow::Result;
use indexmap::IndexMap;

use super::budget::Budget;
use super::document::{Document, Kind, Param};
use super::source::Source;
use super::suggestion::suggestion;

pub const KEY: &str = "prefixed-params";

/// The most copies that one file may make. Copies can be copied again by a file that extends this
/// one, so without a limit their number could grow exponentially.
const MAX_COPIES: usize = 1000;

/// Adds the copies to the parameters of `document`, and returns the prefix of each copy by its
/// name. `bases` holds every pipeline that the document extends, directly or through others.
pub fn add_copies(
    document: &mut Document,
    source: &Source,
    bases: &IndexMap<&str, &Document>,
    budget: &mut Budget,
) -> Result<IndexMap<String, String>> {
    let mut prefixes = IndexMap::new();
    for (prefix, base_name) in &document.prefixed_params {
        let error = |problem: String| source.error(&[KEY, prefix], problem);
        let Some(base) = bases.get(base_name.as_str()) else {
            let hint = suggestion(base_name, bases.keys().copied());
            let problem = format!("`{base_name}` is not a pipeline that this one extends{hint}");
            return Err(error(problem));
        };
        for (name, param) in &base.params {
            let copy_name = format!("{prefix}-{name}");
            if is_copied(param) && !document.params.contains_key(&copy_name) {
                let bytes = copy_name.len() + param.choices.iter().map(String::len).sum::<usize>();
                let paid = budget.spend(1 + param.choices.len(), bytes);
                paid.map_err(|exhausted| error(exhausted.to_string()))?;
                document.params.insert(copy_name.clone(), copy(prefix, name, param));
                prefixes.insert(copy_name, prefix.clone());
            }
        }
        if prefixes.len() > MAX_COPIES {
            return Err(error(format!("this is past the limit of {MAX_COPIES} copied parameters")));
        }
    }
    Ok(prefixes)
}

/// A copy with a default would always have a value, and so always override the shared flag.
fn is_copied(param: &Param) -> bool {
    param.kind != Kind::Path && param.default.is_none()
}

fn copy(prefix: &str, name: &str, param: &Param) -> Param {
    let dashes = if name.chars().count() == 1 { "-" } else { "--" };
    Param {
        help: format!("As {dashes}{name}, for the {prefix} input alone."),
        // The shared flag holds wherever the copy is left out.
        required: Some(false),
        heading: Some(format!("For the {prefix} input alone")),
        is_copy: true,
        ..param.clone()
    }
}
