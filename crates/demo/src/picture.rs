//! A picture of the battle: a close view, with a map of the whole in its corner.

use crate::components::*;
use crate::systems::direction;
use motes::prelude::*;
use motes::{Error, ErrorKind, Result};
use tiny_skia::{
    Color, FillRule, LineCap, Paint, PathBuilder, Pixmap, Point, Rect, Stroke, Transform,
};

const WIDTH: f32 = 1440.0;
const HEIGHT: f32 = 900.0;

/// The side of the map, and its distance from the edges.
const MAP: f32 = 200.0;
const MARGIN: f32 = 20.0;

/// The left halves of hulls, from bow to stern, at radius 1.
const DART: &[[f32; 2]] = &[[1.0, 0.0], [-0.8, 0.65], [-0.4, 0.0]];
const WEDGE: &[[f32; 2]] = &[[1.2, 0.0], [0.2, 0.35], [-0.6, 0.6], [-0.9, 0.3], [-0.8, 0.0]];
const SLAB: &[[f32; 2]] = &[
    [1.3, 0.0],
    [0.8, 0.3],
    [0.45, 0.3],
    [0.35, 0.5],
    [-0.6, 0.5],
    [-0.7, 0.3],
    [-1.1, 0.35],
    [-1.0, 0.0],
];

type Rgb = [u8; 3];

const FLEETS: [Rgb; 2] = [[0xf0, 0x52, 0x57], [0x46, 0x96, 0xff]];
const WHITE: Rgb = [0xe8, 0xee, 0xff];
const FIRE: Rgb = [0xff, 0xb0, 0x40];
const SPACE: Rgb = [0x08, 0x0b, 0x18];

pub(crate) struct Camera {
    /// By default, the middle of all ships.
    pub(crate) centre: Option<Position>,
    pub(crate) span: f32,
}

struct Ship {
    at: Position,
    velocity: Velocity,
    side: Side,
    radius: f32,
    is_wreck: bool,
}

/// Returns a PNG file.
pub(crate) fn draw(world: &mut World, Camera { centre, span }: Camera) -> Result<Vec<u8>> {
    let (mut ships, mut shots, mut turrets) = (Vec::new(), Vec::new(), Vec::new());
    type Parts<'a> = (&'a Position, &'a Velocity, &'a Side, &'a Design, &'a Hull);
    world.each(|(&at, &velocity, &side, design, hull): Parts| {
        ships.push(Ship {
            at,
            velocity,
            side,
            radius: design.radius,
            is_wreck: hull.points <= 0.0,
        });
    })?;
    world.each(|shot: &Shot| shots.push(*shot))?;
    world.each(|(&at, _): (&Position, &Mount)| turrets.push(at))?;
    ships.retain(|ship| ship.at.x.is_finite() && ship.at.y.is_finite());

    let middle = Position { x: median(&ships, |s| s.at.x), y: median(&ships, |s| s.at.y) };
    let view = View { centre: centre.unwrap_or(middle), scale: WIDTH / span };
    let mut canvas = Canvas::new();
    canvas.stars();
    for side in [Side::Red, Side::Blue] {
        canvas.fleet(view, side, &ships);
    }
    canvas.turrets(view, &turrets);
    canvas.fire(view, &shots, &ships);
    canvas.map(view, middle, &ships);
    canvas.0.encode_png().map_err(|error| Error::new(ErrorKind::Other, error.to_string()))
}

/// Unlike the mean, it stays put if a few ships stray far.
fn median(ships: &[Ship], of: impl Fn(&Ship) -> f32) -> f32 {
    let mut values: Vec<_> = ships.iter().map(of).collect();
    values.sort_by(f32::total_cmp);
    values.get(values.len() / 2).map_or(0.0, |upper| upper.midpoint(values[(values.len() - 1) / 2]))
}

#[derive(Clone, Copy)]
struct View {
    centre: Position,
    /// Pixels per metre.
    scale: f32,
}

