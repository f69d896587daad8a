//! Settles which columns a join writes: those of `--select`, or those that later steps use.

use anyhow::{Result, bail, ensure};
use protocol::text::excerpt;
use record::probe::{Listed, Probed, has_column};
use record::{Column, Names, Reference};

use super::kind::JoinType;
use super::result::rename_clashes;
use super::selection::Pick;
use crate::shared::plan::{Uses, is_for_step};
use crate::shared::selected::split_name;
use crate::shared::sides::{PerSide, Side};

/// A column of the result.
#[derive(Clone)]
pub struct NamedPick {
    pub pick: Pick,
    pub name: Vec<u8>,
    /// Its place among its side's columns, if the user has not named it there.
    pub place: Option<usize>,
    /// Whether its name or its number depends on other columns, so that none may be dropped early.
    pub depends_on_others: bool,
}

/// The columns of `--select` that name their side, and which a probe must therefore find there.
pub fn named_for(side: Side, selected: &[Column]) -> Result<Vec<Column>> {
    let mut columns = Vec::new();
    for written in selected {
        let (_, column) = split_name(written)?;
        columns
            .extend(Pick::parse(&column)?.filter(|pick| pick.side == side).map(|pick| pick.column));
    }
    Ok(columns)
}

pub struct Picker<'a> {
    kind: JoinType,
    files: &'a PerSide<Vec<Listed>>,
    sides: &'a mut PerSide<Probed>,
    /// Each column of both sides under its name in the result. A side with keys has none here.
    all: Vec<NamedPick>,
}

impl<'a> Picker<'a> {
    pub fn new(
        kind: JoinType,
        files: &'a PerSide<Vec<Listed>>,
        sides: &'a mut PerSide<Probed>,
    ) -> Self {
        let own =
            PerSide::new(
                |side| if kind.shows(side) { names_of(side, &sides[side]) } else { Vec::new() },
            );
        let mut names = own.clone();
        rename_clashes(&own.left, &mut names.right);
        let mut all = Vec::new();
        for side in Side::BOTH {
            for (place, name) in names[side].iter().enumerate() {
                all.push(NamedPick {
                    pick: Pick { side, column: Column::at(place) },
                    name: name.clone(),
                    place: Some(place),
                    depends_on_others: *name != own[side][place],
                });
            }
        }
        Picker { kind, files, sides, all }
    }

    fn names(&self) -> Names {
        Names(self.all.iter().map(|column| column.name.clone()).collect())
    }

    fn keyed_sides(&self) -> impl Iterator<Item = Side> + use<'_> {
        let has_keys =
            |side: &Side| self.kind.shows(*side) && self.sides[*side].layout.format.is_keyed();
        Side::BOTH.into_iter().filter(has_keys)
    }

    /// What a join with no `--select` gives a later step, unless that is its whole rows.
    ///
    /// The line of a log is then its columns, so that the step can name them.
    pub fn for_later_steps(&self, later: &Uses) -> Option<Vec<NamedPick>> {
        let shown = || Side::BOTH.into_iter().filter(|&side| self.kind.shows(side));
        let has_lines = shown().any(|side| !self.sides[side].layout.has_fields());
        let has_names = shown().any(|side| self.sides[side].layout.names.is_some());
        if !is_for_step() || !has_names || self.keyed_sides().next().is_some() {
            return None;
        }
        match later.pick(Some(&self.names())) {
            // A semi-join or an anti-join only filters, so its lines stay lines.
            _ if has_lines && !self.kind.shows(Side::Right) => None,
            Some(places) => Some(places.into_iter().map(|place| self.all[place].clone()).collect()),
            None => has_lines.then(|| self.all.clone()),
        }
    }

    /// The columns of `--select`.
    pub fn selected(&mut self, selected: &[Column]) -> Result<Vec<NamedPick>> {
        let mut picks: Vec<NamedPick> = Vec::new();
        for written in selected {
            let is_a_name = written.name().is_some_and(|name| self.names().has(name));
            let (name, column) =
                if is_a_name { (None, written.clone()) } else { split_name(written)? };
            let mut picked = self.find(&column)?;
            if let Some(name) = name {
                picked.name = name.into();
            } else if picked.pick.side == Side::Right
                && picks.iter().any(|earlier| earlier.name == picked.name)
            {
                picked.name.extend_from_slice(b"_right");
            }
            picks.push(picked);
        }
        Ok(picks)
    }

    fn find(&mut self, column: &Column) -> Result<NamedPick> {
        if let Some(pick) = Pick::parse(column)? {
            ensure!(
                self.kind.shows(pick.side),
                "--select {pick}: the result of --type {} has only the left side's columns",
                self.kind.name()
            );
            return Ok(self.of_side(pick));
        }
        if let Some(side) = self.side_with_key(column) {
            self.sides[side].add_used(&self.files[side], column)?;
            return Ok(self.of_side(Pick { side, column: column.clone() }));
        }
        let mut found = self.all[self.place_of(column)?].clone();
        found.pick.column.kind = column.kind;
        found.depends_on_others |= column.name().is_none();
        Ok(found)
    }

    fn of_side(&self, pick: Pick) -> NamedPick {
        let name = self.sides[pick.side].layout.name_of(&pick.column);
        NamedPick { pick, name, place: None, depends_on_others: false }
    }

    /// The side of JSON or logfmt that is meant, if any is. As with two headers, the left one wins.
    fn side_with_key(&self, column: &Column) -> Option<Side> {
        let name = column.name()?;
        let has_it =
            |side: &Side| has_column(&self.files[*side], &self.sides[*side].layout.flags, column);
        let seen = self.keyed_sides().find(has_it);
        if self.names().has(name) {
            return seen.filter(|side| *side == Side::Left);
        }
        // A key may come only late, and the check of the key says so. But a slip is likelier.
        let is_slip = self.names().nearest(name).is_some();
        seen.or_else(|| if is_slip { None } else { self.keyed_sides().next() })
    }

    fn place_of(&self, column: &Column) -> Result<usize> {
        let count = self.all.len();
        let place = match &column.reference {
            Reference::Name { name, .. } => return self.names().find(name),
            Reference::Index(index) => *index,
            Reference::Last => count.saturating_sub(1),
        };
        if let Some(side) = self.keyed_sides().next() {
            bail!(
                "the {} side has keys, so the result has no column {}; write a name, or left.COL or right.COL",
                side.name(),
                excerpt(column.reference.to_string())
            );
        }
        ensure!(
            place < count,
            "there is no column {}; the columns are {}",
            place + 1,
            self.names().listed()
        );
        Ok(place)
    }
}

/// The names of a side's columns, which for a table with no header are such as `left_1`.
fn names_of(side: Side, probed: &Probed) -> Vec<Vec<u8>> {
    if let Some(Names(names)) = probed.layout.all_names() {
        return names;
    }
    let width = if probed.layout.format.is_keyed() { 0 } else { probed.width.unwrap_or(1) };
    (1..=width).map(|number| format!("{}_{number}", side.name()).into()).collect()
}
