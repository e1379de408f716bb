//! A world, with what Ruby needs beside it; names, types and reading.

use crate::fault::{Class, Fault, Outcome};
use crate::queue::Queued;
use crate::shape::{Shape, Shapes};
use crate::tape::Tape;
use motes::{Entity, Query, Spawn, Type, World};
use std::rc::Rc;

/// How many queries a world keeps. Past that they are built again as they are used.
const MAX_QUERIES: usize = 1024;

pub(crate) struct Game {
    pub(crate) world: World,
    /// Whether the VM has Integers beyond 63 bits.
    pub(crate) has_bignums: bool,
    pub(crate) queue: Vec<Queued>,
    /// How many rows have been written back.
    pub(crate) rows_stored: u64,
    /// The last frame's `dt`, before the world rounded it.
    pub(crate) dt: f64,
    pub(crate) session: Entity,
    shapes: Shapes,
    queries: foldhash::HashMap<Vec<Entity>, Query<Entity>>,
}

/// The path of a root entity.
pub(crate) fn path_of(name: &str) -> String {
    let mut path = String::new();
    motes::path::push_name(&mut path, name);
    path
}

fn not_empty(name: &str) -> Outcome<&str> {
    let refusal = || Fault::new(Class::Argument, "a component needs a name");
    Some(name).filter(|name| !name.is_empty()).ok_or_else(refusal)
}

impl Game {
    pub(crate) fn new(has_bignums: bool) -> Self {
        Self {
            world: World::new(),
            has_bignums,
            queue: Vec::new(),
            rows_stored: 0,
            dt: 0.0,
            session: Entity::NULL,
            shapes: Shapes::default(),
            queries: Default::default(),
        }
    }

    /// A root entity by its name, or else any by its path.
    pub(crate) fn lookup(&self, name: &str) -> Option<Entity> {
        let by_path = || self.world.lookup_from(Entity::NULL, name).filter(|_| name.contains('.'));
        self.world.child(Entity::NULL, name).or_else(by_path)
    }

    pub(crate) fn entity(&mut self, name: &str) -> Outcome<Entity> {
        match self.lookup(name) {
            Some(known) => Ok(known),
            None => Ok(self.world.spawn_with(&Spawn::new().name(name), ())?),
        }
    }

    pub(crate) fn tag(&mut self, name: &str) -> Outcome<Entity> {
        match self.lookup(not_empty(name)?) {
            None => Ok(self.world.spawn_with(&Spawn::new().name(name).definition(), ())?),
            Some(known) if self.world.type_of(known).is_none() => Ok(known),
            Some(_) => Err(Fault::new(Class::Argument, format!("{name} is declared with members"))),
        }
    }

    pub(crate) fn declare(&mut self, name: &str, descriptor: &str) -> Outcome<Entity> {
        let known = self.lookup(not_empty(name)?);
        let path = known.map_or_else(|| path_of(name), |known| self.world.path(known));
        motes::reflect::define_struct(&mut self.world, &path, descriptor).map_err(Fault::argument)
    }

    pub(crate) fn check_entity(&self, entity: Entity) -> Outcome {
        let dead = || Fault::new(Class::Flecs, format!("entity {} is not alive", entity.to_bits()));
        self.world.is_alive(entity).then_some(()).ok_or_else(dead)
    }

    pub(crate) fn check_component(&self, id: Entity) -> Outcome {
        let problem = || format!("the id {} names no component, tag or entity", id.to_bits());
        self.world.is_alive(id).then_some(()).ok_or_else(|| Fault::new(Class::Flecs, problem()))
    }

    /// The type of a component whose values are Hashes.
    pub(crate) fn struct_of(&mut self, component: Entity) -> Option<(&Type, Rc<Shape>)> {
        let ty = self.world.type_of(component)?;
        let shape = self.shapes.of(ty).filter(|shape| matches!(**shape, Shape::Struct(_)))?;
        Some((ty, shape))
    }

    pub(crate) fn get(&mut self, entity: Entity, component: Entity, out: &mut Tape) -> Outcome {
        let shape = self.struct_of(component).map(|(_, shape)| shape);
        let Some((shape, value)) = shape.zip(self.world.get_value(entity, component)) else {
            return Ok(());
        };
        let read = shape.read_parts(value, self.has_bignums, out);
        read.map_err(|fault| fault.within(self.world.path(component)))
    }

    /// The query for some terms, which is built once however often Ruby asks for it.
    pub(crate) fn query(&mut self, terms: &[Entity]) -> Outcome<(&mut Query<Entity>, &World)> {
        terms.iter().try_for_each(|&term| self.check_component(term))?;
        if !self.queries.contains_key(terms) {
            let builder = self.world.query::<Entity>();
            let query = terms.iter().fold(builder, |builder, &term| builder.with(term)).build();
            if self.queries.len() == MAX_QUERIES {
                self.queries.clear();
            }
            self.queries.insert(terms.to_vec(), query.map_err(Fault::argument)?);
        }
        Ok((self.queries.get_mut(terms).expect("it was just built"), &self.world))
    }

    /// The entities that have all the terms. None has a term that was deleted.
    pub(crate) fn matches(&mut self, terms: &[Entity]) -> Outcome<Vec<Entity>> {
        if !terms.iter().all(|&term| self.world.is_alive(term)) {
            return Ok(Vec::new());
        }
        let (query, world) = self.query(terms)?;
        let mut rows = query.rows(world)?;
        let mut entities = Vec::with_capacity(rows.len());
        rows.each(|entity| entities.push(entity));
        Ok(entities)
    }
}
