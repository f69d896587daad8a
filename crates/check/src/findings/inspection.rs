//! The findings that the plain run gives by itself, with no other to compare it to.

use job::{Job, paths, traps};
use local::{Role, shown};
use protocol::text::excerpt;

use super::{Finding, Findings, needs};
use crate::request::Kind;
use crate::rows::Rows;
use crate::trials::{Seen, SeenJob};

pub fn inspect(seen: &Seen, findings: &mut Findings) {
    for job in seen.distinct_jobs() {
        let all = [absolute_paths(job), settings(job), stray_lines(job), lost_last_key(job)];
        all.into_iter()
            .flatten()
            .chain(malformed_counters(seen, job))
            .for_each(|it| findings.add(it));
        if let Some(note) = needs::note_on_imports(job) {
            findings.note(note);
        }
    }
    for warning in &seen.early_warnings {
        findings.note(warning.clone());
    }
    for warning in &seen.late_warnings {
        findings.add(Finding {
            kind: Some(Kind::Counters),
            title: warning.clone(),
            details: String::new(),
        });
    }
}

/// An absolute path works here whatever we change, so only a look at the job can find it.
fn absolute_paths(job: &SeenJob) -> Vec<Finding> {
    let finding = |path| {
        Finding::new(
            Kind::Files,
            &job.name,
            &format!("it names {}, which is not shipped", shown(path)),
        )
        .with("A cluster's nodes will not have it. Ship it, and use its base name.")
    };
    job.mentioned.absolute.iter().map(finding).collect()
}

fn settings(job: &SeenJob) -> Vec<Finding> {
    let warnings = traps::in_properties(&job.job);
    warnings.iter().map(|warning| Finding::new(Kind::Settings, &job.name, warning)).collect()
}

fn stray_lines(job: &SeenJob) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (role, line) in &job.examination.stray_lines {
        findings.push(
            Finding::new(Kind::Stdout, &job.name, &format!("the {role} writes a log line to stdout"))
                .with(format!("line: {}", excerpt(line)))
                .with("Likely bug: a print for debugging. All of stdout is data; write logs and counters to stderr."),
        );
    }
    if let Some(row) = &job.examination.reducer.row_of_no_key {
        findings.push(
            Finding::new(Kind::Stdout, &job.name, "the reducer writes a row before its first key")
                .with(format!("row: {row}"))
                .with("Likely bug: on its first line, it writes the key before, which is not set yet."),
        );
    }
    findings
}

fn lost_last_key(job: &SeenJob) -> Vec<Finding> {
    let Some(lost) = &job.examination.reducer.lost_last_key else { return Vec::new() };
    let finding = Finding::new(Kind::LastKey, &job.name, "the reducer loses its last key")
        .with(format!("It writes {} only if another key follows {}.", lost.row, excerpt(&lost.key)))
        .with("Likely bug: it writes a key when the next one begins. Write the last key after the loop too.");
    vec![finding]
}

fn malformed_counters(seen: &Seen, job: &SeenJob) -> Option<Finding> {
    let rounds = seen.jobs.iter().filter(|round| round.name == job.name);
    let (_, report) =
        rounds.flat_map(|round| &round.counters).flat_map(|it| it.malformed()).next()?;
    Some(Finding::new(Kind::Counters, &job.name, &traps::in_counter(report)))
}

/// The first job that reads records and gives no rows, if the answer or another job depends on them.
pub fn no_rows(seen: &Seen, answer: &Rows) -> Option<Finding> {
    let is_only_input =
        |job: &SeenJob| seen.any(|later| later.job.inputs == [paths::literal(&job.job.output)]);
    let mut empty = seen.jobs.iter().filter(|job| job.gives_no_rows());
    let job =
        empty.clone().find(|job| job.is_users() && job.job.round().is_none() && is_only_input(job));
    let job = job.or_else(|| if answer.is_empty() { empty.next_back() } else { None })?;

    let read = job.records_in(Role::Mapper);
    let mapped = job.records_out(Role::Mapper);
    let advice = if mapped == 0 {
        format!(
            "The mapper reads {read} lines and writes none. Likely bug: it splits them at the wrong \
             delimiter, its filter matches nothing, it hides an error, or it does not write to stdout."
        )
    } else if job.records_in(Role::Reducer) == 0 {
        format!(
            "The combiner reads {mapped} lines and writes none. It must pass on what it has combined."
        )
    } else {
        format!(
            "The mapper writes {mapped} lines, but the reducer writes none. Likely bug: it expects \
             another format, it hides an error, or it loses its last key."
        )
    };
    Some(Finding::new(Kind::Empty, &job.name, "it gives no rows at all").with(advice))
}

/// A job with no rows may rightly be one side of a later job, as a list of rejects is.
pub fn note_on_empty_side(seen: &Seen) -> Option<String> {
    let is_side_of = |job: &SeenJob, later: &SeenJob| {
        let Job { output, .. } = &job.job;
        let is_one_input =
            later.job.inputs.len() > 1 && later.job.inputs.contains(&paths::literal(output));
        is_one_input || later.job.shipped().any(|file| file.source == *output)
    };
    let mut empty = seen.distinct_jobs().filter(|job| job.is_users() && job.gives_no_rows());
    let job = empty.find(|job| seen.any(|later| is_side_of(job, later)))?;
    Some(format!("job `{}` gives no rows at all, and a later job reads that", job.name))
}

/// With one reducer, state that goes from key to key may be a running total or a forgotten reset.
pub fn note_on_state(job: &SeenJob) -> Option<String> {
    let state = job.examination.reducer.carried_state.as_ref()?;
    Some(format!(
        "the reducer of job `{}` keeps state across keys. For one key it writes {}, but {} if another \
         key came before. That is right only for such things as a running total or a rank.",
        job.name,
        state.alone.as_ref()?,
        state.after_another
    ))
}
