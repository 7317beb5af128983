//! Writes the JavaScript for a module. As a dependency, `wasm-bindgen` needs no install and has the right version.

use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, module, folder] = &Vec::from_iter(std::env::args())[..] else {
        return Err("usage: bindgen MODULE FOLDER".into());
    };
    let mut bindgen = Bindgen::new();
    bindgen.input_path(module).web(true)?.omit_default_module_path(false).out_name("physics");
    Ok(bindgen.generate(folder)?)
}
