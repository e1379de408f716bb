//! Definitions of types. They become descriptors at once, since later statements need them.

use motes_core::{Constant, Kind, Member, Primitive, StructBuilder, Type};
use motes_syntax::tree::{self, EntityForm, ExprKind as Syntax, Item, Node, Stmt, StmtKind};
use motes_syntax::{Span, unescape_name};

use super::symbols::Sym;
use super::{Checker, Current};
use crate::fault::{At, Outcome, fail};
use crate::program::Op;
use crate::types;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum TypeKind {
    Struct,
    Enum,
    Bitmask,
    Vector,
    Array,
    Map,
}

/// A member or constant, as an item in parentheses or as a statement of the block.
#[derive(Clone, Copy)]
struct Field<'t> {
    name: Span,
    value: Option<Node<tree::Expr>>,
    /// The members of a nested struct, or other statements about the field's entity.
    body: &'t [Stmt],
}

impl<'a> Checker<'a> {
    #[inline]
    pub(super) fn definition_kind(&self, entity: &tree::Entity) -> Option<TypeKind> {
        let name = &self.tree[self.tree[entity.kind?].span];
        // Without arguments these words are free to be a game's own tags.
        let has_arguments = entity.arguments.is_some();
        match name.strip_prefix("flecs.meta.").unwrap_or(name) {
            "struct" => Some(TypeKind::Struct),
            "enum" => Some(TypeKind::Enum),
            "bitmask" => Some(TypeKind::Bitmask),
            "vector" if has_arguments => Some(TypeKind::Vector),
            "array" if has_arguments => Some(TypeKind::Array),
            "map" if has_arguments => Some(TypeKind::Map),
            _ => None,
        }
    }

    pub(super) fn define_type(
        &mut self,
        kind: TypeKind,
        entity: &tree::Entity,
        span: Span,
    ) -> Outcome<Sym> {
        let tree = self.tree;
        let annotations = std::mem::take(&mut self.annotations);
        let base = match (&tree[entity.bases], kind) {
            ([], _) => None,
            (&[base], TypeKind::Struct) => Some((self.type_named(base)?, base)),
            _ => return fail(span, "only a struct can have a base, and only one"),
        };
        let opened = self.open(entity.label, span)?;
        let (sym, body) = (opened.sym, &tree[entity.body]);
        let path = self.definition_path(sym, span)?;
        let items = self.items_of(entity.arguments);
        let known = self.symbols.ty(sym).filter(|_| items.is_empty() && base.is_none()).cloned();
        let ty = match (kind, known) {
            (_, Some(known)) if body.iter().all(|stmt| self.field(stmt, kind).is_none()) => known,
            (TypeKind::Struct, _) => self.struct_type(&path, base, items, body, span)?,
            (TypeKind::Enum | TypeKind::Bitmask, _) => {
                self.enum_type(&path, kind, items, body, span)?
            }
            _ => self.collection_type(&path, kind, items, span)?,
        };
        let ty = self.declare_type(sym, ty, span)?;
        if matches!(ty.kind(), Kind::Enum { .. }) {
            self.symbols.facts_mut(sym).one_of = Some(sym);
        }
        let reference = self.reference(sym, span)?;
        self.emit(Op::DefineType(reference, ty), span);
        self.apply(sym, span)?;
        self.annotate(sym, &annotations)?;
        self.inside(opened, |checker| checker.rest_of_definition(body, kind))
    }

    /// The path of an entity that is to be a type.
    pub(super) fn definition_path(&mut self, sym: Sym, span: Span) -> Outcome<String> {
        self.mark_definition(sym);
        match self.symbols.path(sym) {
            Some(path) => Ok(path),
            None => {
                fail(span, "a type or template needs a fixed name, under parents that have one")
            }
        }
    }

    /// Settles on a descriptor: the one that the entity has, if the definition is the same.
    pub(super) fn declare_type(&mut self, sym: Sym, declared: Type, span: Span) -> Outcome<Type> {
        let symbol = &self.symbols[sym];
        let (earlier, is_own) = match self.symbols.ty(sym) {
            Some(earlier) => (Some(earlier), false),
            None => (self.world.declared_type(symbol.entity), true),
        };
        let ty = match earlier {
            Some(earlier) if motes_reflect::same_definition(earlier, &declared) => earlier.clone(),
            Some(earlier) if earlier.is_host() || !is_own => {
                return fail(span, format!("{earlier} is already defined, and differently"));
            }
            _ => declared,
        };
        self.symbols.facts_mut(sym).ty = Some(ty.clone());
        Ok(ty)
    }

