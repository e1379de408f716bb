//! Where a script declares what.

use motes_core::{Entity, Id, World, id};

use crate::runtime::Runtime;
use crate::runtime::scripts::State;
use crate::unit::{Claimed, UnitId};

/// The first statement that declares an entity.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Declaration {
    /// The managed script that has the statement.
    pub script: Entity,
    /// The template whose body holds it, or the null entity.
    pub template: Entity,
    /// Where it starts, in bytes.
    pub offset: usize,
}

pub(crate) fn entities(world: &World, script: Entity) -> Option<Vec<(usize, Entity)>> {
    let runtime = world.state::<Runtime>()?;
    let claims = runtime.unit(runtime.managed.scripts.get(&script)?.standing.unit)?.claims_under(0);
    let written = claims.filter(|c| c.id == Id::NULL && c.is_written && world.is_alive(c.entity));
    let mut entities: Vec<_> = written.map(|claim| (claim.at as usize, claim.entity)).collect();
    entities.sort_by_key(|&(offset, _)| offset);
    Some(entities)
}

pub(crate) fn declaration(world: &World, entity: Entity) -> Option<Declaration> {
    let runtime = world.state::<Runtime>()?;
    let find = |unit: UnitId| {
        let claims = runtime.unit(unit)?.claims_under(0);
        let declaring = claims.filter(|c| c.entity == entity && c.id == Id::NULL && c.is_written);
        declaring.min_by_key(|claim| (claim.layer, claim.at)).copied()
    };
    let scripts = runtime.managed.scripts.iter();
    let in_scripts = scripts
        .filter_map(|(&script, state)| Some((script, Entity::NULL, find(state.standing.unit)?)));
    let instances = world.ancestors(entity, motes_core::builtin::CHILD_OF).flat_map(|instance| {
        world
            .ids(instance)
            .into_iter()
            .filter_map(move |id| runtime.instances.get(&(instance, id.first())))
    });
    let in_templates = instances.filter_map(|&unit| {
        let claim = find(unit)?;
        let template = runtime.unit(unit)?.template_of(claim.layer)?;
        let defines = |state: &State| {
            let id = world.find_id(id::<crate::definitions::Template>());
            runtime.unit(state.standing.unit).is_some_and(|unit| {
                unit.claims_under(0).any(|c| (c.entity, c.id) == (template, id))
            })
        };
        Some((
            *runtime.managed.scripts.iter().find(|(_, state)| defines(state))?.0,
            template,
            claim,
        ))
    });
    // The statement that created it comes before those that only open it.
    let (script, template, claim) =
        in_scripts.chain(in_templates).min_by_key(|found| found.2.what == Claimed::Opened)?;
    Some(Declaration { script, template, offset: claim.at as usize })
}
