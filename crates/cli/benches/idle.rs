//! What a server and a shell session that nobody uses add to the demo's frame, on one thread.
//!
//! With `plain` or `served` as an argument, it plays just that battle, for a profiler to count in `play`.

use motes::remote::{self, Remote};
use motes::shell::{SessionOptions, Sessions};
use motes::{Result, World};
use std::hint::black_box;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::{Duration, Instant};

const FRAMES: usize = 600;
const ROUNDS: usize = 15;

static FRAME: AtomicU32 = AtomicU32::new(0);

/// It costs what the system's clock does, but tells the game's time. So what statistics do once a second
/// falls on every 60th frame, however fast the frames run.
fn clock() -> Duration {
    black_box(Instant::now());
    Duration::from_secs(FRAME.load(Relaxed).into()) / 60
}

fn battle(is_served: bool) -> Result<World> {
    FRAME.store(0, Relaxed);
    let mut world = World::new();
    motes_demo::install(&mut world)?;
    if is_served {
        world.set_clock(clock);
        remote::serve(&mut world, Remote::default().port(0))?;
        world.open_session(&SessionOptions::default())?;
    }
    Ok(world)
}

/// Keeps each frame's least time, since other programs can only add to it.
#[inline(never)]
fn play(world: &mut World, least: &mut [Duration]) {
    for least in least {
        FRAME.fetch_add(1, Relaxed);
        let start = Instant::now();
        world.progress(60f32.recip());
        *least = start.elapsed().min(*least);
    }
}

fn main() -> std::result::Result<(), Box<dyn std::error::Error>> {
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global()?;
    let [mut plain, mut served] = [[Duration::MAX; FRAMES]; 2];
    if let Some(only) = std::env::args().find(|it| it == "plain" || it == "served") {
        play(&mut battle(only == "served")?, &mut plain);
        return Ok(());
    }
    for _ in 0..ROUNDS {
        play(&mut battle(false)?, &mut plain);
        play(&mut battle(true)?, &mut served);
    }
    let mean = |times: [Duration; FRAMES]| times.iter().sum::<Duration>() / FRAMES as u32;
    let (plain, served) = (mean(plain), mean(served));
    let added = 100.0 * (served.div_duration_f64(plain) - 1.0);
    println!("{plain:.1?} a frame, and {served:.1?} when served: {added:+.2}%");
    Ok(())
}
