//! The pipelines that are compiled into `tabmill`.

macro_rules! built_in {
    ($($name:literal),*) => {
        &[$(($name, include_str!(concat!("../builtin/", $name, ".yaml")))),*]
    };
}

/// Each name with its YAML. `builtin` links to the repository's `pipelines` folder, since a
/// packaged crate holds only what lies within it.
pub const BUILT_IN: &[(&str, &str)] = built_in!["wordcount", "topwords"];
