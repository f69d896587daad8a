//! Makes the stand-ins, alone or within a folder that looks like a Hadoop installation.

use std::os::unix::fs::symlink;
use std::path::Path;
use std::{env, fs};

use anyhow::{Context, Result, ensure};

use crate::client::{Client, HADOOP_VERSION};
use crate::settings::Settings;

const JAR_FOLDER: &str = "share/hadoop/tools/lib";
const JAR_TEXT: &str = "A placeholder. Tabmill's shim runs Streaming jobs itself.\n";

/// Leaves the four stand-ins in `folder`. It replaces earlier stand-ins, and nothing else.
pub fn install(folder: &Path, settings: &Settings) -> Result<()> {
    let tabmill = env::current_exe()?;
    let links = Client::ALL.map(|client| folder.join(client.name()));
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

/// Fills a folder with what scripts look for in `$HADOOP_HOME`.
pub(crate) fn lay_out_home(home: &Path, settings: &Settings) -> Result<()> {
    install(&home.join("bin"), settings)?;
    let jars = home.join(JAR_FOLDER);
    fs::create_dir_all(&jars)?;
    Ok(fs::write(jars.join(format!("hadoop-streaming-{HADOOP_VERSION}.jar")), JAR_TEXT)?)
}
