//! Levels cut into packs.

use crate::*;
use ferrojolt_cli::{Report, cook_pack};
use ferrojolt_streaming::{Pack, StreamSettings, Streamer};

struct Level {
    pack: Pack,
    report: Report,
    world: PhysicsWorld,
    streamer: Streamer,
}

impl Level {
    fn cook(name: &str, bytes: impl AsRef<[u8]>, tile: f64, options: &CookOptions) -> Result<Self> {
        let level = cook_pack(Folder::new()?.write(name, bytes)?, tile, options)?;
        let (pack, mut streamer) = (
            Pack::from_reader(std::io::Cursor::new(level.bytes))?,
            Streamer::new(StreamSettings::default())?,
        );
        streamer.insert_pack(&pack, &BodySettings::new_static())?;
        Ok(Self {
            pack,
            report: level.report,
            world: PhysicsWorld::new(WorldSettings::default())?,
            streamer,
        })
    }

    fn hit(&mut self, x: f32, z: f32) -> Result<Hit> {
        let [top, bottom] = [500.0, -500.0].map(|y| to_rvec3(Vec3::new(x, y, z)));
        self.streamer.load_region(&mut self.world, Aabb::new(bottom, top))?;
        let hit =
            self.world.cast_ray(&RayCast::new(top, Vec3::NEG_Y * 1000.0), &QueryFilter::new())?;
        Ok(hit.ok_or(format!("no ground at {x}, {z}"))?)
    }
}

#[test]
fn a_slope_of_10_km_is_cut_without_gaps_or_overlaps() -> Result {
    let slope = "usemtl sand\nv -5000 -50 -3000\nv -5000 -50 3000\nv 5000 50 3000\nv 5000 50 -3000\nf 1 2 3 4\nf 1 1 2\n";
    let text = format!("{slope}{}", obj_box("UBX_Hut", [4000.0, 40.0, 100.0], [4.0; 3]));
    assert_refused("a.obj", &text, "--tile");
    let mut level = Level::cook("a.obj", text, 500.0, &options())?;
    let Report { tiles, source_triangles, dropped_triangles, .. } = level.report;
    assert_eq!((tiles, source_triangles, dropped_triangles), (Some(20 * 12), 15, 1));
    let covered =
        (0..240).map(|tile| Ok(f64::from(area(&level.pack.load(tile)?).y))).sum::<Result<f64>>()?;
    assert!((covered / 6e7 - 1.0).abs() < 1e-5, "{covered}");

    let mut rng = fastrand::Rng::with_seed(3);
    for _ in 0..300 {
        let (x, z) = ((rng.f32() - 0.5) * 9999.0, (rng.f32() - 0.5) * 5999.0);
        let hit = level.hit(x, z)?;
        assert!((to_vec3(hit.point).y - x / 100.0).abs() < 1e-3);
        assert!(hit.surface.material.is_some_and(|material| material.name() == "sand"));
    }
    assert!((level.hit(4002.0, 102.0)?.point.y - 44.0).abs() < 1e-3);
    Ok(())
}

#[test]
fn small_triangles_go_whole_to_one_tile_each() -> Result {
    let row: String =
        (0..50u8).map(|at| obj_box("a", [f32::from(at) * 7.3, 0.0, -0.5], [1.0; 3])).collect();
    let level = Level::cook("a.obj", row, 10.0, &options())?;
    let counts =
        (0..level.pack.tiles().len()).map(|tile| Ok(level.pack.load(tile)?.triangles().count()));
    assert_eq!(counts.sum::<Result<usize>>()?, 600);
    Ok(())
}

#[test]
fn the_tiles_of_a_height_map_share_their_borders() -> Result {
    let plane = |x: f32, z: f32| 0.02 * x - 0.03 * z;
    let samples = (0..70u8).flat_map(|row| {
        (0..130u8).map(move |column| plane(40.0 * f32::from(column), 40.0 * f32::from(row)))
    });
    let bytes: Vec<u8> = samples.flat_map(f32::to_le_bytes).collect();
    let mut level =
        Level::cook("a.r32", bytes, 640.0, &options().raw_size([130, 70]).spacing(40.0))?;
    // 129 x 69 cells in tiles of 16, with a last column of one cell.
    assert_eq!((level.report.tiles, level.report.kept_triangles), (Some(9 * 5), 2 * 129 * 69));
    for (x, z) in [(0.1, 0.2), (639.9, 640.1), (640.1, 639.9), (5159.0, 2759.0), (5130.0, 10.0)] {
        assert!((to_vec3(level.hit(x, z)?.point).y - plane(x, z)).abs() < 2e-3);
    }
    Ok(())
}

#[test]
fn too_many_tiles_are_refused_before_any_is_cut() {
    let vast = "v 0 0 0\nv 0 0 9e6\nv 9e6 0 0\nf 1 2 3";
    for (tile, expected) in
        [(10.0, "the number of tiles"), (0.0, "--tile is 0"), (f64::NAN, "--tile is NaN")]
    {
        let error =
            Level::cook("a.obj", vast, tile, &options()).err().map(|error| error.to_string());
        assert!(error.as_ref().is_some_and(|error| error.contains(expected)), "{error:?}");
    }
}
