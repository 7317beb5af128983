//! The one compiler configuration that Jolt and the shim share.

use crate::{Result, initialisers};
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

pub fn configure(out_dir: &Path) -> Result<cc::Build> {
    if target("ENDIAN") != "little" {
        return Err("ferrojolt supports little-endian targets only.".into());
    }
    let mut build = cc::Build::new();
    build.cpp(true).std("c++17").opt_level(2).debug(false).warnings(false).inherit_rustflags(false);
    let tool = require_compiler(&build, out_dir)?;
    let msvc = tool.is_like_msvc();

    build.define("NDEBUG", None).define("JPH_OBJECT_LAYER_BITS", "32");
    let deterministic = feature("CROSS_PLATFORM_DETERMINISTIC");
    for (enabled, define) in [
        (feature("DOUBLE_PRECISION"), "JPH_DOUBLE_PRECISION"),
        (feature("ASSERTS"), "JPH_ENABLE_ASSERTS"),
        (deterministic, "JPH_CROSS_PLATFORM_DETERMINISTIC"),
        (initialisers::are_deferred(), "JOLTC_DEFERRED_INITIALISERS"),
    ] {
        if enabled {
            build.define(define, None);
        }
    }
    if msvc {
        build.flags(["/EHsc", "/GR-", "/bigobj", "/Zc:__cplusplus", "/fp:precise"]);
    } else {
        build.flags(["-O3", "-fno-rtti", "-fno-lto", "-fno-math-errno", "-pthread"]);
        build.flag(if deterministic { "-ffp-contract=off" } else { "-ffp-contract=fast" });
    }
    if tool.is_like_gnu() {
        // GCC would inline little in so large a unit, and nothing that a shared library might replace.
        build.flags(["-fno-semantic-interposition", "-fno-trapping-math"]);
        build.flags(["--param=inline-unit-growth=150", "--param=large-unit-insns=200000"]);
    }
    if matches!(target("ARCH").as_str(), "x86_64" | "x86") {
        select_x86_extensions(&mut build, msvc, deterministic);
    }
    Ok(build)
}

fn select_x86_extensions(build: &mut cc::Build, msvc: bool, deterministic: bool) {
    let target_features = target("FEATURE");
    let enabled = |name: &str| forces_avx2() || target_features.split(',').any(|f| f == name);
    for (name, flag, define) in X86_EXTENSIONS {
        // A fused multiply-add rounds differently from the two operations that other CPUs use.
        if enabled(name) && !(deterministic && name == "fma") {
            build.define(define, None);
            if !msvc {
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

/// Compiles one line first, so that a missing compiler gets advice instead of pages of errors.
fn require_compiler(build: &cc::Build, out_dir: &Path) -> Result<cc::Tool> {
    let probe = out_dir.join("probe.cpp");
    fs::write(&probe, "#include <string_view>\nstd::string_view probe;\n")?;
    let compiled = build.clone().cargo_warnings(false).file(probe).try_compile_intermediates();
    compiled.and_then(|_| build.try_get_compiler()).map_err(|cause| {
        format!(
            "ferrojolt needs a C++17 compiler, and found none that works.\n\
             Install g++ or clang (Debian, Ubuntu: `apt install g++`; macOS: `xcode-select --install`; \
             Windows: the Visual Studio C++ build tools), or name yours in CXX.\n\
             Cause: {cause}"
        )
        .into()
    })
}

/// Whether Jolt may use instructions that the Rust side of the program does not assume.
pub fn forces_avx2() -> bool {
    feature("AVX2") && target("ARCH") == "x86_64"
}

pub fn target(property: &str) -> String {
    env::var(format!("CARGO_CFG_TARGET_{property}")).unwrap_or_default()
}

fn feature(name: &str) -> bool {
    env::var_os(format!("CARGO_FEATURE_{name}")).is_some()
}
