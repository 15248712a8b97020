//! Small helpers for the words that people read and type.

use std::borrow::Cow;
use std::fmt::Display;

use unicode_width::UnicodeWidthStr;

pub use itertools::join;

/// Whether a character could move the cursor, start an escape sequence or reorder a line.
pub fn is_disruptive(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// The text with each disruptive character spelled out, so that it shows and does nothing.
pub fn printable(text: &str) -> Cow<'_, str> {
    // Without an early exit, this looks at many bytes at once.
    let is_plain = text.bytes().fold(true, |is_plain, byte| is_plain & matches!(byte, b' '..=b'~'));
    if is_plain || !text.contains(is_disruptive) {
        return text.into();
    }
    let spell = |c: char| if is_disruptive(c) { c.escape_default().collect() } else { String::from(c) };
    text.chars().map(spell).collect()
}

/// Something the user typed, made safe and short enough to repeat in a message.
pub fn quoted(text: &str) -> String {
    const MAX_LENGTH: usize = 60;
    match text.char_indices().nth(MAX_LENGTH) {
        Some((end, _)) => format!("`{}…`", printable(&text[..end])),
        None => format!("`{}`", printable(text)),
    }
}

/// The one of `choices` that `word` is likely a misspelling of.
pub fn nearest<'a>(word: &str, choices: &[&'a str]) -> Option<&'a str> {
    let word: String = word.chars().take(40).flat_map(char::to_lowercase).collect();
    let distance = |choice: &str| strsim::damerau_levenshtein(&word, &choice.to_lowercase());
    choices.iter().copied().min_by_key(|it| distance(it)).filter(|it| distance(it) <= it.len().div_ceil(3))
}

/// Advice for a word that is not one of `choices`: the nearest, or else all of them.
pub fn suggest(word: &str, choices: &[&str]) -> String {
    const MAX_CHOICES: usize = 40;
    const EXAMPLES: usize = 5;
    match nearest(word, choices) {
        Some(nearest) => format!("did you mean `{nearest}`?"),
        _ if choices.is_empty() => "there is none".into(),
        _ if choices.len() > MAX_CHOICES => format!("write one such as {}", list(&choices[..EXAMPLES], "or")),
        _ => format!("write one of {}", list(choices, "or")),
    }
}

/// `a, b and c`, with `conjunction` before the last.
pub fn list<T: Display>(items: impl IntoIterator<Item = T>, conjunction: &str) -> String {
    let items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    match items.as_slice() {
        [rest @ .., last] if !rest.is_empty() => format!("{} {conjunction} {last}", rest.join(", ")),
        _ => items.concat(),
    }
}

/// `a, b, c and 4 more`.
pub fn some_of(names: &[String], most: usize) -> String {
    match names.split_at_checked(most) {
        Some((named, rest)) if !rest.is_empty() => format!("{} and {} more", join(named, ", "), rest.len()),
        _ => list(names, "and"),
    }
}

/// The values of each key, both in the order in which they first appear. A value that repeats at once counts once.
pub fn grouped<K: Eq + std::hash::Hash, V: PartialEq>(pairs: impl IntoIterator<Item = (K, V)>) -> Vec<(K, Vec<V>)> {
    let mut groups = indexmap::IndexMap::<K, Vec<V>, foldhash::fast::RandomState>::default();
    for (key, value) in pairs {
        groups.entry(key).or_default().push(value);
    }
    groups.values_mut().for_each(Vec::dedup);
    groups.into_iter().collect()
}

/// Whether `text` holds every one of `words`, in any letter case.
pub fn has_words(text: &str, words: &str) -> bool {
    let text = text.to_lowercase();
    words.to_lowercase().split_whitespace().all(|word| text.contains(word))
}

/// `text`, with spaces after it to fill `width` columns of a terminal.
pub fn pad(text: &str, width: usize) -> String {
    format!("{text}{}", " ".repeat(width.saturating_sub(text.width())))
}

/// The lines of `text` within `width` columns, the first after `lead` and the rest below it. No version is split.
pub fn wrap(lead: &str, text: &str, width: usize) -> Vec<String> {
    let indent = " ".repeat(lead.width());
    let options = textwrap::Options::new(width).initial_indent(lead).subsequent_indent(&indent).break_words(false);
    let options = options.word_splitter(textwrap::WordSplitter::NoHyphenation);
    textwrap::wrap(text, options).into_iter().map(Cow::into_owned).collect()
}

/// `1 step`, `2 steps`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Serializes types through `Display` and deserializes them through `FromStr`.
macro_rules! serde_as_text {
    ($($name:ty),+) => {$(
        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
            }
        }
    )+};
}
pub(crate) use serde_as_text;

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escape_sequences_and_direction_marks_are_spelled_out() {
        assert_eq!(printable("a\x1b[2J\u{202e}b\n"), r"a\u{1b}[2J\u{202e}b\n");
        assert_eq!(printable("東京 café"), "東京 café");
    }

    #[test]
    fn a_near_miss_is_suggested_and_a_far_one_gets_the_choices() {
        assert_eq!(suggest("Verison", &["name", "version"]), "did you mean `version`?");
        assert_eq!(suggest("colour", &["name", "version"]), "write one of name or version");
    }

    #[test]
    fn long_input_is_cut_in_messages() {
        assert_eq!(quoted(&"é".repeat(500)), format!("`{}…`", "é".repeat(60)));
    }
}
