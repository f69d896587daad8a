//! `tabmill list`: prints the name of each built-in pipeline, and what it does.

use pipeline::BUILT_IN;

use crate::exit::{self, Outcome};

pub fn run() -> Outcome {
    let width = BUILT_IN.iter().map(|(name, _)| name.len()).max().unwrap_or(0);
    let mut table = String::new();
    for (name, _) in BUILT_IN {
        table += &format!("{name:width$}  {}\n", pipeline::load(name)?.about);
    }
    exit::print(&table)
}
