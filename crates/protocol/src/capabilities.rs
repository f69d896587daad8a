//! What a command can do that lets Tabmill's local engine skip work.
//!
//! A program lists its [`Capability`]s with [`declare_capabilities!`], which leaves an ELF note in
//! the executable. The engine reads the note without running the program. Hadoop ignores it, so a
//! program that declares a capability must work without it too.
//!
//! The note's owner is [`NOTE_OWNER`] and its type is [`NOTE_TYPE`]. Its text has one line for each
//! role, which is the program's first argument, or `*` for any role that has no line of its own:
//!
//! ```text
//! map raw packed
//! * direct
//! ```
//!
//! [`declare_capabilities!`]: crate::declare_capabilities

use std::collections::{BTreeMap, BTreeSet};

/// The name that marks an ELF note as a declaration, with the zero byte that ends it.
pub const NOTE_OWNER: &[u8; 8] = b"Tabmill\0";
/// The type of that note. A change to the meaning of its text would get a new number.
pub const NOTE_TYPE: u32 = 1;

/// Stands in a declaration for every role that has no line of its own.
const ANY_ROLE: &str = "*";

/// A fact about a command that lets the engine skip work without changing the result.
///
/// Each concerns a mapper's input, the shuffle, or the output of a job's last command.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Capability {
    /// It takes CRLF and CR as line endings, so a file can reach it unread. This holds for any
    /// program that reads only through the [`Input`](crate::Input) of [`run`](crate::run).
    Raw,
    /// It does not care which file a line is from, so small files can share a task.
    Packed,
    /// It reads frames that tell files apart, so small files can share a task although it cares.
    /// [`run`](crate::run) takes the frames off, and
    /// [`part_files`](crate::LineReader::part_files) shows where each file ends.
    Framed,
    /// It ends each line with LF, and writes no CR and no other output file, so it can write its
    /// part file itself.
    Direct,
    /// Each of its writes is whole lines, and their order means nothing, so all tasks can write to
    /// one file. This needs [`Capability::Direct`].
    Unordered,
    /// Given a [form](crate::task::printed_form), it writes its rows as the pipeline's `print`
    /// command would print them, and the first task writes what comes before all rows. So that
    /// command need not run. This is used only together with [`Capability::Direct`].
    Printing,
    /// It takes the file of its split as stdin, and unpacks that itself, so no pipe is needed.
    /// [`run`](crate::run) does not do that by itself. This is used only with [`Capability::Raw`].
    Stored,
    /// As a reducer, what it writes for its whole input is what it would write for any ranges of
    /// the keys, one after another. So several tasks can share the work of one reducer. This is used
    /// only together with [`Capability::Direct`].
    Divisible,
    /// As a mapper it sorts its lines into runs, and as a reducer it merges those, so no line passes
    /// through the engine. Only Tabmill's own executables can do that.
    #[doc(hidden)]
    Runs,
}

impl Capability {
    /// Every capability, each after any that it needs.
    pub const ALL: &[Capability] = &[
        Capability::Raw,
        Capability::Packed,
        Capability::Framed,
        Capability::Stored,
        Capability::Direct,
        Capability::Unordered,
        Capability::Divisible,
        Capability::Printing,
        Capability::Runs,
    ];

