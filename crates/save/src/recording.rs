//! A save, and the inputs of each frame after it.

use crate::binary;
use crate::diff::{Speller, members};
use crate::document::own_handle;
use crate::frames::{Lockstep, advance};
use crate::header::Holds;
use crate::json::handles::{self, Paths};
use crate::json::{self, Json, values};
use crate::{Difference, Document, Encoding, Save, Saves};
use motes_core::persist::Plain;
use motes_core::persist::format::{Contents, Reader, Writer, damaged, definition_handle};
use motes_core::{Entity, Error, ErrorKind, Result, Value, World};

/// A game that can be played again: a save, then each frame's inputs, and a digest every few frames.
///
/// The inputs are singletons. Nothing else from outside may change the simulation meanwhile.
#[derive(Debug)]
pub struct Recording {
    start: Save,
    /// How many frames there are from one digest to the next.
    interval: u32,
    definitions: Paths,
    frames: Vec<Frame>,
    /// Held while it is being made.
    _lockstep: Option<Lockstep>,
}

#[derive(Debug)]
struct Frame {
    dt: f32,
    /// Each with its type.
    inputs: Vec<(Entity, Plain)>,
    digest: Option<u64>,
}

impl Recording {
    /// Starts from the world as it is, with a digest after every `interval` frames; with 0, none.
    pub fn start(world: &mut World, interval: u32) -> Result<Self> {
        let start = world.save()?;
        Ok(Self {
            start,
            interval,
            definitions: Paths::new(),
            frames: Vec::new(),
            _lockstep: Some(Lockstep::of(world)),
        })
    }

    /// Sets some singletons, runs one frame, and records that. With a fixed step it is one tick.
    pub fn advance(
        &mut self,
        world: &mut World,
        dt: f32,
        inputs: impl IntoIterator<Item = Value>,
    ) -> Result<()> {
        let mut frame = Frame { dt, inputs: Vec::new(), digest: None };
        for value in inputs {
            let missing =
                || Error::new(ErrorKind::Missing, format!("{} is not a component", value.ty()));
            let ty = world
                .entity_of_type(value.ty())
                .map(Ok)
                .or_else(|| value.ty().register(world))
                .ok_or_else(missing)??;
            let mut portable = |entity: Entity| {
                if !entity.is_local() {
                    return entity;
                } else if !world.is_definition(entity) || world.saved_name(entity).is_none() {
                    return Entity::NULL;
                }
                let path = world.saved_path(entity);
                let handle = definition_handle(&path);
                self.definitions.insert(handle, path);
                handle
            };
            let mut plain = world.to_plain(value.as_ref())?;
            plain.map_entities(&mut portable);
            frame.inputs.push((portable(ty), plain));
        }
        // From the plain values, so that this frame is just what its replay will be.
        self.play(world, &frame)?;
        let is_due = (self.frames.len() + 1).is_multiple_of(self.interval as usize);
        frame.digest = is_due.then(|| world.digest()).transpose()?;
        self.frames.push(frame);
        Ok(())
    }

    fn play(&self, world: &mut World, frame: &Frame) -> Result<()> {
        for (ty, input) in &frame.inputs {
            let find = |handle| own_handle(world, &self.definitions, handle);
            let (entity, mut input) = (find(*ty), input.clone());
            input.map_entities(&mut { find });
            let missing = || {
                Error::new(
                    ErrorKind::Missing,
                    format!("the game has no type {}", handles::spell(*ty, &self.definitions)),
                )
            };
            let value =
                world.from_plain(&input, world.declared_type(entity).ok_or_else(missing)?)?;
            world.set_value(entity, entity, value)?;
        }
        advance(world, frame.dt)
    }

    /// The save that it starts from.
    pub fn save(&self) -> &Save {
        &self.start
    }

    /// How many frames it has.
    pub fn frames(&self) -> usize {
        self.frames.len()
    }

    /// Restores the save, and plays all frames. Fails at the first digest that differs, naming the frame.
    pub fn replay(&self, world: &mut World) -> Result<()> {
        world.restore_save(&self.start)?;
        (0..self.frames.len()).try_for_each(|frame| self.replay_frame(world, frame))
    }

    /// Plays one frame, counted from 0, in a world that is as it was before that frame.
    pub fn replay_frame(&self, world: &mut World, at: usize) -> Result<()> {
        let missing = || Error::new(ErrorKind::Missing, format!("the recording has no frame {at}"));
        let frame = self.frames.get(at).ok_or_else(missing)?;
        self.play(world, frame)?;
        match frame.digest.map(|recorded| world.digest().map(|now| (recorded, now))).transpose()? {
            Some((recorded, now)) if recorded != now => {
                let message = format!(
                    "the replay differs after frame {at}: its digest is {now:016x}, not {recorded:016x}"
                );
                Err(Error::new(ErrorKind::Invalid, message))
            }
            _ => Ok(()),
        }
    }

