//! The plan of a call: all that is known once its `let` commands have run, and before any job has.

use anyhow::{Context, Result, ensure};
use job::properties::{self, COMPRESS, MERGED, PRINTED, PRINTED_FORM};
use job::{Event, Events, Job, Properties, implied};
use protocol::text::excerpt;

use super::compression::{self, Owed};
use super::lets::{self, SecondLook};
use super::lower;
use super::name_tables::NameTable;
use super::passes;
use super::request::Request;
use super::schedule::Schedule;
use crate::delivery::SmallFile;
use crate::language::{LocalCommand, REDUCERS, Repeat, Step, Use};
use crate::staging::{Inputs, Listings, Locations, TaskSite};
use crate::values::{self, FileWord, Filler, Scope, Value};
use crate::wrong_call::WrongCall;

pub struct Plan<'a> {
    pub request: &'a Request<'a>,
    pub inputs: &'a Inputs,
    /// The scope before the first job.
    pub scope: Scope,
    pub schedule: Schedule<'a>,
    /// The properties of every job, below its own `conf`.
    defaults: Properties,
    site: TaskSite,
    /// What a `let` printed may name the files of a listing.
    listings: Listings<'a>,
    second_looks: Vec<SecondLook<'a>>,
}

impl<'a> Plan<'a> {
    /// Runs the `let` commands over the staged inputs. `defaults` are the engine's task counts.
    pub fn new(
        request: &'a Request<'a>,
        inputs: &'a Inputs,
        site: TaskSite,
        mut defaults: Properties,
        events: &dyn Events,
    ) -> Result<Plan<'a>> {
        let options = &request.options;
        let mut scope = request.program.scope.clone();
        defaults.extend(&options.properties);
        if let Some(count) = options.reducers {
            defaults.set(properties::REDUCERS, count);
        }
        if let Some(bytes) = options.split_size {
            defaults.set_split_size(bytes as u64);
        }
        scope.set(REDUCERS, Value::word(defaults.get(properties::REDUCERS).unwrap_or("1")));

        let listings = Listings::new(inputs, request.storage, request.scratch)?;
        let second_looks = passes::run_all(request, inputs, &listings, &mut scope, events)?;

