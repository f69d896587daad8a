//! Remembers how files on the cluster start. Staging looks at a file, and then the plan does, and
//! each call of Hadoop takes a second.

use std::collections::HashMap;
use std::io::{self, Cursor, Read};

use job::paths;
use protocol::listing::HEAD_BYTES;

use crate::client::{Client, Stream};

/// A plan looks at the first file of each input, and at all others only on request.
const MAX_REMEMBERED: usize = 8;

#[derive(Default)]
pub struct Starts {
    /// Up to [`HEAD_BYTES`], by the URI of the file.
    remembered: HashMap<String, Vec<u8>>,
}

impl Starts {
    /// All of a file as it is stored.
    pub fn open(&mut self, client: &Client, file: &str) -> io::Result<Box<dyn Read + Send>> {
        if let Some(start) = self.remembered.get(file) {
            let start = Cursor::new(start.clone());
            if (start.get_ref().len() as u64) < HEAD_BYTES {
                return Ok(Box::new(start));
            }
            let rest = Rest { client: client.clone(), file: file.to_owned(), stream: None };
            return Ok(Box::new(start.chain(rest)));
        }
        let (start, rest) = read_start(client, file)?;
        if self.remembered.len() < MAX_REMEMBERED {
            self.remembered.insert(file.to_owned(), start.clone());
        }
        Ok(Box::new(Cursor::new(start).chain(rest)))
    }
}

fn read_start(client: &Client, file: &str) -> io::Result<(Vec<u8>, Stream)> {
    let mut stream = client.stream(client.fs_command(&["-cat", &paths::literal(file)]))?;
    let mut start = Vec::new();
    stream.by_ref().take(HEAD_BYTES).read_to_end(&mut start)?;
    Ok((start, stream))
}

/// What follows the start of a file. Hadoop is asked for it only if it is read.
struct Rest {
    client: Client,
    file: String,
    stream: Option<Stream>,
}

impl Read for Rest {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match &mut self.stream {
            Some(stream) => stream.read(buffer),
            None => self.stream.insert(read_start(&self.client, &self.file)?.1).read(buffer),
        }
    }
}