    /// The word for it in a declaration.
    pub const fn name(self) -> &'static str {
        match self {
            Capability::Raw => "raw",
            Capability::Packed => "packed",
            Capability::Framed => "framed",
            Capability::Stored => "stored",
            Capability::Divisible => "divisible",
            Capability::Runs => "runs",
            Capability::Direct => "direct",
            Capability::Unordered => "unordered",
            Capability::Printing => "printing",
        }
    }

    /// The job property with which a user promises it for a command that does not declare it.
    /// Those of `Framed`, `Stored`, `Printing` and `Runs` can only switch them off.
    pub const fn property(self) -> &'static str {
        match self {
            Capability::Raw => "tabmill.input.raw",
            Capability::Packed => "tabmill.input.packed",
            Capability::Framed => "tabmill.input.framed",
            Capability::Stored => "tabmill.input.stored",
            Capability::Direct => "tabmill.output.direct",
            Capability::Unordered => "tabmill.output.unordered",
            Capability::Printing => "tabmill.output.printing",
            Capability::Divisible => "tabmill.output.divisible",
            Capability::Runs => "tabmill.shuffle.runs",
        }
    }

    /// Whether it concerns a mapper's input, rather than the output of a job's last command.
    pub const fn concerns_input(self) -> bool {
        matches!(
            self,
            Capability::Raw | Capability::Packed | Capability::Framed | Capability::Stored
        )
    }

    /// Whether it changes what a command is given or must write, so that only a declaration will do.
    #[doc(hidden)]
    pub const fn needs_declaration(self) -> bool {
        matches!(
            self,
            Capability::Framed | Capability::Stored | Capability::Printing | Capability::Runs
        )
    }

    fn from_name(name: &str) -> Option<Capability> {
        Capability::ALL.iter().copied().find(|capability| capability.name() == name)
    }
}

/// What an executable declares, for all of its roles.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Declaration {
    roles: BTreeMap<String, BTreeSet<Capability>>,
}

impl Declaration {
    /// Reads the text of a note. An unknown word is skipped, since a later release may add some.
    pub fn parse(text: &str) -> Declaration {
        let mut roles = BTreeMap::new();
        for line in text.lines() {
            let mut words = line.split_ascii_whitespace();
            if let Some(role) = words.next() {
                roles.insert(role.to_owned(), words.filter_map(Capability::from_name).collect());
            }
        }
        Declaration { roles }
    }

    /// What the executable can do when it is run with these arguments, of which the first is the
    /// role. They do not include the program's own name.
    pub fn capabilities(&self, arguments: &[String]) -> BTreeSet<Capability> {
        let of_role = arguments.first().and_then(|role| self.roles.get(role));
        of_role.or(self.roles.get(ANY_ROLE)).cloned().unwrap_or_default()
    }
}

/// Declares the [`Capability`]s of an executable. Call it once, beside `main`.
///
/// Each entry names a role, which is the program's first argument. `_` stands for every other
/// role, and for a call with no arguments.
///
/// ```
/// tabmill_protocol::declare_capabilities! {
///     "map" => [Raw, Packed],
///     _ => [Direct],
/// }
/// ```
///
/// A mistake does not compile: an unknown capability, a role that is named twice or is not one
/// word, or `Unordered` without `Direct`.
///
/// ```compile_fail
/// tabmill_protocol::declare_capabilities! { "reduce" => [Unordered] }
/// ```
///
/// ```compile_fail
/// tabmill_protocol::declare_capabilities! { "map" => [Raw], "map" => [Packed] }
/// ```
#[macro_export]
macro_rules! declare_capabilities {
    (@role _) => { "*" };
    (@role $role:literal) => { $role };
    ($($role:tt => [$($capability:ident),* $(,)?]),* $(,)?) => {
        #[doc(hidden)]
        const TABMILL_ROLES: &[$crate::capabilities::note::Role] = &[$(
            $crate::capabilities::note::Role {
                name: $crate::declare_capabilities!(@role $role),
                capabilities: &[$($crate::capabilities::Capability::$capability),*],
            }
        ),*];

        // Linkers and `strip` keep a section whose name starts with `.note`. Apple's executables
        // are not ELF, so there every command is undeclared.
        #[used]
        #[cfg_attr(not(target_vendor = "apple"), unsafe(link_section = ".note.tabmill"))]
        static TABMILL_DECLARATION: $crate::capabilities::note::Note<
            { $crate::capabilities::note::text_bytes(TABMILL_ROLES) },
        > = $crate::capabilities::note::Note::new(TABMILL_ROLES);
    };
}

/// Builds the note at compile time. Only the macro uses this.
#[doc(hidden)]
pub mod note {
    use super::{Capability, NOTE_OWNER, NOTE_TYPE};

    pub struct Role {
        pub name: &'static str,
        pub capabilities: &'static [Capability],
    }

    /// An ELF note as elf(5) lays it out, with a text of `N` bytes.
    #[repr(C)]
    pub struct Note<const N: usize> {
        owner_bytes: u32,
        text_bytes: u32,
        kind: u32,
        owner: [u8; NOTE_OWNER.len()],
        text: [u8; N],
    }

