//! A user's own catalogue: a CSV file with `name` and any other columns of the built-in one.

use policy_api::{CatalogueFile, Unanswerable};
use rustc_hash::FxHashMap;

use super::catalogue::{BUILT_IN, MIB};
use crate::admission::is_label_value;
use crate::limits;
use crate::manifest::Decoder;
use crate::model::capacity::StatedMachineType;
use crate::model::{Assumptions, Name, Quantity};
use crate::prose::{clipped, closest, listed};

/// How many rows may stand above the header.
const TITLE_ROWS: usize = 10;

pub(crate) fn read(file: &CatalogueFile, notes: &mut Assumptions) -> Result<Vec<StatedMachineType>, Unanswerable> {
    let mut note = |note: String| notes.add(format!("{}: {note}", file.name));
    rows(&file.bytes, &mut note).map_err(|why| Unanswerable::new(format!("{}: {why}", file.name)))
}

fn rows(bytes: &[u8], note: &mut dyn FnMut(String)) -> Result<Vec<StatedMachineType>, String> {
    if bytes.len() > limits::CATALOGUE_BYTES {
        return Err(format!("a catalogue may be {} MiB at most", limits::CATALOGUE_BYTES >> 20));
    }
    let mut text = String::new();
    Decoder::default().decode(bytes, true, &mut text);
    if text.contains('\0') {
        return Err("this is binary, or UTF-16 without a byte order mark; save it as CSV in UTF-8".to_owned());
    }
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
    let unfenced = text.split('\n').map(|line| if line.starts_with("```") { "" } else { line });
    let text = unfenced.collect::<Vec<_>>().join("\n");
    let is_header = |cells: &[String]| cells.len() > 1 && cells.iter().any(|cell| cell.eq_ignore_ascii_case("name"));
    let table = b",;\t".iter().find_map(|delimiter| {
        let mut records = records(&text, *delimiter);
        let header = records.iter().take(TITLE_ROWS).position(|(_, cells)| is_header(cells))?;
        Some(records.split_off(header))
    });
    let mut table = table.ok_or("no header row has a column `name`; start with a row such as name,usd_per_hour")?;
    let header: Vec<_> = table.remove(0).1.iter().map(|title| title.to_ascii_lowercase().replace(' ', "_")).collect();
    let unknown = listed(unknown_columns(&header)?.into_iter().map(|title| format!("{:?}", clipped(title))));
    if !unknown.is_empty() {
        note(format!("left out {unknown}: not a column of a catalogue."));
    }
    if table.is_empty() {
        return Err("it has no row under its header".to_owned());
    }
    let mut lines = FxHashMap::default();
    let types = table.into_iter().map(|(line, cells)| {
        let machine = row(&header, &cells).map_err(|why| format!("row {line}: {why}"))?;
        match lines.insert(machine.name.clone(), line) {
            Some(first) => Err(format!("row {line}: {} is already in row {first}", clipped(&machine.name))),
            None => Ok(machine),
        }
    });
    types.collect()
}

/// An export may have columns of its own. One that looks like a slip is refused, or the list price would stand in.
fn unknown_columns(header: &[String]) -> Result<Vec<&str>, String> {
    let columns: Vec<_> = BUILT_IN.lines().take(1).flat_map(|line| line.split(',')).collect();
    let titles = header.iter().map(String::as_str).filter(|title| !title.is_empty());
    let (known, unknown): (Vec<_>, Vec<_>) = titles.partition(|title| columns.contains(title));
    if let Some(twice) = columns.iter().find(|column| known.iter().filter(|title| title == column).count() > 1) {
        return Err(format!("the column {twice} is there twice"));
    }
    let absent: Vec<_> = columns.iter().copied().filter(|column| !known.contains(column)).collect();
    let slip = unknown.iter().find_map(|title| Some((title, closest(title, absent.iter().copied())?)));
    let (title, hint) = match (slip, unknown.first()) {
        (Some((title, meant)), _) => (title, format!("; did you mean {meant}?")),
        (None, Some(title)) if known == ["name"] => (title, String::new()),
        _ => return Ok(unknown),
    };
    Err(format!("the columns are {}, and not {:?}{hint}", columns.join(", "), clipped(title)))
}

