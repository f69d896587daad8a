//! A key that is read from both sides, so that equal values give equal bytes.

use std::mem::discriminant;
use std::str::FromStr;

use anyhow::{Result, ensure};
use record::{Column, Columns, Kind, Layout, split_list};

use super::readings::Readings;
use super::side::{PerSide, Side};

const FORM: &str = "write COLS, or COLS=COLS with as many columns on each side";

/// The columns of a key, each with its partner on the other side. It is written `a,b` if both
/// sides have the same names, and else `a,b=c,d` or `a=c,b=d`.
#[derive(Clone, Default)]
pub struct PairedColumns(Vec<PerSide<Column>>);

impl FromStr for PairedColumns {
    type Err = String;

    fn from_str(text: &str) -> Result<PairedColumns, String> {
        let is_list_of_pairs = split_list(text, '=').count() > 2;
        let equations = if is_list_of_pairs { split_list(text, ',').collect() } else { vec![text] };
        let mut pairs = Vec::new();
        for equation in equations {
            let lists: Vec<Columns> =
                split_list(equation, '=').map(str::parse).collect::<Result<_, _>>()?;
            let (left, right) = match &lists[..] {
                [both] => (both, both),
                [left, right] if left.0.len() == right.0.len() => (left, right),
                _ => return Err(FORM.to_owned()),
            };
            for (left, right) in left.0.iter().zip(&right.0) {
                pairs.push(PerSide { left: left.clone(), right: right.clone() });
            }
        }
        Ok(PairedColumns(pairs))
    }
}

impl PairedColumns {
    /// The columns of one side. A type or an order that either side gives a column holds for both.
    /// `flag` is the one that named the columns, for a message.
    pub fn of(&self, side: Side, readings: &Readings, flag: &str) -> Result<Vec<Column>> {
        let layouts = PerSide::try_new(|side| Layout::new(&readings[side], &[]))?;
        let unified = |pair: &PerSide<Column>| {
            let PerSide { left, right } = pair;
            if let Some((left_kind, right_kind)) = left.kind.zip(right.kind) {
                // Two times may have different buckets, so only the variants must agree.
                ensure!(
                    discriminant(&left_kind) == discriminant(&right_kind),
                    "{flag} compares {left} with {right}; give both the same type"
                );
            }
            let implied = implied_kind(pair, &layouts);
            let kind = pair[side].kind.or(pair[side.other()].kind).unwrap_or(implied);
            let descending = left.descending || right.descending;
            Ok(Column { kind: Some(kind), descending, ..pair[side].clone() })
        };
        self.0.iter().map(unified).collect()
    }
}

/// The type of two columns that have no suffix. One that a format gives either of them holds for
/// both, as that of a log's time does. One that a folder has stored holds only if the other side
/// has it too, since that side may have any text.
fn implied_kind(pair: &PerSide<Column>, layouts: &PerSide<Layout>) -> Kind {
    let by_format =
        Side::BOTH.into_iter().find_map(|side| layouts[side].kind_by_format(&pair[side]));
    let stored = PerSide::new(|side| layouts[side].values_of(&pair[side]).kind);
    by_format.or(stored.left.filter(|_| stored.left == stored.right)).unwrap_or(Kind::Text)
}
