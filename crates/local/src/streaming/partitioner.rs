//! Which reducer gets a key.

use job::Job;
use protocol::{hash, split_key};

pub struct Partitioner {
    by_first_field: bool,
    reducers: u32,
}

impl Partitioner {
    pub fn new(job: &Job, reducers: u32) -> Partitioner {
        Partitioner { by_first_field: job.partitioner.is_some(), reducers }
    }

    #[inline]
    pub fn partition(&self, key: &[u8]) -> u32 {
        match (self.reducers, self.by_first_field) {
            (1, _) => 0,
            (reducers, false) => hash::default_partition(key, reducers),
            (reducers, true) => {
                let field = String::from_utf8_lossy(split_key(key).0);
                hash::partition(hash::fold(0, field.as_bytes()), reducers)
            }
        }
    }
}