/// Those that are neither blank nor comments, each with its line and without its empty last cells.
fn records(text: &str, delimiter: u8) -> Vec<(u64, Vec<String>)> {
    let mut format = csv::ReaderBuilder::new();
    format.delimiter(delimiter).has_headers(false).flexible(true).comment(Some(b'#'));
    let records = format.from_reader(text.as_bytes()).into_records().flatten().map(|record| {
        let mut cells: Vec<_> = record.iter().map(|cell| cell.trim().trim_matches('"').to_owned()).collect();
        while cells.pop_if(|cell| cell.is_empty()).is_some() {}
        // Its position is that of the lines that were skipped before it.
        let (line, offset) = record.position().map_or((0, 0), |start| (start.line(), start.byte() as usize));
        let skipped = text[offset..].lines().take_while(|line| line.is_empty() || line.starts_with('#'));
        (line + skipped.count() as u64, cells)
    });
    records.filter(|(_, cells)| !cells.is_empty()).collect()
}

fn row(header: &[String], cells: &[String]) -> Result<StatedMachineType, String> {
    if cells.len() > header.len() {
        let (found, titles) = (cells.len(), header.len());
        return Err(format!("it has {found} cells, and the header {titles}; put quotes round a value with a comma"));
    }
    let mut machine = StatedMachineType::default();
    for (title, cell) in header.iter().zip(cells).filter(|(_, cell)| !cell.is_empty()) {
        let refusal = |wanted: &str| format!("{title} is {:?}, which is not {wanted}", clipped(cell));
        let count = || whole_number(cell, title == "memory_mib").ok_or_else(|| refusal("a whole number"));
        let flag = || cell.to_ascii_lowercase().parse::<bool>().map_err(|_| refusal("true or false"));
        // No machine costs thousands an hour, so a comma is a decimal one.
        let price = || {
            let plain = cell.trim_start_matches('$').replace(',', ".");
            let is_price = plain.parse::<f64>().is_ok_and(|price| price >= 0.0 && price.is_finite());
            is_price.then(|| Name::from(plain)).ok_or_else(|| refusal("a price in USD an hour"))
        };
        match title.as_str() {
            "name" if !is_label_value(cell) => return Err(refusal("a machine type, such as n4-standard-8")),
            "name" => machine.name = cell.into(),
            "family" => machine.family = Some(cell.into()),
            "vcpus" => machine.cpu = Some(Quantity::count(count()?)),
            "memory_mib" => machine.memory = Some(Quantity::from_bytes(count()? * MIB)),
            "arch" => machine.arch = Some(cell.into()),
            "shared_core" => machine.has_shared_core = Some(flag()?),
            "gpu_type" => machine.gpu_type = Some(cell.into()),
            "gpu_count" => machine.gpus = Some(count()?),
            "tpu_chips" => machine.tpu_chips = Some(count()?),
            "usd_per_hour" => machine.usd_per_hour = Some(price()?),
            "spot_usd_per_hour" => machine.spot_usd_per_hour = Some(price()?),
            "family_candidate" => machine.is_candidate = Some(flag()?),
            _ => {}
        }
    }
    if machine.name.is_empty() { Err("it has no name".to_owned()) } else { Ok(machine) }
}

/// Also `8.0`, and `32,768` or `32.768` in a column whose values run to thousands.
fn whole_number(cell: &str, may_be_grouped: bool) -> Option<i64> {
    let cell = [".0", ",0", ".00", ",00"].into_iter().find_map(|zeros| cell.strip_suffix(zeros)).unwrap_or(cell);
    let groups: Vec<_> = cell.split([',', '.', ' ', '\u{a0}', '\u{202f}']).collect();
    let is_plain = groups[1..].iter().all(|group| may_be_grouped && group.len() == 3);
    groups.concat().parse::<u32>().ok().filter(|_| is_plain).map(i64::from)
}
