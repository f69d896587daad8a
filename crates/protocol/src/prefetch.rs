//! Software prefetching, shared by Tabmill's own crates.
//!
//! A loop that jumps around a large array waits for memory at every step. If it asks for the
//! addresses of later steps early, those waits overlap. Outside x86-64 these functions do nothing.

#![allow(unsafe_code)]

/// Asks the processor to load `items[index]`, which need not exist, ahead of its use.
#[inline(always)]
pub fn prefetch<T>(items: &[T], index: usize) {
    load(items.as_ptr().wrapping_add(index).cast());
}

/// Asks for the last byte of `items[index]`, for an item that may straddle two cache lines.
#[inline(always)]
pub fn prefetch_end<T>(items: &[T], index: usize) {
    let next_item = items.as_ptr().wrapping_add(index + 1);
    load(next_item.cast::<i8>().wrapping_sub(1));
}

#[inline(always)]
fn load(address: *const i8) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch never faults, and every x86-64 processor has SSE.
    unsafe {
        std::arch::x86_64::_mm_prefetch(address, std::arch::x86_64::_MM_HINT_T0);
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}
