//! What the command does with a whole folder, and its marks in a preview.

use crate::gltf::Gltf;
use crate::*;
use serde_json::{Value, json};
use std::fs;

fn cube(name: &str) -> String {
    obj_box(name, [0.0; 3], [1.0; 3])
}

fn entry<'a>(report: &'a Value, name: &str) -> &'a Value {
    let is_it = |file: &&Value| {
        file["input"].as_str().is_some_and(|it| std::path::Path::new(it).ends_with(name))
    };
    report["files"].as_array().and_then(|files| files.iter().find(is_it)).unwrap_or(&Value::Null)
}

#[test]
fn every_file_is_accounted_for_and_textures_are_no_terrain() -> Result {
    let (folder, gltf) = (Folder::new()?, Gltf::cube());
    let grey = heights::png(png::ColorType::Grayscale, png::BitDepth::Eight, &[9; 15])?;
    let deep = heights::png(png::ColorType::Grayscale, png::BitDepth::Sixteen, &[9; 30])?;
    let files = [
        ("a.gltf", gltf.with_uri("a.bin").into_bytes(), "cooked"),
        ("a.bin", gltf.buffer.clone(), "skipped"),
        ("a.png", grey.clone(), "texture"),
        ("kit/gate.FBX", sample("gate.fbx")?, "cooked"),
        ("kit/gate.blend", vec![1], "skipped"),
        (".hidden.obj", vec![1], "skipped"),
        ("rock_roughness.png", grey.clone(), "texture"),
        ("RockRoughness_4k.png", deep.clone(), "texture"),
        ("rock_height.png", deep.clone(), "texture"),
        ("island_heightmap.png", grey, "cooked"),
        ("valley.png", deep, "cooked"),
    ];
    for (name, bytes, _) in &files {
        folder.write(&format!("art/{name}"), bytes)?;
    }
    let run = folder.succeed("cook art -o out --json")?;
    let report = run.json()?;
    assert_eq!(report["files"].as_array().map(Vec::len), Some(files.len()));
    let text = folder.succeed("cook art -o out --force")?.out;
    for (name, _, status) in files {
        assert_eq!(entry(&report, name)["status"], status, "{name}");
        assert!(text.contains(name.trim_start_matches("kit/")), "{name}: {text}");
    }
    assert!(
        run.err.contains("gate.blend: its format is unsupported")
            && folder.path("out/a.shape").exists()
    );
    let with_height = folder.succeed("cook art -o out --json --height 9")?.json()?;
    assert_eq!(entry(&with_height, "rock_roughness.png")["status"], "texture");
    Ok(())
}

#[test]
fn settings_give_options_by_pattern_and_yield_to_the_command_line() -> Result {
    let folder = Folder::new()?;
    for name in ["wall.obj", "props/pot.obj", "props/deep/urn.obj", "old/wall.obj"] {
        folder.write(
            &format!("art/{name}"),
            cube("body") + &obj_box("glow_fx", [5.0; 3], [1.0; 3]),
        )?;
    }
    let top = "\u{feff}scale = 2\r\n[[rule]]\r\nfiles = 'props/**'\r\nshape = 'hull'\r\nexclude = ['*_FX']\r\n\
        [[rule]]\nfiles = ['old']\nskip = true\n[[rule]]\nfiles = '*.stl'\ntile = 64\n";
    folder.write("art/ferrojolt.toml", top)?;
    folder.write("art/props/deep/ferrojolt.toml", "shape = 'box'\norigin = [1, 1, 1.0]\n")?;
    let run = folder.succeed("cook art -o out --json")?;
    let report = run.json()?;
    let summary = |file: &Value| {
        json!([
            file["objects"][0]["became"],
            file["objects"][1]["became"],
            file["bounds"]["max"][0]
        ])
    };
    assert_eq!(summary(entry(&report, "art/wall.obj")), json!(["mesh", "mesh", 12.0]));
    assert_eq!(summary(entry(&report, "pot.obj")), json!(["hull", "nothing", 2.0]));
    assert_eq!(summary(entry(&report, "urn.obj")), json!(["box", "nothing", 1.0]));
    assert_eq!(entry(&report, "old/wall.obj")["status"], "skipped");
    assert!(run.err.contains("line 9: the rule matches no file"), "{}", run.err);

    let alone = |flags| {
        Ok::<_, Box<dyn std::error::Error>>(summary(
            &folder
                .succeed(&format!("cook art/props/pot.obj -o a.shape --json {flags}"))?
                .json()?,
        ))
    };
    assert_eq!(alone("--scale 3")?, json!(["hull", "nothing", 3.0]));
    assert_eq!(alone("--no-settings")?, json!(["mesh", "mesh", 6.0]));

    folder.write("art/props/deep/ferrojolt.toml", "shape = 'sphere'\n")?;
    let again = folder.succeed("cook art -o out --json")?.json()?;
    assert_eq!((&again["cooked"], &again["unchanged"]), (&json!(1), &json!(2)));
    for (text, expected) in [
        ("\nshap = 'box'", "line 2: the key \"shap\" must be one of"),
        ("root = '..'", "line 1: the key \"root\""),
        ("scale = -1", "line 1: --scale is -1"),
        ("shape = 'blob'", "possible values"),
        ("one-sided = 'yes'", "must be true or false"),
        ("[rule]\nskip = true", "[[rule]]"),
        ("\n\nscale = ", "line 3"),
    ] {
        folder.write("art/props/deep/ferrojolt.toml", text)?;
        let run = folder.run("cook art -o out")?;
        assert!(run.code == Some(1) && run.err.contains(expected), "{text}: {}", run.err);
    }
    Ok(())
}

