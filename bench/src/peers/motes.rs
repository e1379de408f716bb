//! Motes, through its public API.

use crate::data::{Component, *};
use crate::game::{self, Fate, Life, for_each_rule, with_bundle};
use crate::peer::{Pass, Peer, Setter, count_event};
use motes::reflect::json;
use motes::script::{Naming, Scripts, Source};
use motes::{
    Cascade, Commands, Entity, On, Prefab, Reflect, Scalar, Spawn, Term, Value, With, World,
    builtin, id, var,
};
use std::any::Any;
use std::ffi::{CStr, CString};

pub struct Motes(World);

#[derive(motes::Component)]
#[motes(traits(Exclusive))]
struct Likes;

/// What scripts and JSON call `Pos` and `Vel`: structs with named members, as Flecs is told they are.
#[derive(motes::Component, Reflect)]
#[motes(path = "Pos")]
struct ScenePos {
    x: f32,
    y: f32,
    z: f32,
}

#[derive(motes::Component, Reflect)]
#[motes(path = "Vel")]
struct SceneVel {
    x: f32,
    y: f32,
    z: f32,
}

/// The workloads' view of those, if `C` is the same component.
fn from_scene<C: Component>(p: Option<&ScenePos>, v: Option<&SceneVel>) -> Option<C> {
    let cast = |value: &dyn Any| value.downcast_ref::<C>().copied();
    let p = p.and_then(|p| cast(&Pos([p.x, p.y, p.z])));
    p.or_else(|| v.and_then(|v| cast(&Vel([v.x, v.y, v.z]))))
}

fn source(text: &CStr) -> Source {
    Source::new("scene", text.to_str().unwrap())
}

impl Motes {
    fn observe<C: Component>(&mut self, event: On) -> Option<()> {
        self.0.observer(event, id::<C>()).run(|_| count_event()).ok().map(drop)
    }
}

impl Peer for Motes {
    type Id = Entity;
    const HAS_SPARSE: bool = true;

    fn new() -> Self {
        let mut world = World::new();
        // As for Flecs, the types that most rows use are registered before the clock starts.
        world.reserve::<(Pos, Vel)>(0).unwrap();
        world.reserve::<(Pos, Global)>(0).unwrap();
        world.reserve::<(Pos, Vel, Data<0>, Data<1>)>(0).unwrap();
        world.component::<Likes>().unwrap();
        world.reserve::<(ScenePos, SceneVel)>(0).unwrap();
        world.import_scripts().unwrap();
        Self(world)
    }
    fn empty_world() -> Option<()> {
        std::hint::black_box(World::new());
        Some(())
    }

    fn spawn2(&mut self, p: Pos, v: Vel) -> Entity {
        self.0.spawn((p, v)).unwrap()
    }
    fn spawn4(&mut self, p: Pos, v: Vel, a: Data<0>, b: Data<1>) -> Entity {
        self.0.spawn((p, v, a, b)).unwrap()
    }
    fn spawn_batch(&mut self, p: &[Pos], v: &[Vel]) {
        self.0.spawn_batch(p.iter().copied().zip(v.iter().copied())).unwrap();
    }
    fn despawn(&mut self, id: Entity) {
        self.0.despawn(id).unwrap();
    }
    fn add<C: Component>(&mut self, ids: &[Entity], value: C) {
        self.0.set_batch(ids.iter().map(|&id| (id, value))).unwrap();
    }
    fn add_singly<C: Component>(&mut self, ids: &[Entity], value: C) {
        ids.iter().for_each(|&entity| self.0.set(entity, value).unwrap());
    }
    fn remove_singly<C: Component>(&mut self, ids: &[Entity]) {
        ids.iter().for_each(|&entity| self.0.remove(entity, id::<C>()).unwrap());
    }
    fn remove<C: Component>(&mut self, ids: &[Entity]) {
        self.0.remove_batch(ids, id::<C>()).unwrap();
    }

    fn get<C: Component>(&mut self, id: Entity) -> Option<C> {
        let own = self.0.fetch::<&C>(id).ok().copied();
        own.or_else(|| from_scene(self.0.get(id), self.0.get(id)))
    }
    fn each<C: Component>(&mut self, mut f: impl FnMut(&C)) {
        self.0.query::<&C>().build().unwrap().rows(&self.0).unwrap().each(&mut f);
        let mut scene = self.0.query::<(Option<&ScenePos>, Option<&SceneVel>)>().build().unwrap();
        scene.rows(&self.0).unwrap().each(|(p, v)| from_scene(p, v).iter().for_each(&mut f));
    }

