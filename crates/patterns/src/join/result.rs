//! The description of a join's result: the left side's columns, and then the right side's.

use record::probe::Probed;
use record::{Description, Escaped, Names, Run, Values};

use super::kind::JoinType;
use crate::shared::sides::{PerSide, Side};

/// One column that a side gives to the result.
struct SideColumn {
    name: Vec<u8>,
    values: Values,
    is_escaped: bool,
}

pub fn describe(kind: JoinType, sides: PerSide<&Probed>) -> Description {
    if !kind.shows(Side::Right) {
        return sides.left.whole_rows();
    }
    let mut columns = columns_of(Side::Left, sides.left);
    let mut right_columns = columns_of(Side::Right, sides.right);
    rename_clashes(&columns, &mut right_columns);
    columns.extend(right_columns);

    let has_names = |side: Side| sides[side].whole_rows().columns.is_some();
    let prints_header = |side: Side| sides[side].description().prints_header;
    let names = Names(columns.iter().map(|column| column.name.clone()).collect());
    Description {
        columns: if has_names(Side::Left) || has_names(Side::Right) { Some(names) } else { None },
        values: Run::all(columns.iter().map(|column| column.values.clone())),
        decoded: Side::BOTH.into_iter().any(|side| sides[side].description().gives_utf8()),
        escaped: Some(Escaped(columns.iter().map(|column| column.is_escaped).collect())),
        prints_header: prints_header(Side::Left) || prints_header(Side::Right),
        ..Description::of_parts()
    }
}

/// The number of fields that a side's rows have in the result.
pub fn width(side: &Probed) -> usize {
    if side.layout.has_fields() { side.width.unwrap_or(1) } else { 1 }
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
fn rename_clashes(left: &[SideColumn], right: &mut [SideColumn]) {
    let is_on_left = |name: &[u8]| left.iter().any(|column| column.name == name);
    let right_names: Vec<Vec<u8>> = right.iter().map(|column| column.name.clone()).collect();
    for SideColumn { name, .. } in right {
        if is_on_left(name) {
            while is_on_left(name) || right_names.contains(name) {
                name.extend_from_slice(b"_right");
            }
        }
    }
}
