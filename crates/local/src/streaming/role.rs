//! The three parts that a command or a Java class can play in a job.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Mapper,
    Combiner,
    Reducer,
}

impl Role {
    /// The name of Hadoop's counter of this role's records. `direction` is `input` or `output`.
    pub fn counter(self, direction: &str) -> String {
        let phase = match self {
            Role::Mapper => "Map",
            Role::Combiner => "Combine",
            Role::Reducer => "Reduce",
        };
        format!("{phase} {direction} records")
    }
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Role::Mapper => "mapper",
            Role::Combiner => "combiner",
            Role::Reducer => "reducer",
        })
    }
}