    fn read(&mut self, ids: Vec<Entity>) -> Pass<Self, u64> {
        let mut query = self.0.query::<&Pos>().build().unwrap();
        Box::new(move |w| {
            let rows = query.rows(&w.0).unwrap();
            ids.iter().map(|&id| peek(rows.get(id).unwrap())).sum()
        })
    }
    fn write(&mut self, ids: Vec<Entity>, value: Pos) -> Pass<Self> {
        let mut query = self.0.query::<&mut Pos>().build().unwrap();
        Box::new(move |w| {
            let mut rows = query.rows_mut(&mut w.0).unwrap();
            ids.iter().for_each(|&id| *rows.get_mut(id).unwrap() = value);
        })
    }
    fn read_singly(&mut self, ids: Vec<Self::Id>) -> Pass<Self, u64> {
        Box::new(move |w| ids.iter().map(|&id| peek(w.0.get(id).unwrap())).sum())
    }
    fn write_singly(&mut self, ids: Vec<Self::Id>, value: Pos) -> Pass<Self> {
        Box::new(move |w| ids.iter().for_each(|&id| *w.0.get_mut::<Pos>(id).unwrap() = value))
    }
    fn iterate(&mut self, Named(kernel, _): Named<impl Kernel>) -> Pass<Self> {
        let mut query = self.0.query::<(&mut Pos, &Vel)>().build().unwrap();
        Box::new(move |w| query.rows_mut(&mut w.0).unwrap().each(|(p, v)| kernel(p, v)))
    }
    fn iterate_with<T: Component>(&mut self) -> Pass<Self> {
        let mut query = self.0.query::<(&mut Pos, &Vel, With<T>)>().build().unwrap();
        Box::new(move |w| query.rows_mut(&mut w.0).unwrap().each(|(p, v, _)| light(p, v)))
    }
    fn iterate_parallel(&mut self, Named(kernel, _): Named<impl Kernel>) -> Pass<Self> {
        let mut query = self.0.query::<(&mut Pos, &Vel)>().build().unwrap();
        Box::new(move |w| {
            query.rows_mut(&mut w.0).unwrap().par_each(|(p, v)| kernel(p, v)).unwrap()
        })
    }

    fn deferred<C: Component>(&mut self, ids: Vec<Entity>, value: C) -> Option<Pass<Self>> {
        Some(Box::new(move |w| {
            w.0.defer(|commands| ids.iter().for_each(|&id| commands.set(id, value))).unwrap();
            let half = ids.iter().step_by(2);
            w.0.defer(|commands| half.for_each(|&entity| commands.remove(entity, id::<C>())))
                .unwrap();
        }))
    }
    fn systems(&mut self, count: usize) -> Option<Pass<Self>> {
        for _ in 0..count {
            self.0.system("").each(|(p, v): (&mut Pos, &Vel)| light(p, v)).unwrap();
        }
        Some(Box::new(|w| _ = w.0.progress(1.0)))
    }
    fn observe_add<C: Component>(&mut self) -> Option<()> {
        self.observe::<C>(On::Add)
    }
    fn observe_set<C: Component>(&mut self) -> Option<()> {
        self.observe::<C>(On::Set)
    }

    fn spawn_node(&mut self, parent: Option<Entity>, local: Pos) -> Option<Entity> {
        let how = Spawn::new().parent(parent.unwrap_or_default());
        self.0.spawn_with(&how, (local, Global::default())).ok()
    }
    fn reparent(&mut self, node: Self::Id, parent: Self::Id) -> Option<()> {
        self.0.add(node, (builtin::CHILD_OF, parent)).ok()
    }
    fn despawn_tree(&mut self, root: Entity) -> Option<()> {
        self.0.despawn(root).ok()
    }
    fn propagate(&mut self, _: Entity) -> Option<Pass<Self>> {
        let mut query =
            self.0.query::<(&Pos, &mut Global, Option<Cascade<&Global>>)>().build().unwrap();
        Some(Box::new(move |w| {
            query.rows_mut(&mut w.0).unwrap().each(|(local, global, parent)| {
                global.0 = add(parent.map_or([0.0; 3], |parent| parent.0), local.0);
            })
        }))
    }
    fn prefab(&mut self) -> Option<Pass<Self>> {
        let base = self.0.spawn((pos(0), vel(0), Prefab)).unwrap();
        for i in 1..9 {
            self.0.spawn_with(&Spawn::new().parent(base), (pos(i), vel(i))).unwrap();
        }
        Some(Box::new(move |w| _ = w.0.spawn_with(&Spawn::new().base(base), ()).unwrap()))
    }

