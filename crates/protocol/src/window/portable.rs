//! The functions on a window, a byte at a time. The tests hold the vector code equal to these.

use std::ops::RangeInclusive;

pub fn find(window: &[u8; 16], wanted: RangeInclusive<u8>) -> usize {
    window.iter().position(|byte| wanted.contains(byte)).unwrap_or(16)
}

pub fn mask_of_digits(window: &[u8; 16]) -> u32 {
    window.iter().rev().fold(0, |mask, byte| mask << 1 | u32::from(byte.is_ascii_digit()))
}

pub fn find_control_or(window: &[u8; 16], wanted: [u8; 2]) -> usize {
    window.iter().position(|byte| *byte < b' ' || wanted.contains(byte)).unwrap_or(16)
}

pub fn is_within(window: &[u8; 16], least: &[u8; 16], leeway: &[u8; 16]) -> bool {
    (0..16).all(|at| window[at].wrapping_sub(least[at]) <= leeway[at])
}

pub fn read_digits(window: &[u8; 16], len: usize, point: u8) -> Option<(u64, u32)> {
    let mut value = 0;
    let mut after_point = None;
    for (at, &byte) in window.iter().enumerate().skip(16 - len) {
        if byte.is_ascii_digit() {
            value = 10 * value + u64::from(byte - b'0');
        } else if byte == point && after_point.is_none() {
            after_point = Some(15 - at as u32);
        } else {
            return None;
        }
    }
    Some((value, after_point.unwrap_or(16)))
}

pub fn write_digits(mut number: u64) -> [u8; 16] {
    let mut digits = [0; 16];
    for digit in digits.iter_mut().rev() {
        *digit = b'0' + (number % 10) as u8;
        number /= 10;
    }
    digits
}
