//! Turning saved columns into values of this world's types.

use super::Importer;
use crate::persist::convert::Converter;
use crate::persist::schema::Describer;
use crate::persist::wire::{Reader, damaged};
use crate::persist::{Column, Form, Group};
use crate::storage::types::{Flat, Leaf};
use crate::{Entity, Error, ErrorKind, Id, Result, Type, Value};
use foldhash::HashMap;
use std::rc::Rc;

#[derive(Default)]
pub(super) struct Plans {
    describer: Describer,
    /// For each saved form, with a type that it is read as.
    known: HashMap<(u32, Type), Plan>,
}

#[derive(Clone)]
enum Plan {
    /// The form is the type's, which is flat.
    Flat(Rc<Flat>),
    /// The form is the type's.
    Same,
    Convert,
}

impl Importer<'_> {
    fn plan(&mut self, form: u32, ty: &Type) -> Result<Plan> {
        if let Some(plan) = self.plans.known.get(&(form, ty.clone())) {
            return Ok(plan.clone());
        }
        let own = self.plans.describer.describe(self.world, ty)?;
        let plan = match self.contents.schema.agrees(form, &self.plans.describer.schema, own) {
            true => Flat::of(ty).map_or(Plan::Same, |flat| Plan::Flat(flat.into())),
            false => Plan::Convert,
        };
        if matches!(plan, Plan::Convert)
            && self.is_exact
            && *self.contents.schema.form(form)? != Form::Any
        {
            self.lose(ErrorKind::Type, format!("the type {ty} has changed"))?;
        }
        self.plans.known.insert((form, ty.clone()), plan.clone());
        Ok(plan)
    }

    /// The rows of a flat column, with this world's definitions in them.
    fn resolved<'c>(&self, flat: &Flat, column: &'c Column) -> Result<std::borrow::Cow<'c, [u8]>> {
        if column.rows.width() != Some(flat.width()) {
            return Err(damaged("a value has another length than its type"));
        }
        let mut rows = std::borrow::Cow::from(column.rows.bytes());
        if flat.any_leaf(&rows, Leaf::Entity, |bits: [u8; 8]| bits[3] & 0x40 != 0) {
            flat.change_leaves(rows.to_mut(), Leaf::Entity, |bits| {
                self.unpacker
                    .entity(Entity::from_bits(u64::from_le_bytes(bits)))
                    .to_bits()
                    .to_le_bytes()
            });
        }
        Ok(rows)
    }

    /// The values that a group has of an id: one for each entity, or none if it is a tag here.
    pub(super) fn values(&mut self, group: &Group, saved: Id, id: Id) -> Result<Vec<Value>> {
        let (column, ty) = match (group.column(saved), self.type_of(id)) {
            (Some(column), Some(ty)) => (column, ty),
            (None, None) => return Ok(Vec::new()),
            (Some(_), None) => {
                let loss = format!("{} no longer has values", self.show(saved.first()));
                return self.lose(ErrorKind::Type, loss).map(|()| Vec::new());
            }
            (None, Some(ty)) => {
                self.lose(ErrorKind::Type, format!("{ty} was a tag, and gets default values"))?;
                return group.entities.iter().map(|_| Value::default_of(ty)).collect();
            }
        };
        let of_type =
            |error: Error| Error::new(error.kind(), format!("{error}, in a value of {ty}"));
        match self.plan(column.form, ty)? {
            Plan::Flat(flat) => {
                let value = |row: &[u8]| {
                    let mut value = Value::default_of(ty)?;
                    flat.unpack(row, value.as_mut())
                        .ok_or_else(|| damaged("a member is not valid"))
                        .map(|()| value)
                };
                self.resolved(&flat, column)?
                    .chunks_exact(flat.width())
                    .map(value)
                    .collect::<Result<_>>()
            }
            Plan::Same => {
                let value = |row| {
                    let mut reader = Reader(row);
                    self.unpacker
                        .value(ty, &mut reader, 0)
                        .and_then(|value| reader.finish().map(|()| value))
                };
                column.rows.iter().map(value).collect()
            }
            Plan::Convert => {
                column.rows.iter().map(|row| self.convert(column.form, row, ty)).collect()
            }
        }
        .map_err(of_type)
    }

    fn convert(&mut self, form: u32, row: &[u8], ty: &Type) -> Result<Value> {
        let mut plain = self.contents.schema.unpack(form, row)?;
        plain.map_entities(&mut |handle| self.unpacker.entity(handle));
        let losses = Some(&mut self.losses).filter(|_| !self.is_exact);
        Converter { world: self.world, losses }.value(&plain, ty, 0).or_else(|error| {
            // What a codec refuses is more likely a fault than a change of the type.
            let default = Value::default_of(ty)
                .ok()
                .filter(|_| !self.is_exact && ty.is_reflected())
                .ok_or(error)?;
            self.losses.insert(format!("a value of {ty} does not fit its new type"));
            Ok(default)
        })
    }

    /// Makes a table of a group, whose ids are given as saved and as this world has them.
    pub(super) fn fill_table(&mut self, group: &Group, ids: &[(Id, Id)]) -> Result<()> {
        let typed: Vec<_> = ids.iter().map(|&(saved, id)| (saved, id, self.type_of(id))).collect();
        let table = self.draft.add_table(typed.iter().map(|&(_, id, ty)| (id, ty)));
        self.draft.add_rows(table, &group.entities);
        let mut at = 0;
        for (saved, id, ty) in typed {
            let mut is_done = false;
            if let (Some(column), Some(ty)) = (group.column(saved), ty)
                && let Plan::Flat(flat) = self.plan(column.form, ty)?
            {
                let rows = self.resolved(&flat, column)?;
                is_done = self.draft.push_bytes(table, at, &flat, &rows);
            }
            if !is_done {
                self.values(group, saved, id)?
                    .into_iter()
                    .for_each(|value| self.draft.push(table, at, value));
            }
            at += usize::from(ty.is_some());
        }
        Ok(())
    }
}
