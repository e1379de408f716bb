//! Queues of messages, and how far each system has read them.

use crate::builtin::ON_START;
use crate::collections::TypeMap;
use crate::persist::{Plain, Reading, State};
use crate::persist::{by_path, misfit};
use crate::{Commands, Entity, Error, ErrorKind, Reflect, Result, Type, Value, World};
use std::any::{Any, TypeId};

/// What systems tell each other through a [`Writer`](crate::Writer) and a [`Reader`](crate::Reader).
/// Any type with `#[derive(Reflect, Clone)]` is one, so that snapshots and saves can hold it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` can't be a message",
    note = "add `#[derive(Reflect, Clone)]` to it"
)]
pub trait Message: Reflect + Clone {}

#[diagnostic::do_not_recommend]
impl<T: Reflect + Clone> Message for T {}

/// How far one system has read.
struct Bookmark<T> {
    system: Entity,
    seen: usize,
    /// What a local system has yet to read of the messages that the simulation has dropped.
    backlog: Vec<T>,
    /// What it was last handed, if that had a backlog.
    handed: Vec<T>,
}

impl<T> Bookmark<T> {
    fn new(system: Entity, seen: usize) -> Self {
        Self { system, seen, backlog: Vec::new(), handed: Vec::new() }
    }
}

pub(crate) struct Channel<T> {
    pub(crate) messages: Vec<T>,
    readers: Vec<Bookmark<T>>,
}

impl<T: Message> Channel<T> {
    /// The messages that a system has not seen, which it then has.
    #[inline]
    pub(crate) fn read(&mut self, system: Entity) -> &[T] {
        let Some(mark) = self.readers.iter_mut().find(|mark| mark.system == system) else {
            return &[];
        };
        let unread = &self.messages[std::mem::replace(&mut mark.seen, self.messages.len())..];
        mark.handed.clear();
        if mark.backlog.is_empty() {
            return unread;
        }
        mark.backlog.extend_from_slice(unread);
        std::mem::swap(&mut mark.backlog, &mut mark.handed);
        &mark.handed
    }
}

/// A [`Channel`] without its type. A copy of one has only the readers that are simulated.
trait AnyChannel: Any + Send + Sync {
    fn ty(&self) -> Type;
    fn empty(&self) -> Box<dyn AnyChannel>;
    fn is_empty(&self) -> bool;
    fn subscribe(&mut self, system: Entity, reads: bool);
    fn drop_read(&mut self, world: &World);
    fn copy_from(&mut self, live: &dyn AnyChannel, world: &World);
    fn go_back_to(&mut self, copy: Option<&dyn AnyChannel>, world: &World);
    fn write(&self, world: &World) -> Result<Plain>;
    fn read_copy(&mut self, plain: &Plain, reading: &mut Reading<'_>) -> Result<()>;
}

fn typed<T: Message>(channel: &dyn AnyChannel) -> &Channel<T> {
    (channel as &dyn Any).downcast_ref().expect("a copy has the type of its channel")
}

impl<T: Message> AnyChannel for Channel<T> {
    fn ty(&self) -> Type {
        Type::of::<T>()
    }

    fn empty(&self) -> Box<dyn AnyChannel> {
        Box::new(Self { messages: Vec::new(), readers: Vec::new() })
    }

    fn is_empty(&self) -> bool {
        self.messages.is_empty()
    }

    fn subscribe(&mut self, system: Entity, reads: bool) {
        match self.readers.iter().position(|mark| mark.system == system) {
            None if reads => self.readers.push(Bookmark::new(system, 0)),
            Some(at) if !reads => _ = self.readers.remove(at),
            _ => {}
        }
    }

    fn drop_read(&mut self, world: &World) {
        let waits = |mark: &Bookmark<T>| world.will_run(mark.system);
        let simulated = self.readers.iter().filter(|mark| world.is_definition(mark.system));
        let read = simulated.filter(|mark| waits(mark)).map(|mark| mark.seen).min();
        let read = read.unwrap_or(self.messages.len());
        for mark in self.readers.iter_mut().filter(|mark| mark.seen < read && waits(mark)) {
            mark.backlog.extend_from_slice(&self.messages[mark.seen..read]);
            mark.seen = read;
        }
        self.readers.iter_mut().for_each(|mark| mark.seen = mark.seen.saturating_sub(read));
        self.messages.drain(..read);
    }

