//! Probes both sides, picks the strategy, and tells the pipeline.

use anyhow::Result;
use protocol::report;
use protocol::text::human_size;
use record::probe::{Probed, Sample};
use record::{Description, Escaped, Names};

use super::replicated::{OTHER_STRATEGIES, cannot_hold, footprint};
use super::{JoinType, Side};
use crate::shared::bloom::parse_rate;
use crate::shared::memory;
use crate::shared::plan::{self, Plan};
use crate::shared::sides::{Listings, PerSide, ProbedSide};

/// Up to this many, exact keys stay in the cache as a Bloom filter would.
const MOST_EXACT_KEYS: f64 = 100_000.0;
/// A shuffled byte costs about as much as this many that a mapper loads.
const SHUFFLE_COST: f64 = 4.0;
/// To shuffle anything at all costs more than to load this much.
const ALWAYS_WORTH_HOLDING: f64 = (16 << 20) as f64;

#[derive(clap::ValueEnum, Clone, Copy, PartialEq)]
enum Strategy {
    Replicated,
    Repartition,
    Semi,
    Bloom,
}

#[derive(clap::Args)]
#[group(id = "plan")]
pub struct Flags {
    #[command(flatten)]
    listings: Listings,
    /// [default: the one that is likely to be fastest]
    #[arg(long, value_enum)]
    strategy: Option<Strategy>,
    /// About how many mappers would each load the small side
    #[arg(long, value_name = "N", default_value_t = 1)]
    tasks: u32,
    /// The keys that a Bloom filter is for [default: a job counts them]
    #[arg(long, value_name = "N")]
    capacity: Option<u64>,
    /// The share of other keys that such a filter may let pass
    #[arg(long, value_name = "P", value_parser = parse_rate, allow_hyphen_values = true)]
    error_rate: Option<f64>,
    #[command(flatten)]
    join: super::Flags,
}

impl Flags {
    /// Why these flags cannot go together, if they cannot.
    pub fn conflict(&self) -> Option<String> {
        let is_refused =
            self.strategy == Some(Strategy::Replicated) && self.join.kind == JoinType::Full;
        is_refused.then(|| {
            format!("{}; use {OTHER_STRATEGIES}", cannot_hold(JoinType::Full, Side::Right))
        })
    }
}

/// What is likely to be left of a side after its conditions.
#[derive(Clone, Copy)]
struct Estimate {
    side: Side,
    share: f64,
    rows: f64,
    /// In a mapper's table.
    bytes: f64,
}

impl Estimate {
    fn of(side: Side, probed: &ProbedSide, kind: JoinType) -> Result<Estimate> {
        let Sample { share, row_bytes } = Sample::take(&probed.table, &probed.files)?;
        let rows = share * probed.table.bytes as f64 / row_bytes;
        let held_bytes = if kind.shows(side) { row_bytes as usize } else { 0 };
        Ok(Estimate { side, share, rows, bytes: rows * footprint(8, held_bytes) as f64 })
    }
}

pub fn run(flags: &Flags) -> std::process::ExitCode {
    plan::run(|| plan(flags))
}

fn plan(flags: &Flags) -> Result<Plan> {
    let kind = flags.join.kind;
    let room = memory::for_data()?;
    let sides = PerSide::try_new(|side| {
        flags.listings.probe(side, flags.join.reading(side), &flags.join.key(side)?)
    })?;
    let estimates = PerSide::try_new(|side| Estimate::of(side, &sides[side], kind))?;
    let all_bytes = sides.left.table.bytes + sides.right.table.bytes;
    let (strategy, small, reason) =
        choose(flags, [estimates.right, estimates.left], all_bytes as f64, room as f64);
    let drops_rows = !kind.keeps_unmatched(small.other());
    match strategy {
        _ if flags.strategy.is_none() => report::log(&format!("join: {reason}")),
        Strategy::Semi | Strategy::Bloom if !drops_rows => report::log(&format!(
            "join: no row can be dropped early, since this --type keeps every {} row",
            small.other().name()
        )),
        _ => {}
    }

    let mut own_flags = vec![format!("--small={}", small.name())];
    for side in Side::BOTH {
        own_flags.push(format!("--{}-width={}", side.name(), width(&sides[side].table)));
    }
    let result = describe(kind, &sides.left.table, &sides.right.table);
    let mut plan = Listings::plan(&sides, &own_flags, &result);
    plan.set("small", flags.listings.path(small).display());
    plan.set("large", flags.listings.path(small.other()).display());
    let summary = match strategy {
        Strategy::Replicated => Some("rows"),
        Strategy::Semi => drops_rows.then_some("keys"),
        Strategy::Bloom => drops_rows.then_some("bloom"),
        Strategy::Repartition => None,
    };
    plan.set_all("summary", summary);
    plan.set("counts-keys", summary == Some("bloom") && flags.capacity.is_none());
    plan.set("room", room);
    let is_held = strategy == Strategy::Replicated;
    plan.set("hold-below", if is_held { room + 1 } else { 0 });
    // Copies of the earlier built-in pipeline compare with this instead.
    plan.set("most-held", if is_held { room as i64 } else { -1 });
    Ok(plan)
}

