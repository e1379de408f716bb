//! One system writes hits, and one that runs less often reads them all.

use motes::prelude::*;

#[derive(Component)]
struct Gun(u32);
#[derive(Component)]
struct Score(u32);
#[derive(Reflect, Clone)]
struct Hit {
    damage: u32,
}

fn main() -> motes::Result<()> {
    let mut world = World::new();
    world.set_singleton(Score(0))?;
    world
        .system("Fire")
        .each(|gun: &Gun, mut hits: Writer<Hit>| hits.write(Hit { damage: gun.0 }))?;
    world.system("Tally").timer(Timer::every(3)).run(|hits: Reader<Hit>, score: &mut Score| {
        score.0 += hits.iter().map(|hit| hit.damage).sum::<u32>();
        println!("{} hits make the score {}", hits.len(), score.0);
    })?;

    world.spawn_batch([Gun(1), Gun(10)])?;
    for _ in 0..3 {
        world.progress(0.1);
    }
    assert_eq!(world.singleton::<Score>().map(|score| score.0), Some(33));
    Ok(())
}

#[test]
fn runs() -> motes::Result<()> {
    main()
}
