//! The four stand-ins, and the links that make them: alone, or in a folder that looks like Hadoop's.

use std::os::unix::fs::symlink;
use std::path::Path;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use host::TempFolder;

use crate::settings::Settings;

/// The release whose behaviour the stand-ins follow, and against which they are tested.
pub const HADOOP_VERSION: &str = "3.4.2";

/// Where the stand-ins are in a home.
pub const PROGRAM_FOLDER: &str = "bin";
const JAR_FOLDER: &str = "share/hadoop/tools/lib";
const JAR_TEXT: &str = "A placeholder. Tabmill's shim runs Streaming jobs itself.\n";

/// One of Hadoop's commands.
#[derive(Clone, Copy)]
pub enum StandIn {
    Hadoop,
    Hdfs,
    Mapred,
    Yarn,
}

impl StandIn {
    const ALL: [StandIn; 4] = [StandIn::Hadoop, StandIn::Hdfs, StandIn::Mapred, StandIn::Yarn];

    /// The command under whose name this process was started, if any.
    pub fn of_this_process() -> Option<StandIn> {
        let program = env::args_os().next()?;
        let name = Path::new(&program).file_name()?;
        StandIn::ALL.into_iter().find(|stand_in| name == stand_in.name())
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            StandIn::Hadoop => "hadoop",
            StandIn::Hdfs => "hdfs",
            StandIn::Mapred => "mapred",
            StandIn::Yarn => "yarn",
        }
    }
}

/// Leaves the four stand-ins in `folder`. It replaces earlier stand-ins, and nothing else.
pub fn install(folder: &Path, settings: &Settings) -> Result<()> {
    let tabmill = env::current_exe()?;
    let links = StandIn::ALL.map(|stand_in| folder.join(stand_in.name()));
    for link in &links {
        let is_ours =
            link.read_link().is_ok_and(|target| target.file_name() == tabmill.file_name());
        ensure!(
            is_ours || link.symlink_metadata().is_err(),
            "{} exists and is no stand-in; name another folder, or remove it",
            link.display()
        );
    }
    let write = || {
        fs::create_dir_all(folder)?;
        settings.save_in(folder)?;
        for link in &links {
            if link.is_symlink() {
                fs::remove_file(link)?;
            }
            symlink(&tabmill, link)?;
        }
        anyhow::Ok(())
    };
    write().with_context(|| format!("cannot put the stand-ins in {}", folder.display()))
}

/// Makes a temporary folder with what scripts look for in `$HADOOP_HOME`.
pub(crate) fn temporary_home(settings: &Settings) -> Result<TempFolder> {
    let parent = env::temp_dir();
    let home = TempFolder::outermost(&parent, "tabmill-").with_context(|| {
        format!("cannot keep temporary files in {}; set TMPDIR to another place", parent.display())
    })?;
    install(&home.path().join(PROGRAM_FOLDER), settings)?;
    let jars = home.path().join(JAR_FOLDER);
    fs::create_dir_all(&jars)?;
    fs::write(jars.join(format!("hadoop-streaming-{HADOOP_VERSION}.jar")), JAR_TEXT)?;
    Ok(home)
}
