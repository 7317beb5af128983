//! The binary, run as a user would.

use crate::gltf::Gltf;
use crate::*;
use serde_json::{Value, json};
use std::collections::HashSet;
use std::fs;

pub struct Run {
    pub code: Option<i32>,
    pub out: String,
    pub err: String,
}

impl Run {
    pub fn json(&self) -> Result<Value> {
        Ok(serde_json::from_str(&self.out)?)
    }
}

impl Folder {
    pub fn run(&self, line: &str) -> Result<Run> {
        let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_ferrojolt"));
        let output = command.current_dir(self.0.path()).args(line.split(' ')).output()?;
        Ok(Run {
            code: output.status.code(),
            out: String::from_utf8(output.stdout)?,
            err: String::from_utf8(output.stderr)?,
        })
    }

    pub fn succeed(&self, line: &str) -> Result<Run> {
        let run = self.run(line)?;
        assert_eq!(run.code, Some(0), "{line}: {}", run.err);
        Ok(run)
    }

    pub fn read(&self, name: &str) -> Result<Vec<u8>> {
        Ok(fs::read(self.path(name))?)
    }

    fn with_windmill() -> Result<Self> {
        let folder = Self::new()?;
        folder.write("mill.obj", include_str!("../../samples/windmill.obj"))?;
        Ok(folder)
    }
}

#[test]
fn cook_reports_in_words_and_as_one_json_object() -> Result {
    let folder = Folder::new()?;
    folder.write("a.obj", obj_box("a", [0.0; 3], [100.0, 200.0, 300.0]) + "f 1 1 2")?;
    let words = folder.succeed("cook a.obj")?;
    assert!(words.out.contains("13 read, 12 kept, 1 dropped (1 without area)"), "{}", words.out);
    assert!(words.out.contains(&format!("{} bytes", folder.read("a.shape")?.len())));
    assert!(words.err.starts_with("hint: a.obj: the model is 300 m across"), "{}", words.err);

    let report = folder
        .succeed("cook a.obj -o new/b.shape --scale 0.01 --up Z --origin -1,0,0 --json")?
        .json()?;
    assert_eq!(
        (&report["source_triangles"], &report["dropped_triangles"]),
        (&json!(13), &json!(1))
    );
    assert_eq!(report["bounds"], json!({"min": [1.0, 0.0, -2.0], "max": [2.0, 3.0, 0.0]}));
    assert!(
        (enclosed(&Shape::restore_binary_state(&folder.read("new/b.shape")?)?) - 6.0).abs() < 1e-3
    );
    Ok(())
}

#[test]
fn a_failed_cook_keeps_the_old_output_and_a_good_one_never_writes_into_it() -> Result {
    let folder = Folder::with_windmill()?;
    folder.write("bad.obj", "v 1 2\n")?;
    fs::hard_link(folder.write("out.shape", "old")?, folder.path("witness"))?;
    for (line, expected) in [
        (
            "cook bad.obj -o out.shape",
            "error: bad.obj: line 1: a vertex has 2 numbers, must have 3\n",
        ),
        (
            "cook mill.obj -o mill.obj",
            "error: mill.obj: this is an input, so it cannot be an output\n",
        ),
    ] {
        let run = folder.run(line)?;
        assert_eq!(
            (run.code, &*run.err, &*folder.read("out.shape")?),
            (Some(1), expected, &b"old"[..])
        );
    }
    // The old file's bytes are never touched, so no interruption can leave it half written.
    folder.succeed("cook mill.obj -o out.shape")?;
    folder.succeed("verify out.shape")?;
    assert_eq!(
        (folder.read("witness")?, fs::read_dir(folder.path(""))?.count()),
        (b"old".into(), 4)
    );
    assert_eq!(
        folder.path("out.shape").metadata()?.permissions(),
        folder.path("witness").metadata()?.permissions()
    );
    Ok(())
}

