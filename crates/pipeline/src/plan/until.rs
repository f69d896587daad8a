//! The counters that the `until` of a loop reads, and the jobs that must report each.

use super::schedule::Schedule;
use crate::language::{PREVIOUS, Repeat, Step, THIS, own_name};

pub struct UntilCounter<'a> {
    /// As the condition has it, such as `this.moved`.
    written: &'a str,
    pub name: &'a str,
    /// It is the total over these. There is at least one.
    pub jobs: Vec<&'a Step>,
    pub is_previous: bool,
}

impl UntilCounter<'_> {
    /// What to say if the loop has ended, and none of the jobs has reported the counter.
    pub fn warning(&self, repeat: &Repeat) -> String {
        format!(
            "the `until` of `{}` took `$({})` for 0, since no task has reported that counter in any \
             round; correct its name, or report it even when it is 0",
            repeat.name,
            own_name(self.written)
        )
    }
}

impl<'a> Schedule<'a> {
    pub fn counters_of_until<'r>(&self, repeat: &'r Repeat) -> Vec<UntilCounter<'r>>
    where
        'a: 'r,
    {
        let mut counters: Vec<UntilCounter> = Vec::new();
        for written in repeat.until.iter().flat_map(|until| until.names()) {
            let Some((owner, name)) = written.split_once('.') else { continue };
            let jobs = self.jobs_named(if [THIS, PREVIOUS].contains(&owner) {
                &repeat.name
            } else {
                owner
            });
            let is_new = counters.iter().all(|known| known.written != written);
            if is_new && !jobs.is_empty() {
                counters.push(UntilCounter { written, name, jobs, is_previous: owner == PREVIOUS });
            }
        }
        counters
    }
}
