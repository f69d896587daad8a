//! The cluster's file systems, through `hadoop fs`.

use std::cell::{OnceCell, RefCell};
use std::ffi::OsStr;
use std::fs;
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use job::{InputFile, Storage, paths, shell_word};
use protocol::report::note;

use crate::catalog::Catalog;
use crate::client::{Client, run_undisturbed};
use crate::links::{self, Links};
use crate::listing::Listing;
use crate::parts::{self, PartOrder};
use crate::starts::Starts;

/// `hadoop fs -mkdir` takes no mode, but it obeys this mask.
const PRIVATE: &str = "-Dfs.permissions.umask-mode=077";

/// A command line holds about 2 MiB.
const GLOBS_PER_CALL: usize = 2000;

pub struct ClusterStorage {
    client: Client,
    /// Found on first use, unless the user gave it.
    temporary_root: OnceCell<String>,
    starts: RefCell<Starts>,
    pub catalog: RefCell<Catalog>,
}

impl ClusterStorage {
    pub fn new(client: Client, temporary_root: Option<String>) -> ClusterStorage {
        let temporary_root = temporary_root.map_or_else(OnceCell::new, OnceCell::from);
        ClusterStorage {
            client,
            temporary_root,
            starts: RefCell::default(),
            catalog: RefCell::default(),
        }
    }

    /// A private folder on this machine.
    pub fn scratch(&self) -> &Path {
        &self.client.scratch
    }

    /// `/tmp` on the default file system, or the scratch folder if that is this machine's.
    fn default_temporary_root(&self) -> Result<String> {
        // Of the `fs` commands, only this one names the default file system.
        let table = self.client.fs(&["-df", "/"]).context("cannot reach Hadoop's file system")?;
        // A site's own script may print something before the table.
        let rows = table.rsplit_once("Filesystem").map_or(&*table, |(_, rows)| rows);
        let uri = rows.split_whitespace().find(|word| word.contains(":/"));
        let uri = uri.context("`hadoop fs -df /` names no file system")?;
        if uri.starts_with("file:") {
            return links::file_uri(&self.client.scratch);
        }
        // The third slash of `hdfs://host/path` starts the path.
        let path_start = uri.match_indices('/').nth(2).map_or(uri.len(), |(at, _)| at);
        Ok(format!("{}/tmp", &uri[..path_start]))
    }

    fn make_remote_folder(&self, folder: &str) -> io::Result<()> {
        // Usually the parent exists, and one call is enough.
        if self.client.fs(&[PRIVATE, "-mkdir", folder]).is_ok() {
            return Ok(());
        }
        // The folders above it are made apart, so that they get the usual mode.
        let parent = folder.rsplit_once('/').map_or(folder, |(parent, _)| parent);
        self.client.fs(&["-mkdir", "-p", parent])?;
        self.client.fs(&[PRIVATE, "-mkdir", "-p", folder])?;
        Ok(())
    }
}

