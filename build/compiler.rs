//! The one compiler configuration that Jolt and the shim share.

use crate::platform::Platform;
use crate::{Result, wasm};
use std::path::Path;
use std::{env, fs};

/// An x86 extension: Rust's name, GCC's and Clang's flag, and Jolt's define.
type Extension = (&'static str, &'static str, &'static str);

/// What the `avx2` feature turns on. `src/ffi/mod.rs` checks the CPU for the same list.
const X86_EXTENSIONS: [Extension; 9] = [
    ("sse4.1", "-msse4.1", "JPH_USE_SSE4_1"),
    ("sse4.2", "-msse4.2", "JPH_USE_SSE4_2"),
    ("popcnt", "-mpopcnt", "JOLTC_USE_POPCNT"),
    ("avx", "-mavx", "JPH_USE_AVX"),
    ("avx2", "-mavx2", "JPH_USE_AVX2"),
    ("bmi1", "-mbmi", "JPH_USE_TZCNT"),
    ("lzcnt", "-mlzcnt", "JPH_USE_LZCNT"),
    ("f16c", "-mf16c", "JPH_USE_F16C"),
    ("fma", "-mfma", "JPH_USE_FMADD"),
];

pub const USES_HEADERS: &str =
    "#include <cmath>\n#include <string_view>\nstd::string_view probe;\n";
const USES_THREADS: &str =
    "#include <mutex>\n#include <string_view>\nstd::mutex probe;\nstd::string_view text;\n";

pub fn configure(platform: Platform, out_dir: &Path) -> Result<cc::Build> {
    let mut build = cc::Build::new();
    build.cpp(true).std("c++17").opt_level(2).debug(false).warnings(false).inherit_rustflags(false);
    let tool = if platform == Platform::Wasm {
        wasm::choose_compiler(&mut build, out_dir);
        let tool = require_compiler(platform, &build, wasm::IS_RECENT_CLANG, out_dir)?;
        wasm::configure(&mut build, out_dir)?;
        tool
    } else {
        require_compiler(platform, &build, USES_THREADS, out_dir)?
    };
    let msvc = tool.is_like_msvc();

    build.define("NDEBUG", None).define("JPH_OBJECT_LAYER_BITS", "32");
    let deterministic = feature("CROSS_PLATFORM_DETERMINISTIC");
    for (enabled, define) in [
        (feature("DOUBLE_PRECISION"), "JPH_DOUBLE_PRECISION"),
        (feature("ASSERTS"), "JPH_ENABLE_ASSERTS"),
        (deterministic, "JPH_CROSS_PLATFORM_DETERMINISTIC"),
        (forces_avx2(), "JOLTC_DEFERRED_INITIALISERS"),
    ] {
        if enabled {
            build.define(define, None);
        }
    }
    if msvc {
        build.flags(["/EHsc", "/GR-", "/bigobj", "/Zc:__cplusplus", "/fp:precise", "/utf-8"]);
        // Its older handling of templates and generic lambdas departs from the standard.
        build.flag("/permissive-");
        // Unlike MSVC, it would fuse operations under that setting.
        build.flags(
            (tool.is_like_clang_cl() && deterministic).then_some("/clang:-ffp-contract=off"),
        );
    } else {
        build.flags(["-O3", "-fno-rtti", "-fno-lto", "-fno-math-errno"]);
        build.flags((platform != Platform::Wasm).then_some("-pthread"));
        build.flag(if deterministic { "-ffp-contract=off" } else { "-ffp-contract=fast" });
    }
    if tool.is_like_gnu() {
        // GCC would inline little in so large a unit, and nothing that a shared library might replace.
        build.flags(["-fno-semantic-interposition", "-fno-trapping-math"]);
        build.flags(["--param=inline-unit-growth=150", "--param=large-unit-insns=200000"]);
    }
    if matches!(target("ARCH").as_str(), "x86_64" | "x86") {
        select_x86_extensions(&mut build, &tool, deterministic);
        if platform == Platform::Mingw && tool.is_like_gnu() {
            // On Windows, GCC spills AVX registers as if the stack were aligned for them, and it is not.
            build.flag("-Wa,-muse-unaligned-vector-move");
        }
    }
    Ok(build)
}

fn select_x86_extensions(build: &mut cc::Build, tool: &cc::Tool, deterministic: bool) {
    let msvc = tool.is_like_msvc();
    let target_features = target("FEATURE");
    let enabled = |name: &str| forces_avx2() || target_features.split(',').any(|f| f == name);
    for (name, flag, define) in X86_EXTENSIONS {
        // A fused multiply-add rounds differently from the two operations that other CPUs use.
        if enabled(name) && !(deterministic && name == "fma") {
            build.define(define, None);
            if !msvc || tool.is_like_clang_cl() {
                build.flag(flag);
            }
        }
    }
    if !msvc {
        build.flags(["-msse2", "-mfpmath=sse"]);
    } else if enabled("avx2") {
        build.flag("/arch:AVX2");
    } else if enabled("avx") {
        build.flag("/arch:AVX");
    }
}

/// Compiles a few lines first, so that a missing compiler gets advice instead of pages of errors.
fn require_compiler(
    platform: Platform,
    build: &cc::Build,
    text: &str,
    out_dir: &Path,
) -> Result<cc::Tool> {
    probe(build, text, out_dir).map_err(|cause| {
        format!(
            "ferrojolt needs a C++17 compiler for {}, and found none that works.\n\
             {}, or name yours in CXX.\n\
             Cause: {cause}",
            env::var("TARGET").unwrap_or_default(),
            platform.advice()
        )
    })?;
    Ok(build.try_get_compiler()?)
}

pub fn probe(build: &cc::Build, text: &str, out_dir: &Path) -> Result<()> {
    let file = out_dir.join("probe.cpp");
    fs::write(&file, text)?;
    build.clone().cargo_warnings(false).file(file).try_compile_intermediates()?;
    Ok(())
}

/// Whether Jolt may use instructions that the Rust side of the program does not assume. Not on Apple's
/// systems, where we do not defer its initialisers, and Rosetta may lack AVX.
pub fn forces_avx2() -> bool {
    feature("AVX2") && target("ARCH") == "x86_64" && target("VENDOR") != "apple"
}

pub fn target(property: &str) -> String {
    env::var(format!("CARGO_CFG_TARGET_{property}")).unwrap_or_default()
}

fn feature(name: &str) -> bool {
    env::var_os(format!("CARGO_FEATURE_{name}")).is_some()
}
