//! WebAssembly without Emscripten: Clang, the headers of WASI, and `jolt/wasm` in place of a system.

pub mod initialisers;

use crate::source::{self, Tree};
use crate::{Result, compiler, setting};
use std::env::consts::EXE_SUFFIX;
use std::path::Path;
use std::process::Command;

pub const FOLDER: &str = "jolt/wasm";

/// Parts of Jolt that need threads or files, and that nothing calls.
pub const UNUSED_SOURCES: [&str; 4] = [
    "Jolt/Core/JobSystemThreadPool.cpp",
    "Jolt/Core/JobSystemWithBarrier.cpp",
    "Jolt/Core/Semaphore.cpp",
    "Jolt/Physics/StateRecorderImpl.cpp",
];

const NO_HEADERS: &str = "ferrojolt needs the C and C++ headers of WASI to build for WebAssembly.\n\
    Install them (Debian, Ubuntu: `apt install libc++-19-dev-wasm32 wasi-libc`, for Clang 19), or unpack wasi-sdk and \
    set WASI_SDK_PATH to its folder.";

/// Clang 14 never finishes some of our SIMD.
pub const IS_RECENT_CLANG: &str = "static_assert(__clang_major__ >= 18);\n";

pub fn choose_compiler(build: &mut cc::Build, out_dir: &Path) {
    // So that both targets share their objects.
    build.no_default_flags(true).flag("--target=wasm32");
    let works = |build: &cc::Build| compiler::probe(build, IS_RECENT_CLANG, out_dir).is_ok();
    if let Some(tools) = setting("WASI_SDK_PATH").map(|sdk| sdk.join("bin")) {
        build.compiler(tools.join(format!("clang++{EXE_SUFFIX}")));
        build.archiver(tools.join(format!("llvm-ar{EXE_SUFFIX}")));
    } else if !works(build) {
        // CXX often names the host's GCC, and Linux puts the version in the name of a newer Clang.
        let names = (18..=30).rev().map(|version| format!("clang++-{version}"));
        let is_installed = |name: &String| Command::new(name).arg("--version").output().is_ok();
        let names = ["clang++".to_owned()].into_iter().chain(names).filter(is_installed);
        if let Some(found) = names.map(|name| build.clone().compiler(name).clone()).find(works) {
            *build = found;
        }
    }
}

pub fn configure(build: &mut cc::Build, out_dir: &Path) -> Result<()> {
    if let Some(sysroot) = setting("WASI_SYSROOT") {
        build.flag(format!("--sysroot={}", sysroot.display()));
    }
    // The headers are in a folder of that name, and distributions differ in which they use.
    let with_target = |name| build.clone().flag(format!("--target={name}")).clone();
    let has_headers = |build: &cc::Build| compiler::probe(build, compiler::USES_HEADERS, out_dir);
    let (new, old) = (with_target("wasm32-wasip1"), with_target("wasm32-wasi"));
    *build = (has_headers(&new).map(|()| new))
        .or_else(|_| has_headers(&old).map(|()| old))
        .map_err(|cause| format!("{NO_HEADERS}\nCause: {cause}"))?;

    build.flags(["-msimd128", "-mnontrapping-fptoint", "-msign-ext"]);
    build.flags(["-fno-exceptions", "-fno-threadsafe-statics", "-fno-c++-static-destructors"]);
    build.flags(["-fvisibility=hidden", "-isystem", FOLDER, "-include", "jolt/wasm/prelude.h"]);
    // No source names these headers, so this is what compiles it again when they change.
    let mut headers = Tree::new();
    source::read_folder(Path::new("."), FOLDER, &mut headers)?;
    headers.retain(|path, _| path.ends_with(".h"));
    build.define("JOLTC_WASM_HEADERS", &*source::hash(&headers).to_string());
    build.define("JPH_PLATFORM_WASM", None);
    Ok(())
}
