//! The plan of a window: it writes each row and then the added columns. Its parts follow each other.
//!
//! In a chain, later steps may need neither the order of the groups nor all of a row's columns. The
//! plan then spares the job that finds the cuts, and has the mappers drop the other columns.

use anyhow::{Error, Result, ensure};
use protocol::report::note;
use protocol::steps::Destination;
use protocol::text::excerpt;
use record::probe::{Listed, Probed, ResultColumn, has_column};
use record::{Column, Columns, Description, Kind, Layout, Names};

use super::added::{Added, Function};
use super::flags::{Flags, Kept, TypedColumns};
use super::reduce::Walk;
use super::rows::ItemBuilder;
use crate::shared::memory;
use crate::shared::plan::{Forecast, Plan, Source, Uses};
use crate::shared::sample_sort::sizing::Sizing;

pub fn plan(source: &Source, flags: &Flags) -> Result<Plan> {
    let files = source.listed()?;
    let probed = source.probe_listed(&files, &flags.reading(), &flags.used_columns());
    let mut input = probed.map_err(|error| with_advice(error, flags))?;
    let seen_types = seen_types(flags, &input);
    let typed = TypedColumns::new(flags, &input.layout, &seen_types)?;
    input.warn_of_groups(flags.per());
    input.warn_of_order(&typed.by);
    if flags.has_session() && typed.by[0].kind == Some(Kind::Number) {
        input.warn_of_seconds(&typed.by[0]);
    }
    warn_of_no_order(flags);
    check_names(flags, &files, &input.layout)?;

    let later = Uses::of_result();
    let needs_order = later.order || later.is_everything();
    let added = added_columns(flags, &input);
    let selected = if needs_order { None } else { columns_to_keep(flags, &input, &added, &later) };
    let is_stored = Destination::of_process() == Destination::Folder;
    input.names_all_columns |= is_stored && flags.added().iter().any(|added| added.name.is_some());
    let result = describe(&input, selected.as_deref(), added);
    let kept = match selected {
        None => Kept::All,
        Some(columns) if are_the_group(&columns, flags, &input.layout) => Kept::Group,
        Some(columns) => Kept::Columns(columns),
    };

    let mut own_flags = Vec::from_iter(match &kept {
        Kept::All => numbers_as_names(&input, &result).map(|names| format!("--columns={names}")),
        Kept::Columns(columns) => Some(format!("--select={}", Columns(columns.clone()))),
        Kept::Group => Some("--only-group".to_owned()),
    });
    own_flags
        .extend((!seen_types.is_empty()).then(|| format!("--seen-types={}", Columns(seen_types))));
    own_flags.extend((!needs_order).then(|| "--unordered".to_owned()));
    own_flags.extend(Sizing::of_input(&input, memory::for_data()?).flags());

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
    if flags.has_session() {
        columns.extend(flags.by().first());
    }

    let with_seen_kind = |column: &Column| {
        let kind = input.sampled_kind(column)?;
        Some(Column { reference: column.reference.clone(), kind: Some(kind), descending: false })
    };
    columns.into_iter().filter(|column| column.kind.is_none()).filter_map(with_seen_kind).collect()
}

/// The likeliest first mistake is a condition on a column that is yet to be added.
fn with_advice(error: Error, flags: &Flags) -> Error {
    let message = error.to_string();
    let mut names = flags.added().iter().filter_map(|added| added.name.as_ref());
    if names.any(|name| message.contains(&format!("column {}", excerpt(name)))) {
        error.context(
            "the columns of --add exist only after the window, as in `--then filter --where ...`",
        )
    } else {
        error
    }
}

/// Any order will do to number the rows of each group, as when all but one of them are to go.
fn warn_of_no_order(flags: &Flags) {
    let needs_order = |added: &Added| match added.function {
        Function::Share => false,
        Function::RowNumber => flags.per().is_empty(),
        _ => true,
    };
    if flags.by().is_empty() && flags.added().iter().any(needs_order) {
        note(
            "warning: without --by, rows are in the order of their bytes, and not in that of the input",
        );
    }
}

