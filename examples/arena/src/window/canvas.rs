//! Glowing lines and dark fills, in the arena's coordinates.

use crate::font;
use macroquad::miniquad::{BlendFactor, BlendState, BlendValue, Equation};
use macroquad::prelude::*;
use motes::Component;

/// What the window always shows, in metres.
pub const VIEW: Vec2 = vec2(32.0, 18.0);

/// The texture has two round spots side by side: a beam with a halo, and a soft glow.
const SPOT: u16 = 128;
const BEAM: Vec2 = vec2(0.25, 0.5);
const GLOW: Vec2 = vec2(0.75, 0.5);
/// How many times wider than a beam's core its halo is.
const HALO: f32 = 7.0;
/// Below what macroquad draws in one call.
const MOST_INDICES: usize = 4500;

const VERTEX_SHADER: &str = "#version 100
attribute vec3 position; attribute vec2 texcoord; attribute vec4 color0;
uniform mat4 Model; uniform mat4 Projection;
varying mediump vec2 uv; varying lowp vec4 color;
void main() { gl_Position = Projection * Model * vec4(position, 1); uv = texcoord; color = color0 / 255.0; }";

const FRAGMENT_SHADER: &str = "#version 100
uniform sampler2D Texture;
varying mediump vec2 uv; varying lowp vec4 color;
void main() { gl_FragColor = color * texture2D(Texture, uv).a; }";

/// The handles on the GPU, which no snapshot or save holds.
#[derive(Component, Clone)]
#[motes(traits(Local))]
pub struct Canvas {
    spots: Texture2D,
    material: Material,
}

impl Canvas {
    pub fn new() -> Result<Self, macroquad::Error> {
        let texel = |x: u16, y: u16| {
            let offset = vec2((x % SPOT).into(), y.into()) + 0.5 - f32::from(SPOT / 2);
            let distance = (offset.length() / f32::from(SPOT / 2 - 1)).min(1.0);
            let (core, soft) = ((1.7 - distance * HALO).clamp(0.0, 1.0), (1.0 - distance).powi(3));
            [255, 255, 255, (255.0 * if x < SPOT { core.max(soft * 0.4) } else { soft }) as u8]
        };
        let texels = (0..SPOT).flat_map(|y| (0..2 * SPOT).flat_map(move |x| texel(x, y)));
        // With premultiplied colours, one that has no alpha adds light and one that has covers.
        let behind = BlendFactor::OneMinusValue(BlendValue::SourceAlpha);
        let color_blend = Some(BlendState::new(Equation::Add, BlendFactor::One, behind));
        let pipeline_params = PipelineParams { color_blend, ..Default::default() };
        Ok(Self {
            spots: Texture2D::from_rgba8(2 * SPOT, SPOT, &texels.collect::<Vec<_>>()),
            material: load_material(
                ShaderSource::Glsl { vertex: VERTEX_SHADER, fragment: FRAGMENT_SHADER },
                MaterialParams { pipeline_params, ..Default::default() },
            )?,
        })
    }
}

fn screen() -> Vec2 {
    vec2(screen_width(), screen_height())
}

fn pixels_in_a_metre() -> f32 {
    (screen() / VIEW).min_element().max(0.01)
}

/// The point of the arena under a pixel.
pub fn to_arena(x: f32, y: f32) -> Vec2 {
    (vec2(x, y) - screen() / 2.0) / pixels_in_a_metre()
}

/// Light of a colour that is given as 0xRRGGBB.
pub fn light(color: u32, strength: f32) -> Color {
    let Color { r, g, b, .. } = Color::from_hex(color);
    Color::new(r * strength, g * strength, b * strength, 0.0)
}

/// The same, but it hides what is behind.
pub fn paint(color: u32, strength: f32, cover: f32) -> Color {
    Color { a: cover, ..light(color, strength) }
}

/// The corners of a regular polygon.
pub fn polygon(centre: Vec2, radius: f32, sides: u32, angle: f32) -> Vec<Vec2> {
    let turn = std::f32::consts::TAU / sides as f32;
    (0..sides).map(|n| centre + Vec2::from_angle(angle + turn * n as f32) * radius).collect()
}

