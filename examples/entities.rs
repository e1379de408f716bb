//! A prefab with a slot, tuning its instances, cloning one into another world, and agreeing on handles.

use motes::Cloning;
use motes::prelude::*;

#[derive(Component, Clone, Debug, PartialEq)]
struct Range(f32);

fn main() -> motes::Result<()> {
    let mut server = World::new();
    let class = server.spawn_with(&Spawn::new().name("Tower"), Prefab)?;
    let gun = server.spawn_with(&Spawn::new().parent(class).name("gun"), Range(10.0))?;
    server.add(gun, (builtin::SLOT_OF, class))?;

    // The server's entities come from a range, which its clients leave alone.
    server.add_id_range(1000..2000)?;
    let tower = server.spawn_with(&Spawn::new().base(class).in_range(1000..2000), ())?;
    let its_gun = server.target(tower, gun).expect("the slot is filled");
    let flag = server.spawn_with(&Spawn::new().name("flag"), ())?;
    server.insert_child(tower, 0, flag)?;

    server.set(gun, Range(12.0))?;
    server.refresh_instances(gun, id::<Range>())?;
    assert_eq!(server.get(its_gun), Some(&Range(12.0)));

    let mut client = World::new();
    client.add_id_range(1000..2000)?;
    client.clone_from_world(&server, Cloning::of(class).with_descendants().name("Tower"))?;
    client.spawn_with(&Spawn::new().claim(tower), ())?;
    client.clone_from_world(&server, Cloning::of(tower).with_descendants().onto(tower))?;

    let parts: Vec<_> = client.children(tower).map(|part| client.path(part)).collect();
    println!("the client has {parts:?}");
    assert_eq!(parts, ["#1000.flag", "#1000.gun"]);
    Ok(())
}

#[test]
fn runs() -> motes::Result<()> {
    main()
}
