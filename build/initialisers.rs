//! Keeps Jolt's static initialisers from running before `main`.
//!
//! Compiled for AVX2, they would end the process on an older CPU before we could check it. So they
//! move to a section of our own, which `fj_init` runs after the check.

use crate::Result;
use crate::compiler::{forces_avx2, target};
use std::fs;
use std::path::Path;

/// MSVC lets the source choose the section. Every translation unit starts with this.
pub const PRELUDE: &str = "\
#if defined(JOLTC_DEFERRED_INITIALISERS) && defined(_MSC_VER)
#pragma warning(disable : 4075)
#pragma section(\".fjinit$m\", read)
#pragma init_seg(\".fjinit$m\")
#endif
";

const LOADER_SECTION: &[u8; 12] = b".init_array\0";
/// As long as the name it replaces, and a C identifier, so the linker marks its start and end.
const OUR_SECTION: &[u8; 12] = b"fj_jolt_ini\0";
const SHT_PROGBITS: u32 = 1;
const SHF_GNU_RETAIN: u64 = 1 << 21;

const COFF_LOADER_SECTION: &[u8; 8] = b".ctors\0\0";
/// MinGW's linkers keep and sort the group `.CRT$XP`, and its runtime calls nothing in it.
const OUR_COFF_SECTION: &[u8; 8] = b".CRT$XPM";

/// GCC and Clang have no such pragma, so this renames the section in the object.
pub fn defer(object: &Path) -> Result<()> {
    if forces_avx2() && target("ENV") != "msvc" {
        let mut bytes = fs::read(object)?;
        let rename = if target("OS") == "windows" { rename_in_coff } else { rename_in_elf };
        rename(&mut bytes)
            .ok_or_else(|| format!("{} is not an object file for x86-64.", object.display()))?;
        fs::write(object, bytes)?;
    }
    Ok(())
}

fn rename_in_coff(coff: &mut [u8]) -> Option<()> {
    if field(coff, 0, 2)? != 0x8664 {
        return None;
    }
    let (count, table) = (field(coff, 2, 2)?, 20 + field(coff, 16, 2)?);
    for header in (0..count).map(|index| table + index * 40) {
        let name = coff.get_mut(header..header + 8)?;
        if name == COFF_LOADER_SECTION {
            name.copy_from_slice(OUR_COFF_SECTION);
        }
    }
    Some(())
}

fn rename_in_elf(elf: &mut [u8]) -> Option<()> {
    if !elf.starts_with(b"\x7fELF\x02\x01") {
        return None;
    }
    let (table, entry_size) = (field(elf, 0x28, 8)?, field(elf, 0x3a, 2)?);
    // A count or index that does not fit 16 bits is kept in the first section header.
    let count = match field(elf, 0x3c, 2)? {
        0 => field(elf, table + 0x20, 8)?,
        count => count,
    };
    let names_index = match field(elf, 0x3e, 2)? {
        0xffff => field(elf, table + 0x28, 4)?,
        index => index,
    };
    let names = field(elf, table + names_index * entry_size + 0x18, 8)?;

    for header in (0..count).map(|index| table + index * entry_size) {
        let name_start = names + field(elf, header, 4)?;
        let name = elf.get_mut(name_start..)?;
        // Sections can share one name, which an earlier turn has then replaced.
        if name.starts_with(LOADER_SECTION) || name.starts_with(OUR_SECTION) {
            name[..OUR_SECTION.len()].copy_from_slice(OUR_SECTION);
            let flags = field(elf, header + 8, 8)? as u64 | SHF_GNU_RETAIN;
            elf[header + 4..header + 8].copy_from_slice(&SHT_PROGBITS.to_le_bytes());
            elf[header + 8..header + 16].copy_from_slice(&flags.to_le_bytes());
        }
    }
    Some(())
}

fn field(elf: &[u8], offset: usize, size: usize) -> Option<usize> {
    let bytes = elf.get(offset..offset + size)?;
    Some(bytes.iter().rev().fold(0, |value, &byte| value << 8 | usize::from(byte)))
}
