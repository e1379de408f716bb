//! A world with its console, and the keys that save, load and rewind it.

use crate::components::{Controls, Dice, Pose, Squad, Start};
use crate::hud::RestartWanted;
use crate::steering::Dash;
use crate::{combat, commands, hud, physics, sparks, steering, waves};
use motes::prelude::*;
use motes::save::Save;
use motes::script::input::{Input, KeyboardEvent, MouseEvent};
use motes::shell::{Console, Key, Screen, Style};
use motes::{ErrorKind, Result};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

/// The length of a tick, in seconds.
pub const TICK: f32 = 1.0 / 60.0;

/// How many ticks a full charge turns back.
const FULL_CHARGE: f32 = 360.0;
/// The charge that a tick of play earns.
const RECHARGE: f32 = 0.2;
/// How much faster than play time runs backwards.
const REWIND_SPEED: f32 = 2.0;
const DROP_SECONDS: f32 = 0.15;
const NEWS_SECONDS: f32 = 2.0;
const ERROR_SECONDS: f32 = 8.0;

/// What is drawn over the arena and is no part of it. It is in the world so that `capture` can draw it.
#[derive(Component, Default)]
#[motes(traits(Local))]
pub struct Overlay {
    /// The console, if it is open or has an error to show.
    pub console: Option<Screen>,
    pub is_console_open: bool,
    /// How far the console has dropped, from 0 to 1.
    pub drop: f32,
    pub news: &'static str,
    pub is_rewinding: bool,
    /// How much rewinding is left, from 0 to 1.
    pub charge: f32,
    pub pointer: [f32; 2],
}

/// The whole game. Keys have the names that browsers give them, such as `w`, `F5` and `ArrowUp`.
pub struct Game {
    pub world: World,
    pub console: Console,
    /// How many rows the open console has.
    pub console_height: usize,
    is_console_open: bool,
    quick_save: PathBuf,
    beginning: Save,
    held: BTreeSet<String>,
    pointer: [f32; 2],
    is_button_down: bool,
    is_firing: bool,
    is_rewinding: bool,
    charge: f32,
    /// Ticks that are due to be turned back, and have not been.
    owed: f32,
    news: (&'static str, f32),
    error_seconds: f32,
}

impl Game {
    /// Loads the scripts in a folder, which also gets the quick save. It fails if one is missing. One
    /// that is broken shows its error in the console, and can be mended while the game runs.
    pub fn new(folder: &Path) -> Result<Self> {
        let mut world = World::new();
        world.set_fixed(builtin::ON_UPDATE, true)?;
        world.set_fixed_step(TICK, 6)?;
        world.keep_previous::<Pose>(builtin::ON_UPDATE)?;
        world.set_singleton(Controls::default())?;
        world.set_singleton(Dice::default())?;
        world.component::<Start>()?;
        world.component::<Squad>()?;
        steering::install(&mut world)?;
        physics::install(&mut world)?;
        combat::install(&mut world)?;
        waves::install(&mut world)?;
        sparks::install(&mut world)?;
        hud::install(&mut world)?;
        commands::install(&mut world)?;

        let mut console = Console::open(&mut world)?;
        console.catch_errors(&mut world);
        console.print(
            Style::Note,
            "Try `spawn Barrel 9`, `wave 5`, `cat player` or `help`. Tab completes.",
        );
        for file in ["prefabs.flecs", "level.flecs", "hud.flecs"] {
            match world.load_script(folder.join(file)) {
                Err(error) if error.kind() == ErrorKind::Invalid => world.report(error),
                loaded => _ = loaded?,
            }
        }
        world.mark_level()?;
        world.keep_frames(FULL_CHARGE as usize)?;
        Ok(Self {
            beginning: world.save()?,
            world,
            console,
            console_height: 20,
            is_console_open: false,
            quick_save: folder.join("quick.save"),
            held: BTreeSet::new(),
            pointer: [0.0; 2],
            is_button_down: false,
            is_firing: false,
            is_rewinding: false,
            charge: FULL_CHARGE,
            owed: 0.0,
            news: ("", 0.0),
            error_seconds: 0.0,
        })
    }

    /// A key goes down, repeats or comes up.
    pub fn key(&mut self, event: KeyboardEvent) {
        let name = event.key.get().unwrap_or_default();
        match name {
            "`" | "F1" | "Escape" | "F5" | "F9" if event.repeat || !event.down => {}
            _ if !event.down => self.release(event),
            "`" | "F1" | "Escape" => self.toggle_console(),
            "F5" => self.save(),
            "F9" => self.load(),
            _ if self.is_console_open => {
                Key::of(&event).and_then(|key| self.console.press(&mut self.world, key));
            }
            _ if event.repeat => {}
            "r" => self.is_rewinding = true,
            _ if self.world.is_paused() => _ = self.held.insert(name.to_owned()),
            _ => {
                if name == " " {
                    self.world.write_message(Dash).unwrap_or_else(|error| self.world.report(error));
                }
                self.held.insert(name.to_owned());
                self.world.send_key(event);
            }
        }
    }

