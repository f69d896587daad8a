//! The description of a join's result: the left side's columns, and then the right side's.

use record::probe::{Probed, ResultColumn};
use record::{Description, Escape, Escaped, Names, Run, Values};

use super::kind::JoinType;
use crate::shared::sides::{PerSide, Side};

/// One column that a side gives to the result.
#[derive(Clone)]
struct SideColumn {
    name: Vec<u8>,
    values: Values,
    is_escaped: bool,
}

/// That of a join that gives whole rows.
pub fn describe(kind: JoinType, sides: &PerSide<Probed>) -> Description {
    if !kind.shows(Side::Right) {
        return sides.left.whole_rows();
    }
    let columns = PerSide::new(|side| columns_of(side, &sides[side]));
    let mut names: PerSide<Vec<_>> =
        PerSide::new(|side| columns[side].iter().map(|column| column.name.clone()).collect());
    rename_clashes(&names.left, &mut names.right);

    let has_names = Side::BOTH.into_iter().any(|side| sides[side].whole_rows().columns.is_some());
    let names = has_names.then(|| Names([names.left, names.right].concat()));
    with_columns(&[columns.left, columns.right].concat(), names, sides)
}

/// That of a join that gives these columns.
pub fn describe_selected(columns: &[ResultColumn], sides: &PerSide<Probed>) -> Description {
    let side_column = |column: &ResultColumn| SideColumn {
        name: column.name.clone(),
        values: column.values.clone(),
        is_escaped: column.typed.escape == Escape::All,
    };
    let names = Names(columns.iter().map(|column| column.name.clone()).collect()).distinct();
    with_columns(&columns.iter().map(side_column).collect::<Vec<_>>(), Some(names), sides)
}

fn with_columns(
    columns: &[SideColumn],
    names: Option<Names>,
    sides: &PerSide<Probed>,
) -> Description {
    let tables = Side::BOTH.map(|side| sides[side].description());
    Description {
        columns: names,
        values: Run::all(columns.iter().map(|column| column.values.clone())),
        decoded: tables.iter().any(|table| table.gives_utf8()),
        escaped: Some(Escaped(columns.iter().map(|column| column.is_escaped).collect())),
        prints_header: tables.iter().any(|table| table.prints_header),
        ..Description::of_parts()
    }
}

/// The number of fields that a side's rows have in the result.
pub fn width(side: &Probed) -> usize {
    if side.layout.has_fields() { side.width.unwrap_or(1) } else { 1 }
}

/// Whether a side is the result of a step that has not said what its rows look like.
pub fn has_unknown_width(side: &Probed) -> bool {
    side.is_coming && side.bytes > 0 && side.layout.has_fields() && side.width.is_none()
}

fn columns_of(side: Side, probed: &Probed) -> Vec<SideColumn> {
    if !probed.layout.has_fields() {
        // A row of JSON or of a log is one field of text, whatever types its values have.
        return vec![SideColumn {
            name: side.name().into(),
            values: Values::default(),
            is_escaped: false,
        }];
    }
    let rows = probed.whole_rows();
    let column = |place: usize| {
        let own_name = rows.columns.as_ref().and_then(|names| names.0.get(place)).cloned();
        SideColumn {
            name: own_name.unwrap_or_else(|| format!("{}_{}", side.name(), place + 1).into()),
            values: rows.values_at(Some(place)),
            is_escaped: rows.is_escaped(place),
        }
    };
    (0..width(probed)).map(column).collect()
}

/// Renames each right column whose name the left side has too. It gets `_right`, as many times as
/// it takes to reach a name that neither side had.
pub fn rename_clashes(left: &[Vec<u8>], right: &mut [Vec<u8>]) {
    let right_names = right.to_vec();
    for name in right.iter_mut().filter(|name| left.contains(name)) {
        while left.contains(name) || right_names.contains(name) {
            name.extend_from_slice(b"_right");
        }
    }
}
