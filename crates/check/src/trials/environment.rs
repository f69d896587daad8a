//! The variables that a task would have on a cluster, and those of the user that it would lack.

use std::collections::BTreeMap;
use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::unshipped::is_of_system;
use crate::request::Request;

/// A node has variables of these names itself. Tasks get the user's values for them, which say how
/// programs are installed on this machine.
const OF_NODES: [&str; 12] = [
    "HADOOP_COMMON_HOME",
    "HADOOP_CONF_DIR",
    "HADOOP_HDFS_HOME",
    "HADOOP_HOME",
    "HADOOP_YARN_HOME",
    "JAVA_HOME",
    "LANG",
    "LC_ALL",
    "LC_CTYPE",
    "LD_LIBRARY_PATH",
    "LOGNAME",
    "USER",
];

/// YARN gives this to every task as its `HOME`.
const NODE_HOME: &str = "/home/";

#[derive(Clone)]
pub struct Variable {
    pub name: OsString,
    pub value: OsString,
}

pub struct Environment {
    on_cluster: BTreeMap<OsString, OsString>,
    /// The user's variables that a cluster's task would lack, or would have with another value.
    pub withheld: Vec<Variable>,
}

impl Environment {
    pub fn new(request: &Request) -> Environment {
        let is_of_nodes =
            |(name, _): &(OsString, OsString)| OF_NODES.iter().any(|known| name == known);
        let mut on_cluster: BTreeMap<_, _> = env::vars_os().filter(is_of_nodes).collect();
        on_cluster.insert("HOME".into(), NODE_HOME.into());
        on_cluster.extend(search_path(request.home).map(|path| ("PATH".into(), path)));
        let withheld = env::vars_os().filter(|(name, value)| on_cluster.get(name) != Some(value));
        let withheld = withheld.map(|(name, value)| Variable { name, value }).collect();
        Environment { on_cluster, withheld }
    }

    /// From now on, every task gets all of the user's variables.
    pub fn withhold_nothing(&mut self) {
        self.on_cluster = self.with(&self.withheld);
        self.withheld.clear();
    }

    /// What a cluster would give, and these variables too.
    pub fn with(&self, own: &[Variable]) -> BTreeMap<OsString, OsString> {
        let mut variables = self.on_cluster.clone();
        variables.extend(own.iter().cloned().map(|variable| (variable.name, variable.value)));
        variables
    }
}

/// Our `PATH`, without the folders of the user's project. A node has no such folder.
fn search_path(home: &Path) -> Option<OsString> {
    let current = env::current_dir().ok()?;
    let users_home = env::home_dir();
    let mut projects = vec![current.join(home), current];
    // Programs under the user's home folder, such as those of pyenv, stand for a node's own.
    projects.retain(|project| users_home.as_ref().is_none_or(|home| !home.starts_with(project)));
    let own_folder = env::current_exe().ok()?.parent()?.canonicalize().ok();
    let is_on_nodes = |folder: &PathBuf| {
        let is_in_project = projects.iter().any(|project| folder.starts_with(project));
        let has_tabmill = folder.canonicalize().ok() == own_folder;
        has_tabmill || is_of_system(folder) || (folder.is_absolute() && !is_in_project)
    };
    env::join_paths(env::split_paths(&env::var_os("PATH")?).filter(is_on_nodes)).ok()
}
