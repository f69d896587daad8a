//! A pipeline's file, and the files that it extends.

use std::collections::BTreeSet;
use std::path::Path;
use std::rc::Rc;

use anyhow::Result;
use indexmap::IndexMap;

use crate::document::Document;
use crate::{Source, builtin, prefixed};

/// Far more than any pipeline needs, and so also the end of a cycle.
const MAX_DEPTH: usize = 16;

pub struct Layer {
    /// Without a folder or an extension.
    pub name: String,
    pub source: Rc<Source>,
    pub document: Document,
    /// The prefix of each parameter that `prefixed-params` added to the document.
    pub prefixes: IndexMap<String, String>,
    /// The positions of the layers that this one extends, directly or through others.
    ancestors: BTreeSet<usize>,
}

/// Each layer comes after those that it extends, and wins over them.
pub fn load(name: &str) -> Result<Vec<Layer>> {
    let mut layers = Vec::new();
    add(&mut layers, name, Source::open(name)?, 0)?;
    Ok(layers)
}

fn add(layers: &mut Vec<Layer>, name: &str, source: Source, depth: usize) -> Result<()> {
    let mut document = source.parse()?;
    let mut ancestors = BTreeSet::new();
    for base in &document.extends.0 {
        if depth == MAX_DEPTH {
            return Err(source.error(&["extends"], "these pipelines extend each other in a cycle"));
        }
        let path = source.resolve(Path::new(base));
        let path = if builtin::text(base).is_some() { base.into() } else { path.to_string_lossy() };
        if layers.iter().all(|layer| layer.source.name != path) {
            let opened = Source::open(&path)
                .map_err(|error| source.error(&["extends"], format!("{error:#}")))?;
            add(layers, base, opened, depth + 1)?;
        }
        if let Some(position) = layers.iter().position(|layer| layer.source.name == path) {
            ancestors.insert(position);
            ancestors.extend(&layers[position].ancestors);
        }
    }
    let bases = ancestors.iter().map(|&position| &layers[position]);
    let bases = bases.map(|base| (base.name.as_str(), &base.document)).collect();
    let prefixes = prefixed::add_copies(&mut document, &source, &bases)?;
    layers.push(Layer {
        name: Path::new(name).file_stem().unwrap_or_default().display().to_string(),
        source: Rc::new(source),
        document,
        prefixes,
        ancestors,
    });
    Ok(())
}
