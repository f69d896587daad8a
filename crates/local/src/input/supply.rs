//! The splits of a job, by the numbers of their map tasks. Those of a stream come one by one.

use std::fs;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::Result;

use super::extent::Split;

/// How often a wait for the stream looks whether it is still of use.
const PATIENCE: Duration = Duration::from_millis(50);

pub struct Splits {
    known: Mutex<Vec<Arc<Split>>>,
    /// The further pieces of a stream. Whoever holds this lock is the one to wait for the next.
    arriving: Option<Mutex<Receiver<Result<Split>>>>,
}

impl Splits {
    pub fn of_files(splits: Vec<Split>) -> Splits {
        Splits { known: Mutex::new(splits.into_iter().map(Arc::new).collect()), arriving: None }
    }

    pub fn of_stream(pieces: Receiver<Result<Split>>) -> Splits {
        Splits { known: Mutex::default(), arriving: Some(Mutex::new(pieces)) }
    }

    /// The number of splits so far.
    pub fn count(&self) -> usize {
        self.known.lock().unwrap().len()
    }

    /// The most that there may be in the end.
    pub fn greatest_count(&self) -> usize {
        if self.arriving.is_some() { usize::MAX } else { self.count() }
    }

    /// The splits so far.
    pub fn all(&self) -> Vec<Arc<Split>> {
        self.known.lock().unwrap().clone()
    }

    /// A split that is known to exist.
    pub fn get(&self, number: usize) -> Arc<Split> {
        Arc::clone(&self.known.lock().unwrap()[number])
    }

    /// Waits until it is known whether there is a split with this number, or until `is_stopped`.
    /// `on_arrival` is told of each new one, in their order.
    pub fn wait_for(
        &self,
        number: usize,
        is_stopped: impl Fn() -> bool,
        on_arrival: impl Fn(&Split),
    ) -> Result<bool> {
        let Some(arriving) = &self.arriving else { return Ok(number < self.count()) };
        while number >= self.count() && !is_stopped() {
            let pieces = arriving.lock().unwrap();
            if number < self.count() {
                break;
            }
            match pieces.recv_timeout(PATIENCE) {
                Ok(piece) => {
                    let piece = piece?;
                    on_arrival(&piece);
                    self.known.lock().unwrap().push(Arc::new(piece));
                }
                Err(RecvTimeoutError::Timeout) => {}
                // The stream has ended. A failure to read it would have come as a message.
                Err(RecvTimeoutError::Disconnected) => break,
            }
        }
        Ok(number < self.count())
    }

    /// Frees the disk of a split that no task will read again, if it is a piece of a stream.
    pub fn release(&self, number: usize) {
        if self.arriving.is_some() {
            // What cannot be removed now goes with the job's folder.
            let _ = fs::remove_file(&self.get(number).first().file.path);
        }
    }
}
