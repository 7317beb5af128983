//! What a build script or an engine uses, and the command does not.

use crate::*;
use ferrojolt_cli::{Model, Place, Report, cook_model};

#[test]
fn a_model_that_was_read_cooks_as_its_file_does() -> Result {
    let folder = Folder::new()?;
    let path = folder.write("a.obj", obj_box("a", [0.0; 3], [1.0, 2.0, 3.0]))?;
    let model = Model::read(&path, &options())?;
    assert_eq!((model.positions().len(), model.triangles().len()), (8, 12));
    let options = options().scale(2.0);
    let cooked = cook_model(model, &options)?;
    assert_bounds(&cooked, [0.0; 3], [2.0, 4.0, 6.0]);
    assert_eq!(cooked.report, cook_file(&path, &options)?.report);
    Ok(())
}

#[test]
fn an_error_gives_its_file_place_and_message_apart() -> Result {
    let folder = Folder::new()?;
    let path = folder.write("a.obj", "v 1 2\n")?;
    let error = Model::read(&path, &options()).unwrap_err();
    assert_eq!(
        (error.path(), error.place(), error.message()),
        (Some(&*path), Some(Place::Line(1)), "a vertex has 2 numbers, must have 3")
    );
    Ok(())
}

#[test]
fn a_stored_report_may_lack_keys() -> Result {
    let report: Report = serde_json::from_str(r#"{"parts": 2, "dropped": {"thin": 1}}"#)?;
    assert_eq!((report.parts, report.dropped.thin, report.dropped.hole), (2, 1, 0));
    Ok(())
}