/// The corners of a box.
pub fn rectangle(centre: Vec2, size: Vec2, angle: f32) -> Vec<Vec2> {
    let corners = [vec2(-0.5, -0.5), vec2(0.5, -0.5), vec2(0.5, 0.5), vec2(-0.5, 0.5)];
    corners.map(|corner| centre + Vec2::from_angle(angle).rotate(corner * size)).into()
}

/// One picture, while it is being drawn.
pub struct Frame {
    /// Moves all that is drawn from now on.
    pub offset: Vec2,
    mesh: Mesh,
    material: Material,
    scale: f32,
    middle: Vec2,
}

impl Frame {
    pub fn begin(canvas: Canvas) -> Self {
        clear_background(Color::from_hex(0x05060f));
        Self {
            offset: Vec2::ZERO,
            mesh: Mesh { vertices: Vec::new(), indices: Vec::new(), texture: Some(canvas.spots) },
            material: canvas.material,
            scale: pixels_in_a_metre(),
            middle: screen() / 2.0,
        }
    }

    /// Sends what has been drawn to the GPU.
    pub fn flush(&mut self) {
        gl_use_material(&self.material);
        draw_mesh(&self.mesh);
        gl_use_default_material();
        self.mesh.vertices.clear();
        self.mesh.indices.clear();
    }

    /// A fan of triangles about the first of some points, each with its place in the texture.
    fn fan(&mut self, points: &[(Vec2, Vec2)], color: Color) {
        if self.mesh.indices.len() + 3 * points.len() > MOST_INDICES {
            self.flush();
        }
        let first = self.mesh.vertices.len() as u16;
        for (point, uv) in points {
            let at = self.middle + (*point + self.offset) * self.scale;
            self.mesh.vertices.push(Vertex::new(at.x, at.y, 0.0, uv.x, uv.y, color));
        }
        for next in first + 2..first + points.len() as u16 {
            self.mesh.indices.extend_from_slice(&[first, next - 1, next]);
        }
    }

    /// Fills an outline, all of which can be seen from a centre.
    pub fn fill(&mut self, centre: Vec2, outline: &[Vec2], color: Color) {
        let points = [&centre].into_iter().chain(outline).chain(outline.first());
        self.fan(&points.map(|&point| (point, BEAM)).collect::<Vec<_>>(), color);
    }

    pub fn glow(&mut self, centre: Vec2, radius: f32, color: Color) {
        let corners = [vec2(-1.0, -1.0), vec2(1.0, -1.0), vec2(1.0, 1.0), vec2(-1.0, 1.0)];
        self.fan(&corners.map(|it| (centre + it * radius, GLOW + it * vec2(0.25, 0.5))), color);
    }

    /// A beam without caps, so that those of an outline meet without a bright spot.
    pub fn line(&mut self, from: Vec2, to: Vec2, width: f32, color: Color) {
        let width = width.max(1.3 / self.scale);
        let along = (to - from).normalize_or_zero() * width;
        let side = along.perp() * HALO / 2.0;
        let (top, bottom) = (vec2(BEAM.x, 0.0), vec2(BEAM.x, 1.0));
        self.fan(
            &[(from - side, top), (to - side, top), (to + side, bottom), (from + side, bottom)],
            color,
        );
    }

    pub fn outline(&mut self, points: &[Vec2], width: f32, color: Color) {
        for (from, to) in points.iter().zip(points.iter().cycle().skip(1)) {
            self.line(*from, *to, width, color);
        }
    }

    /// A line of capitals, anchored as a `Label` is.
    pub fn text(&mut self, text: &str, at: Vec2, height: f32, anchor: f32, color: Color) {
        let (size, advance) = (vec2(height * 0.62, height), height * 0.92);
        let weight = height.sqrt() * 0.075;
        let width = advance * (text.chars().count() as f32 - 1.0) + size.x;
        let start = at - vec2(width * (anchor + 1.0), height) / 2.0;
        for (column, letter) in text.chars().enumerate() {
            let corner = start + vec2(advance * column as f32, 0.0);
            for [from, to] in font::strokes(letter) {
                // Strokes overlap a little, which closes the corners of a letter.
                let overlap = ((to - from) * size).normalize_or_zero() * weight * 0.35;
                self.line(
                    corner + from * size - overlap,
                    corner + to * size + overlap,
                    weight,
                    color,
                );
            }
        }
    }
}
