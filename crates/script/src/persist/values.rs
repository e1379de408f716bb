//! Variables, waits and random generators as plain values.

use std::collections::BTreeMap;
use std::sync::{Arc, Weak};

use foldhash::{HashMap, HashSet};
use motes_core::persist::Plain;
use motes_core::{Entity, Id, Result, Value, World};

use super::records::{Holder, Records};
use super::types::{read_type, write_type};
use super::{damaged, nth, write_entity, write_id};
use crate::definitions::{self, ConstVar, MutVar};
use crate::future::{Future, KINDS, Settlement, Wait};
use crate::generator::{Generator, Position, find_generators, put_generators};
use crate::program::Code;
use crate::runtime::is_outside;
use crate::val::Val;

/// The name of a generator: the entry in which it first occurs, and its number there.
type Home = (Entity, Entity, u32);

pub(super) struct Writer<'w> {
    pub(super) world: &'w World,
    settled: &'w BTreeMap<Future, Settlement>,
    positions: HashMap<*const Generator, Position>,
    homes: HashMap<*const Generator, Home>,
    next_home: Home,
    /// For each code, the first statement at each offset.
    statements: HashMap<*const Code, HashMap<u32, u32>>,
}

impl<'w> Writer<'w> {
    pub(super) fn new(world: &'w World, records: &'w Records) -> Self {
        let positions = records.positions.iter().map(|(weak, at)| (weak.as_ptr(), *at)).collect();
        let (homes, next_home, statements) = Default::default();
        Self { world, settled: &records.settled, positions, homes, next_home, statements }
    }

    /// Begins an entry.
    pub(super) fn enter(&mut self, owner: Entity, detail: Entity) {
        self.next_home = (owner, detail, 0);
    }

    /// Offsets depend on line ends and spaces, so a save has the numbers of statements instead.
    pub(super) fn statement_at(&mut self, code: &Code, offset: u32) -> Option<u32> {
        let all =
            code.stmts.iter().enumerate().rev().map(|(at, stmt)| (stmt.span.start, at as u32));
        self.statements.entry(code).or_insert_with(|| all.collect()).get(&offset).copied()
    }

    /// Those at the end that are not set are left out.
    pub(super) fn values(&mut self, values: &[Val]) -> Result<Plain> {
        let set =
            values.iter().rposition(|value| !matches!(value, Val::Unset)).map_or(0, |at| at + 1);
        values[..set].iter().map(|value| self.value(value)).collect::<Result<_>>().map(Plain::List)
    }

    fn value(&mut self, value: &Val) -> Result<Plain> {
        Ok(match value {
            Val::Unset => Plain::Null,
            &Val::Bool(truth) => truth.into(),
            &Val::Int(number) => number.into(),
            &Val::Float(number) => number.into(),
            &Val::Char(letter) => Plain::list([u32::from(letter)]),
            Val::Str(text) => text.as_deref().map_or(Plain::List(Vec::new()), Plain::from),
            &Val::Entity(entity) => write_entity(self.world, entity),
            &Val::Id(id) => write_id(self.world, id).unwrap_or(Id::NULL.into()),
            Val::Data(data) => {
                let (data, mut generators) = (Value::as_ref(data), Vec::new());
                find_generators(data, &mut generators);
                let (ty, plain) = (write_type(self.world, data.ty()), self.world.to_plain(data)?);
                Plain::list([ty, plain, self.generators(&generators)])
            }
        })
    }

    pub(super) fn generators(&mut self, generators: &[Arc<Generator>]) -> Plain {
        Plain::list(generators.iter().map(Arc::as_ptr).map(|generator| {
            let (owner, detail, number) = *self.homes.entry(generator).or_insert_with(|| {
                self.next_home.2 += 1;
                self.next_home
            });
            let position = self.positions.get(&generator).map(|&(x, weyl)| Plain::list([x, weyl]));
            Plain::List(vec![owner.into(), detail.into(), number.into(), position.into()])
        }))
    }

    pub(super) fn wait(&mut self, Wait { future, event }: Wait) -> Result<Plain> {
        let world = self.world;
        let event =
            event.map(|(to, kind)| Plain::list([write_entity(world, to), (kind as u8).into()]));
        let settlement = match self.settled.get(&future) {
            None => Plain::Null,
            Some(Settlement::Resolved(None)) => Plain::List(Vec::new()),
            Some(Settlement::Resolved(Some((value, ty)))) => {
                Plain::list([write_type(world, ty), self.value(value)?])
            }
            Some(Settlement::Rejected { error, message }) => {
                Plain::list([write_entity(world, *error), (**message).into()])
            }
        };
        Ok(Plain::list([future.number.into(), event.into(), settlement]))
    }
}

pub(super) struct Reader<'r> {
    pub(super) world: &'r World,
    generators: HashMap<Home, Arc<Generator>>,
    positions: Vec<(Weak<Generator>, Position)>,
    futures: HashSet<u64>,
    future_count: u64,
    settled: BTreeMap<Future, Settlement>,
}

