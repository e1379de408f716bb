//! A module with settings, which is switched off and then unloaded.

use motes::prelude::*;

#[derive(Component)]
struct Rust(u32);

struct Weather {
    rust_per_frame: u32,
}

impl Module for Weather {
    const PATH: &str = "weather";

    fn import(self, world: &mut World, module: Entity) -> motes::Result<()> {
        world.component_in::<Rust>(module)?;
        world.system("Corrode").each(move |rust: &mut Rust| rust.0 += self.rust_per_frame)?;
        Ok(())
    }
}

fn main() -> motes::Result<()> {
    let mut world = World::new();
    let weather = world.import(Weather { rust_per_frame: 2 })?;
    let anchor = world.spawn(Rust(0))?;
    world.progress(1.0);
    world.set_enabled(weather, false)?;
    world.progress(1.0);
    assert_eq!(world.get::<Rust>(anchor).map(|rust| rust.0), Some(2));

    println!("unloading {}", world.id_path(id::<Rust>()));
    world.unload(weather)?;
    assert!(world.ids(anchor).is_empty());
    Ok(())
}

#[test]
fn runs() -> motes::Result<()> {
    main()
}
