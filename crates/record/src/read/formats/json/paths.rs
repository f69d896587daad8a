//! The paths to the wanted values of a line, as a trie of keys.

#[derive(Default)]
pub struct Paths {
    root: Node,
    field_count: usize,
}

#[derive(Default)]
pub struct Node {
    /// The key that leads here from the parent.
    key: Vec<u8>,
    /// The index of the field for this value, if a path ends here.
    pub field: Option<usize>,
    /// A job uses few paths, so a search through a list beats a hash table.
    children: Vec<Node>,
}

impl Paths {
    /// Returns the index of the path's field. A path that is added twice has one field.
    pub fn add<'a>(&mut self, path: impl Iterator<Item = &'a str>) -> usize {
        let mut node = &mut self.root;
        for key in path {
            node = node.child_or_new(key.as_bytes());
        }
        if let Some(field) = node.field {
            return field;
        }
        let field = self.field_count;
        self.field_count += 1;
        node.field = Some(field);
        field
    }

    /// The node of a line's whole value.
    #[inline]
    pub fn root(&self) -> &Node {
        &self.root
    }

    #[inline]
    pub fn field_count(&self) -> usize {
        self.field_count
    }
}

impl Node {
    #[inline]
    pub fn child(&self, key: &[u8]) -> Option<&Node> {
        // Keys are short and mostly differ early, so a call of `memcmp` would cost more than this.
        let is_equal =
            |own: &[u8]| own.len() == key.len() && own.iter().zip(key).all(|(a, b)| a == b);
        self.children.iter().find(|child| is_equal(&child.key))
    }

    fn child_or_new(&mut self, key: &[u8]) -> &mut Node {
        match self.children.iter().position(|child| child.key == key) {
            Some(index) => &mut self.children[index],
            None => self.children.push_mut(Node { key: key.to_vec(), ..Node::default() }),
        }
    }
}
