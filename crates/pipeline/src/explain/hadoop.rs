//! A job as a plain `hadoop jar` command, and the copying of local files that it needs.

use std::collections::HashSet;
use std::path::Path;

use anyhow::Result;
use host::tools;
use job::properties::FIRST_RECORDS;
use job::{Counters, Job, Shipped, flags, paths, pins};
use protocol::task::{MEMORY_VARIABLE, ORDER_VARIABLE, UNKNOWN_ORDER};

use super::form::Form;
use super::shell::{self, Script, variable, word};
use super::staging::restage;
use crate::plan::Request;
use crate::staging::Inputs;

const FIND_JAR: &str =
    r#": "${STREAMING_JAR:=$(ls "$HADOOP_HOME"/share/hadoop/tools/lib/hadoop-streaming-*.jar)}""#;

/// Each job is submitted from a folder of its own, where a relative path would lead nowhere.
const MAKE_ABSOLUTE: &str = r#"for name in STREAMING_JAR HADOOP_HOME HADOOP_CONF_DIR YARN_CONF_DIR; do
  eval "case \${$name:-/} in /*) ;; *) $name=\$PWD/\$$name ;; esac"
done"#;

/// `/tmp` on the default file system. Of the `fs` commands, only `-df` names that file system.
const DEFAULT_ROOT: &str =
    r#"$(hadoop fs -df / | awk 'NR == 2 { sub("/$", "", $1); print $1 }')/tmp"#;

const MAKE_WORK: &str = r#"work=$root/tabmill-${here##*.}
clean_up() { rm -rf "$here"; hadoop fs -rm -r -f -skipTrash "$work" >&2; }
trap clean_up EXIT
hadoop fs -mkdir -p "$root"
hadoop fs -Dfs.permissions.umask-mode=077 -mkdir "$work""#;

/// Hadoop passes over a link that leads nowhere when it copies a folder, so each is tested first.
const DEFINE_LINK: &str = r#"link_file() {
  [ -e "$1" ] || { printf '%s does not exist\n' "$1" >&2; exit 1; }
  ln -sfn "$1" "$2"
}"#;

/// Hadoop lists the counters at the end of its log: each group after a tab, and then each counter as
/// `NAME=TOTAL` after two. `ENGINE_GROUPS` stands for the groups that are not those of tasks.
const DEFINE_COUNTER: &str = r#"counter() {
  NAME=$1 awk -F= '/ Counters: [0-9]/ { sum = seen = 0 }
    /^\t[^\t]/ { of_engine = $0 ~ /^\t(ENGINE_GROUPS) *$/ }
    !of_engine && $1 == "\t\t" ENVIRON["NAME"] { sum += $2; seen = 1 }
    END { if (seen) printf "%.0f", sum }'
}"#;

pub struct ClusterForm<'a> {
    pub request: &'a Request<'a>,
    /// The URI under which `work` is made, if not the default.
    pub temporary_root: Option<&'a str>,
}

