//! The cluster's file systems, through `hadoop fs`.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use host::glob;
use job::{InputFile, Storage, paths};
use protocol::report::log;

use crate::client::run_undisturbed;
use crate::engine::HadoopEngine;
use crate::inputs::part_number;

impl Storage for HadoopEngine {
    fn list(&self, glob: &str) -> Result<Option<Vec<InputFile>>> {
        let listing = match self.client.fs(&["-ls", "-R", glob]) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            listing => listing.with_context(|| format!("cannot list {glob}"))?,
        };
        let start = format!(" {}:/", paths::scheme(glob).unwrap_or_default());
        let (mut files, mut folders) =
            (BTreeMap::new(), HashMap::from([(glob.trim_end_matches('/'), 0)]));
        // A line is `MODE COPIES OWNER GROUP SIZE DATE TIME URI`.
        for (line, at) in listing.lines().filter_map(|line| Some((line, line.find(&start)?))) {
            let (uri, len) = (&line[at + 1..], line[..at].split_whitespace().nth_back(2));
            if let Some(size) = uri.rsplit_once('/').and_then(|(parent, _)| folders.get_mut(parent))
            {
                *size += usize::from(!paths::is_hidden(Path::new(uri)));
            }
            if line.starts_with('d') {
                folders.insert(uri, 0);
            } else {
                let len = len.and_then(|len| len.parse().ok());
                files.insert(uri, len.with_context(|| format!("cannot make sense of {line}"))?);
            }
        }
        let known = &mut self.known.borrow_mut().folder_sizes;
        known.extend(folders.into_iter().map(|(uri, size)| (uri.to_owned(), size)));
        let file = |(uri, len): (&str, u64)| InputFile::new(uri.into(), len);
        Ok(Some(files.into_iter().map(file).collect()))
    }

    fn open(&self, file: &str) -> Result<Box<dyn Read + Send>> {
        let command = self.client.command(&["fs"], &["-cat", &paths::literal(file)]);
        Ok(Box::new(self.client.stream(command)?))
    }

    fn temporary_root(&self) -> Result<String> {
        if let Some(root) = self.temporary_root.get() {
            return Ok(root.clone());
        }
        // Of the `fs` commands, only this one names the default file system.
        let table = self.client.fs(&["-df", "/"]).context("cannot reach Hadoop's file system")?;
        let name = table.split_whitespace().find(|word| word.contains(":/"));
        let root = match name.context("`hadoop fs -df /` names no file system")? {
            name if name.starts_with("file:") => {
                format!("file://{}", paths::text(&self.client.scratch)?)
            }
            name => format!("{}/tmp", name.splitn(4, '/').take(3).collect::<Vec<_>>().join("/")),
        };
        Ok(self.temporary_root.get_or_init(|| root).clone())
    }

    fn make_folder(&self, folder: &str) -> Result<()> {
        // Any folders above it get the usual mode.
        let make = |words: &[&str]| self.client.fs(words).map(drop);
        let private = ["-Dfs.permissions.umask-mode=077", "-mkdir", "-p", folder];
        let parent = folder.rsplit_once('/').map_or(folder, |(parent, _)| parent);
        let made = match paths::local(folder) {
            Ok(path) => fs::create_dir_all(path),
            Err(_) => make(&[private[0], "-mkdir", folder])
                .or_else(|_| make(&["-mkdir", "-p", parent]).and_then(|()| make(&private))),
        };
        made.with_context(|| format!("cannot create {folder}"))
    }

    fn removal(&self, folder: &str) -> Box<dyn FnOnce() + Send> {
        let words = ["-rm", "-r", "-f", "-skipTrash", &paths::literal(folder)];
        let (command, folder) = (self.client.command(&["fs"], &words), folder.to_owned());
        Box::new(move || {
            let removed = match paths::local(&folder) {
                Ok(path) => fs::remove_dir_all(path).map_err(Into::into),
                Err(_) => run_undisturbed(command),
            };
            if let Err(error) = removed {
                log(&format!("tabmill: warning: cannot remove {folder}: {error}"));
            }
        })
    }

    fn fetch(&self, output: &str, to: &Path) -> Result<()> {
        let copies = tempfile::tempdir_in(to.parent().unwrap_or(to))?;
        let fetched = copies.path().join("output");
        let mut command =
            self.client.command(&["fs"], &["-get", &paths::literal(output), "output"]);
        // Hadoop would read a local path as a URI, with its own ideas of `%`, `:` and spaces.
        command.current_dir(copies.path());
        self.client.run(command).with_context(|| format!("cannot fetch {output}"))?;
        fs::create_dir(to)?;
        let known = self.known.borrow();
        let order = known.part_orders.get(output).into_iter().flatten();
        let mut places: HashMap<_, _> = order.copied().zip(0usize..).collect();
        let paths = glob::children(&fetched)?;
        if !places.is_empty()
            && paths.iter().filter_map(|path| part_number(path)).count() != places.len()
        {
            log(
                "tabmill: warning: Hadoop made other splits than asked, so the parts are in its order and not the input's",
            );
            places.clear();
        }
        for path in paths {
            let renumbered = part_number(&path)
                .and_then(|(number, rest)| Some(format!("part-{:05}{rest}", places.get(&number)?)));
            let name =
                renumbered.map_or(path.file_name().unwrap_or_default().into(), PathBuf::from);
            fs::rename(&path, to.join(name))?;
        }
        Ok(())
    }

    fn put(&self, files: &[PathBuf], folder: &str) -> Result<()> {
        for file in files {
            let name = file.file_name().unwrap_or_default().to_string_lossy();
            let mut command =
                self.client.command(&["fs"], &["-put", "-f", &name, &paths::literal(folder)]);
            command.current_dir(file.parent().unwrap_or(file));
            self.client.run(command).with_context(|| format!("cannot copy to {folder}"))?;
        }
        Ok(())
    }

    fn rename(&self, from: &str, to: &str) -> Result<()> {
        let words = ["-mv", &paths::literal(from), to];
        run_undisturbed(self.client.command(&["fs"], &words))
            .with_context(|| format!("cannot move {from} to {to}"))
    }
}
