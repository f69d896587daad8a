use pipeline::{BUILT_IN, Pipeline};

use crate::exit::{self, Outcome};

pub fn run() -> Outcome {
    let width = BUILT_IN.iter().map(|(name, _)| name.len()).max().unwrap_or(0);
    let mut table = String::new();
    for (name, _) in BUILT_IN {
        table += &format!("{name:width$}  {}\n", Pipeline::load(name)?.about);
    }
    exit::print(&table)
}
