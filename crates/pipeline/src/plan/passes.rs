//! Plans all steps of a program before any job runs. This is projection pushdown, in three passes.
//!
//! 1. Forwards, each step is planned from the description of the whole results before it. So a
//!    wrong name is found among all the names that the user could have meant.
//! 2. Backwards, each step is told what the later ones use of its result, and may leave out the rest.
//! 3. Forwards, each step whose input has changed by that is planned again.
//!
//! What steps use is in their own words, which are only passed along here.

use std::collections::HashSet;
use std::fs;

use anyhow::{Error, Result};
use indexmap::IndexMap;
use job::{Detail, Event, Events};
use protocol::steps::{Destination, EVERYTHING};

use super::let_command::Outlook;
use super::lets::{self, Answer, Asking, SecondLook};
use super::request::Request;
use crate::language::SEPARATOR;
use crate::program::{StepResult, Unit};
use crate::staging::{Coming, Inputs, Listings};
use crate::values::{FileWord, Filler, Scope, Value};
use crate::wrong_call::WrongCall;

/// Runs all `let` commands, and adds what they print to `scope`.
pub fn run_all<'a>(
    request: &'a Request<'a>,
    inputs: &Inputs,
    listings: &Listings,
    scope: &mut Scope,
    events: &dyn Events,
) -> Result<Vec<SecondLook<'a>>> {
    let count = request.program.units.len();
    let mut planner = Planner { request, inputs, listings, scope, plans: Vec::new() };
    for place in 0..count {
        planner.plan(place, vec![EVERYTHING.to_owned()])?;
    }
    for place in (0..count).rev() {
        let uses = planner.uses_of_result(place)?;
        let plan = &planner.plans[place];
        if plan.answer.adapts && uses != plan.uses {
            planner.plan(place, uses)?;
        }
    }
    for place in 0..count {
        if planner.plans[place].is_stale {
            planner.plan(place, planner.plans[place].uses.clone())?;
        }
    }

    let mut told = HashSet::new();
    let mut second_looks = Vec::new();
    for UnitPlan { answer, .. } in planner.plans {
        // Two steps that read one file have the same doubts about it.
        for line in answer.said.iter().filter(|line| !told.contains(*line)) {
            events.send(Event::Note(line));
        }
        told.extend(answer.said);
        second_looks.extend(answer.second_looks);
    }
    Ok(second_looks)
}

struct Planner<'a, 'p> {
    request: &'a Request<'a>,
    inputs: &'p Inputs,
    listings: &'p Listings<'p>,
    scope: &'p mut Scope,
    /// Those of the units that have been planned so far, in their order.
    plans: Vec<UnitPlan<'a>>,
}

struct UnitPlan<'a> {
    /// What its commands were told that later steps use.
    uses: Vec<String>,
    answer: Answer<'a>,
    /// What they have foretold of its result, which has no name here.
    result: Coming,
    /// Whether the description of one of its inputs has changed since.
    is_stale: bool,
}

