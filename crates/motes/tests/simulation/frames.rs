//! Frames of a few systems, and what the model expects of them.

use crate::episode::Episode;
use crate::panics::Fuse;
use crate::random::driver::{self, Handles};
use crate::random::model::{Item, Model};
use crate::random::operation::Operation;
use crate::random::question::{Question, answer};
use crate::random::run::Run;
use crate::random::schema::*;
use motes::{Cascade, Commands, Entity, World, id};
use std::sync::{Arc, Mutex};

/// What the first system of the next frame is to queue, and then the handles that it reserved.
pub(crate) type Orders = Arc<Mutex<(Option<(Handles, Operation)>, Vec<Entity>)>>;

pub(crate) fn add_systems(world: &mut World, fuse: &Fuse) -> Orders {
    let (orders, fuse) = (Orders::default(), fuse.clone());
    let given = orders.clone();
    let obey = move |mut commands: Commands| {
        let mut given = given.lock().unwrap();
        if let Some((handles, operation)) = given.0.take() {
            given.1 = driver::queue(&mut commands, &handles, operation);
        }
        drop(given);
        fuse.burn();
    };
    world.system("Obey").run(obey).unwrap();
    let add_tint = |(entity, mass, tint): (Entity, &mut Mass, &Tint), mut commands: Commands| {
        mass.0 = (mass.0 + tint.0) % 1000;
        commands.modified(entity, id::<Mass>());
    };
    world.system("AddTint").par_each(add_tint).unwrap();
    let add_above = |(entity, mass, above): (Entity, &mut Mass, Cascade<&Mass>),
                     mut commands: Commands| {
        mass.0 = (mass.0 + above.0) % 1000;
        commands.modified(entity, id::<Mass>());
    };
    world.system("AddAbove").each(add_above).unwrap();
    orders
}

/// Adds to each `Mass` the value that a term finds for its owner, parents first.
fn add_to_masses(model: &mut Model, term: Question) {
    let mass = Item::of(MASS);
    let mut rows = answer(model, &[Question { own: true, ..Question::of(mass) }, term]);
    rows.sort_by_cached_key(|row| model.lineage(row.0, CHILD_OF).len());
    for (key, answers) in rows {
        let (holder, item, _) = answers[1].unwrap();
        let added = model.owned(holder, item).unwrap().value.unwrap();
        let value = &mut model.fact(key, mass).unwrap().value;
        *value = value.map(|value| (value + added) % 1000);
    }
}

impl Episode {
    pub(crate) fn frame(&mut self) -> bool {
        let (operation, panics) = (self.choose(), self.random.one_in(6));
        let (Run { world, script, .. }, mut has_run) = (&mut self.run, false);
        script.note(format!("a frame, which panics: {panics}"));
        script.perform(operation, true, |handles, operation, _| {
            self.orders.lock().unwrap().0 = Some((handles.clone(), operation));
            let frame = world.time().frame;
            self.fuse.light(panics.into(), || world.progress(0.25));
            assert_eq!(world.time().frame, frame + 1);
            has_run = true;
            std::mem::take(&mut self.orders.lock().unwrap().1)
        });
        // A panic ends the frame, after the system's queue is applied.
        if has_run && !panics {
            add_to_masses(&mut script.model, Question::of(Item::of(TINT)));
            let above = Question { up: Some(CHILD_OF), ..Question::of(Item::of(MASS)) };
            add_to_masses(&mut script.model, above);
        }
        has_run
    }
}
