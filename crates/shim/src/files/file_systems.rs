//! Looks paths up in the two file systems that a script can name: HDFS and this machine's.

use std::ffi::OsStr;
use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};
use std::{env, io};

use anyhow::{Context, Result, bail, ensure};
use job::properties::DEFAULT_FILE_SYSTEM;
use job::{Properties, paths};
use percent_encoding::percent_decode_str;

use super::accounts;
use super::attributes::Attributes;
use super::entry::{Entry, Problem};
use super::location::{Location, System};
use crate::mistake::Mistake;

/// In a task, this variable has the HDFS path of the job's output. On a cluster that folder exists
/// while the job runs, so a task may put files there.
pub const PENDING_OUTPUT: &str = "TABMILL_SHIM_OUTPUT";

/// The name node of Hadoop's guide to a one-node cluster.
const DEFAULT_AUTHORITY: &str = "localhost:9000";

pub struct FileSystems {
    root: PathBuf,
    user: String,
    /// The file system of a path that has no scheme.
    default: System,
    /// The host and port in the full name of an HDFS file.
    authority: String,
    /// The HDFS folders that need no `mkdir`. Those above them need none either.
    implied: Vec<PathBuf>,
    wants_trash: bool,
}

impl FileSystems {
    /// `root` has no link in its path. `properties` may name another default file system.
    pub fn new(root: &Path, properties: &Properties) -> Result<FileSystems> {
        let user = accounts::current_user()?;
        let mut implied = vec![Path::new("/user").join(&user)];
        implied.extend(env::var_os(PENDING_OUTPUT).map(PathBuf::from));
        let location = match properties.get(DEFAULT_FILE_SYSTEM) {
            None => Location::parse("hdfs:///")?,
            // These two forms are from Hadoop 1.
            Some("local") => Location::parse("file:///")?,
            Some(host) if !host.contains('/') => {
                Location { authority: host, ..Location::parse("hdfs:///")? }
            }
            Some(uri) => Location::parse(uri)?,
        };
        let default = location
            .system
            .with_context(|| Mistake(format!("No scheme in default FS: {}", location.text)))?;
        let authority =
            if location.authority.is_empty() { DEFAULT_AUTHORITY } else { location.authority };
        let wants_trash = properties.get("fs.trash.interval").is_some_and(|minutes| minutes != "0");
        Ok(FileSystems {
            root: root.into(),
            user,
            default,
            authority: authority.into(),
            implied,
            wants_trash,
        })
    }

    pub fn user(&self) -> &str {
        &self.user
    }

