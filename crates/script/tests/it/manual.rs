//! The scripts in the manual run, and what their comments state is true.

use motes_core::{Entity, World};
use motes_script::{Naming, Scripts, Source};

#[test]
fn examples() {
    let page = include_str!("../../../../docs/script.md");
    let mut statements = 0;
    for block in page.split("```flecs\n").skip(1) {
        let (mut world, code) = (World::new(), block.split("```").next().unwrap());
        let script = world.add_script(&Source::new("example", code), Naming::Stem).unwrap();
        assert_eq!(world.script_error(script), None);
        for (text, expected) in
            code.lines().filter_map(|line| line.strip_prefix("// ")?.split_once(" => "))
        {
            let value = world.evaluate(Entity::NULL, text).unwrap();
            assert_eq!(
                motes_reflect::expression(&world, value.as_ref()).unwrap(),
                expected,
                "{text}"
            );
            statements += 1;
        }
    }
    assert_eq!(statements, page.matches(" => ").count() - 1);
}