impl View {
    /// The pixel of a place, unless that is well outside the picture.
    fn pixel(self, at: Position) -> Option<Point> {
        let (x, y) = ((at.x - self.centre.x) * self.scale, (self.centre.y - at.y) * self.scale);
        let is_near = x.abs() < WIDTH * 0.6 && y.abs() < HEIGHT * 0.6;
        is_near.then_some(Point { x: x + WIDTH / 2.0, y: y + HEIGHT / 2.0 })
    }

    /// From a shape of this size in pixels, pointing along x, to its place and course.
    fn frame(self, at: Position, course: Velocity, size: f32) -> Option<Transform> {
        let (pixel, (x, y)) = (self.pixel(at)?, direction(course.x, -course.y));
        let (x, y) = (x * size, y * size);
        Some(Transform::from_row(x, y, -y, x, pixel.x, pixel.y)).filter(Transform::is_finite)
    }
}

fn trace(path: &mut PathBuilder, frame: Transform, points: impl IntoIterator<Item = [f32; 2]>) {
    for (index, [x, y]) in points.into_iter().enumerate() {
        let mut point = Point { x, y };
        frame.map_point(&mut point);
        if index == 0 { path.move_to(point.x, point.y) } else { path.line_to(point.x, point.y) }
    }
}

fn paint([r, g, b]: Rgb, alpha: u8) -> Paint<'static> {
    let mut paint = Paint::default();
    paint.set_color_rgba8(r, g, b, alpha);
    paint
}

struct Canvas(Pixmap);

impl Canvas {
    fn new() -> Self {
        let mut pixels = Pixmap::new(WIDTH as u32, HEIGHT as u32).expect("the size is not zero");
        pixels.fill(Color::from_rgba8(SPACE[0], SPACE[1], SPACE[2], 255));
        Self(pixels)
    }

    fn fill(&mut self, path: PathBuilder, colour: Rgb, alpha: u8) {
        if let Some(path) = path.finish() {
            let identity = Transform::identity();
            self.0.fill_path(&path, &paint(colour, alpha), FillRule::Winding, identity, None);
        }
    }

    fn stroke(&mut self, path: PathBuilder, width: f32, colour: Rgb, alpha: u8) {
        if let Some(path) = path.finish() {
            let stroke = Stroke { width, line_cap: LineCap::Round, ..Stroke::default() };
            self.0.stroke_path(&path, &paint(colour, alpha), &stroke, Transform::identity(), None);
        }
    }

    fn disc(&mut self, Point { x, y }: Point, radius: f32, colour: Rgb, alpha: u8) {
        let mut path = PathBuilder::new();
        path.push_circle(x, y, radius);
        self.fill(path, colour, alpha);
    }

    /// Its own dice, since looking must not change the battle.
    fn stars(&mut self) {
        let mut dice = Dice { state: 7 };
        for _ in 0..500 {
            let [x, y, light] =
                [WIDTH, HEIGHT, 100.0].map(|sides| dice.roll(sides as usize) as f32);
            self.disc(Point { x, y }, 0.5 + light / 160.0, WHITE, 25 + light as u8);
        }
    }

    fn fleet(&mut self, view: View, side: Side, ships: &[Ship]) {
        let colour = FLEETS[side as usize];
        let (mut wakes, mut hulls) = (PathBuilder::new(), PathBuilder::new());
        for ship in ships.iter().filter(|ship| ship.side == side) {
            let size = (ship.radius * view.scale).clamp(1.5, HEIGHT);
            let Some(frame) = view.frame(ship.at, ship.velocity, size) else { continue };
            let half = match ship.radius {
                ..8.0 => DART,
                8.0..14.0 => WEDGE,
                _ => SLAB,
            };
            let mirrored = half.iter().rev().map(|&[x, y]| [x, -y]);
            trace(&mut hulls, frame, half.iter().copied().chain(mirrored));
            hulls.close();
            let speed = libm::hypotf(ship.velocity.x, ship.velocity.y);
            let length = (0.4 * speed / ship.radius).clamp(0.0, 8.0);
            trace(&mut wakes, frame, [[-0.5, 0.22], [-1.0 - length, 0.0], [-0.5, -0.22]]);
            wakes.close();
        }
        self.fill(wakes, colour, 70);
        self.fill(hulls.clone(), colour, 255);
        // From near by, an edge tells overlapping ships apart.
        if view.scale > 1.0 {
            self.stroke(hulls, 1.0, SPACE, 130);
        }
    }

