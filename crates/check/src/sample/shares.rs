//! How much a sample takes of each file.
//!
//! A join goes wrong if its small side lacks rows. So the files are first sorted into inputs, and a
//! small input stays whole. An engine is not told which files the user thinks of as one input, so
//! that is guessed from their folders and names.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use host::codec::COMPRESSION_RATIO;
use job::InputFile;
use protocol::compression::Compression;

/// Inputs that are small beside the largest stay whole, up to this many bytes in all.
const SMALL_INPUTS_BYTES: u64 = 32 << 20;
/// A sample of a large input comes from at least this many of its files.
const MIN_FILES: u64 = 8;
/// Each file costs a task, so a sample of a large input has no more than this many.
const MAX_FILES: u64 = 64;
/// With more kinds of names than this, a folder is taken for one collection of documents.
const MAX_FAMILIES: usize = 16;
/// So few files with like names, such as `in1` and `in2`, may well be the sides of a join.
const MAX_SIDES: usize = 4;

#[derive(Clone, Copy)]
pub enum Share {
    Whole,
    /// About so many bytes of text from its start.
    Head(u64),
    Nothing,
}

/// `size` is how many bytes of text to take of each large input.
pub fn of_files(files: &[InputFile], size: u64) -> HashMap<PathBuf, Share> {
    let weight_of = |input: &[&InputFile]| -> u64 {
        input.iter().map(|file| text_bytes(file).max(size / MAX_FILES)).sum()
    };
    let mut inputs = inputs_among(files);
    inputs.sort_by_key(|input| weight_of(input));
    let largest = inputs.last().map_or(0, |input| weight_of(input));

    let mut shares = HashMap::new();
    let mut small_bytes = 0;
    for input in inputs {
        let weight = weight_of(&input);
        small_bytes += weight;
        let is_small = weight <= largest / 2 && small_bytes <= SMALL_INPUTS_BYTES;
        let rest = if weight <= size || is_small { Share::Whole } else { Share::Nothing };
        shares.extend(input.iter().map(|file| (file.path.clone(), rest)));
        if matches!(rest, Share::Nothing) {
            let count = (input.len() as u64).saturating_mul(size) / weight;
            let chosen = evenly_spread(&input, count.clamp(MIN_FILES, MAX_FILES) as usize);
            shares.extend(heads(chosen, size));
        }
    }
    shares
}

fn text_bytes(file: &InputFile) -> u64 {
    let is_compressed = Compression::in_hadoop(&file.path).is_some();
    if is_compressed { file.len * COMPRESSION_RATIO } else { file.len }
}

/// Files in one folder whose names differ only in their digits are a family, and so one input.
fn inputs_among(files: &[InputFile]) -> Vec<Vec<&InputFile>> {
    let mut folders: BTreeMap<Option<&Path>, BTreeMap<String, Vec<&InputFile>>> = BTreeMap::new();
    for file in files {
        let name = file.path.file_name().unwrap_or_default().to_string_lossy();
        let family = name.replace(|c: char| c.is_ascii_digit(), "");
        folders.entry(file.path.parent()).or_default().entry(family).or_default().push(file);
    }
    let mut inputs = Vec::new();
    for mut families in folders.into_values() {
        if families.len() > MAX_FAMILIES {
            // One that stands out by its size is no mere document.
            let bytes =
                |family: &[&InputFile]| family.iter().map(|file| text_bytes(file)).sum::<u64>();
            let total: u64 = families.values().map(|family| bytes(family)).sum();
            let is_document =
                |_: &String, family: &mut Vec<_>| bytes(family) <= total / MAX_FAMILIES as u64;
            inputs.push(
                families.extract_if(.., is_document).flat_map(|(_, family)| family).collect(),
            );
        }
        for family in families.into_values() {
            let files_per_input = if family.len() <= MAX_SIDES { 1 } else { family.len() };
            inputs.extend(family.chunks(files_per_input).map(<[_]>::to_vec));
        }
    }
    // So many inputs are rather the folders of one, such as a table with a folder for each day.
    if inputs.len() > MAX_FAMILIES {
        return by_extension_and_depth(files);
    }
    inputs
}

fn by_extension_and_depth(files: &[InputFile]) -> Vec<Vec<&InputFile>> {
    let mut inputs: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for file in files {
        let extension =
            file.path.extension().filter(|text| text.to_string_lossy().parse::<u64>().is_err());
        inputs.entry((extension, file.path.components().count())).or_default().push(file);
    }
    inputs.into_values().collect()
}

/// At most `count` files from all over the list, with its first and its last among them.
fn evenly_spread<'a>(files: &[&'a InputFile], count: usize) -> Vec<&'a InputFile> {
    if files.len() <= count {
        return files.to_vec();
    }
    (0..count).map(|index| files[index * (files.len() - 1) / (count - 1)]).collect()
}

/// Deals out `size` by max-min fairness: what a short file does not need goes to the longer ones.
fn heads(mut files: Vec<&InputFile>, mut size: u64) -> Vec<(PathBuf, Share)> {
    files.sort_by_key(|file| text_bytes(file));
    let mut shares = Vec::new();
    for (index, file) in files.iter().enumerate() {
        let fair = size / (files.len() - index) as u64;
        size -= fair.min(text_bytes(file));
        shares.push((file.path.clone(), Share::Head(fair)));
    }
    shares
}
