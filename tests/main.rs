//! Tests through the real executables, linked as one program.

mod checking;
mod conformance;
mod counting;
mod disks;
mod engine;
mod failures;
mod generated;
mod inputs;
mod joins;
mod language;
mod manual;
mod ordering;
mod packing;
mod pipelines;
mod plans;
mod printing;
mod records;
mod released;
mod reports;
mod resume;
mod sandbox;
mod shapes;
mod streaming;
mod terminal;
mod topk;
mod wordcount;
