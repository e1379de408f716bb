//! The contents of a world, or of one of its snapshots.

use super::pack::{Memory, Packer};
use super::schema::Describer;
use super::{Column, Contents, Copies, Group, Packed, Pool, Subject};
use crate::builtin::DISABLED;
use crate::storage::{Allocator, Scene, SideView, TableView};
use crate::{Entity, Error, ErrorKind, Id, Result, Snapshot, Type, ValueRef, World};

impl World {
    /// The simulation as data. Fails, naming the type, if it holds a value that can't be stored.
    #[doc(hidden)]
    pub fn contents(&self) -> Result<Contents> {
        if !self.persisted.is_redefining {
            self.check_at_rest("taken")?;
        }
        let (mut states, mut memory) = (Copies::default(), Memory::default());
        states.capture(self)?;
        let mut exporter = Exporter::new(self, &mut memory);
        self.for_each_singleton(&mut Vec::new(), |entity, id| {
            exporter.singleton(entity, id, self.get_value(entity, id))
        })?;
        exporter.switches(self.switched_off());
        exporter.finish(Scene { store: &self.store, image: None }, &self.allocators[0], &states)
    }

    /// The same for a snapshot, which must be one that could be restored.
    #[doc(hidden)]
    pub fn contents_of(&self, snapshot: &Snapshot) -> Result<Contents> {
        self.check_current(snapshot)?;
        let mut memory = Memory::default();
        let mut exporter = Exporter::new(self, &mut memory);
        for (entity, id, value) in &snapshot.singletons {
            exporter.singleton(*entity, *id, value.as_ref().map(crate::Value::as_ref))?;
        }
        exporter.switches(snapshot.switched_off.iter().copied());
        let scene = Scene { store: &self.store, image: Some(&snapshot.image) };
        exporter.finish(scene, &snapshot.allocator, &snapshot.states)
    }
}

struct Exporter<'a> {
    packer: Packer<'a>,
    groups: Vec<Group>,
    /// The type of each column. Until the end, a column's form is a place in here.
    types: Vec<Type>,
    row: Vec<u8>,
}

impl<'a> Exporter<'a> {
    fn new(world: &'a World, memory: &'a mut Memory) -> Self {
        let packer = Packer { world, memory, is_for_digest: false, met_local: false };
        Self { packer, groups: Vec::new(), types: Vec::new(), row: Vec::new() }
    }

    fn add(&mut self, subject: Subject, entities: Vec<Entity>, columns: Vec<Column>) {
        if !entities.is_empty() {
            self.groups.push(Group { subject, entities, columns });
        }
    }

    fn column(&mut self, id: Id, ty: &Type, rows: Packed) -> Column {
        self.types.push(ty.clone());
        Column { id, form: self.types.len() as u32 - 1, rows }
    }

    fn push(&mut self, value: ValueRef<'_>, rows: &mut Packed) -> Result<()> {
        self.row.clear();
        self.packer.value(value, &mut self.row, 0)?;
        rows.push(&self.row);
        Ok(())
    }

    fn table(&mut self, table: &TableView<'_>) -> Result<()> {
        let mut ids: Vec<_> =
            table.ids.iter().map(|&id| self.packer.held(id)).collect::<Result<_>>()?;
        let mut columns = Vec::new();
        for (id, cells) in (0..table.width).map(|at| table.column(at)) {
            let mut rows = Packed::default();
            if let Some(flat) = self.packer.flat(cells.ty()) {
                let mut bytes = Vec::with_capacity(cells.len() * flat.width());
                cells.chunks(1024).for_each(|cells| self.packer.cells(&flat, cells, &mut bytes));
                rows = Packed::uniform(bytes, flat.width());
            } else {
                cells.iter().try_for_each(|value| self.push(value, &mut rows))?;
            }
            let id = self.packer.held(id)?;
            columns.push(self.column(id, cells.ty(), rows));
        }
        ids.sort_unstable();
        columns.sort_unstable_by_key(|column| column.id);
        self.add(Subject::Table(ids), table.entities.to_vec(), columns);
        Ok(())
    }

