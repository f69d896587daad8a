//! Decides which capabilities a job's tasks use. docs/capabilities.md describes each of them.
//!
//! A capability is offered if the command's executable declares it, or if a property of the job
//! promises it. It is used only if the job's other settings let it give the same result as the
//! plain path, on which a command gets exactly what Hadoop would give it.

use std::collections::BTreeSet;

use job::Properties;
use protocol::capabilities::Capability;

use crate::input::Format;
use crate::plan::Plan;
use crate::streaming::{Join, Stage};
use crate::workspace::Workspace;

/// The property that switches all capabilities off, or the declared ones on.
pub const SWITCH: &str = "tabmill.capabilities";

/// The capabilities that a job can use. `uses_declarations` holds unless the job sets [`SWITCH`].
pub fn usable(plan: &Plan, workspace: &Workspace, uses_declarations: bool) -> BTreeSet<Capability> {
    let mut usable = BTreeSet::new();
    let switch = plan.properties.flag(SWITCH);
    if switch == Some(false) {
        return usable;
    }
    let uses_declarations = switch.unwrap_or(uses_declarations) && hears_counters(&plan.properties);
    let of_mapper = declared(&plan.mapper, plan, workspace);
    let of_last = declared(plan.last_stage(), plan, workspace);
    for &capability in Capability::ALL {
        let declared = if capability.concerns_input() { &of_mapper } else { &of_last };
        let is_declared = declared.contains(&capability);
        let is_offered = match plan.properties.flag(capability.property()) {
            // Frames would be data to a command that has replaced the mapper of a copied pipeline.
            Some(true) if capability == Capability::Framed => is_declared,
            Some(is_promised) => is_promised,
            None => is_declared && uses_declarations && !format_rules_out(capability, plan),
        };
        if is_offered && gives_same_result(capability, plan, &usable) {
            usable.insert(capability);
        }
    }
    usable
}

/// What the stage's command declares for its role. A Java class declares nothing.
fn declared(stage: &Stage, plan: &Plan, workspace: &Workspace) -> BTreeSet<Capability> {
    let Some(command) = stage.step.command() else { return BTreeSet::new() };
    workspace.declared(command, &plan.job.env).unwrap_or_default()
}

/// A command reports the lines that pass the engine unseen in counters with the usual prefix.
fn hears_counters(properties: &Properties) -> bool {
    properties.get("stream.stderr.reporter.prefix").is_none()
}

/// A job that names an input format has chosen what its map tasks are and what they are told.
fn format_rules_out(capability: Capability, plan: &Plan) -> bool {
    capability.concerns_input() && !matches!(plan.format, Format::Text)
}

/// Whether the engine's part of the plain path would do nothing that `capability` skips.
fn gives_same_result(capability: Capability, plan: &Plan, earlier: &BTreeSet<Capability>) -> bool {
    match capability {
        Capability::Raw => {
            plan.mapper.input == Join::ValueOnly
                && !matches!(plan.format, Format::KeyValue(_))
                && matches!(plan.delimiter.as_deref(), None | Some(b"\n"))
        }
        Capability::Packed | Capability::Framed => true,
        Capability::Direct => {
            plan.last_stage().output.is_key_only() && plan.codec.is_none() && !plan.job.lazy_output
        }
        Capability::Unordered => earlier.contains(&Capability::Direct),
        _ => false,
    }
}