    /// Whether the call has asked for a trash, which the shim does not have.
    pub fn wants_trash(&self) -> bool {
        self.wants_trash
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// What stands before the path in a full name, such as `hdfs://localhost:9000`.
    pub fn uri(&self, system: System) -> String {
        match system {
            System::Hdfs => format!("hdfs://{}", self.authority),
            System::Local => "file://".to_owned(),
        }
    }

    /// The URI of a file system as a whole.
    pub fn name_of(&self, system: System) -> String {
        match system {
            System::Hdfs => self.uri(system),
            System::Local => "file:///".to_owned(),
        }
    }

    pub fn default_system(&self) -> System {
        self.default
    }

    pub fn full_name(&self, entry: &Entry) -> String {
        format!("{}{}", self.uri(entry.system), entry.path.display())
    }

    /// The entry that a path names, with no wildcard in it. It is shown as it was typed.
    pub fn find(&self, text: &str) -> Result<Entry> {
        let location = Location::parse(text)?;
        self.find_in(location.system.unwrap_or(self.default), location)
    }

    /// As [`Self::find`], for an argument that is always a file of this machine.
    pub fn find_local(&self, text: &str) -> Result<Entry> {
        // Hadoop reads such an argument as a URI, and so scripts write a space as `%20`.
        let decoded = percent_decode_str(text).decode_utf8().unwrap_or(text.into());
        let location = if text.is_empty() || decoded.contains(":/") {
            Location::parse(&decoded)?
        } else {
            Location { text, system: None, authority: "", path: &decoded }
        };
        ensure!(
            location.system != Some(System::Hdfs),
            "`{text}': A path on this machine is expected here, and not one in HDFS"
        );
        self.find_in(System::Local, location)
    }

    fn find_in(&self, system: System, location: Location) -> Result<Entry> {
        let working_folder = self.working_folder(system, location)?;
        let path = Path::new("/").join(location.names(&working_folder)?.join("/"));
        ensure_valid(system, &path)?;
        self.look_up(system, path, location.text.to_owned())
    }

    /// What a folder holds, in the order of the names. An inner error is about one of them.
    pub fn children(&self, folder: &Entry) -> Result<Vec<Result<Entry>>> {
        if folder.is_implied {
            return Ok(Vec::new());
        }
        let list = || fs::read_dir(&folder.real)?.map(|child| Ok(child?.file_name())).collect();
        let names: io::Result<Vec<_>> = list();
        let mut names = names.map_err(|error| folder.io_error(error))?;
        names.retain(|name| !host::leftovers::is_temporary(name));
        names.sort();
        Ok(names.iter().map(|name| self.look_up_child(folder, name)).collect())
    }

    /// The place in `folder` for a copy of something that has this name.
    pub fn child(&self, folder: &Entry, name: &OsStr) -> Result<Entry> {
        ensure_valid(folder.system, name.as_ref())?;
        self.look_up_child(folder, name)
    }

    fn look_up_child(&self, folder: &Entry, name: &OsStr) -> Result<Entry> {
        let shown = match folder.shown.as_str() {
            "." => name.display().to_string(),
            above => format!("{}/{}", above.trim_end_matches('/'), name.display()),
        };
        self.look_up(folder.system, folder.path.join(name), shown)
    }

    /// The folder that holds an entry, under its full name. That of `/` is `/` itself.
    pub fn parent(&self, entry: &Entry) -> Result<Entry> {
        let path = entry.path.parent().unwrap_or(&entry.path);
        let shown = format!("{}{}", self.uri(entry.system), path.display());
        self.look_up(entry.system, path.to_owned(), shown)
    }

    /// Fails unless something could be made at `entry` without making a folder first.
    pub fn ensure_parent_exists(&self, entry: &Entry) -> Result<()> {
        if entry.is_typed_as_folder() || !self.parent(entry)?.exists() {
            let problem = Problem::NotFound.text();
            bail!(entry.error(format!("{problem}: `{}'", self.full_name(entry))));
        }
        Ok(())
    }

    /// Whether this is a folder that exists for scripts, be it on disk or not.
    pub fn needs_no_mkdir(&self, entry: &Entry) -> bool {
        let is_root = entry.path.parent().is_none();
        let leads_to = |implied: &PathBuf| implied.starts_with(&entry.path);
        entry.system == System::Hdfs && !is_root && self.implied.iter().any(leads_to)
    }

    pub fn attributes(&self, entry: &Entry) -> Attributes {
        match (&entry.metadata, entry.system) {
            (Some(metadata), System::Local) => Attributes::of_local(metadata),
            _ => Attributes::stored(&entry.real)
                .unwrap_or_else(|| self.new_attributes(entry.is_folder())),
        }
    }

    pub fn new_attributes(&self, is_folder: bool) -> Attributes {
        Attributes::of_new(is_folder, &self.user)
    }

    /// Where a relative path starts.
    pub(super) fn working_folder(&self, system: System, location: Location) -> Result<String> {
        Ok(match system {
            _ if location.path.starts_with('/') => "/".to_owned(),
            System::Hdfs => format!("/user/{}", self.user),
            System::Local => {
                let folder = env::current_dir().context("The current folder is gone")?;
                paths::text(&folder)?.to_owned()
            }
        })
    }

    fn real_path(&self, system: System, path: &Path) -> PathBuf {
        match system {
            System::Hdfs => self.root.iter().chain(path.iter().skip(1)).collect(),
            System::Local => path.to_owned(),
        }
    }

    /// Every entry is made here.
    pub(super) fn look_up(&self, system: System, path: PathBuf, shown: String) -> Result<Entry> {
        let real = self.real_path(system, &path);
        let mut entry = Entry { shown, system, path, real, metadata: None, is_implied: false };
        let found = match system {
            System::Hdfs => self.metadata_without_links(&entry.path),
            System::Local => fs::metadata(&entry.real),
        };
        match found {
            Ok(metadata) => entry.metadata = Some(metadata),
            Err(error)
                if error.kind() == io::ErrorKind::NotFound && self.needs_no_mkdir(&entry) =>
            {
                entry.metadata = Some(fs::metadata(&self.root)?);
                entry.is_implied = true;
            }
            Err(error) if is_absence(&error) => {}
            Err(error) => return Err(entry.io_error(error)),
        }
        Ok(entry)
    }

    /// Goes down from the root one name at a time, and stops at any that HDFS could not hold.
    fn metadata_without_links(&self, path: &Path) -> io::Result<Metadata> {
        let mut real = self.root.clone();
        let mut metadata = fs::metadata(&real)?;
        for name in path.iter().skip(1) {
            real.push(name);
            metadata = fs::symlink_metadata(&real)?;
            if !metadata.is_file() && !metadata.is_dir() {
                let kind = if metadata.is_symlink() { "a symbolic link" } else { "no plain file" };
                return Err(io::Error::other(format!(
                    "{} is {kind}, and could lead out of the root; replace it with a copy",
                    real.display()
                )));
            }
        }
        Ok(metadata)
    }
}

fn is_absence(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
}

/// HDFS allows no colon in a name.
fn ensure_valid(system: System, path: &Path) -> Result<()> {
    let has_colon = path.as_os_str().as_encoded_bytes().contains(&b':');
    if system == System::Hdfs && has_colon {
        let name = path.display();
        bail!(Mistake(format!(
            "Pathname {name} is not a valid DFS filename, since it has a colon"
        )));
    }
    Ok(())
}
