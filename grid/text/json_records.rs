//! Finding the puzzles in a JSON value. In a list, the key is chosen once, and then every record
//! gets one answer.

use std::{borrow::Cow, collections::HashSet, fmt};

use serde::Deserialize;
use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::cut::{Cells, whole_cell};
use super::decode::{Found, Output, Written};
use super::gather::{self, Gatherer};
use super::input::line_breaks;
use super::line::{self, Line, Row};
use super::mark::Mark;
use super::{Columns, Fault, Fields, JSON_DEPTH_LIMIT, NARROWEST_ROW, Options, Origin};
use super::{WIDEST_ROW, block, names, plain};

/// The most items that wait for a list's first puzzle to show that they should have had one.
const MOST_WAITING: usize = 100_000;

/// A valid JSON value.
#[derive(Clone, Copy)]
pub struct Node<'a> {
    pub line: u64,
    pub text: &'a str,
    pub depth: usize,
}

type Members<'a> = Vec<(Cow<'a, str>, Node<'a>)>;

impl<'a> Node<'a> {
    /// Places each part of this value, when it is given them in order.
    fn placer(self) -> impl FnMut(&'a RawValue) -> Self {
        let (mut line, mut counted) = (self.line, 0);
        let has_breaks = line_breaks(self.text.as_bytes()) > 0;
        move |part| {
            let offset = part.get().as_ptr().addr() - self.text.as_ptr().addr();
            if has_breaks {
                line += line_breaks(&self.text.as_bytes()[counted..offset]);
                counted = offset;
            }
            Self { line, text: part.get(), depth: self.depth + 1 }
        }
    }

    fn is_container(self) -> bool {
        self.text.starts_with(['[', '{'])
    }

    fn items(self) -> Vec<Self> {
        let items: Vec<&RawValue> = serde_json::from_str(self.text).unwrap_or_default();
        items.into_iter().map(self.placer()).collect()
    }

    fn members(self) -> serde_json::Result<Members<'a>> {
        serde_json::from_str(self.text).map(|object| self.placed(object))
    }

    fn placed(self, Object(members): Object<'a>) -> Members<'a> {
        let mut place = self.placer();
        members.into_iter().map(|(Key(key), value)| (key, place(value))).collect()
    }

    fn string(self) -> Option<String> {
        self.text.starts_with('"').then(|| serde_json::from_str(self.text).unwrap_or_default())
    }

    /// The cell that a number, a null or a short string stands for.
    fn cell(self) -> Option<Mark> {
        match self.string() {
            Some(text) => whole_cell(text.trim()),
            None if self.is_container() => None,
            None => Some(whole_cell(self.text).unwrap_or(Mark::unreadable(self.text))),
        }
    }

    /// The cells of a list that is mostly cells.
    fn cells(self) -> Option<Cells> {
        let items = self.text.starts_with('[').then(|| self.items())?;
        let cells: Vec<Option<Mark>> = items.iter().map(|item| item.cell()).collect();
        let is_long = |item: &Node| item.is_container() || item.text.len() > NARROWEST_ROW.pow(2);
        if 2 * cells.iter().flatten().count() < items.len() || items.iter().any(is_long) {
            return None;
        }
        let mark =
            |(cell, item): (Option<Mark>, &Node)| cell.unwrap_or(Mark::unreadable(item.text));
        let marks = cells.into_iter().zip(&items).map(mark).collect();
        Some(Cells { marks, is_separated: true, ..Cells::default() })
    }

    /// The puzzles, sound or damaged, that this value is. Those in a list of records do not count.
    fn grids(self, options: &Options) -> Vec<Found> {
        if let Some(text) = self.string() {
            let relocated =
                |found: Found| Found::new(self.line, found.puzzle.map(Written::unplaced));
            return gather::puzzles_in(&text, options).into_iter().map(relocated).collect();
        }
        let inside = self.text.strip_prefix('[').unwrap_or("{").trim_start();
        if inside.starts_with('{') {
            return Vec::new();
        }
        if let Some(cells) = self.cells() {
            let is_enough = cells.marks.len() >= NARROWEST_ROW;
            return Vec::from_iter(is_enough.then(|| Found::new(self.line, Ok(cells.into()))));
        }
        let (mut lines, mut rows) = (Vec::new(), Vec::new());
        for item in self.items() {
            let line = match (item.cells(), item.string()) {
                (Some(cells), _) => Line::Row(Row::sure(cells)),
                (_, Some(text)) => line::classify(&text, options),
                _ if item.is_container() => return Vec::new(),
                _ => Line::Caption,
            };
            match &line {
                Line::Row(row) => rows.push(row.clone()),
                Line::Puzzles(_) | Line::Damaged(_) => return Vec::new(),
                _ => {}
            }
            lines.push((item.line, line));
        }
        let is_wide = |row: &Row| row.width() > WIDEST_ROW && row.width() != rows.len();
        let is_narrow = rows.iter().all(|row| row.width() < NARROWEST_ROW);
        if is_narrow || rows.iter().any(is_wide) || block::is_list(&rows, options) == Ok(true) {
            return Vec::new();
        }
        Gatherer::all(lines, options)
    }

    /// Whether this is a sound puzzle that could not be one row of a larger one.
    pub fn is_more_than_a_row(self, options: &Options) -> bool {
        let is_more = |grid: &Written| grid.marks.len() > WIDEST_ROW || !grid.row_lines.is_empty();
        let is_long = self.text.len() > plain::SIZE * "0, ".len();
        let grids = if is_long { self.grids(options) } else { Vec::new() };
        is_sound(&grids, options) && grids[0].puzzle.as_ref().is_ok_and(is_more)
    }
}

