//! The HTML page of `--report`. Its charts are laid out here, and the template draws them.

use anyhow::Result;
use askama::Template;
use protocol::text::printable_lines;

use crate::stats::{JobStats, Stats, TaskStats};
use crate::summary::{self, HEADINGS, grouped};

/// The timeline shows this many of each job's longest tasks.
const MAX_TASKS: usize = 2000;

const MAX_BARS: usize = 500;
/// A chart with fewer bars leaves room for this many, so that they stay narrow.
const MIN_BAR_SLOTS: usize = 8;
/// The share of its slot that a bar fills.
const BAR_FILL: f64 = 0.85;
/// In percent, so that a reducer with no records still shows.
const MIN_BAR_HEIGHT: f64 = 0.5;

/// The width of a job's box in the graph, and the distance from one box to the next, in pixels.
const BOX_WIDTH: usize = 150;
const BOX_STEP: usize = 200;

#[derive(Template)]
#[template(path = "report.html")]
struct Page<'a> {
    stats: &'a Stats,
    timeline: Timeline<'a>,
}

pub fn render(stats: &Stats) -> Result<String> {
    // The template escapes markup in every text, but lets control characters through.
    let page = Page { stats, timeline: Timeline::new(stats) }.render()?;
    Ok(printable_lines(&page))
}

/// The tasks of a run, spread over lanes by greedy interval partitioning: in the order in which
/// they started, each takes the first lane that is free.
struct Timeline<'a> {
    spans: Vec<Span<'a>>,
    /// For each lane, the second at which its last task ends.
    lane_ends: Vec<f64>,
}

/// A task on the timeline. `left` and `width` are in percent of the run's time.
struct Span<'a> {
    job: &'a str,
    task: &'a TaskStats,
    lane: usize,
    left: f64,
    width: f64,
}

impl Timeline<'_> {
    fn new(stats: &Stats) -> Timeline<'_> {
        let mut timeline = Timeline { spans: Vec::new(), lane_ends: Vec::new() };
        for job in &stats.jobs {
            for task in longest_tasks_by_start(job) {
                let lane = timeline.take_lane(task);
                let left = percent_of_run(stats, task.start);
                let width = percent_of_run(stats, task.seconds);
                timeline.spans.push(Span { job: &job.title, task, lane, left, width });
            }
        }
        timeline
    }

    fn take_lane(&mut self, task: &TaskStats) -> usize {
        let end = task.start + task.seconds;
        if let Some(lane) = self.lane_ends.iter().position(|&free_from| free_from <= task.start) {
            self.lane_ends[lane] = end;
            return lane;
        }
        self.lane_ends.push(end);
        self.lane_ends.len() - 1
    }

    fn lanes(&self) -> usize {
        self.lane_ends.len()
    }
}

fn longest_tasks_by_start(job: &JobStats) -> Vec<&TaskStats> {
    let mut tasks: Vec<_> = job.tasks.iter().collect();
    tasks.sort_by(|a, b| b.seconds.total_cmp(&a.seconds));
    tasks.truncate(MAX_TASKS);
    tasks.sort_by(|a, b| a.start.total_cmp(&b.start));
    tasks
}

fn percent_of_run(stats: &Stats, seconds: f64) -> f64 {
    100.0 * seconds / stats.seconds
}

/// The SVG path from one box of the graph to a later one. It arches over any boxes between them.
fn edge(from: usize, to: usize) -> String {
    let right_side = from * BOX_STEP + BOX_WIDTH;
    let left_side = to * BOX_STEP;
    if to == from + 1 {
        return format!("M {right_side} 70 H {left_side}");
    }
    let start = right_side - BOX_WIDTH / 3;
    let end = left_side + BOX_WIDTH / 3;
    format!("M {start} 45 C {start} -8, {end} -8, {end} 45")
}

/// A bar in the chart of records per reducer. Its measures are in percent of the chart.
struct Bar {
    title: String,
    left: f64,
    width: f64,
    height: f64,
}

/// Where reducers outnumber the bars, each bar stands for the busiest of several neighbours.
fn bars(job: &JobStats) -> Vec<Bar> {
    let counts = &job.records_per_reducer;
    let reducers: Vec<_> = (0..counts.len()).collect();
    let groups = reducers.chunks(counts.len().div_ceil(MAX_BARS).max(1));
    let slot_width = 100.0 / groups.len().max(MIN_BAR_SLOTS) as f64;
    let most_records = counts.iter().copied().max().unwrap_or(0).max(1);
    let busiest = groups.filter_map(|group| group.iter().max_by_key(|&&reducer| counts[reducer]));
    let mut bars = Vec::new();
    for (slot, &reducer) in busiest.enumerate() {
        let records = counts[reducer];
        bars.push(Bar {
            title: format!("reducer {reducer}: {} records", grouped(records)),
            left: slot as f64 * slot_width,
            width: BAR_FILL * slot_width,
            height: (100.0 * records as f64 / most_records as f64).max(MIN_BAR_HEIGHT),
        });
    }
    bars
}
