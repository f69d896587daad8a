//! An allocator for processes whose memory is a few large buffers.
//!
//! A large block is an anonymous mapping of its own, marked for transparent huge pages. Smaller
//! blocks come from the system's allocator.

#![allow(unsafe_code)]

/// A global allocator that maps large blocks straight from the kernel, in huge pages.
///
/// Huge pages are about ten times cheaper to touch, and spare a hash table most of its TLB
/// misses. A freed block also leaves the process at once, which `malloc` does not promise and a
/// memory budget needs. Outside Linux this is the system's allocator.
///
/// ```
/// #[global_allocator]
/// static ALLOCATOR: tabmill_protocol::HugePages = tabmill_protocol::HugePages;
/// ```
#[cfg(target_os = "linux")]
pub struct HugePages;

#[cfg(not(target_os = "linux"))]
pub use std::alloc::System as HugePages;

#[cfg(target_os = "linux")]
mod linux {
    use std::alloc::{GlobalAlloc, Layout, System};
    use std::ptr::null_mut;

    use rustix::mm::{self, Advice, MapFlags, MremapFlags, ProtFlags};

    /// A block of at least this size gets a mapping of its own.
    const LARGE_BYTES: usize = 1 << 20;
    /// A mapping is aligned to a page, and so cannot promise a stricter alignment than this.
    const SMALLEST_PAGE: usize = 4096;

    fn is_large(layout: Layout) -> bool {
        layout.size() >= LARGE_BYTES && layout.align() <= SMALLEST_PAGE
    }

    /// A new mapping, which the kernel fills with zeros, or null if there is no memory for it.
    fn map_zeroed(size: usize) -> *mut u8 {
        let access = ProtFlags::READ | ProtFlags::WRITE;
        // SAFETY: a new anonymous mapping overlaps nothing.
        let mapped = unsafe { mm::mmap_anonymous(null_mut(), size, access, MapFlags::PRIVATE) };
        let Ok(block) = mapped else { return null_mut() };
        // A kernel without huge pages refuses the advice, which is harmless.
        // SAFETY: the advice covers only the new mapping, and changes none of its contents.
        let _ = unsafe { mm::madvise(block, size, Advice::LinuxHugepage) };
        block.cast()
    }

    // SAFETY: its layout alone decides whether a block is a mapping or the system allocator's, and
    // callers pass the layout back, so each block returns to where it came from.
    unsafe impl GlobalAlloc for super::HugePages {
        unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
            if is_large(layout) {
                return map_zeroed(layout.size());
            }
            // SAFETY: the caller's promises are passed on.
            unsafe { System.alloc(layout) }
        }

        unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
            if is_large(layout) {
                return map_zeroed(layout.size());
            }
            // SAFETY: the caller's promises are passed on.
            unsafe { System.alloc_zeroed(layout) }
        }

        unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
            // SAFETY: the caller gives up `block`, which has this layout.
            unsafe {
                if is_large(layout) {
                    let _ = mm::munmap(block.cast(), layout.size());
                } else {
                    System.dealloc(block, layout);
                }
            }
        }

        unsafe fn realloc(&self, block: *mut u8, old: Layout, size: usize) -> *mut u8 {
            // SAFETY: the caller owns `block`, and promises that `size` makes a valid layout. The
            // copy stays within both blocks.
            unsafe {
                let new = Layout::from_size_align_unchecked(size, old.align());
                if !is_large(old) && !is_large(new) {
                    return System.realloc(block, old, size);
                }
                if is_large(old) && is_large(new) {
                    // The kernel moves the pages, so no byte is copied.
                    let moved = mm::mremap(block.cast(), old.size(), size, MremapFlags::MAYMOVE);
                    return moved.map_or(null_mut(), |moved| moved.cast());
                }
                // The block changes hands between the system's allocator and a mapping.
                let moved = self.alloc(new);
                if !moved.is_null() {
                    moved.copy_from_nonoverlapping(block, size.min(old.size()));
                    self.dealloc(block, old);
                }
                moved
            }
        }
    }
}
