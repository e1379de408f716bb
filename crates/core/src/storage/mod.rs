//! Untyped memory behind a safe face.

#![allow(unsafe_code)]

pub(crate) mod types;
