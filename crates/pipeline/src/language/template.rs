//! Text with `$(name)` in it, and commands whose words are such texts.

use anyhow::Result;

use super::budget::Budget;

/// One word or value. Filling it in never splits it, whatever the values hold.
#[derive(Clone, Debug, PartialEq)]
pub struct Template {
    /// No text is empty, and no two texts are neighbours.
    pieces: Vec<Piece>,
}

#[derive(Clone, Debug, PartialEq)]
enum Piece {
    Text(String),
    Name(String),
}

impl Template {
    pub fn parse(mut text: &str) -> Result<Template, &'static str> {
        let mut template = Template { pieces: Vec::new() };
        while let Some((before, after)) = text.split_once('$') {
            template.push_text(before);
            if let Some(inside) = after.strip_prefix('(') {
                let (name, rest) = inside.split_once(')').ok_or(
                    "a `$(` is not closed within its word; write `$$(` for a shell's `$(`",
                )?;
                template.pieces.push(Piece::Name(name.to_owned()));
                text = rest;
            } else {
                // Both `$$` and a lone `$` stand for one dollar sign.
                template.push_text("$");
                text = after.strip_prefix('$').unwrap_or(after);
            }
        }
        template.push_text(text);
        Ok(template)
    }

    /// `$(name)`.
    pub fn of_name(name: &str) -> Template {
        Template { pieces: vec![Piece::Name(name.to_owned())] }
    }

    /// This very text, with no name in it.
    pub fn of_text(text: &str) -> Template {
        let mut template = Template { pieces: Vec::new() };
        template.push_text(text);
        template
    }

    /// Its text with `value` in place of each name.
    pub fn with_each_name_as(&self, value: &str) -> String {
        let texts = self.pieces.iter().map(|piece| match piece {
            Piece::Text(text) => text,
            Piece::Name(_) => value,
        });
        texts.collect()
    }

    /// A text that [`Self::parse`] reads back as this very text, with no name in it.
    pub fn escape(text: &str) -> String {
        let mut escaped = String::new();
        for (at, c) in text.char_indices() {
            escaped.push(c);
            if c == '$' && text[at + 1..].starts_with(['(', '$']) {
                escaped.push('$');
            }
        }
        escaped
    }

    fn push_text(&mut self, text: &str) {
        if let Some(Piece::Text(last)) = self.pieces.last_mut() {
            last.push_str(text);
        } else if !text.is_empty() {
            self.pieces.push(Piece::Text(text.to_owned()));
        }
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.pieces.iter().filter_map(|piece| match piece {
            Piece::Name(name) => Some(name.as_str()),
            Piece::Text(_) => None,
        })
    }

    pub(super) fn names_mut(&mut self) -> impl Iterator<Item = &mut String> {
        self.pieces.iter_mut().filter_map(|piece| match piece {
            Piece::Name(name) => Some(name),
            Piece::Text(_) => None,
        })
    }

    /// The name, if the template is `$(name)` and nothing else.
    pub fn lone_name(&self) -> Option<&str> {
        let [Piece::Name(name)] = &self.pieces[..] else { return None };
        Some(name)
    }

    /// The name, if the template is `$(name.field)` and nothing else. As a job's input, that can
    /// only be a value that a `let` prints.
    pub fn lone_dotted_name(&self) -> Option<&str> {
        self.lone_name().filter(|name| name.contains('.'))
    }

    pub fn starts_with_name(&self) -> bool {
        matches!(self.pieces.first(), Some(Piece::Name(_)))
    }

    /// Whether it starts as `--flag=$(name)` does.
    pub fn gives_flag_a_name(&self) -> bool {
        let [Piece::Text(flag), Piece::Name(_), ..] = &self.pieces[..] else { return false };
        flag.starts_with("--") && flag.ends_with('=')
    }

    /// Makes a word for each combination of the values of its names: their Cartesian product. So
    /// there is no word at all if one of the names has no value.
    pub fn fill(
        &self,
        budget: &mut Budget,
        mut values_of: impl FnMut(&str) -> Result<Vec<String>>,
    ) -> Result<Vec<String>> {
        let mut words = vec![String::new()];
        for piece in &self.pieces {
            let endings = match piece {
                Piece::Text(text) => vec![text.clone()],
                Piece::Name(name) => values_of(name)?,
            };
            words = with_each_ending(words, &endings, budget)?;
        }
        Ok(words)
    }
}

fn with_each_ending(
    mut starts: Vec<String>,
    endings: &[String],
    budget: &mut Budget,
) -> Result<Vec<String>> {
    // The usual case needs no copy of the starts.
    if let [ending] = endings {
        for start in &mut starts {
            budget.spend(1, ending.len())?;
            start.push_str(ending);
        }
        return Ok(starts);
    }
    let mut words = Vec::new();
    for start in &starts {
        for ending in endings {
            budget.spend(1, start.len() + ending.len())?;
            words.push(format!("{start}{ending}"));
        }
    }
    Ok(words)
}

/// A word of a command.
#[derive(Clone, Debug, PartialEq)]
pub enum Word {
    Template(Template),
    /// `$(--name)`, which becomes no word, or `--name`, or a `--name=value` for each value.
    Flag(String),
}

impl Word {
    /// Cuts a command into words by a shell's rules for quotes, before any name is filled in.
    pub fn parse_command(command: &str) -> Result<Vec<Word>, &'static str> {
        let words = shlex::split(command).ok_or("a quote is not closed")?;
        if words.is_empty() {
            return Err("the command is empty");
        }
        words.iter().map(|word| Word::parse(word)).collect()
    }

    fn parse(word: &str) -> Result<Word, &'static str> {
        let template = Template::parse(word)?;
        Ok(match template.lone_name().and_then(|name| name.strip_prefix("--")) {
            Some(name) => Word::Flag(name.to_owned()),
            None => Word::Template(template),
        })
    }

    /// The word's text, if there is nothing in it to fill in.
    pub fn literal(&self) -> Option<&str> {
        let Word::Template(Template { pieces }) = self else { return None };
        let [Piece::Text(text)] = &pieces[..] else { return None };
        Some(text)
    }

    pub fn mentions(&self, name: &str) -> bool {
        match self {
            Word::Template(template) => template.names().any(|found| found == name),
            Word::Flag(found) => found == name,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_never_read_again() {
        let template = Template::parse("$1 $$2 $$(a) $(a)$(b)$").unwrap();
        let filled = template.fill(&mut Budget::new(1), |name| Ok(vec![format!("<$({name})$$>")]));
        assert_eq!(filled.unwrap(), ["$1 $2 $(a) <$(a)$$><$(b)$$>$"]);
        assert!(Template::parse("$(a").is_err());
    }

    #[test]
    fn names_with_several_values_give_every_combination() {
        let template = Template::parse("$(a)-$(b)").unwrap();
        let values = |name: &str| Ok(vec![format!("{name}1"), format!("{name}2")]);
        let filled = template.fill(&mut Budget::new(1), values);
        assert_eq!(filled.unwrap(), ["a1-b1", "a1-b2", "a2-b1", "a2-b2"]);
    }
}
