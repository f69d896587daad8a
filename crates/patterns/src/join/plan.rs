//! The plan of a join: it probes both sides, picks the strategy, and says which jobs are to run.

use std::process::ExitCode;

use anyhow::Result;
use clap::error::ErrorKind;
use protocol::report;
use protocol::sharing::Sharing;
use record::probe::Probed;

use super::flags::PlanFlags;
use super::kind::JoinType;
use super::shape::Shape;
use super::strategy::{Estimate, Planner, Strategy};
use super::{hash_table, picking, replicated, result};
use crate::shared::memory;
use crate::shared::plan::{Forecast, Plan};
use crate::shared::sample_sort::sizing::Sizing;
use crate::shared::sides::{PerSide, Side};

/// Packets gain little on less input than this, and they hide the keys from a run's report.
const PACKETS_FROM_BYTES: u64 = 16 << 20;

/// What a job before the join makes of the small side.
#[derive(Clone, Copy, PartialEq)]
enum Summary {
    Rows,
    Keys,
    Bloom,
}

impl Summary {
    /// The one that this strategy needs. Keys are of no use if the `large` side may lose no row.
    fn needed(strategy: Strategy, kind: JoinType, large: Side) -> Option<Summary> {
        match strategy {
            Strategy::Replicated => Some(Summary::Rows),
            Strategy::Repartition => None,
            Strategy::Semi | Strategy::Bloom if kind.keeps_unmatched(large) => None,
            Strategy::Semi => Some(Summary::Keys),
            Strategy::Bloom => Some(Summary::Bloom),
        }
    }

    fn name(self) -> &'static str {
        match self {
            Summary::Rows => "rows",
            Summary::Keys => "keys",
            Summary::Bloom => "bloom",
        }
    }
}

/// The whole `main` of the role.
pub fn run(flags: &PlanFlags) -> ExitCode {
    if flags.strategy == Some(Strategy::Replicated) && flags.join.kind == JoinType::Full {
        // The flags alone show this, so it ends with the status of any other wrong command line.
        let message = replicated::refusal(JoinType::Full, Side::Right);
        clap::Error::raw(ErrorKind::ArgumentConflict, message + "\n").exit();
    }
    crate::shared::plan::run(|| plan(flags))
}

fn plan(flags: &PlanFlags) -> Result<Plan> {
    let PlanFlags { listings, join, .. } = flags;
    let room = memory::for_data()?;
    let mut sides = PerSide::try_new_at_once(|side| {
        let selected = picking::named_for(side, join.selected())?;
        listings.probe(side, join.reading(side), &join.key(side)?, &selected)
    })?;
    let shape = Shape::new(flags, &mut sides)?;
    let planner = Planner {
        kind: join.kind,
        estimates: PerSide::new(|side| {
            Estimate::of(&sides[side], shape.columns_of(side).as_deref())
        }),
        input_bytes: sides.left.bytes + sides.right.bytes,
        room,
        table_room: hash_table::room()?,
        copies: if Sharing::if_possible()?.is_some() { 1 } else { flags.tasks },
    };
    let strategy = flags.strategy.unwrap_or_else(|| choose_and_tell(&planner));
    let small = planner.small_side(strategy);
    let large = small.other();
    let summary = Summary::needed(strategy, join.kind, large);
    if summary.is_none() && strategy != Strategy::Repartition {
        report::log(&format!(
            "join: no row can be dropped early, since this --type keeps every {} row",
            large.name()
        ));
    }

    let own_flags =
        [flags_for_tasks(small, &sides, room), shape.flags(&listings.printing)].concat();
    let result = shape.describe(&sides, &listings.printing);
    let uses = PerSide::new(|side| shape.uses(side, &sides[side]));
    let mut plan = listings.plan(&sides, &own_flags, &result, &uses);
    if join.selected().is_empty() {
        plan.set_adapting();
    }
    if Forecast::is_wanted()
        && let Some(lines) = shape.sample(&sides)
    {
        // Most joins follow a foreign key, and so give a row for each row of their large side.
        plan.forecast = Forecast::of_lines(lines, planner.estimates[large].rows);
    }
    plan.set("small", listings.path(small).display());
    plan.set("large", listings.path(large).display());
    plan.set_all("summary", summary.map(Summary::name));
    plan.set("counts-keys", summary == Some(Summary::Bloom) && flags.capacity.is_none());
    set_limits(&mut plan, strategy, &planner);
    Ok(plan)
}

fn choose_and_tell(planner: &Planner) -> Strategy {
    let choice = planner.choose();
    report::log(&format!("join: {}", choice.reason));
    choice.strategy
}

/// What the plan has found out that no task could, since a task sees only a part of one side.
fn flags_for_tasks(small: Side, sides: &PerSide<Probed>, room: usize) -> Vec<String> {
    let mut flags = vec![format!("--small={}", small.name())];
    // The tasks can count the fields of rows that the plan could not look at.
    for side in Side::BOTH.into_iter().filter(|&side| !result::has_unknown_width(&sides[side])) {
        flags.push(format!("--{}-width={}", side.name(), result::width(&sides[side])));
    }
    let bytes = sides.left.bytes + sides.right.bytes;
    if bytes >= PACKETS_FROM_BYTES {
        flags.push("--packets".to_owned());
        flags.extend(Sizing::of_bytes(bytes, room).flags());
    }
    flags
}

/// Sets the numbers by which the pipeline makes the final choice between its two joining jobs.
///
/// It compares them with the true size of the small side's rows, which is 0 if no job wrote those.
/// The replicated join runs if that size is below `hold-below`. Copies of the earlier built-in
/// pipeline ask instead whether it is at most `most-held`.
fn set_limits(plan: &mut Plan, strategy: Strategy, planner: &Planner) {
    let is_held = strategy == Strategy::Replicated;
    let hold_below = if is_held { planner.table_room as i64 + 1 } else { 0 };
    plan.set("room", planner.room);
    plan.set("hold-below", hold_below);
    plan.set("most-held", hold_below - 1);
}
