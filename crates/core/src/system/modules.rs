//! Modules: importing, disabling and unloading them.

use crate::builtin::{self, MODULE, WILDCARD};
use crate::storage::{TableFlags, Traits};
use crate::{Entity, Error, ErrorKind, Id, Result, Spawn, World};
use std::any::TypeId;
use std::cell::Cell;

/// A part of a game that is set up, switched off and unloaded as one. The value is its settings.
///
/// ```
/// # use motes_core::{Component, Entity, Module, Result, World};
/// #[derive(Component)]
/// struct Height(f32);
///
/// struct Falling {
///     speed: f32,
/// }
///
/// impl Module for Falling {
///     const PATH: &str = "falling";
///
///     fn import(self, world: &mut World, module: Entity) -> Result<()> {
///         world.component_in::<Height>(module)?;
///         world.system("Fall").each(move |height: &mut Height| height.0 -= self.speed)?;
///         Ok(())
///     }
/// }
///
/// let mut world = World::new();
/// world.import(Falling { speed: 2.0 })?;
/// assert!(world.lookup("falling.Height").is_some() && world.lookup("falling.Fall").is_some());
/// # Ok::<(), motes_core::Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a module",
    note = "write `impl Module for {Self}`, with its `PATH` and its function `import`"
)]
pub trait Module: Sized + 'static {
    /// The path of its entity, from the root.
    const PATH: &'static str;

    /// Sets the module up. The systems, observers, phases, timers and pipelines that it makes become
    /// children of `module`, unless their paths start with `flecs.`.
    fn import(self, world: &mut World, module: Entity) -> Result<()>;
}

struct Loaded {
    entity: Entity,
    rust: Option<TypeId>,
    needs: Vec<Entity>,
}

#[derive(Default)]
pub(super) struct Modules {
    loaded: Vec<Loaded>,
    /// The imports under way, innermost last. The null entity stands for no module.
    importing: Vec<Entity>,
    /// The Rust types that are about to go with their module.
    releasing: Vec<Entity>,
}

impl Modules {
    pub(super) fn entities(&self) -> impl Iterator<Item = Entity> {
        self.loaded.iter().map(|module| module.entity)
    }

    pub(super) fn forget(&mut self, entity: Entity) {
        self.loaded.retain(|module| module.entity != entity);
    }

    /// It is most often the last.
    fn find(&mut self, entity: Entity) -> Option<&mut Loaded> {
        self.loaded.iter_mut().rfind(|module| module.entity == entity)
    }
}

impl World {
    /// Imports a module, unless that was done before: the first settings win. A module that imports
    /// another needs it from then on.
    ///
    /// Fails if the modules import each other, if another has the path, or with the module's own
    /// error. What it had made by then is deleted.
    pub fn import<M: Module>(&mut self, settings: M) -> Result<Entity> {
        self.import_as(M::PATH, Some(TypeId::of::<M>()), |world, it| settings.import(world, it))
    }

    /// The same, for a module that has no Rust type.
    pub fn import_with(
        &mut self,
        path: &str,
        import: impl FnOnce(&mut World, Entity) -> Result<()>,
    ) -> Result<Entity> {
        self.import_as(path, None, import)
    }

    fn import_as(
        &mut self,
        path: &str,
        rust: Option<TypeId>,
        import: impl FnOnce(&mut World, Entity) -> Result<()>,
    ) -> Result<Entity> {
        let existing = self.lookup_from(Entity::NULL, path);
        let module = match existing.filter(|&it| self.schedule.modules.find(it).is_some()) {
            Some(module) => self.check_import_again(module, rust).map(|()| module)?,
            None => {
                let module = self.begin_import(path, existing, rust)?;
                let before: Vec<_> = self.children(module).collect();
                let (serial, is_done) = (self.serial, Cell::new(false));
                let imported = self.enclose(
                    |world| {
                        let imported = world.within(module, |world| {
                            world.immediately(|world| import(world, module))
                        });
                        is_done.set(imported.is_ok());
                        imported.and(world.check_same(serial))
                    },
                    |world| {
                        if !is_done.get() {
                            world.undo_import(module, existing.is_none(), &before);
                        }
                    },
                );
                let named = |e: Error| Error::new(e.kind(), format!("module `{path}`: {e}"));
                imported.map_err(named)?;
                module
            }
        };
        let modules = &mut self.schedule.modules;
        let importer = modules.importing.last().copied().and_then(|it| modules.find(it));
        importer.into_iter().for_each(|it| it.needs.push(module));
        Ok(module)
    }

    fn check_import_again(&mut self, module: Entity, rust: Option<TypeId>) -> Result<()> {
        if self.schedule.modules.find(module).is_some_and(|known| known.rust != rust) {
            let message = format!("another module has the path `{}`", self.path(module));
            return Err(Error::new(ErrorKind::NameTaken, message));
        }
        let importing = &self.schedule.modules.importing;
        let Some(start) = importing.iter().position(|&it| it == module) else { return Ok(()) };
        let cycle = importing[start..].iter().chain([&module]).filter(|it| !it.is_null());
        let cycle = cycle.map(|&it| self.path(it)).collect::<Vec<_>>().join(" imports ");
        Err(Error::new(ErrorKind::Cycle, format!("the modules form a cycle: {cycle}")))
    }