    /// The length of the note's text. It is padded to ELF's alignment of 4 bytes.
    pub const fn text_bytes(roles: &[Role]) -> usize {
        Text::<0>::of(roles).len.next_multiple_of(4)
    }

    impl<const N: usize> Note<N> {
        pub const fn new(roles: &[Role]) -> Note<N> {
            Note {
                owner_bytes: NOTE_OWNER.len() as u32,
                text_bytes: N as u32,
                kind: NOTE_TYPE,
                owner: *NOTE_OWNER,
                text: Text::of(roles).bytes,
            }
        }
    }

    /// A text that is built at compile time, where there are no iterators and no `String`.
    struct Text<const N: usize> {
        /// The first `N` bytes of the text. Blank lines fill the rest.
        bytes: [u8; N],
        /// The length of the whole text, so that a `Text<0>` measures it.
        len: usize,
    }

    impl<const N: usize> Text<N> {
        const fn of(mut roles: &[Role]) -> Text<N> {
            let mut text = Text { bytes: [b'\n'; N], len: 0 };
            while let [role, later @ ..] = roles {
                role.check(later);
                text.push(role.name);
                let mut capabilities = role.capabilities;
                while let [capability, rest @ ..] = capabilities {
                    text.push(" ");
                    text.push(capability.name());
                    capabilities = rest;
                }
                text.push("\n");
                roles = later;
            }
            text
        }

        const fn push(&mut self, word: &str) {
            let mut bytes = word.as_bytes();
            while let [byte, rest @ ..] = bytes {
                if self.len < N {
                    self.bytes[self.len] = *byte;
                }
                self.len += 1;
                bytes = rest;
            }
        }
    }

    impl Role {
        /// Stops the compilation if this entry is wrong, or if a later one has the same role.
        const fn check(&self, mut later: &[Role]) {
            assert!(is_one_word(self.name), "a role must be one word");
            assert!(
                self.has(Capability::Direct) || !self.has(Capability::Unordered),
                "Unordered needs Direct"
            );
            while let [other, rest @ ..] = later {
                assert!(!are_equal(self.name, other.name), "a role is declared twice");
                later = rest;
            }
        }

        const fn has(&self, wanted: Capability) -> bool {
            let mut capabilities = self.capabilities;
            while let [capability, rest @ ..] = capabilities {
                if *capability as u8 == wanted as u8 {
                    return true;
                }
                capabilities = rest;
            }
            false
        }
    }

    const fn is_one_word(text: &str) -> bool {
        let mut bytes = text.as_bytes();
        while let [byte, rest @ ..] = bytes {
            if byte.is_ascii_whitespace() {
                return false;
            }
            bytes = rest;
        }
        !text.is_empty()
    }

    const fn are_equal(left: &str, right: &str) -> bool {
        let mut left = left.as_bytes();
        let mut right = right.as_bytes();
        while let ([a, left_rest @ ..], [b, right_rest @ ..]) = (left, right)
            && *a == *b
        {
            left = left_rest;
            right = right_rest;
        }
        left.is_empty() && right.is_empty()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn capabilities(text: &str, arguments: &[&str]) -> Vec<Capability> {
        let arguments: Vec<_> = arguments.iter().map(|word| word.to_string()).collect();
        Declaration::parse(text).capabilities(&arguments).into_iter().collect()
    }

    #[test]
    fn a_named_role_replaces_the_line_for_any_role() {
        let text = "* direct\nmap raw packed\ncombine\n\n";
        assert_eq!(capabilities(text, &["map", "-k"]), [Capability::Raw, Capability::Packed]);
        assert_eq!(capabilities(text, &["combine"]), []);
        assert_eq!(capabilities(text, &["reduce", "map"]), [Capability::Direct]);
        assert_eq!(capabilities(text, &[]), [Capability::Direct]);
    }

    #[test]
    fn an_unknown_word_is_skipped() {
        assert_eq!(capabilities("map columnar raw", &["map"]), [Capability::Raw]);
    }
}
