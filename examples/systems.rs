//! A fixed step, a timer, a run condition, private state and a pause.

use motes::prelude::*;

#[derive(Component)]
struct Depth(f32);
#[derive(Component)]
struct Diving(bool);

fn main() -> motes::Result<()> {
    let mut world = World::new();
    world.set_fixed(builtin::ON_UPDATE, true)?;
    world.set_fixed_step(0.25, 8)?;
    world.set_singleton(Diving(true))?;
    let dive = world.system("Dive").run_if(|diving: &Diving| diving.0);
    let dive = dive.each(|depth: &mut Depth, time: Time| depth.0 += 2.0 * time.dt)?;
    let ping = world.system("Ping").after(dive).timer(Timer::interval(1.0));
    ping.each(|depth: &Depth, mut pings: Private<u32>| {
        *pings += 1;
        println!("ping {} at {} m", *pings, depth.0);
    })?;

    let submarine = world.spawn(Depth(0.0))?;
    world.progress(2.0); // eight ticks
    world.pause();
    world.progress(2.0); // none
    world.step(0.25)?; // one
    assert_eq!(world.get::<Depth>(submarine).map(|depth| depth.0), Some(4.5));
    Ok(())
}

#[test]
fn runs() -> motes::Result<()> {
    main()
}