/// An object's members in order, with their keys borrowed and their values not yet parsed.
pub struct Object<'a>(Vec<(Key<'a>, &'a RawValue)>);

#[derive(Deserialize)]
struct Key<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'a> Deserialize<'a> for Object<'a> {
    fn deserialize<D: Deserializer<'a>>(parser: D) -> Result<Self, D::Error> {
        parser.deserialize_map(Self(Vec::new()))
    }
}

impl<'a> Visitor<'a> for Object<'a> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(member) = map.next_entry()? {
            self.0.push(member);
        }
        Ok(self)
    }
}

fn is_sound(grids: &[Found], options: &Options) -> bool {
    grids.iter().any(|found| found.puzzle.as_ref().is_ok_and(|grid| grid.is_sound(options)))
}

/// Whether this is too much like a puzzle to be a name, a date or a list of sizes.
fn is_damaged(grids: &[Found]) -> bool {
    grids.iter().any(|found| match &found.puzzle {
        Ok(grid) => grid.marks.len() > WIDEST_ROW || !grid.row_lines.is_empty(),
        Err(_) => true,
    })
}

/// The items of a list, or the values of a file.
#[derive(Default)]
pub struct List {
    /// Some item was a puzzle, or a record of one, so they all should be.
    has_puzzles: bool,
    /// The key under which the records have their puzzles.
    key: Option<String>,
    /// The items with no puzzle since the count of records was `waiting_since`.
    waiting: Vec<(u64, Box<str>)>,
    waiting_since: u64,
    /// The objects inside the items, which may be the records.
    inner: Option<Box<List>>,
    fields: Option<Fields>,
}

impl List {
    /// `object` is the item's members, if the caller has them at hand.
    pub fn read<'a>(&mut self, item: Node<'a>, object: Option<Object<'a>>, out: &mut Output) {
        let before = out.count;
        if item.depth > JSON_DEPTH_LIMIT && item.is_container() {
            return out.found(Found::fault(item.line, Fault::DeepJson), None);
        } else if item.text.starts_with('{') {
            match object.map_or_else(|| item.members(), |object| Ok(item.placed(object))) {
                Ok(members) => self.object(item, &members, out),
                Err(error) => {
                    out.found(Found::fault(item.line, Fault::Json(error.to_string())), None)
                }
            }
        } else if !(self.waiting.is_empty()
            && plain::record(item.line, item.text.as_bytes(), None, plain::json, None, out))
        {
            let grids = item.grids(out.options);
            let is_puzzle = is_sound(&grids, out.options) || is_damaged(&grids);
            if is_puzzle || self.has_puzzles && !grids.is_empty() {
                self.begin(&[], out);
                grids.into_iter().for_each(|found| out.found(found, None));
            } else if item.is_container() {
                self.descend(item, out);
            }
        } else {
            self.has_puzzles = true;
        }

