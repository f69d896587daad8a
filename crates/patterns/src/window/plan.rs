//! The plan of a window: it writes each row and then the added columns. Its parts follow each other.
//!
//! In a chain, later steps may need neither the order of the groups nor all of a row's columns. The
//! plan then spares the job that finds the cuts, and has the mappers drop the other columns.

use anyhow::Result;
use record::probe::{Probed, ResultColumn};
use record::{Column, Columns, Kind, Layout, Names};

use super::added::Function;
use super::flags::{Flags, Kept, Typed};
use super::reduce::Walk;
use super::rows::ItemBuilder;
use crate::shared::plan::{Forecast, Plan, Source, Uses};

pub fn plan(source: &Source, flags: &Flags) -> Result<Plan> {
    let mut input = source.probe(&flags.reading(), &flags.used_columns())?;
    let seen_types = seen_types(flags, &input);
    let typed = Typed::new(flags, &input.layout, &seen_types)?;
    input.warn_of_groups(flags.per());
    input.warn_of_order(&typed.by);
    input.names_all_columns |= flags.added().iter().any(|added| added.has_name());

    let later = Uses::of_result();
    let needs_order = later.order || later.is_everything();
    let added = added_columns(flags, &input);
    let selected =
        if needs_order { Vec::new() } else { columns_to_keep(flags, &input, &added, &later) };

    let result = if input.layout.has_fields() {
        let all = Vec::from_iter((0..input.width.unwrap_or(1)).map(Column::at));
        let kept = if selected.is_empty() { &all } else { &selected };
        input
            .result(&Vec::from_iter(kept.iter().map(|column| input.passed_on(column)).chain(added)))
    } else {
        added.iter().try_for_each(|column| input.layout.check_new_key("--add", &column.name))?;
        input.whole_rows()
    };

    let kept = kept_as(selected, flags, &input.layout);
    let mut own_flags = Vec::from_iter(match &kept {
        Kept::All => None,
        Kept::Columns(columns) => Some(format!("--select={}", Columns(columns.clone()))),
        Kept::Group => Some("--only-group".to_owned()),
    });
    own_flags
        .extend((!seen_types.is_empty()).then(|| format!("--seen-types={}", Columns(seen_types))));
    own_flags.extend((!needs_order).then(|| "--unordered".to_owned()));

    let mut plan = Plan::with_flags(&input, &own_flags, &result);
    plan.set("needs-cuts", needs_order);
    plan.set_adapting();
    if Forecast::is_wanted() {
        plan.forecast = forecast(flags, &input, &typed, &kept);
    }
    Ok(plan)
}

/// A delta and a session take numbers as well as times, so the first rows say which a column has.
fn seen_types(flags: &Flags, input: &Probed) -> Vec<Column> {
    let deltas = flags.added().iter().filter(|added| added.function == Function::Delta);
    let mut columns: Vec<&Column> = deltas.filter_map(|added| added.column.as_ref()).collect();
    let of_session = flags.by().first().filter(|_| flags.has_session());
    columns.extend(of_session);

    let with_seen_kind = |column: &Column| {
        let has_time_format = input.layout.values_of(column).notation.time_format.is_some();
        let is_sure_time =
            has_time_format && of_session.is_some_and(|first| first.reference == column.reference);
        let kind = if is_sure_time { Kind::Time(None) } else { input.sampled_kind(column)? };
        Some(Column { reference: column.reference.clone(), kind: Some(kind), descending: false })
    };
    columns.into_iter().filter(|column| column.kind.is_none()).filter_map(with_seen_kind).collect()
}

fn added_columns(flags: &Flags, input: &Probed) -> Vec<ResultColumn> {
    let mut columns = Vec::new();
    for added in flags.added() {
        let column = match &added.column {
            Some(column) if added.function.copies() => input.passed_on(column),
            _ => ResultColumn::computed("", Kind::Number),
        };
        columns.push(ResultColumn { name: added.name(&input.layout), ..column });
    }
    columns
}

/// The input's columns that later steps use, or none if rows must stay whole.
fn columns_to_keep(
    flags: &Flags,
    input: &Probed,
    added: &[ResultColumn],
    later: &Uses,
) -> Vec<Column> {
    // Rows that tie are ordered by all their bytes, so a function that can tell needs all of them.
    let can_tell = flags.added().iter().any(|added| added.function.depends_on_ties());
    let Some(Names(own)) = input.layout.all_names().filter(|_| !can_tell) else {
        return Vec::new();
    };

    let all = Names(own.iter().chain(added.iter().map(|column| &column.name)).cloned().collect());
    // Of two columns with one name, the second is called after its place, which must then stay.
    let Some(mut places) = later.pick(Some(&all)).filter(|_| all == all.distinct()) else {
        return Vec::new();
    };
    places.retain(|&place| place < own.len());
    if places.is_empty() {
        places.push(0);
    }
    places.into_iter().map(Column::at).collect()
}

/// The group's key can stand in for the `selected` columns if it has just their bytes.
fn kept_as(selected: Vec<Column>, flags: &Flags, layout: &Layout) -> Kept {
    let is_plain = |column: &Column| {
        layout.type_of(column, Kind::Text).kind == Kind::Text
            && layout.values_of(column).notation.null.is_empty()
    };
    let names =
        |columns: &[Column]| Vec::from_iter(columns.iter().map(|column| layout.name_of(column)));
    if selected.is_empty() {
        Kept::All
    } else if names(&selected) == names(flags.per()) && flags.per().iter().all(is_plain) {
        Kept::Group
    } else {
        Kept::Columns(selected)
    }
}

/// The sampled rows go through the window in the order in which they stand. Their values are then
/// not those of the result, but they have its form.
fn forecast(flags: &Flags, input: &Probed, typed: &Typed, kept: &Kept) -> Forecast {
    let sample = input.sample_made_by(|mut reader, add_line| {
        let mut emit = |pieces: [&[u8]; 2]| add_line(&pieces.concat());
        let mut builder = ItemBuilder::bind(flags, typed, kept, &mut reader)?;
        let mut walk = Walk::new(flags, kept, &reader.layout, usize::MAX);
        reader.each_batch(|layout, rows| {
            builder
                .of_rows(layout, rows)?
                .items
                .iter()
                .try_for_each(|item| walk.add(item, &mut emit))
        })?;
        walk.end_group(&mut emit)
    });
    Forecast::of_sample(input, sample)
}
