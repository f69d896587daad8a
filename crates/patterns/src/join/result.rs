//! The description of a join's result: the left side's columns, and then the right side's.

use record::probe::Probed;
use record::{Description, Escaped, Kind, Names};

use super::kind::JoinType;
use crate::shared::sides::{PerSide, Side};

/// One column that a side gives to the result.
struct SideColumn {
    name: Vec<u8>,
    /// The type that it has of its own, if any.
    kind: Option<Kind>,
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
        types: columns.iter().map(|column| column.kind).collect(),
        escaped: Some(Escaped(columns.iter().map(|column| column.is_escaped).collect())),
        prints_header: prints_header(Side::Left) || prints_header(Side::Right),
        ..Description::of_parts()
    }
}

/// The number of fields that a side's rows have in the result.
pub fn width(side: &Probed) -> usize {
    if side.layout.format.is_delimited() { side.width.unwrap_or(1) } else { 1 }
}

fn columns_of(side: Side, probed: &Probed) -> Vec<SideColumn> {
    if !probed.layout.format.is_delimited() {
        // A row of JSON or of a log is one field of text, whatever types its values have.
        return vec![SideColumn { name: side.name().into(), kind: None, is_escaped: false }];
    }
    let rows = probed.whole_rows();
    let column = |place: usize| {
        let own_name = rows.columns.as_ref().and_then(|names| names.0.get(place)).cloned();
        SideColumn {
            name: own_name.unwrap_or_else(|| format!("{}_{}", side.name(), place + 1).into()),
            kind: rows.types.get(place).copied().flatten(),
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

#[cfg(test)]
mod tests {
    use record::probe::{Listed, probe};
    use record::{Format, Reading};

    use super::*;

    const LOG: &str = "::1 - - [15/Jan/2024:10:00:00 +0000] \"GET / HTTP/1.1\" 200 5 \"-\" \"-\"\n";

    fn probed(text: &str, table: Description) -> Probed {
        let file = Listed::read("in", text.as_bytes()).unwrap();
        probe(&[file], &Reading::of(table), &[]).unwrap()
    }

    fn typed(text: &str, types: &[Option<Kind>]) -> Probed {
        probed(text, Description { types: types.to_vec(), ..Description::default() })
    }

    #[test]
    fn each_column_keeps_its_type_in_its_new_place() {
        let number = Some(Kind::Number);
        let time = Some(Kind::Time(None));
        let left = typed("1\ta\tb\n", &[number]);
        let right = typed("1\t2024-01-15\n", &[None, time]);
        let result = describe(JoinType::Inner, PerSide { left: &left, right: &right });
        assert_eq!(result.types, [number, None, None, None, time]);
    }

    #[test]
    fn a_row_of_a_log_is_one_column_with_no_type() {
        let format = Some(Format::AccessLog);
        let left = probed(LOG, Description { format, ..Description::default() });
        let right = typed("1\n", &[Some(Kind::Number)]);
        let result = describe(JoinType::Inner, PerSide { left: &left, right: &right });
        assert_eq!(result.types, [None, Some(Kind::Number)]);
    }
}
