//! The left and the right side, and a value for each.

use std::ops::{Index, IndexMut};

#[derive(clap::ValueEnum, Clone, Copy, PartialEq)]
pub enum Side {
    Left,
    Right,
}

impl Side {
    pub const BOTH: [Side; 2] = [Side::Left, Side::Right];

    pub fn name(self) -> &'static str {
        match self {
            Side::Left => "left",
            Side::Right => "right",
        }
    }

    pub fn other(self) -> Side {
        match self {
            Side::Left => Side::Right,
            Side::Right => Side::Left,
        }
    }
}

#[derive(Clone, Copy, Default)]
pub struct PerSide<T> {
    pub left: T,
    pub right: T,
}

impl<T> PerSide<T> {
    pub fn new(mut make: impl FnMut(Side) -> T) -> PerSide<T> {
        PerSide { left: make(Side::Left), right: make(Side::Right) }
    }

    /// As [`Self::try_new`], with each side on a thread of its own.
    pub fn try_new_at_once<E: Send>(
        make: impl Fn(Side) -> Result<T, E> + Sync,
    ) -> Result<PerSide<T>, E>
    where
        T: Send,
    {
        std::thread::scope(|scope| {
            let right = scope.spawn(|| make(Side::Right));
            let left = make(Side::Left);
            let right = right.join().expect("a panic ends the process");
            Ok(PerSide { left: left?, right: right? })
        })
    }

    pub fn try_new<E>(mut make: impl FnMut(Side) -> Result<T, E>) -> Result<PerSide<T>, E> {
        Ok(PerSide { left: make(Side::Left)?, right: make(Side::Right)? })
    }
}

impl<T> Index<Side> for PerSide<T> {
    type Output = T;

    #[inline]
    fn index(&self, side: Side) -> &T {
        match side {
            Side::Left => &self.left,
            Side::Right => &self.right,
        }
    }
}

impl<T> IndexMut<Side> for PerSide<T> {
    #[inline]
    fn index_mut(&mut self, side: Side) -> &mut T {
        match side {
            Side::Left => &mut self.left,
            Side::Right => &mut self.right,
        }
    }
}