    fn copy_from(&mut self, live: &dyn AnyChannel, world: &World) {
        let live = typed::<T>(live);
        self.messages.clone_from(&live.messages);
        self.readers.clear();
        let marks = live.readers.iter().filter(|it| it.seen > 0 && world.is_definition(it.system));
        self.readers.extend(marks.map(|mark| Bookmark::new(mark.system, mark.seen)));
    }

    fn go_back_to(&mut self, copy: Option<&dyn AnyChannel>, world: &World) {
        let (messages, marks) = copy
            .map(typed::<T>)
            .map_or((&[][..], &[][..]), |copy| (&copy.messages[..], &copy.readers[..]));
        // All that can panic comes first, so that no bookmark is ever past the end.
        let messages = messages.to_vec();
        for mark in &mut self.readers {
            if !world.is_definition(mark.system) && world.will_run(mark.system) {
                mark.backlog.extend_from_slice(&self.messages[mark.seen..]);
            }
        }
        for mark in &mut self.readers {
            let then = marks.iter().find(|then| then.system == mark.system);
            mark.seen = match world.is_definition(mark.system) {
                true => then.map_or(0, |then| then.seen),
                false => messages.len(),
            };
        }
        self.messages = messages;
    }

    fn write(&self, world: &World) -> Result<Plain> {
        let plain = |message: &T| world.to_plain(Value::reflect(message.clone()).as_ref());
        let messages = Plain::List(self.messages.iter().map(plain).collect::<Result<_>>()?);
        let marks = self.readers.iter().map(|mark| (mark.system, mark.seen.into()));
        Ok(Plain::List(vec![messages, by_path(world, marks)]))
    }

    fn read_copy(&mut self, plain: &Plain, reading: &mut Reading<'_>) -> Result<()> {
        let [messages, marks] = plain.tuple()?;
        for message in messages.items()? {
            self.messages.extend(reading.world.from_plain(message, &self.ty())?.downcast().ok());
        }
        for (key, seen) in marks.entries()? {
            let (system, seen) = (key.to()?, seen.to::<usize>()?);
            match seen <= self.messages.len() {
                true => self.readers.push(Bookmark::new(system, seen)),
                false => misfit(reading, system, "has read more messages than there are")?,
            }
        }
        Ok(())
    }
}

/// A channel for each type of message, in the order of their first use.
#[derive(Default)]
pub(crate) struct Channels {
    all: Vec<Box<dyn AnyChannel>>,
    places: TypeMap<usize>,
}

impl Channels {
    /// The place of a type's channel. Fails if saves could not tell it from another's.
    #[inline]
    pub(crate) fn open<T: Message>(&mut self) -> Result<usize> {
        match self.places.get(TypeId::of::<T>()) {
            Some(&at) => Ok(at),
            None => self.add(TypeId::of::<T>(), Channel::<T> { messages: vec![], readers: vec![] }),
        }
    }

    #[cold]
    fn add(&mut self, id: TypeId, channel: impl AnyChannel) -> Result<usize> {
        let ty = channel.ty();
        if self.all.iter().any(|known| known.ty().name() == ty.name()) {
            let message = format!("two types of message are called {}", ty.name());
            return Err(Error::new(ErrorKind::NameTaken, message));
        }
        self.places.insert(id, self.all.len());
        self.all.push(Box::new(channel));
        Ok(self.all.len() - 1)
    }

    #[inline]
    pub(crate) fn at<T: Message>(&mut self, place: usize) -> &mut Channel<T> {
        let channel: &mut dyn Any = &mut *self.all[place];
        channel.downcast_mut().expect("the place is that of the type's channel")
    }

    /// Makes a system a reader of exactly these types.
    pub(super) fn subscribe(&mut self, system: Entity, types: &[Type]) {
        self.all.iter_mut().for_each(|it| it.subscribe(system, types.contains(&it.ty())));
    }
}

impl World {
    /// Writes a message from outside any system. Fails if another type of message has its name.
    #[inline]
    pub fn write_message<T: Message>(&mut self, message: T) -> Result<()> {
        let at = self.schedule.channels.open::<T>()?;
        self.schedule.channels.at(at).messages.push(message);
        Ok(())
    }