#[test]
fn a_folder_goes_on_past_a_bad_file_and_skips_what_is_unchanged() -> Result {
    let (folder, mut gltf) = (Folder::new()?, Gltf::cube());
    folder.write("art/bad.stl", "solid")?;
    folder.write("art/crate.OBJ", obj_box("a", [0.0; 3], [1.0; 3]))?;
    folder.write("art/crate.glb", gltf.glb())?;
    folder.write("art/props/pot.gltf", gltf.with_uri("pot.bin"))?;
    folder.write("art/props/pot.bin", &gltf.buffer)?;
    folder.write(
        "art/props/clay.png",
        heights::png(png::ColorType::Rgb, png::BitDepth::Eight, &[[1, 2, 3]; 15].concat())?,
    )?;
    let mut roughness = png::Encoder::new(fs::File::create(folder.path("art/rough.png"))?, 4096, 2)
        .write_header()?;
    roughness.write_image_data(&[9; 8192])?;
    roughness.finish()?;
    let tally = |options: &str| -> Result<_> {
        let run = folder.run(&format!("cook art -o out --json{options}"))?;
        let json = run.json()?;
        Ok((
            run.code,
            ["cooked", "unchanged", "failed"].map(|key| json[key].as_u64().unwrap_or(99)),
        ))
    };
    assert_eq!(tally("")?, (Some(1), [3, 0, 1]));
    folder.succeed("verify out/crate.OBJ.shape out/crate.glb.shape out/props/pot.shape")?;
    assert!(
        folder
            .run("cook art -o out")?
            .err
            .starts_with(&format!("error: art{}bad.stl: line 1", std::path::MAIN_SEPARATOR))
    );
    fs::remove_file(folder.path("art/bad.stl"))?;
    assert_eq!(tally("")?, (Some(0), [0, 3, 0]));

    gltf.buffer[..4].copy_from_slice(&0.1f32.to_le_bytes());
    folder.write("art/props/pot.bin", &gltf.buffer)?;
    assert_eq!(tally("")?, (Some(0), [1, 2, 0]), "a buffer changed");
    folder.write("out/crate.glb.shape", "damaged")?;
    assert_eq!(tally("")?, (Some(0), [1, 2, 0]), "an output changed");
    assert_eq!(tally(" --scale 2")?, (Some(0), [3, 0, 0]), "an option changed");
    assert_eq!(tally(" --scale 2 --force")?, (Some(0), [3, 0, 0]));
    Ok(())
}

#[test]
fn the_bytes_do_not_depend_on_the_threads() -> Result {
    let folder = Folder::with_windmill()?;
    folder.write(
        "hills.r16",
        (0..65 * 65u32).flat_map(|at| ((at * at % 977) as u16).to_le_bytes()).collect::<Vec<_>>(),
    )?;
    for (options, extension) in [("", "shape"), (" --tile 2", "pack")] {
        for jobs in [1, 7] {
            folder.succeed(&format!("cook . -o {jobs} --jobs {jobs}{options}"))?;
        }
        for name in ["mill", "hills"] {
            assert_eq!(
                folder.read(&format!("1/{name}.{extension}"))?,
                folder.read(&format!("7/{name}.{extension}"))?
            );
        }
    }
    Ok(())
}

#[test]
fn a_depfile_lists_what_was_read_also_for_a_skipped_file() -> Result {
    let (folder, gltf) = (Folder::new()?, Gltf::cube());
    folder.write("art/a.gltf", gltf.with_uri("my%20$%231.bin"))?;
    folder.write("art/my $#1.bin", &gltf.buffer)?;
    for line in ["cook art/a.gltf -o out/a.shape", "cook art -o out", "cook art -o out"] {
        folder.succeed(&format!("{line} --depfile a.d"))?;
        assert_eq!(folder.read("a.d")?, b"out/a.shape: art/a.gltf art/my\\ $$\\#1.bin\n");
        fs::remove_file(folder.path("a.d"))?;
    }
    Ok(())
}

#[test]
fn info_prints_the_head_and_the_tree_and_verify_loads_everything() -> Result {
    let folder = Folder::with_windmill()?;
    folder.succeed("cook mill.obj")?;
    folder.succeed("cook mill.obj --tile 8")?;
    folder
        .write("game.save", PhysicsWorld::new(WorldSettings::default())?.snapshot().to_bytes())?;
    let info = folder.succeed("info mill.shape")?.out;
    for expected in [
        "cooked shape, format version 1",
        "Jolt 5.6.0",
        "\nCompound, 22 parts",
        "\n  Mesh, 44 triangles",
        "[\"thatch\"]",
    ] {
        assert!(info.contains(expected), "{info}");
    }
    assert!(folder.succeed("info mill.pack")?.out.contains("\ntile 3, "));
    assert_eq!(
        folder.succeed("verify mill.shape mill.pack game.save")?.out.matches(": ok").count(),
        3
    );

    for name in ["mill.shape", "mill.pack"] {
        let mut bytes = folder.read(name)?;
        *bytes.last_mut().ok_or("empty")? ^= 1;
        folder.write("bad", bytes)?;
        let run = folder.run("verify bad mill.shape")?;
        assert!(
            run.code == Some(1) && run.out == "mill.shape: ok\n" && run.err.contains("checksum"),
            "{}",
            run.err
        );
    }
    for line in ["verify mill.obj", "verify gone.shape", "info mill.obj", "preview bad -o a.png"] {
        assert_eq!(folder.run(line)?.code, Some(1), "{line}");
    }
    Ok(())
}

