//! A k-way merge of sorted sources that lend out their items.

use std::io;

use crate::record::leading_bytes;

/// A source of items in key order. It starts before the first.
pub trait Cursor {
    /// Moves to the next item, and says whether there is one.
    fn advance(&mut self) -> io::Result<bool>;

    fn key(&self) -> &[u8];
}

/// A cursor's place in the order, as one number: 11 bytes of its key, how many of them are real
/// (12 if more follow), and its index. Most matches are settled without a look at the keys.
type Rank = u128;

const WINDOW: usize = 11;
const EXHAUSTED: Rank = Rank::MAX << 32;

/// A loser tree. Each inner node keeps the loser of the match played there, so a new item from
/// the winner's cursor replays only the matches on its way up:
///
/// ```text
///            0            the winner
///            1
///        2       3        node n plays the winners of 2n and 2n + 1
///      4   [0] [1] [2]    cursor i is the leaf at i + the number of cursors
///   [3] [4]
/// ```
///
/// Equal keys leave in the order of their cursors.
pub struct Tournament<C> {
    cursors: Vec<C>,
    /// Empty until the first item is asked for.
    nodes: Vec<Rank>,
}

impl<C: Cursor> Tournament<C> {
    pub fn new(cursors: Vec<C>) -> Self {
        Tournament { cursors, nodes: Vec::new() }
    }

    /// The cursor that stands on the next item.
    #[inline]
    pub fn next_item(&mut self) -> io::Result<Option<&C>> {
        let winner = match self.nodes.first() {
            None => self.play_first_round()?,
            Some(&last) if last >= EXHAUSTED => last,
            Some(&last) => self.replay(index_of(last))?,
        };
        Ok((winner < EXHAUSTED).then(|| &self.cursors[index_of(winner)]))
    }

    #[inline]
    fn replay(&mut self, index: usize) -> io::Result<Rank> {
        let mut winner = self.advance(index)?;
        let mut node = (index + self.cursors.len()) / 2;
        while node > 0 {
            (winner, self.nodes[node]) = self.play(winner, self.nodes[node]);
            node /= 2;
        }
        self.nodes[0] = winner;
        Ok(winner)
    }

    fn play_first_round(&mut self) -> io::Result<Rank> {
        let count = self.cursors.len();
        let mut winners = vec![EXHAUSTED; 2 * count.max(1)];
        for index in 0..count {
            winners[count + index] = self.advance(index)?;
        }
        self.nodes = vec![EXHAUSTED; count.max(1)];
        for node in (1..count).rev() {
            (winners[node], self.nodes[node]) = self.play(winners[2 * node], winners[2 * node + 1]);
        }
        self.nodes[0] = winners[1];
        Ok(winners[1])
    }

    #[inline]
    fn advance(&mut self, index: usize) -> io::Result<Rank> {
        let cursor = &mut self.cursors[index];
        if !cursor.advance()? {
            return Ok(EXHAUSTED | index as Rank);
        }
        let key = cursor.key();
        Ok(leading_bytes(key, WINDOW) | (key.len().min(WINDOW + 1) as Rank) << 32 | index as Rank)
    }

    /// The winner and the loser.
    #[inline(always)]
    fn play(&self, a: Rank, b: Rank) -> (Rank, Rank) {
        let undecided = a >> 32 == b >> 32 && usize::from((a >> 32) as u8) == WINDOW + 1;
        let rest = |rank| (&self.cursors[index_of(rank)].key()[WINDOW..], rank);
        let a_wins = if undecided { rest(a) < rest(b) } else { a < b };
        std::hint::select_unpredictable(a_wins, (a, b), (b, a))
    }
}

#[inline]
fn index_of(rank: Rank) -> usize {
    rank as u32 as usize
}
