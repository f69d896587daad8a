//! The HTML report. Its charts are laid out here, and drawn by the template, which escapes all text.

use anyhow::Result;
use askama::Template;

use crate::stats::{JobStats, Stats, TaskStats};
use crate::summary::{self, HEADINGS, grouped};

/// Of each job, the longest.
const MOST_TASKS: usize = 2000;
const MOST_BARS: usize = 500;
const BOX_WIDTH: usize = 150;
const BOX_STEP: usize = 200;

#[derive(Template)]
#[template(path = "report.html")]
struct Page<'a> {
    stats: &'a Stats,
    spans: Vec<Span<'a>>,
    lanes: usize,
}

/// A task on the timeline, in percent of the run.
struct Span<'a> {
    job: &'a str,
    task: &'a TaskStats,
    lane: usize,
    left: f64,
    width: f64,
}

/// In percent of the chart.
struct Bar {
    title: String,
    left: f64,
    width: f64,
    height: f64,
}

pub fn render(stats: &Stats) -> Result<String> {
    let (mut spans, mut lane_ends) = (Vec::new(), Vec::<f64>::new());
    for job in &stats.jobs {
        let mut tasks: Vec<_> = job.tasks.iter().collect();
        tasks.sort_by(|a, b| b.seconds.total_cmp(&a.seconds));
        tasks.truncate(MOST_TASKS);
        tasks.sort_by(|a, b| a.start.total_cmp(&b.start));
        for task in tasks {
            let lane =
                lane_ends.iter().position(|&end| end <= task.start).unwrap_or(lane_ends.len());
            lane_ends.resize(lane_ends.len().max(lane + 1), 0.0);
            lane_ends[lane] = task.start + task.seconds;
            let [left, width] = [task.start, task.seconds].map(|seconds| share(stats, seconds));
            spans.push(Span { job: &job.name, task, lane, left, width });
        }
    }
    Ok(Page { stats, spans, lanes: lane_ends.len() }.render()?)
}

fn share(stats: &Stats, seconds: f64) -> f64 {
    100.0 * seconds / stats.seconds
}

/// From one box of the graph to a later one, arching over any between them.
fn edge(from: usize, to: usize) -> String {
    let (start, end) = (from * BOX_STEP + BOX_WIDTH, to * BOX_STEP);
    match to - from {
        1 => format!("M {start} 70 H {end}"),
        _ => {
            format!("M {} 45 C {0} -8, {1} -8, {1} 45", start - BOX_WIDTH / 3, end + BOX_WIDTH / 3)
        }
    }
}

/// Where reducers outnumber the bars, each stands for the busiest of several.
fn bars(job: &JobStats) -> Vec<Bar> {
    let counts: Vec<_> = job.records_per_reducer.iter().copied().zip(0..).collect();
    let groups = counts.chunks(counts.len().div_ceil(MOST_BARS).max(1));
    let (most, width) = (
        counts.iter().max().map_or(1, |&(count, _)| count.max(1)),
        100.0 / groups.len().max(8) as f64,
    );
    let bar = |(place, &(count, number)): (usize, &(u64, usize))| Bar {
        title: format!("reducer {number}: {} records", grouped(count)),
        left: place as f64 * width,
        width: 0.85 * width,
        height: (100.0 * count as f64 / most as f64).max(0.5),
    };
    groups.filter_map(|group| group.iter().max()).enumerate().map(bar).collect()
}
