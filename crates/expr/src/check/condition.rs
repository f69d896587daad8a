//! One `--where`, and the choice between the short form and an expression.
//!
//! Many a text can be read in both ways, and the short form is the older. It holds unless it is
//! refused, or the text is evidently meant as an expression. docs/expressions.md has the rules.

use anyhow::Result;
use record::{Column, Comparison, Kind, Names, Table};
use regex::bytes::Regex;

use super::checker::check_calls;
use crate::functions::compile_regex;
use crate::mistake::{Mistake, Source};
use crate::syntax::{self, Expr, Form, ShortForm};

pub struct Condition {
    pub source: Source,
    pub(super) short: Option<ShortForm>,
    /// The whole text as an expression.
    pub(super) whole: Result<Expr, Mistake>,
    /// The VALUE of the short form as an expression, if it is one.
    pub(super) value: Option<Expr>,
    /// The VALUE of a short form with `~`.
    regex: Option<Regex>,
}

/// What a condition means for one table.
pub enum Meaning<'a> {
    Short(&'a ShortForm, Comparison),
    Matches(&'a ShortForm, &'a Regex),
    /// The column of the short form is compared with an expression.
    Compare(&'a ShortForm, Comparison, &'a Expr),
    Expression(&'a Expr),
}

impl Condition {
    pub fn parse(text: &str) -> Result<Condition> {
        let source = Source { flag: "--where", text: text.to_owned() };
        let whole = syntax::expression(text, 0);
        let mut short = if is_in_parentheses(text) { None } else { ShortForm::parse(text) };
        let mut regex = None;
        if let Some(ShortForm { comparison: None, value, value_place, .. }) = &short {
            match compile_regex(value, value_place) {
                Ok(compiled) => regex = Some(compiled),
                Err(mistake) if whole.is_err() => return Err(source.error(&mistake)),
                Err(_) => short = None,
            }
        }
        let value =
            short.as_ref().and_then(|short| syntax::expression(text, short.value_place.start).ok());
        let condition = Condition { source, short, whole, value, regex };
        if condition.short.is_none()
            && let Err(mut mistake) = condition.expression()
        {
            if condition.whole.is_err() && !is_in_parentheses(text) {
                mistake.problem += "; a condition is COL OP VALUE, or an expression as in SQL";
            }
            return Err(condition.source.error(&mistake));
        }
        Ok(condition)
    }

    fn expression(&self) -> Result<&Expr, Mistake> {
        let whole = self.whole.as_ref().map_err(Mistake::clone)?;
        check_calls(whole).map(|()| whole)
    }

    /// All that may be read as an expression.
    pub fn parts(&self) -> impl Iterator<Item = &Expr> {
        self.whole.iter().chain(&self.value).flat_map(Expr::all)
    }

    /// The names that it needs the table to have, less the `derived` ones.
    pub fn own_names(&self, derived: &Names) -> Vec<&str> {
        let is_own = |name: &&str| !derived.has(name);
        let in_whole = self.whole.iter().flat_map(Expr::columns).filter_map(Column::name);
        let in_whole: Vec<&str> = in_whole.filter(is_own).collect();
        let Some(short) = &self.short else { return in_whole };
        // In `x-1 > 0`, a derived `x` shows that `x-1` is no name.
        let starts_with_derived =
            self.first_column().and_then(Column::name).is_some_and(|name| derived.has(name));
        if self.may_compute_column(short) && (!self.looks_like_name(short) || starts_with_derived) {
            return in_whole;
        }
        short.column.name().into_iter().filter(is_own).collect()
    }

    /// The columns that [`Self::meaning`] may ask a table about.
    pub fn doubtful_names(&self) -> Vec<Column> {
        let Some(short) = &self.short else { return Vec::new() };
        let mut names = Vec::new();
        if !self.has_plain_column(short) || self.goes_on(short).is_some() {
            names.push(short.column.clone());
            names.extend(self.whole.iter().flat_map(Expr::columns).cloned());
        }
        names.extend(self.value.iter().flat_map(Expr::columns).cloned());
        names
    }

    pub fn meaning(&self, table: &dyn Table) -> Result<Meaning<'_>, Mistake> {
        let Some(short) = &self.short else { return self.expression().map(Meaning::Expression) };
        if self.computes_column(short, table) || self.has_more_conditions(short, table) {
            return self.expression().map(Meaning::Expression);
        }
        if let Some(regex) = &self.regex {
            return Ok(Meaning::Matches(short, regex));
        }

        let is_derived_value = table.derived_index(&short.column).is_some()
            && table.values_of(&short.column).kind.is_some();
        let has_suffix = table.settled(&short.column).kind.is_some_and(|kind| kind != Kind::Text);
        let comparison = short.comparison.expect("a short form has a regex or a comparison");
        if (comparison.needs_order() || has_suffix || is_derived_value)
            && let Some(value) = self.computed_value(table)
        {
            check_calls(value)?;
            if matches!(value.form, Form::Compare(_)) {
                // This tells what is wrong with `5 < price < 20`.
                self.expression()?;
            }
            return Ok(Meaning::Compare(short, comparison, value));
        }
        Ok(Meaning::Short(short, comparison))
    }

    fn first_column(&self) -> Option<&Column> {
        self.whole.as_ref().ok()?.columns().next()
    }

    /// Whether COL is a column in both readings.
    fn has_plain_column(&self, short: &ShortForm) -> bool {
        let written = &self.source.text[short.column_place.clone()];
        let alone = syntax::expression(written, 0);
        matches!(alone, Ok(Expr { form: Form::Column(column), .. }) if column == short.column)
    }

    /// Whether COL could well be a name, such as `user-agent`, though it is no plain one.
    fn looks_like_name(&self, short: &ShortForm) -> bool {
        let written = &self.source.text[short.column_place.clone()];
        let has_number_sign = written
            .split('#')
            .skip(1)
            .any(|rest| rest.starts_with(|c: char| c.is_ascii_digit()) || rest.starts_with("last"));
        let has_sign = written.contains(|c: char| c.is_whitespace() || "()'\"*+|%".contains(c));
        !has_sign && !has_number_sign && !written.contains("::")
    }

    /// Whether the text is an expression in which COL is more than a column.
    fn may_compute_column(&self, short: &ShortForm) -> bool {
        let reads_row = |whole: &Expr| {
            whole.all().any(|part| matches!(part.form, Form::Column(_) | Form::Call(_)))
        };
        let is_name = short.column.name().is_some();
        is_name && !self.has_plain_column(short) && self.expression().is_ok_and(reads_row)
    }

    /// Whether COL is no column, as in `price * qty > 100`, so that the short form is refused.
    fn computes_column(&self, short: &ShortForm, table: &dyn Table) -> bool {
        if self.has_plain_column(short) || table.has_column(&short.column) {
            return false;
        }
        let Ok(whole) = &self.whole else {
            // Both readings are wrong. These signs show which mistake is to be told.
            let name = short.column.name().unwrap_or_default();
            return name.contains(['(', '\'', '*', '|']);
        };
        let has_columns = whole.columns().next().is_some()
            && whole.columns().all(|column| table.has_column(column));
        has_columns || !self.looks_like_name(short)
    }

    /// The operands of an `and` or an `or` that stands within VALUE.
    fn goes_on(&self, short: &ShortForm) -> Option<Vec<&Expr>> {
        // The comparisons that spell out a `between` or an `in` all have the place of that.
        let is_joined = |expr: &&Expr| {
            matches!(expr.form, Form::And | Form::Or) && expr.operands[0].place != expr.place
        };
        let mut first = self.whole.as_ref().ok().filter(is_joined)?;
        let mut operands = Vec::new();
        while is_joined(&first) {
            operands.splice(0..0, &first.operands[1..]);
            first = &first.operands[0];
        }
        operands.insert(0, first);
        (operands[operands.len() - 1].place.start > short.value_place.start).then_some(operands)
    }

    /// Tells `status = 404 and agent like '%bot%'` from `title = Tom and Jerry`.
    fn has_more_conditions(&self, short: &ShortForm, table: &dyn Table) -> bool {
        let Some(operands) = self.goes_on(short) else { return false };
        let is_column = |column: &Column| table.has_column(column);
        let is_no_prose = |part: &Expr| matches!(part.form, Form::Text(_) | Form::IsNull);
        let first_has_no_word = operands[0].columns().skip(1).all(is_column);
        let tests_column = |later: &&Expr| {
            later.columns().any(is_column) && (first_has_no_word || !later.operands.is_empty())
        };
        let has_sign_of_sql = operands.iter().flat_map(|operand| operand.all()).any(is_no_prose);
        (first_has_no_word && has_sign_of_sql) || operands[1..].iter().any(tests_column)
    }

    /// VALUE, if it is an expression over the table's columns, or plainly a computation. A date
    /// such as `2024-01-31` is neither.
    pub(super) fn computed_value(&self, table: &dyn Table) -> Option<&Expr> {
        let value = self.value.as_ref()?;
        let short = self.short.as_ref()?;
        if short.is_quoted && value.operands.is_empty() {
            return None;
        }
        // An empty input has no header to show that a lone word is a column.
        let may_be_column = table.is_empty() && matches!(value.form, Form::Column(_));
        let is_over_columns = value.columns().next().is_some()
            && value.columns().all(|column| may_be_column || table.has_column(column));
        // `Smith / Jones` may well be a text, but `cots * 2` is a slip.
        let is_prose = value.columns().next().is_some()
            && !value.columns().any(|column| table.has_column(column));
        let is_spaced = |sign| short.value.contains(&format!(" {sign} "));
        let computes = |part: &Expr| match &part.form {
            Form::Call(_) => check_calls(part).is_ok(),
            Form::Operator("*") => is_spaced("*") || !is_prose,
            Form::Operator(sign @ ("+" | "/")) => is_spaced(sign) && !is_prose,
            Form::Cast { .. } | Form::Interval(_) => true,
            _ => false,
        };
        (is_over_columns || value.all().any(computes)).then_some(value)
    }
}

/// Whether one pair of parentheses encloses all of a text.
fn is_in_parentheses(text: &str) -> bool {
    let text = text.trim();
    let mut depth = 0;
    let mut quote = None;
    let closing = text.find(|c| {
        match (quote, c) {
            (Some(open), _) if open == c => quote = None,
            (Some(_), _) => {}
            (None, '\'' | '"') => quote = Some(c),
            (None, '(') => depth += 1,
            (None, ')') => depth -= 1,
            (None, _) => {}
        }
        depth == 0
    });
    text.starts_with('(') && text.ends_with(')') && closing.is_none_or(|at| at + 1 == text.len())
}
