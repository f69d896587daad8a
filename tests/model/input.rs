//! A table together with the conditions on its rows: what a pipeline reads on one side.

use fastrand::Rng;

use super::column::Condition;
use super::format::Format;
use super::table::{Record, Table};
use super::value::{Kind, pick};

#[derive(Clone)]
pub struct Input {
    pub table: Table,
    pub conditions: Vec<Condition>,
}

impl Input {
    /// Draws an input in which at least one column is of the kind `needed`.
    pub fn draw(random: &mut Rng, format: Format, needed: Kind) -> Input {
        let table = Table::draw(random, format, needed);
        let count = pick(random, &[0, 0, 0, 0, 1, 1, 2]);
        let conditions = (0..count).map(|_| Condition::draw(random, &table)).collect();
        Input { table, conditions }
    }

    /// The flags that say how to read it, without their dashes.
    pub fn flags(&self) -> Vec<String> {
        let mut flags = self.table.flags();
        for condition in &self.conditions {
            flags.push(format!("where={}", condition.argument()));
        }
        flags
    }

    /// The rows for which all conditions hold.
    pub fn records(&self) -> Vec<Record<'_>> {
        let mut records = self.table.records();
        records.retain(|record| self.conditions.iter().all(|condition| condition.holds(record)));
        records
    }

    /// Inputs that each lack one thing of this one.
    pub fn simpler(&self) -> Vec<Input> {
        let mut inputs = Vec::new();
        for index in 0..self.conditions.len() {
            let mut input = self.clone();
            input.conditions.remove(index);
            inputs.push(input);
        }
        for table in self.table.simpler() {
            inputs.push(Input { table, conditions: self.conditions.clone() });
        }
        inputs
    }
}
