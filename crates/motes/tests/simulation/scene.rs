//! A managed script that follows the world and is edited, and the scene that it must show.

use crate::episode::Episode;
use crate::random::compare::sorted;
use crate::random::model::Item;
use crate::random::schema::{LOAD, Mass};
use motes::prelude::*;
use motes::script::{Naming, Source};

/// The script's input.
#[derive(Component, Reflect, Clone, Copy)]
pub(crate) struct Dial {
    pub(crate) count: i32,
    watched: Entity,
}

#[derive(Component, Reflect, Clone, Copy)]
struct Level(i32);

/// What differs between versions of the script.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Edition {
    factor: i32,
    buoys: i32,
    has_wide_notes: bool,
}

impl Edition {
    pub(crate) fn code(self) -> String {
        let members = if self.has_wide_notes { "wide: f64, text: string" } else { "text: string" };
        let Self { factor, buoys, .. } = self;
        format!("struct Note({members}); const factor = {factor}; const buoys = {buoys}\n{BODY}")
    }

    /// The path of each entity below `scene`, with its level.
    fn scene(self, count: i32, is_lit: bool) -> Vec<(String, Option<i32>)> {
        let mut all = Vec::new();
        let mut add = |path: &str, level| all.push((format!("scene.{path}"), level));
        for crane in ["Crane"].into_iter().chain((count > 1).then_some("crane")) {
            add(crane, Some(self.factor));
            add(&format!("{crane}.hook"), None);
        }
        add("pier", Some(count * self.factor));
        (0..count).for_each(|i| add(&format!("pier.post_{i}"), Some(i)));
        (0..self.buoys).for_each(|i| add(&format!("buoy_{i}"), Some(i + count)));
        is_lit.then(|| add("lamp", None));
        sorted(all)
    }
}

const BODY: &str = r#"
template Pier {
  prop posts: i32 = 0
  Level: {posts * factor}
  for i in 0..posts { "post_{i}" { Level: {i} } }
}
scene {
  const count = $[Dial].count
  prefab Crane { Level: {factor}; hook {} }
  Pier pier(posts: count)
  if count > 1 { crane : Crane {} }
  for i in 0..buoys { "buoy_{i}" { Level: {i + count}; Note: {text: "at {count}"} } }
  if $[Dial].watched?[Load] { lamp {} }
}"#;

pub(crate) struct Scene {
    pub(crate) script: Entity,
    pub(crate) edition: Edition,
}

impl Scene {
    /// With `follows_mass`, the input also changes in the middle of other operations.
    pub(crate) fn add(world: &mut World, follows_mass: bool) -> Self {
        world.component::<Level>().unwrap();
        let watched = world.component::<Dial>().unwrap();
        world.set_singleton(Dial { count: 0, watched }).unwrap();
        if follows_mass {
            let turn = |event: &mut motes::Event<'_>| {
                let count = event.value::<Mass>().unwrap().0 % 16;
                let dial = Dial { count, ..*event.singleton().unwrap() };
                (count < 4).then(|| event.commands().set_singleton(dial));
            };
            world.observer(On::Set, id::<Mass>()).run(turn).unwrap();
        }
        let source = Source::new("harbour", Edition::default().code());
        let script = world.add_script(&source, Naming::Stem).unwrap();
        assert_eq!(world.script_error(script), None);
        Self { script, edition: Edition::default() }
    }
}

impl Episode {
    pub(crate) fn change_input(&mut self) -> bool {
        let (world, script) = (&mut self.run.world, &mut self.run.script);
        let Some(mut dial) = world.singleton::<Dial>().copied() else { return false };
        dial.count = self.random.below(4) as i32;
        if !script.model.things.is_empty() && self.random.one_in(2) {
            let key = script.chooser().key();
            dial.watched = script.handles.of(key);
        }
        script.note(format!("the dial shows {} and {}", dial.count, dial.watched));
        world.set_singleton(dial).unwrap();
        true
    }

    pub(crate) fn reload(&mut self) -> bool {
        let Some(scene) = &self.scene else { return false };
        let [factor, buoys] = [3, 3].map(|end| self.random.below(end) as i32);
        let edition = Edition { factor, buoys, has_wide_notes: self.random.one_in(2) };
        if self.random.one_in(3) {
            // These fail to parse, to check and to run. The last good scene must stay.
            let flaws = ["}", "scene { Levle: {1} }", "scene { Level: {1 % ($[Dial].count * 0)} }"];
            let flaw = self.random.pick(&flaws);
            self.run.script.note(format!("update to {edition:?} and {flaw}"));
            let code = format!("{}\n{flaw}", edition.code());
            self.run.world.update_script(scene.script, &code).unwrap_err();
            self.past.doubt_snapshots();
        } else {
            self.update_scene(edition);
        }
        true
    }

    pub(crate) fn update_scene(&mut self, edition: Edition) {
        let (scene, world) = (self.scene.as_mut().unwrap(), &mut self.run.world);
        self.run.script.note(format!("update to {edition:?}"));
        let pier = world.lookup("scene.pier");
        world.update_script(scene.script, &edition.code()).unwrap();
        assert!(pier.is_none() || world.lookup("scene.pier") == pier, "it has a new handle");
        scene.edition = edition;
        self.past.doubt_snapshots();
    }

    /// Also tells the run which entities are the script's.
    pub(crate) fn check_scene(&mut self) {
        let (Some(scene), world) = (&self.scene, &self.run.world) else { return };
        let (root, script) = (world.lookup("scene").unwrap(), &self.run.script);
        let dial = world.singleton::<Dial>().unwrap();
        let watched = script.handles.0.iter().find(|it| *it.1 == dial.watched);
        let is_lit = watched.is_some_and(|it| script.model.owned(*it.0, Item::of(LOAD)).is_some());
        self.run.outsiders = world.descendants(root, builtin::CHILD_OF).collect();
        let describe = |&it: &Entity| (world.path(it), world.get::<Level>(it).map(|level| level.0));
        let (shown, error) =
            (self.run.outsiders.iter().map(describe), world.script_error(scene.script));
        assert_eq!(sorted(shown), scene.edition.scene(dial.count, is_lit), "{error:?}");
        self.run.outsiders.push(root);
    }
}
