//! Scripts, the shell, saves and the server.

use crate::fault::{Class, Fault, Outcome};
use crate::game::Game;
#[cfg(target_family = "wasm")]
use crate::page::SaveFiles;
use crate::tape::{ARRAY, HASH, INT, Reader, Tape, UNSIGNED};
#[cfg(not(target_family = "wasm"))]
use motes::SaveFiles;
use motes::save::Saves;
use motes::script::{Budget, Naming, Script, Scripts};
use motes::shell::{Command, SessionOptions, Sessions, Shell};
use motes::{Entity, Spawn, World};
use serde_json::Value as Json;

const STEP_SECONDS: f64 = 1.0 / 60.0;
const MAX_STEP: u32 = 100_000;
/// Calls in wasm use the browser's own stack too, and its end would be a jump out of Rust's frames.
const BROWSER_DEPTH: u64 = 400;

/// How many frames the shell has asked for, and Ruby has not run yet.
#[derive(Default)]
struct Steps(u64);

impl Game {
    /// Fits scripts and commands to the platform: its files, and its stack.
    fn set_up_scripts(&mut self) {
        if cfg!(target_family = "wasm") {
            let mut budget = Budget::default();
            budget.depth = BROWSER_DEPTH;
            self.world.set_script_budget(budget);
        }
        self.world.set_script_reader(|file| motes::read_file(file));
        #[cfg(not(target_family = "wasm"))]
        self.world.set_shell_files(motes::RootFolder::new("."));
        #[cfg(target_family = "wasm")]
        self.world.set_shell_files(crate::page::Files);
    }

    pub(crate) fn load_script(&mut self, path: &str) -> Outcome<Entity> {
        self.set_up_scripts();
        let mut scripts = self.world.owners(motes::id::<Script>()).into_iter();
        if let Some(known) = scripts.find(|&script| self.world.script_file(script) == Some(path)) {
            return Ok(self.world.reload_script(known).map(|()| known)?);
        }
        let source = self.world.read_script(path)?;
        let script = self.world.add_script(&source, Naming::File)?;
        self.drop_folders_from_script_names()?;
        self.world
            .script_error(script)
            .map_or(Ok(script), |error| Err(Fault::new(Class::Flecs, error)))
    }

    /// Saves and digests know a script by its name, which must not depend on where the game is installed.
    fn drop_folders_from_script_names(&mut self) -> Outcome {
        for script in self.world.owners(motes::id::<Script>()) {
            let file =
                self.world.script_file(script).filter(|&it| self.world.name(script) == Some(it));
            let name = file.and_then(|file| file.rsplit_once('/')).map(|(_, name)| name.to_owned());
            if let Some(name) = name.filter(|name| self.lookup(name).is_none()) {
                self.world.set_name(script, &name)?;
            }
        }
        Ok(())
    }

    /// Imports the shell, with a `step` that leaves its frames to Ruby.
    fn import_shell(&mut self) -> Outcome {
        if self.world.state::<Steps>().is_some() {
            return Ok(());
        }
        self.set_up_scripts();
        let step = Command::new("Pauses, and runs frames of 1/60 s once the line has ended")
            .optional::<u32>("frames", "How many, instead of one")
            .returning(|world, _, (frames,)| {
                let frames = frames.unwrap_or(1);
                if frames > MAX_STEP {
                    let message = format!("one step runs at most {MAX_STEP} frames");
                    return Err(motes::Error::new(motes::ErrorKind::Limit, message));
                }
                world.pause();
                let (frame, steps) = (world.frame_number(), &mut world.state_mut::<Steps>().0);
                *steps += u64::from(frames);
                Ok(frame + *steps)
            });
        self.world.add_command("flecs.ruby.commands.step", step)?;
        if let Some(shell) = self.world.singleton_mut::<Shell>() {
            shell.command_paths.rotate_right(1);
        }
        self.world.state_mut::<Steps>();
        Ok(())
    }

