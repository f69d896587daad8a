//! Suggests the name that a mistyped one was meant to be, by Damerau-Levenshtein distance.

/// Longer names are no slips of the hand, and comparing two takes quadratic time.
const MAX_NAME_BYTES: usize = 200;

/// The end of a message about a wrong name. It gives the nearest of the `known` names if that is
/// near enough, and otherwise lists them all.
pub fn suggestion<'a>(wrong: &str, known: impl Iterator<Item = &'a str>) -> String {
    if wrong.len() > MAX_NAME_BYTES {
        return String::new();
    }
    let wrong = wrong.to_lowercase();
    let known: Vec<_> = known.collect();
    let distance = |name: &str| strsim::osa_distance(&wrong, name);
    match known.iter().min_by_key(|name| distance(name)) {
        Some(nearest) if 2 * distance(nearest) <= nearest.len() => {
            format!("; did you mean `{nearest}`?")
        }
        Some(_) => format!("; the choices are `{}`", known.join("`, `")),
        None => String::new(),
    }
}

/// Whether two names differ by no more than a slip of the hand would explain.
pub fn is_slip_of(name: &str, other: &str) -> bool {
    if name.len().max(other.len()) > MAX_NAME_BYTES {
        return false;
    }
    let distance = strsim::osa_distance(&name.to_lowercase(), &other.to_lowercase());
    distance <= 2 && 4 * distance <= name.len()
}
