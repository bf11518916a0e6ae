"""The CLEVR world: geometric objects, and the operations that questions about them need."""

from games.clevr.files import Question, read_questions, read_scenes
from games.clevr.primitives import ONTOLOGY
from games.clevr.programs import network
from games.clevr.scene import Scene, make_scene
from games.world import World

WORLD = World("clevr", ONTOLOGY, ("concept", "number", "boolean"), make_scene, read_scenes)

__all__ = [
    "ONTOLOGY",
    "WORLD",
    "Question",
    "Scene",
    "make_scene",
    "network",
    "read_questions",
    "read_scenes",
]
