//! Tests through the real executables, linked as one program.

mod conformance;
mod engine;
mod failures;
mod inputs;
mod language;
mod pipelines;
mod sandbox;
mod streaming;
mod topk;
mod wordcount;
