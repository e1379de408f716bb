use crate::game::{self, play};
use crate::{Health, Position, assert_fails, world};
use motes_save::Saves;

#[test]
fn another_world_follows_by_deltas() {
    let (mut server, mut client) = (game::new(5, 0), game::new(5, 1));
    for _ in 0..25 {
        let base = server.snapshot().unwrap();
        play(&mut server, 2);
        let delta = server.delta(&base, &server.snapshot().unwrap()).unwrap();
        let next = client.apply_delta(&client.snapshot().unwrap(), &delta).unwrap();
        client.restore(&next).unwrap();
        assert_eq!(client.digest(), server.digest());
        assert_fails(client.apply_delta(&next, &delta), "the delta is for the base");
    }
}

#[test]
fn a_delta_is_about_as_large_as_what_changed() {
    let mut world = world();
    let all = world
        .spawn_batch((0..20_000).map(|i| (Position(0.0), Health { points: i })))
        .unwrap()
        .into_owned();
    let base = world.snapshot().unwrap();
    all.iter().step_by(100).for_each(|&entity| world.set(entity, Position(1.5)).unwrap());
    let mut delta = world.delta(&base, &world.snapshot().unwrap()).unwrap();
    assert!(delta.len() < 2 * 200 * size_of::<Position>(), "{}", delta.len());
    assert_fails(world.apply_delta(&base, &delta[..delta.len() - 1]), "cut off");
    delta[40] ^= 1;
    assert_fails(world.apply_delta(&base, &delta), "checksum");
}
