//! `tabmill resumes`: lists or removes the folders that runs with `--resume` have left.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use pipeline::KeptRun;
use protocol::text::{human_size, printable};

use crate::exit::{self, Outcome, wrong_call};

/// List or remove what failed runs have kept for --resume
///
/// Each line has the folder, its size, how long ago it last changed, and the command that made it.
#[derive(clap::Args)]
pub struct Args {
    /// Only these folders, by their paths or their names [default: all of yours]
    folders: Vec<PathBuf>,
    /// Remove them. The folder of a command that is still running stays
    #[arg(long)]
    remove: bool,
    /// Where they lie, as for `run` [default: $TMPDIR, or /tmp]
    #[arg(long, value_name = "DIR")]
    tmp: Option<PathBuf>,
}

pub fn run(args: &Args) -> Outcome {
    let mut lines = String::new();
    for kept in chosen(args).map_err(wrong_call)? {
        let state = if args.remove && kept.remove_unless_running()? {
            "removed".to_owned()
        } else if args.remove || kept.is_running() {
            "running".to_owned()
        } else {
            ago(kept.age)
        };
        let folder = printable(kept.path.as_os_str().as_encoded_bytes());
        let command = printable(kept.command.as_bytes());
        lines += &format!("{folder}\t{}\t{state}\t{command}\n", human_size(kept.bytes));
    }
    exit::print(&lines)
}

fn chosen(args: &Args) -> Result<Vec<KeptRun>> {
    let parent = args.tmp.clone().unwrap_or_else(std::env::temp_dir);
    if args.folders.is_empty() {
        return KeptRun::all_in(&parent);
    }
    let open = |folder: &PathBuf| {
        let path = if folder.exists() { folder.clone() } else { parent.join(folder) };
        KeptRun::open(&path).with_context(|| {
            format!("{} is none of your folders; `tabmill resumes` lists them", folder.display())
        })
    };
    args.folders.iter().map(open).collect()
}

fn ago(age: Duration) -> String {
    match age.as_secs() / 60 {
        minutes @ ..120 => format!("{minutes} min ago"),
        minutes @ ..2880 => format!("{} hours ago", minutes / 60),
        minutes => format!("{} days ago", minutes / (24 * 60)),
    }
}
