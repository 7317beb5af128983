"""Decomposes each model of a folder with CoACD at its defaults, for the benchmark `decomposition`.

    pip install coacd pillow trimesh
    python coacd_hulls.py MODELS OUT

`OUT/NAME.obj` gets an object for each hull, named so that it cooks as one.
"""

import sys
import time
from pathlib import Path

import coacd
import trimesh


def decompose(model: Path, out: Path) -> None:
    mesh = trimesh.load(model, force="mesh")
    # Files split vertices at seams, and CoACD would take those for holes.
    mesh.merge_vertices(merge_tex=True, merge_norm=True)
    start = time.process_time()
    hulls = coacd.run_coacd(coacd.Mesh(mesh.vertices, mesh.faces))
    print(f"{model.name}: {len(hulls)} hulls, {time.process_time() - start:.1f} s of CPU", flush=True)
    lines: list[str] = []
    for number, (vertices, faces) in enumerate(hulls):
        lines.append(f"o UCX_hull_{number:02}")
        lines += [f"v {x} {y} {z}" for x, y, z in vertices]
        lines += [f"f {a} {b} {c}" for a, b, c in faces - len(vertices)]
    (out / f"{model.name}.obj").write_text("\n".join(lines) + "\n")


def main() -> None:
    models, out = map(Path, sys.argv[1:])
    out.mkdir(parents=True, exist_ok=True)
    coacd.set_log_level("error")
    for model in sorted(models.iterdir()):
        if model.suffix in (".obj", ".glb"):
            decompose(model, out)


if __name__ == "__main__":
    main()