impl<'r> Reader<'r> {
    pub(super) fn new(world: &'r World, future_count: u64) -> Self {
        let (generators, positions, futures, settled) = Default::default();
        Self { world, generators, positions, futures, future_count, settled }
    }

    pub(super) fn finish(mut self, records: &mut Records) {
        let awaited: HashSet<_> =
            records.units.iter().flat_map(|unit| unit.waits()).map(|wait| wait.future).collect();
        self.settled.retain(|future, _| awaited.contains(future));
        (records.future_count, records.settled) = (self.future_count, self.settled);
        records.positions = Arc::new(self.positions);
    }

    pub(super) fn values(&mut self, plain: &Plain) -> Result<Vec<Val>> {
        plain.items()?.iter().map(|value| self.value(value)).collect()
    }

    fn value(&mut self, plain: &Plain) -> Result<Val> {
        Ok(match *plain {
            Plain::Null => Val::Unset,
            Plain::Bool(truth) => Val::Bool(truth),
            Plain::Int(number) if number.unsigned_abs() <= u64::MAX.into() => Val::Int(number),
            Plain::Float(number) => Val::Float(number),
            Plain::Text(ref text) => Val::text(text),
            Plain::Entity(entity) => Val::Entity(entity),
            Plain::Id(id) => Val::Id(id),
            _ => match plain.items()? {
                [] => Val::Str(None),
                [letter] => Val::Char(char::from_u32(letter.to()?).ok_or_else(damaged)?),
                [ty, plain, generators] => {
                    let mut value = self.world.from_plain(plain, &read_type(self.world, ty)?)?;
                    put_generators(value.as_mut(), &mut self.generators(generators)?.into_iter());
                    Val::take(value)
                }
                _ => return Err(damaged()),
            },
        })
    }

    pub(super) fn generators(&mut self, plain: &Plain) -> Result<Vec<Arc<Generator>>> {
        let generators = plain.items()?.iter().map(|generator| {
            let [owner, detail, number, position] = generator.tuple()?;
            let position = match position.tuple() {
                Ok([x, weyl]) => Some((x.to()?, weyl.to()?)),
                Err(_) => None,
            };
            let home = self.generators.entry((owner.to()?, detail.to()?, number.to()?));
            let generator = home.or_insert_with(|| {
                let new = Arc::default();
                self.positions.extend(position.map(|position| (Arc::downgrade(&new), position)));
                new
            });
            Ok(generator.clone())
        });
        generators.collect()
    }

    pub(super) fn wait(&mut self, plain: &Plain) -> Result<Wait> {
        let [number, event, settlement] = plain.tuple()?;
        let mut future = Future { number: number.to()? };
        // The save and an edited level may have used the same number.
        if future.number > self.future_count || !self.futures.insert(future.number) {
            self.future_count += 1;
            future.number = self.future_count;
            self.futures.insert(future.number);
        }
        let event = match event.tuple() {
            Ok([entity, kind]) => Some((entity.to()?, nth(&KINDS, kind)?.0)),
            Err(_) => None,
        };
        let settlement = match settlement.items() {
            Err(_) => None,
            Ok([Plain::Entity(error), message]) => {
                Some(Settlement::Rejected { error: *error, message: message.to::<&str>()?.into() })
            }
            Ok([ty, value]) => {
                Some(Settlement::Resolved(Some((self.value(value)?, read_type(self.world, ty)?))))
            }
            Ok(_) => Some(Settlement::Resolved(None)),
        };
        self.settled.extend(settlement.map(|settlement| (future, settlement)));
        Ok(Wait { future, event })
    }
}

/// The values of these components that hold generators.
pub(super) fn holders(world: &World, components: &[Entity]) -> Vec<Holder> {
    let mut components = components.to_vec();
    components.retain(|&component| world.count(component) > 0);
    components.sort_by_cached_key(|&component| world.path(component));
    let mut holders = Vec::new();
    for component in components {
        for entity in world.owners(component).into_iter().filter(|&e| !is_outside(world, e)) {
            let value = match world.get_value(entity, component) {
                Some(value) if value.ty().is_reflected() => Some(value),
                _ => definitions::exported(world, entity).and_then(|found| found.0.value.data()),
            };
            let mut generators = Vec::new();
            value.into_iter().for_each(|value| find_generators(value, &mut generators));
            holders.extend((!generators.is_empty()).then_some((entity, component, generators)));
        }
    }
    holders
}

/// Joins a value that was loaded to the other copies of its generators.
pub(super) fn give_generators(world: &mut World, (entity, component, generators): &Holder) {
    let Some(value) = world.get_value_mut(*entity, *component) else { return };
    let generators = &mut generators.iter().cloned();
    let variable = match value.ty() {
        ty if ty.is::<ConstVar>() => value.downcast::<ConstVar>().map(|variable| &mut variable.0),
        ty if ty.is::<MutVar>() => value.downcast::<MutVar>().map(|variable| &mut variable.0),
        _ => return put_generators(value, generators),
    };
    let Some(variable) = variable else { return };
    if let Some(Ok(mut copy)) = variable.value.data().map(|data| data.to_value()) {
        put_generators(copy.as_mut(), generators);
        variable.value = Val::take(copy);
    }
}
