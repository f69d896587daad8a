//! One `--where`, and the choice between the short form and an expression.
//!
//! Many a text can be read in both ways, and the short form is the older. It holds unless it is
//! refused, or the text is evidently meant as an expression. docs/expressions.md has the rules.

use anyhow::Result;
use protocol::text::excerpt;
use record::{Column, Comparison, Kind, Layout, Names};

use regex::bytes::Regex;

use super::checker::check_calls;
use crate::functions::compile_regex;
use crate::mistake::{Mistake, Source};
use crate::syntax::{self, Expr, Form, ShortForm, written_as_operand};

pub struct Condition {
    pub source: Source,
    short: Option<ShortForm>,
    /// The whole text as an expression.
    whole: Result<Expr, Mistake>,
    /// The VALUE of the short form as an expression, if it is one.
    value: Option<Expr>,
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

    /// The columns that [`Self::meaning`] and [`Self::warning`] may ask a layout about.
    pub fn doubtful_names(&self) -> Vec<Column> {
        let Some(short) = &self.short else { return Vec::new() };
        let mut names = Vec::new();
        if !self.has_plain_column(short) || self.goes_on(short).is_some() {
            names.push(short.column.clone());
            names.extend(self.whole.iter().flat_map(Expr::columns).cloned());
        }
        names.extend(self.value.iter().flat_map(Expr::columns).cloned());
        names.extend(value_as_name(short));
        names.extend(names_after_conjunctions(short));
        names
    }

