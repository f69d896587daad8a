//! Columns and conditions as a command line names them, and what they mean for a row.

use fastrand::Rng;

use super::format::Format;
use super::table::{Record, Table};
use super::value::{Cell, Kind, Value, one_in, pick};

/// The type that a column's suffix asks for.
#[derive(Clone, Copy, PartialEq)]
pub enum Type {
    Text,
    Number,
    Time,
    Day,
}

impl Type {
    pub fn of(kind: Kind) -> Type {
        match kind {
            Kind::Text => Type::Text,
            Kind::Number => Type::Number,
            Kind::Time => Type::Time,
        }
    }

    fn suffix(self) -> &'static str {
        match self {
            Type::Text => ":text",
            Type::Number => ":num",
            Type::Time => ":time",
            Type::Day => ":day",
        }
    }

    fn read(self, cell: &Cell) -> Option<Value> {
        let value = cell.value.as_ref()?;
        Some(match self {
            Type::Text => Value::Text(cell.text.clone()),
            Type::Number | Type::Time => value.clone(),
            Type::Day => value.start_of_day(),
        })
    }
}

#[derive(Clone)]
pub struct Column {
    pub index: usize,
    /// Its name or its number, without suffixes.
    label: String,
    pub read_as: Type,
    /// False only if `read_as` is what the flag would take by default.
    pub has_suffix: bool,
    pub is_descending: bool,
}

impl Column {
    /// Any column in any type that suits it, for a flag whose default type is `default`.
    pub fn draw(random: &mut Rng, table: &Table, default: Type) -> Column {
        // The earlier columns are favoured, so that the last ones often go unused.
        let index = random.usize(..table.kinds.len()).min(random.usize(..=table.kinds.len()));
        let read_as = match table.kinds[index] {
            _ if one_in(random, 5) => Type::Text,
            Kind::Time if one_in(random, 3) => Type::Day,
            kind => Type::of(kind),
        };
        Column::at(random, table, index, read_as).by_default(random, table, default)
    }

    /// A column of this kind, which the table must have, with the suffix of that kind.
    pub fn draw_of_kind(random: &mut Rng, table: &Table, kind: Kind) -> Column {
        let indexes: Vec<_> = (0..table.kinds.len()).filter(|&i| table.kinds[i] == kind).collect();
        let index = pick(random, &indexes);
        Column::at(random, table, index, Type::of(kind))
    }

    fn at(random: &mut Rng, table: &Table, index: usize, read_as: Type) -> Column {
        let is_delimited = table.format.is_delimited();
        let label = if table.format.has_names() && !(is_delimited && one_in(random, 3)) {
            table.names[index].into()
        } else if index + 1 == table.names.len() && one_in(random, 3) {
            "last".into()
        } else {
            (index + 1).to_string()
        };
        Column { index, label, read_as, has_suffix: true, is_descending: false }
    }

    /// Most often drops the suffix, if it only says what the flag would do anyway.
    pub fn by_default(mut self, random: &mut Rng, table: &Table, default: Type) -> Column {
        let is_log_time = table.format == Format::AccessLog && self.label == "time";
        if self.read_as == default && !is_log_time {
            self.has_suffix = one_in(random, 4);
        }
        self
    }

    pub fn argument(&self) -> String {
        let suffix = if self.has_suffix { self.read_as.suffix() } else { "" };
        let direction = if self.is_descending { ":desc" } else { "" };
        format!("{}{suffix}{direction}", self.label)
    }

    pub fn read(&self, record: &Record) -> Option<Value> {
        self.read_as.read(&record.cells[self.index])
    }
}

pub fn list(columns: &[Column]) -> String {
    columns.iter().map(Column::argument).collect::<Vec<_>>().join(",")
}

/// One `--where`.
#[derive(Clone)]
pub struct Condition {
    column: Column,
    operator: &'static str,
    operand: Cell,
}

impl Condition {
    pub fn draw(random: &mut Rng, table: &Table) -> Condition {
        let operator = pick(random, &["=", "!=", "!=", "<", "<=", ">", ">=", "~"]);
        if operator == "~" {
            let mut column = Column::draw(random, table, Type::Text);
            column.has_suffix = false;
            // No character of these has a meaning in a regular expression.
            let operand = Cell::text(pick(random, &["a", "0", "é", "a b"]));
            return Condition { column, operator, operand };
        }

        let is_equality = matches!(operator, "=" | "!=");
        let default = if is_equality { Type::Text } else { Type::Number };
        let column = Column::draw(random, table, default);
        loop {
            let mut operand = table.draw_cell(random, column.index);
            if column.read_as == Type::Day {
                operand.value = column.read_as.read(&operand);
                operand.text = operand.value.as_ref().map(Value::canonical).unwrap_or_default();
            }
            if operand.value.is_some() || (is_equality && operand.text.is_empty()) {
                return Condition { column, operator, operand };
            }
        }
    }

    pub fn argument(&self) -> String {
        format!("{} {} \"{}\"", self.column.argument(), self.operator, self.operand.text)
    }

    pub fn holds(&self, record: &Record) -> bool {
        if self.operator == "~" {
            return record.cells[self.column.index].text.contains(&self.operand.text);
        }
        let value = self.column.read(record);
        let operand = self.column.read_as.read(&self.operand);
        match self.operator {
            "=" => value == operand,
            "!=" => value != operand,
            _ if value.is_none() => false,
            "<" => value < operand,
            "<=" => value <= operand,
            ">" => value > operand,
            _ => value >= operand,
        }
    }
}
