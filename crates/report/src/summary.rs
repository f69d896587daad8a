//! The counters that are printed after a job, and the table that is printed after a run.

use job::Counters;
use protocol::report::STEERING;
use protocol::text::{human_size, printable};

use crate::stats::{JobStats, Stats};

pub const HEADINGS: [&str; 6] = ["job", "records in", "records out", "shuffled", "spilled", "time"];

/// A cell for each of the [`HEADINGS`].
type Row = [String; HEADINGS.len()];

pub fn cells(job: &JobStats) -> Row {
    [
        printable(job.title.as_bytes()),
        grouped(job.records_in),
        grouped(job.records_out),
        human_size(job.bytes_shuffled),
        human_size(job.bytes_spilled),
        format!("{:.2} s", job.seconds),
    ]
}

/// A count with commas between its thousands.
pub fn grouped(count: u64) -> String {
    indicatif::HumanCount(count).to_string()
}

/// A line for each job, with its name aligned left and its figures aligned right.
pub fn table(stats: &Stats) -> String {
    let mut rows = vec![HEADINGS.map(String::from)];
    rows.extend(stats.jobs.iter().map(cells));
    let widths: Vec<_> = (0..HEADINGS.len()).map(|column| width(&rows, column)).collect();
    let mut table = String::new();
    for [name, figures @ ..] in &rows {
        table += &format!("{name:<width$}", width = widths[0]);
        for (figure, width) in figures.iter().zip(&widths[1..]) {
            table += &format!("  {figure:>width$}");
        }
        table.push('\n');
    }
    format!("{table}done in {:.2} s", stats.seconds)
}

fn width(rows: &[Row], column: usize) -> usize {
    rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0)
}

/// A line for each counter of the job's commands, except those that steer a built-in pipeline.
pub fn own_counters(job_name: &str, counters: &Counters) -> impl Iterator<Item = String> {
    let shown = counters.of_tasks().filter(|&(group, ..)| group != STEERING);
    shown.map(move |(group, name, total)| {
        printable(format!("[{job_name}] {group}: {name}={total}").as_bytes())
    })
}
