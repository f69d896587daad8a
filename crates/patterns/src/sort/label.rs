//! Labels that Hadoop's KeyFieldBasedPartitioner sends to the reducer of their number.

use protocol::hash::{fold, partition};

/// The bucket's number, padded so that labels sort in order, and then what steers the hash.
pub fn label(bucket: u32, buckets: u32) -> Vec<u8> {
    let width = buckets.ilog(31) as usize + 1;
    let candidate = |attempt: usize| {
        let (padded, dashes) = (buckets.ilog10() as usize + 1, "-".repeat(attempt));
        let mut label = format!("{bucket:0padded$}{dashes}{}", "0".repeat(width)).into_bytes();
        // The hash is a number in base 31, so its last digits can add what is missing.
        let mut missing = (bucket + buckets - partition(fold(0, &label), buckets)) % buckets;
        for digit in label.iter_mut().rev().take(width) {
            (*digit, missing) = (*digit + (missing % 31) as u8, missing / 31);
        }
        label
    };
    // The first fails only where the sum wraps around.
    (1..)
        .map(candidate)
        .find(|label| partition(fold(0, label), buckets) == bucket)
        .expect("the attempts have no end")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn labels_sort_in_order_and_reach_their_reducers() {
        for buckets in [1, 2, 10, 31, 62, 961, 1000, 30_000] {
            let labels: Vec<_> = (0..buckets).map(|bucket| label(bucket, buckets)).collect();
            assert!(labels.is_sorted());
            assert!(labels.iter().map(|label| partition(fold(0, label), buckets)).eq(0..buckets));
        }
    }
}
