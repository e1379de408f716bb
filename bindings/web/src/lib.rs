//! A world in the browser. The page reaches it through the routes of the remote API.

#![forbid(unsafe_code)]

mod workshop;

use motes::prelude::*;
use motes::save::Save;
use motes::script::Budget;
use motes_remote::{Limits, Request};
use std::hint::black_box;
use std::time::Duration;
use wasm_bindgen::prelude::*;

/// About what the demo's kept frames take.
const KEPT_FRAMES_BYTES: usize = 320 << 20;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = performance)]
    fn now() -> f64;
}

/// A world, and one slot for a save of it.
#[wasm_bindgen]
pub struct Game {
    world: World,
    slot: Option<Save>,
}

/// The answer to a request.
#[wasm_bindgen(getter_with_clone)]
pub struct Reply {
    /// The HTTP status.
    pub status: u16,
    /// The body's media type.
    pub content_type: String,
    /// The body.
    pub body: Vec<u8>,
}

#[wasm_bindgen]
impl Game {
    /// The demo's battle, or else an empty world with the components that the presets use.
    #[wasm_bindgen(constructor)]
    pub fn new(is_demo: bool) -> Result<Game, JsError> {
        if is_demo {
            // Growing wasm's memory is slow in a browser, and each kept frame would grow it a little.
            let mut room = Vec::<u8>::new();
            _ = room.try_reserve_exact(KEPT_FRAMES_BYTES);
            drop(black_box(room));
        }
        let mut world = World::new();
        world.set_clock(|| Duration::from_secs_f64(now() / 1000.0));
        motes_remote::import(&mut world, Limits::default())?;
        if is_demo { motes_demo::install(&mut world) } else { workshop::install(&mut world) }?;
        // A visitor should wait seconds for a runaway script at most, and a tab has little memory.
        let mut budget = Budget::default();
        (budget.steps, budget.entities, budget.bytes) = (20_000_000, 200_000, 256 << 20);
        // Calls in wasm use the browser's own stack too, which is small in a worker.
        budget.depth = 400;
        world.set_script_budget(budget);
        Ok(Self { world, slot: None })
    }

    /// Runs a frame of 1/60 s, unless the world is paused.
    pub fn progress(&mut self) {
        self.world.progress(60f32.recip());
    }

    /// Answers a request of the remote API.
    pub fn respond(&mut self, method: &str, target: &str, body: &str) -> Reply {
        let request = Request::new(method, target).body(body.as_bytes());
        let reply = motes_remote::respond(&mut self.world, &request);
        Reply { status: reply.status, content_type: reply.content_type.into(), body: reply.body }
    }

    /// Declares the world as it is to be the level.
    pub fn mark_level(&mut self) -> Result<(), JsError> {
        Ok(self.world.mark_level()?)
    }

    /// Saves into the slot.
    pub fn save(&mut self) -> Result<(), JsError> {
        self.slot = Some(self.world.save()?);
        Ok(())
    }

    /// Loads the slot, and lists what had no place in the level.
    pub fn load(&mut self) -> Result<Vec<String>, JsError> {
        let save = self.slot.as_ref().ok_or_else(|| JsError::new("nothing has been saved"))?;
        Ok(self.world.load(save)?.dropped)
    }
}
