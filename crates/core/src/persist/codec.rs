//! The plain form of typed values: through reflection, or through a codec.

use super::convert::Converter;
use super::scalars::widen;
use super::{Form, Plain, deeper};
use crate::{Component, Error, ErrorKind, Kind, Result, Scalar, Type, Value, ValueRef, World};

type Encode = dyn Fn(ValueRef<'_>, &World) -> Result<Plain> + Send + Sync;
type Decode = dyn Fn(&Plain, u32, &World) -> Result<Value> + Send + Sync;

pub(crate) struct Codec {
    name: String,
    version: u32,
    encode: Box<Encode>,
    decode: Box<Decode>,
}

/// The name under which what a codec gave is a [`Plain::Named`].
pub(super) fn label(name: &str, version: u32) -> String {
    format!("{name}@{version}")
}

impl Codec {
    pub(super) fn form(&self) -> Form {
        Form::Coded(self.name.clone(), self.version)
    }

    pub(super) fn encode(&self, value: ValueRef<'_>, world: &World) -> Result<Plain> {
        (self.encode)(value, world).map_err(|error| self.blame(&error))
    }

    /// Decodes what this version of it gave.
    pub(super) fn decode_own(&self, plain: &Plain, world: &World) -> Result<Value> {
        (self.decode)(plain, self.version, world).map_err(|error| self.blame(&error))
    }

    /// Decodes a value with a [`label`].
    pub(super) fn decode(&self, plain: &Plain, world: &World) -> Result<Value> {
        let Plain::Named(named) = plain else {
            return Err(self.blame(&plain.unexpected("a value of its own")));
        };
        let version =
            named.0.strip_prefix(&self.name).and_then(|rest| rest.strip_prefix('@')?.parse().ok());
        match version.filter(|&version| version <= self.version) {
            Some(version) => {
                (self.decode)(&named.1, version, world).map_err(|error| self.blame(&error))
            }
            None => {
                let message = format!(
                    "the codec {} can't read what {} wrote",
                    label(&self.name, self.version),
                    named.0
                );
                Err(Error::new(ErrorKind::Type, message))
            }
        }
    }

    fn blame(&self, error: &Error) -> Error {
        Error::new(error.kind(), format!("the codec {}: {error}", self.name))
    }
}

impl World {
    /// Lets saves and digests hold a component that has no reflection. `name` never changes, and
    /// `decode` is told the `version`, this one or an earlier, that encoded its value.
    ///
    /// Both get the world for its definitions. While decoding, its simulation is still the old one.
    ///
    /// Fails if the type has reflection.
    pub fn register_codec<C: Component + Clone>(
        &mut self,
        name: &str,
        version: u32,
        encode: impl Fn(&C, &World) -> Result<Plain> + Send + Sync + 'static,
        decode: impl Fn(&Plain, u32, &World) -> Result<C> + Send + Sync + 'static,
    ) -> Result<()> {
        let ty = Type::of_component::<C>()?;
        if ty.is_reflected() {
            return Err(Error::new(
                ErrorKind::Type,
                format!("{ty} has reflection, so it takes no codec"),
            ));
        }
        self.component::<C>()?;
        let codec = Codec {
            name: name.to_owned(),
            version,
            encode: Box::new(move |value, world| {
                encode(value.downcast().expect("it is a `C`"), world)
            }),
            decode: Box::new(move |plain, version, world| {
                decode(plain, version, world).map(Value::new)
            }),
        };
        self.persisted.codecs.insert(ty, codec);
        Ok(())
    }

    pub(super) fn codec_of(&self, ty: &Type) -> Result<&Codec> {
        self.persisted.codecs.get(ty).ok_or_else(|| {
            let advice = "derive `Reflect` for it, register a codec, or mark it `Local`";
            Error::new(ErrorKind::Type, format!("{ty} can't be saved: {advice}"))
        })
    }

    /// The plain form of a value. Fails, naming the type, if it has no reflection and no codec.
    pub fn to_plain(&self, value: ValueRef<'_>) -> Result<Plain> {
        self.plain_at(value, 0)
    }

    fn plain_at(&self, value: ValueRef<'_>, depth: usize) -> Result<Plain> {
        let part = |part: ValueRef<'_>| self.plain_at(part, deeper(depth)?);
        let record = || {
            let fields = value
                .members()
                .map(|(member, it)| Ok((member.name().to_owned().into(), part(it)?)));
            fields.collect::<Result<_>>().map(Plain::Record)
        };
        Ok(match (value.ty().kind(), value.scalar()) {
            (
                kind @ (Kind::Enum { constants, .. } | Kind::Bitmask { constants, .. }),
                Some(Scalar::Int(number)),
            ) => {
                let constants =
                    constants.iter().map(|constant| (constant.name(), constant.value()));
                Plain::constant(number, constants, matches!(kind, Kind::Bitmask { .. }))
            }
            (_, Some(scalar)) => {
                value.exact_f32().map_or(scalar.into(), |float| widen(float).into())
            }
            (Kind::Struct { .. }, _) => record()?,
            (Kind::DataEnum { .. }, _) => {
                Plain::named(value.variant().expect("it has one").1.name(), record()?)
            }
            (Kind::Array { .. } | Kind::Vector { .. }, _) => {
                Plain::List(value.elements().map(part).collect::<Result<_>>()?)
            }
            (Kind::Map { .. }, _) => Plain::Map(
                value
                    .entries()
                    .map(|(key, it)| Ok((part(key)?, part(it)?)))
                    .collect::<Result<_>>()?,
            ),
            (Kind::Option { .. }, _) => {
                value.some().map(part).transpose()?.map_or(Plain::Null, Plain::some)
            }
            (Kind::Opaque { .. }, _) => part(value.to_repr()?.as_ref())?,
            _ => {
                let codec = self.codec_of(value.ty())?;
                Plain::named(label(&codec.name, codec.version), codec.encode(value, self)?)
            }
        })
    }

    /// The value of `ty` that has this plain form, or had it in an earlier version of the type.
    /// Members are matched by name or former name, and converted. Missing ones get their defaults.
    pub fn from_plain(&self, plain: &Plain, ty: &Type) -> Result<Value> {
        Converter { world: self, losses: None }.value(plain, ty, 0)
    }
}
