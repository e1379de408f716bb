//! The arena's window: `arena [--assets FOLDER] [--port N]`.

mod canvas;
mod font;
mod input;
mod overlay;
mod scene;

use arena::Game;
use canvas::{Canvas, Frame};
use macroquad::prelude::{
    Conf, get_frame_time, get_screen_data, is_quit_requested, next_frame, prevent_quit,
};
use motes::prelude::*;
use motes::shell::{Command, Style};
use motes::{Error, ErrorKind, Result};
use std::path::Path;
use std::process::exit;

const USAGE: &str = "usage: arena [--assets FOLDER] [--port N]";

fn main() {
    let (assets, port) = options().unwrap_or_else(|| {
        eprintln!("{USAGE}");
        exit(2)
    });
    let game = start(&assets, port).unwrap_or_else(|error| fail(&error));
    let window = Conf {
        window_title: "Arena".into(),
        window_width: 1280,
        window_height: 720,
        ..Conf::default()
    };
    macroquad::Window::from_config(window, async {
        play(game).await.unwrap_or_else(|error| fail(&error));
    });
}

fn fail(error: &Error) -> ! {
    eprintln!("arena: {error}");
    exit(1)
}

fn other(problem: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Other, problem.to_string())
}

fn options() -> Option<(std::path::PathBuf, u16)> {
    let (mut assets, mut port) = (Path::new(env!("CARGO_MANIFEST_DIR")).join("assets"), 27750);
    let mut arguments = std::env::args_os().skip(1);
    while let Some(option) = arguments.next() {
        match option.to_str()? {
            "--assets" => assets = arguments.next()?.into(),
            "--port" => port = arguments.next()?.to_str()?.parse().ok()?,
            _ => return None,
        }
    }
    Some((assets, port))
}

fn start(assets: &Path, port: u16) -> Result<Game> {
    // The shell reads and writes files in the working directory.
    std::env::set_current_dir(assets).map_err(|e| other(format!("{}: {e}", assets.display())))?;
    let mut game = Game::new(Path::new(""))?;
    match game.world.serve(Remote::default().port(port)) {
        Ok(address) => {
            let news = format!("The inspector is at http://{address}/inspector/");
            game.console.print(Style::Note, &news);
            println!("{news}");
        }
        Err(error) => game.world.report(error),
    }
    Ok(game)
}

async fn play(mut game: Game) -> Result<()> {
    game.world.set_singleton(Canvas::new().map_err(other)?)?;
    let capture = Command::new("Gives the screen as a PNG").returning(|world, caller, ()| {
        draw(world)?;
        world.add_resource(caller.session, "image/png", &screen_as_png().map_err(other)?)
    });
    game.world.add_command("commands.capture", capture)?;

    // Leaving through the loop drops the world, which clears away what `capture` wrote.
    prevent_quit();
    let mut input = input::Input::new();
    while !is_quit_requested() {
        (game.console.layout.width, game.console_height) = overlay::console_size();
        input.feed(&mut game);
        if !game.frame(get_frame_time().min(0.25)) {
            break;
        }
        draw(&mut game.world).unwrap_or_else(|error| game.world.report(error));
        next_frame().await;
    }
    Ok(())
}

fn draw(world: &mut World) -> Result<()> {
    let canvas = world.singleton::<Canvas>().ok_or_else(|| other("the canvas was deleted"))?;
    let mut frame = Frame::begin(canvas.clone());
    scene::draw(world, &mut frame)?;
    overlay::draw(world, frame);
    Ok(())
}

fn screen_as_png() -> std::result::Result<Vec<u8>, png::EncodingError> {
    let (screen, mut file) = (get_screen_data(), Vec::new());
    let mut pixels = Vec::with_capacity(screen.bytes.len());
    // OpenGL's rows run from the bottom up.
    for row in screen.get_image_data().rchunks(screen.width().max(1)) {
        row.iter().for_each(|pixel| pixels.extend_from_slice(&pixel[..3]));
    }
    let mut encoder = png::Encoder::new(&mut file, screen.width.into(), screen.height.into());
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_compression(png::Compression::Fast);
    encoder.write_header()?.write_image_data(&pixels)?;
    Ok(file)
}
