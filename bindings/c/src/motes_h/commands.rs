//! Commands of the shell that are written in C.

use super::{between_frames, invalid, utf8};
use crate::fatal::{self, CText, Call, c_string};
use crate::state::{enter, state};
use motes::script::{self, Function};
use motes::shell::{Resource, Sessions};
use motes::{Entity, Error, ErrorKind, Result, Type, Value, World};
use std::ffi::c_char;

const MAX_PARAMS: usize = 8;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Bool,
    Int,
    Float,
    String,
    Entity,
    Resource,
}

#[repr(C)]
#[derive(Clone, Copy)]
union Any {
    boolean: u8,
    integer: i64,
    number: f64,
    string: *const c_char,
    entity: u64,
}

#[repr(C)]
struct ParamDesc {
    name: CText,
    kind: u32,
    brief: CText,
    optional: bool,
}

#[repr(C)]
struct Run {
    session: u64,
    user_data: usize,
    count: u32,
    args: [Any; MAX_PARAMS],
    result: Any,
    error: *const c_char,
}

type Callback = unsafe extern "C" fn(*mut Run);

#[repr(C)]
pub struct CommandDesc {
    path: CText,
    brief: CText,
    params: [ParamDesc; MAX_PARAMS],
    result: u32,
    callback: Option<Callback>,
    user_data: usize,
}

impl Kind {
    /// None for `MotesVoid`.
    fn of(call: Call, number: u32) -> Option<Self> {
        let all = [Self::Bool, Self::Int, Self::Float, Self::String, Self::Entity, Self::Resource];
        let kind = all.get((number as usize).checked_sub(1)?).copied();
        kind.or_else(|| call.fatal(format_args!("{number} is no motes_type_t")))
    }

    fn ty(self) -> Type {
        match self {
            Self::Bool => Type::of::<bool>(),
            Self::Int => Type::of::<i64>(),
            Self::Float => Type::of::<f64>(),
            Self::String => Type::of::<String>(),
            Self::Entity => Type::of::<Entity>(),
            Self::Resource => Type::of::<Resource>(),
        }
    }

    /// # Safety
    /// The result is zeroes, or has been given a value of this kind.
    unsafe fn read(self, world: &World, session: Entity, result: Any) -> Result<Value> {
        // SAFETY: the caller's promise.
        unsafe {
            let text = || fatal::text(result.string).unwrap_or_default();
            Ok(match self {
                Self::Bool => Value::reflect(result.boolean != 0),
                Self::Int => Value::reflect(result.integer),
                Self::Float => Value::reflect(result.number),
                Self::String => Value::reflect(text().into_owned()),
                Self::Entity => Value::reflect(Entity::from_bits(result.entity)),
                Self::Resource => Value::reflect(world.read_resource(session, &text())?.0),
            })
        }
    }
}

fn run(
    world: &mut World,
    call: script::Call<'_>,
    (callback, user_data, result): (Callback, usize, Option<Kind>),
) -> Result<Option<Value>> {
    let (zero, mut strings) = (Any { integer: 0 }, Vec::new());
    let (session, count) = (call.context.to_bits(), call.arguments.len() as u32);
    let mut run = Run {
        session,
        user_data,
        count,
        args: [zero; MAX_PARAMS],
        result: zero,
        error: std::ptr::null(),
    };
    for (at, arg) in run.args.iter_mut().enumerate() {
        if let Some(text) = call.get::<String>(at) {
            strings.push(c_string(text));
            arg.string = strings[strings.len() - 1].as_ptr();
        }
        call.get::<bool>(at).into_iter().for_each(|&it| arg.boolean = it.into());
        call.get(at).into_iter().for_each(|&it| arg.integer = it);
        call.get(at).into_iter().for_each(|&it| arg.number = it);
        call.get::<Entity>(at).into_iter().for_each(|it| arg.entity = it.to_bits());
    }
    // SAFETY: the callback is the game's, and fills the result and the error as the header asks.
    unsafe {
        state().lend(world, || callback(&raw mut run));
        match fatal::text(run.error) {
            Some(message) => Err(Error::new(ErrorKind::Other, message)),
            None => result.map(|kind| kind.read(world, call.context, run.result)).transpose(),
        }
    }
}

fn describe(call: Call, desc: &CommandDesc) -> Result<(String, Function)> {
    let text = |text: &CText| text.lossy().unwrap_or_default().into_owned();
    let result = Kind::of(call, desc.result);
    let body = (call.required("the callback", desc.callback), desc.user_data, result);
    let mut function =
        Function::new(move |world, call| run(world, call, body)).brief(&text(&desc.brief));
    for param in desc.params.iter().take_while(|param| param.name.get().is_some()) {
        let kind = Kind::of(call, param.kind).filter(|&kind| kind != Kind::Resource);
        let name = text(&param.name);
        let kind = kind.ok_or_else(|| {
            invalid(format!("the parameter `{name}` has no type that can be typed"))
        })?;
        let add = if param.optional { Function::optional } else { Function::param };
        function = add(function, &name, kind.ty(), &text(&param.brief));
    }
    if let Some(kind) = result {
        function = function.returns(kind.ty());
    }
    Ok((utf8(call, "the path", &desc.path)?, function))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn motes_command_init(desc: Option<&CommandDesc>) -> bool {
    // SAFETY: C is the caller.
    let (call, state, world) = unsafe { enter("motes_command_init") };
    let described = describe(call, call.required("the descriptor", desc));
    between_frames(call, state, || {
        described.and_then(|(path, function)| world.add_command(&path, function))
    })
    .is_some()
}
