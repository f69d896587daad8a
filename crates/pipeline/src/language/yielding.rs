//! `yields`: a parameter that makes way for any other use of its name.
//!
//! A base can gain such a parameter without changing what the pipelines that extend it mean.

use std::collections::HashSet;

use super::layers::Layer;

/// Takes each yielding parameter out of its layer if another file has a use for the name.
pub fn make_way(layers: &mut [Layer]) {
    let mut taken = HashSet::new();
    for Layer { document, .. } in &*layers {
        let firm_params = document.params.iter().filter(|(_, param)| !param.yields);
        taken.extend(firm_params.map(|(name, _)| name.clone()));
        taken.extend(document.lets.keys().chain(document.jobs.keys()).cloned());
    }
    for layer in layers {
        layer.document.params.retain(|name, param| !(param.yields && taken.contains(name)));
    }
}
