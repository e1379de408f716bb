//! Whatever edits and changes of input a script has been through, the world is that of a fresh run.

use std::collections::HashMap;

use motes_core::{Entity, World};
use motes_script::{Scripts, Source};

use crate::common::{Scene, describe, world};

struct Random(u64);

impl Random {
    fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % limit
    }

    fn pick<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        choices[self.below(choices.len())]
    }

    fn number(&mut self) -> &'static str {
        self.pick(&["0", "1", "2", "n", "odd", "dial[Num].n", "twice(n) % 3", "dial?[Docked]"])
    }

    /// The statements of an entity's block. `extras` are those that not every place allows.
    fn block(&mut self, depth: usize, extras: &[&str]) -> String {
        let statements = (0..self.below(4)).map(|_| self.statement(depth, extras));
        format!("{{ {} }}", statements.collect::<Vec<_>>().join("; "))
    }

    fn statement(&mut self, depth: usize, extras: &[&str]) -> String {
        let (name, number) = (self.pick(&["a", "b", "c", "_"]), self.number());
        match self.below(if depth == 0 { 4 } else { 12 }) {
            0 => self.pick(&["Docked", "(Tows, dial)", "(Gear, Stop)"]).to_owned(),
            1 => format!("Num: {{{number}}}"),
            2 => format!("Size: {{{number}, 1}}; Size = {{h: {}}}", self.number()),
            3 if extras.is_empty() => format!("\"x{{{number}}}\" {{}}"),
            3 => self.pick(extras).replace("NUMBER", number),
            4..=6 => format!("{name} {}", self.block(depth - 1, extras)),
            7 => format!("if {number} {}", self.block(depth - 1, extras)),
            8 => format!(
                "if {number} {} else {}",
                self.block(depth - 1, extras),
                self.block(depth - 1, extras)
            ),
            9 => format!("for i in 0..{number} {{ \"l{{i}}\" {} }}", self.block(depth - 1, extras)),
            10 => format!(
                "with Link(dial), i32({number}) {{ {name} {} }}",
                self.block(depth - 1, extras)
            ),
            _ => format!("if {number} {{ {name} {} }}", self.block(depth - 1, extras)),
        }
    }

    fn part(&mut self, index: usize) -> String {
        let instances = [
            "T t(NUMBER)",
            "T(NUMBER)",
            "p : P {}",
            "q : P { Num: {NUMBER}; k { Docked } }",
            "S: {v: NUMBER}",
            "r {}; if NUMBER { r : P {} }",
        ];
        match index {
            0 => format!("struct S({})", self.pick(&["v: i32", "u: u8, v: f32"])),
            1 => format!(
                "prefab P {{ {} }}",
                [(); 3]
                    .map(|()| self.pick(&[
                        "Num: {4}",
                        "Num: {5}",
                        "Docked",
                        "k { Size: {1} }",
                        "k {}",
                        "{ Tows }",
                        ""
                    ]))
                    .join("; ")
            ),
            2 => format!("template T {{ prop v: i32 = 0; const n = v; w {} }}", self.block(2, &[])),
            _ => format!("{} {}", self.pick(&["top", "other", "third"]), self.block(3, &instances)),
        }
    }
}

const HEAD: &str = "const n = dial[Num].n; const odd = n % 2; fn twice(k: i32) -> i32 { k * 2 }\n";

/// The entities whose whole path is named.
fn named(world: &World) -> HashMap<String, Entity> {
    world
        .entities()
        .map(|entity| (world.path(entity), entity))
        .filter(|named| !named.0.contains('#'))
        .collect()
}

#[test]
fn updates_equal_fresh_runs() {
    let mut accepted = 0;
    for seed in 0..40 {
        let mut random = Random(seed);
        let mut parts: Vec<String> =
            ["struct S(v: i32)", "prefab P", "template T { prop v: i32 = 0 }", "", ""]
                .map(Into::into)
                .into();
        let code = |parts: &[String]| format!("{HEAD}{}", parts.join("\n"));
        let mut scene = Scene::new(&code(&parts));
        let (mut n, mut docked) = (1, false);
        for step in 0..25 {
            let before = named(&scene.world);
            let previous = code(&parts);
            match random.below(5) {
                0 => n = random.below(4),
                1 => docked = !docked,
                _ => {
                    let (mut edited, index) =
                        (parts.clone(), random.below(parts.len() + 2).min(3 + step % 2));
                    edited[index] = random.part(index);
                    if scene.world.update_script(scene.script, &code(&edited)).is_ok() {
                        (parts, accepted) = (edited, accepted + 1);
                    }
                }
            }
            if !docked {
                scene.world.remove(scene.entity("dial"), scene.entity("Docked")).unwrap();
            }
            let inputs = format!("dial {{ Num: {{{n}}}; {} }}", if docked { "Docked" } else { "" });
            // A frame that was mispredicted and rolled back leaves no trace.
            let (snapshot, shown) = (scene.world.snapshot().unwrap(), named(&scene.world));
            scene.turn(random.below(4) as i32).world.restore(&snapshot).unwrap();
            assert_eq!(named(&scene.world), shown);
            scene.change(&inputs);
            let mut fresh = world();
            fresh.run_script(&Source::new("inputs", inputs)).unwrap();
            fresh.run_script(&Source::new("fresh", code(&parts))).unwrap();
            let story = || {
                format!(
                    "seed {seed}, step {step}, n {n}, docked {docked}:\n{previous}\nto\n{}",
                    code(&parts)
                )
            };
            assert_eq!(describe(&scene.world), describe(&fresh), "{}", story());
            for (path, entity) in named(&scene.world) {
                assert!(
                    before.get(&path).is_none_or(|&old| old == entity),
                    "{path} has a new id; {}",
                    story()
                );
            }
        }
    }
    assert!(accepted > 250, "only {accepted} edits were valid");
}
