//! All derived columns and conditions of one input, and the order in which they run.

use anyhow::{Result, anyhow};
use record::{Bound, Column, Names, Table, Uses};

use crate::check::{Checker, Condition, Derivation, Meaning, Scope};
use crate::eval::Keep;
use crate::functions::FILENAME;
use crate::mistake::{Mistake, Source};
use crate::syntax::Form;
use crate::typing::Type;

pub struct Formulas {
    pub derivations: Vec<Derivation>,
    pub conditions: Vec<Condition>,
}

impl record::Formulas for Formulas {
    fn own_names(&self) -> Vec<&str> {
        let mut derived = Names::default();
        let mut own = Vec::new();
        for Derivation { column, value, .. } in &self.derivations {
            own.extend(value.columns().filter_map(Column::name).filter(|name| !derived.has(name)));
            derived.0.extend(column.name().map(Vec::from));
        }
        own.extend(self.conditions.iter().flat_map(|condition| condition.own_names(&derived)));
        own
    }

    fn derived_names(&self) -> Vec<&str> {
        self.derivations.iter().filter_map(|derivation| derivation.column.name()).collect()
    }

    fn doubtful_names(&self) -> Vec<Column> {
        let names =
            |condition: &Condition| [condition.doubtful_names(), condition.names_in_warnings()];
        self.conditions.iter().flat_map(names).flatten().collect()
    }

    fn declare(&self, table: &mut dyn Table) {
        let mut scope = Scope { table, is_binding: false, derived: Vec::new() };
        for derivation in &self.derivations {
            let _ = derivation.add_to(&mut scope, &mut Uses::default());
        }
    }

    fn bind(&self, table: &mut dyn Table) -> Result<Bound> {
        let mut scope = Scope { table, is_binding: true, derived: Vec::new() };
        let mut bound = Bound::default();
        for derivation in &self.derivations {
            bound.later_steps.push(derivation.add_to(&mut scope, &mut bound.uses)?);
        }
        // The probe's advice about a test of text is worded for `--where`.
        bound.uses.text_tests.clear();
        for condition in &self.conditions {
            let source = &condition.source;
            let meaning =
                condition.meaning(scope.table).map_err(|mistake| source.error(&mistake))?;
            bound.uses.warnings.extend(condition.warning(&meaning, scope.table));
            add_condition(&meaning, source, &mut scope, &mut bound).map_err(
                |mistake| match meaning {
                    // Scripts may rely on the exit status that these have always had.
                    Meaning::Short(..) | Meaning::Matches(..) => anyhow!(source.message(&mistake)),
                    Meaning::Compare(..) | Meaning::Expression(_) => source.error(&mistake),
                },
            )?;
        }
        Ok(bound)
    }

    fn need_file_names(&self) -> bool {
        let in_derivations = self.derivations.iter().flat_map(|derivation| derivation.value.all());
        let mut parts = in_derivations.chain(self.conditions.iter().flat_map(Condition::parts));
        parts.any(|part| matches!(&part.form, Form::Call(name) if name == FILENAME))
    }
}

/// Each operand of an `and` is a step of its own, so that those on the file's own columns run
/// before anything is derived.
fn add_condition(
    meaning: &Meaning,
    source: &Source,
    scope: &mut Scope,
    bound: &mut Bound,
) -> Result<(), Mistake> {
    let mut checker = Checker::new(scope, source, &mut bound.uses);
    let mut tests = Vec::new();
    match *meaning {
        Meaning::Short(short, comparison) => {
            tests.push((checker.short_test(short, comparison)?, vec![&short.column]))
        }
        Meaning::Matches(short, regex) => {
            tests.push((checker.short_match(short, regex)?, vec![&short.column]))
        }
        Meaning::Compare(short, comparison, value) => {
            let column = checker.column(&short.column, &short.column_place)?;
            let computed = checker.check(value)?;
            let test = checker.builder.compare(&short.place(), comparison, column, computed)?;
            tests.push((test, value.columns().chain([&short.column]).collect()));
        }
        Meaning::Expression(whole) => {
            for conjunct in whole.conjuncts() {
                tests.push((
                    checker.check_as(conjunct, Type::Boolean)?,
                    conjunct.columns().collect(),
                ));
            }
        }
    }
    for (test, columns) in tests {
        let is_own = columns.iter().all(|column| scope.table.derived_index(column).is_none());
        let steps = if is_own { &mut bound.own_conditions } else { &mut bound.later_steps };
        steps.push(Box::new(Keep::new(test.into_node())));
    }
    Ok(())
}
