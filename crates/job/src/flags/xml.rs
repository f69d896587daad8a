//! Hadoop's configuration files.

use std::fs::File;
use std::io::Read;

use anyhow::{Result, ensure};
use encoding_rs_io::DecodeReaderBytesBuilder;
use roxmltree::{Document, Node};

use crate::Properties;

/// A dump of every property that Hadoop has takes a quarter of this.
const MAX_BYTES: usize = 1 << 20;

/// `finals` holds the properties that an earlier file has closed to later ones.
pub fn read(path: &str, into: &mut Properties, finals: &mut Vec<String>) -> Result<()> {
    let mut text = String::new();
    let decoded = DecodeReaderBytesBuilder::new().strip_bom(true).build(File::open(path)?);
    decoded.take(MAX_BYTES as u64 + 1).read_to_string(&mut text)?;
    ensure!(text.len() <= MAX_BYTES, "it is larger than the limit of {} MiB", MAX_BYTES >> 20);
    let document = Document::parse(&text)?;
    for node in document.descendants() {
        ensure!(
            node.tag_name().name() != "include",
            "XInclude is not supported; give each file its own -conf"
        );
        if node.has_tag_name("property")
            && let (Some(name), Some(value)) = (field(node, "name"), field(node, "value"))
            && !finals.contains(&name)
        {
            into.set(name.trim(), value);
            finals.extend((field(node, "final").as_deref() == Some("true")).then_some(name));
        }
    }
    Ok(())
}

fn field(property: Node, name: &str) -> Option<String> {
    let element = property.children().find(|child| child.has_tag_name(name));
    let text = |element: Node| {
        element.children().filter(Node::is_text).filter_map(|piece| piece.text()).collect()
    };
    element.map(text).or(property.attribute(name).map(str::to_owned))
}
