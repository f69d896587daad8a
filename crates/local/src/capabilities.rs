//! Decides which capabilities a job uses, and tells its commands. See docs/capabilities.md.
//!
//! A capability is offered if the command's executable declares it, or if a property of the job
//! promises it. It is used only if the job's other settings let it give the same result as the
//! plain path, on which a command gets exactly what Hadoop would give it.

use std::collections::BTreeSet;
use std::ffi::OsString;

use job::Properties;
use job::properties::{
    ALLOWED, CAPABILITIES, ESTIMATE, FIRST_RECORDS, MERGED, MERGER, MERGER_TASKS, PRINTED,
    PRINTED_FORM, ROUND, SHARED_TASKS,
};
use protocol::capabilities::Capability;
use protocol::runs::{Merging, Sorting};
use protocol::stored::Stored;
use protocol::tally::Tally;
use protocol::{frames, raw, starts, stored, task};

use crate::input::{Ending, Format};
use crate::plan::Plan;
use crate::settings::Settings;
use crate::streaming::{Join, Order, Role, Stage};
use crate::workspace::Workspace;

/// The variables through which a command learns of a capability. One that the engine inherits is
/// about the engine's own input or output, so it must not reach a command.
pub const VARIABLES: [&str; 9] = [
    Sorting::VARIABLE,
    Merging::VARIABLE,
    raw::VARIABLE,
    frames::VARIABLE,
    stored::VARIABLE,
    task::PRINT_VARIABLE,
    task::ORDER_VARIABLE,
    Tally::Input.variable(),
    Tally::Output.variable(),
];

