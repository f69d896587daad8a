//! Tests through the real executables, linked as one program.

mod engine;
mod failures;
mod inputs;
mod pipelines;
mod sandbox;
mod topk;
mod wordcount;