    fn release(&mut self, event: KeyboardEvent) {
        let name = event.key.get().unwrap_or_default();
        self.held.remove(name);
        if name == "r" && std::mem::take(&mut self.is_rewinding) {
            self.world.resume();
        } else if !self.world.is_paused() {
            self.world.send_key(event);
        }
    }

    /// A character was typed.
    pub fn text(&mut self, typed: char) {
        if self.is_console_open && typed != '`' {
            self.console.insert(typed.encode_utf8(&mut [0; 4]));
        }
    }

    /// The pointer is at a point of the arena, with its main button up or down.
    pub fn pointer(&mut self, at: [f32; 2], is_down: bool) {
        let panel = hud::panel_at(&self.world, at);
        // Firing ends with a frame, so that a click between two frames is not lost.
        self.is_firing |= is_down && !self.is_button_down && panel.is_null();
        (self.pointer, self.is_button_down) = (at, is_down);
        if !self.world.is_paused() {
            self.world.send_mouse(MouseEvent::new(panel, at, is_down.into()));
        }
    }

    /// Lets time pass, forwards or backwards. Gives `false` once the world has quit.
    pub fn frame(&mut self, dt: f32) -> bool {
        let outcome = self.follow_controls(dt);
        outcome.unwrap_or_else(|error| self.world.report(error));
        let tick = self.world.time().tick;
        let goes_on = self.world.progress(dt);
        if self.world.time().tick != tick {
            self.is_firing &= self.is_button_down;
        }
        if self.world.singleton_mut().is_some_and(|RestartWanted(it)| std::mem::take(it)) {
            self.charge = FULL_CHARGE;
            let loaded =
                self.world.load(&self.beginning).and_then(|_| waves::begin(&mut self.world, 1));
            loaded.unwrap_or_else(|error| self.world.report(error));
        }
        self.show(dt);
        goes_on
    }

    fn follow_controls(&mut self, dt: f32) -> Result<()> {
        let holds = |keys: [&str; 2]| f32::from(keys.iter().any(|key| self.held.contains(*key)));
        let right = holds(["d", "ArrowRight"]) - holds(["a", "ArrowLeft"]);
        let down = holds(["s", "ArrowDown"]) - holds(["w", "ArrowUp"]);
        if self.is_rewinding {
            self.owed = (self.owed + dt / TICK * REWIND_SPEED).min(self.charge);
            self.world.pause();
            if self.owed >= 1.0 {
                let gone = self.world.frame_number() - self.world.rewind(self.owed as u64)?;
                // A slow frame keeps only its last tick, so a step back can be longer than was due.
                self.owed = self.owed.fract().min(self.owed - gone as f32);
                self.charge = (self.charge - gone as f32).max(0.0);
            }
        }
        if self.world.is_paused() {
            return Ok(());
        }
        self.owed = 0.0;
        self.charge = (self.charge + dt / TICK * RECHARGE).min(FULL_CHARGE);
        let (aim, is_firing) = (self.pointer, self.is_firing);
        self.world.set_singleton(Controls { heading: [right, down], aim, is_firing })
    }

    fn toggle_console(&mut self) {
        self.is_console_open ^= true;
        (self.error_seconds, self.is_rewinding) = (0.0, false);
        self.held.clear();
        if self.is_console_open { self.world.pause() } else { self.world.resume() }
    }

    fn save(&mut self) {
        match self.world.save_file(&self.quick_save) {
            Ok(()) => self.news = ("Saved", NEWS_SECONDS),
            Err(error) => self.world.report(error),
        }
    }

    fn load(&mut self) {
        match self.world.load_file(&self.quick_save) {
            Ok(report) => {
                let news = if report.exact { "Loaded" } else { "Loaded into the edited level" };
                self.news = (news, NEWS_SECONDS);
                for path in report.dropped {
                    self.console.print(Style::Note, &format!("The level has no place for {path}."));
                }
                report.notes.iter().for_each(|note| self.console.print(Style::Note, note));
            }
            Err(error) => self.world.report(error),
        }
    }

    fn show(&mut self, dt: f32) {
        self.news.1 -= dt;
        self.error_seconds -= dt;
        if !self.console.take_errors().is_empty() {
            self.error_seconds = ERROR_SECONDS;
        }
        let height = if self.is_console_open { self.console_height } else { 7 };
        let is_shown = self.is_console_open || self.error_seconds > 0.0;
        let drop = self.world.singleton::<Overlay>().map_or(0.0, |overlay| overlay.drop);
        let overlay = Overlay {
            drop: if is_shown { (drop + dt / DROP_SECONDS).min(1.0) } else { 0.0 },
            console: is_shown.then(|| self.console.screen(&self.world, height)),
            is_console_open: self.is_console_open,
            news: if self.news.1 > 0.0 { self.news.0 } else { "" },
            is_rewinding: self.is_rewinding,
            charge: self.charge / FULL_CHARGE,
            pointer: self.pointer,
        };
        self.world.set_singleton(overlay).unwrap_or_else(|error| self.world.report(error));
    }
}
