//! Lists the built-in pipelines, so that adding one takes only its YAML file.
//!
//! `builtin` is a link to the repository's `pipelines` folder, because a packaged crate holds only
//! what lies within it.

use std::path::Path;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=builtin");
    let generated = env::var_os("OUT_DIR").expect("cargo sets OUT_DIR");
    fs::write(Path::new(&generated).join("pipelines.rs"), table("builtin")?)?;
    fs::write(Path::new(&generated).join("bases.rs"), table("builtin/bases")?)
}

/// A Rust expression for the name and the text of each YAML file in `folder`, in order of name.
fn table(folder: &str) -> io::Result<String> {
    let mut names = Vec::new();
    for entry in fs::read_dir(folder)? {
        let file = entry?.file_name().display().to_string();
        // Editors keep their hidden working copies beside the real files.
        if let Some(name) = file.strip_suffix(".yaml")
            && !name.starts_with('.')
        {
            names.push(name.to_owned());
        }
    }
    names.sort();

    let mut rows = String::new();
    for name in names {
        let file = format!("/{folder}/{name}.yaml");
        let text = format!(r#"include_str!(concat!(env!("CARGO_MANIFEST_DIR"), {file:?}))"#);
        rows += &format!("({name:?}, {text}),\n");
    }
    Ok(format!("&[\n{rows}]\n"))
}
