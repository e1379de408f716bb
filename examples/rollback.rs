//! Two peers pull on a rope over UDP on loopback, with rollback by GGRS.

use motes::prelude::*;
use motes::save::ggrs::{self, Message, PlayerType, SessionBuilder, SessionState};
use motes::save::{Rollback, SavedFrame};
use std::net::{SocketAddr, UdpSocket};
use std::time::Duration;

const FRAMES: u64 = 120;

#[derive(Component, Reflect, Clone, Copy)]
struct Pulls([bool; 2]);

#[derive(Component, Reflect, Clone, Copy)]
struct Rope(i32);

struct TugOfWar;

impl ggrs::Config for TugOfWar {
    type Input = bool;
    type InputPredictor = ggrs::PredictRepeatLast;
    type State = SavedFrame;
    type Address = SocketAddr;
}

/// GGRS's own `UdpNonBlockingSocket` would listen on every interface.
struct Loopback(UdpSocket);

impl ggrs::NonBlockingSocket<SocketAddr> for Loopback {
    fn send_to(&mut self, message: &Message, to: &SocketAddr) {
        // GGRS sends again what is lost.
        _ = serde_json::to_vec(message).map(|packet| self.0.send_to(&packet, to));
    }

    fn receive_all_messages(&mut self) -> Vec<(SocketAddr, Message)> {
        let (mut packet, mut messages) = ([0; 4096], Vec::new());
        while let Ok((length, from)) = self.0.recv_from(&mut packet) {
            messages.extend(serde_json::from_slice(&packet[..length]).map(|it| (from, it)));
        }
        messages
    }
}

fn game() -> motes::Result<World> {
    let mut world = World::new();
    world.spawn(Rope(0))?;
    world.system("Pull").each(|rope: &mut Rope, Pulls([left, right]): &Pulls| {
        rope.0 += i32::from(*right) - i32::from(*left);
    })?;
    Ok(world)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let sockets = [UdpSocket::bind("127.0.0.1:0")?, UdpSocket::bind("127.0.0.1:0")?];
    let addresses = [sockets[0].local_addr()?, sockets[1].local_addr()?];
    let mut peers = Vec::new();
    for (me, socket) in sockets.into_iter().enumerate() {
        socket.set_nonblocking(true)?;
        let session = SessionBuilder::<TugOfWar>::new()
            .with_disconnect_timeout(Duration::from_secs(60))
            .add_player(PlayerType::Local, me)?
            .add_player(PlayerType::Remote(addresses[1 - me]), 1 - me)?
            .start_p2p_session(Loopback(socket))?;
        let mut world = game()?;
        peers.push((session, Rollback::new(&mut world, 1.0 / 60.0), world));
    }

    // A frame may run several times. Its last run has the true inputs.
    let mut digests = [0; 2];
    while peers.iter().any(|(session, ..)| session.confirmed_frame() < FRAMES as i32 + 16) {
        for (me, (session, rollback, world)) in peers.iter_mut().enumerate() {
            session.poll_remote_clients();
            if session.current_state() == SessionState::Running {
                session.add_local_input(me, session.current_frame() % (3 + 4 * me as i32) == 0)?;
                rollback.handle(world, session.advance_frame()?, |world, inputs| {
                    if world.frame_number() == FRAMES {
                        digests[me] = world.digest()?;
                    }
                    world.set_singleton(Pulls([inputs[0].0, inputs[1].0]))
                })?;
            }
        }
        std::thread::sleep(Duration::from_millis(1));
    }
    println!("after {FRAMES} frames: {:016x} and {:016x}", digests[0], digests[1]);
    assert_eq!(digests[0], digests[1]);
    Ok(())
}

#[test]
fn runs() {
    main().unwrap();
}
