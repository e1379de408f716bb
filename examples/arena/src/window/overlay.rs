//! Draws the HUD, the signs of rewinding, and the console.

use crate::canvas::{Frame, VIEW, light, paint, polygon, rectangle};
use arena::Overlay;
use arena::hud::{self, Label, Panel};
use macroquad::prelude::*;
use motes::World;
use motes::shell::{Screen, Style};

/// In pixels: the size at which macroquad's font is sharp, a character's cell, and the margin.
const FONT_SIZE: f32 = 16.0;
const CELL: Vec2 = vec2(7.0, 17.0);
const MARGIN: f32 = 10.0;

const AMBER: u32 = 0xffc457;

/// The console's font grows by whole steps with the window.
fn zoom() -> f32 {
    (screen_height() / 700.0).floor().max(1.0)
}

/// The columns and rows of the open console.
pub fn console_size() -> (usize, usize) {
    let cells = (vec2(screen_width(), screen_height() * 0.45) / zoom() - 2.0 * MARGIN) / CELL;
    (cells.x as usize, cells.y as usize)
}

pub fn draw(world: &World, mut frame: Frame) {
    for widget in hud::widgets(world) {
        if let Some(&Panel { x, y, width, height, color, fill }) = world.get(widget) {
            let corners = rectangle(vec2(x, y), vec2(width, height), 0.0);
            frame.fill(vec2(x, y), &corners, paint(color, fill, 0.88));
            frame.outline(&corners, 0.04, light(color, 0.9));
        }
        if let Some(Label { x, y, text, height, color, anchor }) = world.get(widget) {
            frame.text(text, vec2(*x, *y), *height, *anchor, paint(*color, 1.0, 0.8));
        }
    }
    let Some(overlay) = world.singleton::<Overlay>() else { return frame.flush() };
    rewinding(&mut frame, overlay);
    frame.text(overlay.news, vec2(0.0, -6.5), 0.45, 0.0, light(AMBER, 1.0));
    frame.outline(&polygon(overlay.pointer.into(), 0.28, 4, 0.0), 0.035, light(0xffffff, 0.7));
    frame.flush();
    if let Some(screen) = &overlay.console {
        console(screen, overlay.is_console_open, overlay.drop);
    }
}

fn rewinding(frame: &mut Frame, overlay: &Overlay) {
    let (start, length) = (vec2(11.4, 8.25), vec2(4.0, 0.0));
    frame.text("R rewind", start - vec2(0.35, 0.0), 0.3, 1.0, light(0x7f93c9, 1.0));
    frame.line(start, start + length, 0.14, light(AMBER, 0.15));
    frame.line(start, start + length * overlay.charge, 0.14, light(AMBER, 0.9));
    if overlay.is_rewinding {
        frame.fill(Vec2::ZERO, &rectangle(Vec2::ZERO, VIEW * 4.0, 0.0), paint(AMBER, 0.07, 0.2));
        for band in 0..6 {
            let y = VIEW.y * (0.5 - (get_time() * 0.4 + f64::from(band) / 6.0).fract() as f32);
            frame.line(vec2(-VIEW.x, y), vec2(VIEW.x, y), 0.05, light(AMBER, 0.12));
        }
        frame.text("<< Rewinding", vec2(0.0, 6.4), 0.6, 0.0, light(AMBER, 1.0));
    }
}

fn console(screen: &Screen, is_open: bool, drop: f32) {
    let (cell, margin) = (CELL * zoom(), MARGIN * zoom());
    // While it only shows an error, it has no line to edit.
    let rows = &screen.rows[..if is_open { screen.rows.len() } else { screen.cursor.0 }];
    let height = rows.len() as f32 * cell.y + 2.0 * margin;
    let top = (-height * (1.0 - drop).powi(2)).round();
    let place = |row: usize, column: usize| {
        vec2(margin, top + margin) + vec2(column as f32, row as f32) * cell
    };
    let bottom = top + height;
    draw_rectangle(0.0, 0.0, screen_width(), bottom, Color::new(0.015, 0.02, 0.05, 0.94));
    let edge = Color::from_hex(if is_open { 0x38d9ff } else { 0xff3b5c });
    draw_rectangle(0.0, bottom, screen_width(), 2.0, edge);

    for (number, row) in rows.iter().enumerate() {
        let mut at = place(number, 0) + vec2(0.0, 12.0 * zoom());
        for (style, text) in row.spans() {
            at.x += draw_text(text, at.x, at.y, FONT_SIZE * zoom(), color_of(style)).width;
        }
    }
    if is_open {
        let at = place(screen.cursor.0, screen.cursor.1);
        draw_rectangle(at.x, at.y, 2.0 * zoom(), cell.y - 2.0, edge);
    }
}

fn color_of(style: Style) -> Color {
    Color::from_hex(match style {
        Style::Name => 0x8fb8ff,
        Style::Text => 0x8dffb4,
        Style::Number => AMBER,
        Style::Note => 0x9aa8cf,
        Style::Prompt => 0x38d9ff,
        Style::Error => 0xff7d90,
        _ => 0xf0f6ff,
    })
}