impl<'a> Planner<'a, '_> {
    fn plan(&mut self, place: usize, uses: Vec<String>) -> Result<()> {
        let program = self.request.program;
        let unit = &program.units[place];
        let is_read = program.results.iter().any(|result| result.maker == Some(place));
        let sample_path = self.request.scratch.join(format!("sample-{place}"));
        let outlook = Outlook {
            destination: unit.destination,
            is_extended: unit.is_extended,
            uses: uses.clone(),
            sample: is_read.then(|| sample_path.clone()),
        };
        let asking = Asking { request: self.request, unit, outlook, coming: self.coming(unit) };
        let answer = asking.run_all(self.listings, self.scope);
        let answer = answer.map_err(|error| self.in_step(unit, error))?;

        let beside = if is_read { lets::beside(&unit.beside, self.scope)? } else { Vec::new() };
        let result = Coming {
            name: String::new(),
            bytes: answer.result_bytes.unwrap_or_else(|| self.input_bytes(&asking)),
            sample: fs::read(sample_path).unwrap_or_default(),
            beside: beside.iter().map(|file| (file.name.clone(), file.text())).collect(),
        };
        let plan = UnitPlan { uses, answer, result, is_stale: false };
        if place == self.plans.len() {
            self.plans.push(plan);
            return Ok(());
        }
        // Another size would only be a better guess, and is not worth another run.
        let earlier = &self.plans[place].result;
        let has_changed =
            earlier.beside != plan.result.beside || earlier.sample != plan.result.sample;
        self.plans[place] = plan;
        for (reader, plan) in program.units.iter().zip(&mut self.plans) {
            let mut results = results_read(self.request, reader, self.scope);
            plan.is_stale |= has_changed && results.any(|(_, result)| result.maker == Some(place));
        }
        Ok(())
    }

    /// The results that a unit is to read, as far as they are known before they are there.
    fn coming(&self, unit: &'a Unit) -> IndexMap<&'a str, Vec<Coming>> {
        let mut coming: IndexMap<_, Vec<_>> = IndexMap::new();
        for (param, result) in results_read(self.request, unit, self.scope) {
            let known = match result.maker {
                Some(maker) => self.plans[maker].result.clone(),
                None => Coming { bytes: self.inputs.text_bytes().max(1), ..Coming::default() },
            };
            let name = StepResult::in_message(&result.name);
            coming.entry(param).or_default().push(Coming { name, ..known });
        }
        coming
    }

    fn input_bytes(&self, asking: &Asking) -> u64 {
        let mut bytes = asking.coming.values().flatten().map(|coming| coming.bytes).sum();
        for param in &asking.unit.input_params {
            if let Some(Value::Paths(paths)) = self.scope.get(param) {
                let members = self.inputs.members_of(paths);
                bytes += members.map(|member| self.inputs.text_bytes_at(member.index)).sum::<u64>();
            }
        }
        bytes
    }

    /// What all readers of a unit's result use of it.
    fn uses_of_result(&self, place: usize) -> Result<Vec<String>> {
        let program = self.request.program;
        let unit = &program.units[place];
        let mut uses = Vec::new();
        let mut is_read = false;
        for reader in &program.units {
            for (param, result) in results_read(self.request, reader, self.scope) {
                if result.maker == Some(place) {
                    is_read = true;
                    uses.extend(self.uses_of_param(reader, param)?);
                }
            }
        }
        let mut results = program.results.iter().filter(|result| result.maker == Some(place));
        let must_be_whole = !is_read
            || unit.uses.is_none()
            || unit.destination != Destination::Step
            || results.any(|result| result.is_used_whole);
        uses.extend(must_be_whole.then(|| EVERYTHING.to_owned()));
        uses.sort();
        uses.dedup();
        Ok(uses)
    }

    fn uses_of_param(&self, reader: &Unit, param: &str) -> Result<Vec<String>> {
        let template = reader.uses.as_ref().and_then(|uses| uses.get(param));
        // It is always safe to keep everything, so a `let` need not print what this asks for.
        match template.filter(|text| text.names().all(|name| self.scope.get(name).is_some())) {
            Some(template) => Filler::new(self.scope, FileWord::Link).words(template),
            None => Ok(vec![EVERYTHING.to_owned()]),
        }
    }

    /// Says in which step a command has failed. One that reads other steps' results has seen no
    /// data yet, so its call must be wrong.
    fn in_step(&self, unit: &Unit, error: Error) -> Error {
        let step = unit.prefix.trim_end_matches(SEPARATOR);
        let results = results_read(self.request, unit, self.scope);
        let names: Vec<_> = results.map(|(_, result)| result.name.as_str()).collect();
        if !step.starts_with(char::is_alphabetic) {
            error
        } else if names.is_empty() {
            error.context(Detail(format!("step `{step}`")))
        } else {
            let text =
                format!("step `{step}`, which reads the result of `{}`", names.join("` and `"));
            error.context(Detail(text)).context(WrongCall)
        }
    }
}

/// The results that the unit's own jobs take, each after the parameter that is given it.
fn results_read<'a>(
    request: &Request<'a>,
    unit: &'a Unit,
    scope: &Scope,
) -> impl Iterator<Item = (&'a str, &'a StepResult)> + use<'a> {
    let mut read = Vec::new();
    for param in &unit.used_params {
        if let Some(Value::Results(names)) = scope.get(param) {
            let results = names.iter().filter_map(|name| request.program.result(name));
            read.extend(results.map(|result| (param.as_str(), result)));
        }
    }
    read.into_iter()
}
