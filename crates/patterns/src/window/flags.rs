//! The flags of `mr-window`, which all of its roles take.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use expr::RecordFlags;
use record::{Column, Columns, FROM_A_PLAN, Kind, Layout, Reading};

use super::added::{Added, AddedList, Function};
use crate::shared::sample_sort::buckets::Buckets;
use crate::shared::sample_sort::sizing::Sizing;

const TIME: Kind = Kind::Time(None);

#[derive(clap::Args)]
pub struct Flags {
    /// The columns that make the groups [default: one group of all rows]
    #[arg(long, value_name = "COLS")]
    per: Option<Columns>,
    /// The columns that order a group's rows, such as time or price:num:desc
    #[arg(long, value_name = "COLS")]
    by: Option<Columns>,
    /// row-number, rank, dense-rank, session:GAP, or FUNCTION:COL with lag, lead, delta, cumsum,
    /// share or moving-avgN; NAME= before one names it
    #[arg(long, value_name = "LIST")]
    add: AddedList,
    /// What `mr-partition cuts` made of the role `sample`: a file, or a job's folder
    #[arg(long, value_name = "FILE")]
    pub cuts: Option<PathBuf>,
    /// Let the groups come in any order, so that several reducers need no cuts
    #[arg(long, conflicts_with = "cuts")]
    pub unordered: bool,
    #[command(flatten)]
    pub buckets: Buckets,
    #[command(flatten)]
    pub sizing: Sizing,
    /// The types that the first rows show for the columns of a delta or a session
    #[arg(long, value_name = "COLS", allow_hyphen_values = true, help_heading = FROM_A_PLAN)]
    pub seen_types: Option<Columns>,
    /// Keep only these of a row's own columns
    #[arg(long, value_name = "COLS", help_heading = FROM_A_PLAN)]
    select: Option<Columns>,
    /// Keep only the columns of --per, which then cross the shuffle once
    #[arg(long, conflicts_with = "select", help_heading = FROM_A_PLAN)]
    only_group: bool,
    #[command(flatten)]
    reading: RecordFlags,
}

impl Flags {
    pub fn per(&self) -> &[Column] {
        Columns::of(&self.per)
    }

    pub fn by(&self) -> &[Column] {
        Columns::of(&self.by)
    }

    pub fn added(&self) -> &[Added] {
        &self.add.0
    }

    pub fn kept(&self) -> Kept {
        match &self.select {
            Some(Columns(columns)) => Kept::Columns(columns.clone()),
            None if self.only_group => Kept::Group,
            None => Kept::All,
        }
    }

    pub fn has_session(&self) -> bool {
        self.added().iter().any(|added| matches!(added.function, Function::Session(_)))
    }

    pub fn used_columns(&self) -> Vec<Column> {
        let read = self.added().iter().filter_map(|added| added.column.as_ref());
        self.per().iter().chain(self.by()).chain(read).cloned().collect()
    }

    /// How the input is read, given that its rows will get further columns.
    pub fn reading(&self) -> Reading {
        Reading { gains_columns: true, ..Reading::clone(&self.reading) }
    }
}

/// What the result has of each row of the input.
pub enum Kept {
    All,
    Columns(Vec<Column>),
    /// It has the columns of `--per`, which are plain text.
    Group,
}

/// The columns that a window reads, each with the type in which it does so.
pub struct TypedColumns {
    pub by: Vec<Column>,
    /// For each item of `--add`, its column if it has one. One that is only copied keeps its bytes,
    /// and so gets no type.
    pub values: Vec<Option<Column>>,
}

impl TypedColumns {
    /// `seen_types` is as the flag of that name.
    pub fn new(flags: &Flags, layout: &Layout, seen_types: &[Column]) -> Result<TypedColumns> {
        let seen = |column: &Column| {
            seen_types.iter().find(|seen| seen.reference == column.reference)?.kind
        };
        let with_kind = |column: &Column, default: Kind| {
            let kind = Some(layout.type_of(column, default).kind);
            Column { kind, ..layout.settled(column).into_owned() }
        };

        let mut by = flags.by().to_vec();
        if flags.has_session() {
            ensure!(!by.is_empty(), "a session needs --by, with the column of times first");
            let has_time_format = layout.values_of(&by[0]).notation.time_format.is_some();
            let kind = if has_time_format { None } else { seen(&by[0]) };
            by[0] = with_kind(&by[0], kind.unwrap_or(TIME));
            ensure!(
                by[0].kind != Some(Kind::Text),
                "a session needs times, but the first column of --by is typed as text"
            );
        }

        let mut values = Vec::new();
        for Added { function, column, .. } in flags.added() {
            values.push(match column {
                Some(column) if *function == Function::Delta => {
                    let is_it_as_time = |other: &Column| {
                        other.reference == column.reference && other.kind == Some(TIME)
                    };
                    let kind = if flags.by().iter().any(is_it_as_time) {
                        Some(TIME)
                    } else {
                        seen(column)
                    };
                    let typed = with_kind(column, kind.unwrap_or(Kind::Number));
                    ensure!(
                        typed.kind != Some(Kind::Text),
                        "delta takes numbers or times, but its column is typed as text"
                    );
                    Some(typed)
                }
                Some(column) if !function.copies() => {
                    let typed = with_kind(column, Kind::Number);
                    layout.check_kind(column, Kind::Number)?;
                    ensure!(
                        typed.kind == Some(Kind::Number),
                        "{function} takes numbers, but its column is typed otherwise"
                    );
                    Some(typed)
                }
                copied => copied.clone(),
            });
        }
        Ok(TypedColumns { by, values })
    }

    /// Whether the item at this index is a delta of the first column of `--by`, in the same type. Its
    /// values are then in each row's order already.
    pub fn is_delta_of_order(&self, flags: &Flags, layout: &Layout, index: usize) -> bool {
        let Some((column, first)) = self.values[index].as_ref().zip(self.by.first()) else {
            return false;
        };
        flags.added()[index].function == Function::Delta
            && column.reference == first.reference
            && column.kind == Some(layout.type_of(first, Kind::Text).kind)
    }

    /// As the tasks have them.
    pub fn of_task(flags: &Flags, layout: &Layout) -> Result<TypedColumns> {
        TypedColumns::new(flags, layout, Columns::of(&flags.seen_types))
    }
}