impl Form for ClusterForm<'_> {
    fn begin(&self, script: &mut Script) -> Result<()> {
        script.line("trap 'rm -rf \"$here\"' EXIT");
        script.line(FIND_JAR);
        script.line(MAKE_ABSOLUTE);
        script.line("export LC_ALL=C.UTF-8");
        let pinned = pins::HARMLESS_IF_FINAL.into_iter().chain(pins::ESSENTIAL);
        script.line("# The results depend on these settings, which a site file may have changed.");
        let text = flags::configuration_text(pinned);
        script.line(format!("cat > \"$here/pins.xml\" <<'END'\n{text}\nEND"));
        script.line(DEFINE_LINK);
        script.line(DEFINE_COUNTER.replace("ENGINE_GROUPS", &Counters::OF_ENGINES.join("|")));
        script.line(format!("root={}", self.temporary_root.map_or(DEFAULT_ROOT.to_owned(), word)));
        script.line(MAKE_WORK);
        Ok(())
    }

    /// Uploads the local files through a folder of links, whose names Hadoop cannot misread.
    fn import(&self, script: &mut Script, inputs: &Inputs) -> Result<Vec<String>> {
        let has_uploads = inputs.files().any(|file| file.uri().is_none());
        if has_uploads {
            script.line(r#"mkdir "$here/input""#);
        }
        let mut uris = Vec::new();
        for (index, file) in inputs.files().enumerate() {
            if let Some(uri) = file.uri() {
                uris.push(uri.to_owned());
                continue;
            }
            let name = paths::plain_name(index, &file.path);
            if inputs.substitute() == Some(index) {
                script.line(format!(r#": > "$here"/input/{name}"#));
            } else if let Some(original) = inputs.original(index) {
                restage(script, original, &format!(r#""$here"/input/{name}"#))?;
            } else {
                script.line(format!(
                    r#"link_file {} "$here"/input/{name}"#,
                    shell::path(&file.path)?
                ));
            }
            uris.push(format!("{}/{name}", upload_folder()));
        }
        if has_uploads {
            script.line(r#"hadoop fs -put "$here/input" "$work""#);
        }
        Ok(uris)
    }

    fn job(&self, script: &mut Script, mut job: Job, inputs: &Inputs) -> Result<()> {
        let options = &self.request.options;
        tools::check(&job, &options.tools)?;
        tools::ship(&mut job, &options.tools)?;
        if let Some(bytes) = options.task_memory {
            job.env.insert(0, (MEMORY_VARIABLE.to_owned(), bytes.to_string()));
        }
        if job.properties.get(FIRST_RECORDS).is_some() {
            // A script does not know Hadoop's splits, so tasks go by their files' names and offsets.
            job.env.push((ORDER_VARIABLE.to_owned(), UNKNOWN_ORDER.to_owned()));
        }
        for (name, value) in pins::of_job(&job) {
            job.properties.set(name, value);
        }
        link_awkward_files(script, &mut job);
        flags::name_in_cache(&mut job, is_on_cluster);
        name_uploads_by_folder(&mut job, inputs);

        // Hadoop's local runner links the shipped files into the folder that it is run from.
        script.line(r#"folder=$(mktemp -d "$here/XXXXXX") && cd "$folder" || exit"#);
        let mut command = r#"hadoop jar "$STREAMING_JAR" -conf "$here/pins.xml""#.to_owned();
        for option in flags::print(&job).iter().filter(|option| !is_for_local_engine(option)) {
            command += &format!(" \\\n    {}", shell::words(option));
        }
        script.line(command + " >&2");
        Ok(())
    }

    fn counter(&self, name: &str) -> String {
        format!("counter {}", word(&Counters::kept_name(name)))
    }

    fn scheme(&self) -> &'static str {
        ""
    }

    fn make_folder(&self) -> &'static str {
        "hadoop fs -mkdir"
    }

    fn remove_folders(&self) -> &'static str {
        ">&2 hadoop fs -rm -r -f -skipTrash"
    }

    fn fetch(&self) -> &'static str {
        r#"hadoop fs -get "$result" "$here/result""#
    }
}

fn upload_folder() -> String {
    format!("{}/input", variable("work"))
}

/// Whether it has a URI there, or is the output of a job.
fn is_on_cluster(file: &Shipped) -> bool {
    let is_output =
        shell::has_variable(&file.source) && !file.source.starts_with(&variable("here"));
    is_output || paths::remote(file.source.as_ref()).is_some()
}

/// Ships each local file whose path is no plain URI through a link whose path is one.
fn link_awkward_files(script: &mut Script, job: &mut Job) {
    for (index, file) in job.files.iter_mut().chain(&mut job.archives).enumerate() {
        if file.source.starts_with('/') && !file.source.split('/').all(paths::is_plain) {
            let name = paths::plain_name(index, Path::new(&file.source));
            let link = format!("{}/{name}", variable("here"));
            script.line(format!("link_file {} {} || exit", word(&file.source), word(&link)));
            file.source = link;
        }
    }
}

/// If a job reads each uploaded file once and nothing else, one `-input` names them all.
fn name_uploads_by_folder(job: &mut Job, inputs: &Inputs) {
    let folder = upload_folder();
    let uploads = inputs.files().filter(|file| file.uri().is_none()).count();
    let read: HashSet<_> = job.inputs.iter().filter(|input| input.starts_with(&folder)).collect();
    if read.len() == uploads && job.inputs.len() == uploads {
        job.inputs = vec![folder];
    }
}

/// Whether an option sets one of our own properties, which would mean nothing to Hadoop.
fn is_for_local_engine(option: &[String]) -> bool {
    matches!(option, [flag, property] if flag == "-D" && property.starts_with("tabmill."))
}
