//! Turns the runs into tables and a chart.

use std::collections::BTreeMap;

pub const PEERS: [&str; 4] = ["ferrojolt", "jolt", "oxijolt", "rapier"];
const LABELS: [&str; 4] = ["ferrojolt", "Jolt in C++", "oxijolt", "rapier"];
const COLOURS: [&str; 4] = ["#d9480f", "#343a40", "#868e96", "#74a9cf"];

/// Each stretch of this many steps keeps its best time, as few whole runs escape every disturbance.
const STRETCH: usize = 30;

const TIMES: [(&str, &str); 15] = [
    ("pyramid", "300 steps of the pyramid"),
    ("mixed", "300 steps of mixed bodies on a mesh"),
    ("ragdolls", "300 steps of ragdolls"),
    ("cook", "cook 1 M triangles"),
    ("cook-shuffled", "cook 1 M, irregular and shuffled"),
    ("save", "save the mesh"),
    ("restore", "restore it"),
    ("copy", "copy its bytes"),
    ("rays", "200,000 rays at it, one by one"),
    ("rays-bulk", "200,000 rays as a batch"),
    ("hulls", "1,000 hulls of 200 points"),
    ("create", "create 50,000 bodies one by one"),
    ("create-bulk", "create 50,000 bodies in bulk"),
    ("poses", "read 50,000 poses one by one"),
    ("poses-bulk", "read 50,000 poses in bulk"),
];
const STEPS: [(&str, &str); 3] =
    [("pyramid", "pyramid"), ("mixed", "mixed bodies"), ("ragdolls", "ragdolls")];
const MEMORY: [(&str, &str); 8] = [
    ("pyramid peak", "pyramid"),
    ("mixed peak", "mixed bodies"),
    ("ragdolls peak", "ragdolls"),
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

    fn figures(&self, name: &str, figure: fn(&Runs) -> f32) -> [Option<f32>; 4] {
        PEERS.map(|peer| self.0.get(&(name.to_owned(), peer)).map(|runs| figure(runs)))
    }

    pub fn tables(&self) -> String {
        self.table("time, ms", &TIMES, best)
            + &self.table("99th percentile of a step, ms", &STEPS, ninety_ninth_percentile)
            + &self.table("peak of resident memory, MB", &MEMORY, best)
    }

    fn table(&self, title: &str, rows: &[(&str, &str)], figure: fn(&Runs) -> f32) -> String {
        let mut table = format!("\n| {title} | {} |\n|---|---|---|---|---|\n", LABELS.join(" | "));
        for (name, label) in rows {
            let [Some(ours), others @ ..] = self.figures(name, figure) else { continue };
            let cell = |theirs: f32| format!("{} ({:.2})", rounded(theirs), ours / theirs);
            let cells = others.map(|theirs| theirs.map(cell).unwrap_or_default());
            table += &format!("| {label} | {} | {} |\n", rounded(ours), cells.join(" | "));
        }
        table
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
        let key = |peer: usize| bar(240 + 110 * peer, 10, 10.0, COLOURS[peer], LABELS[peer]);
        let (mut marks, mut y) = ((0..PEERS.len()).map(key).collect::<String>(), 36);
        for (name, label) in TIMES.iter().filter(|(name, _)| *name != "copy") {
            let times = self.figures(name, best);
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
