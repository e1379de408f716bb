//! Completing members, constants and names within an expression that is not finished.

use super::{Candidate, Completions, Context};
use motes_core::{Kind, Member, Primitive, Type};

/// A bracket that is open at the cursor.
struct Open<'a> {
    /// What the brackets make.
    ty: Option<&'a Type>,
    /// Where the item at the cursor starts, and how many came before it.
    item: usize,
    position: usize,
    /// The members that have been named. The last is the item's, once its `:` is there.
    named: Vec<&'a str>,
    is_past_colon: bool,
}

impl<'a> Open<'a> {
    fn item_type(&self) -> Option<&'a Type> {
        let ty = self.ty?;
        match (ty.kind(), self.named.last()) {
            (Kind::Array { element, .. } | Kind::Vector { element }, _) => Some(element),
            (_, Some(path)) if self.is_past_colon => member_type(ty, path),
            _ => ty.members().get(self.position).map(Member::ty),
        }
    }
}

fn member_type<'a>(ty: &'a Type, path: &str) -> Option<&'a Type> {
    path.split('.').try_fold(ty, |ty, name| {
        ty.members().iter().find(|member| member.name() == name).map(Member::ty)
    })
}

/// The brackets that a text leaves open, innermost last. There are none inside a string.
fn open_brackets<'a>(ty: Option<&'a Type>, text: &'a str) -> Option<Vec<Open<'a>>> {
    let (mut open, mut chars) = (Vec::<Open<'a>>::new(), text.char_indices());
    while let Some((at, c)) = chars.next() {
        match (c, open.last_mut()) {
            ('"' | '`', _) => loop {
                match chars.next()?.1 {
                    '\\' => _ = chars.next(),
                    end if end == c => break,
                    _ => {}
                }
            },
            ('{' | '[' | '(', outer) => {
                let follows_value = text[..at].ends_with(|c| is_in_path(c) || c == ']' || c == ')');
                let ty = outer.map_or(ty, |outer| outer.item_type());
                let ty = ty.filter(|_| c != '(' && !follows_value);
                let named = Vec::new();
                open.push(Open { ty, item: at + 1, position: 0, named, is_past_colon: false });
            }
            ('}' | ']' | ')', _) => _ = open.pop(),
            (',', Some(inner)) => {
                (inner.item, inner.is_past_colon) = (at + 1, false);
                inner.position += 1;
            }
            (':', Some(inner)) if !inner.is_past_colon => {
                inner.named.push(text[inner.item..at].trim());
                inner.is_past_colon = true;
            }
            _ => {}
        }
    }
    Some(open)
}

fn is_in_path(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '.' | '#')
}

/// The members of `ty`, or of a member of it, that continue a dotted path.
fn members(ty: &Type, path: &str, skipped: &[&str], after: &str) -> Vec<Candidate> {
    let (ty, prefix) = match path.rsplit_once('.') {
        Some((head, tail)) => (member_type(ty, head), tail),
        None => (Some(ty), path),
    };
    let fits = |member: &&Member| member.name().starts_with(prefix);
    let members = ty.into_iter().flat_map(Type::members).filter(fits);
    let fresh = members.filter(|member| path.contains('.') || !skipped.contains(&member.name()));
    let brief = |member: &Member| member.brief().unwrap_or(member.ty().name()).to_owned();
    fresh.map(|member| Candidate::new(member.name(), after, Some(&brief(member)))).collect()
}

fn constants(ty: &Type, prefix: &str) -> Vec<Candidate> {
    let mut all = match ty.kind() {
        Kind::Enum { constants, .. } | Kind::Bitmask { constants, .. } => {
            constants.iter().map(|it| Candidate::new(it.name(), "", it.brief())).collect()
        }
        Kind::Primitive(Primitive::Bool) => {
            ["false", "true"].map(|name| Candidate::new(name, "", None)).into()
        }
        _ => Vec::new(),
    };
    all.retain(|candidate| candidate.label.starts_with(prefix));
    all
}

impl Context<'_> {
    /// For an argument that is an expression, of this type if that is known.
    pub(super) fn expression(&self, ty: Option<&Type>, word: &str) -> Option<Completions> {
        let text = word.strip_prefix("```").or(word.strip_prefix('"')).unwrap_or(word);
        let open = open_brackets(ty, text)?;
        let before = text.trim_end_matches(is_in_path);
        let path = &text[before.len()..];
        let last_name = path.rsplit('.').next().unwrap_or_default();
        let found = |candidates: Vec<_>| {
            (!candidates.is_empty()).then(|| Completions::at_end(word, last_name.len(), candidates))
        };
        // `tug[Position].x`
        if let (Some(indexed), Some(path)) = (before.strip_suffix(']'), path.strip_prefix('.')) {
            let component = self.entity(indexed.rsplit_once('[')?.1.trim())?;
            return found(members(self.world.type_of(component)?, path, &[], ""));
        }
        let expected = open.last().map_or(ty, Open::item_type);
        let key = open.last().filter(|inner| text[inner.item..].trim_start() == path);
        let keys = key.and_then(|inner| found(members(inner.ty?, path, &inner.named, ": ")));
        keys.or_else(|| found(constants(expected?, path))).or_else(|| {
            if text.is_empty() && expected.is_some_and(|ty| !ty.members().is_empty()) {
                return found(vec![Candidate::new("{", "", None)]);
            }
            let is_entity = |ty: &Type| matches!(ty.kind(), Kind::Primitive(Primitive::Entity));
            let may_be_name = match path.chars().next() {
                Some(first) => !first.is_ascii_digit(),
                None => expected.is_none_or(is_entity),
            };
            may_be_name.then(|| self.inner_path(path).moved_by(word.len() - path.len()))
        })
    }
}
