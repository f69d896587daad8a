//! Joins the rows of a phase's tasks into one file, in the order of the tasks, while they run.
//!
//! A task whose turn has come writes to that file itself. Any other writes a *piece* aside, which is
//! appended as soon as all before it are there. So the copying overlaps the work of later tasks.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufReader, Read, Seek};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use tempfile::{Builder, TempPath};

const COPY_BYTES: usize = 512 << 10;

pub struct Assembly {
    /// It is open for appending.
    destination: File,
    /// Where the pieces are written.
    folder: PathBuf,
    rules: Rules,
    state: Mutex<State>,
}

/// What the tasks allow.
pub struct Rules {
    /// A task that fails is tried again, so none may write to the destination itself.
    pub has_retries: bool,
    /// Each task writes only at the position of its stdout. It can then be given the file of an
    /// earlier piece to overwrite, which spares the kernel from finding fresh pages.
    pub can_overwrite: bool,
}

#[derive(Default)]
struct State {
    /// The first task whose rows are not all in the destination.
    turn: usize,
    /// What the later tasks that have ended wrote aside. The task whose piece is being appended is
    /// no longer here, so no second thread can begin to append.
    waiting: BTreeMap<usize, Option<(TempPath, u64)>>,
    /// The files of pieces that have been appended.
    spare: Vec<TempPath>,
}

/// The file that a running task writes aside.
pub struct Piece {
    path: TempPath,
    /// This shares its position with the task's stdout.
    file: File,
}

impl Assembly {
    pub fn new(destination: File, folder: &Path, rules: Rules) -> Assembly {
        Assembly { destination, folder: folder.to_owned(), rules, state: Mutex::default() }
    }

    /// The stdout for a task, and its piece unless that is the destination.
    pub fn begin(&self, task: usize) -> io::Result<(File, Option<Piece>)> {
        let mut state = self.state.lock().unwrap();
        if task == state.turn && !self.rules.has_retries {
            return Ok((self.destination.try_clone()?, None));
        }
        let path = match state.spare.pop() {
            Some(path) => path,
            None => Builder::new().prefix("piece-").tempfile_in(&self.folder)?.into_temp_path(),
        };
        let file = File::options().write(true).append(!self.rules.can_overwrite).open(&path)?;
        Ok((file.try_clone()?, Some(Piece { path, file })))
    }

    /// Notes that a task has succeeded, and appends all pieces whose turn has come.
    pub fn finish(&self, task: usize, piece: Option<Piece>) -> io::Result<()> {
        let written = piece.map(|piece| self.close(piece)).transpose()?;
        let mut state = self.state.lock().unwrap();
        state.waiting.insert(task, written);
        loop {
            let turn = state.turn;
            let Some(written) = state.waiting.remove(&turn) else { return Ok(()) };
            drop(state);
            let spare = written.map(|(path, len)| self.append(path, len)).transpose()?;
            state = self.state.lock().unwrap();
            state.spare.extend(spare.flatten());
            state.turn += 1;
        }
    }

    /// A piece that waits holds no open file, since there may be very many.
    fn close(&self, Piece { path, mut file }: Piece) -> io::Result<(TempPath, u64)> {
        let len =
            if self.rules.can_overwrite { file.stream_position()? } else { file.metadata()?.len() };
        Ok((path, len))
    }

    /// Returns the piece's file, if that is of further use.
    fn append(&self, path: TempPath, len: u64) -> io::Result<Option<TempPath>> {
        let mut piece = BufReader::with_capacity(COPY_BYTES, File::open(&path)?).take(len);
        copy(&mut piece, &self.destination)?;
        Ok(self.rules.can_overwrite.then_some(path))
    }
}

/// The kernel cannot copy to a file that is open for appending, and `io::copy` then writes only
/// 8 KiB at a time.
fn copy(from: &mut impl io::BufRead, mut to: &File) -> io::Result<()> {
    loop {
        let block = from.fill_buf()?;
        let len = block.len();
        if len == 0 {
            return Ok(());
        }
        io::Write::write_all(&mut to, block)?;
        from.consume(len);
    }
}
