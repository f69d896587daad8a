//! Checks an entry that has `repeat`, which makes it a loop over one job or over several.

use anyhow::Result;
use indexmap::IndexMap;
use job::properties::MIN_SPLIT_SIZE;

use super::comparison::{Comparison, Operator};
use super::condition::Condition;
use super::declarations::Declared;
use super::document::{JobEntry, Kind, RepeatEntry, Shuffle};
use super::references::{JobKey, ROUND, Section};
use super::source::Place;
use super::step::{Need, Repeat, Start, Step, Use};
use super::step_checker;
use super::template::{Template, Word};
use super::text_checker::{Site, TextChecker};

/// The jobs that an entry with `repeat` comes to.
pub struct Loop {
    /// The job that turns a parameter's files into a folder of parts, if the loop needs that.
    pub first_copy: Option<Step>,
    /// In the order of the file.
    pub jobs: Vec<Step>,
    /// The jobs that the keys of the loop itself name.
    pub needs: Vec<Need>,
}

pub fn check(
    name: &str,
    entry: &JobEntry,
    written: &RepeatEntry,
    place: &Place,
    texts: &mut TextChecker,
) -> Result<Loop> {
    let mut checker = LoopChecker { name, written, place, texts };
    let mut jobs = match &written.jobs {
        Some(inner) => checker.inner_jobs(entry, inner)?,
        None => vec![step_checker::check(name, entry, place, Some(name), checker.texts)?],
    };
    let when = match &written.jobs {
        Some(_) => checker.when(entry)?,
        None => jobs[0].when.clone(),
    };
    let mut repeat = checker.repeat()?;
    let mut needs = texts.finish_job().needs;
    // When `until` is tested, the loop's own jobs have run.
    needs.retain(|need| need.key != "until" || jobs.iter().all(|job| job.name != need.job));
    needs.iter_mut().filter(|need| need.key == "until").for_each(|need| need.key = "repeat");

    let mut first_copy = None;
    if let Some(Start::Param(param)) = &repeat.from
        && jobs.iter().any(|job| job.use_of_previous == Use::SideFile)
    {
        let copy = first_copy.insert(copy_of(param, name, place, when.clone()));
        let with_when = if written.jobs.is_some() { &needs } else { &jobs[0].needs };
        copy.needs = with_when.iter().filter(|need| need.key == "when").cloned().collect();
        needs.push(Need { job: copy.name.clone(), key: "repeat", usage: Use::Unread });
        repeat.from = Some(Start::Job(copy.name.clone()));
    }
    for job in &mut jobs {
        job.when.clone_from(&when);
        job.repeat = Some(repeat.clone());
    }
    Ok(Loop { first_copy, jobs, needs })
}

struct LoopChecker<'a, 'layers> {
    name: &'a str,
    written: &'a RepeatEntry,
    /// The entry under the top-level `jobs`.
    place: &'a Place,
    texts: &'a mut TextChecker<'layers>,
}

impl<'a> LoopChecker<'a, '_> {
    fn inner_jobs(
        &mut self,
        entry: &JobEntry,
        inner: &IndexMap<String, JobEntry>,
    ) -> Result<Vec<Step>> {
        if let Some(key) = entry.first_key_of_a_job() {
            let problem =
                "a loop with `jobs` takes only `when` besides; give this to one of its jobs";
            return Err(self.place.child(key).error(problem));
        }
        let list = self.place.child("repeat").child("jobs");
        if inner.is_empty() {
            return Err(list.error("a loop needs at least one job"));
        }
        let mut jobs = Vec::new();
        for (name, entry) in inner {
            let place = list.child(name);
            if entry.run.is_some() {
                let problem = "a loop holds only jobs with a `mapper`, since a step with `run` is \
                               planned once, before any job";
                return Err(place.child("run").error(problem));
            }
            if entry.repeat.is_some() {
                return Err(place.child("repeat").error("a loop cannot hold another loop"));
            }
            let mut job = step_checker::check(name, entry, &place, Some(self.name), self.texts)?;
            job.when_in_round = job.when.take();
            jobs.push(job);
        }
        Ok(jobs)
    }

    fn when(&mut self, entry: &JobEntry) -> Result<Option<Condition>> {
        let site = self.site(self.place.child("when"), "when");
        entry.when.as_ref().map(|text| self.texts.condition(&site, text)).transpose()
    }

    /// Its counters depend on the other jobs, and are left for the caller.
    fn repeat(&mut self) -> Result<Repeat> {
        let written = self.written;
        let place = self.place.child("repeat");
        let until_site = self.site(place.child("until"), "until");
        let until = written.until.as_ref().map(|text| self.texts.condition(&until_site, text));
        let until = until.transpose()?;
        let is_round_free = self.texts.declarations.get(ROUND).is_none();
        Ok(Repeat {
            name: self.name.to_owned(),
            from: written.from.as_ref().map(|text| self.start(&place, text)).transpose()?,
            until,
            limit: self
                .texts
                .template(&self.site(place.child("limit"), "repeat"), &written.limit)?,
            at_limit: written.at_limit,
            round_name: is_round_free.then(|| ROUND.to_owned()),
            counters: Vec::new(),
            previous_counters: Vec::new(),
            place,
        })
    }

    fn start(&mut self, repeat: &Place, text: &str) -> Result<Start> {
        let site = self.site(repeat.child("from"), "repeat");
        let template = self.texts.template(&site, text)?;
        let name = template.lone_name().unwrap_or_default();
        let declarations = self.texts.declarations;
        match declarations.get(name) {
            Some(Declared::Job) => Ok(Start::Job(name.to_owned())),
            Some(Declared::Param) if declarations.params[name].kind == Kind::Path => {
                Ok(Start::Param(name.to_owned()))
            }
            _ => Err(site.place.error("this must be `$(JOB)`, or a parameter of the type `path`")),
        }
    }

    /// Only `until` is filled in during the rounds.
    fn site(&self, place: Place, key: &'static str) -> Site<'a> {
        let is_afterwards = key == "until";
        let in_loop = is_afterwards.then_some(self.name);
        Site {
            place,
            section: Section::Job(JobKey { job: self.name, in_loop, key, is_afterwards }),
        }
    }
}

/// A map-only job that copies the lines of a parameter's files, one part for each. A command that
/// opens `$(previous)` then finds a folder of parts in the first round, as it does in all others.
fn copy_of(param: &str, loop_name: &str, place: &Place, when: Option<Condition>) -> Step {
    let is_given = Comparison {
        left: Template::of_name(param),
        operator: Operator::NotEqual,
        right: Template::of_text(""),
        is_of_count: false,
    };
    let whole_files = Template::of_text(&i64::MAX.to_string());
    Step {
        input: vec![Template::of_name(param)],
        mapper: vec![Word::Template(Template::of_text("cat"))],
        conf: IndexMap::from([(MIN_SPLIT_SIZE.to_owned(), whole_files)]),
        shuffle: Shuffle::Lines,
        when: Some(Condition::both(is_given, when)),
        ..Step::empty(&name_of_copy(loop_name), place)
    }
}

/// No name in a file can hold a plus sign.
pub fn name_of_copy(loop_name: &str) -> String {
    format!("{loop_name}+from")
}
