//! What is printed after a job, and after a run.

use job::Counters;
use protocol::text::{human_size, printable};

use crate::stats::{JobStats, Stats};

pub const HEADINGS: [&str; 6] = ["job", "records in", "records out", "shuffled", "spilled", "time"];

pub fn cells(job: &JobStats) -> [String; 6] {
    [
        printable(job.name.as_bytes()),
        grouped(job.records_in),
        grouped(job.records_out),
        human_size(job.bytes_shuffled),
        human_size(job.bytes_spilled),
        format!("{:.2} s", job.seconds),
    ]
}

pub fn grouped(count: u64) -> String {
    indicatif::HumanCount(count).to_string()
}

pub fn table(stats: &Stats) -> String {
    let rows: Vec<_> =
        [HEADINGS.map(String::from)].into_iter().chain(stats.jobs.iter().map(cells)).collect();
    let width = |place: usize| rows.iter().map(|row| row[place].chars().count()).max().unwrap_or(0);
    let widths: Vec<_> = (0..HEADINGS.len()).map(width).collect();
    let line = |row: &[String; 6]| {
        let figures: String = row
            .iter()
            .zip(&widths)
            .skip(1)
            .map(|(cell, width)| format!("  {cell:>width$}"))
            .collect();
        format!("{:1$}{figures}\n", row[0], widths[0])
    };
    format!("{}done in {:.2} s", rows.iter().map(line).collect::<String>(), stats.seconds)
}

/// Less those that only steer a built-in pipeline.
pub fn own_counters(job: &str, counters: &Counters) -> impl Iterator<Item = String> {
    let shown = counters.of_tasks().filter(|&(group, ..)| group != protocol::report::STEERING);
    shown.map(move |(group, name, total)| {
        printable(format!("[{job}] {group}: {name}={total}").as_bytes())
    })
}

pub fn as_hadoop(counters: &Counters) -> String {
    let (mut report, mut last_group) =
        (format!("tabmill: Counters: {}", counters.iter().len()), None);
    for (group, name, total) in counters.iter() {
        if last_group.replace(group) != Some(group) {
            report += &format!("\n\t{}", printable(group.as_bytes()));
        }
        report += &format!("\n\t\t{}={total}", printable(name.as_bytes()));
    }
    report
}
