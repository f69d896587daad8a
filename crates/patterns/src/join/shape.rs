//! What follows for a plan from the columns that its join writes.

use anyhow::{Result, bail};
use record::probe::Probed;
use record::{Column, Description};

use super::flags::PlanFlags;
use super::kind::JoinType;
use super::picking::{NamedPick, Picker};
use super::result;
use super::splice::interleave;
use crate::shared::plan::{Printing, Uses};
use crate::shared::selected;
use crate::shared::sides::{PerSide, Side};

pub struct Shape {
    kind: JoinType,
    /// It is `None` if the join writes whole rows.
    picks: Option<Vec<NamedPick>>,
    /// So many of the result's first columns are known to later steps by their numbers.
    numbered: usize,
}

impl Shape {
    pub fn new(flags: &PlanFlags, sides: &mut PerSide<Probed>) -> Result<Shape> {
        let kind = flags.join.kind;
        if flags.join.selected().is_empty() {
            refuse_unknown_width(kind, sides)?;
        }
        let files = flags.listings.files()?;
        let mut picker = Picker::new(kind, &files, sides);
        let later = Uses::of_result();
        Ok(match flags.join.selected() {
            [] => Shape { kind, picks: picker.for_later_steps(&later)?, numbered: later.first() },
            selected => Shape { kind, picks: Some(picker.selected(selected)?), numbered: 0 },
        })
    }

    fn picks_of(&self, side: Side) -> impl Iterator<Item = &NamedPick> {
        self.picks.iter().flatten().filter(move |picked| picked.pick.side == side)
    }

    /// The columns that a side gives, unless it gives its whole rows.
    pub fn columns_of(&self, side: Side) -> Option<Vec<Column>> {
        let gives_whole_rows = self.picks.is_none() && self.kind.shows(side);
        let columns = self.picks_of(side).map(|picked| picked.pick.column.clone());
        (!gives_whole_rows).then(|| columns.collect())
    }

    /// The flags that tell the tasks of it.
    pub fn flags(&self, printing: &Printing) -> Vec<String> {
        let Some(picks) = &self.picks else { return Vec::new() };
        let picks: Vec<_> = picks.iter().map(|picked| picked.pick.to_string()).collect();
        let mut flags = vec![format!("--select={}", picks.join(","))];
        flags.extend(printing.keeps_json().then(|| "--as-json".to_owned()));
        flags
    }

    pub fn describe(&self, sides: &PerSide<Probed>, printing: &Printing) -> Description {
        let Some(picks) = &self.picks else { return result::describe(self.kind, sides) };
        let mut columns = Vec::new();
        for NamedPick { pick, name, .. } in picks {
            let column = selected::in_result(&sides[pick.side], &pick.column, printing);
            columns.push_mut(column).name = name.clone();
        }
        result::describe_selected(&columns, sides)
    }

    /// What the tasks use of one side.
    pub fn uses(&self, side: Side, probed: &Probed) -> Uses {
        let needs_all = self.picks.iter().flatten().any(|picked| picked.depends_on_others);
        if needs_all || self.numbered > 0 || self.columns_of(side).is_none() {
            return Uses::everything();
        }
        let mut bound = probed.bound_columns();
        for place in self.picks_of(side).filter_map(|picked| picked.place) {
            probed.add_to_bound(&mut bound, place);
        }
        Uses::bound(probed, bound)
    }

    /// Rows like those of the result, made of the first rows of each side whether they match or not.
    /// It is `None` where the result has the left rows as they are.
    pub fn sample(&self, sides: &PerSide<Probed>) -> Option<Vec<u8>> {
        let has_lines = Side::BOTH.into_iter().any(|side| !sides[side].layout.has_fields());
        let order: Vec<Side> = match &self.picks {
            Some(picks) => picks.iter().map(|picked| picked.pick.side).collect(),
            None if has_lines || !self.kind.shows(Side::Right) => return None,
            None => Side::BOTH.map(|side| vec![side; result::width(&sides[side])]).concat(),
        };
        let samples =
            PerSide::new(|side| sides[side].sample(&self.columns_of(side).unwrap_or_default()));
        let mut lines = Vec::new();
        for (left, right) in samples.left.rows().zip(samples.right.rows()) {
            interleave(&order, PerSide { left, right }, &mut lines);
        }
        Some(lines)
    }
}

/// Without its width, a side's fields cannot be told from those that stand under the other's names.
fn refuse_unknown_width(kind: JoinType, sides: &PerSide<Probed>) -> Result<()> {
    for side in Side::BOTH {
        let other_has_names = sides[side.other()].layout.names.is_some();
        if kind.shows(Side::Right) && other_has_names && result::has_unknown_width(&sides[side]) {
            let side = side.name();
            bail!(
                "the step before does not say which columns the {side} side has; name them with --{side}-columns"
            );
        }
    }
    Ok(())
}
