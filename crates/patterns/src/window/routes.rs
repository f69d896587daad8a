//! Sends each item to a slice, so that all items of a group reach one reducer in their order.

use std::io::{self, Write};

use anyhow::{Result, ensure};
use protocol::Output;
use record::{BATCH, Spans};

use super::flags::Flags;
use super::item;
use crate::shared::sample_sort::cuts::Cuts;
use crate::shared::sample_sort::packets::{OpenPackets, PacketWriter, slice_by_hash};
use crate::shared::sample_sort::search::ItemSearch;
use crate::shared::sample_sort::sizing::slices_for;
use crate::shared::sample_sort::wire::{self, Form, PacketKind};

/// Stands in a file of cuts where a sort has the types of its key.
pub const KEY_TYPES: &str = "window";

/// How the items are divided into slices.
pub struct Slicing {
    /// If there are none, the hash of an item's group picks its slice.
    cuts: Option<Vec<Vec<u8>>>,
    writer: PacketWriter,
}

impl Slicing {
    /// It is `None` if the shuffle is to sort the items one by one, as in a pipe.
    pub fn from_flags(flags: &Flags) -> Result<Option<Slicing>> {
        let buckets = flags.buckets.count();
        if let Some(path) = &flags.cuts {
            let cuts = Cuts::read(path, KEY_TYPES)?;
            flags.buckets.check(cuts.buckets)?;
            return Ok(Some(Slicing::between_groups(cuts)));
        }

        flags.buckets.check(buckets)?;
        if flags.unordered {
            return Ok(Some(Slicing {
                cuts: None,
                writer: PacketWriter::evenly(
                    buckets,
                    slices_for(flags.sizing.slices, buckets),
                    Form::PLAIN,
                ),
            }));
        }
        ensure!(buckets == 1, "several reducers need --cuts, or else --unordered");
        Ok(None)
    }

    /// Moves the end of each bucket on to the end of the group in which it lies. The cuts within
    /// that group stay, so even a huge group is sorted in small slices.
    fn between_groups(cuts: Cuts) -> Slicing {
        let ends_bucket = |&slice: &usize| cuts.bucket_of(slice) != cuts.bucket_of(slice + 1);
        let last_slices = (0..cuts.items.len()).filter(ends_bucket);
        let ends: Vec<_> =
            last_slices.map(|slice| item::end_of_group(&cuts.items[slice])).collect();

        let mut all = [&cuts.items[..], &ends].concat();
        all.sort();
        let bucket_after = |cut: &Vec<u8>| ends.partition_point(|end| end <= cut) as u32;
        let bucket_of_slice = std::iter::once(0).chain(all.iter().map(bucket_after)).collect();
        Slicing {
            cuts: Some(all),
            writer: PacketWriter::new(cuts.buckets, bucket_of_slice, Form::PLAIN),
        }
    }
}

pub enum Router<'a> {
    /// Each item is a line, which has this start.
    Singly(Vec<u8>),
    ByRange(ItemSearch<'a>, OpenPackets<'a>),
    /// There are so many slices.
    ByHash(usize, OpenPackets<'a>),
}

impl<'a> Router<'a> {
    pub fn new(slicing: Option<&'a Slicing>) -> io::Result<Router<'a>> {
        let Some(Slicing { cuts, writer }) = slicing else {
            return Ok(Router::Singly(wire::single_item_start(Form::PLAIN)));
        };
        let packets = OpenPackets::new(writer, PacketKind::Items)?;
        Ok(match cuts {
            Some(cuts) => Router::ByRange(ItemSearch::new(cuts), packets),
            None => Router::ByHash(writer.slices(), packets),
        })
    }

    pub fn send(&mut self, items: Spans, output: &mut Output) -> io::Result<()> {
        match self {
            Router::Singly(start) => items.iter().try_for_each(|item| {
                output.write_all(start)?;
                output.line(item)
            }),
            Router::ByRange(search, packets) => {
                packets.add_items(items, &search.slices_of(items), output)
            }
            Router::ByHash(slice_count, packets) => {
                let mut slices = [0; BATCH];
                for (slice, item) in slices.iter_mut().zip(items.iter()) {
                    let (group, _) = item::split_group(item);
                    *slice = slice_by_hash(group, *slice_count) as u32;
                }
                packets.add_items(items, &slices, output)
            }
        }
    }

    pub fn finish(self, output: &mut Output) -> io::Result<()> {
        match self {
            Router::Singly(_) => Ok(()),
            Router::ByRange(_, packets) | Router::ByHash(_, packets) => packets.finish(output),
        }
    }
}