    // Pairs create no tables by default, so both rows use the same relationship.
    fn relate(&mut self, source: Entity, target: Entity, _: bool) -> Option<()> {
        self.0.add(source, (id::<Likes>(), target)).ok()
    }
    fn unrelate(&mut self, source: Entity, target: Entity, _: bool) -> Option<()> {
        self.0.remove(source, (id::<Likes>(), target)).ok()
    }
    fn target(&mut self, source: Entity, _: bool) -> Option<Entity> {
        self.0.target(source, id::<Likes>())
    }
    fn join(&mut self) -> Option<Pass<Self, u64>> {
        let likes = Term::pair(id::<Likes>(), var("target"));
        let is_tagged = Term::new(id::<Tag<0>>()).source(var("target"));
        let mut query = self.0.query::<&Pos>().terms([likes, is_tagged]).build().unwrap();
        Some(Box::new(move |w| {
            let mut sum = 0;
            query.rows(&w.0).unwrap().each(|p| sum += peek(p));
            sum
        }))
    }

    fn load_script(&mut self, text: &CStr) -> Option<()> {
        self.0.run_script(&source(text)).unwrap();
        Some(())
    }
    fn load_managed_script(&mut self, text: &CStr) -> Option<()> {
        let source = Source::new(&format!("scene{}", text.count_bytes()), text.to_str().unwrap());
        let script = self.0.add_script(&source, Naming::Stem).unwrap();
        assert_eq!(self.0.script_error(script), None);
        Some(())
    }
    fn count(&mut self, component: &CStr) -> Option<usize> {
        self.lookup(component).map(|component| self.0.count(component))
    }
    fn set_number(&mut self, entity: &CStr, component: &CStr) -> Option<Setter<Self>> {
        let (entity, component) = (self.lookup(entity)?, self.lookup(component)?);
        let ty = self.0.type_of(component)?.clone();
        Some(Box::new(move |w, number| {
            let mut value = Value::default_of(&ty).unwrap();
            value.as_mut().member_at(0).unwrap().set_scalar(Scalar::Float(number.into())).unwrap();
            w.0.set_value(entity, component, value).unwrap();
        }))
    }
    fn save_json(&mut self) -> Option<CString> {
        CString::new(json::world(&self.0, &Default::default()).unwrap()).ok()
    }
    fn load_json(&mut self, text: &CStr) -> Option<()> {
        json::load_world(&mut self.0, text.to_str().unwrap()).unwrap();
        Some(())
    }
    fn lookup(&mut self, path: &CStr) -> Option<Entity> {
        self.0.lookup(path.to_str().unwrap())
    }

    fn game(&mut self, units: impl Iterator<Item = Life>) -> Option<Pass<Self>> {
        let world = &mut self.0;
        units.for_each(|life| with_bundle!(life, bundle => _ = world.spawn(bundle).unwrap()));
        world.system("").each(|(p, v): (&mut Pos, &Vel)| light(p, v)).unwrap();
        macro_rules! rule {
            ($w:ty, $r:ty $(, $tag:ty)?) => {
                let rule = |(w, r, ..): (&mut $w, &$r, $(With<$tag>)?)| game::blend(&mut w.0, &r.0);
                world.system("").each(rule).unwrap();
            };
        }
        for_each_rule!(rule);
        world.system("").each(|life: &mut Life| game::age(life)).unwrap();
        let tag = |(unit, life): (Entity, &Life), mut commands: Commands| {
            if game::fate(life) == Fate::Tagged {
                commands.add(unit, id::<Tag<0>>());
            }
        };
        let reap = |(unit, life): (Entity, &Life), mut commands: Commands| {
            if game::fate(life) == Fate::Replaced {
                commands.despawn(unit);
                with_bundle!(game::heir(life), bundle => commands.spawn(bundle));
            }
        };
        world.system("").each(tag).and_then(|_| world.system("").each(reap)).unwrap();
        Some(Box::new(|w| _ = w.0.progress(1.0)))
    }
}
