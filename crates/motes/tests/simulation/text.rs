//! The model's operations as scripts and as the shell's commands.

use crate::episode::Episode;
use crate::random::model::{ANY, Item};
use crate::random::operation::Operation;
use crate::random::run::Run;
use crate::random::schema::*;
use motes::prelude::*;
use motes::script::Source;
use motes::shell::{Command, SessionOptions};

pub(crate) fn open_shell(world: &mut World) -> Entity {
    let crash = Command::new("Panics")
        .doing(|_, _, ()| -> motes::Result<()> { std::panic::resume_unwind(Box::new("crash")) });
    world.add_command("commands.crash", crash).unwrap();
    world.open_session(&SessionOptions::default()).unwrap()
}

/// Text has no way to name an entity that is dead.
fn spell_key(run: &Run, key: Key) -> Option<String> {
    match key {
        ANY => Some("*".into()),
        ..FIRST_SPAWNED => Some(run.world.path(run.script.handles.of(key))),
        _ if run.script.model.is_alive(key) => {
            Some(format!("#{}", run.script.handles.of(key).index()))
        }
        _ => None,
    }
}

fn spell(run: &Run, item: Item) -> Option<String> {
    let first = spell_key(run, item.first).filter(|_| !item.is_auto_override)?;
    match item.target {
        Some(target) => Some(format!("({first}, {})", spell_key(run, target)?)),
        None => Some(first),
    }
}

fn is_reflected(item: Item) -> bool {
    item.ty().is_some_and(|ty| !is_counted(ty))
}

fn as_command(run: &Run, operation: Operation) -> Option<String> {
    let (key, id) = (|key| spell_key(run, key), |item| spell(run, item));
    Some(match operation {
        Operation::Add(entity, item) => format!("add {} {}", key(entity)?, id(item)?),
        Operation::Set(entity, item, number) if is_reflected(item) => {
            format!("set {} {} {{{number}}}", key(entity)?, id(item)?)
        }
        Operation::Remove(entity, item) => format!("rm {} {}", key(entity)?, id(item)?),
        Operation::Despawn(entity) => format!("rm {}", key(entity)?),
        Operation::Move(entity, parent, name @ ("a" | "b")) => {
            let path = |parent| run.world.path(run.script.handles.of(parent)) + ".";
            let parent = parent.map_or(Some(String::new()), |it| key(it).map(|_| path(it)))?;
            format!("mv {} ```{parent}{name}```", key(entity)?)
        }
        _ => return None,
    })
}

fn as_script(run: &Run, operation: Operation) -> Option<String> {
    let statement = match operation {
        Operation::Add(_, item) => spell(run, item)?,
        Operation::Set(_, item, number) if is_reflected(item) => {
            format!("{}: {{{number}}}", spell(run, item)?)
        }
        _ => return None,
    };
    Some(format!("{} {{ {statement} }}", spell_key(run, operation.subject()?)?))
}

impl Episode {
    /// Does an operation that can be spelled. `obey` gives the error, if there is one.
    fn operate_by(
        &mut self,
        spell: fn(&Run, Operation) -> Option<String>,
        obey: impl FnOnce(&mut World, &str) -> Option<String>,
    ) -> bool {
        let operation = self.choose();
        let Some(text) = spell(&self.run, operation) else { return false };
        let Run { world, script, .. } = &mut self.run;
        script.note(text.clone());
        script.perform(operation, false, |_, _, is_allowed| {
            let error = obey(world, &text);
            assert_eq!(error.is_none(), is_allowed, "{error:?}");
            Vec::new()
        });
        true
    }

    pub(crate) fn operate_by_script(&mut self) -> bool {
        self.operate_by(as_script, |world, code| {
            world.run_script(&Source::new("once", code)).err().map(|error| error.to_string())
        })
    }

    pub(crate) fn operate_by_shell(&mut self) -> bool {
        let session = self.session;
        self.operate_by(as_command, |world, line| world.run_line(session, line).errors.pop())
    }

    /// Runs a command that must change nothing.
    pub(crate) fn look(&mut self) -> bool {
        let Run { world, script, .. } = &mut self.run;
        if script.model.things.is_empty() {
            return false;
        }
        let key = self.random.pick(&script.model.things.keys().copied().collect::<Vec<_>>());
        let tint = script.model.seen(key, Item::of(TINT)).and_then(|seen| seen.1.value);
        let lines = ["get @ Tint", "cat @", "tree @", "query \"Mass(up), (Likes, *)\"", "crash"];
        let line = self.random.pick(&lines);
        let typed = line.replace('@', &format!("#{}", script.handles.of(key).index()));
        script.note(typed.clone());
        let (digest, reply) = (world.digest().unwrap(), world.run_line(self.session, &typed));
        let fails = line == "crash" || (line == lines[0] && tint.is_none());
        assert_eq!(!reply.errors.is_empty(), fails, "{reply:?}");
        if let Some(tint) = tint.filter(|_| line == lines[0]) {
            let shown = reply.outputs().next().unwrap().json();
            assert_eq!(shown, format!(r#"{{"Tint":{tint}}}"#));
        }
        assert_eq!(world.digest().unwrap(), digest, "looking has changed the simulation");
        true
    }
}
