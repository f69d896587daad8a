//! Hadoop's configuration files, which list properties in XML.

use anyhow::{Result, ensure};
use roxmltree::{Document, Node};

use crate::properties::Properties;

/// The properties of the files read so far. A later file overrules an earlier one.
#[derive(Default)]
pub struct Configuration {
    pub properties: Properties,
    /// The names of the properties that were marked as final, which no later file may change.
    final_names: Vec<String>,
}

impl Configuration {
    pub fn add(&mut self, xml: &str) -> Result<()> {
        let document = Document::parse(xml)?;
        for node in document.descendants() {
            ensure!(
                node.tag_name().name() != "include",
                "XInclude is not supported; give each file its own -conf"
            );
            if node.has_tag_name("property") {
                self.add_property(node);
            }
        }
        Ok(())
    }

    pub fn is_final(&self, name: &str) -> bool {
        self.final_names.iter().any(|final_name| final_name == name)
    }

    fn add_property(&mut self, property: Node) {
        let Some(name) = field(property, "name") else { return };
        let Some(value) = field(property, "value") else { return };
        if self.final_names.contains(&name) {
            return;
        }
        self.properties.set(name.trim(), value);
        if field(property, "final").as_deref() == Some("true") {
            self.final_names.push(name);
        }
    }
}

/// Hadoop accepts each field of a property as a child element or as an attribute.
fn field(property: Node, name: &str) -> Option<String> {
    let Some(element) = property.children().find(|child| child.has_tag_name(name)) else {
        return property.attribute(name).map(str::to_owned);
    };
    // A comment inside the element cuts its text into pieces.
    let pieces = element.children().filter(Node::is_text);
    Some(pieces.filter_map(|piece| piece.text()).collect())
}

/// The text of a configuration file with these names and values.
pub fn configuration_text<'a>(properties: impl IntoIterator<Item = (&'a str, &'a str)>) -> String {
    let escaped = |text: &str| -> String {
        let escape = |c: char| match c {
            '<' | '>' | '&' | '\0'..' ' => format!("&#{};", u32::from(c)),
            _ => c.to_string(),
        };
        text.chars().map(escape).collect()
    };
    let mut text = "<configuration>\n".to_owned();
    for (name, value) in properties {
        let [name, value] = [name, value].map(escaped);
        text += &format!("<property><name>{name}</name><value>{value}</value></property>\n");
    }
    text + "</configuration>"
}
