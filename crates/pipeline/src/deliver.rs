//! What becomes of a job's output: it is printed, committed, or kept for a look.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use host::glob;
use job::paths;

use crate::call::{Call, Options};
use crate::comparison::Comparison;
use crate::definition::{LocalCommand, Step};
use crate::destination::{Destination, KEPT, Pending};
use crate::print;

impl Call<'_> {
    /// `is_final` is false for an earlier job's output, which `beside` and `print` do not describe.
    pub(crate) fn deliver(
        &self,
        mut result: String,
        is_final: bool,
        pending: Option<Pending>,
    ) -> Result<()> {
        let stays_remote = matches!(pending, Some(Pending::Remote(..)));
        if !stays_remote && (self.storage.is_some() || self.options.resume) {
            let holder = pending.as_ref().map_or(paths::text(self.scratch), Pending::holder)?;
            let copy = format!("{holder}/result");
            self.copy_output(&result, Path::new(&copy), |from, to| {
                fs::hard_link(from, to).or_else(|_| copy_file(from, to))
            })?;
            result = copy;
        }
        let folder = if stays_remote { self.scratch } else { Path::new(&result) };
        let beside = if is_final { self.beside()? } else { Vec::new() };
        let write = |(name, lines): (&str, Vec<String>)| write_lines(&folder.join(name), &lines);
        let beside = beside.into_iter().map(write).collect::<Result<Vec<_>>>()?;
        if let Some(storage) = self.storage.filter(|_| stays_remote) {
            storage.put(&beside, &result)?;
        }
        match self.destination.as_ref().zip(pending) {
            Some((destination, pending)) => destination.commit(pending, &result),
            None => {
                let printer = if is_final { self.printer()? } else { None };
                print::print(&self.scope, Path::new(&result), printer, &self.options.tools)
            }
        }
    }

    fn printer(&self) -> Result<Option<&LocalCommand>> {
        let is_skipped = self
            .pipeline
            .skip_print
            .as_ref()
            .map_or(Ok(false), |skip| skip.holds(&self.scope))
            .context("skip-print")?;
        Ok(self.pipeline.print.as_ref().filter(|_| !is_skipped))
    }

    /// Whether it is certain, before the job runs, that its parts will be copied to stdout and no more.
    pub(crate) fn only_prints(&self, step: &Step) -> bool {
        let Options { output, keep, until, .. } = &self.options;
        let mut later = self.steps.iter().skip_while(|other| other.name != step.name).skip(1);
        let is_settled =
            |test: &Comparison| test.names().all(|name| name.split('.').next() != Some(&step.name));
        let is_skipped = |other: &Step| {
            other.when.as_ref().is_some_and(|when| {
                is_settled(when) && matches!(when.holds(&self.scope), Ok(false))
            })
        };
        let could_win = |other: &&&Step| other.position > step.position;
        output.is_none()
            && keep.is_none()
            && until.is_none()
            && self.storage.is_none()
            && step.repeat.is_none()
            && self.pipeline.skip_print.iter().all(is_settled)
            && matches!(self.printer(), Ok(None))
            && later.all(|other| is_skipped(other))
            && self.steps.iter().filter(could_win).all(|other| is_skipped(other))
    }

    /// Where `--keep` puts this job's output.
    pub(crate) fn place_to_keep(&self, step: &Step) -> Result<Option<Destination>> {
        let place = |folder: &PathBuf| {
            let (folder, beside) =
                (folder.join(&step.name), self.pipeline.beside.keys().cloned().collect());
            Destination::new(
                &folder,
                self.options.overwrite || folder.join(KEPT).exists(),
                beside,
                self.inputs.files(),
                None,
            )
        };
        self.options.keep.as_ref().map(place).transpose().context("cannot use --keep")
    }

    pub(crate) fn keep(&self, step: &Step, output: &str) -> Result<()> {
        let Some(destination) = self.place_to_keep(step)? else { return Ok(()) };
        let pending = destination.prepare(None)?;
        let copy = format!("{}/result", pending.holder()?);
        self.copy_output(output, Path::new(&copy), copy_file)?;
        write_lines(&Path::new(&copy).join(KEPT), &[""; 0])?;
        destination.commit(pending, &copy)
    }

    /// Only at the end is it known which job's output the `beside` files describe.
    pub(crate) fn describe_kept(&self, step: &Step) -> Result<()> {
        let Some(folder) = self.options.keep.as_ref().map(|folder| folder.join(&step.name)) else {
            return Ok(());
        };
        self.beside()?
            .into_iter()
            .try_for_each(|(name, lines)| write_lines(&folder.join(name), &lines).map(drop))
    }

    fn copy_output(&self, output: &str, to: &Path, copy: Copy) -> Result<()> {
        match self.storage {
            Some(storage) => storage.fetch(output, to),
            None => copy_folder(Path::new(output), to, copy)
                .with_context(|| format!("cannot write {}", to.display())),
        }
    }
}

type Copy = fn(&Path, &Path) -> std::io::Result<()>;

fn copy_file(from: &Path, to: &Path) -> std::io::Result<()> {
    fs::copy(from, to).map(drop)
}

fn copy_folder(from: &Path, to: &Path, copy: Copy) -> Result<()> {
    fs::create_dir(to)?;
    glob::children(from)?.iter().try_for_each(|child| {
        let target = to.join(child.file_name().unwrap_or_default());
        if child.is_dir() { copy_folder(child, &target, copy) } else { Ok(copy(child, &target)?) }
    })
}

pub fn write_lines(path: &Path, lines: &[impl AsRef<[u8]>]) -> Result<PathBuf> {
    let text: Vec<_> = lines.iter().flat_map(|line| [line.as_ref(), b"\n"]).collect();
    fs::write(path, text.concat()).with_context(|| format!("cannot write {}", path.display()))?;
    Ok(path.to_owned())
}
