//! How each kind of field is read and written.

use std::collections::BTreeMap;

use chrono::NaiveDate;
use strum::VariantNames;

use super::{Field, FieldError, Key, RawFields, RawValue, Shape, Table, values};
use crate::catalog::Edition;
use crate::estate::UNKNOWN;
use crate::io::{InputError, choose};
use crate::version::{Distribution, Minor, Version, WindowsRelease};

/// How a struct field maps to the file: one value, several values, or a child table.
pub trait Part<T> {
    fn fields(&self, key: Key, doc: &'static str) -> Vec<Field>;

    fn read(&self, key: Key, raw: &RawFields) -> Result<T, FieldError>;

    fn write(&self, key: Key, value: &T, raw: &mut RawFields);
}

/// A type that one field can hold.
pub trait FieldValue: Sized {
    const SHAPE: Shape;

    fn read(key: Key, raw: &RawValue) -> Result<Self, InputError>;

    fn write(&self) -> Option<RawValue>;

    /// Whether the value is the default, which the file leaves out.
    fn is_implied(&self) -> bool {
        false
    }
}

type Parser<T> = Box<dyn Fn(&str) -> Result<T, InputError>>;

pub struct Codec<T> {
    /// The default of an optional field, or an example value for the error about a missing required field.
    absent: Result<fn() -> T, &'static str>,
    unknown: Option<fn() -> T>,
    read: Option<Parser<T>>,
    more_words: &'static [&'static str],
}

pub fn optional<T: Default>() -> Codec<T> {
    required("").by_default(T::default)
}

pub fn required<T>(example: &'static str) -> Codec<T> {
    Codec { absent: Err(example), unknown: None, read: None, more_words: &[] }
}

/// A field that is unknown unless it is given.
pub fn fact<T>() -> Codec<Option<T>> {
    optional().or_unknown()
}

impl<T> Codec<T> {
    pub fn by_default(self, value: fn() -> T) -> Self {
        Self { absent: Ok(value), ..self }
    }

    /// Other spellings, which the schema lists too.
    pub fn also(self, more_words: &'static [&'static str]) -> Self {
        Self { more_words, ..self }
    }
}

impl Codec<String> {
    /// Replaces the parser of names with another.
    pub fn read_as(self, read: fn(&str) -> Result<String, InputError>) -> Self {
        Self { read: Some(Box::new(read)), ..self }
    }
}

impl<T> Codec<Option<T>> {
    pub fn or_unknown(self) -> Self {
        Self { unknown: Some(|| None), ..self }
    }

    /// Replaces the type's own parser with a stricter one.
    pub fn read_by(self, read: impl Fn(&str) -> Result<T, InputError> + 'static) -> Self {
        Self { read: Some(Box::new(move |text| read(text).map(Some))), ..self }
    }
}

impl<T: FieldValue> Part<T> for Codec<T> {
    fn fields(&self, key: Key, doc: &'static str) -> Vec<Field> {
        let more_words = self.more_words.iter().copied().chain(self.unknown.map(|_| UNKNOWN)).collect();
        vec![Field { key, doc, shape: T::SHAPE, is_required: self.absent.is_err(), more_words }]
    }

    fn read(&self, key: Key, raw: &RawFields) -> Result<T, FieldError> {
        let missing =
            |example| InputError::new(format!("`{key}` is missing")).help(format!("write one, such as {example}"));
        let value = match (raw.value(key), self.unknown) {
            (None, _) => self.absent.map(|absent| absent()).map_err(missing),
            (Some(raw), Some(unknown)) if raw.text.eq_ignore_ascii_case(UNKNOWN) => Ok(unknown()),
            (Some(raw), _) => self.read.as_ref().map_or_else(|| T::read(key, raw), |read| read(&raw.text)),
        };
        value.map_err(|error| key.error(error))
    }

    fn write(&self, key: Key, value: &T, raw: &mut RawFields) {
        match value.write() {
            Some(written) if !value.is_implied() => raw.put(key, written),
            None if !self.absent.is_ok_and(|absent| absent().write().is_none()) => raw.set(key, UNKNOWN),
            _ => {}
        }
    }
}

/// The fields of another table, as if they were this table's own.
pub struct Flattened;

impl<T: Table> Part<T> for Flattened {
    fn fields(&self, _: Key, _: &'static str) -> Vec<Field> {
        T::fields().into()
    }

    fn read(&self, _: Key, raw: &RawFields) -> Result<T, FieldError> {
        T::read(raw)
    }

