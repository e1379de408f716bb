//! Pipelines: queries that choose among the systems.

use super::schedule::ByEntity;
use crate::builtin::{BUILTIN_PIPELINE, DISABLED, PIPELINE_TAG, SYSTEM};
use crate::query::{Description, QueryState};
use crate::{Entity, Result, Term, World};

#[derive(Default)]
pub(super) struct Pipelines {
    queries: ByEntity<QueryState>,
    /// None for the built-in one.
    active: Option<Entity>,
}

impl Pipelines {
    pub(super) fn forget(&mut self, entity: Entity) {
        self.queries.remove(&entity);
        self.active.take_if(|active| *active == entity);
    }
}

impl World {
    /// Makes a pipeline of the systems whose entities match these terms. They keep their order. Each
    /// system has the pair `(DependsOn, phase)`, and can be given any tag.
    pub fn add_pipeline(
        &mut self,
        path: &str,
        terms: impl IntoIterator<Item = Term>,
    ) -> Result<Entity> {
        let mut description = Description::default();
        // A system may be switched on in the middle of a frame.
        let switched_off_too = Term::new(DISABLED).optional();
        description
            .add_terms([Term::new(SYSTEM)].into_iter().chain(terms).chain([switched_off_too]));
        let query = QueryState::new(self, description)?;
        let pipeline = self.define_member(path, PIPELINE_TAG, false)?;
        self.schedule.pipelines.queries.insert(pipeline, query);
        Ok(pipeline)
    }

    /// The pipeline that [`World::progress`] runs. At first, and after that one is deleted, it is
    /// [`BUILTIN_PIPELINE`], which has all systems.
    pub fn pipeline(&self) -> Entity {
        self.schedule.pipelines.active.unwrap_or(BUILTIN_PIPELINE)
    }

    /// Chooses the pipeline that [`World::progress`] runs.
    pub fn set_pipeline(&mut self, pipeline: Entity) -> Result<()> {
        self.pick(pipeline)?;
        self.schedule.pipelines.active = Some(pipeline);
        Ok(())
    }

    /// The systems of a pipeline in running order, disabled ones too. Those made during a frame come
    /// last until it ends.
    pub fn systems_of(&mut self, pipeline: Entity) -> Result<Vec<Entity>> {
        let picked = self.pick(pipeline)?;
        let systems = self.schedule.systems.iter().enumerate().filter(|(at, system)| {
            let has_place = !system.entity.is_null() && self.is_alive(system.about.phase);
            has_place && picked.as_ref().is_none_or(|picked| picked[*at])
        });
        Ok(systems.map(|(_, system)| system.entity).collect())
    }

    /// Sorts the systems, and says for each whether the pipeline has it; none if it has all.
    #[inline]
    pub(super) fn pick(&mut self, pipeline: Entity) -> Result<Option<Vec<bool>>> {
        self.schedule.sort();
        if pipeline == BUILTIN_PIPELINE {
            return Ok(None);
        }
        self.check_alive(pipeline)?;
        let query = self.schedule.pipelines.queries.remove(&pipeline);
        let mut query = query.ok_or_else(|| self.is_not(pipeline, "a pipeline"))?;
        let picked = query.refresh(self).map(|()| {
            query.start(&self.store);
            let systems = self.schedule.systems.iter();
            systems.map(|system| query.find(&self.store, system.entity).is_some()).collect()
        });
        self.schedule.pipelines.queries.insert(pipeline, query);
        picked.map(Some)
    }
}
