//! The pipelines that are compiled into `tabmill`. The crate's build script lists them.

/// The name and the YAML of each pipeline that a user can run, in order of name.
pub const BUILT_IN: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/pipelines.rs"));

/// The name and the YAML of each pipeline that is only there for others to extend.
const BASES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/bases.rs"));

/// The YAML of the built-in pipeline or base of this name.
pub fn text(name: &str) -> Option<&'static str> {
    let (_, text) = BUILT_IN.iter().chain(BASES).find(|(known, _)| *known == name)?;
    Some(text)
}
