//! Any report as indented JSON.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::ser::{Formatter, PrettyFormatter};

use super::visible::is_unsafe;

pub(crate) fn write(mut writer: impl Write, report: &impl Serialize) -> io::Result<()> {
    report.serialize(&mut serde_json::Serializer::with_formatter(&mut writer, TerminalSafe::default()))?;
    writer.write_all(b"\n")
}

/// JSON has to escape only ASCII's controls. This escapes the others too, which changes no value.
#[derive(Default)]
struct TerminalSafe(PrettyFormatter<'static>);

macro_rules! indent_as_usual {
    ($($method:ident($($argument:ident)?)),*) => {
        $(fn $method<W: ?Sized + Write>(&mut self, writer: &mut W $(, $argument: bool)?) -> io::Result<()> {
            self.0.$method(writer $(, $argument)?)
        })*
    };
}

impl Formatter for TerminalSafe {
    indent_as_usual!(begin_array(), end_array(), begin_array_value(first), end_array_value());
    indent_as_usual!(begin_object(), end_object(), begin_object_key(first), begin_object_value(), end_object_value());

    fn write_string_fragment<W: ?Sized + Write>(&mut self, writer: &mut W, mut text: &str) -> io::Result<()> {
        while let Some((at, character)) = text.char_indices().find(|(_, character)| is_unsafe(*character)) {
            write!(writer, "{}\\u{:04x}", &text[..at], u32::from(character))?;
            text = &text[at + character.len_utf8()..];
        }
        writer.write_all(text.as_bytes())
    }
}
