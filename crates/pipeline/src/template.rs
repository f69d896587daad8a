//! Text with `$(name)` in it.

/// One word or value. Filling it in never splits it, whatever the values hold.
#[derive(Clone, Debug, PartialEq)]
pub struct Template(Vec<Piece>);

#[derive(Clone, Debug, PartialEq)]
enum Piece {
    Text(String),
    Name(String),
}

/// A word of a command.
#[derive(Clone, Debug, PartialEq)]
pub enum Word {
    Template(Template),
    /// `$(--name)`: no word, `--name`, or a `--name=value` for each value.
    Flag(String),
}

impl Word {
    /// The word's text, if there is nothing in it to fill in.
    pub fn literal(&self) -> Option<&str> {
        let Word::Template(Template(pieces)) = self else { return None };
        let [Piece::Text(text)] = &pieces[..] else { return None };
        Some(text)
    }
}

impl Template {
    pub fn parse(mut text: &str) -> Result<Template, String> {
        let (mut pieces, mut literal) = (Vec::new(), String::new());
        while let Some((before, after)) = text.split_once('$') {
            literal += before;
            if let Some(inside) = after.strip_prefix('(') {
                let (name, rest) = inside.split_once(')').ok_or(
                    "a `$(` is not closed within its word; write `$$(` for a shell's `$(`",
                )?;
                pieces.extend(
                    (!literal.is_empty()).then(|| Piece::Text(std::mem::take(&mut literal))),
                );
                pieces.push(Piece::Name(name.to_owned()));
                text = rest;
            } else {
                literal.push('$');
                text = after.strip_prefix('$').unwrap_or(after);
            }
        }
        literal += text;
        pieces.extend((!literal.is_empty()).then_some(Piece::Text(literal)));
        Ok(Template(pieces))
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter_map(|piece| match piece {
            Piece::Name(name) => Some(name.as_str()),
            Piece::Text(_) => None,
        })
    }

    /// The name, if the template is `$(name)` and nothing else.
    pub fn lone_name(&self) -> Option<&str> {
        self.names().next().filter(|_| self.0.len() == 1)
    }

    /// Whether it is `$(name.value)` and nothing else.
    pub fn is_from_let(&self) -> bool {
        self.lone_name().is_some_and(|name| name.contains('.'))
    }

    pub fn starts_with_name(&self) -> bool {
        matches!(self.0.first(), Some(Piece::Name(_)))
    }

    /// A word for each value of its names, and so none if one of them has no value.
    pub fn fill<E>(
        &self,
        mut values: impl FnMut(&str) -> Result<Vec<String>, E>,
    ) -> Result<Vec<String>, E> {
        self.0.iter().try_fold(vec![String::new()], |starts, piece| {
            let ends = match piece {
                Piece::Text(text) => vec![text.clone()],
                Piece::Name(name) => values(name)?,
            };
            Ok(starts
                .iter()
                .flat_map(|start| ends.iter().map(move |end| format!("{start}{end}")))
                .collect())
        })
    }
}

/// Cuts a command into words by a shell's rules for quotes, before any name is filled in.
pub fn parse_command(command: &str) -> Result<Vec<Word>, String> {
    let words = shlex::split(command).ok_or("a quote is not closed")?;
    if words.is_empty() {
        return Err("the command is empty".to_owned());
    }
    let parse = |word: &String| {
        let template = Template::parse(word)?;
        Ok(match template.lone_name().and_then(|name| name.strip_prefix("--")) {
            Some(name) => Word::Flag(name.to_owned()),
            None => Word::Template(template),
        })
    };
    words.iter().map(parse).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_never_read_again() {
        let template = Template::parse("$1 $$2 $$(a) $(a)$(b)$").unwrap();
        let filled = template.fill(|name| Ok::<_, ()>(vec![format!("<$({name})$$>")]));
        assert_eq!(filled.unwrap(), ["$1 $2 $(a) <$(a)$$><$(b)$$>$"]);
        assert!(Template::parse("$(a").is_err());
    }
}
