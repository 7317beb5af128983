"""Writes the gate that the tests read, as Blender exports it.

blender -b -P export_gate.py
assimp export gate.fbx gate-ascii.fbx -ffbxa
gltfpack -i gate.glb -o gate-meshopt.glb -cc -kn -km
gltf-transform draco gate.glb gate-draco.glb
"""

import bpy


def box(name: str, center: tuple[float, float, float], size: tuple[float, float, float]) -> bpy.types.Object:
    bpy.ops.mesh.primitive_cube_add(size=1, location=center)
    cube = bpy.context.object
    cube.name, cube.scale = name, size
    return cube


bpy.ops.wm.read_factory_settings(use_empty=True)
box("Gate", (0, 0, 1.5), (5, 1, 3))
posts = [box("UCX_Gate", (x, 0, 1.5), (1, 1, 3)) for x in (-2, 2)]
posts[0].select_set(True)
bpy.ops.object.join()
bpy.context.object.name = "UCX_Gate"
box("Floor_LOD0", (0, 3, -0.5), (8, 10, 1)).data.materials.append(bpy.data.materials.new("gravel"))
box("Floor_LOD1", (0, 3, 0), (8, 10, 1))

# A guard of 2 m, whose only bone lifts it by 1 m.
bpy.ops.object.armature_add(location=(0, 6, 0))
rig = bpy.context.object
rig.scale = (0.01, 0.01, 0.01)
rig.pose.bones[0].location = (0, 100, 0)
guard = box("Guard", (0, 0, 100), (100, 100, 200))
guard.parent = rig
guard.vertex_groups.new(name="Bone").add(list(range(8)), 1, "REPLACE")
guard.modifiers.new("Rig", "ARMATURE").object = rig

bpy.ops.export_scene.fbx(filepath="gate.fbx", bake_anim=False, add_leaf_bones=False)
bpy.ops.export_scene.obj(filepath="gate.obj", use_normals=False, use_uvs=False)

bpy.ops.export_scene.gltf(filepath="gate.glb", export_normals=False, export_texcoords=False, export_current_frame=True)
