//! From a YAML pipeline to jobs, and their run from first input to printed rows.
//!
//! [`Pipeline::load`] reads and checks a definition: its keys, its `$(name)`s and its graph. Its
//! parameters become [flags](Pipeline::flags), and the parsed flags become a [`Call`], which checks
//! the inputs and the output folder. Only then does anything run, one job after another, on
//! whatever `job::Engine` the caller gives.
//!
//! This crate is internal to Tabmill, and its interface may change in any release.

mod builtin;
mod call;
mod checker;
mod comparison;
mod definition;
mod deliver;
mod destination;
mod document;
mod execute;
mod explain;
mod graph;
mod inputs;
mod layers;
mod lets;
mod lines;
mod lower;
mod params;
mod prefixed;
mod print;
mod resume;
mod scope;
mod source;
mod staging;
mod template;

pub use builtin::BUILT_IN;
pub use call::{Call, Options, WrongCall};
pub use definition::Pipeline;
pub use document::schema;
pub use explain::ClusterScript;
pub use source::Source;
