//! The shell, driven through its API.

mod commands;
mod completion;
mod console;
mod custom;
mod editing;
mod input;
mod limits;
mod queries;
mod resources;
mod safety;
mod sessions;

use motes_core::{Entity, World};
use motes_script::{Naming, Scripts, Source};
use motes_shell::{SessionOptions, Sessions};
use serde_json::Value;

const HARBOUR: &str = r#"
struct Spot(x: f32, y: f32)
struct Crew(hands: i32, motto: string)
Moored {}
Tows {}
prefab Boat { Crew: {2, "Heave"} }
harbour {
  Spot: {100, 100}
  tug : Boat {
    Spot: {1, 2}
    Moored
    mast { lamp {} }
  }
  lighter { Spot: {3, 4} }
}
roads { beacon {} }
"#;

struct Console {
    world: World,
    session: Entity,
}

impl Console {
    fn new() -> Self {
        Self::on(HARBOUR)
    }

    fn on(code: &str) -> Self {
        let mut world = World::new();
        let script = world.add_script(&Source::file("scene.flecs", code), Naming::Stem).unwrap();
        assert_eq!(world.script_error(script), None);
        let session = world.open_session(&SessionOptions::default()).unwrap();
        Self { world, session }
    }

    /// What the line's last command returns; `null` for nothing.
    #[track_caller]
    fn run(&mut self, line: &str) -> Value {
        let reply = self.world.run_line(self.session, line);
        assert!(reply.errors.is_empty(), "{line}: {:?}", reply.errors);
        let last = reply.results.last().unwrap().as_ref();
        last.map_or(Value::Null, |output| serde_json::from_str(output.json()).unwrap())
    }

    /// Checks that a line fails with this text in its message, and changes nothing.
    #[track_caller]
    fn refuses(&mut self, line: &str, mention: &str) {
        let before = self.state();
        let errors = self.world.run_line(self.session, line).errors;
        assert!(errors.iter().any(|error| error.contains(mention)), "{line}: {errors:?}");
        assert_eq!(self.state(), before, "{line}");
    }

    fn state(&self) -> String {
        motes_reflect::json::world(&self.world, &Default::default()).unwrap()
    }
}

/// A quick generator that repeats for a seed.
struct Random(u64);

impl Random {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        choices[(self.0 >> 33) as usize % choices.len()]
    }
}