    fn holders<'v>(
        &mut self,
        subject: fn(Id) -> Subject,
        id: Id,
        holders: impl Iterator<Item = (Entity, Option<ValueRef<'v>>)>,
    ) -> Result<()> {
        let (mut entities, mut rows, mut ty) = (Vec::new(), Packed::default(), None);
        for (entity, value) in holders {
            entities.push(self.packer.handle(entity));
            if let Some(value) = value {
                ty = Some(value.ty());
                self.push(value, &mut rows)?;
            }
        }
        if !entities.is_empty() {
            let id = self.packer.held(id)?;
            let columns = ty.map(|ty| self.column(id, ty, rows)).into_iter().collect();
            self.add(subject(id), entities, columns);
        }
        Ok(())
    }

    fn side(&mut self, side: &SideView<'_>) -> Result<()> {
        let by = side.id.first();
        self.holders(Subject::Holders, side.id, side.holders())?;
        for target in side.targets() {
            self.holders(Subject::Holders, Id::pair(by, target), side.sources(target))?;
        }
        for (source, targets) in side.forks() {
            let targets = targets.map(|target| self.packer.handle(target)).collect();
            let by = self.packer.handle(by);
            self.add(Subject::Targets(by, source), targets, Vec::new());
        }
        let off = side
            .switched_off()
            .map(|(entity, target)| (target.map_or(side.id, |it| Id::pair(by, it)), entity));
        let mut off: Vec<_> = off.collect();
        off.sort_unstable_by_key(|&(id, entity)| (id, entity.index()));
        for same in off.chunk_by(|a, b| a.0 == b.0) {
            self.holders(Subject::Off, same[0].0, same.iter().map(|it| (it.1, None)))?;
        }
        Ok(())
    }

    fn singleton(&mut self, entity: Entity, id: Id, value: Option<ValueRef<'_>>) -> Result<()> {
        self.holders(Subject::Definitions, id, std::iter::once((entity, value)))
    }

    fn switches(&mut self, off: impl Iterator<Item = Entity>) {
        let mut off: Vec<_> =
            off.map(|entity| self.packer.handle(entity)).filter(|it| !it.is_null()).collect();
        off.sort_unstable();
        if !off.is_empty() {
            let id = Id::of(self.packer.handle(DISABLED));
            self.add(Subject::Definitions(id), off, Vec::new());
        }
    }

    fn finish(
        mut self,
        scene: Scene<'_>,
        allocator: &Allocator,
        states: &Copies,
    ) -> Result<Contents> {
        let (world, mut contents) = (self.packer.world, Contents::default());
        scene.tables(|table| self.table(&table))?;
        scene.sides(|side| self.side(&side))?;
        for subject in [Subject::Names, Subject::Aliases] {
            let (mut entities, mut rows) = (Vec::new(), Packed::default());
            scene.names(subject == Subject::Aliases).for_each(|(entity, name)| {
                entities.push(entity);
                rows.push(name.as_bytes());
            });
            self.add(subject, entities, vec![Column { id: Id::NULL, form: 0, rows }]);
        }
        for (at, (indices, free, unused)) in (0..).zip(allocator.pools()) {
            contents.pools.push(Pool { indices, unused: unused.collect() });
            self.add(Subject::Free(at), free.to_vec(), Vec::new());
        }
        for state in states.iter(world) {
            let mut plain = state.write(world)?;
            plain.map_entities(&mut |entity| self.packer.handle(entity));
            if !plain.is_null() {
                contents.states.insert(state.name().to_owned(), (state.version(), plain));
            }
        }

        self.groups.sort_unstable_by(|a, b| a.subject.cmp(&b.subject));
        let mut describer = Describer::default();
        for column in self
            .groups
            .iter_mut()
            .flat_map(|group| &mut group.columns)
            .filter(|it| it.id != Id::NULL)
        {
            let ty = &self.types[column.form as usize];
            column.form = describer.describe(world, ty)?;
            if !ty.has_clone() || (ty.is_reflected() && !ty.has_default()) {
                let message = format!(
                    "{ty} can't be saved: it could not be loaded without a default and a clone"
                );
                return Err(Error::new(ErrorKind::Type, message));
            }
        }
        let named = self.packer.memory.handles.iter().filter(|(_, handle)| !handle.is_null());
        contents.definitions =
            named.map(|(&entity, &handle)| (handle, world.saved_path(entity))).collect();
        Ok(Contents { schema: describer.schema, groups: self.groups, ..contents })
    }
}