    fn write(&self, _: Key, value: &T, raw: &mut RawFields) {
        value.write(raw);
    }
}

/// A child table is only described here. `estate/file.rs` reads it.
impl<T: Default> Part<T> for Shape {
    fn fields(&self, key: Key, doc: &'static str) -> Vec<Field> {
        vec![Field { key, doc, shape: *self, is_required: false, more_words: Vec::new() }]
    }

    fn read(&self, _: Key, _: &RawFields) -> Result<T, FieldError> {
        Ok(T::default())
    }

    fn write(&self, _: Key, _: &T, _: &mut RawFields) {}
}

/// Implements [`FieldValue`] for a type, from its shape and from how it is read and written.
macro_rules! value {
    ($type:ty, $shape:expr, $read:expr, $write:expr $(, implied $implied:expr)?) => {
        impl $crate::estate::fields::FieldValue for $type {
            const SHAPE: $crate::estate::fields::Shape = $shape;

            fn read(key: $crate::estate::Key, raw: &$crate::estate::RawValue) -> Result<Self, $crate::io::InputError> {
                let read: fn($crate::estate::Key, &$crate::estate::RawValue) -> Result<Self, _> = $read;
                read(key, raw)
            }

            fn write(&self) -> Option<$crate::estate::RawValue> {
                let write: fn(&Self) -> _ = $write;
                Some(write(self))
            }

            $(fn is_implied(&self) -> bool {
                *self == $implied
            })?
        }
    };
}

/// Implements [`FieldValue`] for enums whose values are words.
macro_rules! word_value {
    ($($type:ty $(: implied $implied:expr)?),+) => {$(
        $crate::estate::fields::value!(
            $type,
            $crate::estate::fields::Shape::Word(<$type as strum::VariantNames>::VARIANTS),
            |key, raw| $crate::io::choose(&format!("{key} value"), &raw.text),
            |word| $crate::estate::RawValue::text(word)
            $(, implied $implied)?
        );
    )+};
}

/// Declares enums whose values are kebab-case words, in the estate file and in JSON alike.
macro_rules! word_enums {
    ($($(#[$attribute:meta])* pub enum $name:ident $variants:tt)+) => {$(
        $(#[$attribute])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
        #[derive(serde::Serialize, strum::Display, strum::EnumString, strum::VariantNames)]
        #[serde(rename_all = "kebab-case")]
        #[strum(serialize_all = "kebab-case")]
        #[non_exhaustive]
        pub enum $name $variants

        $crate::estate::fields::word_value!($name);
    )+};
}
pub(in crate::estate) use {value, word_enums, word_value};

word_value!(Edition);
value!(String, Shape::Text, |_, raw| values::name(&raw.text), |it| RawValue::text(it));
value!(Version, Shape::Text, |_, raw| raw.text.parse(), |it| RawValue::text(it));
value!(Minor, Shape::Text, |_, raw| raw.text.parse(), |it| RawValue::text(it));
value!(NaiveDate, Shape::Text, |_, raw| crate::date::parse(&raw.text), |it| RawValue::text(it));
value!(WindowsRelease, Shape::TextOrNumber, |_, raw| values::one_windows(&raw.text), |it| RawValue::text(it));
value!(Vec<WindowsRelease>, Shape::List(&Shape::TextOrNumber), |_, raw| values::windows(raw), |it| RawValue::list(it));
value!(Vec<String>, Shape::List(&Shape::Text), |_, raw| raw.items(&['\n']).map(values::line).collect(), |it| {
    RawValue::list(it)
});
value!(u16, Shape::Number, |_, raw| values::days(&raw.text), |&it| RawValue::number(it));
value!(bool, Shape::Flag, |_, raw| values::yes_or_no(&raw.text), |&it| RawValue::flag(it), implied false);
value!(Distribution, Shape::Word(Distribution::VARIANTS), |_, raw| choose("distribution", &raw.text), |it| {
    RawValue::text(it.key())
});
value!(
    BTreeMap<String, Minor>,
    Shape::Pairs(&Shape::Text),
    |_, raw| values::pairs(raw, "longhorn=1.6", values::addon_name, str::parse),
    |lines| RawValue::pairs(lines)
);

impl<T: FieldValue> FieldValue for Option<T> {
    const SHAPE: Shape = T::SHAPE;

    fn read(key: Key, raw: &RawValue) -> Result<Self, InputError> {
        T::read(key, raw).map(Some)
    }

    fn write(&self) -> Option<RawValue> {
        self.as_ref()?.write()
    }
}
