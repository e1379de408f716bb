//! What the statements without inputs of each managed script own in the simulation.

use std::sync::Arc;

use motes_core::persist::{Plain, Reading, State};
use motes_core::{Entity, Result, World};

use super::units::{read_claim, write_claim};
use crate::runtime::{self, Runtime};
use crate::unit::Claim;

#[derive(Default)]
pub(super) struct Declared {
    scripts: Vec<(Entity, Arc<Vec<Claim>>)>,
    /// It comes from a save. A snapshot has the same lists in its units.
    is_loaded: bool,
}

fn is_simulated(claim: &&Claim) -> bool {
    !claim.entity.is_local()
}

impl State for Declared {
    const NAME: &'static str = "motes.script.declared";

    fn revision(world: &World) -> Option<u64> {
        Some(world.state::<Runtime>()?.managed.revision)
    }

    fn capture(&mut self, world: &World) -> Result<()> {
        let Some(runtime) = world.state::<Runtime>() else { return Ok(()) };
        let scripts = runtime.managed.standings().filter_map(|(script, standing)| {
            Some((script, runtime.unit(standing.unit)?.fixed.clone().unwrap_or_default()))
        });
        *self = Self { scripts: scripts.collect(), is_loaded: false };
        Ok(())
    }

    fn restore(&self, world: &mut World) {
        if !self.is_loaded {
            return;
        }
        let runtime = Runtime::of(world);
        runtime.managed.revision += 1;
        let units: Vec<_> = runtime.managed.standings().map(|(e, s)| (e, s.unit)).collect();
        for (script, unit) in units {
            let claims = self.scripts.iter().find(|own| own.0 == script).map(|own| own.1.clone());
            runtime::with_unit(world, unit, |_, unit| unit.fixed = claims);
        }
        runtime::recount_holds(world);
    }

    fn write(&self, world: &World) -> Result<Plain> {
        let mut scripts: Vec<_> = self.scripts.iter().collect();
        scripts.retain(|(_, claims)| claims.iter().any(|claim| is_simulated(&claim)));
        scripts.sort_by_cached_key(|(script, _)| world.saved_path(*script));
        let entries = scripts.iter().map(|(script, claims)| {
            let claims = claims.iter().filter(is_simulated).filter_map(|c| write_claim(world, c));
            ((*script).into(), Plain::list(claims.flatten()))
        });
        Ok(if scripts.is_empty() { Plain::Null } else { Plain::Map(entries.collect()) })
    }

    fn read(plain: &Plain, reading: &mut Reading<'_>) -> Result<Self> {
        let entries = if plain.is_null() { &[] } else { plain.entries()? };
        let mut present = Self::default();
        present.capture(reading.world)?;
        for (script, claims) in &mut present.scripts {
            let stored = entries.iter().find(|entry| entry.0 == (*script).into());
            *claims =
                Arc::new(merge(claims, stored.map_or(Ok(&[][..]), |entry| entry.1.items())?)?);
        }
        Ok(Self { is_loaded: true, ..present })
    }
}

/// The stored claims, with the definitions and the places in the source of the present ones.
fn merge(present: &[Claim], stored: &[Plain]) -> Result<Vec<Claim>> {
    let mut claims: Vec<_> = present.iter().filter(|c| !is_simulated(c)).copied().collect();
    let mut twins = present.iter().filter(is_simulated);
    let is_same_script = twins.clone().count() * 3 == stored.len();
    for [entity, id, what] in stored.as_chunks().0 {
        let twin = twins.next().filter(|_| is_same_script);
        let claim = read_claim([entity, id, what])?.filter(|claim| is_simulated(&claim));
        claims.extend(claim.map(|claim| match twin {
            Some(&Claim { at, is_written, .. }) => Claim { at, is_written, ..claim },
            None => claim,
        }));
    }
    Ok(claims)
}