impl Storage for ClusterStorage {
    fn list(&self, glob: &str) -> Result<Option<Vec<InputFile>>> {
        let text = match self.client.fs(&["-ls", "-R", glob]) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            text => text.with_context(|| format!("cannot list {glob}"))?,
        };
        let listing = Listing::parse(glob, &text)?;
        for (folder, count) in listing.entry_counts {
            self.catalog.borrow_mut().add_folder(folder, count);
        }
        let files = listing.files.into_iter().map(|(uri, len)| InputFile::new(uri.into(), len));
        Ok(Some(files.collect()))
    }

    fn open(&self, file: &str) -> Result<Box<dyn Read + Send>> {
        Ok(self.starts.borrow_mut().open(&self.client, file)?)
    }

    fn open_decoded(&self, file: &Path) -> Result<Box<dyn Read + Send>> {
        let uri = match paths::remote(file) {
            Some(uri) => uri.to_owned(),
            None => {
                let Links { folder, names } = Links::new(self.scratch(), [file].into_iter())?;
                links::file_uri(&folder.join(&names[0]))?
            }
        };
        Ok(Box::new(self.client.stream(self.client.fs_command(&["-text", &paths::literal(&uri)]))?))
    }

    /// A listing has times only to the minute, so this asks for them in milliseconds.
    fn stamp(&self, globs: &[String]) -> Result<Option<String>> {
        let mut stamp = String::new();
        for some in globs.chunks(GLOBS_PER_CALL) {
            let mut command = self.client.fs_command(&["-stat", "%n %b %Y"]);
            command.args(some);
            match self.client.run(command) {
                Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
                lines => stamp += &lines.with_context(|| format!("cannot look at {}", some[0]))?,
            }
        }
        Ok(Some(stamp))
    }

    fn part_order(&self, output: &str) -> String {
        let catalog = self.catalog.borrow();
        catalog.part_order(&paths::literal(output)).map(PartOrder::to_text).unwrap_or_default()
    }

    fn recall_part_order(&self, output: &str, order: &str) {
        if let Some(order) = PartOrder::parse(order) {
            self.catalog.borrow_mut().add_part_order(output, order);
        }
    }

    fn removal_line(&self, folder: &str) -> String {
        let command = self.client.removal(folder);
        let word = |text: &OsStr| shell_word(&text.to_string_lossy());
        let mut words = Vec::new();
        for (name, value) in command.get_envs() {
            words.push(format!("{}={}", name.display(), word(value.unwrap_or_default())));
        }
        words.extend([command.get_program()].into_iter().chain(command.get_args()).map(word));
        words.join(" ")
    }

    fn temporary_root(&self) -> Result<String> {
        if let Some(root) = self.temporary_root.get() {
            return Ok(root.clone());
        }
        let root = self.default_temporary_root()?;
        Ok(self.temporary_root.get_or_init(|| root).clone())
    }

    fn make_folder(&self, folder: &str) -> Result<()> {
        let made = match paths::local(folder) {
            Ok(path) => fs::create_dir_all(path),
            Err(_) => self.make_remote_folder(folder),
        };
        made.with_context(|| format!("cannot create {folder}"))
    }

    fn removal(&self, folder: &str) -> Box<dyn FnOnce() + Send> {
        let command = self.client.removal(folder);
        let folder = folder.to_owned();
        Box::new(move || {
            let removed = match paths::local(&folder) {
                Ok(path) if !Path::new(path).exists() => Ok(()),
                Ok(path) => fs::remove_dir_all(path).map_err(Into::into),
                Err(_) => run_undisturbed(command),
            };
            if let Err(error) = removed {
                note(&format!("tabmill: warning: cannot remove {folder}: {error}"));
            }
        })
    }

    fn fetch(&self, output: &str, to: &Path) -> Result<()> {
        const COPY: &str = "output";
        let input = paths::literal(output);
        let holder = tempfile::tempdir_in(to.parent().unwrap_or(to))?;
        // Hadoop would read a local path as a URI, with its own ideas of `%`, `:` and spaces. So it
        // runs in the folder, and is given only a name.
        let mut command = self.client.fs_command(&["-get", &input, COPY]);
        command.current_dir(holder.path());
        self.client.run(command).with_context(|| format!("cannot fetch {output}"))?;
        fs::create_dir(to)?;
        let catalog = self.catalog.borrow();
        parts::move_in_order(&holder.path().join(COPY), to, catalog.part_order(&input))
    }

    fn put(&self, files: &[PathBuf], folder: &str) -> Result<()> {
        for file in files {
            // As in `fetch`, Hadoop is given only a name.
            let name = file.file_name().unwrap_or_default().to_string_lossy();
            let mut command =
                self.client.fs_command(&["-put", "-f", &name, &paths::literal(folder)]);
            command.current_dir(file.parent().unwrap_or(file));
            self.client.run(command).with_context(|| format!("cannot copy to {folder}"))?;
        }
        Ok(())
    }

    fn rename(&self, from: &str, to: &str) -> Result<()> {
        let command = self.client.fs_command(&["-mv", &paths::literal(from), to]);
        run_undisturbed(command).with_context(|| format!("cannot move {from} to {to}"))
    }
}
