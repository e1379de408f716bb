//! The table as a picture: a dot for each peer's cost over that of Motes, on a logarithmic scale.

use crate::row::{Column, Costs};

const COLOURS: [&str; 6] = ["", "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00"];
const LINE: usize = 16;
const TOP: usize = 76;
const WIDTH: usize = 860;
/// Where the ratio 1 is, and how far a doubling goes. Dots beyond 1/16 or 64 are drawn at the edge.
const ORIGIN: f64 = 510.0;
const OCTAVE: f64 = 54.0;

fn x_of(ratio: f64) -> f64 {
    ORIGIN + ratio.log2().clamp(-4.0, 6.0) * OCTAVE
}

fn dot(x: f64, y: usize, column: Column) -> String {
    format!(r#"<circle cx="{x:.0}" cy="{y}" r="4.5" fill="{}"/>"#, COLOURS[column as usize])
}

fn text(x: f64, y: usize, anchor: &str, words: &str) -> String {
    format!(r#"<text x="{x:.0}" y="{}" text-anchor="{anchor}">{words}</text>"#, y + 4)
}

pub fn draw(table: &[Costs]) -> String {
    let rows: Vec<_> = table.iter().filter(|costs| costs.ratios().next().is_some()).collect();
    let height = TOP + rows.len() * LINE;
    let mut svg = vec![
        format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}" font-family="sans-serif" font-size="12">"#
        ),
        r#"<rect width="100%" height="100%" fill="white"/>"#.into(),
        text(ORIGIN - 8.0, 36, "end", "← the peer is ahead"),
        text(ORIGIN + 8.0, 36, "start", "Motes is ahead →"),
    ];
    for (at, &(column, name)) in Column::ALL[1..Column::ALL.len() - 1].iter().enumerate() {
        let x = x_of(0.0) + at as f64 * 110.0;
        svg.extend([dot(x, 14, column), text(x + 10.0, 14, "start", name)]);
    }
    for (at, costs) in rows.iter().enumerate() {
        let y = TOP + at * LINE;
        if at % 2 == 0 {
            svg.push(format!(
                r##"<rect y="{}" width="100%" height="{LINE}" fill="#0000000d"/>"##,
                y - LINE / 2
            ));
        }
        svg.push(text(x_of(0.0) - 12.0, y, "end", costs.name));
        svg.extend(costs.ratios().map(|(column, ratio)| dot(x_of(ratio), y, column)));
    }
    for (ratio, label) in
        [(0.0625, "1/16"), (0.25, "1/4"), (1.0, "1"), (4.0, "4"), (16.0, "16"), (64.0, "64")]
    {
        let (x, opacity) = (x_of(ratio), if ratio == 1.0 { 1.0 } else { 0.2 });
        svg.push(format!(
            r#"<path d="M{x} {}V{height}" stroke="black" opacity="{opacity}"/>"#,
            TOP - LINE / 2
        ));
        svg.push(text(x, TOP - 20, "middle", label));
    }
    svg.join("\n") + "\n</svg>\n"
}
