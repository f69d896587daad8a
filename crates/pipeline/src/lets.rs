//! Runs the `let` commands, which look at the inputs and print `name=value` lines.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::process::Stdio;

use anyhow::{Context, Result, anyhow};
use host::ProcessGroup;
use indexmap::IndexMap;
use job::{Event, Events, InputFile, paths};
use protocol::task::MEMORY_VARIABLE;
use protocol::text::printable;

use crate::call::{Call, WrongCall};
use crate::definition::LocalCommand;
use crate::inputs::text_bytes;
use crate::scope::Value;
use crate::staging;

const HEAD_BYTES: u64 = 1 << 20;
/// How many of a parameter's files are shown, on this machine. On a cluster it is one.
const LOCAL_HEADS: usize = 4;

impl Call<'_> {
    pub(crate) fn run_lets(&mut self, events: &dyn Events) -> Result<()> {
        let mut listings = IndexMap::new();
        for name in self.pipeline.params.keys() {
            if let Some(Value::Paths(inputs)) = self.scope.get(name)
                && self.read_by_jobs.contains(name)
                && self.pipeline.lets.values().any(|command| command.names(name))
            {
                listings.insert(name, self.write_listing(name, inputs)?);
            }
        }
        for (name, command) in &self.pipeline.lets {
            for (key, words) in self.run_let(command, &listings, events)? {
                let listed = listings.iter().find(|(_, listing)| words == [listing.as_str()]);
                let files = listed.and_then(|(param, _)| self.scope.get(param)).cloned();
                self.scope.set(&format!("{name}.{key}"), files.unwrap_or(Value::Words(words)));
            }
        }
        Ok(())
    }

    fn run_let(
        &self,
        local: &LocalCommand,
        listings: &IndexMap<&String, String>,
        events: &dyn Events,
    ) -> Result<IndexMap<String, Vec<String>>> {
        let mut scope = self.scope.clone();
        listings.iter().for_each(|(name, listing)| scope.set(name, Value::word(listing)));
        let command = scope.command(&local.words, &mut |file| Ok(file.source))?;
        let [stdout, stderr] = ["let-stdout", "let-stderr"].map(|name| self.scratch.join(name));
        let mut process = local.process(&command, &self.options.tools)?;
        process.env_remove(MEMORY_VARIABLE);
        process.envs(self.options.task_memory.map(|bytes| (MEMORY_VARIABLE, bytes.to_string())));
        process.stdin(Stdio::null()).stdout(File::create(&stdout)?).stderr(File::create(&stderr)?);
        let status = ProcessGroup::spawn(process).and_then(ProcessGroup::finish);
        let status = status
            .with_context(|| format!("cannot run the `let` command `{command}`"))
            .context(WrongCall)?;

        let said: Vec<_> = String::from_utf8_lossy(&fs::read(stderr)?)
            .lines()
            .map(|line| printable(line.as_bytes()))
            .collect();
        if !status.success() {
            let error = match said.join("\n").trim() {
                "" => anyhow!("the `let` command `{command}` failed with {status}"),
                said => anyhow!("{said}"),
            };
            return Err(if status.code() == Some(2) { error.context(WrongCall) } else { error });
        }
        said.iter().for_each(|line| events.send(Event::Note(line)));
        let mut values = IndexMap::<_, Vec<_>>::new();
        for line in fs::read_to_string(stdout)
            .with_context(|| format!("cannot read what `{command}` printed"))?
            .lines()
        {
            let (name, value) =
                line.split_once('=').map_or((line, None), |(name, value)| (name, Some(value)));
            values.entry(name.to_owned()).or_default().extend(value.map(str::to_owned));
        }
        Ok(values)
    }

    /// Writes a line of `SIZE<TAB>HEAD<TAB>NAME` for each file, and returns the listing's path.
    fn write_listing(&self, param: &str, inputs: &[PathBuf]) -> Result<String> {
        let (mut listing, mut folders, mut heads) = (Vec::new(), HashSet::new(), 0);
        for (found, file) in self.inputs.of(inputs) {
            let is_new_folder = folders.insert(found.name.parent());
            let names = self.pipeline.beside.keys().filter(|_| is_new_folder);
            let beside: Vec<_> =
                names.filter_map(|name| self.inputs.beside(found, name.as_ref())).collect();
            let mut head = PathBuf::new();
            if !beside.is_empty()
                || file.len > 0 && heads < if file.uri().is_some() { 1 } else { LOCAL_HEADS }
            {
                head = tempfile::tempdir_in(self.scratch)?.keep().join("head");
                self.copy_head(file, &head)?;
                for other in beside {
                    self.copy_head(
                        &other,
                        &head.with_file_name(other.path.file_name().unwrap_or_default()),
                    )?;
                }
                heads += 1;
            }
            let name = printable(found.name.as_os_str().as_encoded_bytes());
            writeln!(listing, "{}\t{}\t{name}", text_bytes(file), head.display())?;
        }
        let path = self.scratch.join(format!("{param}.listing"));
        fs::write(&path, listing).with_context(|| format!("cannot write {}", path.display()))?;
        Ok(paths::text(&path)?.to_owned())
    }

    fn copy_head(&self, file: &InputFile, to: &Path) -> Result<()> {
        let mut head = Vec::with_capacity(HEAD_BYTES as usize);
        let read = staging::open(file, self.storage)
            .and_then(|source| source.take(HEAD_BYTES).read_to_end(&mut head));
        read.with_context(|| format!("cannot read {}", file.path.display()))?;
        fs::write(to, head).with_context(|| format!("cannot write {}", to.display()))
    }
}
