//! Finds the files and programs that a job's commands and scripts mention.
//!
//! Nothing is run and no language is parsed. Each text is cut into names, and a name counts if it
//! turns out to be that of a file. [`in_job`] gives those names. Its callers differ in where they
//! look them up, and in what a false match costs them, which they state as a [`Certainty`]:
//!
//! | Caller | Certainty | Looks in |
//! | --- | --- | --- |
//! | [`ship_mentioned_files`], for `tabmill streaming` | Certain | The current folder |
//! | `tabmill check` | Likely | The folders of the job's own files |
//! | [`tools::ship`](crate::tools::ship), for a cluster | Possible | The folder of `tabmill` |
//! | [`dependencies`], for `--resume` | Possible | `PATH` |
//! | The replay of a failed task | Possible | The names of the task's variables |

mod names;
mod nearby;
mod scripts;
mod search;

pub use names::Certainty;
pub use nearby::ship_mentioned_files;
pub use search::{dependencies, in_job, in_scripts, in_words};
