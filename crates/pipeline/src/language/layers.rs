//! Loads a pipeline's file and the files that it extends, by depth-first search.

use std::collections::BTreeSet;
use std::path::Path;
use std::rc::Rc;

use anyhow::Result;
use indexmap::IndexMap;

use super::budget::Budget;
use super::document::{Document, Param};
use super::prefixed;
use super::source::{Files, Place, Source};

/// No pipeline needs a longer chain of `extends`, so we take a longer one for a cycle.
const MAX_DEPTH: usize = 16;

/// One file can go by many paths, such as `a` and `./a`, and is loaded once for each. Without a
/// limit, a few files that extend each other under several paths would be loaded without end.
const MAX_LAYERS: usize = 256;

/// One of the files that make up a pipeline.
pub struct Layer {
    /// Its name without a folder or an extension, as `$(--NAME)` spells it.
    pub name: String,
    pub source: Rc<Source>,
    /// Its parameters include the copies that `prefixed-params` asks for.
    pub document: Document,
    /// The parameters that it has given up, since another file has a use for their names.
    pub yielded: IndexMap<String, Param>,
    /// The prefix of each of the copies, by the copy's name.
    prefixes: IndexMap<String, String>,
    /// The positions of the layers that this one extends, directly or through others.
    ancestors: BTreeSet<usize>,
}

impl Layer {
    /// The node under one of the file's top-level keys.
    pub fn place(&self, key: &str) -> Place {
        Place::new(&self.source, key)
    }

    /// Where the file declares a parameter, whether it writes it out or copies it.
    pub fn place_of_param(&self, name: &str) -> Place {
        match self.prefixes.get(name) {
            Some(prefix) => self.place(prefixed::KEY).child(prefix),
            None => self.place("params").child(name),
        }
    }
}

/// Each layer comes after those that it extends, and wins over them. The last is `name` itself.
pub fn load(name: &str, files: &dyn Files, budget: &mut Budget) -> Result<Vec<Layer>> {
    let mut loader = Loader { files, budget, layers: Vec::new() };
    loader.add(Source::open(name, files)?, 0)?;
    Ok(loader.layers)
}

struct Loader<'a> {
    files: &'a dyn Files,
    budget: &'a mut Budget,
    layers: Vec<Layer>,
}

impl Loader<'_> {
    /// Adds a file after its bases, and returns its position.
    fn add(&mut self, source: Source, depth: usize) -> Result<usize> {
        let mut document = source.parse(self.budget)?;
        let mut ancestors = BTreeSet::new();
        for base in &document.extends.items {
            let position = self.find_or_add_base(base, &source, depth)?;
            ancestors.insert(position);
            ancestors.extend(&self.layers[position].ancestors);
        }

        let bases = ancestors.iter().map(|&position| &self.layers[position]);
        let bases = bases.map(|base| (base.name.as_str(), &base.document)).collect();
        let prefixes = prefixed::add_copies(&mut document, &source, &bases, self.budget)?;

        let name = Path::new(&source.name).file_stem().unwrap_or_default().display().to_string();
        let source = Rc::new(source);
        let yielded = IndexMap::new();
        self.layers.push(Layer { name, source, document, yielded, prefixes, ancestors });
        Ok(self.layers.len() - 1)
    }

    /// Returns the position of a pipeline that `heir` extends.
    fn find_or_add_base(&mut self, base: &str, heir: &Source, depth: usize) -> Result<usize> {
        let error = |problem: &str| heir.error(&["extends"], problem);
        if depth == MAX_DEPTH {
            return Err(error("these pipelines extend each other in a cycle"));
        }
        let name = heir.name_of_pipeline(base);
        if let Some(position) = self.layers.iter().position(|layer| layer.source.name == name) {
            return Ok(position);
        }
        if self.layers.len() >= MAX_LAYERS {
            return Err(error(&format!("this is past the limit of {MAX_LAYERS} extended files")));
        }
        let source = Source::open(&name, self.files);
        self.add(source.map_err(|cause| error(&format!("{cause:#}")))?, depth + 1)
    }
}
