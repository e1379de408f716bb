//! Two peers, over a network in memory that delays and loses packets.

use crate::game::{self, Buttons, DT, Dice};
use motes_core::World;
use motes_save::ggrs::{
    self, DesyncDetection, GgrsEvent, GgrsRequest, Message, PlayerType, SessionState,
};
use motes_save::{Rollback, SavedFrame, Saves, SyncTest};
use motes_shell::{SessionOptions, Sessions};
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::time::Duration;

struct Duel;

impl ggrs::Config for Duel {
    type Input = u8;
    type InputPredictor = ggrs::PredictRepeatLast;
    type State = SavedFrame;
    type Address = usize;
}

struct Network {
    dice: Dice,
    now: usize,
    /// When each packet arrives, and where.
    packets: Vec<(usize, usize, Message)>,
}

struct Socket(usize, Rc<RefCell<Network>>);

impl ggrs::NonBlockingSocket<usize> for Socket {
    fn send_to(&mut self, message: &Message, to: &usize) {
        let network = &mut *self.1.borrow_mut();
        if network.dice.roll(10) > 0 {
            network.packets.push((network.now + 2 + network.dice.roll(9), *to, message.clone()));
        }
    }

    fn receive_all_messages(&mut self) -> Vec<(usize, Message)> {
        let Network { now, packets, .. } = &mut *self.1.borrow_mut();
        packets
            .extract_if(.., |it| it.0 <= *now && it.1 == self.0)
            .map(|it| (1 - self.0, it.2))
            .collect()
    }
}

#[derive(Default)]
struct Outcome {
    /// Each peer's latest digest of each frame.
    digests: [BTreeMap<u64, u64>; 2],
    longest_rollback: usize,
    is_desync_reported: bool,
}

fn duel(worlds: &mut [World; 2], frames: i32) -> Outcome {
    let network = Rc::new(RefCell::new(Network { dice: Dice(8), now: 0, packets: Vec::new() }));
    let mut peers = [0, 1].map(|me| {
        let session = ggrs::SessionBuilder::<Duel>::new()
            .with_max_prediction_window(8)
            .with_desync_detection_mode(DesyncDetection::On { interval: 10 })
            .with_disconnect_timeout(Duration::from_secs(600))
            .add_player(PlayerType::Local, me)
            .and_then(|it| it.add_player(PlayerType::Remote(1 - me), 1 - me))
            .and_then(|it| it.start_p2p_session(Socket(me, network.clone())));
        (session.unwrap(), Rollback::new(&mut worlds[me], DT))
    });
    let (shell, mut outcome) =
        (worlds[0].open_session(&SessionOptions::default()).unwrap(), Outcome::default());
    while peers.iter().any(|peer| peer.0.confirmed_frame() < frames) {
        network.borrow_mut().now += 1;
        for (me, (session, rollback)) in peers.iter_mut().enumerate() {
            session.poll_remote_clients();
            outcome.is_desync_reported |=
                session.events().any(|it| matches!(it, GgrsEvent::DesyncDetected { .. }));
            if session.current_state() != SessionState::Running {
                continue;
            }
            let frame = session.current_frame() as usize;
            session.add_local_input(me, (frame / (23 + 14 * me) % 2) as u8).unwrap();
            let requests = session.advance_frame().unwrap();
            let (is_idle, loaded) = (
                requests.is_empty(),
                requests.iter().find_map(|it| match it {
                    GgrsRequest::LoadGameState { frame, .. } => Some(*frame as usize),
                    _ => None,
                }),
            );
            outcome.longest_rollback =
                outcome.longest_rollback.max(frame - loaded.unwrap_or(frame));
            let set = |world: &mut World, inputs: &[(u8, _)]| {
                outcome.digests[me].insert(world.frame_number(), world.digest()?);
                world.set_singleton(Buttons(inputs[0].0 + 2 * inputs[1].0))
            };
            rollback.handle(&mut worlds[me], requests, set).unwrap();
            if me == 0 && !is_idle && frame.is_multiple_of(7) {
                let reply =
                    worlds[0].run_line(shell, ["ls", "get dial Health", "digest"][frame % 3]);
                assert!(reply.errors.is_empty());
            }
        }
    }
    outcome
}

#[test]
fn two_peers_agree_while_one_has_a_shell_open() {
    let Outcome { digests, longest_rollback, is_desync_reported } =
        duel(&mut [game::new(1, 0), game::new(1, 1)], 2000);
    assert!((0..2000).all(|frame| digests[0][&frame] == digests[1][&frame]) && !is_desync_reported);
    // GGRS resends by the clock, so the longest is not always the same.
    assert!((7..=8).contains(&longest_rollback), "{longest_rollback}");
}

#[test]
fn a_system_that_keeps_state_of_its_own_is_caught_and_named() {
    let mut worlds = [game::new(1, 0), game::new(1, 1)];
    worlds.iter_mut().for_each(crate::replays::plant_cheat);
    assert!(duel(&mut worlds, 120).is_desync_reported);
    assert_eq!(SyncTest::new().advance(&mut worlds[0], DT).unwrap().unwrap().system, "rules.Cheat");
}

#[test]
fn a_failed_request_does_not_make_ggrs_panic_later() {
    let mut world = game::new(1, 0);
    let builder = ggrs::SessionBuilder::<Duel>::new().with_check_distance(2);
    let mut session = builder.start_synctest_session().unwrap();
    let (mut rollback, mut calls, mut errors) = (Rollback::new(&mut world, DT), 0, 0);
    for _ in 0..12 {
        (0..2).for_each(|player| session.add_local_input(player, 0).unwrap());
        let fail_thrice = |world: &mut World, _: &[_]| {
            calls += 1;
            if (7..10).contains(&calls) { world.clear(motes_core::Entity::NULL) } else { Ok(()) }
        };
        let outcome = rollback.handle(&mut world, session.advance_frame().unwrap(), fail_thrice);
        errors += usize::from(outcome.is_err());
    }
    assert_eq!((errors, world.frame_number()), (1, 12));
}
