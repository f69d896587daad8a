//! The node of `filename()`.

use std::path::PathBuf;

use anyhow::Result;
use protocol::task;
use record::{Mask, Rows, name_of_file};

use super::constant::{Constant, Value};
use super::vector::{Node, Shape, Vector};

/// What a pipeline calls its standard input too.
const NAME_IN_A_PIPE: &[u8] = b"-";

pub struct FileName {
    /// A pipeline's table of what the user calls each file.
    table: Option<PathBuf>,
    /// The file of the last batch, and its name. One task may read many files.
    uri: Option<String>,
    name: Constant,
}

impl FileName {
    pub fn new(table: Option<PathBuf>) -> FileName {
        FileName { table, uri: None, name: constant(NAME_IN_A_PIPE.to_vec()) }
    }
}

fn constant(name: Vec<u8>) -> Constant {
    let value = if name.is_empty() { Value::Missing } else { Value::Text(name) };
    Constant::new(&value, Shape::Texts)
}

impl Node for FileName {
    fn evaluate<'a>(&'a mut self, rows: &Rows<'a>, wanted: Mask) -> Result<Vector<'a>> {
        if let Some(uri) = task::input_file()
            && self.uri.as_ref() != Some(&uri)
        {
            self.name = constant(name_of_file(self.table.as_deref(), &uri)?);
            self.uri = Some(uri);
        }
        self.name.evaluate(rows, wanted)
    }
}
