//! Warnings about a condition that can be read, but is most likely meant otherwise.

use protocol::text::excerpt;
use record::{Column, Comparison, Decimal, Table};

use super::condition::{Condition, Meaning};
use crate::syntax::{Expr, Form, ShortForm, written_as_operand};

impl Condition {
    pub fn warning(&self, meaning: &Meaning, table: &dyn Table) -> Option<String> {
        match meaning {
            // An empty input has no rows to get wrong.
            _ if table.is_empty() => None,
            Meaning::Short(short, _) | Meaning::Matches(short, _) => {
                let advice = self
                    .of_broken_expression(short, table)
                    .or_else(|| self.of_column_as_value(short, table))
                    .or_else(|| of_other_test(short))?;
                let condition = excerpt(&self.source.text);
                Some(format!("--where {condition} takes {} as text{advice}", excerpt(&short.value)))
            }
            Meaning::Expression(whole) => self.of_number_as_column(whole),
            Meaning::Compare(..) => None,
        }
    }

    /// The columns that [`Self::warning`] may ask a table about.
    pub fn names_in_warnings(&self) -> Vec<Column> {
        let Some(short) = &self.short else { return Vec::new() };
        value_as_name(short).into_iter().chain(names_after_conjunctions(short)).collect()
    }

    /// In `qty = 3 and note iz null`, a slip has made all that follows the `=` one text. So it
    /// has in `city = 'Oslo' && qty = 3`.
    fn of_broken_expression(&self, short: &ShortForm, table: &dyn Table) -> Option<String> {
        let mistake = self.whole.as_ref().err()?;
        let is_one_literal = short.is_quoted && !short.value.contains('\'');
        let goes_on = names_after_conjunctions(short).iter().any(|name| table.has_column(name));
        let written = &self.source.text[short.value_place.clone()];
        let goes_on_after_quote = written
            .strip_prefix('\'')
            .is_some_and(|rest| rest.contains("' ") || rest.contains("',"));
        ((goes_on && !is_one_literal) || goes_on_after_quote).then(|| {
            format!(
                ", since it is no expression: {}{}",
                mistake.problem,
                self.source.shown(&mistake.place)
            )
        })
    }

    /// `price = cost` compares with the text `cost`, and so does `price > "cost"`.
    fn of_column_as_value(&self, short: &ShortForm, table: &dyn Table) -> Option<String> {
        let text = &self.source.text;
        let written = &text[short.value_place.clone()];
        let is_quoted_as_name = short.comparison?.needs_order() && written.starts_with('"');
        let operand = match value_as_name(short) {
            Some(name) if table.has_column(&name) && (!short.is_quoted || is_quoted_as_name) => {
                written_as_operand(&name)
            }
            _ if self.computed_value(table).is_some() => written.to_owned(),
            _ if self.may_be_subtraction(short) => written.to_owned(),
            _ => return None,
        };
        let column = written_as_operand(&short.column);
        let sign = text[short.column_place.end..short.value_place.start].trim();
        Some(format!(
            "; write ({column} {sign} {operand}) to compare with its value, or put the text in \
             single quotes"
        ))
    }

    /// `100 - 95` stays text, since a range such as `18 - 24` is written in the same way.
    fn may_be_subtraction(&self, short: &ShortForm) -> bool {
        let is_constant = self.value.as_ref().is_some_and(|value| value.columns().next().is_none());
        let has_order = short.comparison.is_some_and(Comparison::needs_order);
        is_constant && has_order && !short.is_quoted && short.value.contains(" - ")
    }

    /// In `2 > 5 and 3 = 1`, the short form would have had the columns 2 and 3.
    fn of_number_as_column(&self, whole: &Expr) -> Option<String> {
        let tests_number = |part: &&Expr| match (&part.form, &part.operands[..]) {
            (Form::Compare(_) | Form::Operator("~"), [left, right]) => {
                matches!(left.form, Form::Number(_))
                    && right.is_literal()
                    && left.form != right.form
            }
            _ => false,
        };
        let place = &whole.all().find(tests_number)?.operands[0].place;
        let number = self.source.label(place);
        let shown = self.source.shown(place);
        Some(format!("in an expression {number} is a number, and the column is #{number}{shown}"))
    }
}

/// `qty = null`, `status = 200 or 500` and `note = 'it''s'` each find only that very text.
fn of_other_test(short: &ShortForm) -> Option<String> {
    let not = match short.comparison? {
        Comparison::Equal => "",
        Comparison::Unequal => "not ",
        _ => return None,
    };
    let column = written_as_operand(&short.column);
    if short.is_quoted {
        let has_doubled_quote = short.value.contains("''");
        return has_doubled_quote.then(|| {
            "; put the condition in parentheses to have two quotes stand for one".to_owned()
        });
    }
    let lower_case = short.value.to_lowercase();
    let choices: Vec<&str> = lower_case.split(" or ").map(str::trim).collect();
    let is_number = |choice: &&str| Decimal::parse(choice.as_bytes(), b'.').is_ok();
    let test = match choices[..] {
        ["null"] => format!("is {not}null"),
        [_, _, ..] if choices.iter().all(is_number) => format!("{not}in ({})", choices.join(", ")),
        _ => return None,
    };
    Some(format!("; write ({column} {test}) if that is meant, or put the text in single quotes"))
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
