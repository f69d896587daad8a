//! Tests through the real executables, linked as one program.

mod conformance;
mod counting;
mod disks;
mod engine;
mod failures;
mod inputs;
mod joins;
mod language;
mod ordering;
mod pipelines;
mod records;
mod resume;
mod sandbox;
mod shapes;
mod streaming;
mod topk;
mod wordcount;
