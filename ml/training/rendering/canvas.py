"""Draws lit, shadowed meshes with OpenGL, on Mesa's EGL with no display."""

from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import moderngl
import numpy as np

from ml.training.rendering.rig import frame_along
from ml.types import Floats, Indices, UInt8

SHADOW_SIZE = 192
NEAR, FAR = 0.04, 6.0
PLAIN_MARKS = (0.0, -1.0, 1.0, 0.0)
Uniforms = dict[str, float | tuple[float, ...]]


@dataclass
class Mesh:
    # Per vertex: position, normal, colour, material position (3 each) and marks (4).
    vertices: Floats
    faces: Indices
    pattern: UInt8
    uniforms: Uniforms = field(default_factory=dict)
    casts_shadow: bool = False


@dataclass
class Camera:
    eye: Floats
    target: Floats
    up: Floats
    # In pixels.
    focal: float
    width: int
    height: int

    @property
    def axes(self) -> Floats:
        """Rows: the picture's right, down and away."""
        right, away, up = frame_along(self.target - self.eye, self.up).T
        return np.array([right, -up, away])

    def project(self, points: Floats) -> Floats:
        """Pixels, with the depth behind the points' middle in pixels too."""
        seen = (points - self.eye) @ self.axes.T
        distance = seen[:, 2].mean()
        flat = (
            seen[:, :2] / seen[:, 2:] * self.focal + (np.array([self.width, self.height]) - 1) / 2
        )
        return np.column_stack([flat, (seen[:, 2] - distance) / distance * self.focal])

    def matrix(self) -> Floats:
        lens = np.diag(
            [
                2 * self.focal / self.width,
                2 * self.focal / self.height,
                (FAR + NEAR) / (FAR - NEAR),
                0,
            ]
        )
        lens[2, 3], lens[3, 2] = -2 * FAR * NEAR / (FAR - NEAR), 1
        return lens @ _view(self.axes, self.eye)


def _view(axes: Floats, origin: Floats) -> Floats:
    return np.vstack([np.column_stack([axes, -axes @ origin]), [0, 0, 0, 1]])


@cache
def _context() -> moderngl.Context:
    """One for all canvases, as only one can be current."""
    return moderngl.create_context(standalone=True, backend="egl")  # type: ignore[arg-type]


class Canvas:
    def __init__(self, width: int, height: int) -> None:
        self.context = _context()
        vertex, fragment = (
            Path(__file__).with_name(f"surface.{kind}").read_text() for kind in ("vert", "frag")
        )
        self.program = self.context.program(vertex_shader=vertex, fragment_shader=fragment)
        self.depth_only = self.context.program(vertex_shader=vertex)
        depth = self.context.depth_renderbuffer((width, height))
        self.picture = self.context.framebuffer(self.context.renderbuffer((width, height)), depth)
        self.depth_alone = self.context.framebuffer(depth_attachment=depth)
        self.shadow_map = self.context.depth_texture((SHADOW_SIZE, SHADOW_SIZE))
        self.shadows = self.context.framebuffer(depth_attachment=self.shadow_map)
        self.context.gc_mode = "auto"

    def draw(self, layers: list[list[Mesh]], camera: Camera, lighting: Uniforms) -> UInt8:
        """RGBA. Each layer covers the layers before it; what nothing covers is transparent."""
        casters = [mesh for layer in layers for mesh in layer if mesh.casts_shadow]
        towards_light = np.array(lighting["light"])
        right, away, up = frame_along(-towards_light, np.array([0.3, 1, 0.1])).T
        reach = 0.12 + camera.width / camera.focal * np.linalg.norm(camera.target - camera.eye) / 2
        from_light = _view(np.array([right / reach, up / reach, away]), camera.target)
        self.context.enable(moderngl.DEPTH_TEST | moderngl.BLEND)
        colour = (moderngl.SRC_ALPHA, moderngl.ONE_MINUS_SRC_ALPHA)
        self.context.blend_func = (*colour, moderngl.ONE, moderngl.ONE)  # type: ignore[assignment]
        self.shadows.use()
        self.shadows.clear()
        _set(self.depth_only, {"camera": tuple(from_light.T.ravel())})
        for mesh in casters:
            self._render(self.depth_only, mesh, ("3f 52x", "position"))

        self.picture.use()
        self.shadow_map.use(0)
        view: Uniforms = {
            "camera": tuple(camera.matrix().T.ravel()),
            "light_camera": tuple(from_light.T.ravel()),
        }
        _set(
            self.program,
            lighting | view | {"eye": tuple(camera.eye), "shadow_map": 0, "pattern": 1},
        )
        self.picture.clear()
        for layer in layers:
            self.depth_alone.clear()
            for mesh in layer:
                _set(
                    self.program,
                    {"opacity": 1.0, "gloss": 0.1, "pattern_strength": 0.0} | mesh.uniforms,
                )
                pattern = self.context.texture(mesh.pattern.shape[1::-1], 3, mesh.pattern.tobytes())
                pattern.use(1)
                layout = (
                    "3f 3f 3f 3f 4f",
                    "position",
                    "normal",
                    "colour",
                    "material_position",
                    "marks",
                )
                self._render(self.program, mesh, layout)
        return np.frombuffer(self.picture.read(components=4), np.uint8).reshape(
            camera.height, camera.width, 4
        )

    def _render(self, program: moderngl.Program, mesh: Mesh, layout: tuple[str, ...]) -> None:
        vertices = self.context.buffer(mesh.vertices.astype("f4").tobytes())
        faces = self.context.buffer(mesh.faces.astype("i4").tobytes())
        self.context.vertex_array(program, [(vertices, *layout)], faces).render()


def _set(program: moderngl.Program, uniforms: Uniforms) -> None:
    for name, value in uniforms.items():
        program[name] = value