        if out.count > before {
            return;
        }
        if self.has_puzzles || self.inner.as_ref().is_some_and(|inner| inner.key.is_some()) {
            self.missing(item, out);
        } else if item.text.starts_with(['{', '[', '"', 'n']) {
            self.forget_overtaken(out);
            self.waiting.push((item.line, item.text.into()));
            if self.waiting.len() == MOST_WAITING {
                self.begin(&[], out);
            }
        }
    }

    /// Items that a record from elsewhere has followed were no records.
    fn forget_overtaken(&mut self, out: &Output) {
        if std::mem::replace(&mut self.waiting_since, out.count) != out.count {
            self.waiting.clear();
        }
    }

    /// The first puzzle is found, in a record of `members` or bare. The like before it lack theirs.
    fn begin(&mut self, members: &[(Cow<str>, Node)], out: &mut Output) {
        self.has_puzzles = true;
        self.forget_overtaken(out);
        let keys: HashSet<&str> = members.iter().map(|(key, _)| &**key).collect();
        for (line, text) in std::mem::take(&mut self.waiting) {
            let item = Node { line, text: &text, depth: 0 };
            let own = item.members().unwrap_or_default();
            if own.is_empty() || own.iter().any(|(key, _)| keys.contains(&**key)) {
                self.missing(item, out);
            }
        }
    }

    /// Reads a container that is not itself a puzzle.
    fn descend(&mut self, node: Node, out: &mut Output) {
        if node.text.starts_with('[') {
            let mut list = Self::default();
            return node.items().into_iter().for_each(|item| list.read(item, None, out));
        }
        let inner = self.inner.get_or_insert_default();
        match !inner.has_puzzles || node.members().is_ok_and(|own| inner.chosen(&own).is_some()) {
            true => inner.read(node, None, out),
            false => Self::default().read(node, None, out),
        }
    }

    fn missing(&mut self, item: Node, out: &mut Output) {
        match item.members() {
            Ok(members) => self.record(item, &members, self.chosen(&members), out),
            Err(_) => out.found(Found::new(item.line, only_puzzle(item, out.options).1), None),
        }
    }

    fn chosen(&self, members: &Members) -> Option<usize> {
        members.iter().position(|(key, _)| Some(&**key) == self.key.as_deref())
    }

    fn object(&mut self, object: Node, members: &Members, out: &mut Output) {
        if let Some(at) = self.chosen(members).filter(|&at| !members[at].1.text.contains('{')) {
            return self.record(object, members, Some(at), out);
        }
        let (options, before) = (out.options, out.count);
        let keys: Vec<&str> = members.iter().map(|(key, _)| &**key).collect();
        let id = names::id(&keys);
        let is_lone = members.len() == 1 && !self.has_puzzles;
        let is_open = |&at: &usize| is_lone || !names::is_answer(keys[at]) && Some(at) != id;
        let open = (0..members.len()).filter(is_open);
        let grids: Vec<(usize, Vec<Found>)> =
            open.map(|at| (at, members[at].1.grids(options))).collect();
        let having = |test: &dyn Fn(usize, &[Found]) -> bool| -> Vec<usize> {
            grids.iter().filter(|(at, grids)| test(*at, grids)).map(|(at, _)| *at).collect()
        };
        let best =
            |found: &[usize]| names::puzzle(found.iter().map(|&at| keys[at])).map(|at| found[at]);
        let sound = having(&|_, grids| grids.len() == 1 && is_sound(grids, options));
        let damaged = having(&|_, grids| is_damaged(grids) && grids.len() == 1);
        let lacking = having(&|at, grids| {
            let value = members[at].1.text;
            names::is_surely_puzzle(keys[at])
                && grids.len() <= 1
                && matches!(value, "\"\"" | "null" | "[]")
        });
        let mut puzzle = best(&sound).or(best(&damaged)).or(best(&lacking));

        if puzzle.is_none() {
            let is_record = sound.len() == 1;
            for (at, grids) in grids {
                let is_one_of_many =
                    sound.len() > 1 && (is_sound(&grids, options) || is_damaged(&grids));
                if grids.len() > 1 || is_one_of_many {
                    grids.into_iter().for_each(|found| out.found(found, None));
                } else if grids.is_empty() && members[at].1.is_container() {
                    self.descend(members[at].1, out);
                }
            }
            let named = keys.iter().position(|key| names::is_surely_puzzle(key));
            let fallback = damaged.first().copied().or(named).filter(|_| out.count == before);
            puzzle = sound.first().copied().filter(|_| is_record).or(fallback);
        }
        if let Some(at) = puzzle {
            let is_reliable = sound.contains(&at) || names::puzzle_rank(keys[at]).is_some();
            if self.key.is_none()
                && is_reliable
                && out.count == before
                && !names::is_answer(keys[at])
            {
                self.key = Some(keys[at].to_owned());
            }
            self.begin(members, out);
            self.record(object, members, puzzle, out);
        }
    }

    fn record(&mut self, object: Node, members: &Members, puzzle: Option<usize>, out: &mut Output) {
        let is_same = |columns: &Columns| {
            columns.puzzle == puzzle && members.iter().map(|(key, _)| key).eq(&columns.names)
        };
        let fields = self.fields.take().filter(|fields| is_same(fields.columns()));
        let fields = self.fields.insert(fields.unwrap_or_else(|| {
            let names: Vec<String> = members.iter().map(|(key, _)| key.to_string()).collect();
            let solution = names.iter().position(|name| names::is_solution(name));
            let (id, solution) = (names::id(&names), solution.filter(|&at| Some(at) != puzzle));
            Fields::new(Columns {
                names,
                has_header: true,
                puzzle,
                id,
                solution,
                origin: Origin::Json,
            })
        }));
        let solution = fields.columns().solution.map(|at| members[at].1);
        let fields =
            out.wants_fields.then(|| fields.set(members.iter().map(|(_, v)| one_line(v.text))));
        let Some(value) = puzzle.map(|at| members[at].1) else {
            return out.found(Found::fault(object.line, Fault::missing("")), fields);
        };

        // The client writes these three beside a puzzle.
        let get = |name: &str| members.iter().find(|(key, _)| key == name).map(|(_, v)| v.text);
        let boxes = get("box").and_then(|text| serde_json::from_str(text).ok());
        let (lists, symbols) = (get("pencilmarks").or(get("candidates")), get("symbols"));
        let is_plain = matches!(boxes, None | Some((3, 3))) && lists.or(symbols).is_none();
        let (text, stated) = (value.text.as_bytes(), solution.map(|value| value.text.as_bytes()));
        if is_plain && plain::record(value.line, text, stated, plain::json, fields, out) {
            return;
        }
        let (line, puzzle) = only_puzzle(value, out.options);
        let puzzle = puzzle.map(|grid| Written {
            boxes: boxes.or(grid.boxes),
            lists: lists.and_then(|text| serde_json::from_str(text).ok()).unwrap_or(grid.lists),
            answer_in: symbols
                .and_then(|text| serde_json::from_str::<String>(text).ok()?.parse().ok()),
            ..grid
        });
        let solution =
            solution.and_then(|value| Written::stated(only_puzzle(value, out.options).1));
        out.found(Found { line, puzzle, solution }, fields);
    }
}

fn only_puzzle(value: Node, options: &Options) -> (u64, Result<Written, Fault>) {
    let found = gather::only(value.grids(options), value.text.trim_matches('"'));
    (found.line.max(value.line), found.puzzle)
}

/// A line break in valid JSON is never inside a string.
fn one_line(json: &str) -> Cow<'_, [u8]> {
    match line_breaks(json.as_bytes()) {
        0 => json.as_bytes().into(),
        _ => json.split(['\n', '\r']).flat_map(|line| line.trim_ascii().bytes()).collect(),
    }
}