#[test]
fn stale_outputs_go_but_only_those_that_the_command_wrote() -> Result {
    let folder = Folder::new()?;
    for name in ["art/chair", "art/gone", "art/edited", "art/broken", "more/table"] {
        folder.write(&format!("{name}.obj"), cube("a"))?;
    }
    folder.succeed("cook more -o out")?;
    assert_eq!(folder.succeed("cook art -o out")?.err, "");
    folder.write("art/chair.glb", Gltf::cube().glb())?;
    folder.write("art/broken.obj", "v 1\n")?;
    for name in ["edited", "mine"] {
        folder.write(&format!("out/{name}.shape"), "by hand")?;
    }
    for name in ["gone", "edited"] {
        fs::remove_file(folder.path(&format!("art/{name}.obj")))?;
    }
    let report = folder.run("cook art -o out --force --json")?.json()?;
    assert_eq!(report["removed"].as_array().map(Vec::len), Some(2));
    for (name, exists, warned) in [
        ("chair", false, false),
        ("gone", false, false),
        ("chair.obj", true, false),
        ("table", true, false),
        ("edited", true, true),
        ("mine", true, true),
        ("broken", true, true),
    ] {
        let name = format!("{name}.shape");
        let found = (
            folder.path("out").join(&name).exists(),
            report["warnings"].to_string().contains(&name),
        );
        assert_eq!(found, (exists, warned), "{name}");
    }
    Ok(())
}

#[test]
fn an_unchanged_file_repeats_its_warnings_and_a_flag_makes_them_errors() -> Result {
    let folder = Folder::new()?;
    folder.write("art/a.obj", cube("Rock") + &cube("UCX_Tree"))?;
    assert_eq!(folder.run("cook art/a.obj --deny-warnings")?.code, Some(1));
    assert!(!folder.path("art/a.shape").exists());
    let [first, second] = [folder.succeed("cook art")?, folder.succeed("cook art")?];
    assert!(
        first.err.contains("warning")
            && first.err == second.err
            && second.out.contains("1 unchanged")
    );
    let denied = folder.run("cook art --deny-warnings")?;
    assert!(denied.code == Some(1) && denied.err.contains("names no mesh"));
    Ok(())
}

#[test]
fn an_interrupted_run_keeps_its_finished_work() -> Result {
    use std::io::{BufRead, BufReader};
    let folder = Folder::new()?;
    // More text than a pipe holds, so the run cannot end while nobody reads.
    let names = (0..6).map(|at| cube(&format!("{at}{}", "a".repeat(1000)))).collect::<String>();
    for number in 0..40 {
        folder.write(&format!("art/{number}.obj"), &names)?;
    }
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_ferrojolt"));
    command.current_dir(folder.path("")).args(["cook", "art", "-j", "1"]);
    let mut child = command.stdout(std::process::Stdio::piped()).spawn()?;
    let mut lines = BufReader::new(child.stdout.take().ok_or("no pipe")?).lines();
    lines.by_ref().map_while(|line| line.ok()).filter(|line| line.contains(" -> ")).nth(2);
    child.kill()?;
    child.wait()?;
    let report = folder.succeed("cook art --json")?.json()?;
    assert!(
        report["unchanged"].as_u64().is_some_and(|it| (3..40).contains(&it)),
        "{}",
        report["unchanged"]
    );
    Ok(())
}

#[test]
fn a_preview_marks_back_faces_and_holes() -> Result {
    let folder = Folder::new()?;
    let square = "v 0 0 0\nv 0 0 1\nv 1 0 1\nv 1 0 0\n";
    let open = cube("a").lines().take(14).collect::<Vec<_>>().join("\n");
    for (text, backs, edges) in [
        (cube("a"), false, 0),
        (format!("{square}f 1 2 3 4"), false, 4),
        (format!("{square}f 1 4 3 2"), true, 4),
        (open, true, 4),
    ] {
        folder.write("a.obj", &text)?;
        let run = folder.succeed("preview a.obj -o a.png --size 64x64 --back-faces --holes")?;
        let mut reader =
            png::Decoder::new(std::io::Cursor::new(folder.read("a.png")?)).read_info()?;
        let mut pixels = vec![0; 3 * 64 * 64];
        reader.next_frame(&mut pixels)?;
        let has = |blue: bool| {
            pixels.chunks(3).any(|it| it[0] > 100 && it[1] < 10 && (it[2] > 100) == blue)
        };
        assert_eq!((has(true), has(false)), (backs, edges > 0), "{text}");
        assert!(run.out.contains(&format!(", {edges} open edges")), "{}", run.out);
    }
    Ok(())
}
