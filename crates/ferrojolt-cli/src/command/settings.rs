//! `ferrojolt.toml`: the flags of `cook`, for the files below it that match a pattern.

use crate::arguments::{Cook, Flags};
use crate::failure::{Result, about};
use clap::{CommandFactory, Parser};
use glob::{MatchOptions, Pattern};
use std::cell::Cell;
use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use toml::de::{DeTable, DeValue};

pub const FILE_NAME: &str = "ferrojolt.toml";
const MAX_BYTES: u64 = 1 << 20;

/// By key, the values that its flag is given. A switch has `true` or `false`.
type Values = BTreeMap<String, Vec<String>>;

struct Rule {
    /// None for the keys at the top, which hold for all files.
    files: Vec<Pattern>,
    values: Values,
    line: usize,
    used: Cell<bool>,
}

/// What the settings say of one input.
#[derive(Default)]
pub struct Chosen {
    pub flags: Flags,
    pub skip: Option<bool>,
    /// The settings files above it.
    pub files: Vec<PathBuf>,
}

type Loaded = std::result::Result<Option<Rc<[Rule]>>, String>;

/// The settings files that were looked for so far.
pub struct Settings {
    disabled: bool,
    by_folder: HashMap<PathBuf, Loaded>,
}

impl Settings {
    pub fn new(arguments: &Cook) -> Self {
        Self { disabled: arguments.no_settings, by_folder: HashMap::new() }
    }

    /// Nearer files win over farther ones, and later rules over earlier ones.
    pub fn of(&mut self, input: &Path) -> Result<Chosen> {
        let folder = input.parent().unwrap_or(input).join(".").canonicalize();
        let (Ok(folder), Some(name), false) = (folder, input.file_name(), self.disabled) else {
            return Ok(Chosen::default());
        };
        let (input, mut values, mut files) = (folder.join(name), Values::new(), Vec::new());
        for above in folder.ancestors().collect::<Vec<_>>().into_iter().rev() {
            let file = above.join(FILE_NAME);
            let loaded = self
                .by_folder
                .entry(above.into())
                .or_insert_with(|| load(&file).map_err(about(&file)));
            let Some(rules) = loaded.clone()? else { continue };
            for rule in rules
                .iter()
                .filter(|rule| rule.matches(input.strip_prefix(above).unwrap_or(&input)))
            {
                rule.used.set(true);
                values.extend(rule.values.clone());
            }
            files.push(file);
        }
        let skip = values.get("skip").map(|value| value == &["true"]);
        Ok(Chosen { flags: parse(&values)?, skip, files })
    }

    /// Rules in the files below `folder` that no input has matched, most likely for a typing error.
    pub fn unused_rules(&self, folder: &Path) -> Vec<String> {
        let folder = folder.canonicalize().unwrap_or_default();
        let below = self.by_folder.iter().filter(|(path, _)| path.starts_with(&folder));
        let mut warnings = Vec::new();
        for (path, loaded) in below {
            let unused =
                loaded.iter().flatten().flat_map(|it| it.iter()).filter(|it| !it.used.get());
            let warn = |rule: &Rule| {
                about(&path.join(FILE_NAME))(format!(
                    "line {}: the rule matches no file",
                    rule.line
                ))
            };
            warnings.extend(unused.map(warn));
        }
        warnings.sort();
        warnings
    }
}

impl Rule {
    /// A pattern without a slash is for a name at any depth. One for a folder is for all in it.
    fn matches(&self, path: &Path) -> bool {
        let options = MatchOptions {
            case_sensitive: false,
            require_literal_separator: true,
            ..MatchOptions::new()
        };
        let fits = |pattern: &Pattern| match pattern.as_str().contains('/') {
            true => path.ancestors().any(|path| pattern.matches_path_with(path, options)),
            false => path.iter().any(|name| pattern.matches_with(&name.to_string_lossy(), options)),
        };
        self.files.is_empty() || self.files.iter().any(fits)
    }
}