/// The strategy, its small side, and why.
fn choose(
    flags: &Flags,
    mut sides: [Estimate; 2],
    all_bytes: f64,
    room: f64,
) -> (Strategy, Side, String) {
    sides.sort_by(|a, b| a.bytes.total_cmp(&b.bytes));
    let (kind, smallest) = (flags.join.kind, sides[0]);
    let held = sides.into_iter().find(|estimate| kind.can_hold(estimate.side));
    let about = |Estimate { side, bytes, .. }| {
        format!("the {} side (about {})", side.name(), human_size(bytes as u64))
    };
    let is_worth_holding = |bytes: f64| {
        bytes <= ALWAYS_WORTH_HOLDING || bytes * f64::from(flags.tasks) <= SHUFFLE_COST * all_bytes
    };
    match (flags.strategy, held) {
        (Some(Strategy::Replicated), Some(held)) => {
            (Strategy::Replicated, held.side, String::new())
        }
        (Some(strategy), _) => (strategy, smallest.side, String::new()),
        (None, Some(held)) if held.bytes <= room && is_worth_holding(held.bytes) => (
            Strategy::Replicated,
            held.side,
            format!("replicated, since {} fits in a mapper's memory", about(held)),
        ),
        _ if smallest.share < 0.5 && !kind.keeps_unmatched(smallest.side.other()) => {
            let kept = format!(
                "about {:.0}% of the {} side is left",
                100.0 * smallest.share,
                smallest.side.name()
            );
            match smallest.rows <= MOST_EXACT_KEYS.min(room / 256.0) {
                true => (
                    Strategy::Semi,
                    smallest.side,
                    format!("semi, since {kept}, and its keys are few enough to ship"),
                ),
                false => (
                    Strategy::Bloom,
                    smallest.side,
                    format!("bloom, since {kept}, but with too many keys to ship"),
                ),
            }
        }
        (None, Some(held)) => (
            Strategy::Repartition,
            smallest.side,
            format!("repartition, since {} is too large for every mapper to hold", about(held)),
        ),
        (None, None) => (
            Strategy::Repartition,
            smallest.side,
            "repartition, since a full join keeps the rows of both sides".into(),
        ),
    }
}

fn width(probed: &Probed) -> usize {
    probed.width.filter(|_| probed.layout.format.is_delimited()).unwrap_or(1)
}

fn describe(kind: JoinType, left: &Probed, right: &Probed) -> Description {
    if !kind.shows(Side::Right) {
        return left.whole_rows();
    }
    let (mut names, mut escaped, mut is_named) = (Vec::<Vec<u8>>::new(), Vec::new(), false);
    for (side, probed) in [("left", left), ("right", right)] {
        let (own, earlier) = (probed.whole_rows(), names.len());
        is_named |= own.columns.is_some();
        for place in 0..width(probed) {
            let mut name = match &own.columns {
                Some(names) => names.0[place].clone(),
                None if probed.layout.format.is_delimited() => {
                    format!("{side}_{}", place + 1).into()
                }
                None => side.into(),
            };
            let clashes = |name: &Vec<u8>| names[..earlier].contains(name);
            if clashes(&name) {
                while clashes(&name)
                    || own.columns.as_ref().is_some_and(|own| own.0.contains(&name))
                {
                    name.extend(b"_right");
                }
            }
            names.push(name);
            escaped.push(own.is_escaped(place));
        }
    }
    Description {
        columns: is_named.then_some(Names(names)),
        prints_header: left.description().prints_header || right.description().prints_header,
        escaped: Some(Escaped(escaped)),
        ..Description::of_parts()
    }
}