#[test]
fn diff_names_the_body_and_the_field() -> Result {
    let (folder, mut world) =
        (Folder::with_windmill()?, PhysicsWorld::new(WorldSettings::default())?);
    folder.succeed("cook mill.obj")?;
    let balls =
        world.create_bodies([(&Shape::new_sphere(1.0)?, BodySettings::new_static()); 60])?;
    folder.write("a.save", world.snapshot().to_bytes())?;
    world.body_mut(balls[7])?.set_friction(0.5)?;
    folder.write("b.save", world.snapshot().to_bytes())?;
    world.remove_bodies(&balls)?;
    folder.write("c.save", world.snapshot().to_bytes())?;

    assert_eq!(folder.succeed("diff a.save a.save")?.out, "the snapshots are alike\n");
    let run = folder.run("diff a.save b.save")?;
    assert_eq!((run.code, &*run.out), (Some(1), "body 7v0: friction is 0.2 and 0.5\n"));
    assert!(folder.run("diff a.save c.save")?.out.ends_with("--all lists the rest\n"));
    assert!(folder.run("diff a.save c.save --all")?.out.contains("body 59v0: existence"));
    assert!(folder.run("diff a.save mill.shape")?.err.contains("mill.shape: this is no snapshot"));
    Ok(())
}

#[test]
fn preview_gives_each_part_a_colour_and_hides_what_is_behind() -> Result {
    let folder = Folder::new()?;
    let boxes = [(0.0, 0.0, 2.0), (3.0, 0.0, 2.0), (6.0, 0.0, 2.0), (0.5, -5.0, 1.0)];
    folder.write(
        "a.obj",
        boxes.map(|(x, z, side)| obj_box("UBX_a", [x, 0.0, z], [side; 3])).concat(),
    )?;
    folder.succeed("cook a.obj")?;
    folder.succeed("preview a.shape -o a.png --size 200x100 --yaw 0 --pitch 0")?;

    let mut reader = png::Decoder::new(std::io::Cursor::new(folder.read("a.png")?)).read_info()?;
    let mut pixels = vec![0; 200 * 100 * 3];
    assert_eq!(reader.next_frame(&mut pixels)?.width, 200);
    // The 8 m of the row fill 184 pixels. Edges blend colours, so only wide bands count.
    let row = &pixels.as_chunks::<3>().0[60 * 200..][..200];
    let bands: Vec<_> = row.chunk_by(|a, b| a == b).filter(|band| band.len() > 3).collect();
    assert_eq!(
        bands.iter().map(|band| band[0]).collect::<HashSet<_>>().len(),
        4,
        "three boxes and the background"
    );
    assert_eq!(bands.iter().filter(|band| (43..=46).contains(&band.len())).count(), 3);
    Ok(())
}

#[test]
fn a_wrong_option_is_told_once_before_any_work_and_exits_with_2() -> Result {
    let folder = Folder::with_windmill()?;
    folder.write("other.obj", obj_box("a", [0.0; 3], [1.0; 3]))?;
    for (options, expected) in [
        ("--scale -1", "--scale is -1, must be from 0.000000001 to 1000000000"),
        ("--bits 99", "--bits is 99, must be from 1 to 16"),
        ("--tile 0", "--tile is 0, must be from 1 to 1500"),
        ("--tile 8 --shape hull", "with --tile, --shape must be mesh or height-field"),
    ] {
        for input in ["mill.obj", "."] {
            let run = folder.run(&format!("cook {input} -o out {options}"))?;
            assert_eq!((run.code, run.err), (Some(2), format!("error: {expected}\n")));
        }
    }
    for line in [
        "cook mill.obj -o out --shape convex",
        "cook mill.obj -o out --origin centre",
        "preview mill.obj -o out --size 5000",
        "preview mill.obj -o out --yaw NaN",
    ] {
        assert_eq!(folder.run(line)?.code, Some(2), "{line}");
    }
    assert!(!folder.path("out").exists());
    Ok(())
}

#[test]
fn flags_reach_their_options() -> Result {
    let folder = Folder::with_windmill()?;
    folder.write("a.r16", [0; 30])?;
    let run = folder.succeed("cook a.r16 --raw-size 5x3 --bits 8 --shape height-field --json")?;
    assert_eq!(run.json()?["source_triangles"], 16);
    folder.succeed("cook mill.obj --shape hull --ignore-names --root . --origin center")?;
    assert!(folder.succeed("info mill.shape")?.out.contains("ConvexHull"));
    Ok(())
}

#[test]
fn a_file_that_fails_prints_the_same_json_alone_and_in_a_folder() -> Result {
    let folder = Folder::new()?;
    folder.write("art/bad.obj", "v 1 2\n")?;
    let alone = folder.run(&format!("cook art{}bad.obj --json", std::path::MAIN_SEPARATOR))?;
    assert_eq!((alone.code, &alone.json()?["status"]), (Some(1), &json!("failed")));
    assert_eq!(alone.json()?, folder.run("cook art --json")?.json()?["files"][0]);
    fs::remove_file(folder.path("art/bad.obj"))?;
    assert_eq!(folder.run("cook art --json")?.json()?["status"], "failed");
    Ok(())
}