fn load(path: &Path) -> Result<Option<Rc<[Rule]>>> {
    let Ok(metadata) = path.metadata() else { return Ok(None) };
    if !metadata.is_file() || metadata.len() > MAX_BYTES {
        return Err(format!("it must be a regular file of at most {MAX_BYTES} bytes").into());
    }
    let text = std::fs::read_to_string(path)?;
    let breaks: Vec<usize> = text.match_indices('\n').map(|(at, _)| at).collect();
    let line_at = |offset: usize| 1 + breaks.partition_point(|&at| at < offset);
    let mut top = DeTable::parse(&text)
        .map_err(|error| {
            format!("line {}: {}", line_at(error.span().unwrap_or_default().start), error.message())
        })?
        .into_inner();
    let listed = top.remove("rule");
    let mut rules = vec![read_rule(&top, 1, &line_at)?];
    if let Some(listed) = &listed {
        let wrong =
            || format!("line {}: a rule must begin with [[rule]]", line_at(listed.span().start));
        for table in listed.get_ref().as_array().ok_or_else(wrong)?.iter() {
            let line = line_at(table.span().start);
            rules.push(read_rule(table.get_ref().as_table().ok_or_else(wrong)?, line, &line_at)?);
        }
    }
    Ok(Some(rules.into()))
}

fn read_rule(table: &DeTable, line: usize, line_at: &dyn Fn(usize) -> usize) -> Result<Rule> {
    let mut rule = Rule { files: Vec::new(), values: Values::new(), line, used: Cell::new(false) };
    for (key, value) in table {
        let mut read = || -> Result<()> {
            let (key, mut words) = (key.get_ref().replace('_', "-"), words(value.get_ref())?);
            match &*key {
                "files" if words.is_empty() => return Err("files must hold a pattern".into()),
                "files" => {
                    for word in words {
                        let word = word.replace('\\', "/");
                        let pattern = Pattern::new(word.trim_start_matches("./").trim_matches('/'));
                        rule.files.push(
                            pattern.map_err(|error| format!("files is {word:?}: {}", error.msg))?,
                        );
                    }
                    return Ok(());
                }
                "origin" => words = vec![words.join(",")],
                "raw-size" => words = vec![words.join("x")],
                _ => {}
            }
            parse(&Values::from([(key.clone(), words.clone())]))?.check()?;
            rule.values.insert(key, words);
            Ok(())
        };
        read().map_err(|error| format!("line {}: {error}", line_at(key.span().start)))?;
    }
    Ok(rule)
}

/// A value as it would be typed after its flag.
fn words(value: &DeValue) -> Result<Vec<String>> {
    let word = |value: &DeValue| match value {
        DeValue::String(text) => Ok(text.to_string()),
        DeValue::Integer(number) => Ok(number.to_string()),
        DeValue::Float(number) => Ok(number.to_string()),
        DeValue::Boolean(switch) => Ok(switch.to_string()),
        _ => Err(
            "a value must be text, a number, true, false or a list; a rule begins with [[rule]]"
                .into(),
        ),
    };
    match value {
        DeValue::Array(list) => list.iter().map(|item| word(item.get_ref())).collect(),
        _ => Ok(vec![word(value)?]),
    }
}

fn parse(values: &Values) -> Result<Flags> {
    if values.is_empty() {
        return Ok(Flags::default());
    }
    let (command, mut line) = (Flags::command(), vec![String::new()]);
    for (key, words) in values {
        let flag = command.get_arguments().find(|flag| flag.get_long() == Some(key));
        match (flag, &words[..]) {
            (Some(flag), _) if flag.get_action().takes_values() => {
                line.extend(words.iter().map(|word| format!("--{key}={word}")));
            }
            (None, _) if key != "skip" => {
                let known: Vec<&str> =
                    command.get_arguments().filter_map(|it| it.get_long()).collect();
                return Err(format!(
                    "the key {key:?} must be one of files, skip, {}",
                    known.join(", ")
                )
                .into());
            }
            (_, [word]) if word == "true" => line.extend(flag.map(|_| format!("--{key}"))),
            (_, [word]) if word == "false" => {}
            _ => {
                return Err(
                    format!("{key} is {:?}, must be true or false", words.join(", ")).into()
                );
            }
        }
    }
    Flags::try_parse_from(line).map_err(|error| {
        // What follows the first paragraph is about the command line.
        let message = error.to_string();
        let cause = message.trim_start_matches("error: ").split("\n\n").next().unwrap_or_default();
        cause.replace("\n ", "").into()
    })
}
