//! Makes labels that Hadoop's `KeyFieldBasedPartitioner` sends to the reducer of their bucket.
//!
//! Hadoop's own range partitioner needs a file in a Java format. So a label steers the hash
//! partitioner instead. It has three pieces, as in `07-K`:
//!
//! - a number, such as that of the bucket, padded with zeros so that labels sort in its order;
//! - one or more dashes;
//! - characters that are chosen to make the hash, modulo the reducers, equal to the bucket.

use protocol::hash::{fold, partition};

/// The partitioner's hash reads the bytes of a key as the digits of a number in this base.
const HASH_BASE: u32 = 31;

/// The label of a whole bucket.
pub fn label(bucket: u32, buckets: u32) -> Vec<u8> {
    numbered_label(bucket as usize, buckets as usize, bucket, buckets)
}

/// The label that has this `number` among `count`, and that goes to `bucket`.
pub fn numbered_label(number: usize, count: usize, bucket: u32, buckets: u32) -> Vec<u8> {
    let width = count.ilog10() as usize + 1;
    let mut start = format!("{number:0width$}-").into_bytes();
    loop {
        let label = steer(&start, bucket, buckets);
        if reducer_of(&label, buckets) == bucket {
            return label;
        }
        // Steering fails only if it makes the hash wrap around. Another dash gives another hash.
        start.push(b'-');
    }
}

/// Ends a label in zeros, and then raises them by as much as its hash falls short of the bucket.
fn steer(start: &[u8], bucket: u32, buckets: u32) -> Vec<u8> {
    let steering_digits = buckets.ilog(HASH_BASE) as usize + 1;
    let mut label = start.to_vec();
    label.resize(start.len() + steering_digits, b'0');
    let mut shortfall = (bucket + buckets - reducer_of(&label, buckets)) % buckets;
    for digit in label.iter_mut().rev().take(steering_digits) {
        *digit += (shortfall % HASH_BASE) as u8;
        shortfall /= HASH_BASE;
    }
    label
}

fn reducer_of(label: &[u8], reducers: u32) -> u32 {
    partition(fold(0, label), reducers)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn labels_sort_in_order_and_reach_their_reducers() {
        for buckets in [1, 2, 10, 31, 62, 961, 1000, 30_000] {
            let labels: Vec<_> = (0..buckets).map(|bucket| label(bucket, buckets)).collect();
            assert!(labels.is_sorted());
            assert!(labels.iter().map(|label| reducer_of(label, buckets)).eq(0..buckets));
        }
    }
}
