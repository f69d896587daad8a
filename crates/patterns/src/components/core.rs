//! The three jobs after the last round, which finish a graph whose core fits in memory.
//!
//! The first writes two kinds of lines:
//!
//! ```text
//! =node<TAB>Cearlier    an edge of the core
//! =node<TAB>Pparent     for a leaf its neighbour, and for any other node itself
//! ```
//!
//! The second finds the components of the core, and the mappers of the third look each parent up there.

use std::path::PathBuf;

use anyhow::{Context, Result};
use protocol::{Input, Output};

use super::forest::{Forest, memory_for_numbers};
use super::in_memory::RowWriter;
use super::stars::each_neighbour;
use crate::shared::combining::Table;
use crate::shared::graph::flags::EdgeFlags;
use crate::shared::graph::lines;
use crate::shared::graph::loaded::{self, Nodes};
use crate::shared::graph::packets::Packer;
use crate::shared::{memory, side_file};

const CORE: &[u8] = b"C";
const PARENT: &[u8] = b"P";

#[derive(clap::Args)]
pub struct Flags {
    /// What the role `core` has written
    #[arg(long, value_name = "FILE")]
    core: PathBuf,
}

pub fn peel(input: &mut Input, output: &mut Output) -> Result<()> {
    each_neighbour(input, |star, neighbour| match neighbour {
        // The edge to the least neighbour waits until it is known whether the node is a leaf.
        Some(earlier) if earlier < &star.node[..] && star.count > 1 => {
            lines::write(output, &star.node, [CORE, earlier])
        }
        Some(_) => Ok(()),
        None if star.is_leaf() => lines::write(output, &star.node, [PARENT, &star.least]),
        None => {
            if star.least < star.node {
                lines::write(output, &star.node, [CORE, &star.least])?;
            }
            lines::write(output, &star.node, [PARENT, &star.node])
        }
    })
}

pub fn pack(input: &mut Input, output: &mut Output) -> Result<()> {
    let packer = Packer::new(Forest::default(), memory_for_numbers(memory::for_data()?));
    packer.add_lines(input, output, |line, add| {
        let (node, rest) = lines::split(line)?;
        rest.strip_prefix(CORE).map_or(Ok(()), |earlier| add(node, Some(earlier)))
    })
}

/// Writes `=node<TAB>component`. The rounds have made sure that the core fits.
pub fn solve(input: &mut Input, output: &mut Output) -> Result<()> {
    let mut forest = Forest::default();
    let nodes = loaded::load(input, usize::MAX, &mut forest)?
        .context("the core has too many nodes to number")?;
    Ok(forest
        .each_in_order(&nodes, |node, component| lines::write(output, node, [b"", component]))?)
}

/// Writes `=node<TAB>component`. A parent that is not in the core is the first node of its own star.
pub fn label(flags: &Flags, input: &mut Input, output: &mut Output) -> Result<()> {
    let mut numbers = Table::<()>::growing(usize::MAX);
    let mut components = Nodes::default();
    let mut core = side_file::open(&flags.core)?;
    while let Some(line) = core.next_line()? {
        let (node, component) = lines::split(line)?;
        numbers.make_room(1);
        numbers.number_of(node);
        components.push(component);
    }
    while let Some(line) = input.next_line()? {
        let (node, rest) = lines::split(line)?;
        if let Some(parent) = rest.strip_prefix(PARENT) {
            let component = if numbers.contains(parent) {
                components.key(numbers.number_of(parent) as u32)
            } else {
                parent
            };
            lines::write(output, node, [b"", component])?;
        }
    }
    Ok(())
}

pub fn rows(flags: &EdgeFlags, input: &mut Input, output: &mut Output) -> Result<()> {
    let mut rows = RowWriter::new(flags)?;
    while let Some(line) = input.next_line()? {
        let (node, component) = lines::split(line)?;
        rows.write(node, component, output)?;
    }
    Ok(())
}
