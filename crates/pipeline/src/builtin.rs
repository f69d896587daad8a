//! The pipelines that are compiled into `tabmill`.

macro_rules! built_in {
    ($folder:literal: $($name:literal),*) => {
        &[$(($name, include_str!(concat!("../builtin/", $folder, $name, ".yaml")))),*]
    };
}

/// Each name with its YAML. `builtin` links to the repository's `pipelines` folder, since a
/// packaged crate holds only what lies within it.
pub const BUILT_IN: &[(&str, &str)] = built_in!["": "wordcount", "topwords", "index", "filter", "distinct", "groupby", "sort", "topk", "kth", "median", "quantile", "frequent", "frequent-approx",
    "join", "join-replicated", "join-repartition", "join-semi", "join-bloom", "bloom"];

/// These are only for others to extend.
const BASES: &[(&str, &str)] = built_in!["bases/": "words", "records", "table", "sides"];

pub fn text(name: &str) -> Option<&'static str> {
    BUILT_IN.iter().chain(BASES).find(|(known, _)| *known == name).map(|&(_, text)| text)
}