    /// How many messages of a type are kept for systems that have yet to read them.
    pub fn kept_messages<T: Message>(&self) -> usize {
        let channels = &self.schedule.channels;
        let at = channels.places.get(TypeId::of::<T>());
        at.map_or(0, |&at| typed::<T>(&*channels.all[at]).messages.len())
    }

    /// Whether a system is on, and in a phase that is on and will come again.
    fn will_run(&self, system: Entity) -> bool {
        let is_to_come = |phase| phase != ON_START || !self.schedule.clock.has_started;
        let phase = self.schedule.about(system).map(|about| about.phase);
        self.is_active(system) && phase.is_some_and(|it| self.is_enabled(it) && is_to_come(it))
    }

    /// Drops the messages that each enabled reader has seen.
    #[inline]
    pub(super) fn drop_read_messages(&mut self) {
        if !self.schedule.channels.all.is_empty() {
            self.for_each_channel(|channel, world| {
                if !channel.is_empty() {
                    channel.drop_read(world);
                }
            });
            self.store.caught.resume();
        }
    }

    /// Holds back a panic in a message's `Clone` or `Drop`.
    fn for_each_channel(&mut self, visit: impl Fn(&mut dyn AnyChannel, &World)) {
        let mut all = std::mem::take(&mut self.schedule.channels.all);
        let mut caught = std::mem::take(&mut self.store.caught);
        for channel in &mut all {
            caught.run(|| visit(&mut **channel, self));
        }
        (self.schedule.channels.all, self.store.caught) = (all, caught);
    }
}

impl Commands<'_> {
    /// Queues [`World::write_message`]. This is how parallel systems, hooks and observers write.
    pub fn write_message<T: Message>(&mut self, message: T) {
        self.run(|world| world.write_message(message));
    }
}

/// A copy of each channel.
#[derive(Default)]
pub(super) struct SimulatedMessages(Vec<Box<dyn AnyChannel>>);

impl State for SimulatedMessages {
    const NAME: &'static str = "motes.messages";

    fn capture(&mut self, world: &World) -> Result<()> {
        let live = &world.schedule.channels.all;
        let alike = self.0.iter().zip(live).take_while(|(a, b)| a.ty() == b.ty()).count();
        self.0.truncate(alike);
        self.0.extend(live[alike..].iter().map(|channel| channel.empty()));
        self.0.iter_mut().zip(live).for_each(|(copy, live)| copy.copy_from(&**live, world));
        Ok(())
    }

    fn restore(&self, world: &mut World) {
        world.for_each_channel(|channel, world| {
            let copy = self.0.iter().find(|copy| copy.ty() == channel.ty());
            channel.go_back_to(copy.map(|copy| &**copy), world);
        });
    }

    fn write(&self, world: &World) -> Result<Plain> {
        let used = self.0.iter().filter(|channel| !channel.is_empty());
        let fields = used.map(|it| Ok((it.ty().name().to_owned().into(), it.write(world)?)));
        let mut fields: Vec<(std::borrow::Cow<'_, str>, _)> = fields.collect::<Result<_>>()?;
        fields.sort_by(|a, b| a.0.cmp(&b.0));
        Ok(if fields.is_empty() { Plain::Null } else { Plain::Record(fields) })
    }

    fn read(plain: &Plain, reading: &mut Reading<'_>) -> Result<Self> {
        let mut copies = Vec::new();
        let fields = match plain {
            Plain::Null => &[][..],
            Plain::Record(fields) => fields,
            _ => return Err(plain.unexpected("a record")),
        };
        for (name, plain) in fields {
            let mut live = reading.world.schedule.channels.all.iter();
            let Some(mut copy) = live.find(|it| it.ty().name() == name).map(|it| it.empty()) else {
                // The next frame would have dropped them.
                reading.notes.push(format!("no system reads the messages of type {name}"));
                continue;
            };
            copy.read_copy(plain, reading)?;
            copies.push(copy);
        }
        Ok(Self(copies))
    }
}