/// A variable's name and value.
pub type Variable = (&'static str, OsString);

/// What a command's stdin is, if it is a file and no pipe.
pub enum OwnInput {
    Split(Stored),
    Runs(Merging),
}

/// What a command's stdout is, if it is a file and no pipe.
pub enum OwnOutput {
    Rows,
    Runs(Sorting),
}

/// The capabilities that a job uses.
pub struct InUse {
    used: BTreeSet<Capability>,
    declared: Declared,
    /// Whether the plain path would rewrite CRLF and CR, which the mapper may have to do instead.
    rewrites_endings: bool,
    /// What the last command is told if it is to print its rows.
    printed_form: String,
    /// The roles whose programs are installed with Tabmill.
    built_in: Vec<Role>,
}

/// What a job's commands declare for their roles. `None` is for a program without a declaration.
struct Declared {
    mapper: Option<BTreeSet<Capability>>,
    combiner: Option<BTreeSet<Capability>>,
    last_command: Option<BTreeSet<Capability>>,
}

impl InUse {
    pub fn choose(plan: &Plan, workspace: &Workspace, settings: &Settings) -> InUse {
        let mut built_in = Vec::new();
        let mut of_stage = |stage: &Stage| {
            let program = workspace.declaring_program(stage.worker.command()?, &plan.job.env)?;
            built_in.extend(program.is_built_in().then_some(stage.role));
            Some(program.capabilities)
        };
        let declared = Declared {
            mapper: of_stage(&plan.mapper),
            combiner: plan.combiner.as_ref().and_then(&mut of_stage),
            last_command: of_stage(plan.last_stage()),
        };
        let mut usable = BTreeSet::new();
        for &capability in Capability::ALL {
            if is_offered(capability, &declared, plan, settings)
                && keeps_the_result(capability, plan, settings, &usable)
            {
                usable.insert(capability);
            }
        }
        InUse {
            used: settings.hooks.choose_capabilities(usable),
            declared,
            built_in,
            rewrites_endings: plan.ending() == Ending::Line,
            printed_form: plan.job.properties.get(PRINTED_FORM).unwrap_or_default().to_owned(),
        }
    }

    pub fn has(&self, capability: Capability) -> bool {
        self.used.contains(&capability)
    }

    pub fn is_built_in(&self, role: Role) -> bool {
        self.built_in.contains(&role)
    }

    /// Whether several files may share a map task.
    pub fn packs_files(&self) -> bool {
        self.has(Capability::Packed) || self.has(Capability::Framed)
    }

    /// Whether the job had better have one reducer, whose work several tasks then share.
    pub fn wants_one_reducer(&self, plan: &Plan) -> bool {
        plan.has_merged_parts() && self.has(Capability::Divisible)
    }

    /// Whether the command counts its input records, because the engine passes them on unread.
    /// Only a program with a declaration can be asked to.
    pub fn counts_own_input(&self, role: Role, input: Option<&OwnInput>) -> bool {
        self.reads_raw_input(role) || matches!(input, Some(OwnInput::Runs(_)))
    }

    fn reads_raw_input(&self, role: Role) -> bool {
        role == Role::Mapper && self.has(Capability::Raw) && self.declared.mapper.is_some()
    }

    /// Whether the last command is known to write its stdout only at the position that it is given.
    pub fn has_declared_output(&self) -> bool {
        self.declared.has(Capability::Direct)
    }

    /// The variables that tell a command how its stdin and stdout differ from the plain path.
    pub fn variables(
        &self,
        role: Role,
        input: Option<&OwnInput>,
        output: Option<&OwnOutput>,
    ) -> Vec<Variable> {
        let mut variables = Vec::new();
        let mut set = |name, value: OsString| variables.push((name, value));
        match input {
            Some(OwnInput::Split(stored)) => set(stored::VARIABLE, stored.to_string().into()),
            Some(OwnInput::Runs(merging)) => set(Merging::VARIABLE, merging.value()),
            None if role == Role::Mapper && self.has(Capability::Framed) => {
                set(frames::VARIABLE, "1".into());
            }
            None => {}
        }
        if self.counts_own_input(role, input) {
            set(Tally::Input.variable(), role.counter("input").into());
        }
        if self.reads_raw_input(role) && self.rewrites_endings {
            set(raw::VARIABLE, "1".into());
        }
        match output {
            Some(OwnOutput::Runs(sorting)) => set(Sorting::VARIABLE, sorting.value()),
            Some(OwnOutput::Rows) if self.has(Capability::Printing) => {
                set(task::PRINT_VARIABLE, self.printed_form.clone().into());
            }
            _ => {}
        }
        if output.is_some() && self.declared.last_command.is_some() {
            set(Tally::Output.variable(), role.counter("output").into());
        }
        variables
    }
}

impl Declared {
    /// Whether the commands that `capability` concerns declare it.
    fn has(&self, capability: Capability) -> bool {
        let is_in = |declared: &Option<BTreeSet<_>>| {
            declared.as_ref().is_some_and(|declared| declared.contains(&capability))
        };
        match capability {
            Capability::Runs => is_in(&self.mapper) && is_in(&self.last_command),
            _ if capability.concerns_input() => is_in(&self.mapper),
            _ => is_in(&self.last_command),
        }
    }
}

/// A job's own property for a capability comes before what its command declares.
fn is_offered(
    capability: Capability,
    declared: &Declared,
    plan: &Plan,
    settings: &Settings,
) -> bool {
    let switch = plan.properties.flag(CAPABILITIES);
    if switch == Some(false) {
        return false;
    }
    match plan.properties.flag(capability.property()) {
        // Frames, for one, would be data to a command that has replaced the mapper of a pipeline.
        Some(true) if capability.needs_declaration() => declared.has(capability),
        Some(is_promised) => is_promised,
        None => {
            let shares_tasks = matches!(capability, Capability::Packed | Capability::Framed);
            switch.unwrap_or(settings.uses_declarations)
                && declared.has(capability)
                && declaration_applies(capability, plan)
                && (!shares_tasks || may_share_tasks(declared, plan))
        }
    }
}

/// A declaration is made for the usual job, so two settings put it aside. An input format chooses
/// what the map tasks are, and under another prefix a command's counts of its lines would be lost.
fn declaration_applies(capability: Capability, plan: &Plan) -> bool {
    let has_own_format = !matches!(plan.format, Format::Text);
    plan.report_prefix.is_none() && !(capability.concerns_input() && has_own_format)
}

/// Files that share a task also share its part and its limit of bad rows. Only the job's author
/// knows whether that matters, to a later job for instance, so the job must allow it.
///
/// Even then, a mapper that combines writes other lines for two files together than for each alone,
/// and an unknown command after it might count them. A last command that declares `direct` writes
/// finished rows, which do not depend on the splits.
fn may_share_tasks(declared: &Declared, plan: &Plan) -> bool {
    let is_allowed = plan.properties.flag(SHARED_TASKS) == Some(true);
    let has_unknown_combiner = plan.combiner.is_some() && declared.combiner.is_none();
    is_allowed && !has_unknown_combiner && declared.has(Capability::Direct)
}

/// Whether the work that `capability` skips would change nothing in this job. `earlier` holds the
/// usable capabilities that come before it.
fn keeps_the_result(
    capability: Capability,
    plan: &Plan,
    settings: &Settings,
    earlier: &BTreeSet<Capability>,
) -> bool {
    let shuffles_bytes =
        plan.reducers > 0 && plan.combiner.is_none() && matches!(plan.order, Order::Bytes);
    match capability {
        Capability::Raw => plan.maps_plain_lines(),
        Capability::Packed | Capability::Framed => true,
        Capability::Stored => earlier.contains(&Capability::Raw),
        Capability::Direct => {
            plan.last_stage().output.is_key_only()
                && plan.codec.is_none()
                && plan.always_has_parts()
        }
        Capability::Unordered => earlier.contains(&Capability::Direct),
        Capability::Divisible => earlier.contains(&Capability::Direct) && shuffles_bytes,
        Capability::Printing => {
            earlier.contains(&Capability::Direct)
                && plan.job.properties.get(PRINTED_FORM).is_some()
                && !plan.has_merged_parts()
        }
        Capability::Runs => {
            shuffles_bytes
                && plan.mapper.output.is_key_only()
                && plan.reducer.input == Join::KeyOnly
                && plan.partitioner.is_by_first_field()
                && plan.report_prefix.is_none()
                // There the engine must see the lines, to count their groups.
                && settings.played_cluster.is_none()
        }
        _ => false,
    }
}

/// A warning for each `tabmill.*` property that means nothing, since it is likely to be mistyped.
pub fn unknown_properties(properties: &Properties) -> Vec<String> {
    let mut switches = vec![CAPABILITIES, SHARED_TASKS];
    switches.extend(Capability::ALL.iter().map(|capability| capability.property()));
    let mut warnings = Vec::new();
    for (name, _) in properties.iter() {
        let is_known = switches.contains(&name)
            || [
                ALLOWED,
                ESTIMATE,
                FIRST_RECORDS,
                PRINTED,
                PRINTED_FORM,
                ROUND,
                MERGED,
                MERGER,
                MERGER_TASKS,
                starts::NAME,
            ]
            .contains(&name);
        if name.starts_with("tabmill.") && !is_known {
            let known = switches.join(", ");
            warnings.push(format!("{name} is unknown; the properties of capabilities are {known}"));
        }
    }
    warnings
}