    fn begin_import(
        &mut self,
        path: &str,
        existing: Option<Entity>,
        rust: Option<TypeId>,
    ) -> Result<Entity> {
        if existing.is_some_and(|it| !self.is_definition(it) || builtin::is_builtin(it)) {
            let message = format!("a module can't have the path `{path}`");
            return Err(Error::new(ErrorKind::NameTaken, message));
        }
        let entity = self.ensure_path(Entity::NULL, path, &Spawn::new().definition())?;
        self.add(entity, MODULE)?;
        self.schedule.members.insert(entity);
        self.schedule.modules.loaded.push(Loaded { entity, rust, needs: Vec::new() });
        Ok(entity)
    }

    fn undo_import(&mut self, module: Entity, is_new: bool, before: &[Entity]) {
        self.schedule.modules.forget(module);
        let roots = match is_new {
            true => vec![module],
            false => self.children(module).filter(|child| !before.contains(child)).collect(),
        };
        self.delete_definitions(&roots).unwrap_or_else(|error| self.report(error));
    }

    /// Runs a function as if no module were being imported, so that what it makes belongs to none.
    pub fn outside_modules<T>(&mut self, run: impl FnOnce(&mut World) -> T) -> T {
        self.within(Entity::NULL, run)
    }

    fn within<T>(&mut self, module: Entity, run: impl FnOnce(&mut World) -> T) -> T {
        self.schedule.modules.importing.push(module);
        self.enclose(run, |world| _ = world.schedule.modules.importing.pop())
    }

    /// Where the path of a new definition starts.
    pub(crate) fn scope_of(&self, path: &str) -> Entity {
        let module = self.schedule.modules.importing.last().filter(|_| !path.starts_with("flecs."));
        module.copied().unwrap_or_default()
    }

    /// Removes a module's components from all entities, with events, and then deletes it with all that
    /// is below it. It can be imported again.
    ///
    /// Fails while it is being imported, or while a module that stays has imported it.
    pub fn unload(&mut self, module: Entity) -> Result<()> {
        self.check_alive(module)?;
        if !self.owns(module, MODULE) {
            return Err(self.is_not(module, "a module"));
        }
        let goes =
            |it| it == module || self.ancestors(it, builtin::CHILD_OF).any(|up| up == module);
        let modules = &self.schedule.modules;
        let mut staying = modules.loaded.iter().filter(|it| !goes(it.entity));
        let why = if modules.importing.iter().any(|&it| goes(it)) {
            "it is being imported".to_owned()
        } else if let Some(user) = staying.find(|it| it.needs.iter().any(|&needed| goes(needed))) {
            format!("{} needs it", self.path(user.entity))
        } else {
            return self.immediately(|world| world.delete_definitions(&[module]));
        };
        let message = format!("{} can't be unloaded while {why}", self.path(module));
        Err(Error::new(ErrorKind::Forbidden, message))
    }

    /// Deletes subtrees, with the Rust types in them and all their values.
    fn delete_definitions(&mut self, roots: &[Entity]) -> Result<()> {
        let below = roots.iter().flat_map(|&root| self.descendants(root, builtin::CHILD_OF));
        let all: Vec<_> = roots.iter().copied().chain(below).collect();
        let is_type = |&entity: &Entity| self.declared_type(entity).is_some();
        let (types, others): (Vec<_>, Vec<_>) = all.into_iter().partition(is_type);
        let is_part_of_type = |it| self.parent(it).is_some_and(|parent| types.contains(&parent));
        let (parts, others): (Vec<_>, Vec<_>) =
            others.into_iter().partition(|&it| is_part_of_type(it));
        others.into_iter().try_for_each(|it| self.check_not_permanent(it, "deleted"))?;
        if let Some(&builtin) = types.iter().find(|&&it| builtin::is_builtin(it)) {
            self.check_not_permanent(builtin, "deleted")?;
        }
        // The module's own observers still hear of this.
        for &ty in &types {
            self.remove_all(ty)?;
            self.remove_all(Id::pair(ty, WILDCARD))?;
        }
        let outer = self.schedule.modules.releasing.len();
        self.schedule.modules.releasing.extend(types.into_iter().chain(parts));
        let end = |world: &mut Self| world.schedule.modules.releasing.truncate(outer);
        self.enclose(|world| world.despawn_batch(roots), end)
    }

    /// Whether an entity can be neither deleted nor moved.
    pub(crate) fn is_permanent(&self, entity: Entity) -> bool {
        let is_marked = self.store.traits_of(entity).contains(Traits::PERMANENT);
        builtin::is_builtin(entity)
            || (is_marked && !self.schedule.modules.releasing.contains(&entity))
    }

    /// Whether a system or observer is enabled, and so is each module above it.
    #[inline]
    pub(crate) fn is_active(&self, entity: Entity) -> bool {
        self.is_enabled(entity)
            && !(self.store.has_disabled() && self.is_in_disabled_module(entity))
    }

    fn is_in_disabled_module(&self, entity: Entity) -> bool {
        let Some(modules) = self.store.info_of(MODULE) else { return false };
        let mut tables = self.store.info(modules).tables().iter().map(|&it| self.store.table(it));
        let is_off = |above| !self.is_enabled(above) && self.owns(above, MODULE);
        tables.any(|table| table.is(TableFlags::DISABLED) && !table.entities().is_empty())
            && self.ancestors(entity, builtin::CHILD_OF).any(is_off)
    }
}
