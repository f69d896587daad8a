//! `yields`: a parameter that makes way for any other use of its name.
//!
//! A base can gain such a parameter without changing what the pipelines that extend it mean.

use std::collections::HashSet;

use super::document::{JobEntry, Param};
use super::layers::Layer;

/// Ends the name of a parameter that has made way. No command line can give such a name a value.
const MARK: char = '\'';

/// Moves each yielding parameter aside if another file has a use for the name.
pub fn make_way(layers: &mut [Layer]) {
    let mut taken = HashSet::new();
    for Layer { document, .. } in &*layers {
        let firm_params = document.params.iter().filter(|(_, param)| !param.yields);
        taken.extend(firm_params.map(|(name, _)| name.clone()));
        taken.extend(document.lets.keys().chain(document.jobs.keys()).cloned());
        taken.extend(document.jobs.values().flat_map(JobEntry::inner_job_names).cloned());
    }
    for layer in layers {
        let must_yield = |name: &String, param: &mut Param| param.yields && taken.contains(name);
        layer.yielded = layer.document.params.extract_if(.., must_yield).collect();
    }
}

/// The name by which the file that declares a parameter still knows it once it has made way.
pub fn hidden_name(name: &str) -> String {
    format!("{name}{MARK}")
}

/// The name that the parameter was declared with, whether it has made way or not.
pub fn declared_name(name: &str) -> &str {
    name.trim_end_matches(MARK)
}

pub fn is_hidden(name: &str) -> bool {
    name.ends_with(MARK)
}