/// Of two columns with one name, a later step would take the wrong one, and a key would be lost.
fn check_names(flags: &Flags, files: &[Listed], layout: &Layout) -> Result<()> {
    let mut taken = layout.all_names().unwrap_or_default();
    for added in flags.added() {
        let name = added.name(layout);
        layout.check_new_key("--add", &name)?;
        let key = Column::named(&String::from_utf8_lossy(&name));
        let is_key = layout.format.is_keyed() && has_column(files, &layout.flags, &key);
        ensure!(
            !is_key && !taken.0.contains(&name),
            "--add: the rows have a column {} already; put another NAME= before {}",
            excerpt(&name),
            added.function
        );
        taken.0.push(name);
    }
    Ok(())
}

fn describe(input: &Probed, selected: Option<&[Column]>, added: Vec<ResultColumn>) -> Description {
    if !input.layout.has_fields() {
        return input.whole_rows();
    }
    let all = Vec::from_iter((0..input.width.unwrap_or(1)).map(Column::at));
    let own = selected.unwrap_or(&all).iter().map(|column| input.passed_on(column));
    input.result(&Vec::from_iter(own.chain(added)))
}

/// Names for an input that has none, if the result has some. The tasks then give every row the same
/// width, so that an added column stands under its name.
fn numbers_as_names(input: &Probed, result: &Description) -> Option<Names> {
    let Names(names) = result.columns.as_ref()?;
    let own_count = input.width? - input.layout.added_count();
    input.layout.names.is_none().then(|| Names(names[..own_count].to_vec()))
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

/// The input's columns that later steps use, or `None` if rows must stay whole.
fn columns_to_keep(
    flags: &Flags,
    input: &Probed,
    added: &[ResultColumn],
    later: &Uses,
) -> Option<Vec<Column>> {
    let Names(own) = input.layout.all_names()?;
    let all = Names(own.iter().chain(added.iter().map(|column| &column.name)).cloned().collect());
    // Of two columns with one name, the second is called after its place, which must then stay.
    if all != all.distinct() {
        return None;
    }
    let places = later.pick(Some(&all))?.into_iter().filter(|&place| place < own.len());
    let mut columns: Vec<Column> = places.map(Column::at).collect();

    // Rows that tie are ordered by all their bytes. If a function's values depend on that order, no
    // byte may be dropped, unless neither it nor a later step could tell those rows apart.
    let are_alike = columns.is_empty() || are_the_group(&columns, flags, &input.layout);
    let is_unharmed = |added: &Added| {
        !added.function.depends_on_ties() || (are_alike && reads_only_order(added, flags))
    };
    if !flags.added().iter().all(is_unharmed) {
        return None;
    }

    // A row needs a field, and those of the group cost nothing.
    if columns.is_empty() {
        let is_free = !flags.per().is_empty() && are_the_group(flags.per(), flags, &input.layout);
        columns = if is_free { flags.per().to_vec() } else { vec![Column::at(0)] };
    }
    Some(columns)
}

/// Whether rows that tie are sure to give the function the same value to work on.
fn reads_only_order(added: &Added, flags: &Flags) -> bool {
    let Some(column) = &added.column else { return true };
    let is_it = |by: &Column| {
        by.reference == column.reference && !matches!(by.kind, Some(Kind::Time(Some(_))))
    };
    !added.function.copies() && flags.by().iter().any(is_it)
}

/// Whether the group's key has just the bytes of these columns, and so can stand in for them.
fn are_the_group(columns: &[Column], flags: &Flags, layout: &Layout) -> bool {
    let is_plain = |column: &Column| {
        layout.type_of(column, Kind::Text).kind == Kind::Text
            && layout.values_of(column).notation.null.is_empty()
    };
    let names =
        |columns: &[Column]| Vec::from_iter(columns.iter().map(|column| layout.name_of(column)));
    names(columns) == names(flags.per()) && flags.per().iter().all(is_plain)
}

/// The sampled rows go through the window in the order in which they stand. Their values are then
/// not those of the result, but they have its form.
fn forecast(flags: &Flags, input: &Probed, typed: &TypedColumns, kept: &Kept) -> Forecast {
    let sample = input.sample_made_by(|mut reader, add_line| {
        let mut emit = |pieces: [&[u8]; 2]| add_line(&pieces.concat());
        let mut builder = ItemBuilder::bind(flags, typed, kept, &mut reader)?;
        let mut walk = Walk::new(flags, typed, kept, &reader.layout, usize::MAX);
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
