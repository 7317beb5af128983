//! Turns the runs into tables and a chart.

use std::collections::BTreeMap;

/// The last is our own crate without the patches in `jolt/patches/speed`.
pub const PEERS: [&str; 6] = ["ferrojolt", "box3d", "rapier", "jolt", "oxijolt", "unpatched"];
const LABELS: [&str; 6] =
    ["ferrojolt", "Box3D", "rapier", "Jolt in C++", "oxijolt", "without speed patches"];
/// Of those that the chart shows.
const COLOURS: [&str; 5] = ["#d9480f", "#5c940d", "#74a9cf", "#343a40", "#868e96"];

/// Each stretch of this many steps keeps its best time, as few whole runs escape every disturbance.
const STRETCH: usize = 30;

const STEPS: [(&str, &str); 6] = [
    ("pyramid", "a pyramid of 1,240 boxes"),
    ("walls", "48 walls of 55 boxes"),
    ("pour", "1,500 hulls poured into a bin"),
    ("mixed", "2,000 mixed bodies on a mesh"),
    ("net", "a net of 2,500 bodies"),
    ("ragdolls", "160 ragdolls"),
];
const TIMES: [(&str, &str); 13] = [
    ("cook", "cook 1 M triangles"),
    ("cook-shuffled", "cook 1 M, irregular and shuffled"),
    ("save", "save the mesh"),
    ("restore", "restore it"),
    ("copy", "copy its bytes"),
    ("rays", "200,000 rays at it, one by one"),
    ("rays-bulk", "200,000 rays as a batch"),
    ("hulls", "1,000 hulls of 200 points"),
    ("create", "create 50,000 bodies one by one"),
    ("create-unequal", "the same, all unequal"),
    ("create-bulk", "create 50,000 bodies in bulk"),
    ("poses", "read 50,000 poses one by one"),
    ("poses-bulk", "read 50,000 poses in bulk"),
];
const MEMORY: [(&str, &str); 5] = [
    ("cook peak", "cooking"),
    ("cook-shuffled peak", "cooking, irregular and shuffled"),
    ("create peak", "50,000 bodies, made one by one"),
    ("create-bulk peak", "50,000 bodies, made in bulk"),
    ("size", "the saved mesh alone"),
];

type Runs = [Vec<f32>];

#[derive(Default)]
pub struct Results(BTreeMap<(String, &'static str), Vec<Vec<f32>>>);

fn best(runs: &Runs) -> f32 {
    let stretch = |start| {
        let sums = runs.iter().map(|run| run.iter().skip(start).take(STRETCH).sum());
        sums.fold(f32::INFINITY, f32::min)
    };
    (0..runs[0].len()).step_by(STRETCH).map(stretch).sum()
}

/// Of the middle run.
fn ninety_ninth_percentile(runs: &Runs) -> f32 {
    let at = |percent: usize, mut values: Vec<f32>| {
        values.sort_by(f32::total_cmp);
        values[(values.len() - 1) * percent / 100]
    };
    at(50, runs.iter().map(|run| at(99, run.clone())).collect())
}

fn rounded(value: f32) -> String {
    format!("{value:.*}", usize::from(value < 100.0) + usize::from(value < 10.0))
}

impl Results {
    pub fn add(&mut self, name: String, peer: &'static str, run: Vec<f32>) {
        self.0.entry((name, peer)).or_default().push(run);
    }

    fn figures(&self, name: &str, figure: fn(&Runs) -> f32) -> [Option<f32>; PEERS.len()] {
        PEERS.map(|peer| self.0.get(&(name.to_owned(), peer)).map(|runs| figure(runs)))
    }

    pub fn tables(&self) -> String {
        let of_steps = |what: &str| STEPS.map(|(name, label)| (format!("{name}{what}"), label));
        let owned = |&(name, label): &(&str, &'static str)| (name.to_owned(), label);
        let memory = of_steps(" peak").into_iter().chain(MEMORY.iter().map(owned));
        self.table("300 steps, ms", of_steps(""), best)
            + &self.table("error, mm", of_steps(" error"), best)
            + &self.table("99th percentile of a step, ms", of_steps(""), ninety_ninth_percentile)
            + &self.table("serial share, %", of_steps(" serial"), best)
            + &self.table("time, ms", TIMES.iter().map(owned), best)
            + &self.table("peak of resident memory, MB", memory, best)
    }

    /// Leaves out the peers that have no figure in it.
    fn table(
        &self,
        title: &str,
        rows: impl IntoIterator<Item = (String, &'static str)>,
        figure: fn(&Runs) -> f32,
    ) -> String {
        let rows: Vec<_> =
            rows.into_iter().map(|(name, label)| (label, self.figures(&name, figure))).collect();
        let has_figures = |&peer: &usize| rows.iter().any(|(_, figures)| figures[peer].is_some());
        let peers: Vec<usize> = (0..PEERS.len()).filter(has_figures).collect();
        let line = |first: &str, cell: &dyn Fn(usize) -> String| {
            peers.iter().fold(format!("| {first} |"), |line, &peer| line + " " + &cell(peer) + " |")
        };
        let mut lines = vec![line(title, &|peer| LABELS[peer].into())];
        lines.push("|---".repeat(peers.len() + 1) + "|");
        for (label, figures) in &rows {
            let Some(ours) = figures[0] else { continue };
            lines.push(line(label, &|peer| match figures[peer] {
                Some(theirs) if peer > 0 => format!("{} ({:.2})", rounded(theirs), ours / theirs),
                figure => figure.map(rounded).unwrap_or_default(),
            }));
        }
        format!("\n{}\n", lines.join("\n"))
    }

    /// A group of bars for each kind of work, in which the slowest has the full width.
    pub fn chart(&self) -> String {
        let bar = |x: usize, y: usize, width: f32, colour: &str, text: &str| {
            format!(
                "<rect x='{x}' y='{y}' width='{width:.1}' height='10' fill='{colour}'/>\
                 <text x='{:.1}' y='{}'>{text}</text>\n",
                x as f32 + width + 5.0,
                y + 9
            )
        };
        let key = |peer: usize| bar(240 + 90 * peer, 10, 10.0, COLOURS[peer], LABELS[peer]);
        let (mut marks, mut y) = ((0..COLOURS.len()).map(key).collect::<String>(), 36);
        for (name, label) in STEPS.iter().chain(&TIMES).filter(|(name, _)| *name != "copy") {
            let times = &self.figures(name, best)[..COLOURS.len()];
            let slowest = times.iter().flatten().fold(0.0, |most, &time| time.max(most));
            marks += &format!("<text x='230' y='{}' text-anchor='end'>{label}</text>\n", y + 9);
            for (time, colour) in times.iter().zip(COLOURS) {
                let Some(time) = *time else { continue };
                marks +=
                    &bar(240, y, 400.0 * time / slowest, colour, &format!("{} ms", rounded(time)));
                y += 12;
            }
            y += 10;
        }
        format!(
            "<svg xmlns='http://www.w3.org/2000/svg' width='710' height='{y}' \
             font-family='sans-serif' font-size='11'>\n\
             <rect width='100%' height='100%' fill='white'/>\n{marks}</svg>\n"
        )
    }
}
