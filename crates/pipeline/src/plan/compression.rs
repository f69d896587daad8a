//! Which jobs may compress their output.
//!
//! A user or a cluster's site file switches compression on for every job, but means it for the
//! result. An output that a command opens itself has to be text. So the property is pinned to
//! `false` on all other jobs, even if we have not seen it set, since we cannot see a site file.

use anyhow::Result;
use job::Properties;
use job::properties::{CODEC, COMPRESS};
use protocol::compression::Compression;

use super::request::Request;
use super::schedule::Schedule;
use crate::language::{Step, Use};

/// Whether the step's jobs keep whatever setting they get.
pub fn may_compress(step: &Step, schedule: &Schedule, request: &Request) -> bool {
    let may_give_result = schedule.may_give_result(step);
    let is_printed = request.options.output.is_none();
    let is_opened_by_printer =
        request.program.ending.print.as_ref().is_some_and(|printer| printer.mentions(&step.name));
    if is_printed && (may_give_result || is_opened_by_printer) {
        return false;
    }
    match schedule.use_of(step) {
        // If such a step turns out not to give the result, its output is thrown away unread.
        Use::Unread => may_give_result,
        Use::Input => step.sets(COMPRESS),
        Use::SideFile => false,
    }
}

/// Whether a job with these properties compresses its output, a site file aside.
pub fn compresses(properties: &Properties) -> Result<bool> {
    Ok(expanded(properties)?.flag(COMPRESS) == Some(true))
}

/// The format in which such a job compresses, or `None` for a codec that we do not know.
fn format(properties: &Properties) -> Result<Option<Compression>> {
    Ok(Compression::of_codec(expanded(properties)?.get(CODEC)))
}

/// The properties as an engine on this machine reads them, with each `${name}` filled in.
pub fn expanded(properties: &Properties) -> Result<Properties> {
    properties.expanded(|name| std::env::var(name).ok())
}

/// The compression that was asked for a result, and that its job had to leave out.
pub struct Owed {
    /// `None` for a codec that we do not know.
    pub format: Option<Compression>,
}

impl Owed {
    /// What a job with these properties would have done, had it not been pinned.
    pub fn by(properties: &Properties) -> Result<Option<Owed>> {
        if !compresses(properties)? {
            return Ok(None);
        }
        Ok(Some(Owed { format: format(properties)? }))
    }

    /// What to tell the user if it cannot be made up for.
    pub fn warning(&self, step: &Step) -> String {
        let name = &step.name;
        format!(
            "the result of the job `{name}` stays uncompressed, since a job may have to read it"
        )
    }
}
