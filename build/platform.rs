//! What differs between targets: the compiler to install, and the C++ runtime to link.

use crate::compiler::target;
use crate::{Result, setting};
use std::fs;
use std::path::{Path, PathBuf};

#[derive(Clone, Copy, PartialEq)]
pub enum Platform {
    Android,
    Apple,
    Mingw,
    Msvc,
    Musl,
    Unix,
    Wasm,
}

impl Platform {
    pub fn of_target() -> Result<Self> {
        if target("ENDIAN") != "little" {
            return Err("ferrojolt supports little-endian targets only.".into());
        }
        let has_threads = target("FEATURE").split(',').any(|name| name == "atomics");
        Ok(match (&*target("ARCH"), &*target("VENDOR"), &*target("OS"), &*target("ENV")) {
            ("wasm32", _, "unknown" | "wasi", _) if !has_threads => Self::Wasm,
            ("wasm32" | "wasm64", ..) => {
                return Err("In WebAssembly, ferrojolt supports wasm32-unknown-unknown and \
                    wasm32-wasip1, without the target feature `atomics`."
                    .into());
            }
            (_, "apple", ..) => Self::Apple,
            (_, _, "android", _) => Self::Android,
            (_, _, "windows", "msvc") => Self::Msvc,
            (_, _, "windows", _) => Self::Mingw,
            (.., "musl") => Self::Musl,
            _ => Self::Unix,
        })
    }

    /// What to do about a missing compiler.
    pub fn advice(self) -> &'static str {
        match self {
            Self::Android => "Install the Android NDK and build with `cargo ndk`",
            Self::Apple => "Install Xcode, or for macOS alone run `xcode-select --install`",
            Self::Mingw => {
                "Install MinGW-w64 with POSIX threads (Debian, Ubuntu: `apt install \
                 g++-mingw-w64-x86-64-posix`; MSYS2: `pacman -S mingw-w64-x86_64-gcc`)"
            }
            Self::Msvc => {
                "Install the Visual Studio build tools, with \"Desktop development with C++\""
            }
            Self::Musl => {
                "Install one for musl (Alpine: `apk add g++`; elsewhere, build with `cargo zigbuild`, \
                 as `musl-gcc` has no C++ library)"
            }
            Self::Unix => {
                "Install g++ or clang (Debian, Ubuntu: `apt install g++`, or for another CPU a package \
                 such as `g++-aarch64-linux-gnu`)"
            }
            Self::Wasm => {
                "Install Clang 18 or later (Debian, Ubuntu: `apt install clang-19`), or unpack wasi-sdk and set \
                 WASI_SDK_PATH to its folder"
            }
        }
    }

    /// Where the system has no C++ library that a game could count on, this copies the static one to
    /// `out_dir`. Its own folder also holds a C library, which must not take the place of Rust's.
    pub fn gather_runtime(self, build: &cc::Build, out_dir: &Path) -> Result<Vec<String>> {
        let is_gcc = build.try_get_compiler()?.is_like_gnu();
        let libraries: &[&str] = match self {
            Self::Wasm => &["c++"],
            _ if setting("CXXSTDLIB").is_some() => &[],
            Self::Android => &["c++_static", "c++abi"],
            Self::Mingw if is_gcc => &["stdc++", "winpthread"],
            Self::Musl if is_gcc => &["stdc++"],
            _ => &[],
        };
        let copy = |library: &&str| {
            let found = find_library(build, &format!("lib{library}.a"))?;
            fs::write(out_dir.join(format!("libjolt_{library}.a")), fs::read(found)?)?;
            Ok(format!("jolt_{library}"))
        };
        libraries.iter().map(copy).collect()
    }
}

fn find_library(build: &cc::Build, name: &str) -> Result<PathBuf> {
    let mut command = build.try_get_compiler()?.to_command();
    let output = command.arg(format!("-print-file-name={name}")).output()?;
    let path = PathBuf::from(String::from_utf8(output.stdout)?.trim());
    if !path.is_file() {
        return Err(format!(
            "The C++ compiler has no {name}. Install its static C++ library, or name another in CXXSTDLIB."
        )
        .into());
    }
    Ok(path)
}