    /// What differs from here to another recording: in their saves, and in the first frame that differs.
    pub fn diff(&self, other: &Self) -> Result<Vec<Difference>> {
        let mut found = self.start.diff(&other.start)?;
        let names = [self, other]
            .map(|it| Contents { definitions: it.definitions.clone(), ..Contents::default() });
        let sides = [Speller::new(&names[0]), Speller::new(&names[1])];
        for at in 0..self.frames.len().max(other.frames.len()) {
            let frames = [self, other].map(|it| it.frames.get(at));
            let has_digests =
                frames.iter().all(|frame| frame.is_some_and(|it| it.digest.is_some()));
            let [before, after] = frames.map(|frame| {
                let Frame { dt, inputs, digest } = frame?;
                let inputs = Plain::Map(
                    inputs.iter().map(|(ty, value)| ((*ty).into(), value.clone())).collect(),
                );
                let digest = digest.filter(|_| has_digests).map(|digest| format!("{digest:016x}"));
                Some(Plain::record([
                    ("dt", (*dt).into()),
                    ("inputs", inputs),
                    ("digest", digest.into()),
                ]))
            });
            if before != after {
                let whole = Difference::of_world(&format!("frame {at}"), None, [None, None]);
                members(&sides, [before.as_ref(), after.as_ref()], "", &whole, &mut found);
                break;
            }
        }
        Ok(found)
    }

    /// The recording as a file's content.
    pub fn to_bytes(&self, encoding: Encoding) -> Result<Vec<u8>> {
        match encoding {
            Encoding::Binary => binary::seal(Holds::Recording, |out| self.write(out)),
            Encoding::Json => Ok(json::print(Holds::Recording, self.to_json()?)),
        }
    }

    /// Reads either encoding, as [`Save::from_bytes`] does.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        match binary::is_binary(bytes) {
            true => binary::open(bytes, Holds::Recording, Self::read),
            false => Self::from_json(&json::parse(bytes, Holds::Recording)?),
        }
    }

    /// Whether a file says that it is a recording.
    pub fn is_in(bytes: &[u8]) -> bool {
        binary::holds(bytes).or_else(|| json::identify(bytes, Holds::Recording).ok()?.1)
            == Some(Holds::Recording)
    }

    fn write(&self, out: &mut Vec<u8>) -> Result<()> {
        binary::write_save(&self.start, out)?;
        out.uint(self.interval.into());
        binary::write_definitions(&self.definitions, out);
        out.size(self.frames.len());
        for frame in &self.frames {
            out.extend(frame.dt.to_le_bytes());
            out.size(frame.inputs.len());
            for (ty, value) in &frame.inputs {
                out.entity(*ty);
                value.pack(out)?;
            }
            out.push(frame.digest.is_some().into());
            out.extend(frame.digest.into_iter().flat_map(u64::to_le_bytes));
        }
        Ok(())
    }

    fn read(from: &mut Reader<'_>) -> Result<Self> {
        let (start, interval, definitions) =
            (binary::read_save(from)?, from.uint()?, binary::read_definitions(from)?);
        let frames = from.list(|from| {
            let (dt, inputs) = (
                f32::from_le_bytes(from.array()?),
                from.list(|from| Ok((from.entity()?, Plain::unpack(from)?)))?,
            );
            Ok(Frame {
                dt,
                inputs,
                digest: from.flag()?.then(|| from.array().map(u64::from_le_bytes)).transpose()?,
            })
        })?;
        Ok(Self { start, interval, definitions, frames, _lockstep: None })
    }

    fn to_json(&self) -> Result<Json> {
        let paths = &self.definitions;
        let frames = self.frames.iter().map(|Frame { dt, inputs, digest }| {
            let inputs = inputs.iter().map(|(ty, it)| {
                Json::array([handles::spell(*ty, paths).into(), values::tagged(it, paths)])
            });
            let digest = digest.map_or(Json::Null, |digest| format!("{digest:016x}").into());
            Json::sparse([
                ("dt", values::float((*dt).into(), true)),
                ("inputs", Json::array(inputs)),
                ("digest", digest),
            ])
        });
        let save = json::write_save(&Document::of(&self.start)?)?;
        Ok(Json::sparse([
            ("save", save),
            ("interval", Json::whole(self.interval)),
            ("frames", Json::array(frames)),
        ]))
    }

    fn from_json(json: &Json) -> Result<Self> {
        let mut definitions = Paths::new();
        let frame = |frame: &Json| {
            let inputs = frame.get("inputs").each(|input| {
                let [ty, value] = input.pair()?;
                Ok((
                    handles::entity(ty.text()?, &mut definitions)?,
                    values::read_tagged(value, &mut definitions)?,
                ))
            })?;
            let digest = frame.read("digest", |it| {
                (!matches!(it, Json::Null)).then(|| json::digest(it)).transpose()
            })?;
            Ok(Frame { dt: frame.read("dt", values::read_float)? as f32, inputs, digest })
        };
        let frames = json.read("frames", |frames| frames.each(frame)).map_err(damaged)?;
        let interval = json.read("interval", Json::number).map_err(damaged)?;
        Ok(Self {
            start: json::read_save(json.get("save"))?,
            interval,
            definitions,
            frames,
            _lockstep: None,
        })
    }
}