    fn turrets(&mut self, view: View, turrets: &[Position]) {
        let radius = 0.9 * view.scale;
        for pixel in turrets.iter().filter(|_| radius > 1.0).filter_map(|&at| view.pixel(at)) {
            self.disc(pixel, radius, WHITE, 210);
        }
    }

    /// Shots are streaks, and those about to burst flash.
    fn fire(&mut self, view: View, shots: &[Shot], ships: &[Ship]) {
        let (mut lasers, mut shells) = (PathBuilder::new(), PathBuilder::new());
        for shot in shots {
            let Some(frame) = view.frame(shot.at, shot.velocity, view.scale) else { continue };
            let path = if shot.damage < 2.0 { &mut lasers } else { &mut shells };
            trace(path, frame, [[-9.0, 0.0], [0.0, 0.0]]);
        }
        self.stroke(lasers, (0.7 * view.scale).max(0.8), [0xc8, 0xff, 0xe6], 150);
        self.stroke(shells, (1.6 * view.scale).max(1.0), FIRE, 230);
        let bursts = shots.iter().filter(|shot| shot.fuse < 0.04).map(|shot| (shot.at, 3.0));
        let wrecks = ships.iter().filter(|ship| ship.is_wreck).map(|s| (s.at, 2.0 * s.radius));
        for (at, radius) in bursts.chain(wrecks) {
            let Some(pixel) = view.pixel(at) else { continue };
            let radius = (radius * view.scale).min(HEIGHT / 4.0);
            for (part, colour, alpha) in [(1.8, FIRE, 35), (1.1, FIRE, 90), (0.5, WHITE, 240)] {
                self.disc(pixel, radius * part, colour, alpha);
            }
        }
    }

    /// Every ship, and a frame around what the close view shows.
    fn map(&mut self, view: View, middle: Position, ships: &[Ship]) {
        let reach = |ship: &Ship| (ship.at.x - middle.x).abs().max((ship.at.y - middle.y).abs());
        let scale = 0.46 * MAP / ships.iter().map(reach).fold(100.0, f32::max);
        let (left, top) = (WIDTH - MARGIN - MAP, HEIGHT - MARGIN - MAP);
        let square = |at: Position, [width, height]: [f32; 2]| {
            let x = left + MAP / 2.0 + (at.x - middle.x) * scale - width / 2.0;
            let y = top + MAP / 2.0 - (at.y - middle.y) * scale - height / 2.0;
            Rect::from_xywh(x, y, width, height)?.intersect(&Rect::from_xywh(left, top, MAP, MAP)?)
        };
        let path = |squares: &mut dyn Iterator<Item = Rect>| {
            let mut path = PathBuilder::new();
            squares.for_each(|rect| path.push_rect(rect));
            path
        };
        let panel = path(&mut square(middle, [MAP; 2]).into_iter());
        self.fill(panel.clone(), SPACE, 255);
        self.stroke(panel, 1.0, WHITE, 90);
        for side in [Side::Red, Side::Blue] {
            let fleet = ships.iter().filter(|ship| ship.side == side);
            let dots = path(&mut fleet.filter_map(|ship| square(ship.at, [1.2; 2])));
            self.fill(dots, FLEETS[side as usize], 220);
        }
        let shown = square(view.centre, [WIDTH, HEIGHT].map(|pixels| pixels / view.scale * scale));
        self.stroke(path(&mut shown.into_iter()), 1.0, WHITE, 200);
    }
}
