//! A reducer that keeps the longest value of each key.

use std::io;
use std::process::ExitCode;

use tabmill_protocol::{Groups, report};

fn main() -> ExitCode {
    tabmill_protocol::run(|input, output| -> io::Result<()> {
        let mut groups = Groups::new(input);
        let mut longest = Vec::new();
        let mut keys = 0;
        while let Some(mut group) = groups.next_group()? {
            longest.clear();
            while let Some(value) = group.next_value()? {
                if value.len() > longest.len() {
                    value.clone_into(&mut longest);
                }
            }
            output.pair(group.key(), &longest)?;
            keys += 1;
        }
        report::counter("Longest", "keys", keys);
        Ok(())
    })
}
