//! Writing the world's values back into a script.

use super::entities::running_tree;
use super::{subject, update};
use crate::commands::Arguments;
use crate::edit::{self, Edited, Mention, Names, Places, Splice};
use motes_core::{Entity, Id, Result, World};
use motes_script::Scripts;
use std::collections::{BTreeMap, HashSet};

/// An assignment that may not give its component's present value.
struct Suspect {
    /// Where its entity's statement is. An unnamed entity is another one after each run.
    offset: usize,
    id: Id,
    present: String,
    rewrite: Splice,
}

pub(super) fn sync(world: &mut World, arguments: &Arguments<'_>) -> Result<bool> {
    let script = subject(world, arguments)?.0;
    let tree = running_tree(world, script)?;
    let suspects = suspects(world, script, &Places::of(&tree));
    if suspects.is_empty() {
        return Ok(false);
    }
    // An expression may use the script's variables, so only a run tells what it gives.
    world.update_script(script, tree.source())?;
    let entities: BTreeMap<_, _> = world.script_entities(script).into_iter().collect();
    let differs = |suspect: &Suspect| {
        let given = entities.get(&suspect.offset).and_then(|&e| spelled(world, e, suspect.id));
        given.is_some_and(|given| given != suspect.present)
    };
    let mut splices: Vec<_> = suspects.into_iter().filter(differs).map(|s| s.rewrite).collect();
    splices.sort_by_key(Splice::start);
    let edited = Edited::new(tree.source(), splices)?;
    let has_changed = edited.code != **tree.source();
    if has_changed {
        update(world, script, &edited.code);
    }
    Ok(has_changed)
}

fn suspects(world: &mut World, script: Entity, places: &Places<'_>) -> Vec<Suspect> {
    let names = Names::new(world, script, places);
    let (mut suspects, mut seen) = (Vec::new(), HashSet::new());
    // Backwards, since the last assignment is the one that counts.
    for (offset, entity) in world.script_entities(script).into_iter().rev() {
        for mention in places.at(offset).into_iter().flat_map(edit::mentions).rev() {
            let id = mention.value.and_then(|_| names.id(world, entity, mention.id));
            if let Some(id) = id.filter(|&id| seen.insert((entity, id))) {
                suspects.extend(suspect(world, (offset, entity), id, mention));
            }
        }
    }
    suspects
}

fn suspect(
    world: &mut World,
    (offset, entity): (usize, Entity),
    id: Id,
    mention: Mention<'_>,
) -> Option<Suspect> {
    let (present, text) = (spelled(world, entity, id)?, mention.expression()?);
    let value = world.get_value(entity, id)?;
    let (rewrite, ty) = (mention.write(world, value).ok()?, value.ty().clone());
    // Evaluating a `new` would make an entity.
    let is_harmless = text.split(|c: char| !c.is_alphanumeric()).all(|word| word != "new");
    let given = is_harmless.then(|| world.evaluate_as(entity, &text, &ty).ok()).flatten();
    let given = given.and_then(|given| motes_reflect::expression(world, given.as_ref()).ok());
    (given.as_ref() != Some(&present)).then_some(Suspect { offset, id, present, rewrite })
}

fn spelled(world: &World, entity: Entity, id: Id) -> Option<String> {
    motes_reflect::expression(world, world.get_value(entity, id)?).ok()
}