    pub fn meaning(&self, layout: &Layout) -> Result<Meaning<'_>, Mistake> {
        let Some(short) = &self.short else { return self.expression().map(Meaning::Expression) };
        if self.computes_column(short, layout) || self.has_more_conditions(short, layout) {
            return self.expression().map(Meaning::Expression);
        }
        let is_derived_value = layout.derived_index(&short.column).is_some()
            && layout.values_of(&short.column).kind.is_some();
        let has_suffix = layout.settled(&short.column).kind.is_some_and(|kind| kind != Kind::Text);
        if let Some(regex) = &self.regex {
            return Ok(Meaning::Matches(short, regex));
        }
        let comparison = short.comparison.expect("a short form has a regex or a comparison");
        if (comparison.needs_order() || has_suffix || is_derived_value)
            && let Some(value) = self.computed_value(layout)
        {
            check_calls(value)?;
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
    fn computes_column(&self, short: &ShortForm, layout: &Layout) -> bool {
        if self.has_plain_column(short) || layout.has_column(&short.column) {
            return false;
        }
        let Ok(whole) = &self.whole else {
            // Both readings are wrong. These signs show which mistake is to be told.
            let name = short.column.name().unwrap_or_default();
            return name.contains(['(', '\'', '*', '|']);
        };
        let has_columns = whole.columns().next().is_some()
            && whole.columns().all(|column| layout.has_column(column));
        has_columns || !self.looks_like_name(short)
    }

    /// The operands of an `and` or an `or` that stands within VALUE.
    fn goes_on(&self, short: &ShortForm) -> Option<Vec<&Expr>> {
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
    fn has_more_conditions(&self, short: &ShortForm, layout: &Layout) -> bool {
        let Some(operands) = self.goes_on(short) else { return false };
        let is_column = |column: &Column| layout.has_column(column);
        let is_no_prose = |part: &Expr| matches!(part.form, Form::Text(_) | Form::IsNull);
        let first_has_no_word = operands[0].columns().skip(1).all(is_column);
        let tests_column = |later: &&Expr| {
            later.columns().any(is_column) && (first_has_no_word || !later.operands.is_empty())
        };
        operands.iter().flat_map(|operand| operand.all()).any(is_no_prose)
            || operands[1..].iter().any(tests_column)
    }

    /// VALUE, if it is an expression over the table's columns, or plainly a computation. A date
    /// such as `2024-01-31` is neither.
    fn computed_value(&self, layout: &Layout) -> Option<&Expr> {
        let value = self.value.as_ref()?;
        let short = self.short.as_ref()?;
        if short.is_quoted && value.operands.is_empty() {
            return None;
        }
        let is_over_columns = value.columns().next().is_some()
            && value.columns().all(|column| layout.has_column(column));
        let has_spaced_sign = [" * ", " + ", " / "].iter().any(|sign| short.value.contains(sign));
        let computes = |part: &Expr| match &part.form {
            Form::Call(_) => check_calls(part).is_ok(),
            Form::Operator(sign) => {
                has_spaced_sign || (*sign == "*" && value.columns().next().is_none())
            }
            Form::Cast { .. } | Form::Interval(_) => true,
            _ => false,
        };
        (is_over_columns || value.all().any(computes)).then_some(value)
    }

    /// What to tell a user whose VALUE is read as text, though it may not be meant so.
    pub fn warning(&self, meaning: &Meaning, layout: &Layout) -> Option<String> {
        let text = &self.source.text;
        let (Meaning::Short(short, _) | Meaning::Matches(short, _)) = meaning else {
            return self.warning_of_column_number(meaning);
        };
        let read_as_text =
            format!("--where {} takes {} as text", excerpt(text), excerpt(&short.value));
        if let Err(mistake) = &self.whole
            && !(short.is_quoted && !short.value.contains('\''))
            && names_after_conjunctions(short).iter().any(|column| layout.has_column(column))
        {
            return Some(format!(
                "{read_as_text}, since it is no expression: {}{}",
                mistake.problem,
                self.source.shown(&mistake.place)
            ));
        }
        let needs_order = short.comparison?.needs_order();
        let is_in_double_quotes = text[short.value_place.clone()].starts_with('"');
        let operand = match value_as_name(short).filter(|column| layout.has_column(column)) {
            Some(column) if !short.is_quoted || (needs_order && is_in_double_quotes) => {
                written_as_operand(&column)
            }
            _ => self.computed_value(layout).map(|_| text[short.value_place.clone()].to_owned())?,
        };
        let column = written_as_operand(&short.column);
        let sign = text[short.column_place.end..short.value_place.start].trim();
        Some(format!(
            "{read_as_text}; write ({column} {sign} {operand}) to compare with its value, or put the text in single quotes"
        ))
    }

    /// In `2 > 5 and 3 = 1`, the short form would have had the columns 2 and 3.
    fn warning_of_column_number(&self, meaning: &Meaning) -> Option<String> {
        let Meaning::Expression(whole) = meaning else { return None };
        let numbers_column = |part: &&Expr| match (&part.form, &part.operands[..]) {
            (Form::Compare(_) | Form::Operator("~"), [left, right]) => {
                matches!(left.form, Form::Number(_))
                    && right.is_literal()
                    && left.form != right.form
            }
            _ => false,
        };
        let number = &whole.all().find(numbers_column)?.operands[0];
        let written = self.source.label(&number.place);
        Some(format!(
            "in an expression {written} is a number, and the column is #{written}{}",
            self.source.shown(&number.place)
        ))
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

/// The column that VALUE would be, were it a name. One that starts with a digit is taken for data.
fn value_as_name(short: &ShortForm) -> Option<Column> {
    let is_name = short.comparison.is_some() && short.value.starts_with(char::is_alphabetic);
    is_name.then(|| Column::named(&short.value))
}

/// The words that follow an `and` or an `or` in VALUE.
fn names_after_conjunctions(short: &ShortForm) -> Vec<Column> {
    let words: Vec<&str> = short.value.split_whitespace().collect();
    let is_conjunction =
        |word: &str| ["and", "or"].iter().any(|known| word.eq_ignore_ascii_case(known));
    // A last word has nothing after it that could test it.
    let tested = words.array_windows().filter(|[word, _, _]| is_conjunction(word));
    tested.map(|[_, name, _]| Column::named(name)).collect()
}
