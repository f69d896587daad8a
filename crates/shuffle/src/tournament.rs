//! A k-way merge with a loser tree, also known as a tournament tree.
//!
//! The sorted sources are the leaves of a binary tree. Each inner node is a match between the
//! winners of its two subtrees, which the smaller key wins. The node keeps the loser, and the
//! winner goes on up. Here five cursors stand on the keys `e`, `b`, `d`, `a` and `c`:
//!
//! ```text
//!                    node 0: a           the winner of all
//!                        |
//!                    node 1: b
//!                 /             \
//!         node 2: e             node 3: d
//!          /     \               /     \
//!    node 4: c   [0] e       [1] b     [2] d
//!     /     \
//! [3] a     [4] c
//! ```
//!
//! The children of node `n` are `2n` and `2n + 1`, and cursor `i` of `k` is the leaf `k + i`. This
//! holds for any `k`, not only for a power of two.
//!
//! When `a` has been taken, the next key of cursor 3 plays just those that lost on the way from
//! its leaf to the top: `c`, `e` and `b`. That is one comparison for each level, where a binary
//! heap needs up to two.

use std::io;

use crate::entry::{Entry, PREFIX_BYTES};

/// A source of items in key order. It starts before the first.
pub trait Cursor {
    /// Moves to the next item, and says whether there is one.
    fn advance(&mut self) -> io::Result<bool>;

    /// The key of the item that the cursor stands on.
    fn key(&self) -> &[u8];
}

/// Merges cursors. Equal keys leave in the order of their cursors.
pub struct Tournament<C> {
    cursors: Vec<C>,
    /// The winner, and then the loser of each match. Empty until the first item is asked for.
    ///
    /// An entry has a prefix of a cursor's key, so most matches need no look at the keys. Its
    /// position is the cursor's index. A cursor that has run out plays on as [`Entry::END`].
    nodes: Vec<Entry>,
}

/// The result of one match.
#[derive(Clone, Copy)]
struct Outcome {
    winner: Entry,
    loser: Entry,
}

impl<C: Cursor> Tournament<C> {
    pub fn new(cursors: Vec<C>) -> Self {
        Tournament { cursors, nodes: Vec::new() }
    }

    /// The cursor that stands on the next item.
    #[inline]
    pub fn next_item(&mut self) -> io::Result<Option<&C>> {
        let winner = match self.nodes.first() {
            None => self.play_all_matches()?,
            Some(&Entry::END) => Entry::END,
            Some(last_winner) => self.replay(last_winner.position())?,
        };
        if winner == Entry::END { Ok(None) } else { Ok(Some(&self.cursors[winner.position()])) }
    }

    /// The cursor that was returned last. There must be one.
    #[inline]
    pub fn current(&self) -> &C {
        &self.cursors[self.nodes[0].position()]
    }

    /// Moves every cursor to its first item, builds the tree, and returns the winner.
    fn play_all_matches(&mut self) -> io::Result<Entry> {
        let count = self.cursors.len();
        if count == 0 {
            return Ok(Entry::END);
        }
        // This is laid out like the tree, but has the leaves too, and each node's winner.
        let mut winners = vec![Entry::END; 2 * count];
        for index in 0..count {
            winners[count + index] = self.advance(index)?;
        }
        self.nodes = vec![Entry::END; count];
        for node in (1..count).rev() {
            let outcome = self.play(winners[2 * node], winners[2 * node + 1]);
            winners[node] = outcome.winner;
            self.nodes[node] = outcome.loser;
        }
        self.nodes[0] = winners[1];
        Ok(winners[1])
    }

    /// Advances the cursor that won last, replays the matches above it, and returns the winner.
    #[inline]
    fn replay(&mut self, index: usize) -> io::Result<Entry> {
        let mut winner = self.advance(index)?;
        let leaf = self.cursors.len() + index;
        let mut node = leaf / 2;
        while node > 0 {
            let outcome = self.play(winner, self.nodes[node]);
            winner = outcome.winner;
            self.nodes[node] = outcome.loser;
            node /= 2;
        }
        self.nodes[0] = winner;
        Ok(winner)
    }

    /// Moves a cursor on, and returns the entry with which it plays from now on.
    #[inline]
    fn advance(&mut self, index: usize) -> io::Result<Entry> {
        let cursor = &mut self.cursors[index];
        if cursor.advance()? { Ok(Entry::new(cursor.key(), index as u32)) } else { Ok(Entry::END) }
    }

    #[inline(always)]
    fn play(&self, a: Entry, b: Entry) -> Outcome {
        let a_wins = if a.ties_with(b) {
            // If the keys are equal to their ends, the entries' positions decide after all.
            self.key_after_prefix(a).cmp(self.key_after_prefix(b)).then(a.cmp(&b)).is_lt()
        } else {
            a < b
        };
        let [winner, loser] = Entry::swapped_if(a_wins, [b, a]);
        Outcome { winner, loser }
    }

    #[inline(always)]
    fn key_after_prefix(&self, entry: Entry) -> &[u8] {
        &self.cursors[entry.position()].key()[PREFIX_BYTES..]
    }
}
