//! What later steps of a chain use of a result, in the words that plans exchange.
//!
//! ```text
//! *            all of each row
//! name:NAME    the column of this name, percent-encoded
//! first:N      the first N columns, in their places
//! order        the order of the rows
//! ```

use std::{env, fs};

use protocol::steps::{Destination, EVERYTHING, USES_VARIABLE};
use record::probe::Probed;
use record::{BoundColumns, Column, Names};

const ORDER: &str = "order";

#[derive(Clone, Default)]
pub struct Uses {
    is_everything: bool,
    names: Vec<Vec<u8>>,
    first: usize,
    pub order: bool,
}

impl Uses {
    pub fn everything() -> Uses {
        Uses { is_everything: true, ..Uses::default() }
    }

    /// What this plan has been told of its own result. Rows that are printed have an order.
    pub fn of_result() -> Uses {
        let told = env::var_os(USES_VARIABLE).and_then(|path| fs::read_to_string(path).ok());
        let order = Destination::of_process() == Destination::Stdout;
        let mut uses = Uses { order, ..Uses::default() };
        for word in told.as_deref().unwrap_or(EVERYTHING).lines() {
            match word.split_once(':') {
                Some(("name", name)) => {
                    uses.names.extend(name.parse::<Names>().unwrap_or_default().0)
                }
                Some(("first", count)) if let Ok(count) = count.parse() => {
                    uses.first = uses.first.max(count);
                }
                None if word == ORDER => uses.order = true,
                _ => uses.is_everything = true,
            }
        }
        uses
    }

    /// Those of a pattern that reads only the columns which its probe has checked.
    pub fn columns_of(input: &Probed) -> Uses {
        Uses::bound(input, input.bound_columns())
    }

    /// The same, for a pattern that reads whole rows if it is given no `key`.
    pub fn key_of(input: &Probed, key: &[Column]) -> Uses {
        if key.is_empty() { Uses::everything() } else { Uses::columns_of(input) }
    }

    pub fn bound(input: &Probed, bound: BoundColumns) -> Uses {
        let layout = &input.layout;
        // A row that is too short must get as far as the step that may skip it. And the only type
        // that a format gives is that of a log's time, which a key would lose along with the line.
        let may_skip_rows = layout.flags.max_bad > 0;
        let has_implied_type = bound
            .named
            .iter()
            .copied()
            .chain(0..bound.numbered)
            .any(|index| layout.kind_by_format(&Column::at(index)).is_some());
        if bound.needs_all || may_skip_rows || has_implied_type || layout.format.is_keyed() {
            return Uses::everything();
        }
        let known = layout.names.as_ref().map_or(&[][..], |names| &names.0);
        let names = bound.named.iter().filter_map(|&index| known.get(index).cloned()).collect();
        Uses { names, first: bound.numbered, ..Uses::default() }
    }

    /// The places of the columns to keep among those with these `names`, or `None` to keep all.
    /// A row needs a field to be a row, so at least one is kept.
    pub fn pick(&self, names: Option<&Names>) -> Option<Vec<usize>> {
        if self.is_everything {
            return None;
        }
        let Some(Names(names)) = names else { return Some((0..self.first.max(1)).collect()) };
        let is_used = |&place: &usize| place < self.first || self.names.contains(&names[place]);
        let mut places: Vec<usize> = (0..names.len()).filter(is_used).collect();
        if places.is_empty() {
            places.push(0);
        }
        (places.len() < names.len() && self.first <= names.len()).then_some(places)
    }

    pub fn is_everything(&self) -> bool {
        self.is_everything
    }

    /// So many of the first columns must keep their places.
    pub fn first(&self) -> usize {
        self.first
    }

    pub fn words(&self) -> Vec<String> {
        let named = self.names.iter().map(|name| format!("name:{}", Names(vec![name.clone()])));
        let mut words: Vec<String> = named.collect();
        words.extend((self.first > 0).then(|| format!("first:{}", self.first)));
        words.extend(self.is_everything.then(|| EVERYTHING.to_owned()));
        words.extend(self.order.then(|| ORDER.to_owned()));
        words
    }
}