    /// The seconds of the next frame that the shell has asked for.
    pub(crate) fn take_step(&mut self) -> Option<f64> {
        let left = self.world.state::<Steps>()?.0.checked_sub(1)?;
        self.world.state_mut::<Steps>().0 = left;
        Some(STEP_SECONDS)
    }

    pub(crate) fn shell(&mut self, line: &str, out: &mut Tape) -> Outcome {
        self.import_shell()?;
        if !self.world.is_alive(self.session) {
            self.session = open_session(&mut self.world)?;
        }
        let reply = self.world.run_line(self.session, line);
        if !reply.errors.is_empty() {
            return Err(Fault::new(Class::Flecs, reply.errors.join("\n")));
        }
        if let Some(Some(output)) = reply.results.last() {
            let json = serde_json::from_str(output.json());
            put_json(&json.map_err(|error| Fault::new(Class::Flecs, error))?, out);
        }
        Ok(())
    }

    pub(crate) fn digest(&self) -> Outcome<String> {
        Ok(format!("{:016x}", self.world.digest()?))
    }

    pub(crate) fn mark_level(&mut self) -> Outcome {
        Ok(self.world.mark_level()?)
    }

    pub(crate) fn save(&mut self, path: &str) -> Outcome {
        Ok(self.world.save_file(path)?)
    }

    pub(crate) fn load(&mut self, path: &str, out: &mut Tape) -> Outcome {
        let report = self.world.load_file(path)?;
        out.push(HASH, 3, 0);
        out.key("exact");
        out.bool(report.exact);
        out.key("dropped");
        out.texts(&report.dropped);
        out.key("notes");
        out.texts(&report.notes);
        Ok(())
    }

    /// Takes the port, the address and the token, which may be empty, and gives the URL.
    #[cfg(not(target_family = "wasm"))]
    pub(crate) fn serve(&mut self, arguments: &mut Reader<'_>) -> Outcome<String> {
        let port = u16::try_from(arguments.integer().map_err(|fault| fault.within("port"))?);
        let port = port.map_err(|_| Fault::new(Class::Range, "a port is from 0 to 65535"))?;
        let address = arguments.text().map_err(|fault| fault.within("address"))?.parse();
        let address = address.map_err(|error| Fault::new(Class::Argument, error))?;
        let remote = motes::remote::Remote::default().port(port).address(address);
        let remote = match arguments.text().map_err(|fault| fault.within("token"))? {
            "" => remote,
            token => remote.token(token),
        };
        self.import_shell()?;
        Ok(format!("http://{}", motes::remote::serve(&mut self.world, remote)?))
    }

    #[cfg(target_family = "wasm")]
    pub(crate) fn serve(&mut self, _: &mut Reader<'_>) -> Outcome<String> {
        Err(Fault::new(Class::Flecs, "a game in a browser can't serve"))
    }
}

/// Its entity is below `flecs`, so that it takes no name from the game.
fn open_session(world: &mut World) -> motes::Result<Entity> {
    let mut options = SessionOptions::default();
    let home = world.ensure_path(Entity::NULL, "flecs.ruby", &Spawn::new().definition())?;
    options.entity = Some(world.spawn_with(&Spawn::new().parent(home).local(), ())?);
    world.open_session(&options)
}

fn put_json(json: &Json, out: &mut Tape) {
    match json {
        Json::Null => out.nil(),
        Json::Bool(truth) => out.bool(*truth),
        Json::Number(number) => match (number.as_i64(), number.as_u64()) {
            (Some(number), _) => out.push(INT, 0, number as u64),
            (_, Some(number)) => out.push(UNSIGNED, 0, number),
            _ => out.float(number.as_f64().unwrap_or(f64::NAN)),
        },
        Json::String(text) => out.text(text),
        Json::Array(items) => {
            out.push(ARRAY, items.len(), 0);
            items.iter().for_each(|item| put_json(item, out));
        }
        Json::Object(pairs) => {
            out.push(HASH, pairs.len(), 0);
            for (key, value) in pairs {
                out.text(key);
                put_json(value, out);
            }
        }
    }
}