    fn items_of(&self, node: Option<Node<tree::Expr>>) -> &'a [Item] {
        match node.map(|node| self.tree[node].kind) {
            Some(Syntax::Initializer(items)) => &self.tree[items],
            _ => &[],
        }
    }

    fn name_of(&self, node: Node<tree::Expr>) -> Option<Span> {
        matches!(self.tree[node].kind, Syntax::Name).then_some(self.tree[node].span)
    }

    fn is_word(&self, node: Node<tree::Expr>, module: &str, word: &str) -> bool {
        let text = &self.tree[self.tree[node].span];
        text.strip_prefix(module).unwrap_or(text) == word
    }

    /// The member or constant that a statement declares in the older spellings, if it does.
    fn field(&self, stmt: &Stmt, kind: TypeKind) -> Option<Field<'a>> {
        let tree = self.tree;
        let (module, word) = match kind {
            TypeKind::Struct => ("flecs.meta.", "member"),
            TypeKind::Enum | TypeKind::Bitmask => ("flecs.core.", "constant"),
            _ => return None,
        };
        let entity = match stmt.kind {
            StmtKind::Equals { left, value } => {
                return Some(Field { name: self.name_of(left)?, value: Some(value), body: &[] });
            }
            StmtKind::Entity(entity) => &tree[entity],
            _ => return None,
        };
        let body = &tree[entity.body];
        let given = body.iter().find_map(|stmt| match stmt.kind {
            StmtKind::Component { id, value, .. } if self.is_word(id, module, word) => Some(value),
            _ => None,
        });
        let is_field = match entity.kind {
            Some(kind) => self.is_word(kind, module, word),
            None if given.is_some() => true,
            None if kind == TypeKind::Struct => body.iter().any(|s| self.field(s, kind).is_some()),
            None => entity.form == EntityForm::Listed,
        };
        let value = entity.arguments.or(given.flatten());
        is_field.then_some(Field { name: self.name_of(entity.label?)?, value, body })
    }

    /// The statements of a definition's block that are not in its descriptor.
    fn rest_of_definition(&mut self, body: &[Stmt], kind: TypeKind) -> Outcome<()> {
        for stmt in body {
            let is_given = matches!(stmt.kind, StmtKind::Component { id, .. }
                if self.is_word(id, "flecs.meta.", "member") || self.is_word(id, "flecs.core.", "constant"));
            match self.field(stmt, kind) {
                None if is_given => {}
                None => self.statement(stmt)?,
                Some(field) if field.body.is_empty() && self.annotations.is_empty() => {}
                Some(field) => {
                    let annotations = std::mem::take(&mut self.annotations);
                    let opened = self.open_path(field.name, stmt.span)?;
                    self.annotate(opened.sym, &annotations)?;
                    self.inside(opened, |checker| checker.rest_of_definition(field.body, kind))?;
                }
            }
        }
        self.refuse_annotations()
    }

    fn struct_type(
        &mut self,
        path: &str,
        base: Option<(Type, Span)>,
        items: &[Item],
        body: &[Stmt],
        span: Span,
    ) -> Outcome<Type> {
        let mut builder = match base {
            Some((base, span)) => StructBuilder::extending(path, &base).at(span)?,
            None => StructBuilder::new(path),
        };
        let mut fields = Vec::new();
        for item in items {
            let Some(name) = item.key.and_then(|key| self.name_of(key)) else {
                return fail(self.tree[item.value].span, "a member is `name: type`");
            };
            fields.push(Field { name, value: Some(item.value), body: &[] });
        }
        fields.extend(body.iter().filter_map(|stmt| self.field(stmt, TypeKind::Struct)));
        for field in fields {
            let member = self.member(path, field)?;
            builder.member(member).at(field.name)?;
        }
        builder.build().at(span)
    }

    fn member(&mut self, owner: &str, field: Field) -> Outcome<Member> {
        let name = unescape_name(&self.tree[field.name]);
        let Some(value) = field.value else {
            let path = format!("{owner}.{}", &self.tree[field.name]);
            let nested = self.struct_type(&path, None, &[], field.body, field.name)?;
            let known =
                self.world.lookup(&path).and_then(|entity| self.world.declared_type(entity));
            let known = known.filter(|known| motes_reflect::same_definition(known, &nested));
            return Ok(Member::new(name, known.cloned().unwrap_or(nested)));
        };
        let [ty, count, unit] = match self.tree[value].kind {
            Syntax::Initializer(items) => {
                self.options(&self.tree[items], ["type", "count", "unit"])?
            }
            _ => [Some(value), None, None],
        };
        let mut ty = self.type_option(ty, "type", field.name, owner)?;
        if let Some(count) = self.count_option(count)?.filter(|&count| count > 0) {
            ty = Type::inline_array(&ty, count).at(field.name)?;
        }
        let unit = unit.map(|unit| self.entity_named(self.tree[unit].span)).transpose()?;
        let unit = unit.and_then(|unit| self.symbols.path(unit));
        Ok(unit.into_iter().fold(Member::new(name, ty), Member::with_unit))
    }

    /// Items that are given by position or by name.
    fn options<const N: usize>(
        &self,
        items: &[Item],
        names: [&str; N],
    ) -> Outcome<[Option<Node<tree::Expr>>; N]> {
        let (mut options, mut next) = ([None; N], 0);
        for item in items {
            let key = item.key.map(|key| &self.tree[self.tree[key].span]);
            let index = key.map_or(Some(next), |key| names.iter().position(|name| *name == key));
            let Some(index) = index.filter(|&index| index < N) else {
                let span = self.tree[item.key.unwrap_or(item.value)].span;
                return fail(span, format!("expected only these: {}", names.join(", ")));
            };
            (options[index], next) = (Some(item.value), index + 1);
        }
        Ok(options)
    }

    fn type_option(
        &mut self,
        node: Option<Node<tree::Expr>>,
        what: &str,
        span: Span,
        owner: &str,
    ) -> Outcome<Type> {
        let Some(node) = node else { return fail(span, format!("this needs a `{what}`")) };
        let span = self.tree[node].span;
        let sym = match self.name_of(node).and_then(|_| self.find(&self.tree[span])) {
            Some(sym) => Some(sym),
            None => {
                let typed = self.expression(node, None)?;
                typed.symbol()
            }
        };
        match sym.map(|sym| (self.symbols.ty(sym), self.symbols.path(sym))) {
            Some((_, Some(path))) if path == owner => {
                fail(span, format!("{owner} can't contain itself"))
            }
            Some((Some(ty), _)) => Ok(ty.clone()),
            _ => fail(span, format!("`{}` is not a type", &self.tree[span])),
        }
    }

    fn count_option(&mut self, node: Option<Node<tree::Expr>>) -> Outcome<Option<usize>> {
        let Some(node) = node else { return Ok(None) };
        let (count, _) = self.known_now(|c| c.expect_typed(node, &types::of(Primitive::U32)))?;
        Ok(Some(count.integer() as usize))
    }

    fn collection_type(
        &mut self,
        path: &str,
        kind: TypeKind,
        items: &[Item],
        span: Span,
    ) -> Outcome<Type> {
        match kind {
            TypeKind::Array => {
                let [element, count] = self.options(items, ["type", "count"])?;
                let element = self.type_option(element, "type", span, path)?;
                Type::array(path, &element, self.count_option(count)?.unwrap_or(0))
            }
            TypeKind::Map => {
                let [key, value] = self.options(items, ["key_type", "type"])?;
                let key = self.type_option(key, "key_type", span, path)?;
                Type::map(path, &key, &self.type_option(value, "type", span, path)?)
            }
            _ => {
                let [element] = self.options(items, ["type"])?;
                Type::vector(path, &self.type_option(element, "type", span, path)?)
            }
        }
        .at(span)
    }

    fn enum_type(
        &mut self,
        path: &str,
        kind: TypeKind,
        items: &[Item],
        body: &[Stmt],
        span: Span,
    ) -> Outcome<Type> {
        let (mut fields, mut underlying) = (Vec::new(), None);
        for item in items {
            let (name, value) = (item.key.unwrap_or(item.value), item.key.map(|_| item.value));
            match (self.tree[name].kind, self.name_of(name)) {
                (Syntax::Initializer(options), _) => {
                    [underlying] = self.options(&self.tree[options], ["underlying_type"])?;
                }
                (_, Some(name)) if &self.tree[name] == "underlying_type" => underlying = value,
                (_, Some(name)) => fields.push(Field { name, value, body: &[] }),
                _ => return fail(self.tree[name].span, "expected the name of a constant"),
            }
        }
        fields.extend(body.iter().filter_map(|stmt| self.field(stmt, kind)));
        let constants = self.constants(&fields, kind)?;
        let underlying = match (underlying, kind) {
            (None, TypeKind::Bitmask) => return Type::bitmask(path, constants).at(span),
            (Some(node), TypeKind::Bitmask) => {
                return fail(self.tree[node].span, "a bitmask is always a u32");
            }
            (None, _) => Primitive::I32,
            (Some(_), _) => match self.type_option(underlying, "type", span, path)?.kind() {
                Kind::Primitive(primitive) => primitive,
                _ => return fail(span, "the underlying type of an enum must be an integer"),
            },
        };
        Type::enumeration(path, underlying, constants).at(span)
    }

    fn constants(&mut self, fields: &[Field], kind: TypeKind) -> Outcome<Vec<Constant>> {
        let mut next = i128::from(kind == TypeKind::Bitmask);
        self.scoped(|checker| {
            checker.context.current = Current::None;
            let constants = fields.iter().map(|field| {
                let value = field.value.map(|node| checker.constant_value(node)).transpose()?;
                let (name, value) = (&checker.tree[field.name], value.unwrap_or(next));
                next = match kind {
                    TypeKind::Bitmask => {
                        (value.clamp(0, u64::MAX.into()) as u128 + 1).next_power_of_two() as i128
                    }
                    _ => value + 1,
                };
                // Later constants may be made of earlier ones: `Both: Port | Starboard`.
                let binding = super::variable::Binding::Constant(crate::val::Val::Int(value));
                checker.bind(name, types::of(Primitive::I64), binding);
                Ok(Constant::new(unescape_name(name), value))
            });
            constants.collect()
        })
    }

    fn constant_value(&mut self, node: Node<tree::Expr>) -> Outcome<i128> {
        let node = self.items_of(Some(node)).first().map_or(node, |item| item.value);
        let (value, ty) = self.known_now(|checker| checker.expression(node, None))?;
        if types::numeric(&ty).is_none() || types::is_float(&ty) {
            return fail(self.tree[node].span, format!("a constant is an integer, not {ty}"));
        }
        Ok(value.integer())
    }
}
