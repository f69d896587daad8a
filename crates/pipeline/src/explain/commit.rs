//! The atomic commit in shell. It takes the steps of `host::PendingOutput`, which a script cannot
//! call: the result is put in a hidden folder beside its destination, and appears by one rename.

use anyhow::Result;
use job::paths;

use super::shell::{self, Script, word};
use crate::delivery::Destination;

/// The starts of the commands that work on one kind of file system.
struct FileCommands {
    exists: &'static str,
    make_folders: &'static str,
    make_private_folder: &'static str,
    /// Brings the result there from where the jobs left it.
    bring_result: &'static str,
    rename: &'static str,
    remove_empty_folder: &'static str,
    remove_all: &'static str,
}

const THIS_MACHINE: FileCommands = FileCommands {
    exists: "test -e",
    make_folders: "mkdir -p",
    make_private_folder: "mkdir -m 700",
    bring_result: r#"mv "$here/result""#,
    rename: "mv -T",
    remove_empty_folder: "rmdir",
    remove_all: "rm -rf",
};

const CLUSTER: FileCommands = FileCommands {
    exists: "hadoop fs -test -e",
    make_folders: "hadoop fs -mkdir -p",
    make_private_folder: "hadoop fs -Dfs.permissions.umask-mode=077 -mkdir",
    bring_result: r#"hadoop fs -cp "$result""#,
    rename: "hadoop fs -mv",
    remove_empty_folder: "hadoop fs -rmdir",
    remove_all: "hadoop fs -rm -r -f -skipTrash",
};

pub struct Commit {
    commands: FileCommands,
    /// The destination, as a word of the shell.
    folder: String,
    /// The folder above it, as a word of the shell that ends in a slash.
    parent: String,
    overwrite: bool,
}

impl Commit {
    pub fn new(destination: &Destination, overwrite: bool) -> Result<Commit> {
        let folder = &destination.folder;
        if let Some(uri) = paths::remote(folder) {
            let parent = uri.rsplit_once('/').map_or(uri, |(parent, _)| parent);
            let parent = word(&format!("{parent}/"));
            return Ok(Commit { commands: CLUSTER, folder: word(uri), parent, overwrite });
        }
        let folder = std::path::absolute(folder)?;
        let parent = shell::path(&folder.parent().unwrap_or(&folder).join(""))?;
        Ok(Commit { commands: THIS_MACHINE, folder: shell::path(&folder)?, parent, overwrite })
    }

    /// Has the script fail before its jobs run, if it could not commit their result.
    pub fn refuse_existing(&self, script: &mut Script) {
        let Commit { commands: FileCommands { exists, .. }, folder, .. } = self;
        if !self.overwrite {
            let complaint = format!(r"printf '%s exists\n' {folder} >&2");
            script.line(format!("if {exists} {folder}; then {complaint}; exit 1; fi"));
        }
    }

    pub fn write(&self, script: &mut Script) {
        self.prepare(script);
        script.comment("A signal between two renames could lose an earlier result.");
        script.line("trap '' HUP INT TERM");
        if self.overwrite {
            self.move_earlier_result_aside(script);
        }
        self.rename_result(script);
    }

    fn prepare(&self, script: &mut Script) {
        let Commit { commands, parent, .. } = self;
        script.line(format!("{} {parent}", commands.make_folders));
        script.line(format!("pending={parent}.tabmill-${{here##*.}}"));
        script.line(format!(r#"{} "$pending""#, commands.make_private_folder));
        script.line(format!(r#"trap '{} "$pending" >&2; clean_up' EXIT"#, commands.remove_all));
        script.line(format!(r#"{} "$pending/result""#, commands.bring_result));
    }

    /// Only a job's output or an empty folder makes way.
    fn move_earlier_result_aside(&self, script: &mut Script) {
        let FileCommands { exists, rename, remove_empty_folder, .. } = self.commands;
        let folder = &self.folder;
        script.open(format!("if {exists} {folder}/_SUCCESS; then"));
        script.line(format!(r#"{rename} {folder} "$pending/_replaced""#));
        script.turn(&format!("elif {exists} {folder}; then"));
        script.line(format!("{remove_empty_folder} {folder}"));
        script.close("fi");
    }

    fn rename_result(&self, script: &mut Script) {
        let FileCommands { exists, rename, .. } = self.commands;
        let folder = &self.folder;
        script.open(format!(
            r#"if {exists} {folder} || ! {rename} "$pending/result" {folder}; then"#
        ));
        script.line(format!(r"printf 'cannot move the output to %s\n' {folder} >&2"));
        if self.overwrite {
            // If the earlier result cannot go back either, the hidden folder stays and keeps it.
            let earlier = r#""$pending/_replaced""#;
            let restore = format!("{rename} {earlier} {folder} || trap clean_up EXIT");
            script.line(format!("if {exists} {earlier}; then {restore}; fi"));
        }
        script.line("exit 1");
        script.close("fi");
    }
}
