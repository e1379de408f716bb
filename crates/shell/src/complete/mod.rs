//! What can be typed next, and whether a line has ended.

mod expression;
mod names;

use crate::lookup::Command;
use crate::{argument, session};
use motes_core::{Entity, Id, Kind, Primitive, Type, World};
use motes_reflect::doc::{self, Doc};
use motes_script::Param;
use motes_syntax::command::{self, Word};
use names::Wanted;
use serde::{Deserialize, Serialize};

/// How many candidates a completion lists.
pub const MAX_CANDIDATES: usize = 500;

/// The ways to go on from a cursor.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Completions {
    /// The byte offset from which a candidate replaces the line, up to the cursor.
    pub start: usize,
    /// In alphabetical order; a type's members are in their own.
    pub candidates: Vec<Candidate>,
    /// Whether some were left out. Those that are listed still have only the beginning of all
    /// in common.
    pub more: bool,
}

/// One way to go on.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Candidate {
    /// What goes into the line. It ends with a space if the argument can't go on.
    pub text: String,
    /// What a menu shows: the last name alone.
    pub label: String,
    /// A description, which may be empty.
    pub brief: String,
}

impl Candidate {
    fn new(label: &str, after: &str, brief: Option<&str>) -> Self {
        let brief = brief.unwrap_or_default().to_owned();
        Self { text: format!("{label}{after}"), label: label.to_owned(), brief }
    }
}

impl Completions {
    /// The beginning that the texts of all candidates share.
    pub fn common_prefix(&self) -> &str {
        let texts = self.candidates.iter().map(|candidate| candidate.text.as_str());
        texts.reduce(|a, b| &a[..a.floor_char_boundary(shared(a, b))]).unwrap_or_default()
    }

    /// `{"start", "candidates": [{"text", "label", "brief"}], "more"}`. Serde reads it back.
    #[doc(hidden)]
    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("strings and numbers are valid JSON")
    }

    /// Candidates for the last `typed` bytes of a text.
    fn at_end(text: &str, typed: usize, mut candidates: Vec<Candidate>) -> Self {
        let more = candidates.len() > MAX_CANDIDATES;
        if more {
            // The one that is least like the first keeps the common prefix what it was.
            let rest = candidates.split_off(MAX_CANDIDATES - 1);
            let last = rest.into_iter().min_by_key(|it| shared(&candidates[0].text, &it.text));
            candidates.extend(last);
        }
        Self { start: text.len() - typed, candidates, more }
    }

    /// For a text that has this one at an offset.
    fn moved_by(self, offset: usize) -> Self {
        Self { start: self.start + offset, ..self }
    }
}

/// How many bytes two texts have in common at their start.
fn shared(a: &str, b: &str) -> usize {
    a.bytes().zip(b.bytes()).take_while(|(a, b)| a == b).count()
}

/// Whether a line can run as it is, or has a quote or bracket open that a further line may close.
///
/// ```
/// assert!(!motes_shell::is_complete("set tug Position {x: 1,"));
/// assert!(motes_shell::is_complete("set tug Position {x: 1,\n y: 2}"));
/// ```
pub fn is_complete(line: &str) -> bool {
    !command::split(line).last().is_some_and(command::Command::is_open)
}

pub(crate) fn complete(world: &World, session: Entity, line: &str, cursor: usize) -> Completions {
    let typed = &line[..line.floor_char_boundary(cursor)];
    let nothing = Completions::at_end(typed, 0, Vec::new());
    let Ok(scope) = session::scope(world, session) else { return nothing };
    let Some((words, start)) = command::split_unfinished(typed) else { return nothing };
    let context = Context { world, scope: scope_after(world, scope, typed), words: &words };
    context.word(&typed[start..]).map_or(nothing, |found| found.moved_by(start))
}

/// The scope once the line's earlier commands have run, as far as `cd` with a path tells.
fn scope_after(world: &World, scope: Entity, typed: &str) -> Entity {
    let mut commands = command::split(typed);
    commands.pop();
    commands.iter().fold(scope, |scope, command| match command.words.as_deref() {
        Ok([name]) if name.text == "cd" => Entity::NULL,
        Ok([name, to]) if name.text == "cd" => {
            argument::at_path(world, scope, &to.text).ok().flatten().unwrap_or(scope)
        }
        _ => scope,
    })
}

struct Context<'a> {
    world: &'a World,
    scope: Entity,
    /// The command's words before the one at the cursor.
    words: &'a [Word<'a>],
}

impl Context<'_> {
    fn word(&self, word: &str) -> Option<Completions> {
        let Some((name, given)) = self.words.split_first() else {
            return Some(self.commands(word));
        };
        let params = Command::find(self.world, &name.text).ok()?.function.params();
        let param = params.get(given.len())?;
        let argument_of = |is: fn(&Type) -> bool| {
            params.iter().zip(given).find(|(param, _)| is(param.ty())).map(|(_, word)| &*word.text)
        };
        match (param.ty().kind(), param.name()) {
            (Kind::Primitive(Primitive::Entity | Primitive::String), "script") => {
                Some(self.path(word, Wanted::Scripts))
            }
            (Kind::Primitive(Primitive::Entity), "prefab") => {
                Some(self.path(word, Wanted::Prefabs))
            }
            (Kind::Primitive(Primitive::Entity), _) => Some(self.path(word, Wanted::Any)),
            (Kind::Primitive(Primitive::Id), _) => {
                let owner = argument_of(Type::is::<Entity>).and_then(|text| self.entity(text));
                Some(self.component(&name.text, owner, word))
            }
            (Kind::Primitive(Primitive::String), _) => {
                self.text(param, argument_of(Type::is::<Id>), word)
            }
            _ => self.expression(Some(param.ty()), word),
        }
    }

    /// A string can hold anything, so its parameter's name has to say what.
    fn text(&self, param: &Param, component: Option<&str>, word: &str) -> Option<Completions> {
        match param.name() {
            "command" => Some(self.commands(word)),
            "path" => Some(Self { scope: Entity::NULL, ..*self }.path(word, Wanted::Parents)),
            "expr" => self.expression(None, word),
            "value" => {
                let id = component.and_then(|text| argument::id_at(self.world, self.scope, text));
                self.expression(
                    id.and_then(|id| motes_reflect::type_of(self.world, id)).as_ref(),
                    word,
                )
            }
            _ => None,
        }
    }

    fn commands(&self, word: &str) -> Completions {
        let named = Command::all(self.world).into_iter().filter(|(name, _)| name.starts_with(word));
        let candidates = named.filter(|(name, _)| names::is_bare(name)).map(|(name, command)| {
            Candidate::new(name, " ", doc::get(self.world, command.entity, Doc::Brief))
        });
        Completions::at_end(word, word.len(), candidates.collect())
    }

    fn component(&self, command: &str, owner: Option<Entity>, word: &str) -> Completions {
        if word.starts_with('(') {
            let half = word.rsplit(['(', ',']).next().unwrap_or_default().trim_start();
            return self.inner_path(half).moved_by(word.len() - half.len());
        }
        // The likeliest kind that has a match.
        let kinds = match (command, owner) {
            ("get" | "rm" | "script_remove", Some(owner)) => [Wanted::HeldBy(owner), Wanted::Types],
            ("add", _) => [Wanted::Any; 2],
            _ => [Wanted::Types, Wanted::Any],
        };
        let first = self.path(word, kinds[0]);
        if first.candidates.is_empty() { self.path(word, kinds[1]) } else { first }
    }

    fn entity(&self, text: &str) -> Option<Entity> {
        argument::at_path(self.world, self.scope, text).ok()?
    }
}
