//! The plan of a filter: it writes the selected columns, or whole rows.
//!
//! `NAME=COL` in `--select` names a column of the result. A mapper writes no names, so the plan
//! takes them off, and hands the mappers the columns alone. In a chain, the plan also selects by
//! itself the columns that later steps use.

use anyhow::Result;
use protocol::sharing::Sharing;
use record::probe::{Listed, Probed, has_column};
use record::{Column, Columns, Description, Reading};

use super::flags::PlanFlags;
use crate::shared::plan::{Forecast, Plan, Source, Uses, is_extended, is_for_step};
use crate::shared::selected;

pub fn plan(source: &Source, PlanFlags { can_merge, filter: flags }: &PlanFlags) -> Result<Plan> {
    let files = source.listed()?;
    let mut items = Vec::new();
    for column in flags.selected() {
        items.push(Selected::new(column, &files, &flags.reading)?);
    }
    let selected: Vec<_> = items.iter().map(|item| item.column.clone()).collect();
    let input = source.probe_listed(&files, &flags.reading, &[flags.key(), &selected].concat())?;
    input.warn_of_matches(flags.key());

    let later = Uses::of_result();
    let mut bound = input.bound_columns();
    if items.is_empty()
        && let Some(places) = places_to_keep(&input, &later)
    {
        places.iter().for_each(|&place| input.add_to_bound(&mut bound, place));
        bound.numbered = bound.numbered.max(later.first());
        items.extend(
            places.into_iter().map(|place| Selected { column: Column::at(place), name: None }),
        );
    }
    let tests_whole_rows = flags.key().is_empty() && flags.has_set();
    let mut uses = if items.is_empty() || tests_whole_rows {
        Uses::everything()
    } else {
        Uses::bound(&input, bound)
    };

    let mut result = describe(&input, &items, source);
    // Printing merges parts that are each sorted, so their rows need not come in one order. A later
    // step may do so too. Either merge is serial, where the local engine shares the work of one
    // reducer among all cores.
    let prefers_merge = Sharing::if_possible()?.is_none();
    let keeps_parts =
        prefers_merge && items.is_empty() && input.layout.keeps_lines() && flags.limit.is_none();
    if keeps_parts && !(is_for_step() && later.order) {
        result.order = input.order.clone();
    }
    let needs_order = flags.limit.is_some() || (later.order && result.order.is_none());
    // If this step merges the parts itself, the one before need not go through a single reducer.
    let may_merge = *can_merge && prefers_merge && needs_order && !is_extended();
    let merged = if may_merge { input.order_of_own_columns() } else { None };
    if merged.is_some() {
        uses = Uses::everything();
    }
    uses.order = needs_order && merged.is_none();

    let columns: Vec<_> = items.into_iter().map(|item| item.column).collect();
    let mut own_flags = Vec::new();
    if !columns.is_empty() {
        own_flags.push(format!("--select={}", Columns(columns.clone())));
        own_flags.extend(source.printing().keeps_json().then(|| "--as-json".to_owned()));
    }
    let mut plan = Plan::with_flags(&input, &own_flags, &result).using(uses);
    plan.set("merges", merged.is_some());
    plan.set_all("order", merged.filter(|order| !order.0.is_empty()));
    plan.set_adapting();
    if Forecast::is_wanted() && !columns.is_empty() {
        plan.forecast = Forecast::of_rows(&input, &columns);
    }
    Ok(plan.with_most_rows(flags.limit.unwrap_or(u64::MAX)))
}

/// The places of the columns that later steps use, if they can do without the others. The keys of
/// JSON and logfmt have no places, so those rows stay whole.
fn places_to_keep(input: &Probed, later: &Uses) -> Option<Vec<usize>> {
    let names = input.layout.all_names();
    let has_places =
        names.is_some() || (input.layout.format.is_delimited() && !input.layout.has_derived());
    if has_places { later.pick(names.as_ref()) } else { None }
}

fn describe(input: &Probed, items: &[Selected], source: &Source) -> Description {
    let mut columns = Vec::new();
    for Selected { column, name } in items {
        let column = columns.push_mut(selected::in_result(input, column, source.printing()));
        if let Some(name) = name {
            column.name = name.clone().into();
        }
    }
    if items.iter().any(|item| item.name.is_some()) {
        input.named_result(&columns)
    } else {
        input.result(&columns)
    }
}

/// One item of `--select`.
struct Selected {
    column: Column,
    /// What the user wants it called in the result.
    name: Option<String>,
}

impl Selected {
    /// Takes `NAME=COL` apart, unless the input has a column of that very name.
    fn new(written: &Column, files: &[Listed], reading: &Reading) -> Result<Selected> {
        if written.to_string().contains('=') && !has_column(files, reading, written) {
            let (name, column) = selected::split_name(written)?;
            return Ok(Selected { column, name });
        }
        Ok(Selected { column: written.clone(), name: None })
    }
}
