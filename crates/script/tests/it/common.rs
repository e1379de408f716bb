use std::sync::{Arc, Mutex};

use motes_core::{Entity, Id, On, World, builtin, id};
use motes_script::{Naming, Script, Scripts, Source};

/// What most tests build on. Nothing of it shows in a [`describe`]d world.
const PRELUDE: &str = "
    struct Size(w: f32, h: f32)
    struct Num(n: i32)
    struct Link(to: entity)
    enum Gear(Astern: -1, Stop, Ahead)
    bitmask Lights(Port, Starboard, Mast)
    struct Docked; struct Tows; struct dial
";

pub(crate) fn world() -> World {
    let mut world = World::new();
    world.set_error_handler(|error| panic!("nothing should be reported, but: {error}"));
    world.run_script(&Source::new("prelude", PRELUDE)).unwrap();
    world
}

/// Collects the first line of each error that the world reports.
pub(crate) fn reports(world: &mut World) -> Arc<Mutex<Vec<String>>> {
    let reports = Arc::new(Mutex::new(Vec::new()));
    let sink = reports.clone();
    world.set_error_handler(move |error| sink.lock().unwrap().push(headline(&error)));
    reports
}

pub(crate) fn headline(error: &impl ToString) -> String {
    error.to_string().lines().next().unwrap_or_default().to_owned()
}

fn label(world: &World, entity: Entity) -> String {
    let lineage = std::iter::successors(Some(entity), |&entity| world.parent(entity));
    let mut names: Vec<_> = lineage.map(|entity| world.name(entity).unwrap_or("_")).collect();
    names.reverse();
    names.join(".").replace("flecs.core.", "").replace("flecs.meta.", "")
}

fn describe_id(world: &World, entity: Entity, id: Id) -> String {
    let flag = if id.is_auto_override() { "auto_override|" } else { "" };
    let name = match id.target() {
        Some(target) => format!("({}, {})", label(world, id.first()), label(world, target)),
        None => label(world, id.first()),
    };
    match world.get_value(entity, id).and_then(|value| motes_reflect::expression(world, value).ok())
    {
        Some(value) if !id.is_auto_override() => format!("{name}: {value}"),
        _ => format!("{flag}{name}"),
    }
}

/// The simulated entities, sorted, as `path [ids]`.
pub(crate) fn describe(world: &World) -> String {
    let hidden = [builtin::CHILD_OF, world.find_id(id::<Script>()).first()];
    let entities = world.entities().filter(|entity| !entity.is_local()).map(|entity| {
        let ids = world.ids(entity).into_iter().filter(|id| !hidden.contains(&id.first()));
        let mut ids: Vec<_> = ids.map(|id| describe_id(world, entity, id)).collect();
        ids.sort();
        let ids = if ids.is_empty() { String::new() } else { format!(" [{}]", ids.join("; ")) };
        label(world, entity) + &ids
    });
    let mut lines: Vec<_> = entities.collect();
    lines.sort();
    lines.join(", ")
}

/// Runs a script once, and compares the world, or the first line of the error.
#[track_caller]
pub(crate) fn check(code: &str, expected: &str) {
    let mut world = world();
    let outcome = world.run_script(&Source::new("f", code));
    assert_eq!(outcome.map_or_else(|error| headline(&error), |()| describe(&world)), expected);
}

/// A value as `type text`, or the error.
pub(crate) fn eval(world: &mut World, text: &str) -> String {
    match world.evaluate(Entity::NULL, text) {
        Ok(value) => {
            format!("{} {}", value.ty(), motes_reflect::expression(world, value.as_ref()).unwrap())
        }
        Err(error) => headline(&error),
    }
}

/// A world with a managed script, and an input `dial[Num]` that starts at 1.
pub(crate) struct Scene {
    pub(crate) world: World,
    pub(crate) script: Entity,
}

impl Scene {
    #[track_caller]
    pub(crate) fn new(code: &str) -> Self {
        let scene = Self::in_world(world(), code);
        assert_eq!(scene.world.script_error(scene.script), None);
        scene
    }

    pub(crate) fn in_world(mut world: World, code: &str) -> Self {
        world.run_script(&Source::new("inputs", "dial { Num: {1} }")).unwrap();
        let script = world.add_script(&Source::new("scene", code), Naming::Stem).unwrap();
        Self { world, script }
    }

    #[track_caller]
    pub(crate) fn entity(&self, path: &str) -> Entity {
        self.world.lookup(path).unwrap_or_else(|| panic!("there is no {path}"))
    }

    /// Changes the world from outside the managed script.
    #[track_caller]
    pub(crate) fn change(&mut self, code: &str) -> &mut Self {
        self.world.run_script(&Source::new("change", code)).unwrap();
        self
    }

    #[track_caller]
    pub(crate) fn turn(&mut self, n: i32) -> &mut Self {
        self.change(&format!("dial {{ Num: {{{n}}} }}"))
    }

    #[track_caller]
    pub(crate) fn update(&mut self, code: &str) -> &mut Self {
        self.world.update_script(self.script, code).unwrap();
        self
    }

    #[track_caller]
    pub(crate) fn shows(&mut self, expected: &str) -> &mut Self {
        assert_eq!(describe(&self.world), expected);
        self
    }

    pub(crate) fn error(&self) -> Option<String> {
        self.world.script_error(self.script).map(|error| headline(&error))
    }

    /// Logs the entity of each event on a component.
    pub(crate) fn log(&mut self, event: On, component: &str) -> impl Fn() -> String + use<> {
        let (log, component) = (Arc::new(Mutex::new(Vec::new())), self.entity(component));
        let sink = log.clone();
        let observer = self.world.observer(event, component);
        observer.run(move |event| sink.lock().unwrap().push(label(event, event.entity()))).unwrap();
        move || std::mem::take(&mut *log.lock().unwrap()).join(" ")
    }
}
