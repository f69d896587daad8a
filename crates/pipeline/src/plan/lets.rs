//! Runs the `let` commands, which look at the inputs and print `name=value` lines.

use std::collections::HashSet;
use std::fs::{self, File};
use std::process::{ExitStatus, Stdio};

use anyhow::{Context, Error, Result, anyhow};
use host::ProcessGroup;
use indexmap::IndexMap;
use job::{Command, Event, Events};
use protocol::listing::{MoreHeads, TAILS_LATER};
use protocol::starts;
use protocol::task::MEMORY_VARIABLE;
use protocol::text::{excerpt, printable};

use super::local_command;
use super::request::Request;
use super::scope::{Scope, Value};
use crate::language::LocalCommand;
use crate::staging::Listings;
use crate::wrong_call::WrongCall;

/// The exit status by which a `let` command says that the call is wrong, and not the data.
const WRONG_CALL_STATUS: i32 = 2;

/// A command that has asked to be run again once a stream's end is known.
pub struct SecondLook<'a> {
    local: &'a LocalCommand,
    command: Command,
    more_heads: Option<MoreHeads>,
    /// What its first run wrote.
    printed: String,
    said: Vec<String>,
}

impl SecondLook<'_> {
    /// Runs the command again, and shows its new warnings. The jobs have run, so it is too late for
    /// any new value, and the user is warned of that too.
    pub fn take(
        &self,
        request: &Request,
        listings: &Listings,
        scope: &Scope,
        events: &dyn Events,
    ) -> Result<()> {
        write_listings(request, listings, scope, self.more_heads)?;
        let outcome = run(request, self.local, &self.command)?;
        let said = outcome.said();
        let printed = outcome.into_printed(&self.command)?;
        let new_lines = said.iter().filter(|line| !self.said.contains(line));
        for warning in new_lines.filter_map(|line| line.strip_prefix("warning: ")) {
            events.send(Event::Warning(warning));
        }
        let earlier: HashSet<&str> = self.printed.lines().collect();
        if let Some(line) = printed.lines().find(|line| !earlier.contains(line)) {
            let value = line.split_once('=').map_or(line, |(_, value)| value);
            events.send(Event::Warning(&format!(
                "the end of the stream calls for {}, but the jobs ran without it; add that, or \
                 save the stream as a file",
                excerpt(value)
            )));
        }
        Ok(())
    }
}

/// Runs each command in turn, and adds what it prints to `scope`.
pub fn run_all<'a>(
    request: &Request<'a>,
    listings: &Listings,
    scope: &mut Scope,
    events: &dyn Events,
) -> Result<Vec<SecondLook<'a>>> {
    let mut second_looks = Vec::new();
    let mut more_heads = None;
    let mut listing_paths = write_listings(request, listings, scope, more_heads)?;
    for (name, local) in &request.pipeline.lets {
        let mut with_listings = scope.clone();
        for (param, path) in &listing_paths {
            with_listings.set(param, Value::word(path));
        }
        let command = local_command::fill(local, &with_listings).context(WrongCall)?;
        let mut outcome = run(request, local, &command)?;
        // A command that asks for more heads gets them, and what it said without them is dropped.
        while let asked = MoreHeads::asked_in(&String::from_utf8_lossy(&outcome.stdout))
            && asked > more_heads
        {
            more_heads = asked;
            listing_paths = write_listings(request, listings, scope, more_heads)?;
            outcome = run(request, local, &command)?;
        }
        let said = outcome.said();
        let printed = outcome.into_printed(&command)?;
        for line in &said {
            events.send(Event::Note(line));
        }
        if printed.lines().any(|line| line == TAILS_LATER) {
            second_looks.push(SecondLook {
                local,
                command,
                more_heads,
                printed: printed.clone(),
                said,
            });
        }
        for (key, words) in parse_values(&printed) {
            // These are facts about files, so they hold for every job and need no name of a `let`.
            if key == starts::NAME {
                scope.set(key, Value::Words(words));
                continue;
            }
            // The path of a listing stands for its parameter, so a command can pick a job's input.
            let listed = listing_paths.iter().find(|(_, path)| words == [path.as_str()]);
            let value = match listed {
                Some((param, _)) => scope.require(param)?.clone(),
                None => Value::Words(words),
            };
            scope.set(&format!("{name}.{key}"), value);
        }
    }
    Ok(second_looks)
}

/// Lists each parameter that a job reads and a `let` names. Returns the paths by parameter.
fn write_listings<'a>(
    request: &Request<'a>,
    listings: &Listings,
    scope: &Scope,
    more_heads: Option<MoreHeads>,
) -> Result<IndexMap<&'a str, String>> {
    let pipeline = request.pipeline;
    let beside: Vec<_> = pipeline.beside.keys().map(String::as_str).collect();
    let mut paths = IndexMap::new();
    for param in pipeline.params.keys() {
        if let Some(Value::Paths(inputs)) = scope.get(param)
            && pipeline.is_read_by_job(param)
            && pipeline.lets.values().any(|local| local.mentions(param))
        {
            paths.insert(param.as_str(), listings.write(param, inputs, &beside, more_heads)?);
        }
    }
    Ok(paths)
}

/// How one run of a command ended.
struct Outcome {
    status: ExitStatus,
    stdout: Vec<u8>,
    stderr: Vec<u8>,
}

fn run(request: &Request, local: &LocalCommand, command: &Command) -> Result<Outcome> {
    let stdout = request.scratch.join("let-stdout");
    let stderr = request.scratch.join("let-stderr");
    let mut process = local_command::process(local, command, &request.options.tools)?;
    match request.options.task_memory {
        Some(bytes) => process.env(MEMORY_VARIABLE, bytes.to_string()),
        None => process.env_remove(MEMORY_VARIABLE),
    };
    process.stdin(Stdio::null()).stdout(File::create(&stdout)?).stderr(File::create(&stderr)?);
    let status = ProcessGroup::spawn(process)
        .and_then(ProcessGroup::finish)
        .with_context(|| format!("cannot run the `let` command `{command}`"))
        .context(WrongCall)?;
    Ok(Outcome { status, stdout: fs::read(stdout)?, stderr: fs::read(stderr)? })
}

impl Outcome {
    fn said(&self) -> Vec<String> {
        let said = String::from_utf8_lossy(&self.stderr);
        said.lines().map(|line| printable(line.as_bytes())).collect()
    }

    /// The command's stdout, if it has succeeded.
    fn into_printed(self, command: &Command) -> Result<String> {
        if !self.status.success() {
            return Err(failure(command, self.status, &self.said().join("\n")));
        }
        String::from_utf8(self.stdout)
            .with_context(|| format!("cannot read what `{command}` printed"))
    }
}

/// What the command said on stderr is the whole message, if it said anything.
fn failure(command: &Command, status: ExitStatus, said: &str) -> Error {
    let error = match said.trim() {
        "" => anyhow!("the `let` command `{command}` failed with {status}"),
        said => anyhow!("{said}"),
    };
    if status.code() == Some(WRONG_CALL_STATUS) { error.context(WrongCall) } else { error }
}

/// A line `name=value` adds a value to a name, and a bare `name` declares it with no value.
fn parse_values(printed: &str) -> IndexMap<&str, Vec<String>> {
    let mut values: IndexMap<_, Vec<_>> = IndexMap::new();
    for line in printed.lines() {
        if let Some((name, value)) = line.split_once('=') {
            values.entry(name).or_default().push(value.to_owned());
        } else {
            values.entry(line).or_default();
        }
    }
    values
}
