//! Writes the jobs of a plan as a shell script that needs no `tabmill`, or as a graph.
//!
//! A script has the control flow of a run. What only a run can know, such as a counter, is a shell
//! variable in it. These are its own variables:
//!
//! - `here` is a temporary folder on this machine.
//! - `work` is the folder of the jobs' outputs, here or on a cluster.
//! - `jobN` is the output of the job at position N, and `jobN_I` is the I-th of its counters.
//!   `jobN_I_seen` is empty until a task reports that.
//! - `stepN` is the result of a loop, or of a step that runs another pipeline.
//! - In a loop, `round` is the round, and `all_jobN_I` is a counter's total over the jobs of that
//!   round. `previous` and `previous_I` are the output and the counters of the round before.
//! - `result` is the output that is printed or committed.
//!
//! A POSIX shell loses the status of all but the last command of a pipe. So a script starts with a
//! file `$here/ok`, which any command that fails in a pipe removes. Removing a file works even when
//! the disk is full, which writing one would not.

mod commit;
mod conditions;
mod form;
mod hadoop;
mod loops;
mod mermaid;
mod pipe;
mod pipe_rules;
mod script;
mod shell;
mod staging;
mod steps;

pub use form::Form;
pub use hadoop::ClusterForm;
pub use mermaid::flowchart;
pub use pipe::PipeForm;
pub use script::script;