        let mut schedule = Schedule::new(request.program, &mut scope).context(WrongCall)?;
        if let Some(job) = &request.program.until {
            schedule.stop_after(job).context(WrongCall)?;
        }
        for step in schedule.steps() {
            if let Some(warning) = lower::order_warning(step, &scope) {
                events.send(Event::Warning(&warning));
            }
        }
        Ok(Plan { request, inputs, scope, schedule, defaults, site, listings, second_looks })
    }

    /// Waits for the end of an input that was still arriving, and shows it to the `let` commands
    /// that have asked for it. They may then warn of a last row, such as a total.
    pub fn finish_stream(&self, events: &dyn Events) -> Result<()> {
        let Some((_, arriving)) = self.inputs.arriving() else { return Ok(()) };
        let Some(tail) = arriving.finish()? else { return Ok(()) };
        self.listings.add_stream_tail(tail);
        for look in &self.second_looks {
            look.take(&self.listings, &self.scope, events)?;
        }
        Ok(())
    }

    pub fn ensure_has_jobs(&self) -> Result<()> {
        ensure!(
            self.schedule.steps().any(|step| self.schedule.may_give_result(step)),
            "every job is skipped by its `when`"
        );
        Ok(())
    }

    /// The step's job in this scope, with no inputs. That is enough to check or describe it.
    pub fn outline(&self, step: &Step, scope: &Scope) -> Result<Job> {
        let mut job = lower::job(step, scope, &self.defaults)?;
        job.output = "/".to_owned();
        if self.site == TaskSite::ThisMachine {
            implied::ship_cached(&mut job).map_err(|error| step.error("conf", error))?;
        }
        if !compression::may_compress(step, &self.schedule, self.request) {
            job.properties.set(COMPRESS, false);
        }
        Ok(job)
    }

    /// The step's whole job in this scope.
    pub fn job(
        &self,
        step: &Step,
        scope: &Scope,
        locations: &Locations,
        output: &str,
    ) -> Result<Job> {
        let inputs = locations.for_job(&lower::input_items(step, scope)?);
        let lacks_start = step.repeat.as_ref().is_some_and(|repeat| repeat.from.is_none());
        if inputs.is_empty() && lacks_start && step.use_of_previous != Use::Unread {
            let problem = "`$(previous)` has no value in the first round; give the loop a `from`";
            return Err(step.error("input", problem));
        }
        ensure!(
            !inputs.is_empty(),
            "the job `{}` has no input, since all that it names were skipped",
            step.name
        );
        let job = self.outline(step, scope)?;
        for name in [PRINTED, PRINTED_FORM, MERGED] {
            ensure!(
                job.properties.get(name).is_none(),
                "{name} is not for a pipeline or -D to set"
            );
        }
        Ok(Job { inputs, output: output.to_owned(), ..job })
    }

    /// The compression that is still to be done if this step's output goes to the folder of `-o`.
    pub fn owed_compression(&self, step: &Step, scope: &Scope) -> Result<Option<Owed>> {
        if compression::may_compress(step, &self.schedule, self.request) {
            return Ok(None);
        }
        Owed::by(&lower::job(step, scope, &self.defaults)?.properties)
    }

    /// The tables `$(param.names)` that the step's job ships. `scheme` makes a URI of an output.
    pub fn name_tables(
        &self,
        step: &Step,
        scope: &Scope,
        locations: &Locations,
        scheme: &str,
    ) -> Vec<NameTable> {
        // The word that names one may be left out, for the lack of another value.
        let Ok(job) = self.outline(step, scope) else { return Vec::new() };
        let params = self.request.program.params_with_names.iter();
        params
            .filter_map(|param| NameTable::if_lacking(param, &job, scope, locations, scheme))
            .collect()
    }

    /// The files to put beside the result's parts.
    pub fn beside(&self, scope: &Scope) -> Result<Vec<SmallFile>> {
        let files = lets::beside(&self.request.program.ending.beside, scope)?;
        Ok(if self.schedule.is_cut_short() { Vec::new() } else { files })
    }

    /// The same for the result of a `run` step.
    pub fn beside_result(&self, name: &str, scope: &Scope) -> Result<Vec<SmallFile>> {
        let program = self.request.program;
        match program.result(name).and_then(|result| result.maker) {
            Some(maker) => lets::beside(&program.units[maker].beside, scope),
            None => Ok(Vec::new()),
        }
    }

    /// The command that prints the result, unless its parts are to be printed as they are.
    pub fn printer(&self, scope: &Scope) -> Result<Option<&'a LocalCommand>> {
        if let Some(skip) = &self.request.program.ending.skip_print
            && !self.schedule.is_cut_short()
            // It is always safe to run the command, so a `let` need not print what this asks for.
            && skip.names().all(|name| scope.get(name).is_some())
            && values::holds(scope, skip).context("skip-print")?
        {
            return Ok(None);
        }
        Ok(self.print_command())
    }

    /// Whether the `print` command merges the parts, so that they cannot be printed one by one.
    pub fn print_merges(&self) -> Result<bool> {
        let Some(merges) = &self.request.program.ending.print_merges else { return Ok(false) };
        // A `let` of the user's own need not print what this asks for.
        let is_known = merges.names().all(|name| self.scope.get(name).is_some());
        Ok(is_known && values::holds(&self.scope, merges).context("print-merges")?)
    }

    /// Whether the job has the engine's number of reducers, which nobody has asked for.
    pub fn has_default_reducers(&self, job: &Job) -> bool {
        let options = &self.request.options;
        options.reducers.is_none()
            && options.properties.get(properties::REDUCERS).is_none()
            && job.properties.get(properties::REDUCERS) == self.defaults.get(properties::REDUCERS)
    }

    /// The values of `task-print`, one to a line. `None` if it has no item, or one with no value.
    pub fn printed_form(&self) -> Result<Option<String>> {
        let mut filler = Filler::new(&self.scope, FileWord::Link);
        let mut values = Vec::new();
        for template in &self.request.program.ending.task_print {
            // It is always safe to run the command, so a `let` need not print what this asks for.
            let is_known = template.names().all(|name| self.scope.get(name).is_some());
            let words = if is_known { filler.words(template)? } else { Vec::new() };
            if words.is_empty() {
                return Ok(None);
            }
            values.extend(words);
        }
        let form = values.join("\n");
        let fits_in_variable = form.len() <= properties::MAX_VARIABLE_BYTES;
        Ok(Some(form).filter(|_| !values.is_empty() && fits_in_variable))
    }

    /// As [`Self::printer`], for a script, which may not know yet whether `skip-print` holds.
    pub fn print_command(&self) -> Option<&'a LocalCommand> {
        if self.schedule.is_cut_short() { None } else { self.request.program.ending.print.as_ref() }
    }
}

/// The most rounds of a loop.
pub fn rounds(repeat: &Repeat, scope: &Scope) -> Result<u32> {
    let text = values::text(scope, &repeat.limit)?;
    match text.parse() {
        Ok(limit @ 1..) => Ok(limit),
        _ => Err(repeat
            .place
            .child("limit")
            .error(format!("this must be a whole number from 1, not {}", excerpt(&text)))),
    }
}
