//! Finds delimiters 64 bytes at a time, with the widest vectors that the processor has.

mod vectors;

use vectors::{Kind, SLACK, Vectors, Work};

/// Room for edges is made for so many blocks at a time.
const STRETCH: usize = 64;

/// Fills `masks` with a bit for each byte of `text`, set where the byte is one of `wanted`.
/// Bit `i % 64` of mask `i / 64` stands for byte `i`, and bits beyond the text are clear.
pub fn find_all<const N: usize>(text: &[u8], wanted: [u8; N], masks: &mut Vec<u64>) {
    Kind::best().run(Masks { text, wanted, masks });
}

/// Writes 0, and then the position after each `wanted` byte. Returns how many `edges` that makes;
/// the vector is left longer, so that it need not be filled again.
pub fn edges<const N: usize>(text: &[u8], wanted: [u8; N], edges: &mut Vec<u32>) -> usize {
    Kind::best().run(Edges { text, wanted, edges })
}

/// Writes the edges of the `lines`, and between them the position after each of a line's first
/// `limit` delimiters. `starts` gets the index of each line's edge.
pub fn cut_lines(
    text: &[u8],
    lines: &[u32],
    delimiter: u8,
    limit: usize,
    edges: &mut Vec<u32>,
    starts: &mut Vec<u32>,
) {
    Kind::best().run(Cut { text, lines, delimiter, limit, edges, starts });
}

struct Masks<'a, const N: usize> {
    text: &'a [u8],
    wanted: [u8; N],
    masks: &'a mut Vec<u64>,
}

impl<const N: usize> Work for Masks<'_, N> {
    type Output = ();

    #[inline(always)]
    fn run(self, vectors: impl Vectors) {
        let (blocks, rest) = self.text.as_chunks();
        self.masks.resize(blocks.len(), 0);
        for (mask, block) in self.masks.iter_mut().zip(blocks) {
            *mask = vectors.marks(block, self.wanted);
        }
        if !rest.is_empty() {
            self.masks.push(first_marks(vectors, rest, rest.len(), self.wanted));
        }
    }
}

struct Edges<'a, const N: usize> {
    text: &'a [u8],
    wanted: [u8; N],
    edges: &'a mut Vec<u32>,
}

impl<const N: usize> Work for Edges<'_, N> {
    type Output = usize;

    #[inline(always)]
    fn run(self, vectors: impl Vectors) -> usize {
        let (Edges { text, wanted, edges }, mut count, mut base, mut is_dense) =
            (self, 1, 1, false);
        let (blocks, rest) = text.as_chunks();
        for stretch in blocks.chunks(STRETCH) {
            let (room, mut found) = (room_for(edges, count, 64 * STRETCH), 0);
            for block in stretch {
                let marks = vectors.marks(block, wanted);
                let more = marks.count_ones() as usize;
                if is_dense {
                    vectors.spread::<8>(marks, more, base, &mut room[found..]);
                } else {
                    vectors.spread::<2>(marks, more, base, &mut room[found..]);
                }
                (found, base) = (found + more, base + 64);
            }
            (count, is_dense) = (count + found, found > 2 * STRETCH);
        }
        let marks = first_marks(vectors, rest, rest.len(), wanted);
        vectors.spread::<2>(marks, marks.count_ones() as usize, base, room_for(edges, count, 64));
        edges[0] = 0;
        count + marks.count_ones() as usize
    }
}

struct Cut<'a> {
    text: &'a [u8],
    lines: &'a [u32],
    delimiter: u8,
    limit: usize,
    edges: &'a mut Vec<u32>,
    starts: &'a mut Vec<u32>,
}

impl Work for Cut<'_> {
    type Output = ();

    #[inline(always)]
    fn run(self, vectors: impl Vectors) {
        let Cut { text, lines, delimiter, limit, edges, starts } = self;
        starts.resize(lines.len(), 0);
        (room_for(edges, 0, 1)[0], starts[0]) = (0, 0);
        let mut count = 1;
        for (line, start) in lines.windows(2).zip(&mut starts[1..]) {
            let (mut at, end, mut left) = (line[0] as usize, line[1] as usize, limit);
            loop {
                let marks = first_marks(vectors, &text[at..], end - at, [delimiter]);
                let (found, room) =
                    (left.min(marks.count_ones() as usize), room_for(edges, count, 64));
                vectors.spread::<2>(marks, found, at as u32 + 1, room);
                room[found] = end as u32;
                (count, left, at) = (count + found, left - found, at + 64);
                if left == 0 || at >= end {
                    break;
                }
            }
            *start = count as u32;
            count += 1;
        }
    }
}

/// The marks of the first `len` bytes of `text`, or of 64.
#[inline(always)]
fn first_marks<const N: usize>(
    vectors: impl Vectors,
    text: &[u8],
    len: usize,
    wanted: [u8; N],
) -> u64 {
    let marks = match text.first_chunk() {
        Some(block) => vectors.marks(block, wanted),
        None => vectors.marks(&padded(text), wanted),
    };
    marks & !u64::MAX.unbounded_shl(len as u32)
}

#[cold]
fn padded(text: &[u8]) -> [u8; 64] {
    let mut block = [0; 64];
    block[..text.len()].copy_from_slice(text);
    block
}

#[inline(always)]
fn room_for(edges: &mut Vec<u32>, start: usize, count: usize) -> &mut [u32] {
    let end = start + count + SLACK;
    if edges.len() < end {
        lengthen(edges, end);
    }
    &mut edges[start..end]
}

#[cold]
fn lengthen(edges: &mut Vec<u32>, least: usize) {
    edges.resize(least + 1024, 0);
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn every_path_finds_the_same_bytes(
            piece in vec(prop_oneof![9 => Just(0u8), 1 => Just(b' '), 9 => Just(0xff), 20 => any::<u8>()], 0..300),
            repeats in prop_oneof![9 => Just(1), 1 => Just(50)],
            limit in 1..40usize,
        ) {
            let (text, wanted) = (&piece.repeat(repeats)[..], [0, b' ', 0xff]);
            let after = |wanted: &[u8]| -> Vec<u32> {
                [0].into_iter().chain((1..).zip(text).filter(|(_, byte)| wanted.contains(byte)).map(|(after, _)| after)).collect()
            };
            let mark = |mask: u64, byte: &u8| mask << 1 | u64::from(wanted.contains(byte));
            let (lines, mut cut, mut left) = (after(b" "), vec![0], limit);
            for (after, &byte) in (1..).zip(&text[..lines[lines.len() - 1] as usize]) {
                cut.extend((byte == b' ' || byte == 0 && left > 0).then_some(after));
                left = if byte == b' ' { limit } else { left.saturating_sub(usize::from(byte == 0)) };
            }
            for kind in Kind::available() {
                let (mut masks, mut edges, mut starts) = (vec![7], vec![7], vec![7]);
                kind.run(Masks { text, wanted, masks: &mut masks });
                prop_assert_eq!(masks, text.chunks(64).map(|block| block.iter().rev().fold(0, mark)).collect::<Vec<_>>());
                let count = kind.run(Edges { text, wanted, edges: &mut edges });
                prop_assert_eq!(&edges[..count], after(&wanted));
                kind.run(Cut { text, lines: &lines, delimiter: 0, limit, edges: &mut edges, starts: &mut starts });
                prop_assert_eq!(&starts.iter().map(|&start| edges[start as usize]).collect::<Vec<_>>(), &lines);
                prop_assert_eq!(&edges[..cut.len()], &cut);
            }
        }
    }
}
