//! Hands the window's events to the game, in the order they came.

use crate::canvas::to_arena;
use arena::Game;
use macroquad::input::utils::{register_input_subscriber, repeat_all_miniquad_input};
use macroquad::miniquad::{EventHandler, KeyCode, KeyMods, MouseButton};
use motes::script::input::KeyboardEvent;

pub struct Input {
    subscriber: usize,
    is_button_down: bool,
}

impl Input {
    pub fn new() -> Self {
        Self { subscriber: register_input_subscriber(), is_button_down: false }
    }

    pub fn feed(&mut self, game: &mut Game) {
        let is_button_down = &mut self.is_button_down;
        repeat_all_miniquad_input(&mut Feed { game, is_button_down }, self.subscriber);
    }
}

struct Feed<'a> {
    game: &'a mut Game,
    is_button_down: &'a mut bool,
}

fn key_event(code: KeyCode, modifiers: KeyMods, down: bool, repeat: bool) -> KeyboardEvent {
    let own = format!("{code:?}");
    let name = match code {
        KeyCode::Space => " ".to_owned(),
        KeyCode::GraveAccent => "`".to_owned(),
        KeyCode::KpEnter => "Enter".to_owned(),
        KeyCode::Up | KeyCode::Down | KeyCode::Left | KeyCode::Right => format!("Arrow{own}"),
        _ if own.len() == 1 => own.to_lowercase(),
        _ => own.trim_start_matches("Key").to_owned(),
    };
    let mut event = KeyboardEvent::new(&name, down);
    (event.repeat, event.meta) = (repeat, modifiers.logo);
    (event.ctrl, event.shift, event.alt) = (modifiers.ctrl, modifiers.shift, modifiers.alt);
    event
}

impl Feed<'_> {
    fn button(&mut self, button: MouseButton, is_down: bool, x: f32, y: f32) {
        if button == MouseButton::Left {
            *self.is_button_down = is_down;
            self.mouse_motion_event(x, y);
        }
    }
}

impl EventHandler for Feed<'_> {
    fn update(&mut self) {}

    fn draw(&mut self) {}

    fn mouse_motion_event(&mut self, x: f32, y: f32) {
        self.game.pointer(to_arena(x, y).into(), *self.is_button_down);
    }

    fn mouse_button_down_event(&mut self, button: MouseButton, x: f32, y: f32) {
        self.button(button, true, x, y);
    }

    fn mouse_button_up_event(&mut self, button: MouseButton, x: f32, y: f32) {
        self.button(button, false, x, y);
    }

    fn mouse_wheel_event(&mut self, _: f32, y: f32) {
        self.game.console.scroll(3 * (y as isize).signum());
    }

    fn char_event(&mut self, typed: char, modifiers: KeyMods, _: bool) {
        // Some systems report AltGr as Ctrl and Alt.
        if !modifiers.ctrl || modifiers.alt {
            self.game.text(typed);
        }
    }

    fn key_down_event(&mut self, code: KeyCode, modifiers: KeyMods, repeat: bool) {
        self.game.key(key_event(code, modifiers, true, repeat));
    }

    fn key_up_event(&mut self, code: KeyCode, modifiers: KeyMods) {
        self.game.key(key_event(code, modifiers, false, false));
    }
}
