//! The hashes with which Hadoop picks a key's reducer.
//!
//! They are Java's polynomial hash with the multiplier 31. A better hash is not an option, because
//! a key must reach the same part file here as on a cluster.

use crate::{java, split_key};

/// The reducer that Hadoop's default partitioner gives `key`.
#[inline]
pub fn default_partition(key: &[u8], reducers: u32) -> u32 {
    partition(fold(1, key), reducers)
}

/// Adds `bytes` to a hash as Java does, where bytes are signed. The default partitioner starts at
/// 1, and `KeyFieldBasedPartitioner` at 0.
#[inline]
pub fn fold(hash: i32, bytes: &[u8]) -> i32 {
    bytes.iter().fold(hash, |hash, &byte| {
        let signed = i32::from(byte as i8);
        hash.wrapping_mul(31).wrapping_add(signed)
    })
}

/// The hash of `KeyFieldBasedPartitioner` under `-k1,1`.
///
/// It finds the tab, hashes, and notices bytes that are not ASCII, all in one pass. Only a field
/// with such bytes may need repair, and is hashed again as a Java string.
#[doc(hidden)]
#[inline]
pub fn of_first_field(key: &[u8]) -> i32 {
    let mut code = 0;
    let mut all_bits = 0u8;
    for &byte in key.iter().take_while(|&&byte| byte != b'\t') {
        code = fold(code, &[byte]);
        all_bits |= byte;
    }
    if all_bits.is_ascii() {
        return code;
    }
    let (field, _) = split_key(key);
    fold(0, java::string(field).as_bytes())
}

/// The reducer for a hash. `reducers` must not be 0.
#[inline]
pub fn partition(hash: i32, reducers: u32) -> u32 {
    // Hadoop clears the sign bit rather than taking the absolute value.
    let hash = (hash & i32::MAX) as u32;
    // Where it can be used, a mask gives the same remainder without a slow division.
    if reducers.is_power_of_two() { hash & (reducers - 1) } else { hash % reducers }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hashes_are_those_of_java() {
        assert_eq!(fold(0, b"hello"), 99_162_322);
        assert_eq!(fold(1, b"\xff"), 30);
        assert_eq!(partition(-1, 7), i32::MAX as u32 % 7);
    }
}
